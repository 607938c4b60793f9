//! The job that resamples sheets onto a tile.
//!
//! Only the nodes of a coarse mesh are projected, and the pixels between them are interpolated. The mesh is the same
//! for all tiles of a zoom and the arithmetic is in fixed point, so a tile's border is exactly its neighbours' edge.

use super::block::Cell;
use super::window::Window;
use crate::jobs::Compute;
use crate::wire::Bulk;
use crate::{Error, TileId};
use glam::{DVec2, IVec2, UVec2, Vec4};
use serde::{Deserialize, Serialize};
use std::ops::{Add, Mul, Sub};

/// Pixels along a tile's side.
pub(super) const TILE: i32 = 256;
/// Pixels between two nodes. For pixels of up to 1 km, the Earth's curve then misplaces one by under a fiftieth of its width.
const SPACING: i32 = 32;
/// Along a side. The outermost lie one spacing beyond the tile.
const NODES: i32 = TILE / SPACING + 3;
/// A void up to this many pixels across is bridged, as lidar has them by the thousand.
pub(super) const WIDEST_GAP: i32 = 4;
/// The share of a pixel's bilinear weight that must have data. It is a half at the edge of a sheet.
const LEAST_WEIGHT: f32 = 0.4;
const FULL_WEIGHT: f32 = 0.999;
const ONE: f64 = (1u64 << 32) as f64;

/// Where a tile's nodes lie in some other coordinates. NaN where they have none.
#[derive(Serialize, Deserialize)]
pub(super) struct Mesh(#[serde(with = "crate::wire::bulk")] Vec<DVec2>);

/// A tile's pixels from `first` up to `end`.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Area {
    #[serde(with = "crate::wire::plain")]
    pub first: IVec2,
    #[serde(with = "crate::wire::plain")]
    pub end: IVec2,
}

impl Mesh {
    /// `place` is given each node's pixel.
    pub fn new(place: impl Fn(IVec2) -> DVec2) -> Self {
        Self(
            (0..NODES * NODES)
                .map(|node| place((IVec2::new(node % NODES, node / NODES) - 1) * SPACING))
                .collect(),
        )
    }

    pub fn map(&self, change: impl Fn(DVec2) -> DVec2) -> Self {
        Self(self.0.iter().map(|&node| change(node)).collect())
    }

    fn quads(&self, area: Area) -> impl Iterator<Item = Quad> {
        let [first, last] =
            [area.first, area.end - 1].map(|at| at.div_euclid(IVec2::splat(SPACING)));
        let indices =
            (first.y..=last.y).flat_map(move |y| (first.x..=last.x).map(move |x| IVec2::new(x, y)));
        let quads = indices.map(move |index| {
            let (node, origin) = ((index.y + 1) * NODES + index.x + 1, index * SPACING);
            let corners = [0, 1, NODES, NODES + 1].map(|step| self.0[(node + step) as usize]);
            Quad {
                corners,
                origin,
                area: Area { first: area.first.max(origin), end: area.end.min(origin + SPACING) },
            }
        });
        quads.filter(|quad| {
            quad.corners.iter().all(|corner| corner.abs().cmplt(DVec2::splat(1e9)).all())
        })
    }

    /// The least and the greatest coordinates of an area's pixels, if any has some.
    pub fn extent(&self, area: Area) -> Option<[DVec2; 2]> {
        let corners = self.quads(area).flat_map(|quad| {
            let (first, last) = (quad.area.first, quad.area.end - 1);
            [first, first.with_x(last.x), first.with_y(last.y), last]
                .map(|pixel| DVec2::from(quad.at(pixel).0.map(|at| at as f64 / ONE)))
        });
        corners.map(|corner| [corner; 2]).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
    }
}

/// The pixels between four nodes.
struct Quad {
    /// North-west, north-east, south-west and south-east.
    corners: [DVec2; 4],
    /// The pixel of the first.
    origin: IVec2,
    area: Area,
}

impl Quad {
    /// A pixel's coordinates and the step to the next in its row, in 2⁻³²ths.
    fn at(&self, pixel: IVec2) -> ([i64; 2], [i64; 2]) {
        let (within, [a, b, c, d]) = (pixel - self.origin, self.corners);
        let down = f64::from(within.y) / f64::from(SPACING);
        let (left, right) = (a.lerp(c, down), b.lerp(d, down));
        let step = ((right - left) * (ONE / f64::from(SPACING))).to_array().map(|step| step as i64);
        ([0, 1].map(|axis| (left[axis] * ONE) as i64 + step[axis] * i64::from(within.x)), step)
    }
}

