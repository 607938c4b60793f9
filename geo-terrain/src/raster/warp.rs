//! The job that resamples sheets onto a tile.
//!
//! Only the nodes of a coarse mesh are projected, and the pixels between them are interpolated. The mesh is the same
//! for all tiles of a zoom and the arithmetic is in fixed point, so a tile's border is exactly its neighbours' edge.

use super::block::Cell;
use super::window::Window;
use crate::jobs::Compute;
use crate::wire::Bulk;
use crate::{Error, TileId};
use glam::{DVec2, IVec2, Vec4};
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

/// Sums of values times weights, and of the weights. Sheets that meet each bring their share of a pixel.
struct Canvas<V> {
    area: Area,
    pixels: Vec<(V, f32)>,
}

impl<V: Value> Canvas<V> {
    fn paint(&mut self, piece: &Piece, cells: &[Cell]) {
        let (side, Window { corner, size, .. }) =
            (self.area.end.x - self.area.first.x, &piece.window);
        let (width, last) = (size.x as usize, (size - 1).to_array().map(u64::from));
        for quad in piece.mesh.quads(piece.area) {
            let Area { first, end } = quad.area;
            for y in first.y..end.y {
                let (start, step) = quad.at(first.with_y(y));
                let mut next = [0, 1].map(|axis| start[axis] - (i64::from(corner[axis]) << 32));
                let offset = first.with_y(y) - self.area.first;
                for pixel in &mut self.pixels[(offset.y * side + offset.x) as usize..]
                    [..(end.x - first.x) as usize]
                {
                    let (at, column, row) = (next, (next[0] >> 32) as u64, (next[1] >> 32) as u64);
                    next = [at[0] + step[0], at[1] + step[1]];
                    if pixel.1 >= FULL_WEIGHT || column >= last[0] || row >= last[1] {
                        continue;
                    }
                    let around = &cells[row as usize * width + column as usize..][..width + 2];
                    let [a, b, c, d] =
                        [around[0], around[1], around[width], around[width + 1]].map(V::of);
                    let [x, y] = at.map(|at| (at as u32 >> 8) as i32 as f32 / (1 << 24) as f32);
                    let (above, below) = (a + (b - a) * x, c + (d - c) * x);
                    let value = above + (below - above) * y;
                    if value.is_void() {
                        Self::add_known(pixel, [a, b, c, d], x, y);
                    } else {
                        *pixel = (value, 1.0);
                    }
                }
            }
        }
    }

    fn add_known(pixel: &mut (V, f32), values: [V; 4], x: f32, y: f32) {
        let weights = [(1.0 - x) * (1.0 - y), x * (1.0 - y), (1.0 - x) * y, x * y];
        for (value, weight) in values.into_iter().zip(weights).filter(|(value, _)| !value.is_void())
        {
            *pixel = (pixel.0 + value * weight, pixel.1 + weight);
        }
    }
}

/// The window's heights with their narrow voids bridged, along rows and then along columns. `None` if it has no void.
fn without_gaps(window: &Window) -> Option<Vec<Cell>> {
    let has_void = window.cells.iter().fold(false, |any, &cell| any | f32::of(cell).is_nan());
    let mut cells = has_void.then(|| window.cells.clone())?;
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
    Some(cells)
}

impl WarpJob {
    fn warp<V: Value>(&self) -> Option<Bulk<Cell>> {
        let area = tile_area(self.is_colour);
        let mut canvas = Canvas {
            area,
            pixels: vec![(V::default(), 0.0); (area.end - area.first).element_product() as usize],
        };
        for piece in &self.pieces {
            let bridged = if self.is_colour { None } else { without_gaps(&piece.window) };
            canvas.paint(piece, bridged.as_ref().unwrap_or(&piece.window.cells));
        }
        let cell = |&(sum, weight): &(V, f32)| {
            if weight < LEAST_WEIGHT { V::VOID } else { (sum * weight.recip()).cell() }
        };
        let cells: Vec<_> = canvas.pixels.iter().map(cell).collect();
        cells.iter().any(|&cell| cell != V::VOID).then_some(Bulk(cells))
    }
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
