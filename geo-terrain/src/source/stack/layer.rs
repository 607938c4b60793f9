//! One source of a stack, with the tiles that it gave lately.

use crate::jobs::Runner;
use crate::net::Patience;
use crate::source::Feed;
use crate::stream::{Lookup, Stored};
use crate::task::{SharedCache, try_join};
use crate::{Error, SourceInfo, TileId};
use std::collections::HashMap;
use std::sync::Arc;

/// Some 120 tiles: those around a few of the stack's, at every level.
const KEPT_BYTES: usize = 32 << 20;

/// What a load was given, to hand on.
#[derive(Clone, Copy)]
pub(super) struct Context<'a> {
    pub patience: &'a Patience,
    pub runner: &'a Runner,
}

pub(super) struct Layer<T> {
    /// Its zooms are those that the stack may ask for.
    pub feed: Feed<T>,
    tiles: SharedCache<TileId, Option<Arc<T>>>,
}

impl<T: Stored> Layer<T> {
    pub fn new(mut feed: Feed<T>) -> Self {
        // Rasters can be cut at any zoom, and so show from further off than they would alone.
        if feed.info.has_exact_voids {
            feed.info.min_zoom = feed.info.min_zoom.saturating_sub(4);
        }
        Self { feed, tiles: SharedCache::new(KEPT_BYTES) }
    }

    pub fn info(&self) -> &SourceInfo {
        &self.feed.info
    }

    pub async fn tile(&self, tile: TileId, context: Context<'_>) -> Result<Option<Arc<T>>, Error> {
        self.keep(tile, self.feed.loader.load(tile, context.patience, context.runner)).await
    }

    pub async fn keep(
        &self,
        tile: TileId,
        load: impl Future<Output = Result<Option<T>, Error>>,
    ) -> Result<Option<Arc<T>>, Error> {
        let sized = async {
            let data = load.await?.filter(|data| !data.is_blank());
            let bytes = data.as_ref().map_or(0, T::bytes);
            Ok::<_, Error>((data.map(Arc::new), bytes))
        };
        Ok(Option::clone(&*self.tiles.get_or_load(tile, sized).await?))
    }

    /// Calls `gather` again and again, and loads the tiles that it looked up in vain, until it has all that it needs.
    pub async fn gather<R>(
        &self,
        context: Context<'_>,
        mut gather: impl FnMut(&mut dyn FnMut(TileId) -> Lookup<T>) -> Option<R>,
    ) -> Result<R, Error> {
        let mut known: HashMap<TileId, Option<Arc<T>>> = HashMap::new();
        loop {
            let mut missing = Vec::new();
            let gathered = gather(&mut |tile| match known.get(&tile) {
                Some(Some(data)) => Lookup::Ready(data.clone()),
                None if self.info().may_have(tile) => {
                    missing.push(tile);
                    Lookup::Pending
                }
                _ => Lookup::Absent,
            });
            if let Some(gathered) = gathered {
                return Ok(gathered);
            }
            missing.sort_unstable();
            missing.dedup();
            let loaded =
                try_join(missing.iter().map(|&tile| self.tile(tile, context)).collect()).await?;
            known.extend(missing.into_iter().zip(loaded));
        }
    }
}
