//! What has changed for one pass, since any earlier revision.

use std::ops::Range;

/// Slots are tracked in blocks of 12 kB, since a write costs about as much as copying that.
const BLOCK: usize = 64;

pub(crate) struct Changes {
    /// Grows with every change. An empty pool starts at 0.
    pub revision: u64,
    /// The revision at which the drawing order last changed.
    pub order: u64,
    /// The same for each block of records.
    blocks: Vec<u64>,
    capacity: usize,
}

impl Changes {
    pub(super) fn new(capacity: usize) -> Self {
        Self { revision: 0, order: 0, blocks: vec![0; capacity.div_ceil(BLOCK)], capacity }
    }

    pub(super) fn mark_record(&mut self, slot: u32) {
        self.revision += 1;
        self.blocks[slot as usize / BLOCK] = self.revision;
    }

    pub(super) fn mark_order(&mut self) {
        self.revision += 1;
        self.order = self.revision;
    }

    /// The runs of slots whose records have changed after `revision`.
    pub fn records_since(&self, revision: u64) -> impl Iterator<Item = Range<usize>> {
        let mut end = 0;
        let runs = self.blocks.chunk_by(move |&a, &b| (a > revision) == (b > revision));
        runs.filter_map(move |run| {
            let start = end;
            end = (start + run.len() * BLOCK).min(self.capacity);
            (run[0] > revision).then_some(start..end)
        })
    }
}
