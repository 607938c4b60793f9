//! Shadows, against geometry.

use std::f32::consts::PI;

use render_deferred::glam::{Mat4, Vec3};
use render_deferred::*;

use crate::stage::*;

const TO_SUN: Vec3 = Vec3::new(0.48, 0.8, 0.36);

fn sunlit_floor() -> Stage {
    let settings = plain(|s| {
        (s.shadow_cascades, s.shadow_resolution, s.shadow_taps, s.shadow_far) =
            (5, 512, 8, 16_000.0);
    });
    let mut stage = Stage::new(64, 64, settings);
    stage.scene.environment = sun_only(TO_SUN, PI / TO_SUN.y);
    stage.floor(1e5, |m| m.roughness = 1.0);
    stage
}

#[test]
fn a_sphere_shades_what_its_rays_say_from_paws_to_canyon_walls() {
    let mut stage = sunlit_floor();
    stage.add(&MeshData::uv_sphere(1.0, 48, 24), Mat4::IDENTITY, |_| {});
    for radius in [0.5, 8.0, 150.0, 1800.0] {
        // The sphere is behind the camera, so it is culled from the view and must cast still.
        let placement =
            Mat4::from_translation(TO_SUN * radius * 8.0) * Mat4::from_scale(Vec3::splat(radius));
        stage.scene.draws[1].transform = placement;
        stage.scene.camera = looking_down(radius * 4.0);
        stage.renderer.reset_history();
        let picture = stage.draw(1).hdr();
        assert_eq!(stage.renderer.stats().culled, 1);
        for (pixel, color) in picture.each() {
            let miss = stage.ground_at(pixel).reject_from(TO_SUN).length() / radius;
            assert!(miss > 0.7 || color.y < 0.02, "radius {radius}: light at {miss}");
            assert!(miss < 1.3 || color.y > 0.95, "radius {radius}: shade at {miss}");
        }
        let shade = picture.each().filter(|(_, color)| color.y < 0.5).count() as f32;
        let pixel = stage.ground_at([1, 0].into()).distance(stage.ground_at([0, 0].into()));
        let area = shade * pixel * pixel * TO_SUN.y / (PI * radius * radius);
        assert!((area - 1.0).abs() < 0.1, "radius {radius}: {area} of the true area");
    }
}

#[test]
fn open_ground_has_no_acne_under_a_low_sun() {
    let mut stage = sunlit_floor();
    stage.scene.camera = Camera::looking_at(Vec3::Y * 20.0, Vec3::new(0.0, 0.0, -40.0), Vec3::Y);
    stage.scene.environment = sun_only(Vec3::new(1.0, 0.05, 0.3), 50.0);
    let shadowed = stage.draw(1).hdr();
    stage.scene.draws[0].casts_shadow = false;
    stage.renderer.reset_history();
    assert!(shadowed.mean().y > 0.5 && stage.draw(1).hdr().max_difference(&shadowed) < 0.01);
}

#[test]
fn skirts_cutouts_and_opted_out_draws_cast_nothing() {
    let mut stage = sunlit_floor();
    let mut light_under = |skirt: u32, alpha: f32, casts: bool| {
        let mut roof = MeshData::plane(3.0);
        roof.shadowless_indices = skirt;
        stage.scene.draws.truncate(1);
        let place = Mat4::from_translation(TO_SUN * 9.0);
        stage
            .add(&roof, place, |m| (m.base_color.w, m.alpha_mode) = (alpha, AlphaMode::Mask(0.5)))
            .casts_shadow = casts;
        let picture = stage.draw(1).hdr();
        // Under the first triangle, and under the second.
        [-0.7, 0.7].map(|x| picture.at(stage.pixel_of(Vec3::new(x, 0.0, -x))).y.round())
    };
    assert_eq!(light_under(0, 1.0, true), [0.0, 0.0]);
    assert_eq!(light_under(3, 1.0, true), [0.0, 1.0]);
    assert_eq!(light_under(6, 1.0, true), [1.0, 1.0]);
    assert_eq!(light_under(0, 0.2, true), [1.0, 1.0]);
    assert_eq!(light_under(0, 1.0, false), [1.0, 1.0]);
}

#[test]
fn a_solid_casts_the_same_shadow_from_its_far_side() {
    let mut stage = sunlit_floor();
    let mut under = |mut mesh: MeshData, solid: bool, flip: f32| {
        mesh.solid = solid;
        stage.scene.draws.truncate(1);
        let place =
            Mat4::from_translation(TO_SUN * 9.0) * Mat4::from_scale(Vec3::new(flip, 1.0, 1.0));
        stage.add(&mesh, place, |_| {});
        stage.draw(1).hdr()
    };
    let sphere = MeshData::uv_sphere(1.0, 24, 12);
    let whole = under(sphere.clone(), false, 1.0);
    assert!(whole.center().y < 0.02 && under(sphere, true, 1.0).mean_difference(&whole) < 0.002);
    // A lone face towards the light has no far side, mirrored or not.
    for flip in [1.0, -1.0] {
        assert!(under(MeshData::plane(3.0), true, flip).center().y > 0.95);
    }
}

#[test]
fn edges_do_not_shimmer_as_the_camera_moves() {
    let mut stage = sunlit_floor();
    stage.change_settings(|s| s.shadow_taps = 1);
    stage.add(&MeshData::uv_sphere(1.0, 24, 12), Mat4::from_translation(TO_SUN * 9.0), |_| {});
    let before = stage.draw(1).hdr();
    // A slide of whole pixels that is no whole number of texels, and a fresh placement.
    let slide = stage.ground_at([7, 0].into()) - stage.ground_at([0, 0].into());
    stage.scene.camera.position += slide;
    stage.renderer.reset_history();
    let after = stage.draw(1).hdr();
    assert!(before.pixels.iter().filter(|p| (0.1..0.9).contains(&p.y)).count() > 20);
    for (pixel, color) in after.each().filter(|(pixel, _)| pixel.x < 57) {
        assert_near(color, before.at([pixel.x + 7, pixel.y]), 0.02);
    }
}

#[test]
fn cascades_are_drawn_again_only_when_something_changed() {
    let mut stage = sunlit_floor();
    stage.add(&MeshData::uv_sphere(0.5, 8, 4), Mat4::from_translation(TO_SUN * 9.0), |_| {});
    let first = stage.draw(1).renderer.stats().shadow_triangles;
    assert_eq!(stage.draw(1).renderer.stats().shadow_triangles, 0);
    assert!(stage.hdr().center().y < 0.02);
    stage.scene.draws[1].transform.w_axis.x += 1.5;
    let moved = stage.draw(1).renderer.stats().shadow_triangles;
    assert!(0 < moved && moved < first);
    assert!(stage.hdr().center().y > 0.95);
    stage.scene.environment.sun.direction = stage.scene.draws[1].transform.w_axis.truncate();
    assert!(stage.draw(1).hdr().center().y < 0.02);
}
