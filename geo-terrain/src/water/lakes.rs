//! Finding lakes in heights. Surveys give a lake one height all over, and unlike a plateau it has banks all round.

use super::basins;
use crate::lattice::Area;
use crate::{TileId, Tiling};
use glam::{DVec2, IVec2, Vec2};
use serde::{Deserialize, Serialize};

/// Metres within which neighbours have the same height.
const LEVEL: f32 = 0.02;
/// The greatest gradient of water, in data that is not quite level.
const STILL: f32 = 0.03;
const LEAST_PIXELS: usize = 16;
/// Its banks are judged this many pixels from it.
const BANK: i32 = 3;
/// The share of them that must be above it. The rest may be a dam or an outlet.
const ENCLOSED: f32 = 0.85;
/// Half of them must be this many metres above it, which a step in a plain of whole metres is not.
const LEAST_BANK: f32 = 2.5;
/// Of a tile's lakes, only the largest are kept.
const MOST_LAKES: usize = 64;

/// Within its box, level ground at its height is water.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Lake {
    pub level: f32,
    /// On the map.
    #[serde(with = "crate::wire::plain")]
    corners: [DVec2; 2],
}

impl Lake {
    #[inline]
    pub(super) fn covers(&self, map: DVec2) -> bool {
        map.cmpge(self.corners[0]).all() && map.cmple(self.corners[1]).all()
    }

    /// Whether it may reach a tile or its margin.
    pub fn is_near(&self, tile: TileId) -> bool {
        let [first, last] = [-1.0, 2.0].map(|within| tile.to_map(DVec2::splat(within)));
        first.cmple(self.corners[1]).all() && last.cmpge(self.corners[0]).all()
    }
}

/// Whether a pixel is level with a neighbour along each axis, as one beside a bank still is.
#[inline]
pub(super) fn is_still(area: &Area, at: usize, pixel: Vec2) -> bool {
    let rise = |other: usize| (area.heights[other] - area.heights[at]).abs();
    [(1, pixel.x), (area.rect.width, pixel.y)]
        .iter()
        .all(|&(step, metres)| rise(at + step).min(rise(at - step)) <= STILL * metres)
}

/// The lakes that lie whole within an area. `tolerance` is how uneven one may be, in metres.
pub(super) fn find(area: &Area, tile: TileId, tiling: Tiling, tolerance: f32) -> Vec<Lake> {
    let (heights, size) =
        (&area.heights, IVec2::new(area.rect.width as i32, area.rect.height as i32));
    let index = |pixel: IVec2| (pixel.y * size.x + pixel.x) as usize;
    let is_level = area.field(1, false, |at, _| {
        [1, area.rect.width]
            .iter()
            .flat_map(|step| [at + step, at - step])
            .all(|other| (heights[other] - heights[at]).abs() <= LEVEL)
    });
    let (mut is_seen, mut lakes, basins) =
        (vec![false; heights.len()], Vec::new(), basins::near(tile, tiling));
    for first in 0..heights.len() {
        if !is_level[first] || std::mem::replace(&mut is_seen[first], true) {
            continue;
        }
        let (level, start) =
            (heights[first], IVec2::new(first as i32 % size.x, first as i32 / size.x));
        let (mut open, mut corners, mut is_whole) = (vec![start], [start; 2], true);
        let [mut pixels, mut level_pixels, mut banks, mut above, mut well_above] = [0usize; 5];
        while let Some(pixel) = open.pop() {
            (pixels, level_pixels) =
                (pixels + 1, level_pixels + usize::from(is_level[index(pixel)]));
            corners = [corners[0].min(pixel), corners[1].max(pixel)];
            if pixel.min(size - 1 - pixel).min_element() < BANK {
                is_whole = false;
                continue;
            }
            for way in [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y] {
                let next = index(pixel + way);
                if (heights[next] - level).abs() <= tolerance {
                    open.extend(
                        (!std::mem::replace(&mut is_seen[next], true)).then_some(pixel + way),
                    );
                } else {
                    // The highest on the way, so that an islet counts as a bank.
                    let rise = (1..=BANK)
                        .map(|far| heights[index(pixel + way * far)] - level)
                        .fold(f32::NAN, f32::max);
                    banks += 1;
                    above += usize::from(rise > tolerance);
                    well_above += usize::from(rise > LEAST_BANK);
                }
            }
        }
        let origin = DVec2::new(area.rect.x as f64, area.rect.y as f64);
        let corners = [corners[0] - BANK, corners[1] + 1 + BANK]
            .map(|pixel| (origin + pixel.as_dvec2()) * area.span);
        let middle = corners[0].midpoint(corners[1]);
        let is_salt_flat = || {
            basins
                .iter()
                .any(|basin| basin.has_no_lakes(tiling.lon(middle.x), tiling.lat(middle.y), level))
        };
        let is_flat = pixels >= LEAST_PIXELS && 5 * level_pixels >= pixels;
        let has_banks = above as f32 >= ENCLOSED * banks as f32 && 2 * well_above >= banks.max(1);
        if is_whole && is_flat && has_banks && !is_salt_flat() {
            lakes.push((pixels, Lake { level, corners }));
        }
    }
    while lakes.len() > MOST_LAKES {
        let smallest = (0..lakes.len()).min_by_key(|&nth| lakes[nth].0);
        lakes.swap_remove(smallest.unwrap_or(0));
    }
    lakes.into_iter().map(|(_, lake)| lake).collect()
}
