//! A bounded record of requests.

use std::collections::VecDeque;
use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

/// How a request ended.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outcome {
    /// Read from the server, from a file or from the generator.
    Loaded,
    /// Read from the disk cache.
    Cached,
    /// The source does not have it.
    Absent,
    /// It failed, for this reason.
    Failed(String),
}

/// One request.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LogEntry {
    /// Counts the log's entries from 0, those that it has dropped included.
    pub sequence: u64,
    /// The server's scheme and host with the tile's address, or the file's path. The rest of a URL may hold a key.
    pub url: String,
    /// How it ended.
    pub outcome: Outcome,
    /// The length of the body.
    pub bytes: usize,
    /// From the request to the decoded tile.
    pub duration: Duration,
}

impl fmt::Display for LogEntry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (word, detail) = match &self.outcome {
            Outcome::Loaded => ("loaded", &self.url),
            Outcome::Cached => ("cached", &self.url),
            Outcome::Absent => ("absent", &self.url),
            Outcome::Failed(cause) => ("failed", cause),
        };
        write!(
            f,
            "{word} {:4} kB {:5} ms {detail}",
            self.bytes.div_ceil(1000),
            self.duration.as_millis()
        )
    }
}

/// The latest requests of every source that was opened with it. Clones share one log.
#[derive(Clone, Debug)]
pub struct NetworkLog {
    capacity: usize,
    state: Arc<Mutex<State>>,
}

#[derive(Debug, Default)]
struct State {
    entries: VecDeque<LogEntry>,
    total: u64,
}

impl Default for NetworkLog {
    /// A log of 256 entries.
    fn default() -> Self {
        Self::new(256)
    }
}

impl NetworkLog {
    /// A log that keeps the latest `capacity` entries.
    pub fn new(capacity: usize) -> Self {
        Self { capacity, state: Arc::default() }
    }

    /// The entries that are kept, oldest first.
    pub fn entries(&self) -> Vec<LogEntry> {
        self.state().entries.iter().cloned().collect()
    }

    /// How many requests have been recorded, kept or not.
    pub fn total(&self) -> u64 {
        self.state().total
    }

    pub(crate) fn record(&self, url: String, outcome: Outcome, bytes: usize, duration: Duration) {
        tracing::debug!(url, ?outcome, bytes, ?duration, "request");
        let mut state = self.state();
        let sequence = state.total;
        state.total += 1;
        state.entries.push_back(LogEntry { sequence, url, outcome, bytes, duration });
        if state.entries.len() > self.capacity {
            state.entries.pop_front();
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