/// What one sheet gives to a tile.
#[derive(Serialize, Deserialize)]
pub(super) struct Piece {
    pub window: Window,
    /// In the window's pixels, whose centres are whole numbers.
    pub mesh: Mesh,
    pub area: Area,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct WarpJob {
    pub(super) tile: TileId,
    pub(super) is_colour: bool,
    /// Where they overlap, the first shows.
    pub(super) pieces: Vec<Piece>,
}

/// The pixels of a tile of imagery, or of heights, which has a border.
pub(super) fn tile_area(is_colour: bool) -> Area {
    let border = i32::from(!is_colour);
    Area { first: IVec2::splat(-border), end: IVec2::splat(TILE + border) }
}

/// A height or a colour, as it is interpolated.
trait Value:
    Copy + Default + Add<Output = Self> + Sub<Output = Self> + Mul<f32, Output = Self>
{
    const VOID: Cell;

    /// NaN for no data.
    fn of(cell: Cell) -> Self;
    fn cell(self) -> Cell;
    fn is_void(self) -> bool;
}

impl Value for f32 {
    const VOID: Cell = f32::NAN.to_bits();

    fn of(cell: Cell) -> Self {
        Self::from_bits(cell)
    }

    fn cell(self) -> Cell {
        self.to_bits()
    }

    fn is_void(self) -> bool {
        self.is_nan()
    }
}

impl Value for Vec4 {
    const VOID: Cell = 0;

    fn of(cell: Cell) -> Self {
        if cell == Self::VOID { Self::NAN } else { cell.to_le_bytes().map(f32::from).into() }
    }

    fn cell(self) -> Cell {
        Cell::from_le_bytes((self + 0.5).to_array().map(|channel| channel as u8))
    }

    fn is_void(self) -> bool {
        self.w.is_nan()
    }
}

impl Piece {
    /// For each run of pixels in a row of a tile's `area`: where it starts in that, and where its pixels lie in the window.
    fn runs(&self, area: Area) -> impl Iterator<Item = (usize, Run)> {
        let (side, corner) = (area.end.x - area.first.x, self.window.corner);
        self.mesh.quads(self.area).flat_map(move |quad| {
            let Area { first, end } = quad.area;
            (first.y..end.y).map(move |y| {
                let ((start, step), offset) =
                    (quad.at(first.with_y(y)), first.with_y(y) - area.first);
                let start = [0, 1].map(|axis| start[axis] - (i64::from(corner[axis]) << 32));
                (
                    (offset.y * side + offset.x) as usize,
                    Run { start, step, length: (end.x - first.x) as usize },
                )
            })
        })
    }
}

/// Places at even steps, in 2⁻³²ths of a window's pixels.
#[derive(Clone, Copy)]
struct Run {
    start: [i64; 2],
    step: [i64; 2],
    length: usize,
}

impl Run {
    #[inline]
    fn at(&self, nth: usize) -> [i64; 2] {
        [0, 1].map(|axis| self.start[axis] + self.step[axis] * nth as i64)
    }
}

/// From 0 to 1, for a number of 2⁻³²ths.
#[inline(always)]
fn share(fraction: u32) -> f32 {
    (fraction >> 8) as i32 as f32 / (1 << 24) as f32
}

/// NaN if any of the four is a void.
#[inline(always)]
fn bilinear<V: Value>([a, b, c, d]: [V; 4], [x, y]: [f32; 2]) -> V {
    let (above, below) = (a + (b - a) * x, c + (d - c) * x);
    above + (below - above) * y
}

/// A window's cells, to be read between their centres.
#[derive(Clone, Copy)]
struct Sampler<'a> {
    cells: &'a [Cell],
    size: UVec2,
}

