//! What the workers make for a tile.

use super::metrics::Metrics;
use crate::edits::Edits;
use crate::jobs::{Recipe, Surface};
use crate::{Texture, TileId};
use std::sync::Arc;

/// A tile's ground.
pub(super) struct Content {
    /// `None` where no level has data.
    pub surface: Option<Surface>,
    pub metrics: Metrics,
    /// Source tiles that had failed when this was made, and may yet come. With any, it is a *fallback*.
    pub lacking: Vec<TileId>,
    tile: TileId,
    /// The share of triangles that it was meshed for. Under any other, it is *outdated*.
    pub share: usize,
    /// The fingerprint of the edits that it shows. Likewise.
    edits: u64,
}

impl Content {
    pub fn empty(recipe: &Recipe, tile: TileId, lacking: Vec<TileId>) -> Self {
        Self {
            surface: None,
            metrics: Metrics::of_empty(tile, recipe),
            lacking,
            tile,
            share: recipe.most_triangles,
            edits: recipe.edits.fingerprint(tile),
        }
    }

    pub fn of(recipe: &Recipe, surface: Surface, lacking: Vec<TileId>) -> Self {
        let empty = Self::empty(recipe, surface.mesh.tile(), lacking);
        Self { metrics: Metrics::of(&surface), surface: Some(surface), ..empty }
    }

    pub fn is_touched_by(&self, edits: &Edits) -> bool {
        edits.on(self.tile).next().is_some()
    }

    pub fn lacks_edits_of(&self, recipe: &Recipe) -> bool {
        self.edits != recipe.edits.fingerprint(self.tile)
    }

    /// Whether it was made from the same tiles, share and edits.
    pub fn is_like(&self, other: &Self) -> bool {
        (&self.lacking, self.share, self.edits) == (&other.lacking, other.share, other.edits)
    }

    pub fn bytes(&self) -> usize {
        self.surface.as_ref().map_or(0, |surface| {
            surface.mesh.bytes() + surface.normals.bytes() + surface.painted.bytes()
        })
    }
}

/// A tile's imagery.
pub(super) struct Draped {
    /// `None` where the source has none.
    pub texture: Option<Arc<Texture>>,
    /// Levels by which it is sharper than a plain texture.
    pub sharpness: u8,
    /// As [`Content::lacking`].
    pub lacking: Vec<TileId>,
}

impl Draped {
    /// The sharpest texture is this many levels beyond a plain one.
    pub const MOST_SHARPNESS: u8 = 2;

    pub fn bytes(&self) -> usize {
        self.texture.as_ref().map_or(0, |texture| texture.bytes())
    }
}
