//! The procedural ripple, lit.

use decals::glam::{Vec2, Vec3};
use decals::*;

use crate::stage::*;

fn small() -> Ripple {
    let mut ripple = Ripple::default();
    ripple.size = 64;
    ripple
}

fn pool_with_ripple(ripple: Ripple) -> Decals {
    let mut decals = pool();
    let rings = decals.add_texture(&ripple.images().unwrap()).unwrap();
    decals.insert(ripple.decal(rings, Vec3::ZERO, 3.6)).unwrap();
    decals
}

#[test]
fn the_highlight_on_the_rings_follows_the_light() {
    let (stage, mut decals) = (Stage::floor(), pool_with_ripple(small()));
    decals.advance(0.7).unwrap();
    let shot = stage.shoot(&mut decals);
    for degrees in [0f32, 45.0, 90.0, 150.0] {
        let azimuth = Vec2::from_angle(degrees.to_radians());
        let half = (Vec3::new(azimuth.x, 1.5, azimuth.y).normalize() + Vec3::Y).normalize();
        // Both flanks of a ring glint, on opposite sides, so the angles are doubled to sum them.
        let (mut axis, mut total) = (Vec2::ZERO, 0.0);
        for (hit, layer) in stage.hits.iter().zip(&shot.normal) {
            let normal = (Vec3::Y * (1.0 - layer.w) + layer.truncate()).normalize();
            let (glint, point) = (normal.dot(half).powi(300), hit.unwrap().point);
            axis += Vec2::from_angle(2.0 * point.z.atan2(point.x)) * glint;
            total += glint;
        }
        assert!(total > 20.0 && axis.length() > 0.7 * total, "{total} {axis}");
        assert!(axis.angle_to(Vec2::from_angle(2.0 * degrees.to_radians())).abs() < 0.1);
    }
}

#[test]
fn it_spreads_fades_and_ends_with_no_square_edge() {
    let mut ripple = small();
    ripple.lifetime = 4.0;
    let (stage, mut decals) = (Stage::floor(), pool_with_ripple(ripple));
    let (mut radii, mut peaks) = (Vec::new(), Vec::new());
    for _ in 0..4 {
        decals.advance(0.9).unwrap();
        let shot = stage.shoot(&mut decals);
        let covered = stage.hits.iter().zip(&shot.normal).filter(|(_, normal)| normal.w > 0.01);
        radii.push(covered.map(|(hit, _)| hit.unwrap().point.length()).fold(0.0, f32::max));
        peaks.push(shot.normal.iter().map(|normal| normal.w).fold(0.0, f32::max));
    }
    assert!(radii.is_sorted() && radii[0] < 1.0 && (1.5..1.85).contains(&radii[3]), "{radii:?}");
    assert!(peaks[0] > 0.9 && peaks[3] < 0.1, "{peaks:?}");
    decals.advance(0.5).unwrap();
    assert_eq!(decals.stats().alive, 0);
}

#[test]
fn its_settings_shape_its_maps() {
    let measure = |change: fn(&mut Ripple)| {
        let mut ripple = Ripple::default();
        ripple.frames = 1;
        change(&mut ripple);
        let normals = ripple.images().unwrap().normal.unwrap();
        let slopes = normals[128 * 256 + 128..129 * 256].iter().map(|n| i32::from(n[0]) - 128);
        let slopes: Vec<_> = slopes.filter(|slope| slope.abs() > 2).collect();
        let turns = slopes.windows(2).filter(|pair| pair[0] * pair[1] < 0).count();
        (turns, slopes.into_iter().max().unwrap(), normals.len())
    };
    let (turns, steepest, texels) = measure(|_| {});
    assert!(turns >= 5);
    assert!(measure(|ripple| ripple.rings = 12.0).0 >= 2 * turns - 1);
    assert!(measure(|ripple| ripple.steepness = 0.2).1 < steepest / 2);
    assert_eq!(measure(|ripple| ripple.frames = 3).2, 3 * texels);
}
