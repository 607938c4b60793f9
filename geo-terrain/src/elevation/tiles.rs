//! The tiles of deferred queries, loaded while the caller waits.

use super::kept::Kept;
use crate::lattice::Heights;
use crate::net::Patience;
use crate::task::timeout;
use crate::{Error, TerrainSource, TileId};
use lru::LruCache;
use std::future::poll_fn;
use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Weak};
use std::task::Poll;
use std::time::Duration;
use web_time::Instant;

/// A source that does not say how deep it goes leaves several absent tiles for each place.
const GAPS_KEPT: NonZeroUsize = NonZeroUsize::new(131_072).unwrap();

/// A tile, its absence, or why it failed.
pub(super) type Fate = Result<Option<Arc<Heights>>, Error>;

/// Source tiles so far.
#[derive(Debug, Default)]
pub(super) struct Tally {
    loaded: AtomicU64,
    absent: AtomicU64,
}

impl Tally {
    pub fn emptiness(&self, source: &TerrainSource) -> Option<Error> {
        let [loaded, absent] =
            [&self.loaded, &self.absent].map(|count| count.load(Ordering::Relaxed));
        (loaded == 0 && absent > 0).then(|| source.feed.explain_emptiness(absent))
    }
}

pub(super) struct Tiles {
    pub source: TerrainSource,
    pub tally: Arc<Tally>,
    pub patience: Patience,
    pub loaded: Kept,
    /// The absent tiles, and the failed ones with why and when.
    gaps: LruCache<TileId, Option<(Error, Instant)>>,
    /// Tiles that passing faults have cost since the source last answered.
    lost: u32,
}

impl Tiles {
    pub fn new(source: TerrainSource, tally: Arc<Tally>) -> Self {
        Self {
            patience: Patience::new(source.feed.patience()),
            source,
            tally,
            loaded: Kept::new(),
            gaps: LruCache::sparse(GAPS_KEPT),
            lost: 0,
        }
    }

    /// The tile, if no request is needed to tell what has become of it.
    pub fn known(&mut self, tile: TileId) -> Option<Fate> {
        if let Some(heights) = self.loaded.get(&tile) {
            return Some(Ok(Some(heights.clone())));
        }
        let feed = &self.source.feed;
        match self.gaps.get(&tile) {
            Some(Some((fault, when))) if when.elapsed() < feed.retry.revisit_after => {
                Some(Err(fault.clone()))
            }
            Some(None) => Some(Ok(None)),
            _ => (!feed.info.overlaps(tile)).then_some(Ok(None)),
        }
    }

    /// Once the answer is no longer awaited, nothing is requested, and nothing is noted of the tile.
    pub async fn load(&mut self, tile: TileId, interest: &Weak<()>) -> Fate {
        let (feed, patience) = (&self.source.feed, &self.patience);
        // The first ancestor of a failed tile still gets all its tries.
        let retry = if self.lost > 1 { feed.retry.curtailed() } else { feed.retry };
        let was_not_asked = self.patience.is_spent();
        let attempt = || async move {
            if interest.strong_count() == 0 {
                return Ok(None);
            }
            feed.load_within(tile, patience).await.map(Some)
        };
        let Some(result) = retry.run(patience, attempt).await.transpose() else { return Ok(None) };
        let result = result.map(|heights| heights.map(Arc::new));
        self.lost = if result.as_ref().is_err_and(Error::is_passing) {
            self.lost.saturating_add(1)
        } else {
            0
        };
        match &result {
            Ok(heights) => self.note(tile, heights.clone()),
            // Nothing was learnt of this tile, and the next query may have the patience for it.
            Err(fault) if was_not_asked && fault.is_passing() => {}
            Err(Error::Paused { .. }) => {}
            Err(fault) => drop(self.gaps.put(tile, Some((fault.clone(), Instant::now())))),
        }
        result
    }

    /// Asks a server for all of a tile's ancestors at once. One that fails, or takes longer than `limit`, is left to [`Self::load`].
    pub async fn load_ancestors(&mut self, tile: TileId, limit: Duration) {
        if !self.source.feed.is_remote() || self.patience.is_spent() {
            return;
        }
        let feed = &self.source.feed.clone();
        let mut loads = Vec::new();
        for ancestor in (feed.info.min_zoom..tile.zoom).map(|zoom| tile.ancestor(zoom)) {
            if self.known(ancestor).is_none() {
                loads.push((ancestor, Box::pin(feed.load(ancestor))));
            }
        }
        let all = poll_fn(|context| {
            loads.retain_mut(|(ancestor, load)| {
                let Poll::Ready(result) = load.as_mut().poll(context) else { return true };
                if let Ok(heights) = result {
                    self.note(*ancestor, heights.map(Arc::new));
                }
                false
            });
            if loads.is_empty() { Poll::Ready(()) } else { Poll::Pending }
        });
        timeout(limit.min(feed.patience() / 2), all).await;
    }

    fn note(&mut self, tile: TileId, heights: Option<Arc<Heights>>) {
        match heights {
            Some(heights) => {
                self.tally.loaded.fetch_add(1, Ordering::Relaxed);
                self.loaded.put(tile, heights);
            }
            None => {
                self.tally.absent.fetch_add(1, Ordering::Relaxed);
                self.gaps.put(tile, None);
            }
        }
    }
}
