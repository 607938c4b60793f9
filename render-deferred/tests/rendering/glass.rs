//! Blended surfaces.

use render_deferred::glam::{Mat4, Vec3, Vec4, vec4};
use render_deferred::*;

use crate::stage::*;

fn add_pane(stage: &mut Stage, height: f32, change: impl FnOnce(&mut MaterialData)) {
    stage.add(&MeshData::plane(20.0), Mat4::from_translation(Vec3::Y * height), |it| {
        it.alpha_mode = AlphaMode::Blend;
        change(it);
    });
}

#[test]
fn panes_blend_from_the_back_in_any_order_and_stay_behind_what_is_solid() {
    let panes = [(1.0, Vec3::X), (2.0, Vec3::Y), (-1.0, Vec3::ONE)];
    for order in [[0, 1, 2], [2, 1, 0]] {
        let mut stage = Stage::new(8, 8, plain(|_| {}));
        stage.floor(20.0, |it| (it.base_color, it.unlit) = (Vec4::new(0.0, 0.0, 1.0, 1.0), true));
        for (height, color) in order.map(|at| panes[at]) {
            add_pane(&mut stage, height, |it| {
                (it.base_color, it.unlit) = (color.extend(0.5), true)
            });
        }
        stage
            .draw(1)
            .hdr()
            .pixels
            .iter()
            .for_each(|&pixel| assert_near(pixel, Vec3::new(0.25, 0.5, 0.25), 0.002));
    }
}

#[test]
fn a_pane_is_lit_shadowed_and_fogged_as_a_solid_is() {
    let picture = |mode| {
        let mut stage = Stage::new(32, 32, plain(|it| (it.shadow_cascades, it.fog_steps) = (2, 4)));
        stage.scene.environment = Environment::default();
        stage.scene.environment.fog.density = 0.05;
        stage
            .scene
            .lights
            .push(Light::point(Vec3::new(0.5, 2.0, 0.0), Vec3::X * 9.0, 9.0).with_shadow());
        add_pane(&mut stage, 0.0, |it| (it.alpha_mode, it.roughness) = (mode, 0.4));
        stage.add(&MeshData::cuboid(Vec3::splat(0.5)), Mat4::from_translation(Vec3::Y), |_| {});
        stage.draw(1).hdr()
    };
    let solid = picture(AlphaMode::Opaque);
    assert!(picture(AlphaMode::Blend).mean_difference(&solid) < 0.003 * solid.mean().x);
}

#[test]
fn clear_glass_reflects_by_fresnel_and_lets_the_rest_through() {
    let mut stage = Stage::new(9, 9, plain(|_| {}));
    stage.scene.environment = Environment::uniform(Vec3::X);
    stage.floor(200.0, |it| (it.base_color, it.unlit) = (vec4(0.0, 1.0, 0.0, 1.0), true));
    add_pane(&mut stage, 0.1, |it| {
        (it.alpha_mode, it.base_color.w, it.roughness) = (AlphaMode::Glass, 0.0, 0.0)
    });
    assert_near(stage.draw(1).hdr().center(), Vec3::new(0.04, 0.96, 0.0), 0.005);
    stage.scene.camera = Camera::looking_at(Vec3::new(0.0, 0.8, 4.0), Vec3::Y * 0.1, Vec3::Y);
    assert_near(stage.draw(1).hdr().center(), Vec3::new(0.41, 0.59, 0.0), 0.03);
}

#[test]
fn a_double_sided_shape_shows_its_inside_behind_its_outside() {
    let mut stage = Stage::new(8, 8, plain(|_| {}));
    stage.scene.environment = Environment::uniform(Vec3::ZERO);
    let mut cube = MeshData::cuboid(Vec3::splat(2.0));
    cube.colors = cube
        .positions
        .iter()
        .map(|it| if it[1] > 0.0 { [1.0, 0.0, 0.0, 0.5] } else { [0.0, 1.0, 0.0, 0.5] })
        .collect();
    stage.add(&cube, Mat4::IDENTITY, |it| {
        (it.alpha_mode, it.unlit, it.double_sided) = (AlphaMode::Blend, true, true)
    });
    assert_near(stage.draw(1).hdr().center(), Vec3::new(0.5, 0.25, 0.0), 0.002);
}

#[test]
fn a_shadow_follows_alpha_with_taa_and_is_never_a_screen_without() {
    let mut stage = Stage::new(16, 16, plain(|it| (it.shadow_cascades, it.shadow_far) = (1, 12.0)));
    stage.scene.environment = sun_only(Vec3::Y, std::f32::consts::PI);
    let light = |stage: &mut Stage, alpha: f32| {
        stage.floor(20.0, |_| {});
        add_pane(stage, 8.0, |it| it.base_color.w = alpha);
        stage.draw(4).hdr().mean().x
    };
    let open = light(&mut stage, 0.0);
    assert_eq!([0.3, 0.7].map(|alpha| light(&mut stage, alpha)), [open, 0.0]);
    stage.change_settings(|it| (it.taa, it.shadow_taps) = (true, 8));
    assert!((light(&mut stage, 0.3) / open - 0.7).abs() < 0.05);
}
