//! The reflectance model and the lights, against closed forms.

use std::f32::consts::PI;

use render_deferred::glam::{Mat4, Vec3, Vec4};
use render_deferred::*;

use crate::stage::*;

#[test]
fn white_spheres_vanish_in_a_white_furnace() {
    let mut stage = Stage::new(48, 48, plain(|_| {}));
    let sphere = MeshData::uv_sphere(1.8, 48, 24);
    for metallic in [0.0, 0.5, 1.0] {
        for roughness in [0.0, 0.3, 0.7, 1.0] {
            stage.scene.draws.clear();
            stage.add(&sphere, Mat4::IDENTITY, |m| {
                (m.metallic, m.roughness) = (metallic, roughness)
            });
            let picture = stage.draw(1).hdr();
            // A mix of the two kinds is no real material; it may lose light but never gain it.
            let least = if metallic == 0.5 { 0.55 } else { 0.99 };
            let holds = |p: &Vec3| p.min_element() > least && p.max_element() < 1.01;
            assert!(picture.pixels.iter().all(holds), "metallic {metallic}, roughness {roughness}");
        }
    }
    stage.floor(9.0, |m| m.base_color = Vec4::new(0.5, 0.5, 0.5, 1.0));
    assert_near(stage.draw(1).hdr().center(), Vec3::splat(0.51), 0.015);
}

/// The furnace above uses the table of albedos; this sums the direct lobe that it must match.
#[test]
fn direct_light_from_every_direction_adds_up_to_the_furnace() {
    const DIRECTIONS: u32 = 160;
    let mut stage = Stage::new(3, 3, plain(|_| {}));
    stage.scene.environment = Environment::uniform(Vec3::ZERO);
    stage.scene.camera = Camera::looking_at(Vec3::new(0.0, 4.0, 3.0), Vec3::ZERO, Vec3::Y);
    stage.scene.lights.extend((0..DIRECTIONS).map(|index| {
        let up = (index as f32 + 0.5) / DIRECTIONS as f32;
        let level = glam::Vec2::from_angle(index as f32 * 2.399_963) * (1.0 - up * up).sqrt();
        let solid_angle = 2.0 * PI / DIRECTIONS as f32;
        Light::point(Vec3::new(level.x, up, level.y) * 100.0, Vec3::splat(solid_angle * 1e4), 1e4)
    }));
    for (metallic, roughness) in [(1.0, 0.6), (1.0, 1.0), (0.0, 0.6), (0.0, 1.0)] {
        stage.floor(50.0, |m| (m.metallic, m.roughness) = (metallic, roughness));
        assert_near(stage.draw(1).hdr().center(), Vec3::ONE, 0.03);
    }
}

#[test]
fn the_key_light_follows_lamberts_law_and_fills_from_behind() {
    let mut stage = Stage::new(9, 9, plain(|_| {}));
    stage.floor(50.0, |m| m.roughness = 1.0);
    for degrees in [90.0f32, 45.0, 15.0] {
        let (up, level) = degrees.to_radians().sin_cos();
        stage.scene.environment = sun_only(Vec3::new(level, up, 0.0), PI);
        assert_near(stage.draw(1).hdr().center(), Vec3::splat(up), 0.015);
    }
    stage.scene.environment = sun_only(Vec3::new(1.0, -0.2, 0.0), PI);
    assert_eq!(stage.draw(1).hdr().center(), Vec3::ZERO);
    stage.scene.environment.sun.fill = 1.0;
    assert!(stage.draw(1).hdr().center().x > 0.3);
}

#[test]
fn hundreds_of_clustered_lights_match_their_sum() {
    let mut stage = Stage::new(64, 48, plain(|_| {}));
    stage.floor(2000.0, |m| m.roughness = 1.0);
    stage.scene.environment = Environment::uniform(Vec3::ZERO);
    stage.scene.camera = Camera::looking_at(Vec3::new(0.0, 20.0, 14.0), Vec3::ZERO, Vec3::Y);
    stage.scene.lights.extend((0..400).map(|index| {
        let position =
            Vec3::new((index % 20) as f32 * 2.1 - 21.0, 1.5, (index / 20) as f32 * 2.1 - 25.0);
        Light::point(position, Vec3::new(1.0, (index % 3) as f32, (index % 5) as f32), 3.0)
    }));
    let picture = stage.draw(1).hdr();
    assert!(picture.mean().y > 0.1);
    for (pixel, found) in picture.each() {
        let share = |light: &Light| {
            let offset = light.position - stage.ground_at(pixel);
            let window = (1.0 - (offset.length() / light.range).powi(4)).max(0.0).powi(2);
            light.intensity * window * offset.normalize().y / offset.length_squared() / PI
        };
        let expected: Vec3 = stage.scene.lights.iter().map(share).sum();
        assert_near(found, expected, 0.04 * expected.max_element() + 1e-3);
    }
}

