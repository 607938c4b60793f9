//! Heights and slopes at the corners of a tile's cells.

use super::{Rect, Window};
use crate::{TileId, Tiling};
use glam::{DVec2, Vec2};

/// `(cells + 1)²` samples whose outermost lie on the tile's edges, and are those of its neighbours.
pub(crate) struct Patch {
    pub tile: TileId,
    pub tiling: Tiling,
    pub cells: usize,
    /// NaN where there is no data.
    pub heights: Vec<f32>,
    /// Rise per metre eastwards and southwards.
    pub slopes: Vec<Vec2>,
    /// Of each column and row, in degrees.
    pub lons: Vec<f64>,
    pub lats: Vec<f64>,
}

impl Patch {
    /// The pixels around those corners: the tile's own and one more on every side.
    pub fn rect(tile: TileId, cells: usize) -> Rect {
        Rect::of_tile(tile, cells).grown(1)
    }

    pub fn new(tile: TileId, tiling: Tiling, cells: usize, window: &Window) -> Self {
        let map = |index: usize| tile.to_map(DVec2::splat(index as f64 / cells as f64));
        let lons = (0..=cells).map(|index| tiling.lon(map(index).x)).collect();
        let lats: Vec<f64> = (0..=cells).map(|index| tiling.lat(map(index).y)).collect();
        let (stride, count) = (cells + 2, (cells + 1).pow(2));
        let (mut heights, mut slopes) = (Vec::with_capacity(count), Vec::with_capacity(count));
        for (y, &lat) in lats.iter().enumerate() {
            let per_metre = (0.5 * cells as f64 / (tiling.scale(lat) * tile.span())).as_vec2();
            let [north, south] = [y, y + 1].map(|row| &window.heights[row * stride..][..stride]);
            for (north, south) in north.windows(2).zip(south.windows(2)) {
                let [a, b, c, d] = [north[0], north[1], south[0], south[1]];
                let height = ((a + b) + (c + d)) * 0.25;
                let whole = !height.is_nan();
                heights.push(if whole { height } else { mean_of_known([a, b, c, d]) });
                slopes.push(if whole {
                    Vec2::new((b - a) + (d - c), (c - a) + (d - b)) * per_metre
                } else {
                    Vec2::ZERO
                });
            }
            if !window.slopes.is_empty() {
                for (x, slope) in slopes[y * (cells + 1)..].iter_mut().enumerate() {
                    *slope = [0, 1, stride, stride + 1]
                        .iter()
                        .map(|step| window.slopes[y * stride + x + step])
                        .sum::<Vec2>()
                        * 0.25;
                }
            }
        }
        Self { tile, tiling, cells, heights, slopes, lons, lats }
    }

    /// The least and greatest height, if there is any.
    pub fn range(&self) -> Option<[f32; 2]> {
        let widen = |[low, high]: [f32; 2], &height: &f32| [low.min(height), high.max(height)];
        Some(self.heights.iter().fold([f32::INFINITY, f32::NEG_INFINITY], widen))
            .filter(|[low, high]| low <= high)
    }
}

fn mean_of_known(heights: [f32; 4]) -> f32 {
    let known = || heights.iter().filter(|height| !height.is_nan());
    known().sum::<f32>() / known().count() as f32
}
