//! Green ground, and what grows on it. All of it is data for the libraries.

use std::f32::consts::TAU;

use anyhow::Result;
use demo::Species;
use geo_terrain::{ScatterPoint, ScatterRule};
use glam::{Mat4, Quat, Vec3, vec3};
use physics_bridge::Volume;
use render_deferred::{
    Assets, Ground, GroundLayer, GroundTexture, Instance, MeshData, PrototypeData,
};

const GRASS: Vec3 = vec3(0.085, 0.16, 0.03);
const STONE: Vec3 = vec3(0.24, 0.23, 0.21);

/// Painted layers hide the terrain's own colour, so any place on Earth turns green.
pub fn ground() -> Ground {
    let layer = |texture, color| GroundLayer::new(texture).painted(color);
    let mut cliffs = layer(GroundTexture::Rock, STONE).on_slopes(38.0..=90.0);
    cliffs.bedding = 0.6;
    let dry_grass = layer(GroundTexture::Grass, vec3(0.16, 0.19, 0.05)).patchy(0.6);
    let soil = layer(GroundTexture::Soil, vec3(0.15, 0.11, 0.06)).patchy(0.85);
    Ground::new(vec![layer(GroundTexture::Grass, GRASS), dry_grass, soil, cliffs])
}

/// Firs, boulders and tufts of grass. `lushness` scales how far off they are drawn.
pub fn species(assets: &Assets, lushness: f32) -> Result<Vec<Species>> {
    let grow = |rule: ScatterRule, levels: Vec<(MeshData, f32)>, sway, collider| {
        let mut looks = PrototypeData::new(rule.reach);
        for (mesh, until) in levels {
            let draw = assets.prop(&[(&mesh, Mat4::IDENTITY, Vec3::ONE)], |_| {})?;
            looks = looks.with_level(vec![draw], until);
        }
        looks.sway = sway;
        anyhow::Ok(Species { collider, ..Species::new(rule, assets.prototype(&looks)?, place) })
    };
    let mut woods = ScatterRule::new(0.005, 2500.0 * lushness);
    (woods.patchiness, woods.patch_size) = (1.0, 180.0);
    let mut meadow = ScatterRule::new(1.2, 70.0 * lushness);
    (meadow.patchiness, meadow.patch_size) = (0.8, 9.0);
    let mut scree = ScatterRule::new(0.0006, 500.0 * lushness);
    scree.seed = 1;

    let trunk = |it: &Instance| Volume::trunk(it.position, 0.3 * it.scale, 8.0 * it.scale);
    let ball = |it: &Instance| Volume::sphere(it.position, 0.85 * it.scale);
    Ok(vec![
        // Past its last level of detail, the renderer draws a fir as a picture of the first.
        grow(woods, vec![(fir(9)?, 70.0), (fir(3)?, 220.0)], 0.03, Some(trunk))?,
        grow(scree, vec![(boulder()?, f32::INFINITY)], 0.0, Some(ball))?,
        grow(meadow, vec![(tuft()?, f32::INFINITY)], 0.4, None)?,
    ])
}

/// A place has its own random numbers, which are the same on every visit.
fn place(point: &ScatterPoint) -> Instance {
    let (turn, scale) = (Quat::from_rotation_y(TAU * point.random(0)), 0.6 + 0.7 * point.random(1));
    Instance::new(point.position, turn, scale)
        .tinted(vec3(0.6, 0.75, 0.7).lerp(Vec3::ONE, point.random(2)))
}

/// A trunk, and tiers of boughs that tilt this way and that.
fn fir(tiers: u32) -> Result<MeshData> {
    let (trunk, bough) = (MeshData::cylinder(0.25, 8.0, 6), MeshData::cone(1.0, 1.0, 4 + tiers));
    let mut parts = vec![(&trunk, Mat4::from_translation(Vec3::Y * 3.0), vec3(0.11, 0.07, 0.04))];
    for tier in 0..tiers {
        let (rise, depth) = (tier as f32 / tiers as f32, 1.6 + 10.0 / tiers as f32);
        let (radius, tilt) = (
            2.7 - 2.2 * rise,
            Quat::from_rotation_y(2.4 * tier as f32) * Quat::from_rotation_x(0.07),
        );
        let at = Mat4::from_scale_rotation_translation(
            vec3(radius, depth, radius),
            tilt,
            Vec3::Y * (4.2 + 9.0 * rise + depth / 2.0),
        );
        parts.push((&bough, at, vec3(0.025, 0.075, 0.028) * (1.0 + rise)));
    }
    Ok(MeshData::assemble(&parts)?)
}

/// Without normals, each facet is flat.
fn boulder() -> Result<MeshData> {
    let mut lump = MeshData::uv_sphere(1.0, 7, 5);
    lump.normals.clear();
    let squashed = Mat4::from_scale(vec3(1.1, 0.75, 0.85)) * Mat4::from_rotation_x(0.7);
    Ok(MeshData::assemble(&[(&lump, squashed, STONE)])?)
}

/// Blades that fan out. They take the ground's normal, and so its light.
fn tuft() -> Result<MeshData> {
    let blade = MeshData::new(
        vec![[-0.018, 0.0, 0.07], [0.018, 0.0, 0.07], [0.0, 0.33, 0.2]],
        vec![0, 1, 2, 2, 1, 0],
    );
    let fanned = |nth: u8| {
        Mat4::from_rotation_y(2.4 * f32::from(nth))
            * Mat4::from_scale(Vec3::splat(0.5 + 0.08 * f32::from(nth)))
    };
    let mut tuft = MeshData::assemble(
        &(0..9).map(|nth| (&blade, fanned(nth), GRASS * 1.7)).collect::<Vec<_>>(),
    )?;
    tuft.normals = vec![[0.0, 1.0, 0.0]; tuft.positions.len()];
    Ok(tuft)
}
