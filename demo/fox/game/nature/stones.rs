//! Rocks: slabs along a rim, boulders, and talus under cliffs.

use std::f32::consts::TAU;

use anyhow::Result;
use demo::Species;
use geo_terrain::{Climate, Landscape, ScatterPoint, ScatterRule};
use glam::{Mat4, Quat, Vec3, Vec4, vec3};
use render_deferred::{Assets, Draw, Instance, MaterialData, MeshData, PrototypeData};
use shell::Quality;

/// For each level of detail, its segments and its end in a rock's widths.
const LEVELS: [(u32, f32); 3] = [(36, 9.0), (12, 50.0), (5, f32::INFINITY)];

/// Many small ones and a few large, each bedded into the slope.
fn tumbled(point: &ScatterPoint) -> Instance {
    let tilt = Quat::from_rotation_arc(Vec3::Y, point.normal)
        * Quat::from_rotation_x(0.9 * point.random(3) - 0.45);
    let scale = 0.3 + 1.1 * point.random(1).powi(3);
    Instance::new(point.position, tilt * Quat::from_rotation_y(TAU * point.random(0)), scale)
        .tinted(tint(point))
}

/// Nearly level, as its bed lies.
fn bedded(point: &ScatterPoint) -> Instance {
    let turn = Quat::from_rotation_y(TAU * point.random(0))
        * Quat::from_rotation_x(0.08 * point.random(3));
    Instance::new(point.position, turn, 0.45 + 0.8 * point.random(1)).tinted(tint(point))
}

fn tint(point: &ScatterPoint) -> Vec3 {
    vec3(0.72, 0.66, 0.62).lerp(Vec3::ONE, point.random(2))
}

/// Those that a quality adds.
pub fn species(
    assets: &Assets,
    climate: Climate,
    quality: Quality,
    finest: Quality,
) -> Result<Vec<Species>> {
    let is_desert = climate.lowland == Landscape::Desert;
    let stoniness = match climate.landscape(0.0) {
        Landscape::Desert | Landscape::Alpine => 1.0,
        _ => 0.4,
    };
    let mut stone = MaterialData::default();
    stone.base_color =
        if is_desert { vec3(0.38, 0.285, 0.195) } else { vec3(0.25, 0.245, 0.23) }.extend(1.0);
    (stone.detail, stone.layer_weights, stone.wetness, stone.roughness) = (1.0, Vec4::X, 0.7, 0.9);
    let stone = assets.material(&stone)?;
    let kind = |rule: ScatterRule, size: Vec3, place, clearance| {
        let mut looks = PrototypeData::new(rule.reach);
        for (segments, end) in LEVELS {
            // A small stone needs fewer.
            let segments = if size.y < 0.3 { segments / 2 + 2 } else { segments };
            let mesh =
                assets.mesh(&MeshData::rock(size, segments, rule.seed as u32 + quality as u32))?;
            let raised = Mat4::from_translation(Vec3::Y * 0.06 * size.y);
            looks = looks.with_level(vec![Draw::new(&mesh, &stone, raised)], end * size.x);
        }
        anyhow::Ok(Species {
            clearance,
            ..Species::new(rule, super::upload(assets, looks, finest)?, place)
        })
    };
    let rule = |density: f32, reach, slopes, patch_size, seed| {
        let mut rule = ScatterRule::new(density * stoniness, reach);
        (rule.slopes, rule.patchiness, rule.patch_size, rule.seed) =
            (slopes, 0.9, patch_size, seed);
        rule
    };
    let boulders = |density, reach| {
        kind(rule(density, reach, 0.0..=33.0, 30.0, 10), vec3(2.6, 1.8, 2.0), tumbled, 9.0)
    };
    let slabs = || {
        let mut rim = rule(0.3, 110.0, 0.0..=62.0, 4.0, 20);
        (rim.curvatures, rim.patchiness) = (0.12..=f32::INFINITY, 0.6);
        kind(rim, vec3(2.8, 0.95, 2.0), bedded, 3.6)
    };
    // Thin plates that break the line of the very edge, and are low enough to roll over.
    let flags = || {
        let mut lip = rule(1.1, 55.0, 0.0..=80.0, 3.0, 50);
        (lip.curvatures, lip.patchiness) = (0.3..=f32::INFINITY, 0.3);
        kind(lip, vec3(1.25, 0.24, 0.9), bedded, 2.0)
    };
    let talus = || {
        let mut apron = rule(0.02, 480.0, 17.0..=38.0, 45.0, 30);
        apron.curvatures = f32::NEG_INFINITY..=0.004;
        kind(apron, vec3(2.2, 1.4, 1.6), tumbled, 9.0)
    };
    let cobbles =
        || kind(rule(1.1, 36.0, 0.0..=40.0, 4.0, 40), vec3(0.3, 0.17, 0.22), tumbled, 0.0);
    let species = match quality {
        Quality::Low => vec![boulders(0.002, 100.0)],
        Quality::Medium => vec![boulders(0.0015, 400.0), slabs(), flags(), cobbles()],
        Quality::High => vec![talus()],
    };
    species.into_iter().collect()
}
