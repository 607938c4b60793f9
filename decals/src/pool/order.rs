//! The order in which decals are drawn. It is patched, not sorted anew, so a frame pays for the
//! decals that came and went and for one block move.

use std::ops::Range;

use crate::Decal;

const UNLIT: u64 = 1 << 63;

/// Which pass draws a decal.
#[derive(Clone, Copy)]
pub(crate) enum Kind {
    Lit,
    Unlit,
}

impl Kind {
    pub(super) fn of(key: u64) -> Self {
        if key < UNLIT { Self::Lit } else { Self::Unlit }
    }
}

/// Decals are drawn in the order of this: the lit ones first, each kind by priority, then by age.
pub(super) fn key(decal: &Decal, serial: u64) -> u64 {
    let priority = (i16::from(decal.priority) + 128) as u64;
    (if decal.is_lit() { 0 } else { UNLIT }) | priority << 55 | serial
}

/// Slots from the bottom up, for both passes.
pub(super) struct Order {
    pub slots: Vec<u32>,
    keys: Vec<u64>,
    joining: Vec<(u64, u32)>,
    leaving: Vec<u64>,
}

impl Order {
    pub(super) fn with_capacity(capacity: usize) -> Self {
        Self {
            // Newcomers join before the leavers go.
            slots: Vec::with_capacity(2 * capacity),
            keys: Vec::with_capacity(2 * capacity),
            joining: Vec::with_capacity(capacity),
            leaving: Vec::with_capacity(capacity),
        }
    }

    pub(super) fn join(&mut self, key: u64, slot: u32) {
        if self.joining.len() == self.joining.capacity() {
            self.settle();
        }
        self.joining.push((key, slot));
    }

    pub(super) fn leave(&mut self, key: u64) {
        if self.leaving.len() == self.leaving.capacity() {
            self.settle();
        }
        self.leaving.push(key);
    }

    /// Carries out the joins and leaves so far.
    pub(super) fn settle(&mut self) {
        self.joining.sort_unstable();
        let mut end = self.keys.len();
        self.resize(end + self.joining.len());
        while let Some((key, slot)) = self.joining.pop() {
            let from = self.keys[..end].partition_point(|&other| other < key);
            let place = from + self.joining.len();
            self.shift(from..end, place + 1);
            (self.keys[place], self.slots[place], end) = (key, slot, from);
        }

        self.leaving.sort_unstable();
        let (mut from, gone) = (0, self.leaving.len());
        for index in 0..gone {
            let place = from + self.keys[from..].partition_point(|&key| key < self.leaving[index]);
            self.shift(from..place, from - index);
            from = place + 1;
        }
        self.shift(from..self.keys.len(), from - gone);
        self.resize(self.keys.len() - gone);
        self.leaving.clear();
    }

    fn shift(&mut self, run: Range<usize>, to: usize) {
        if run.start != to {
            self.keys.copy_within(run.clone(), to);
            self.slots.copy_within(run, to);
        }
    }

    fn resize(&mut self, length: usize) {
        self.keys.resize(length, 0);
        self.slots.resize(length, 0);
    }

    pub(super) fn of(&self, kind: Kind) -> &[u32] {
        let (lit, unlit) = self.slots.split_at(self.keys.partition_point(|&key| key < UNLIT));
        match kind {
            Kind::Lit => lit,
            Kind::Unlit => unlit,
        }
    }
}
