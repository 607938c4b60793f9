//! Which quantized-mesh tiles exist, so that the others are never requested.

use super::manifest::Manifest;
use crate::decode::TileRange;
use crate::{Error, QuantizedMesh, TileId};
use lru::LruCache;
use std::num::NonZeroUsize;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// The tiles that exist, level by level.
type Levels = Vec<Vec<TileRange>>;
/// `None` where a tile has no metadata, and so rules nothing out.
type Subtrees = LruCache<TileId, Option<Arc<Levels>>>;

const SUBTREES_KEPT: NonZeroUsize = NonZeroUsize::new(256).unwrap();

pub(super) struct Availability {
    /// From `layer.json`, starting at zoom 0.
    listed: Option<Levels>,
    /// Tiles at multiples of this zoom list the levels below them.
    stride: Option<u8>,
    rows_from_south: bool,
    subtrees: Mutex<Subtrees>,
}

impl Availability {
    pub fn new(manifest: &mut Manifest) -> Self {
        Self {
            listed: manifest.available.take(),
            stride: manifest.metadata_availability.filter(|&stride| stride > 0),
            rows_from_south: manifest.rows_from_south(),
            subtrees: Mutex::new(LruCache::new(SUBTREES_KEPT)),
        }
    }

    /// Fetches the tile if it exists, after the ancestor that says so if need be.
    pub fn load(
        &self,
        tile: TileId,
        fetch: &dyn Fn(TileId) -> Result<Option<QuantizedMesh>, Error>,
    ) -> Result<Option<QuantizedMesh>, Error> {
        let exists = match (self.stride, &self.listed) {
            (Some(stride), _) if tile.zoom > 0 => {
                let root = tile.ancestor((tile.zoom - 1) / stride * stride);
                if !self.subtrees().contains(&root) {
                    self.load(root, fetch)?;
                }
                let levels = self.subtrees().get(&root).cloned().flatten();
                levels.is_none_or(|levels| self.lists(&levels, tile.zoom - root.zoom - 1, tile))
            }
            (None, Some(levels)) => self.lists(levels, tile.zoom, tile),
            _ => true,
        };
        let mut mesh = if exists { fetch(tile)? } else { None };
        if self.stride.is_some_and(|stride| tile.zoom.is_multiple_of(stride)) {
            let below = match &mut mesh {
                Some(mesh) => {
                    Some(std::mem::take(&mut mesh.available)).filter(|levels| !levels.is_empty())
                }
                // A listed tile may be missing only from the cache, while tiles below it are there.
                None => (!exists).then(Vec::new),
            };
            self.subtrees().put(tile, below.map(Arc::new));
        }
        Ok(mesh)
    }

    fn lists(&self, levels: &Levels, level: u8, tile: TileId) -> bool {
        let y = if self.rows_from_south { tile.tms_row() } else { tile.y };
        let holds = |range: &TileRange| {
            (range.start_x..=range.end_x).contains(&tile.x)
                && (range.start_y..=range.end_y).contains(&y)
        };
        levels.get(usize::from(level)).is_some_and(|ranges| ranges.iter().any(holds))
    }

    fn subtrees(&self) -> MutexGuard<'_, Subtrees> {
        self.subtrees.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
