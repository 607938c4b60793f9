//! Seas and lakes. Their surface takes the place of the ground's, and their depth is kept beside it.

mod basins;
mod lakes;

pub(crate) use lakes::Lake;

use crate::geodesy::Geoid;
use crate::lattice::{Area, Patch};
use crate::noise::smoothstep;
use crate::{Datum, SourceInfo, TileId};
use glam::Vec2;
use serde::{Deserialize, Serialize};

/// Pixels around a tile that the depth of a lake needs, and that the search for lakes does.
const DEPTH_MARGIN: usize = SHELF + 4;
const SEARCH_MARGIN: usize = 64;
/// Data has no bed under a lake, so one is made up: it falls with at least this gradient, and within so many pixels is this many metres deep.
const SHELVING: f32 = 0.22;
const SHELF: usize = 9;
const LAKE_DEPTH: f32 = 9.0;
/// The depth in metres that is halfway from the shore to the end of the codes.
const HALFWAY: f32 = 2.0;

/// A depth in metres, negative on land, as a byte. It is nearly linear at the shore, so that filtering keeps that in place.
fn encode(depth: f32) -> u8 {
    (128.0 + 127.5 * depth / (depth.abs() + HALFWAY)) as u8
}

/// The depth of a code, which may lie between two bytes.
pub(crate) fn decode(code: f32) -> f32 {
    let share = (code - 127.5) / 128.0;
    HALFWAY * share / (1.0 - share.abs())
}

/// What one tile needs to know of water.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Waters {
    /// As [`SourceInfo::water_level`].
    known_level: Option<f32>,
    is_on_ellipsoid: bool,
    /// Metres by which a lake's surface may be uneven.
    tolerance: f32,
    searches: bool,
    /// Those that its ancestors found.
    pub lakes: Vec<Lake>,
}

impl Waters {
    pub fn new(tile: TileId, info: &SourceInfo) -> Self {
        Self {
            known_level: info.water_level,
            is_on_ellipsoid: info.datum == Datum::Ellipsoid,
            // Simplified triangles join a lake's surface to its banks.
            tolerance: if info.meshes { 2.0 } else { 0.15 },
            searches: Self::are_sought_in(tile, info),
            lakes: Vec::new(),
        }
    }

    /// Whether a tile looks for lakes, for itself and its descendants. A lake from 5 to 64 pixels wide is sure to be
    /// found, so every second level will do.
    pub fn are_sought_in(tile: TileId, info: &SourceInfo) -> bool {
        let zooms = info.min_zoom.max(4)..=info.max_zoom.min(14);
        info.water_level.is_none() && tile.zoom.is_multiple_of(2) && zooms.contains(&tile.zoom)
    }

    /// The pixels that it needs around the tile, if any.
    pub fn margin(&self) -> Option<usize> {
        self.known_level.is_none().then_some(if self.searches {
            SEARCH_MARGIN
        } else {
            DEPTH_MARGIN
        })
    }

    /// Raises a patch to the water's surface. Returns the code of each sample's depth, or none if all are dry, and
    /// the lakes that were found.
    pub fn flood(&self, patch: &mut Patch, area: Option<&Area>) -> (Vec<u8>, Vec<Lake>) {
        let found = area
            .filter(|_| self.searches)
            .map(|area| lakes::find(area, patch.tile, patch.tiling, self.tolerance));
        let (found, mut depths) = (found.unwrap_or_default(), vec![-1e4; patch.heights.len()]);
        if let Some(area) = area.filter(|_| self.known_level.is_none()) {
            self.level_lakes(patch, area, &[&self.lakes[..], &found].concat(), &mut depths);
        }
        self.fill_sea(patch, &mut depths);
        let has_water = depths.iter().any(|&depth| depth > 0.0);
        (depths.into_iter().filter(|_| has_water).map(encode).collect(), found)
    }

    fn sea_level(&self, lon: f64, lat: f64) -> f32 {
        let geoid =
            || if self.is_on_ellipsoid { Geoid::Egm96.height(lon, lat) as f32 } else { 0.0 };
        self.known_level.unwrap_or_else(geoid)
    }

