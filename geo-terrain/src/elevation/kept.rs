//! The decoded tiles that later queries may need again.

use crate::TileId;
use crate::lattice::Heights;
use crate::stream::Stored;
use lru::LruCache;
use std::sync::Arc;

/// It holds about 1,000 tiles of 256 pixels, or 255 of 512.
const BUDGET: usize = 256 << 20;
/// What a tile costs beside its heights, so that tiny ones are bounded too.
const OVERHEAD: usize = 512;

/// The least recently used go first.
pub(super) struct Kept {
    tiles: LruCache<TileId, Arc<Heights>>,
    bytes: usize,
}

impl Kept {
    pub fn new() -> Self {
        Self { tiles: LruCache::unbounded(), bytes: 0 }
    }

    pub fn get(&mut self, tile: &TileId) -> Option<&Arc<Heights>> {
        self.tiles.get(tile)
    }

    pub fn contains(&self, tile: &TileId) -> bool {
        self.tiles.contains(tile)
    }

    pub fn put(&mut self, tile: TileId, heights: Arc<Heights>) {
        let cost = |heights: Arc<Heights>| heights.bytes() + OVERHEAD;
        self.bytes += cost(heights.clone());
        self.bytes -= self.tiles.put(tile, heights).map_or(0, cost);
        while self.bytes > BUDGET && self.tiles.len() > 1 {
            self.bytes -= self.tiles.pop_lru().map_or(0, |(_, heights)| cost(heights));
        }
    }

    /// Whether it is time to order queries by place. Half the budget is then left for the neighbours of the tiles in it.
    pub fn is_crowded(&self) -> bool {
        self.bytes > BUDGET / 2
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::HeightRaster;

    #[test]
    fn memory_is_bounded_and_the_least_recently_used_go() {
        let heights = Arc::new(Heights::Raster(HeightRaster::new(256, vec![1.0; 65_536]).unwrap()));
        let (mut kept, tile) = (Kept::new(), |x| TileId::new(20, x, 0));
        for x in 0..5000 {
            kept.put(tile(x), heights.clone());
            assert!(kept.get(&tile(0)).is_some());
        }
        assert!((1000..=1024).contains(&(Arc::strong_count(&heights) - 1)));
        assert!(kept.contains(&tile(4999)) && !kept.contains(&tile(1)));
    }
}
