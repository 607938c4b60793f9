//! Finds the leaf at a point, in one look-up, from the splits that made the triangulation. A leaf is a triangle, or a
//! hole: a run of triangles that have no data.
//!
//! The grid is cut into blocks of 8 × 8 cells. Six splits turn half a block into 64 half cells, and leaves are numbered
//! in the order of those splits. So one word marks the half cells at which a leaf starts, and counting its bits
//! gives the leaf. Walking the splits would cost a cache miss and a mispredicted branch every few steps.

use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// Marks a leaf; the other bits are its number.
pub(super) const LEAF: u32 = 1 << 31;
/// Cells along a block's side.
pub(super) const BLOCK: usize = 8;
const HALF_CELLS: usize = BLOCK * BLOCK;

/// The way to the upper or lower half of a cell, in a square `side` cells wide whose diagonal falls or rises to the east.
/// From the top, its bits are the half of the square and then the child at each split.
const fn way(column: usize, row: usize, lower: bool, side: usize, falling: bool) -> usize {
    // Whichever way a cell's diagonal runs, one half has the middle of its top and the other that of its bottom.
    let (u, v) = (8 * column as i64 + 4, 8 * row as i64 + if lower { 7 } else { 1 });
    let one = 8 * side as i64;
    // Coordinates from a triangle's right angle along its two legs.
    let (mut p, mut q) = if falling { (one - u, v) } else { (v, u) };
    let mut way = (p + q > one) as usize;
    if way == 1 {
        (p, q) = (one - p, one - q);
    }
    let mut splits = 2 * side.ilog2();
    while splits > 0 {
        way = 2 * way + (q > p) as usize;
        (p, q) = if q > p { (q - p, one - p - q) } else { (one - p - q, p - q) };
        splits -= 1;
    }
    way
}

/// Diagonals alternate like the squares of a chessboard, among cells and among blocks.
const fn falls(column: usize, row: usize) -> bool {
    (column ^ row) & 1 == 0
}

/// The [`way`] within its block to each half of each cell, by row and column. It repeats every two blocks.
static WAYS: [[[u8; 2]; 2 * BLOCK]; 2 * BLOCK] = {
    let (mut ways, mut index) = ([[[0; 2]; 2 * BLOCK]; 2 * BLOCK], 0);
    while index < 8 * HALF_CELLS {
        let (row, column, half) = (index / (4 * BLOCK), index / 2 % (2 * BLOCK), index % 2);
        let falling = falls(column / BLOCK, row / BLOCK);
        ways[row][column][half] = way(column % BLOCK, row % BLOCK, half == 1, BLOCK, falling) as u8;
        index += 1;
    }
    ways
};

#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, packed(4))]
struct HalfBlock {
    /// The half cells at which a leaf starts.
    starts: u64,
    /// The first of those leaves.
    first: u32,
}

