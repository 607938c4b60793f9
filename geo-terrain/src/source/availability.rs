//! Which quantized-mesh tiles exist, so that the others are never requested.

use super::Loaded;
use super::manifest::{Manifest, Range};
use crate::decode::TileRange;
use crate::jobs::DecodedMesh;
use crate::{Error, TileId};
use lru::LruCache;
use std::num::NonZeroUsize;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// The tiles that exist, level by level.
type Levels = Vec<Vec<Range>>;
/// `None` where a tile has no metadata, and so rules nothing out.
type Subtrees = LruCache<TileId, Option<Arc<Levels>>>;
type Fetch<'a> = dyn Fn(TileId) -> Loaded<'a, DecodedMesh> + Sync + 'a;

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
            stride: manifest.metadata_availability,
            rows_from_south: manifest.rows_from_south,
            subtrees: Mutex::new(LruCache::new(SUBTREES_KEPT)),
        }
    }

    /// Fetches the tile if it exists, after the ancestor that says so if need be.
    pub fn load<'a>(&'a self, tile: TileId, fetch: &'a Fetch<'a>) -> Loaded<'a, DecodedMesh> {
        Box::pin(self.load_listed(tile, fetch))
    }

    async fn load_listed<'a>(
        &'a self,
        tile: TileId,
        fetch: &'a Fetch<'a>,
    ) -> Result<Option<DecodedMesh>, Error> {
        let exists = match (self.stride, &self.listed) {
            (Some(stride), _) if tile.zoom > 0 => {
                let root = tile.ancestor((tile.zoom - 1) / stride * stride);
                if !self.subtrees().contains(&root) {
                    // A tile that can never be read lists nothing, but those below it may be sound.
                    match self.load(root, fetch).await {
                        Err(fault) if fault.is_passing() || fault.is_fatal() => return Err(fault),
                        Err(_) => drop(self.subtrees().put(root, None)),
                        Ok(_) => {}
                    }
                }
                let levels = self.subtrees().get(&root).cloned().flatten();
                levels.is_none_or(|levels| self.lists(&levels, tile.zoom - root.zoom - 1, tile))
            }
            (None, Some(levels)) => self.lists(levels, tile.zoom, tile),
            _ => true,
        };
        let mut mesh = if exists { fetch(tile).await? } else { None };
        if self.stride.is_some_and(|stride| tile.zoom.is_multiple_of(stride)) {
            let below = match &mut mesh {
                Some(mesh) => {
                    let ends = |r: TileRange| [r.start_x, r.start_y, r.end_x, r.end_y];
                    let levels = std::mem::take(&mut mesh.available).into_iter();
                    let levels = levels.map(|level| level.into_iter().map(ends).collect());
                    Some(levels.collect::<Levels>()).filter(|levels| !levels.is_empty())
                }
                // A listed tile may be missing only from the cache, while tiles below it are there.
                None => (!exists).then(Vec::new),
            };
            self.subtrees().put(tile, below.map(Arc::new));
        }
        Ok(mesh)
    }

    /// Cesium counts these rows from the south even where URLs count from the north. No specification says so, and a
    /// tool may count them as its URLs do, so there a tile is asked for if either count lists it.
    fn lists(&self, levels: &Levels, level: u8, tile: TileId) -> bool {
        let holds = |&[start_x, start_y, end_x, end_y]: &Range| {
            let rows = start_y..=end_y;
            (start_x..=end_x).contains(&tile.x)
                && (rows.contains(&tile.tms_row())
                    || !self.rows_from_south && rows.contains(&tile.y))
        };
        levels.get(usize::from(level)).is_some_and(|ranges| ranges.iter().any(holds))
    }

    fn subtrees(&self) -> MutexGuard<'_, Subtrees> {
        self.subtrees.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
