//! What a node holds.

use super::tree::Facts;
use super::volume::Volume;
use crate::jobs::{Recipe, Surface};
use crate::{Texture, TileId};
use std::sync::Arc;

/// Room for one plain colour texture. It is the same with imagery and without, so imagery never changes the selection.
const COLOUR_BYTES: usize = 460_000;
/// A regional source is looked for from this many times further away than its tiles would be refined.
const SEARCH_REACH: f32 = 8.0;

pub(super) struct Content {
    /// `None` where no level has data.
    pub surface: Option<Surface>,
    pub facts: Facts,
    /// Source tiles that had failed when this was made.
    pub lacking: Vec<TileId>,
}

impl Content {
    pub fn void(recipe: &Recipe, tile: TileId, lacking: Vec<TileId>) -> Self {
        let reach = match tile.zoom {
            zoom if zoom < recipe.info.min_zoom => SEARCH_REACH,
            zoom if zoom < recipe.info.max_zoom => 1.0,
            _ => 0.0,
        };
        let facts = Facts::void(tile, &recipe.info, reach * recipe.nominal_error(tile, 256));
        Self { surface: None, facts, lacking }
    }

    pub fn of(surface: Surface, lacking: Vec<TileId>) -> Self {
        let mesh = &surface.mesh;
        let facts = Facts {
            volume: Volume::new(&mesh.frame, surface.bounds),
            heights: surface.heights,
            skirt: mesh.surface_bounds.min.y - mesh.bounds().min.y,
            error: surface.error,
            triangles: (mesh.indices().len() / 3) as u32,
            allotment: surface.budgeted_triangles,
            bytes: (mesh.bytes() + surface.normals.bytes() + COLOUR_BYTES) as u32,
            known: true,
            refinable: true,
        };
        Self { surface: Some(surface), facts, lacking }
    }

    pub fn bytes(&self) -> usize {
        self.surface.as_ref().map_or(0, |surface| {
            surface.mesh.bytes() + surface.normals.bytes() + surface.painted.bytes()
        })
    }
}

/// A node's imagery.
pub(super) struct Draped {
    /// `None` where the source has none.
    pub texture: Option<Arc<Texture>>,
    /// Levels by which it is sharper than a plain texture.
    pub sharpness: u8,
    pub lacking: Vec<TileId>,
}

impl Draped {
    pub fn bytes(&self) -> usize {
        self.texture.as_ref().map_or(0, |texture| texture.bytes())
    }
}
