//! The plants of each climate. Each tree has a dense stand nearby and thinner ones out to the horizon.

use std::f32::consts::TAU;

use anyhow::Result;
use demo::Species;
use geo_terrain::{Climate, Landscape, ScatterPoint, ScatterRule, Swatch};
use glam::{Quat, Vec3, vec3};
use render_deferred::{Assets, Instance, Leaves, Plant, Tuft};
use shell::Quality;

use super::Region;

/// Metres that a tree keeps from the ball's ledge, so that the camera is not in its crown. A tall one keeps further off, to leave a view.
const TREE_CLEARANCE: f32 = 8.0;

/// In metres. A desert is too dry for trees below this.
const DESERT_TREES: f32 = 1400.0;

fn juniper() -> Plant {
    let mut it = Plant::new(4.2, 2.5, Leaves::Scales);
    (it.stems, it.gnarl, it.clearance, it.lift, it.boughs, it.spray_size) =
        (3, 0.9, 0.2, 0.7, 34, 0.85);
    (it.leaf_color, it.bark_color) = (vec3(0.165, 0.2, 0.085), vec3(0.2, 0.165, 0.135));
    it
}

fn pinyon() -> Plant {
    let mut it = Plant::new(6.2, 2.6, Leaves::Needles);
    (it.taper, it.gnarl, it.clearance, it.lift, it.boughs, it.spray_size) =
        (0.35, 0.65, 0.2, 0.3, 40, 1.0);
    (it.leaf_color, it.seed) = (vec3(0.11, 0.16, 0.075), 1);
    it
}

fn spruce() -> Plant {
    let mut it = Plant::new(17.0, 4.8, Leaves::Needles);
    (it.taper, it.gnarl, it.clearance, it.lift, it.boughs, it.sprays) =
        (1.0, 0.25, 0.1, -0.3, 100, 6);
    (it.leaf_color, it.spray_size) = (vec3(0.075, 0.13, 0.06), 1.9);
    it
}

fn oak() -> Plant {
    let mut it = Plant::new(11.0, 5.2, Leaves::Broad);
    (it.gnarl, it.lift, it.boughs, it.sprays, it.spray_size) = (0.6, 0.8, 48, 12, 1.8);
    it
}

fn bush(leaves: Leaves, leaf_color: Vec3) -> Plant {
    let mut it = Plant::new(0.62, 0.62, leaves);
    (it.stems, it.clearance, it.lift, it.gnarl, it.boughs, it.sprays) = (5, 0.15, 0.8, 0.35, 26, 8);
    (it.leaf_color, it.spray_size) = (leaf_color, 0.26);
    it
}

fn grass(lowland: Landscape, seed: u32) -> Tuft {
    let (mut tuft, tip) = match lowland {
        Landscape::Desert => (Tuft::new(0.36, 0.1), vec3(0.52, 0.4, 0.2)),
        Landscape::Grassland => (Tuft::new(0.38, 0.65), vec3(0.38, 0.37, 0.14)),
        _ => (Tuft::new(0.32, 0.65), vec3(0.23, 0.26, 0.09)),
    };
    (tuft.colors, tuft.seed) = ([tip * vec3(0.45, 0.5, 0.42), tip], seed);
    (tuft.blades, tuft.blade_width) =
        if lowland == Landscape::Desert { (56, 0.008) } else { (130, 0.013) };
    tuft
}

fn upright(point: &ScatterPoint) -> Instance {
    let (turn, scale) =
        (Quat::from_rotation_y(TAU * point.random(0)), 0.55 + 0.75 * point.random(1));
    Instance::new(point.position, turn, scale)
        .tinted(vec3(0.62, 0.72, 0.78).lerp(vec3(1.0, 1.0, 0.85), point.random(2)))
}

/// A clump lies along the slope.
fn leaning(point: &ScatterPoint) -> Instance {
    let mut instance = upright(point);
    instance.rotation = Quat::from_rotation_arc(Vec3::Y, point.normal) * instance.rotation;
    instance
}

fn ramp(from: f32, to: f32, at: f32) -> f32 {
    ((at - from) / (to - from)).clamp(0.0, 1.0)
}

fn scrubland(swatch: Swatch) -> f32 {
    ramp(-0.01, 0.06, swatch.greenness) * ramp(0.7, 0.5, swatch.lightness)
}

fn woodland(swatch: Swatch) -> f32 {
    ramp(0.04, 0.14, swatch.greenness) * ramp(0.48, 0.33, swatch.lightness)
}

fn deep_woods(swatch: Swatch) -> f32 {
    ramp(0.12, 0.22, swatch.greenness) * ramp(0.4, 0.28, swatch.lightness)
}

fn meadow(swatch: Swatch) -> f32 {
    ramp(0.03, 0.11, swatch.greenness)
}

