//! A scene's edits, and which of them each tile shows.

use super::{HeightEdit, Placed};
use crate::{Error, TileId, Tiling, noise};
use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

const MOST_EDITS: usize = 10_000;
/// A tile that is this many times as wide as an edit's reach leaves it out, since its samples would miss it.
const TOO_SMALL: f64 = 1024.0;

/// Names an edit in the scene that made it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct EditId(u64);

#[derive(Clone)]
pub(crate) struct Edits {
    tiling: Tiling,
    /// Tiles up to this many metres wide may have scatter, and so mind every edit.
    widest_scattered: f64,
    /// Oldest first.
    placed: BTreeMap<EditId, Arc<Placed>>,
}

impl Edits {
    pub fn new(tiling: Tiling, widest_scattered: f64) -> Self {
        Self { tiling, widest_scattered, placed: BTreeMap::new() }
    }

    pub fn add(&mut self, edit: HeightEdit) -> Result<EditId, Error> {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        edit.validate(self.tiling)?;
        if self.placed.len() == MOST_EDITS {
            return Err(Error::invalid("edit", "the scene has 10,000 already"));
        }
        let id = EditId(NEXT.fetch_add(1, Ordering::Relaxed));
        self.placed.insert(id, Arc::new(Placed::new(edit, self.tiling)));
        Ok(id)
    }

    pub fn remove(&mut self, id: EditId) -> Result<(), Error> {
        let stale = || Error::invalid("edit", "it was removed earlier, or is another scene's");
        self.placed.remove(&id).map(drop).ok_or_else(stale)
    }

    /// The edits that are in this list or in `other`, and not in both.
    pub fn difference(&self, other: &Self) -> Self {
        let only = |a: &Self, b: &Self| {
            let lacking = a.placed.iter().filter(|(id, _)| !b.placed.contains_key(id));
            lacking.map(|(id, edit)| (*id, edit.clone())).collect::<Vec<_>>()
        };
        Self {
            placed: [only(self, other), only(other, self)].concat().into_iter().collect(),
            ..*self
        }
    }

    pub fn on(&self, tile: TileId) -> impl Iterator<Item = (&EditId, &Arc<Placed>)> {
        let width = if self.placed.is_empty() { 0.0 } else { self.tiling.size(tile).max_element() };
        let least_reach = if width <= self.widest_scattered { 0.0 } else { width / TOO_SMALL };
        let shows =
            move |edit: &Placed| f64::from(edit.reach()) >= least_reach && edit.overlaps(tile);
        self.placed.iter().filter(move |(_, edit)| shows(edit))
    }

    /// Changes whenever the edits on a tile do.
    pub fn fingerprint(&self, tile: TileId) -> u64 {
        self.on(tile).map(|(id, _)| noise::hash(id.0 as i64, 1, 0)).fold(0, u64::wrapping_add)
    }
}
