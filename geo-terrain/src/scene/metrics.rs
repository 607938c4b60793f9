//! The numbers that a tile is selected by.

use super::volume::Volume;
use crate::jobs::{Recipe, Surface};
use crate::{SourceInfo, TileId};

/// Where the ground may be when nothing is known of it.
const ANY_HEIGHT: [f32; 2] = [-500.0, 9000.0];
/// Room for one plain colour texture. It is the same with imagery and without, so imagery never changes the selection.
const COLOUR_BYTES: usize = 460_000;
/// A regional source is looked for from this many times further away than its tiles would be refined.
const SEARCH_REACH: f32 = 8.0;

/// A tile's bounds, error and cost. They outlive its content, so that eviction changes no decision.
#[derive(Clone, Copy)]
pub(super) struct Metrics {
    pub volume: Volume,
    /// The least and the greatest.
    pub heights: [f32; 2],
    /// Metres by which the skirt hangs below the volume.
    pub skirt: f32,
    /// In metres. Selection projects it onto the screen.
    pub geometric_error: f32,
    pub cost: Cost,
    /// False outside the source's bounds.
    pub may_have_ground: bool,
}

/// What a tile takes of the budgets.
#[derive(Clone, Copy, Default)]
pub(super) struct Cost {
    pub triangles: u32,
    /// What the triangle budget sets aside for it: no fewer, and never a smaller share of a tighter budget.
    pub budgeted_triangles: u32,
    pub bytes: u32,
    /// Whether the tile has loaded at some time. Until then, all its metrics are estimates from its parent's.
    pub is_measured: bool,
}

impl Metrics {
    /// Those of a tile that has never loaded.
    pub fn estimate(tile: TileId, info: &SourceInfo, parent: Option<&Self>) -> Self {
        let heights = parent.map_or(ANY_HEIGHT, |parent| parent.heights);
        let cost = parent.map(|parent| parent.cost).unwrap_or_default();
        Self {
            volume: Volume::estimate(tile, info.tiling, heights),
            heights,
            skirt: 0.0,
            geometric_error: parent.map_or(0.0, |parent| parent.geometric_error / 2.0),
            cost: Cost { triangles: 0, is_measured: false, ..cost },
            may_have_ground: info.overlaps(tile),
        }
    }

    /// Those of a tile without ground. Its error leads selection on to the levels that may have some.
    pub fn of_empty(tile: TileId, recipe: &Recipe) -> Self {
        let reach = match tile.zoom {
            zoom if zoom < recipe.info.min_zoom => SEARCH_REACH,
            zoom if zoom < recipe.info.max_zoom => 1.0,
            _ => 0.0,
        };
        Self {
            geometric_error: reach * recipe.nominal_error(tile, 256),
            cost: Cost { is_measured: true, ..Cost::default() },
            ..Self::estimate(tile, &recipe.info, None)
        }
    }

    pub fn of(surface: &Surface) -> Self {
        let mesh = &surface.mesh;
        Self {
            volume: Volume::new(&mesh.frame, surface.bounds),
            heights: surface.heights,
            skirt: mesh.surface_bounds.min.y - mesh.bounds().min.y,
            geometric_error: surface.error,
            cost: Cost {
                triangles: (mesh.indices().len() / 3) as u32,
                budgeted_triangles: surface.budgeted_triangles,
                bytes: (mesh.bytes() + surface.normals.bytes() + COLOUR_BYTES) as u32,
                is_measured: true,
            },
            may_have_ground: true,
        }
    }
}