impl Sampler<'_> {
    fn holds(&self, at: [i64; 2]) -> bool {
        (0..2).all(|axis| (0..i64::from(self.size[axis]) - 1).contains(&(at[axis] >> 32)))
    }

    /// The four cells around a place that it holds.
    #[inline(always)]
    fn around(&self, at: [i64; 2]) -> [Cell; 4] {
        let width = self.size.x as usize;
        let first = (at[1] >> 32) as usize * width + (at[0] >> 32) as usize;
        let cells = &self.cells[first..first + width + 2];
        [cells[0], cells[1], cells[width], cells[width + 1]]
    }

    /// A run that it holds, in two passes, so that the arithmetic is done on several pixels at once.
    #[inline(never)]
    fn fill<V: Value>(&self, out: &mut [Cell], Run { start, step, .. }: Run) {
        let width = self.size.x as usize;
        let lower = &self.cells[width..];
        let upper = &self.cells[..lower.len()];
        // Clamping to it spares each pixel its bounds checks.
        let Some(last) = lower.len().checked_sub(2) else { return };
        let [mut above, mut below] = [[[0; 2]; SPACING as usize]; 2];
        let [mut x, mut y] = start;
        for nth in 0..out.len().min(above.len()) {
            let at = ((y >> 32) as usize * width + (x >> 32) as usize).min(last);
            (above[nth], below[nth]) = ([upper[at], upper[at + 1]], [lower[at], lower[at + 1]]);
            (x, y) = (x + step[0], y + step[1]);
        }
        let (mut x, mut y) = (start[0] as u32, start[1] as u32);
        for ((cell, &[a, b]), &[c, d]) in out.iter_mut().zip(&above).zip(&below) {
            *cell = bilinear([V::of(a), V::of(b), V::of(c), V::of(d)], [share(x), share(y)]).cell();
            (x, y) = (x.wrapping_add(step[0] as u32), y.wrapping_add(step[1] as u32));
        }
    }

    /// A pixel is a sum of values times weights, and the sum of the weights. Sheets that meet each bring their share of it.
    fn add_to<V: Value>(&self, pixel: &mut (V, f32), at: [i64; 2]) {
        if pixel.1 >= FULL_WEIGHT || !self.holds(at) {
            return;
        }
        let (values, [x, y]) = (self.around(at).map(V::of), at.map(|at| share(at as u32)));
        let value = bilinear(values, [x, y]);
        if !value.is_void() {
            *pixel = (value, 1.0);
            return;
        }
        let weights = [(1.0 - x) * (1.0 - y), x * (1.0 - y), (1.0 - x) * y, x * y];
        for (value, weight) in values.into_iter().zip(weights).filter(|(value, _)| !value.is_void())
        {
            *pixel = (pixel.0 + value * weight, pixel.1 + weight);
        }
    }
}

/// The window's heights with their narrow voids bridged, along rows and then along columns.
fn without_gaps(window: &Window) -> Vec<Cell> {
    let mut cells = window.cells.clone();
    let [width, height] = window.size.to_array().map(|side| side as usize);
    for (lines, between, length, step) in [(height, width, width, 1), (width, 1, height, width)] {
        for start in (0..lines).map(|line| line * between) {
            let mut last: Option<(usize, f32)> = None;
            for at in 0..length {
                let to = f32::of(cells[start + at * step]);
                if to.is_nan() {
                    continue;
                }
                let Some((before, from)) = last.replace((at, to)) else { continue };
                for gap in (before + 1..at).take_while(|_| at - before <= WIDEST_GAP as usize + 1) {
                    cells[start + gap * step] =
                        (from + (to - from) * (gap - before) as f32 / (at - before) as f32).cell();
                }
            }
        }
    }
    cells
}

impl WarpJob {
    fn warp<V: Value>(&self) -> Option<Bulk<Cell>> {
        let area = tile_area(self.is_colour);
        let count = (area.end - area.first).element_product() as usize;
        if let Some(cells) =
            self.pieces.first().and_then(|piece| warp_whole::<V>(piece, area, count))
        {
            return Some(Bulk(cells));
        }
        let mut pixels = vec![(V::default(), 0.0); count];
        for piece in &self.pieces {
            let bridged = (!self.is_colour).then(|| without_gaps(&piece.window));
            let sampler = Sampler {
                cells: bridged.as_ref().unwrap_or(&piece.window.cells),
                size: piece.window.size,
            };
            for (first, run) in piece.runs(area) {
                (0..run.length)
                    .for_each(|nth| sampler.add_to(&mut pixels[first + nth], run.at(nth)));
            }
        }
        let cell = |&(sum, weight): &(V, f32)| {
            if weight < LEAST_WEIGHT { V::VOID } else { (sum * weight.recip()).cell() }
        };
        let cells: Vec<_> = pixels.iter().map(cell).collect();
        cells.iter().any(|&cell| cell != V::VOID).then_some(Bulk(cells))
    }
}

/// The same, sooner, for the usual tile: one that lies within a sheet, and has no void.
fn warp_whole<V: Value>(piece: &Piece, area: Area, count: usize) -> Option<Vec<Cell>> {
    let sampler = Sampler { cells: &piece.window.cells, size: piece.window.size };
    if sampler.cells.iter().fold(false, |any, &cell| any | (cell == V::VOID)) {
        return None;
    }
    let (mut cells, mut done) = (vec![0; count], 0);
    for (first, run) in piece.runs(area) {
        if !(sampler.holds(run.start) && sampler.holds(run.at(run.length - 1))) {
            return None;
        }
        sampler.fill::<V>(&mut cells[first..][..run.length], run);
        done += run.length;
    }
    (done == count).then_some(cells)
}

impl Compute for WarpJob {
    /// `None` if the tile has no data.
    type Output = Option<Bulk<Cell>>;
    const VERB: &str = "warping";

    fn tile(&self) -> Option<TileId> {
        Some(self.tile)
    }

    fn run(&self) -> Result<Self::Output, Error> {
        Ok(if self.is_colour { self.warp::<Vec4>() } else { self.warp::<f32>() })
    }
}