#[test]
fn a_spot_light_keeps_to_its_cone_and_extra_lights_are_counted() {
    let mut stage = Stage::new(64, 64, plain(|_| {}));
    stage.floor(50.0, |m| m.roughness = 1.0);
    stage.scene.environment = Environment::uniform(Vec3::ZERO);
    let light = Light::point(Vec3::Y * 2.0, Vec3::splat(4.0 * PI), 100.0);
    stage.scene.lights = vec![light.spot(Vec3::NEG_Y, 0.3, 0.5)];
    let picture = stage.draw(1).hdr();
    assert_near(picture.center(), Vec3::ONE, 0.02);
    assert!(picture.at(stage.pixel_of(Vec3::X * 2.0 * 0.4f32.tan())).x > 0.05);
    assert_eq!(picture.at(stage.pixel_of(Vec3::X * 2.0 * 0.55f32.tan())), Vec3::ZERO);

    stage.scene.lights.extend(vec![Light::point(Vec3::Y * -500.0, Vec3::ONE, 0.1); 1030]);
    stage.scene.lights.reverse();
    assert_eq!(stage.draw(1).hdr(), picture, "the nearest light is kept");
    assert_eq!((stage.renderer.stats().lights, stage.renderer.stats().lights_dropped), (1024, 7));
}

#[test]
fn height_fog_matches_its_integral() {
    let mut stage = Stage::new(9, 9, plain(|_| {}));
    stage.floor(5000.0, |m| (m.emissive, m.metallic) = (Vec3::ONE, 1.0));
    stage.scene.camera = looking_down(800.0);
    let environment = &mut stage.scene.environment;
    *environment = Environment::uniform(Vec3::ZERO);
    environment.altitude = 1800.0;
    let fog = &mut environment.fog;
    (fog.density, fog.altitude, fog.falloff) = (0.002, 1100.0, 300.0);
    let depth: f32 = (0..800).map(|m| 0.002 * (-(m as f32 + 0.5 - 100.0) / 300.0).exp()).sum();
    assert_near(stage.draw(1).hdr().center(), Vec3::splat((-depth).exp()), 0.003);

    stage.scene.environment.fog.patchiness = 0.0;
    stage.change_settings(|s| s.fog_steps = 8);
    assert_near(stage.draw(1).hdr().center(), Vec3::splat((-depth).exp()), 0.003);

    // White fog in a furnace gives back all that it takes.
    stage.floor(5000.0, |_| {});
    (stage.scene.environment.glow, stage.scene.environment.fog.albedo) = (Vec3::ONE, Vec3::ONE);
    assert_near(stage.draw(1).hdr().center(), Vec3::ONE, 0.01);
}

#[test]
fn marched_fog_is_dark_in_shadow() {
    let mut stage = Stage::new(9, 9, plain(|s| (s.fog_steps, s.shadow_cascades) = (8, 2)));
    stage.floor(500.0, |m| (m.base_color, m.metallic) = (Vec4::W, 1.0));
    (stage.scene.camera, stage.scene.environment) =
        (looking_down(100.0), sun_only(Vec3::ONE, 10.0));
    stage.scene.environment.fog.density = 0.01;
    let open = stage.draw(1).hdr().mean().y;
    stage.add(&MeshData::plane(900.0), Mat4::from_translation(Vec3::Y * 150.0), |_| {});
    assert!(open > 0.02 && stage.draw(1).hdr().mean().y < 0.02 * open);
}

#[test]
fn a_mirror_shows_a_lamp_where_its_image_lies() {
    let mut stage = Stage::new(64, 64, plain(|s| (s.taa, s.reflection_steps) = (true, 24)));
    stage.scene.environment = Environment::uniform(Vec3::ZERO);
    stage.scene.camera = Camera::looking_at(Vec3::new(0.0, 1.5, 6.0), Vec3::ZERO, Vec3::Y);
    stage.floor(50.0, |m| (m.metallic, m.roughness) = (1.0, 0.0));
    let lamp = Vec3::new(0.8, 1.0, 0.0);
    stage.add(&MeshData::uv_sphere(0.6, 16, 8), Mat4::from_translation(lamp), |m| {
        m.emissive = Vec3::X
    });
    let picture = stage.draw(40).hdr();
    let image = lamp * Vec3::new(1.0, -1.0, 1.0);
    assert_near(picture.at(stage.pixel_of(image)), Vec3::X, 0.1);
    assert_eq!(picture.at(stage.pixel_of(image - Vec3::X)), Vec3::ZERO);
    stage.change_settings(|s| s.reflection_steps = 0);
    stage.renderer.reset_history();
    assert_eq!(stage.draw(2).hdr().at(stage.pixel_of(image)), Vec3::ZERO);
}
