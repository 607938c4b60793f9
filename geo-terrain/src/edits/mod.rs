//! A host's changes to the heights, which are made before meshing.

mod list;

pub use list::EditId;
pub(crate) use list::Edits;

use crate::lattice::Patch;
use crate::noise::smoothstep;
use crate::{Error, TileId, Tiling};
use glam::{DVec2, Vec2};
use serde::{Deserialize, Serialize};

const WIDEST: f32 = 50_000.0;
const DEEPEST: f32 = 12_000.0;
const MOST_OFFSETS: usize = 1024 * 1024;
/// A crater's rim, as a share of its depth. It is about this on the Moon.
const RIM: f32 = 0.2;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Shape {
    Level { height: f32 },
    Crater { depth: f32 },
    Stamp { side: usize, offsets: Vec<f32> },
}

/// A change to the ground around a place, for [`GeoScene::add_edit`](crate::GeoScene::add_edit). Lengths are in metres.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HeightEdit {
    lon: f64,
    lat: f64,
    radius: f32,
    shape: Shape,
    /// How far beyond its radius it fades into the ground. Default: half the radius, and none for a stamp.
    pub blend: f32,
    /// Whether nothing is scattered within its radius and blend. Default: true.
    pub clears_scatter: bool,
}

impl HeightEdit {
    fn new(lon: f64, lat: f64, radius: f32, shape: Shape) -> Self {
        Self { lon, lat, radius, shape, blend: radius / 2.0, clears_scatter: true }
    }

    /// A round pad at a height in the source's datum, as [`Ground::height`](crate::Ground::height) is.
    pub fn level(lon: f64, lat: f64, radius: f32, height: f32) -> Self {
        Self::new(lon, lat, radius, Shape::Level { height })
    }

    /// A bowl with a low rim. A negative depth makes a mound.
    pub fn crater(lon: f64, lat: f64, radius: f32, depth: f32) -> Self {
        Self::new(lon, lat, radius, Shape::Crater { depth })
    }

    /// Any shape: a square grid of `offsets` to add, in rows from the north-west corner, that reaches `radius` each way.
    pub fn stamp(lon: f64, lat: f64, radius: f32, offsets: Vec<f32>) -> Self {
        let shape = Shape::Stamp { side: offsets.len().isqrt(), offsets };
        Self { blend: 0.0, ..Self::new(lon, lat, radius, shape) }
    }

    pub(crate) fn validate(&self, tiling: Tiling) -> Result<(), Error> {
        let (numbers, is_square) = match &self.shape {
            Shape::Level { height: number } | Shape::Crater { depth: number } => {
                (std::slice::from_ref(number), true)
            }
            Shape::Stamp { side, offsets } => (
                &offsets[..],
                side * side == offsets.len() && (4..=MOST_OFFSETS).contains(&offsets.len()),
            ),
        };
        let checks = [
            (tiling.to_map(self.lon, self.lat).is_some(), "its place must be on the source's map"),
            ((0.01..=WIDEST).contains(&self.radius), "its radius must be from 0.01 to 50,000 m"),
            ((0.0..=WIDEST).contains(&self.blend), "its blend must be from 0 to 50,000 m"),
            (is_square, "its offsets must be a square, of 2 to 1,024 along a side"),
            (numbers.iter().all(|it| it.abs() <= DEEPEST), "its heights must be within 12,000 m"),
        ];
        checks
            .iter()
            .find(|check| !check.0)
            .map_or(Ok(()), |check| Err(Error::invalid("edit", check.1)))
    }

    /// The height at an offset east and south of its middle, where the ground was at `height`.
    fn change(&self, offset: Vec2, height: f32) -> f32 {
        let distance = self.distance(offset);
        let beyond = distance - self.radius;
        let share = if beyond <= 0.0 { 1.0 } else { 1.0 - smoothstep(0.0, self.blend, beyond) };
        let rise = match &self.shape {
            Shape::Level { height: level } => level - height,
            Shape::Crater { depth } => {
                depth * ((1.0 + RIM) * (distance / self.radius).min(1.0).powi(2) - 1.0)
            }
            Shape::Stamp { side, offsets } => {
                let last = (side - 1) as f32;
                let at = ((offset / self.radius + 1.0) * 0.5).clamp(Vec2::ZERO, Vec2::ONE) * last;
                let cell = at.floor().min(Vec2::splat(last - 1.0));
                let (first, within) = (cell.y as usize * side + cell.x as usize, at - cell);
                let row = |at: usize| offsets[at] + (offsets[at + 1] - offsets[at]) * within.x;
                row(first) + (row(first + side) - row(first)) * within.y
            }
        };
        height + rise * share
    }

    fn distance(&self, offset: Vec2) -> f32 {
        match self.shape {
            Shape::Stamp { .. } => offset.abs().max_element(),
            _ => offset.length(),
        }
    }
}

/// An edit on a tiling's map.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Placed {
    edit: HeightEdit,
    #[serde(with = "crate::wire::plain")]
    centre: DVec2,
    /// In a unit of the map.
    #[serde(with = "crate::wire::plain")]
    metres: DVec2,
    /// The map's width.
    around: f64,
}

impl Placed {
    fn new(edit: HeightEdit, tiling: Tiling) -> Self {
        let centre = tiling.to_map(edit.lon, edit.lat).unwrap_or_default();
        Self { centre, metres: tiling.scale(edit.lat), around: tiling.roots().into(), edit }
    }

    fn reach(&self) -> f32 {
        self.edit.radius + self.edit.blend
    }

    fn offset(&self, map: DVec2) -> DVec2 {
        let apart = map - self.centre;
        apart.with_x(apart.x - (apart.x / self.around).round() * self.around) * self.metres
    }

    fn overlaps(&self, tile: TileId) -> bool {
        let gap =
            self.offset(tile.to_map(DVec2::splat(0.5))).abs() - self.metres * tile.span() / 2.0;
        gap.max_element() <= self.reach().into()
    }

    pub fn clears(&self, map: DVec2) -> bool {
        self.edit.clears_scatter && self.edit.distance(self.offset(map).as_vec2()) < self.reach()
    }

    /// Each sample changes by its own place and height alone, so neighbours keep their common edge.
    pub fn apply(&self, patch: &mut Patch) {
        let (tile, cells) = (patch.tile, patch.cells);
        let half_cell = (self.metres * tile.span() / (2 * cells) as f64).as_vec2();
        let [columns, rows] = [0, 1].map(|axis| {
            let offset =
                |index| self.offset(tile.to_map(DVec2::splat(index as f64 / cells as f64)));
            let all = (0..=cells).map(|index| (index, offset(index)[axis] as f32));
            all.filter(|(_, offset)| offset.abs() <= self.reach()).collect::<Vec<_>>()
        });
        for (row, south) in rows {
            for &(column, east) in &columns {
                let (at, offset) = (row * (cells + 1) + column, Vec2::new(east, south));
                let (height, slope) = (patch.heights[at], patch.slopes[at]);
                if height.is_nan() {
                    continue;
                }
                let beside = |step: Vec2| self.edit.change(offset + step, height + slope.dot(step));
                let rise = |step: Vec2| beside(step) - beside(-step);
                patch.heights[at] = beside(Vec2::ZERO);
                patch.slopes[at] = Vec2::new(rise(half_cell * Vec2::X), rise(half_cell * Vec2::Y))
                    / (2.0 * half_cell);
            }
        }
    }
}
