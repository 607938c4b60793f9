//! The thread that answers queries.
//!
//! It takes them one by one while their tiles fit in memory. After that, scattered places would load each tile again
//! and again, so it takes all that wait and visits them tile by tile. The answers still go out in order.

use super::sampler::Sampler;
use super::tiles::Tiles;
use super::{Answer, Query};
use crate::stream::catch_panic;
use crate::tiling::z_order;
use crossbeam_channel::Receiver;

pub(super) struct Worker {
    tiles: Tiles,
    /// That of the latest height, and so likely that of the next.
    zoom: u8,
}

impl Worker {
    pub fn new(tiles: Tiles) -> Self {
        Self { tiles, zoom: 0 }
    }

    pub fn serve(mut self, inbox: Receiver<Query>) {
        while let Ok(first) = inbox.recv() {
            let mut batch = vec![first];
            if self.tiles.loaded.is_crowded() {
                batch.extend(inbox.try_iter().take(inbox.len()));
            }
            let (mut answers, mut sent) = (vec![None; batch.len()], 0);
            for index in self.route(&batch) {
                answers[index] = Some(self.answer(&batch[index]));
                while let Some(answer) = answers.get_mut(sent).and_then(Option::take) {
                    // Nobody may be waiting any more.
                    let _ = batch[sent].reply.send(answer);
                    sent += 1;
                }
            }
        }
    }

    /// The order in which to work: first where the tiles are at hand, and each tile's places together.
    fn route(&self, batch: &[Query]) -> Vec<usize> {
        let tiling = self.tiles.source.info().tiling;
        let mut route: Vec<_> = (0..batch.len()).collect();
        route.sort_by_cached_key(|&index| {
            let Query { lon, lat, .. } = batch[index];
            let is_at_hand = self.tiles.loaded.contains(&tiling.tile_at(lon, lat, self.zoom)?);
            // Halved, the two roots of a geographic tiling fit the unit square.
            Some((!is_at_hand, z_order(tiling.to_map(lon, lat)? / 2.0)))
        });
        route
    }

    fn answer(&mut self, query: &Query) -> Answer {
        let &Query { lon, lat, asked, ref interest, .. } = query;
        self.tiles.patience.begin(asked);
        let is_awaited = || interest.strong_count() > 0;
        let sample = || Sampler::new(&mut self.tiles, &is_awaited).sample(lon, lat);
        let found = catch_panic(format_args!("the query at {lon}, {lat}"), sample).flatten()?;
        self.zoom = found.as_ref().map_or(self.zoom, |found| found.zoom);
        Ok(found)
    }
}