impl HalfBlock {
    /// Records the leaves under a node that spans `count` half cells.
    fn record(&mut self, nodes: &[u32], node: u32, from: usize, count: usize) {
        if node & LEAF == 0 {
            let (children, half) = (&nodes[node as usize..], count / 2);
            self.record(nodes, children[0], from, half);
            return self.record(nodes, children[1], from + half, half);
        }
        if self.starts == 0 {
            self.first = node & !LEAF;
        }
        // A hole that goes on has been counted.
        let is_next = node & !LEAF == self.first + self.starts.count_ones();
        self.starts |= u64::from(is_next) << from;
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct SplitTree {
    /// The binary logarithm of the cells along a side.
    pub bits: u32,
    /// Two for each block, in rows.
    #[serde(with = "crate::wire::bulk")]
    halves: Arc<[HalfBlock]>,
}

impl SplitTree {
    /// A node is a leaf, or the index of the first of two children. The first two are the halves of the whole grid,
    /// which is at least a block wide.
    pub fn new(nodes: &[u32], cells: usize) -> Self {
        let blocks = cells / BLOCK;
        let half_block = |index: usize| {
            let (column, row) = (index / 2 % blocks, index / 2 / blocks);
            let (way, splits) =
                (way(column, row, index % 2 == 1, blocks, true), 2 * blocks.ilog2());
            let node = (0..splits).rev().fold(nodes[way >> splits], |node, bit| {
                if node & LEAF == 0 { nodes[node as usize + (way >> bit & 1)] } else { node }
            });
            let mut half = HalfBlock::default();
            half.record(nodes, node, 0, HALF_CELLS);
            half
        };
        Self { bits: cells.ilog2(), halves: (0..2 * blocks * blocks).map(half_block).collect() }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.halves)
    }

    /// The leaf at a point given in 2⁻⁶⁴ths of the grid's side.
    #[inline(always)]
    pub fn locate(&self, [u, v]: [u64; 2]) -> usize {
        let (column, row) = ((u >> (64 - self.bits)) as usize, (v >> (64 - self.bits)) as usize);
        let diagonal = (u << self.bits) ^ u64::from(falls(column, row)).wrapping_sub(1);
        let lower = usize::from(v << self.bits > diagonal);
        let way = usize::from(WAYS[row % (2 * BLOCK)][column % (2 * BLOCK)][lower]);
        let block = (((row / BLOCK) << self.bits) + column) / BLOCK;
        let (index, half_cell) = (2 * block + way / HALF_CELLS, way % HALF_CELLS);
        let HalfBlock { starts, first } = self.halves[index];
        (first + (starts << (HALF_CELLS - 1 - half_cell)).count_ones() - 1) as usize
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Triangulation, noise};
    use glam::DVec2;

    #[test]
    fn every_half_cell_leads_to_the_triangle_that_covers_it() {
        for (cells, voids) in [(8, false), (16, true), (64, false), (128, true)] {
            // Rough in the west, and level in the east, where one triangle covers many blocks.
            let height = |index: usize| match (index % (cells + 1), index / (cells + 1)) {
                (x, y) if voids && (3..cells / 3).contains(&x) && y < cells / 4 => f32::NAN,
                (x, y) if x < cells / 2 => noise::random(x as i64, y as i64, 1).powi(20),
                _ => 0.0,
            };
            let heights: Vec<_> = (0..(cells + 1).pow(2)).map(height).collect();
            let mesh = Triangulation::new(&heights, 0.5).unwrap();
            let tree = SplitTree::new(&mesh.splits, cells);
            let mut expected = vec![[None; 4]; cells * cells];
            let spots = [(0.5, 0.1), (0.9, 0.5), (0.5, 0.9), (0.1, 0.5)].map(DVec2::from);
            let at = |cell: usize| DVec2::new((cell % cells) as f64, (cell / cells) as f64);
            for triangle in mesh.triangles() {
                let [a, b, c] =
                    triangle.map(|i| DVec2::from(mesh.vertices()[i as usize].map(f64::from)));
                let (low, high) = (a.min(b).min(c), a.max(b).max(c));
                let [west, north, east, south] =
                    [low.x, low.y, high.x, high.y].map(|at| at as usize);
                for cell in (north..south).flat_map(|y| y * cells + west..y * cells + east) {
                    for (spot, expected) in spots.iter().zip(&mut expected[cell]) {
                        let side = |from: DVec2, to| (at(cell) + spot - from).perp_dot(to - from);
                        if side(a, b).min(side(b, c)).min(side(c, a)) > 0.0 {
                            *expected = Some(triangle);
                        }
                    }
                }
            }
            assert_eq!(expected.as_flattened().contains(&None), voids);
            let leaves: Vec<_> = mesh.leaves().collect();
            for (cell, expected) in expected.into_iter().enumerate() {
                let found = spots.map(|spot| {
                    let point = (at(cell) + spot) * (2f64.powi(64) / cells as f64);
                    leaves[tree.locate(point.to_array().map(|at| at as u64))]
                });
                assert_eq!(found, expected, "cell {cell} of {cells}²");
            }
        }
    }
}
