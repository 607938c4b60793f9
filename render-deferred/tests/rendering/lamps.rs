//! The shadows and beams of point and spot lights.

use std::f32::consts::PI;

use render_deferred::glam::{Mat4, Quat, Vec3};
use render_deferred::*;

use crate::stage::*;

fn dark_stage() -> Stage {
    let mut stage = Stage::new(64, 64, plain(|it| it.fog_steps = 32));
    stage.scene.environment = Environment::uniform(Vec3::ZERO);
    stage
}

#[test]
fn walls_stop_a_lamp_on_every_side_and_open_ground_is_not_speckled() {
    let lamp = Light::point(Vec3::Y * 1.5, Vec3::splat(10.0), 30.0);
    for (turn, is_spot) in (0..4).flat_map(|turn| [(turn, false), (turn, true)]) {
        let (mut stage, way) =
            (dark_stage(), Quat::from_rotation_y(turn as f32 * PI / 2.0) * Vec3::X);
        stage.scene.camera = looking_down(12.0);
        stage.floor(40.0, |_| {});
        stage.scene.lights.push(if is_spot {
            lamp.spot(way - Vec3::Y * 0.5, 0.7, 0.9)
        } else {
            lamp
        });
        let open = stage.draw(1).hdr();
        stage.scene.lights[0].casts_shadow = true;
        assert!(stage.draw(1).hdr().max_difference(&open) < 0.01);
        stage.add(
            &MeshData::cuboid(Vec3::new(0.6, 4.0, 0.6)),
            Mat4::from_translation(way * 2.0),
            |_| {},
        );
        let (behind, before) = (stage.pixel_of(way * 4.5), stage.pixel_of(way * 1.2));
        let picture = stage.draw(1).hdr();
        assert!(
            open.at(behind).x > 0.02 && picture.at(behind).x == 0.0 && picture.at(before).x > 0.2,
            "{way} {is_spot}"
        );
        stage.scene.camera.position.x += 0.3;
        assert_eq!(
            stage.draw(1).renderer.stats().shadow_triangles,
            0,
            "nothing has changed but the camera"
        );
        assert_eq!(stage.hdr().at(stage.pixel_of(way * 4.5)).x, 0.0);
    }
}

#[test]
fn the_nearest_lamps_get_the_maps_and_the_rest_are_counted() {
    let mut stage = dark_stage();
    stage.floor(40.0, |_| {});
    stage.add(&MeshData::plane(0.5), Mat4::from_translation(Vec3::new(1.0, 1.0, 0.0)), |_| {});
    let lamp = |height, color| Light::point(Vec3::new(2.0, height, 0.0), color, 30.0).with_shadow();
    stage.scene.lights = vec![lamp(1.9, Vec3::X), lamp(2.0, Vec3::Y)];
    let shade = stage.draw(1).hdr().center();
    assert!(shade.x > 0.01 && shade.y == 0.0 && stage.renderer.stats().light_shadows_dropped == 1);
    stage.change_settings(|it| it.light_shadow_maps = 12);
    let sharp = stage.draw(1).hdr();
    assert_eq!(sharp.center(), Vec3::ZERO);
    stage.change_settings(|it| it.light_shadow_resolution = 64);
    assert_ne!(stage.draw(1).hdr(), sharp);
}

#[test]
fn a_beam_matches_its_integral_and_has_shadows() {
    let mut stage = dark_stage();
    stage.scene.camera =
        Camera::looking_at(Vec3::Z * 10.0, Vec3::ZERO, Vec3::Y).orthographic(1.0, 100.0);
    (stage.scene.environment.fog.density, stage.scene.environment.fog.falloff) = (0.02, 1e7);
    stage.scene.environment.fog.albedo = Vec3::ONE;
    let point = Light::point(Vec3::new(-3.0, 0.0, 1.0), Vec3::splat(100.0), 8.0).with_shadow();
    for lamp in
        [point, point.spot(Vec3::X, 0.3, 0.5), point.spot(Vec3::new(0.5, 0.0, -1.0), 0.5, 0.8)]
    {
        let scattered = |metres: f32| {
            let offset = Vec3::Z * (10.0 - metres) - lamp.position;
            let (inner, outer) = (lamp.inner_angle.cos(), lamp.outer_angle.cos());
            let along = offset.normalize().dot(lamp.direction.normalize());
            let cone = if inner == outer {
                1.0
            } else {
                ((along - outer) / (inner - outer)).clamp(0.0, 1.0)
            };
            let window = (1.0 - (offset.length() / 8.0).powi(4)).max(0.0);
            let phase = 0.84 / (4.0 * PI * (1.16 - 0.8 * offset.normalize().z).powf(1.5));
            100.0 * (cone * window).powi(2) / offset.length_squared()
                * phase
                * 0.02
                * (-0.02 * metres).exp()
        };
        let expected: f32 = (0..2000).map(|step| 0.01 * scattered(0.01 * step as f32)).sum();
        stage.scene.lights = vec![lamp];
        assert_eq!(stage.draw(1).hdr().center(), Vec3::ZERO);
        stage.scene.lights = vec![lamp, lamp.with_beam(2.0)];
        let found = stage.draw(1).hdr().center().x / 2.0;
        assert!((found / expected - 1.0).abs() < 0.03, "{found} for {expected}");
    }
    stage.add(
        &MeshData::cuboid(Vec3::new(0.1, 40.0, 40.0)),
        Mat4::from_translation(Vec3::NEG_X * 2.0),
        |_| {},
    );
    assert_eq!(stage.draw(1).hdr().center(), Vec3::ZERO);
}
