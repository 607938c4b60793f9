//! The heights under a tile and for some way around it, for what cannot be told from one sample.
//!
//! A filter here reads a fixed neighbourhood in a fixed order. While its reach is within the margin, two tiles
//! therefore get the same bits along their common edge.

use super::{Rect, Samples};
use crate::{TileId, Tiling};
use glam::{DVec2, Vec2};
use serde::{Deserialize, Serialize};

/// A rectangle of the lattice of `bits`, on its way to a job.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Surroundings {
    pub rect: Rect,
    pub bits: u8,
    pub samples: Samples,
}

impl Surroundings {
    /// The finest lattice that is used. Its pixels are 4.8 m wide at the equator.
    pub fn finest_bits(tiling: Tiling) -> u8 {
        if tiling == Tiling::WebMercator { 23 } else { 22 }
    }

    /// `None` where no level has data.
    pub fn area(&self, tiling: Tiling) -> Option<Area> {
        let Self { rect, bits, .. } = *self;
        let span = 0.5f64.powi(bits.into());
        let pixel = |row| (tiling.scale(tiling.lat((row as f64 + 0.5) * span)) * span).as_vec2();
        Some(Area {
            heights: self.samples.window()?.into_owned().heights,
            pixels: (rect.y..).take(rect.height).map(pixel).collect(),
            rect,
            bits,
            span,
        })
    }
}

/// The heights of [`Surroundings`]. A *field* is any other list with a value for each of its pixels.
pub(crate) struct Area {
    pub rect: Rect,
    pub bits: u8,
    /// Of a pixel, on the map.
    pub span: f64,
    pub heights: Vec<f32>,
    /// For each row, the metres across a pixel and down it.
    pub pixels: Vec<Vec2>,
}

/// A place between the pixels of an [`Area`].
#[derive(Clone, Copy)]
pub(crate) struct Tap {
    first: usize,
    width: usize,
    within: Vec2,
}

impl Tap {
    /// Bilinear.
    #[inline]
    pub fn of(self, field: &[f32]) -> f32 {
        let row = |at: usize| field[at] + (field[at + 1] - field[at]) * self.within.x;
        let north = row(self.first);
        north + (row(self.first + self.width) - north) * self.within.y
    }

    #[inline]
    pub fn nearest(self, field: &[f32]) -> f32 {
        field[self.first
            + usize::from(self.within.x > 0.5)
            + self.width * usize::from(self.within.y > 0.5)]
    }
}

impl Area {
    /// The corners of a tile's cells and `ring` more on every side, in rows from the north.
    pub fn taps(
        &self,
        tile: TileId,
        cells: usize,
        ring: usize,
    ) -> impl Iterator<Item = Tap> + use<> {
        let origin = DVec2::new(self.rect.x as f64, self.rect.y as f64) + 0.5;
        let place = |index: usize| {
            let within = DVec2::splat((index as f64 - ring as f64) / cells as f64);
            let at = tile.to_map(within) / self.span - origin;
            (at.floor().as_uvec2(), (at - at.floor()).as_vec2())
        };
        let (places, width): (Vec<_>, _) =
            ((0..=cells + 2 * ring).map(place).collect(), self.rect.width);
        (0..places.len().pow(2)).map(move |index| {
            let (column, row) = (places[index % places.len()], places[index / places.len()]);
            Tap {
                first: row.0.y as usize * width + column.0.x as usize,
                width,
                within: Vec2::new(column.1.x, row.1.y),
            }
        })
    }

    /// A field whose pixels are `value(index, metres across and down)`, and `edge` within `reach` of the border.
    #[inline]
    pub fn field<T: Clone>(
        &self,
        reach: usize,
        edge: T,
        value: impl Fn(usize, Vec2) -> T,
    ) -> Vec<T> {
        let Rect { width, height, .. } = self.rect;
        let mut field = vec![edge; width * height];
        for row in reach..height - reach {
            let (first, pixel) = (row * width + reach, self.pixels[row]);
            for (out, index) in field[first..][..width - 2 * reach].iter_mut().zip(first..) {
                *out = value(index, pixel);
            }
        }
        field
    }

    /// The mean of the pixels up to `reach` away along each axis.
    pub fn blurred(&self, field: &[f32], reach: usize) -> Vec<f32> {
        let along = |field: &[f32], stride: usize| {
            let mut sums = vec![0.0; field.len()];
            for step in 0..=2 * reach {
                let shifted = sums[reach * stride..].iter_mut().zip(&field[step * stride..]);
                shifted.for_each(|(sum, value)| *sum += value / (2 * reach + 1) as f32);
            }
            sums
        };
        along(&along(field, 1), self.rect.width)
    }

    /// From a pixel to its eight neighbours: the change of index, which wraps, and the metres.
    #[inline]
    pub fn steps(&self, pixel: Vec2) -> [(usize, f32); 8] {
        let (width, diagonal) = (self.rect.width, pixel.length());
        let forwards =
            [(1, pixel.x), (width, pixel.y), (width + 1, diagonal), (width - 1, diagonal)];
        std::array::from_fn(|nth| {
            let (step, metres) = forwards[nth / 2];
            (if nth % 2 == 0 { step } else { step.wrapping_neg() }, metres)
        })
    }

    /// Rise per metre eastwards and southwards, at a pixel that is not on the border.
    #[inline]
    pub fn gradient(&self, index: usize, pixel: Vec2) -> Vec2 {
        let rise = |step: usize| self.heights[index + step] - self.heights[index - step];
        Vec2::new(rise(1), rise(self.rect.width)) / (2.0 * pixel)
    }
}
