//! Ambient occlusion, against ray tracing.

use std::f32::consts::FRAC_PI_2;

use render_deferred::glam::{Mat4, Vec2, Vec3};
use render_deferred::*;

use crate::stage::*;

fn occlusion(stage: &mut Stage) -> Picture {
    stage.draw(1);
    stage.read(stage.renderer.targets().occlusion.as_ref().unwrap())
}

#[test]
fn an_open_plane_is_unoccluded_from_any_angle() {
    let mut stage = Stage::new(64, 48, plain(|s| s.occlusion_slices = 3));

    stage.floor(1e5, |_| {});
    for eye in [Vec3::new(0.0, 3.0, 0.1), Vec3::new(1.0, 0.4, 4.0), Vec3::new(0.0, 900.0, 4000.0)] {
        stage.scene.camera = Camera::looking_at(eye, Vec3::ZERO, Vec3::Y);
        let darkest = occlusion(&mut stage).pixels.iter().map(|p| p.x).fold(1.0, f32::min);
        assert!(darkest > 0.995, "{darkest} from {eye}");
    }
}

/// The cosine-weighted share of rays from the floor that miss a wall `gap` away within `reach`.
fn traced(gap: f32, reach: f32) -> f32 {
    const RAYS: u32 = 4096;
    let misses = |&index: &u32| {
        let level = Vec2::from_angle(index as f32 * 2.399_963)
            * ((index as f32 + 0.5) / RAYS as f32).sqrt();
        level.x * reach < gap
    };
    (0..RAYS).filter(misses).count() as f32 / RAYS as f32
}

#[test]
fn a_corner_is_near_the_ray_traced_value() {
    let mut stage =
        Stage::new(240, 240, plain(|s| (s.occlusion_slices, s.occlusion_radius) = (3, 1.0)));
    stage.floor(50.0, |m| m.base_color = glam::Vec4::new(0.2, 0.2, 0.2, 1.0));
    stage.add(&MeshData::plane(50.0), Mat4::from_rotation_x(FRAC_PI_2), |_| {});
    stage.scene.camera = Camera::looking_at(Vec3::new(0.0, 5.25, 5.25), Vec3::ZERO, Vec3::Y);
    let picture = occlusion(&mut stage);
    for gap in [0.12, 0.25, 0.5, 1.4] {
        let row = stage.pixel_of(Vec3::Z * gap).y;
        let found = (104..136).map(|x| picture.at([x, row]).x).sum::<f32>() / 32.0;

        let expected = traced(stage.ground_at([120, row].into()).z, 1.0);
        assert!((found - expected).abs() < 0.05, "{gap} m out: {found}, traced {expected}");
        let noise = (104..136).map(|x| (picture.at([x, row]).x - found).abs()).fold(0.0, f32::max);
        assert!(noise < 0.02, "{gap} m out: noise of {noise}");
    }
    let lit = |gap| stage.hdr().at(stage.pixel_of(Vec3::Z * gap)).y;
    assert!(lit(0.12) < 0.8 * lit(1.5));
}