/// Those that a quality adds.
pub fn species(
    assets: &Assets,
    region: Region,
    quality: Quality,
    finest: Quality,
) -> Result<Vec<Species>> {
    let Climate { lowland, tree_line, snow_line, .. } = region.climate;
    let (bottom, follows_imagery) = (
        if region.has_sea { 3.0 } else { f32::NEG_INFINITY },
        region.has_imagery && region.follows_imagery,
    );
    let is_desert = lowland == Landscape::Desert;
    // Nothing grows on a beach, or on a salt flat below the sea.
    let rule = |density: f32, reach, top: f32, patch_size, seed| {
        let mut rule = ScatterRule::new(density, reach);
        (rule.heights, rule.slopes) =
            (bottom..=top.max(bottom), 0.0..=if is_desert { 31.0 } else { 39.0 });
        (rule.patchiness, rule.patch_size, rule.seed) = (0.85, patch_size, seed);
        rule
    };
    let tree = |plant: Plant, density: f32, reach| {
        let looks = assets.plant(&plant, reach)?;
        let mut rule = rule(density, reach, tree_line, if is_desert { 70.0 } else { 260.0 }, 0);
        rule.patchiness = if is_desert { 0.75 } else { 0.96 };
        if is_desert && !follows_imagery {
            rule.heights = DESERT_TREES.min(*rule.heights.end())..=*rule.heights.end();
        }
        let species = Species::new(rule, super::upload(assets, looks, finest)?, upright);
        anyhow::Ok(Species {
            habitat: Some(if is_desert { scrubland } else { woodland }),
            clearance: TREE_CLEARANCE + 0.3 * plant.height.powi(2),
            ..species
        })
    };
    let shrub = |density: f32, reach| {
        let plant = if is_desert {
            bush(Leaves::Narrow, vec3(0.36, 0.39, 0.28))
        } else {
            bush(Leaves::Broad, vec3(0.13, 0.19, 0.06))
        };
        let mut looks = assets.plant(&plant, reach)?;
        looks.yielding = 0.6;
        let rule =
            rule(density * if is_desert { 1.0 } else { 0.3 }, reach, tree_line + 200.0, 17.0, 1);
        let species = Species::new(rule, super::upload(assets, looks, finest)?, upright);
        anyhow::Ok(Species { habitat: Some(scrubland), clearance: 5.5, ..species })
    };
    let tufts = |density: f32, reach| {
        let mut rule =
            rule(density * if is_desert { 0.6 } else { 1.0 }, reach, snow_line - 330.0, 5.0, 2);
        (rule.patchiness, rule.slopes) = (if is_desert { 0.95 } else { 0.35 }, 0.0..=36.0);
        let species = Species::new(
            rule,
            assets.prototype(&assets.tuft(&grass(lowland, quality as u32), reach)?)?,
            leaning,
        );
        anyhow::Ok(Species { habitat: (!is_desert).then_some(meadow), ..species })
    };
    // The commonest tree, another, and how thickly they stand.
    let (common, other, crowding) = match lowland {
        Landscape::Desert => (juniper(), pinyon(), 1.0),
        Landscape::Grassland => (oak(), pinyon(), 0.08),
        // Broadleaves grow only where the tree line is high above.
        _ => (spruce(), if tree_line > 3000.0 { oak() } else { spruce() }, 2.4),
    };
    let species = match quality {
        Quality::Low => {
            vec![tree(common, 0.0022 * crowding, 240.0), shrub(0.02, 45.0)]
        }
        Quality::Medium => vec![
            tree(other, 0.0028 * crowding, 900.0),
            tree(common, 0.0007 * crowding, 4000.0),
            shrub(0.025, 130.0),
            tufts(0.9, 35.0),
        ],
        Quality::High => vec![
            tree(common, 0.0028 * crowding, 1900.0),
            tree(other, 0.00022 * crowding, 16_000.0),
            shrub(0.02, 300.0),
            tufts(0.9, 65.0),
        ],
    };
    let mut species = species.into_iter().collect::<Result<Vec<_>>>()?;
    if follows_imagery && lowland != Landscape::Forest {
        // Woods where the climate has none, and the imagery shows them.
        let (density, reach) = match quality {
            Quality::Low => (0.005, 240.0),
            Quality::Medium => (0.006, 900.0),
            Quality::High => (0.004, 2500.0),
        };
        let mut woods = tree(if is_desert { pinyon() } else { oak() }, density, reach)?;
        (woods.rule.patchiness, woods.needs_imagery) = (0.0, true);
        woods.habitat = Some(deep_woods);
        species.push(woods);
    }
    species.iter_mut().filter(|_| !region.follows_imagery).for_each(|it| it.habitat = None);
    Ok(species)
}
