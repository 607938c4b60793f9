//! Noticing that files have changed.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// Seconds between looks.
const INTERVAL: f64 = 0.4;

/// Of a file that is there.
#[derive(Clone, Copy, PartialEq)]
struct Stamp(Option<SystemTime>, u64);

impl Stamp {
    pub fn of(path: &Path) -> Option<Self> {
        path.metadata().ok().map(|it| Self(it.modified().ok(), it.len()))
    }
}

#[derive(Default)]
pub struct Watch {
    stamps: BTreeMap<PathBuf, Option<Stamp>>,
    next_look: f64,
}

impl Watch {
    /// Whether it is time to look, at this time in seconds.
    pub fn is_due(&mut self, now: f64) -> bool {
        let is_due = now >= self.next_look;
        self.next_look = if is_due { now + INTERVAL } else { self.next_look };
        is_due
    }

    /// Since the last call for this path.
    pub fn has_changed(&mut self, path: &Path) -> bool {
        let now = Stamp::of(path);
        self.stamps.insert(path.into(), now).is_some_and(|before| before != now)
    }
}
