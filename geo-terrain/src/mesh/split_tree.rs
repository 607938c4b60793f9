//! Finds the triangle at a point by following the splits that made the triangulation.

use glam::DVec2;
use std::hint::select_unpredictable;

/// Marks a leaf; the other bits are its triangle.
pub(super) const LEAF: u32 = 1 << 31;
/// A leaf that has no data, and no triangle.
pub(super) const HOLE: u32 = u32::MAX;
/// Integers keep the descent free of branches.
const ONE: i64 = 1 << 40;
/// After twice this many splits, every triangle is half a cell of a grid `1 << SHORTCUT` wide.
const SHORTCUT: u32 = 5;

/// Coordinates from a triangle's right angle along its two legs.
#[derive(Clone, Copy)]
struct Legs(i64, i64);

impl Legs {
    /// The same in one of the triangle's halves. `whole` is [`ONE`] for a point and 0 for a direction.
    #[inline(always)]
    fn in_child(self, second: bool, whole: i64) -> Self {
        let (Self(p, q), rest) = (self, whole - self.0 - self.1);
        Self(select_unpredictable(second, q - p, rest), select_unpredictable(second, rest, p - q))
    }
}

/// Which half of a cell holds a point, the point in that half's legs, and the direction east in them.
#[inline(always)]
fn enter_cell(u: i64, v: i64, falling: bool) -> (usize, Legs, Legs) {
    let lower = select_unpredictable(falling, u < v, u + v > ONE);
    let upper = select_unpredictable(
        falling,
        (Legs(ONE - u, v), Legs(-ONE, 0)),
        (Legs(v, u), Legs(0, ONE)),
    );
    // The lower half is the upper one turned about the cell's centre.
    let turned = (Legs(ONE - upper.0.0, ONE - upper.0.1), Legs(-upper.1.0, -upper.1.1));
    let (point, east) = select_unpredictable(lower, turned, upper);
    (usize::from(lower), point, east)
}

pub(super) struct SplitTree {
    /// A leaf, or the index of the first of two children. The first two are the halves of the whole grid.
    nodes: Vec<u32>,
    /// The node for each half of each cell, which saves the first ten steps and their cache misses.
    shortcuts: Vec<[u32; 2]>,
}

impl SplitTree {
    pub fn new(nodes: Vec<u32>) -> Self {
        let node_at = |u: i64, v: i64| {
            let (half, mut point, _) = enter_cell(u, v, true);
            (0..2 * SHORTCUT).fold(nodes[half], |node, _| {
                let second = point.1 > point.0;
                point = point.in_child(second, ONE);
                if node & LEAF == 0 { nodes[node as usize + usize::from(second)] } else { node }
            })
        };
        // Whichever way a cell's diagonal runs, one half has the middle of its top and the other that of its bottom.
        let (side, cell) = (1 << SHORTCUT, ONE >> SHORTCUT);
        let halves = |index: i64| {
            [1, 7].map(|eighths| {
                node_at(index % side * cell + cell / 2, index / side * cell + cell / 8 * eighths)
            })
        };
        Self { shortcuts: (0..side * side).map(halves).collect(), nodes }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.nodes) + size_of_val(&*self.shortcuts)
    }

    /// The triangle at a point given in 0..1 across the grid, and a distance east for which it goes on.
    /// Inlining spares the callers that ignore the distance its cost.
    #[inline(always)]
    pub fn locate(&self, point: DVec2) -> Option<(usize, f64)> {
        let fixed =
            |at: f64| ((at * (ONE << SHORTCUT) as f64) as i64).clamp(0, (ONE << SHORTCUT) - 1);
        let (u, v) = (fixed(point.x), fixed(point.y));
        let (column, row) = (u >> ONE.ilog2(), v >> ONE.ilog2());
        let (half, mut point, mut east) =
            enter_cell(u & (ONE - 1), v & (ONE - 1), (column ^ row) & 1 == 0);
        let mut node = self.shortcuts[(row << SHORTCUT | column) as usize][half];
        while node & LEAF == 0 {
            let second = point.1 > point.0;
            (point, east) = (point.in_child(second, ONE), east.in_child(second, 0));
            node = self.nodes[node as usize + usize::from(second)];
        }
        let until_zero = |value: i64, change: i64| {
            select_unpredictable(change < 0, value as f64 / -change as f64, 1.0)
        };
        let cells = until_zero(point.0, east.0)
            .min(until_zero(point.1, east.1))
            .min(until_zero(ONE - point.0 - point.1, -east.0 - east.1));
        (node != HOLE).then_some(((node & !LEAF) as usize, cells / f64::from(1 << SHORTCUT)))
    }
}
