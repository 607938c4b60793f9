//! How far the drawn triangles stray from their outlines on the map.
//!
//! An edge is straight in space, so the ground under it is a great circle, which is bowed on the map. Close to an edge,
//! the map may therefore name the wrong triangle. The bow grows with the square of the edge's length, and with latitude.

use super::Triangulation;
use super::split_tree::BLOCK;
use crate::Tiling;
use crate::lattice::Patch;
use glam::DVec2;
use serde::{Deserialize, Serialize};
use std::f64::consts::TAU;

/// Covers the terms beyond the parabola, and that a margin beside a diagonal is measured along an axis.
const SAFETY: f64 = 2.0;
/// A bow of less than this many metres is ignored, which spares the finest tiles all checks.
const NEGLIGIBLE: f64 = 0.001;

/// Bounds on the bow of a tile's edges, in tile widths.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Drift {
    /// Of an edge as long as the tile is wide.
    unit_edge: f64,
    pub longest_edge: f64,
    negligible: f64,
}

impl Drift {
    pub(super) fn new(patch: &Patch, triangulation: &Triangulation) -> Self {
        let latitude = patch.lats[0].abs().max(patch.lats[patch.cells].abs()).to_radians();
        // The most that a great circle curves on the map, per radian of longitude.
        let curvature = match patch.tiling {
            Tiling::WebMercator => latitude.sin(),
            Tiling::Geographic => latitude.tan().abs(),
        };
        let width = TAU / f64::from(patch.tiling.roots()) * patch.tile.span();
        let unit_edge = SAFETY * curvature * width / 8.0;
        let corner =
            |index: u32| DVec2::from(triangulation.vertices[index as usize].map(f64::from));
        let hypotenuses =
            triangulation.triangles.iter().map(|&[a, b, _]| corner(a).distance_squared(corner(b)));
        let longest_squared = hypotenuses.fold(0.0, f64::max) / (patch.cells as f64).powi(2);
        let negligible = SAFETY * NEGLIGIBLE / patch.tiling.size(patch.tile).max_element();
        Self { unit_edge, longest_edge: (unit_edge * longest_squared).min(1.0), negligible }
    }

    pub(super) fn margins(&self, cells: usize) -> Margins {
        let (cells, block) = (cells as f64, BLOCK as f64);
        let block_diagonal = self.unit_edge * 2.0 * (block / cells).powi(2);
        Margins {
            cell: margin(block_diagonal.min(self.longest_edge) * cells),
            block: margin(self.longest_edge * cells / block),
            // A finer neighbour's edges are at most half as long as this tile is wide.
            seam: margin(self.longest_edge.max(self.unit_edge / 4.0)),
            negligible: margin(self.negligible),
        }
    }
}

/// How close to a line of the grid a place must be for the map to be in doubt, in 2⁻³²nds of the lines' spacing.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Margins {
    /// For the sides and diagonals of cells, which is where the edges within a block lie.
    cell: u32,
    /// For those of blocks, which is where all longer edges lie.
    block: u32,
    /// For the tile's northern and southern borders. The others are meridians, which do not bow.
    seam: u32,
    /// The widest `seam` that is ignored. The other margins are no wider on the ground.
    negligible: u32,
}

/// Half the spacing, on either side of each line, takes in everything.
fn margin(share: f64) -> u32 {
    ((share * 2f64.powi(32)) as u32).min(u32::MAX / 2)
}

#[inline(always)]
fn is_within(at: u64, margin: u32) -> bool {
    ((at >> 32) as u32).wrapping_add(margin) <= 2 * margin + 1
}

impl Margins {
    /// Allows for a neighbour that reaches this many tile widths over the border.
    pub fn widen_seam(&mut self, overhang: f64) {
        self.seam = self.seam.max(margin(overhang));
    }

    /// Whether they are worth checking at all.
    #[inline(always)]
    fn matter(&self) -> bool {
        self.seam > self.negligible
    }

    /// Whether a place, in 2⁻⁶⁴ths of a tile with `2^bits` cells a side, lies in any margin.
    #[inline(always)]
    pub(super) fn hold(&self, [u, v]: [u64; 2], bits: u32) -> bool {
        let is_near_a_line = |bits: u32, margin| {
            let (u, v) = (u << bits, v << bits);
            is_within(u, margin)
                | is_within(v, margin)
                | is_within(u.wrapping_add(v), margin)
                | is_within(u.wrapping_sub(v), margin)
        };
        self.matter()
            && is_near_a_line(bits, self.cell)
                | is_near_a_line(bits - BLOCK.ilog2(), self.block)
                | self.seam_holds(v)
    }

    #[inline(always)]
    pub(super) fn seam_holds(&self, v: u64) -> bool {
        is_within(v, self.seam)
    }
}
