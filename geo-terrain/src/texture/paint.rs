//! Colour from height and slope.

use super::{Palette, Texture};
use crate::lattice::Patch;
use crate::noise::{NoiseGrid, random, smoothstep};
use glam::{DVec2, Vec2, Vec3A};

/// Soil holds on slopes up to the first of these gradients, and none is left at the second.
const BARE: [f32; 2] = [0.35, 0.95];
/// The thickness of a bed of rock, in metres.
const BED: f32 = 7.0;
/// What scrub does to the colour of the soil that it covers.
const SCRUB: Vec3A = Vec3A::new(0.6, 0.68, 0.64);

/// A texture of `(cells + 1)²` texels whose outermost lie on the tile's edges.
pub(crate) fn paint(patch: &Patch, palette: &Palette, cells: usize) -> Texture {
    // Noise lives on the map, so that it continues across tiles and levels. Its metres are true at 36° of latitude.
    let metres = patch.tiling.scale(36.0);
    let place =
        |index: usize| patch.tile.to_map(DVec2::splat(index as f64 / cells as f64)) * metres;
    let (xs, ys): (Vec<f64>, Vec<f64>) = (0..=cells).map(|index| place(index).into()).unzip();
    let (grid, texel) = (NoiseGrid { xs: &xs, ys: &ys }, (place(1) - place(0)).max_element());
    let octaves =
        |octaves: &[(f64, f32)], seed| grid.octaves(octaves, 1.5 * texel, seed, |noise| noise);
    let mottle = octaves(
        &[(900.0, 0.5), (170.0, 0.45), (37.0, 0.4), (8.0, 0.3), (2.3, 0.35), (0.9, 0.45)],
        100,
    );
    let scrub = octaves(
        &[(420.0, 0.45), (61.0, 0.35), (13.0, 0.45), (4.3, 0.4), (1.9, 0.45), (0.8, 0.6)],
        200,
    );
    // Bushes too small to see still darken the ground, so the edge of the cover softens with distance.
    let softness = 0.55 + 0.2 * smoothstep(1.0, 16.0, texel as f32);

    let mut pixels = Vec::with_capacity(mottle.len());
    let (ratio, side) = (patch.cells as f32 / cells as f32, patch.cells + 1);
    let taps = |index: usize| {
        let at = index as f32 * ratio;
        let first = (at as usize).min(patch.cells - 1);
        (first, at - first as f32)
    };
    let columns: Vec<_> = (0..=cells).map(taps).collect();
    let mut row = Vec::with_capacity(side);
    for y in 0..=cells {
        let (first, weight) = taps(y);
        let sample = |index: usize| {
            Vec2::new(patch.heights[index].max(-12_000.0), patch.slopes[index].length())
        };
        row.clear();
        row.extend(
            (first * side..(first + 1) * side)
                .map(|index| sample(index).lerp(sample(index + side), weight)),
        );
        let noises = mottle[y * (cells + 1)..].iter().zip(&scrub[y * (cells + 1)..]);
        pixels.extend(columns.iter().zip(noises).map(|(&(first, weight), (&mottle, &scrub))| {
            let (height, slope) = row[first].lerp(row[first + 1], weight).into();
            let bare = smoothstep(BARE[0], BARE[1], slope + 0.15 * mottle);
            let soil = palette.flat.at(height);
            // Nothing grows on water or snow, which are the colours with more blue than red.
            let cover = smoothstep(-softness, softness, scrub - 0.4)
                * smoothstep(0.0, 12.0, soil.x - soil.z);
            let mut colour = soil * Vec3A::ONE.lerp(SCRUB, cover);
            if bare > 0.0 {
                let layer = height + 4.0 * mottle;
                let bedding = beds(layer) * smoothstep(4.0 * BED, BED, slope * texel as f32);
                colour =
                    colour.lerp(palette.steep.at(layer) * (1.0 + palette.bedding * bedding), bare);
            }
            let colour = colour * (1.0 + 0.13 * mottle) + 0.5;
            [colour.x as u8, colour.y as u8, colour.z as u8, 255]
        }));
    }
    Texture::new(cells + 1, pixels, true)
}

/// Lighter and darker beds, in -0.5..0.5.
fn beds(height: f32) -> f32 {
    let at = (height + 12_600.0) / BED;
    let (below, above) = (random(at as i64, 0, 300), random(at as i64 + 1, 0, 300));
    below + (above - below) * smoothstep(0.3, 0.7, at - at as i32 as f32) - 0.5
}
