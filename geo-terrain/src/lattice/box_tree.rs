//! A bounding-box hierarchy over things in the unit square, packed along a Z-order curve.

use crate::tiling::z_order;
use crate::wire::Bulk;
use glam::DVec2;
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// Things in a run, and boxes in each box above.
const FAN_OUT: usize = 16;

/// The least and the greatest corner.
type Bounds = [DVec2; 2];

#[derive(Serialize, Deserialize)]
pub(super) struct BoxTree {
    /// The first has a box for each run, and the last has at most [`FAN_OUT`].
    levels: Vec<Bulk<Bounds>>,
    count: usize,
}

fn union(boxes: impl Iterator<Item = Bounds>) -> Bounds {
    let empty = [DVec2::INFINITY, DVec2::NEG_INFINITY];
    boxes.fold(empty, |[low, high], other| [low.min(other[0]), high.max(other[1])])
}

impl BoxTree {
    /// Sorts `things`, so that those close together share a run.
    pub fn new<T>(things: &mut [T], bounds: impl Fn(&T) -> Bounds) -> Self {
        things.sort_by_cached_key(|thing| {
            let [low, high] = bounds(thing);
            z_order(low.midpoint(high))
        });
        let runs = things.chunks(FAN_OUT).map(|run| union(run.iter().map(&bounds)));
        let mut levels = vec![Bulk(runs.collect())];
        while let Some(top) = levels.last().filter(|top| top.len() > FAN_OUT) {
            levels.push(Bulk(
                top.chunks(FAN_OUT).map(|boxes| union(boxes.iter().copied())).collect(),
            ));
        }
        Self { levels, count: things.len() }
    }

    pub fn bytes(&self) -> usize {
        self.levels.iter().map(|level| size_of_val(&**level)).sum()
    }

    /// Calls `visit` with each run of things that may touch `area`, in order.
    pub fn visit(&self, area: Bounds, visit: &mut impl FnMut(Range<usize>)) {
        self.descend(self.levels.len() - 1, 0, area, visit);
    }

    fn descend(
        &self,
        level: usize,
        first: usize,
        area: Bounds,
        visit: &mut impl FnMut(Range<usize>),
    ) {
        let boxes = self.levels[level].iter().enumerate().skip(first).take(FAN_OUT);
        for (index, &[low, high]) in boxes {
            if low.cmple(area[1]).all() && high.cmpge(area[0]).all() {
                let first = index * FAN_OUT;
                match level {
                    0 => visit(first..self.count.min(first + FAN_OUT)),
                    _ => self.descend(level - 1, first, area, visit),
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::noise::random;

    #[test]
    fn a_point_finds_what_holds_it_among_few_others_however_many_there_are() {
        for side in [1, 30, 300] {
            let cell = |index: i64| {
                let corner = DVec2::new((index % side) as f64, (index / side) as f64);
                [corner / side as f64, (corner + 1.0) / side as f64]
            };
            let mut cells: Vec<_> = (0..side * side).map(cell).collect();
            let (tree, mut visited) = (BoxTree::new(&mut cells, |&cell| cell), 0);
            for index in 0..100 {
                let point = DVec2::from([0, 1].map(|axis| f64::from(random(index, axis, 7))));
                let holds = |[low, high]: &Bounds| point.clamp(*low, *high) == point;
                let mut found = false;
                tree.visit([point; 2], &mut |run| {
                    visited += run.len();
                    found |= cells[run].iter().any(holds);
                });
                assert!(found);
            }
            assert!(visited < 100 * 6 * FAN_OUT, "{visited} for {side}²");
        }
    }
}