    fn fill_sea(&self, patch: &mut Patch, depths: &mut [f32]) {
        // No geoid is higher, and no wave runs further up a beach.
        let highest =
            self.known_level.unwrap_or(if self.is_on_ellipsoid { 90.0 } else { 0.0 }) + 30.0;
        let basins = basins::near(patch.tile, patch.tiling);
        for (index, depth) in depths.iter_mut().enumerate() {
            let height = patch.heights[index];
            if height < highest {
                let (lon, lat) =
                    (patch.lons[index % patch.lons.len()], patch.lats[index / patch.lons.len()]);
                let level = self.sea_level(lon, lat);
                if self.known_level.is_some()
                    || !basins.iter().any(|basin| basin.has_land(lon, lat, height - level))
                {
                    *depth = depth.max(level - height);
                    if height < level {
                        (patch.heights[index], patch.slopes[index]) = (level, Vec2::ZERO);
                    }
                }
            }
        }
    }

    /// The surface of each pixel that is still water, and NaN elsewhere. A sea that has no floor in the data is such water too.
    fn surfaces(&self, patch: &Patch, area: &Area, lakes: &[Lake]) -> Vec<f32> {
        let (basins, width) = (basins::near(patch.tile, patch.tiling), area.rect.width);
        let sea_tolerance = if self.is_on_ellipsoid { self.tolerance } else { 0.01 };
        let map = |at: usize| {
            (glam::dvec2(
                (area.rect.x + (at % width) as i64) as f64,
                (area.rect.y + (at / width) as i64) as f64,
            ) + 0.5)
                * area.span
        };
        let sea = |at: usize| {
            let (lon, lat) = (patch.tiling.lon(map(at).x), patch.tiling.lat(map(at).y));
            let is_land = basins.iter().any(|basin| basin.has_land(lon, lat, 0.0));
            Some(self.sea_level(lon, lat))
                .filter(|level| !is_land && (area.heights[at] - level).abs() <= sea_tolerance)
        };
        let sea_reach = if self.is_on_ellipsoid { 110.0 } else { sea_tolerance };
        area.field(1, f32::NAN, |at, pixel| {
            let height = area.heights[at];
            let holds = |lake: &&Lake| {
                (height - lake.level).abs() <= self.tolerance && lake.covers(map(at))
            };
            let level = lakes.iter().find(holds).map(|lake| lake.level);
            let level = level.or_else(|| (height.abs() <= sea_reach).then(|| sea(at))?);
            level.filter(|_| lakes::is_still(area, at, pixel)).unwrap_or(f32::NAN)
        })
    }

    fn level_lakes(&self, patch: &mut Patch, area: &Area, lakes: &[Lake], depths: &mut [f32]) {
        let mut surfaces = self.surfaces(patch, area, lakes);
        if surfaces.iter().all(|level| level.is_nan()) {
            return;
        }
        // Metres from the shore, which are negative on land.
        let mut distances = area.field(0, 0.0, |at, pixel| {
            if surfaces[at].is_nan() { -2.0 * pixel.y } else { SHELF as f32 * pixel.y }
        });
        for _ in 0..SHELF {
            distances = area.field(1, 0.0, |at, pixel| {
                let own = distances[at];
                let nearer = |least: f32, &(step, metres): &(usize, f32)| {
                    let other = distances[at.wrapping_add(step)];
                    least.min(if (other > 0.0) == (own > 0.0) {
                        other.abs() + metres
                    } else {
                        metres / 2.0
                    })
                };
                area.steps(pixel).iter().fold(own.abs(), nearer).copysign(own)
            });
        }
        let beds = area.field(0, 0.0, |at, pixel| {
            (distances[at] * SHELVING.max(LAKE_DEPTH / (SHELF as f32 * pixel.y)))
                .clamp(-LAKE_DEPTH, LAKE_DEPTH)
        });
        let beds = area.blurred(&beds, 1);
        for _ in 0..2 {
            surfaces = area.field(1, f32::NAN, |at, pixel| {
                area.steps(pixel)
                    .iter()
                    .fold(surfaces[at], |level, step| level.min(surfaces[at.wrapping_add(step.0)]))
            });
        }
        for (index, tap) in area.taps(patch.tile, patch.cells, 0).enumerate() {
            let (level, height) = (tap.nearest(&surfaces), patch.heights[index]);
            let off_level = (height - level).abs();
            if off_level.is_finite() {
                let bed = tap.of(&beds);
                depths[index] = if off_level > self.tolerance {
                    bed.min(self.tolerance - off_level)
                } else {
                    bed
                };
                let share = smoothstep(-0.3, 0.1, depths[index]);
                patch.heights[index] += (level - height) * share;
                patch.slopes[index] *= 1.0 - share;
            }
        }
    }
}
