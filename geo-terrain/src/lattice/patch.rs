//! Heights and slopes at the corners of a tile's cells.

use super::{Rect, Window};
use crate::{TileId, Tiling};
use glam::{DVec2, Vec2};
use std::ops::{Add, Mul, Sub};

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
        let (lons, lats) = graticule(tile, tiling, cells);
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

    /// The same ground in `cells`, which is a multiple of its own.
    pub fn refined(&self, cells: usize) -> Self {
        let ratio = cells / self.cells;
        let (lons, lats) = graticule(self.tile, self.tiling, cells);
        let (heights, slopes) =
            (upsample(&self.heights, self.cells, ratio), upsample(&self.slopes, self.cells, ratio));
        Self { cells, heights, slopes, lons, lats, ..*self }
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

/// The longitude of each column, and the latitude of each row.
fn graticule(tile: TileId, tiling: Tiling, cells: usize) -> (Vec<f64>, Vec<f64>) {
    let map = |index: usize| tile.to_map(DVec2::splat(index as f64 / cells as f64));
    (0..=cells).map(map).map(|at| (tiling.lon(at.x), tiling.lat(at.y))).unzip()
}

/// Bilinear. A sample on a cell's edge depends on that edge alone.
fn upsample<T>(samples: &[T], cells: usize, ratio: usize) -> Vec<T>
where
    T: Copy + Add<Output = T> + Sub<Output = T> + Mul<f32, Output = T>,
{
    let along =
        |index: usize, sample: &dyn Fn(usize) -> T| match (sample(index / ratio), index % ratio) {
            (first, 0) => first,
            (first, step) => {
                first + (sample(index / ratio + 1) - first) * (step as f32 / ratio as f32)
            }
        };
    let at = |x, y| along(y, &|row| along(x, &|column| samples[row * (cells + 1) + column]));
    (0..=cells * ratio)
        .flat_map(|y| (0..=cells * ratio).map(move |x| (x, y)))
        .map(|(x, y)| at(x, y))
        .collect()
}
