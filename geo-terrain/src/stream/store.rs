//! What is known of a source's tiles: loaded, absent, or in trouble.

use super::stall::Stall;
use super::{Pool, Work};
use crate::source::Feed;
use crate::task::Task;
use crate::{Error, ImageTile, SourceInfo, TileId, noise};
use lru::LruCache;
use std::num::NonZeroUsize;
use std::sync::Arc;
use web_time::Instant;

/// How many absent tiles, and how many failed ones, are remembered.
const REMEMBERED: NonZeroUsize = NonZeroUsize::new(16_384).unwrap();
/// No more decoded tiles than this are kept, however small they are.
const MOST_KEPT: usize = 512;
/// Requests handed to the workers in one frame. The rest wait for the next.
const MOST_QUEUED: usize = 64;

pub(crate) trait Stored: Send + Sync + 'static {
    fn bytes(&self) -> usize;
    /// Pixels along a side. All tiles of a source must agree.
    fn size(&self) -> usize;

    /// Whether it shows nothing, and so is as good as absent.
    fn is_blank(&self) -> bool {
        false
    }

    /// Whether it would show the same at any size, as the tiles that servers send for open sea do.
    fn fits_any_size(&self) -> bool {
        false
    }
}

impl Stored for ImageTile {
    fn bytes(&self) -> usize {
        self.rgba.len()
    }

    fn size(&self) -> usize {
        self.size
    }

    fn is_blank(&self) -> bool {
        self.clear
    }

    fn fits_any_size(&self) -> bool {
        self.uniform
    }
}

pub(crate) enum Lookup<T> {
    Ready(Arc<T>),
    /// Or failed: either way an ancestor stands in.
    Absent,
    Pending,
}

struct Trouble {
    attempts: u32,
    /// `None` if asking again cannot help.
    retry_at: Option<Instant>,
    given_up: bool,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Counts {
    pub loaded: u64,
    pub absent: u64,
    pub failed: u64,
    pub retries: u64,
}

pub(crate) struct Store<T> {
    feed: Arc<Feed<T>>,
    pool: Pool<TileId, Result<Option<T>, Error>>,
    /// With the frame in which each was last looked up.
    ready: LruCache<TileId, (Arc<T>, u64)>,
    absent: LruCache<TileId, ()>,
    trouble: LruCache<TileId, Trouble>,
    /// This frame's requests, most urgent first.
    due: Vec<TileId>,
    frame: u64,
    now: Instant,
    stall: Stall,
    /// Why the latest tile was given up on.
    pub last_fault: Option<Error>,
    pub size: Option<usize>,
    /// Whether `size` comes from a tile that others must agree with.
    size_is_binding: bool,
    pub bytes: usize,
    pub counts: Counts,
    pub error: Option<Error>,
}

impl<T: Stored> Store<T> {
    pub fn new(feed: Feed<T>, workers: usize, connections: usize) -> Result<Self, Error> {
        let (name, runner) = ("terrain-load", &feed.runner);
        let pool = if !feed.waits {
            Pool::new(name, runner, workers)?
        } else if workers > 0 {
            Pool::with_lanes(connections, |lane| Task::spawn(name, runner, lane))?
        } else {
            // With no lanes, `update` itself waits for each tile.
            let lanes = if feed.may_block && !runner.is_hosts() { 0 } else { connections };
            Pool::with_lanes(lanes, |lane| Ok(Task::without_thread(runner, lane)))?
        };
        Ok(Self {
            feed: Arc::new(feed),
            pool,
            ready: LruCache::unbounded(),
            absent: LruCache::sparse(REMEMBERED),
            trouble: LruCache::sparse(REMEMBERED),
            due: Vec::new(),
            frame: 0,
            now: Instant::now(),
            stall: Stall::default(),
            last_fault: None,
            size: None,
            size_is_binding: false,
            bytes: 0,
            counts: Counts::default(),
            error: None,
        })
    }

    pub fn info(&self) -> &SourceInfo {
        &self.feed.info
    }

    pub fn shared_feed(&self) -> Arc<Feed<T>> {
        self.feed.clone()
    }

    /// Starts a frame by taking in what the workers have finished.
    pub fn receive(&mut self) {
        (self.frame, self.now) = (self.frame + 1, Instant::now());
        while let Some((tile, result)) = self.pool.finished() {
            self.stall.note_result(&result, self.now);
            let result = result.map(|data| data.filter(|data| !data.is_blank()));
            match result.and_then(|data| data.map(|data| self.check_size(tile, data)).transpose()) {
                Ok(Some(data)) => {
                    self.trouble.pop(&tile);
                    self.counts.loaded += 1;
                    self.bytes += data.bytes();
                    let replaced = self.ready.put(tile, (Arc::new(data), self.frame));
                    self.bytes -= replaced.map_or(0, |(old, _)| old.bytes());
                }
                Ok(None) => {
                    self.trouble.pop(&tile);
                    self.counts.absent += 1;
                    self.absent.put(tile, ());
                }
                Err(fault) => self.note_fault(tile, fault),
            }
        }
    }

