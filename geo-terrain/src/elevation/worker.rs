//! The task that answers queries.
//!
//! It takes them one by one while their tiles fit in memory. After that, scattered places would load each tile again
//! and again, so it takes all that wait and visits them tile by tile. The answers still go out in order.

use super::sampler::sample;
use super::tiles::Tiles;
use super::{Answer, Query};
use crate::task::{catch_async_panic, yield_now};
use crate::tiling::z_order;
use crossbeam_channel::{Receiver, TryRecvError};
use std::fmt;
use std::future::poll_fn;
use std::task::Poll;

/// Queries that one poll answers from the tiles at hand. Without a thread, that is a share of a frame.
const QUERIES_A_POLL: u32 = 256;

pub(super) struct Worker {
    tiles: Tiles,
    /// That of the latest height, and so likely that of the next.
    zoom: u8,
    answered: u32,
}

impl Worker {
    pub fn new(tiles: Tiles) -> Self {
        Self { tiles, zoom: 0, answered: 0 }
    }

    /// The service wakes this task with each query, and when it is dropped.
    pub async fn serve(mut self, inbox: Receiver<Query>) {
        let next = || match inbox.try_recv() {
            Err(TryRecvError::Empty) => Poll::Pending,
            received => Poll::Ready(received.ok()),
        };
        while let Some(first) = poll_fn(|_| next()).await {
            let mut batch = vec![first];
            if self.tiles.loaded.is_crowded() {
                batch.extend(inbox.try_iter().take(inbox.len()));
            }
            let (mut answers, mut sent) = (vec![None; batch.len()], 0);
            for index in self.route(&batch) {
                answers[index] = Some(self.answer(&batch[index]).await);
                while let Some(answer) = answers.get_mut(sent).and_then(Option::take) {
                    // Nobody may be waiting any more.
                    let _ = batch[sent].reply.send(answer);
                    sent += 1;
                }
                self.answered = (self.answered + 1) % QUERIES_A_POLL;
                if self.answered == 0 {
                    yield_now().await;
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

    async fn answer(&mut self, query: &Query) -> Answer {
        self.tiles.patience.begin(query.asked);
        let what = fmt::from_fn(|f| write!(f, "the query at {}, {}", query.lon, query.lat));
        let found = catch_async_panic(what, sample(&mut self.tiles, query)).await.flatten()?;
        self.zoom = found.as_ref().map_or(self.zoom, |found| found.zoom);
        Ok(found)
    }
}
