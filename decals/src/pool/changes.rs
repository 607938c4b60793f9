//! Which records have yet to reach the GPU.

use std::ops::Range;

/// Slots are tracked in blocks of 12 kB, since a write costs about as much as copying that.
const BLOCK: usize = 64;

pub(super) struct Changes {
    blocks: Vec<bool>,
    capacity: usize,
}

impl Changes {
    pub fn new(capacity: usize) -> Self {
        Self { blocks: vec![false; capacity.div_ceil(BLOCK)], capacity }
    }

    pub fn mark(&mut self, slot: u32) {
        self.blocks[slot as usize / BLOCK] = true;
    }

    /// Hands over each run of changed slots, and forgets them.
    pub fn drain(&mut self, mut write: impl FnMut(Range<usize>)) {
        let mut start = 0;
        for run in self.blocks.chunk_by(|a, b| a == b) {
            let end = (start + run.len() * BLOCK).min(self.capacity);
            if run[0] {
                write(start..end);
            }
            start = end;
        }
        self.blocks.fill(false);
    }
}
