//! The order in which decals are drawn.

use std::ops::Range;

use crate::Decal;

/// Decals sort by this, and then by age: the lit ones first, each kind by priority.
pub(super) fn rank(decal: &Decal) -> u16 {
    u16::from(!decal.is_lit()) * 256 + (i16::from(decal.priority) + 128) as u16
}

/// Slots from the bottom up, for both passes.
pub(crate) struct Order {
    pub slots: Vec<u32>,
    lit: u32,
}

impl Order {
    pub(super) fn with_capacity(capacity: usize) -> Self {
        Self { slots: Vec::with_capacity(capacity), lit: 0 }
    }

    /// A counting sort of slots with their ranks, which keeps the order of age that they come in.
    pub(super) fn sort(&mut self, oldest_first: impl Iterator<Item = (u32, u16)> + Clone) {
        let mut starts = [0u32; 512];
        oldest_first.clone().for_each(|(_, rank)| starts[usize::from(rank)] += 1);
        let mut total = 0;
        for start in &mut starts {
            total += std::mem::replace(start, total);
        }
        self.lit = starts[256];
        self.slots.resize(total as usize, 0);
        oldest_first.for_each(|(slot, rank)| {
            let next = &mut starts[usize::from(rank)];
            self.slots[*next as usize] = slot;
            *next += 1;
        });
    }

    pub fn lit(&self) -> Range<u32> {
        0..self.lit
    }

    pub fn unlit(&self) -> Range<u32> {
        self.lit..self.slots.len() as u32
    }
}
