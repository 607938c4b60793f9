//! A first-fit allocator of ranges.

use std::ops::Range;

/// The ranges that are free, in order and never touching.
#[derive(Debug)]
pub(super) struct FreeRanges(Vec<Range<u32>>);

impl FreeRanges {
    pub fn new(length: u32) -> Self {
        Self(std::iter::once(0..length).collect())
    }

    pub fn take(&mut self, length: u32) -> Option<Range<u32>> {
        let at = self.0.iter().position(|free| free.end - free.start >= length)?;
        let free = &mut self.0[at];
        let taken = free.start..free.start + length;
        free.start = taken.end;
        if free.start == free.end {
            self.0.remove(at);
        }
        Some(taken)
    }

    pub fn give(&mut self, mut range: Range<u32>) {
        let at = self.0.partition_point(|free| free.start < range.start);
        if self.0.get(at).is_some_and(|next| next.start == range.end) {
            range.end = self.0.remove(at).end;
        }
        match self.0[..at].last_mut() {
            Some(before) if before.end == range.start => before.end = range.end,
            _ => self.0.insert(at, range),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranges_never_overlap_and_join_up_again_in_any_order() {
        for order in [[0, 1, 2], [0, 2, 1], [1, 0, 2], [2, 1, 0]] {
            let mut free = FreeRanges::new(10);
            let taken = [3, 5, 2].map(|length| free.take(length).unwrap());
            assert_eq!((&taken, free.take(1)), (&[0..3, 3..8, 8..10], None));
            for index in order {
                assert_eq!(free.take(10), None);
                free.give(taken[index].clone());
            }
            assert_eq!(free.take(10), Some(0..10));
        }
    }
}
