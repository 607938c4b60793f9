//! Values that several loads need, and only one of them makes.

use super::completion::Completed;
use super::{Completion, completion, lock, timeout};
use lru::LruCache;
use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Arc, Mutex};
use std::time::Duration;
use web_time::Instant;

/// A load is waited for no longer than this. It may belong to a scene that is not being updated.
const LONGEST_WAIT: Duration = Duration::from_secs(5);
/// What an entry takes beside its value.
const ENTRY_BYTES: usize = 128;

/// It keeps the values that were used last, up to a number of bytes, and always the newest.
pub(crate) struct SharedCache<K, V> {
    budget: usize,
    state: Mutex<State<K, V>>,
}

struct State<K, V> {
    /// Each with its size.
    values: LruCache<K, (Arc<V>, usize)>,
    bytes: usize,
    /// Since when, and who waits.
    loading: HashMap<K, (Instant, Vec<Completion<()>>)>,
}

pub(crate) enum Claim<'a, K: Hash + Eq + Copy, V> {
    Ready(Arc<V>),
    /// Another load is making it. Wait, and claim it again.
    Busy(Wait),
    /// The caller is to make it.
    Granted(Ticket<'a, K, V>),
}

pub(crate) struct Wait(Completed<()>);

impl Wait {
    pub async fn finish(self) {
        timeout(LONGEST_WAIT, self.0).await;
    }
}

/// Dropping it, redeemed or not, wakes those who wait.
pub(crate) struct Ticket<'a, K: Hash + Eq + Copy, V> {
    cache: &'a SharedCache<K, V>,
    key: K,
}

impl<K: Hash + Eq + Copy, V> SharedCache<K, V> {
    pub fn new(budget: usize) -> Self {
        let state = State { values: LruCache::unbounded(), bytes: 0, loading: HashMap::new() };
        Self { budget, state: Mutex::new(state) }
    }

    /// A value that does not `suffice` is made again.
    pub fn claim(&self, key: K, suffices: impl FnOnce(&V) -> bool) -> Claim<'_, K, V> {
        let mut state = lock(&self.state);
        if let Some((value, _)) = state.values.get(&key).filter(|(value, _)| suffices(value)) {
            return Claim::Ready(value.clone());
        }
        match state.loading.get_mut(&key) {
            Some((since, waiting)) if since.elapsed() < LONGEST_WAIT => {
                let (done, wait) = completion();
                waiting.push(done);
                return Claim::Busy(Wait(wait));
            }
            Some((since, _)) => *since = Instant::now(),
            None => drop(state.loading.insert(key, (Instant::now(), Vec::new()))),
        }
        Claim::Granted(Ticket { cache: self, key })
    }

    /// `load` gives the value and its size in bytes.
    pub async fn get_or_load<E>(
        &self,
        key: K,
        load: impl Future<Output = Result<(V, usize), E>>,
    ) -> Result<Arc<V>, E> {
        loop {
            match self.claim(key, |_| true) {
                Claim::Ready(value) => return Ok(value),
                Claim::Busy(wait) => wait.finish().await,
                Claim::Granted(ticket) => {
                    return load.await.map(|(value, bytes)| ticket.redeem(value, bytes));
                }
            }
        }
    }
}

impl<K: Hash + Eq + Copy, V> Ticket<'_, K, V> {
    pub fn redeem(self, value: V, bytes: usize) -> Arc<V> {
        let (value, bytes, mut state) =
            (Arc::new(value), bytes + ENTRY_BYTES, lock(&self.cache.state));
        let replaced = state.values.put(self.key, (value.clone(), bytes));
        state.bytes = state.bytes + bytes - replaced.map_or(0, |(_, bytes)| bytes);
        while state.bytes > self.cache.budget && state.values.len() > 1 {
            state.bytes -= state.values.pop_lru().map_or(0, |(_, (_, bytes))| bytes);
        }
        value
    }
}

impl<K: Hash + Eq + Copy, V> Drop for Ticket<'_, K, V> {
    fn drop(&mut self) {
        // Waking calls the host, so the lock is let go first.
        let waiting = lock(&self.cache.state).loading.remove(&self.key);
        drop(waiting);
    }
}
