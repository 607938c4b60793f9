//! Where refinement ends.

use crate::{SourceInfo, TileId, Tiling};

/// A tile narrower than this many metres is not split. Its samples are then about a decimetre apart, which is the
/// meshes' own tolerance, and smaller tiles would only multiply what a point of interest costs.
const NARROWEST_SPLIT: f64 = 32.0;
/// No tile of a coarser level is that narrow, in either tiling.
const FIRST_NARROW_LEVEL: u8 = 17;

/// The finest tiles: those around a point of interest. They are of one level, except that Web Mercator's shrink towards
/// the poles, where a coarser level may do.
#[derive(Clone, Copy)]
pub(crate) struct Finest {
    tiling: Tiling,
    level: u8,
    /// Coarser tiles have no data, so they are split however narrow.
    min_zoom: u8,
}

impl Finest {
    /// None is wider, in metres.
    pub const WIDEST: f32 = 310.0;

    pub fn new(info: &SourceInfo, has_relief: bool) -> Self {
        // Tiles end up at most 300 m wide, so that colliders are quick to build and imagery has small tiles to lie on.
        let small = if info.tiling == Tiling::WebMercator { 17 } else { 16 };
        let level = if info.meshes { info.max_zoom.min(small + 1) } else { info.max_zoom + 2 };
        // A ledge takes more triangles than a tile of that width has.
        Self {
            tiling: info.tiling,
            level: level.max(small + u8::from(has_relief)),
            min_zoom: info.min_zoom,
        }
    }

    /// Whether a tile is never split.
    pub fn includes(self, tile: TileId) -> bool {
        tile.zoom >= self.level
            || (tile.zoom >= FIRST_NARROW_LEVEL.max(self.min_zoom)
                && self.tiling.size(tile).max_element() < NARROWEST_SPLIT)
    }

    /// The one at a place, if the tiling reaches it.
    pub fn at(self, lon: f64, lat: f64) -> Option<TileId> {
        let mut tiles = (0..=self.level).filter_map(|zoom| self.tiling.tile_at(lon, lat, zoom));
        tiles.find(|&tile| self.includes(tile))
    }
}