    fn check_size(&mut self, tile: TileId, data: T) -> Result<T, Error> {
        if data.fits_any_size() {
            self.size.get_or_insert(data.size());
            return Ok(data);
        }
        if !std::mem::replace(&mut self.size_is_binding, true) {
            self.size = None;
        }
        let size = *self.size.get_or_insert(data.size());
        self.feed.check_size(tile, data.size(), size).map(|()| data)
    }

    fn note_fault(&mut self, tile: TileId, fault: Error) {
        let (mut retry, salt) =
            (self.feed.retry, noise::hash(tile.x.into(), tile.y.into(), tile.zoom.into()));
        if self.counts.loaded == 0 && matches!(self.last_fault, Some(Error::Transient { .. })) {
            retry = retry.curtailed();
        }
        let trouble = self.trouble.get_or_insert_mut(tile, || Trouble {
            attempts: 0,
            retry_at: None,
            given_up: false,
        });
        if let Error::Paused { remaining, .. } = fault {
            trouble.retry_at = self.now.checked_add(remaining);
            return;
        }
        trouble.attempts += 1;
        if let Some(delay) = retry.delay(&fault, trouble.attempts, salt) {
            trouble.retry_at = self.now.checked_add(delay);
            self.counts.retries += 1;
            return;
        }
        trouble.retry_at = self.now.checked_add(retry.revisit_after).filter(|_| fault.is_passing());
        if !std::mem::replace(&mut trouble.given_up, true) {
            tracing::warn!(%tile, %fault, "a tile failed");
            self.counts.failed += 1;
        }
        if !self.is_dead() {
            self.last_fault = Some(fault);
        }
    }

    /// Why nothing has come for longer than the source's patience. Its tiles are still being tried.
    pub fn stall(&self) -> Option<&Error> {
        self.stall.cause(self.now, self.feed.patience())
    }

    fn is_dead(&self) -> bool {
        self.last_fault.as_ref().is_some_and(Error::is_fatal)
    }

    /// Requests the tile if nothing is known of it. Earlier lookups in a frame are served first.
    /// A tile that has failed for now is added to `lacking`.
    pub fn lookup(&mut self, tile: TileId, lacking: &mut Vec<TileId>) -> Lookup<T> {
        if let Some((data, used)) = self.ready.get_mut(&tile) {
            *used = self.frame;
            return Lookup::Ready(data.clone());
        }
        if self.is_dead() || !self.feed.info.may_have(tile) || self.absent.get(&tile).is_some() {
            return Lookup::Absent;
        }
        match self.trouble.get(&tile) {
            Some(Trouble { given_up: true, retry_at, .. }) => {
                if retry_at.is_some() && !lacking.contains(&tile) {
                    lacking.push(tile);
                }
                return Lookup::Absent;
            }
            Some(trouble) if trouble.retry_at.is_some_and(|at| at > self.now) => {}
            _ if self.due.contains(&tile) => {}
            _ => self.due.push(tile),
        }
        Lookup::Pending
    }

    /// Whether any of these failed tiles has arrived since. Those whose time has come are tried again.
    pub fn has_recovered(&mut self, lacking: &[TileId]) -> bool {
        let mut recovered = false;
        for tile in lacking {
            match self.trouble.get(tile) {
                Some(trouble)
                    if trouble.retry_at.is_some_and(|at| at <= self.now)
                        && !self.due.contains(tile) =>
                {
                    self.due.push(*tile)
                }
                Some(_) => {}
                None => recovered = true,
            }
        }
        recovered
    }

    /// Whether enough has been requested for one frame.
    pub fn is_saturated(&self) -> bool {
        self.due.len() >= MOST_QUEUED
    }

    /// Ends a frame: hands the requests to the workers, and drops unused tiles down to `budget` bytes.
    pub fn dispatch(&mut self, budget: usize) {
        if !self.due.is_empty() {
            self.stall.note_request(self.now);
        }
        let job = |tile| {
            let feed = self.feed.clone();
            (tile, Box::pin(async move { feed.load(tile).await }) as Work<_>)
        };
        self.pool.assign(self.due.drain(..).map(job).collect());
        while (self.bytes > budget || self.ready.len() > MOST_KEPT)
            && self.ready.peek_lru().is_some_and(|(_, (_, used))| *used < self.frame)
        {
            self.bytes -= self.ready.pop_lru().map_or(0, |(_, (data, _))| data.bytes());
        }
    }

    /// Decides whether the source as a whole has failed. `settled` says that nothing more is going to be asked of it.
    pub fn judge(&mut self, settled: bool) {
        // A stall ends with any answer.
        self.error.take_if(|fault| fault.is_passing() && self.last_fault.is_none());
        if self.counts.loaded > 0 && !self.is_dead() {
            self.error = None;
        } else if self.last_fault.is_some() && (settled || self.is_dead()) {
            self.error.clone_from(&self.last_fault);
        } else if let Some(fault) = self.stall() {
            self.error = Some(fault.clone());
        } else if settled && self.counts.absent > 0 && self.error.is_none() {
            self.error = Some(self.feed.explain_emptiness(self.counts.absent));
        }
    }
}
