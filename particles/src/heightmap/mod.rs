//! Ground heights on a grid that scrolls by whole cells.

mod rectangle;

use glam::{IVec2, UVec2, Vec2};
use rectangle::Rectangle;

use crate::check::{Bounds, Check, Place};
use crate::error::{Result, require};

const MAX_NODES_A_SIDE: u32 = 4096;
/// Beyond this many cells from the world's origin, `f32` cannot place a point within a cell.
const MAX_CELLS_FROM_ORIGIN: f32 = 4_194_304.0;
/// More stale rectangles than this are merged into the one that holds them all.
const MAX_STALE: usize = 32;

/// World heights for `heightmap_collision`. The host fills it, and hands it to
/// [`Particles::set_heightmap`](crate::Particles::set_heightmap).
///
/// Node (i, j) lies at world (x, z) = `origin + (i, j) * cell_size`, and the origin is always a
/// whole multiple of the cell size, so nodes never move as the grid scrolls. Between nodes the
/// ground is bilinear. There is no ground outside the grid, or in a cell with an unknown corner.
#[derive(Clone, Debug)]
pub struct Heightmap {
    /// In cells from the world's origin.
    covered: Rectangle,
    cell_size: f32,
    heights: Vec<f32>,
    stale: Vec<Rectangle>,
}

/// A rectangle of a [`Heightmap`]'s nodes for the host to fill.
#[derive(Debug)]
#[non_exhaustive]
pub struct Patch<'a> {
    /// The world (x, z) of its first node.
    pub origin: Vec2,
    /// Metres between nodes.
    pub cell_size: f32,
    /// Nodes along x.
    pub columns: usize,
    /// Nodes along z.
    pub rows: usize,
    /// Node (i, j) is `heights[j * stride + i]`.
    pub stride: usize,
    /// World heights, with NaN for unknown. They hold the last ones baked.
    pub heights: &'a mut [f32],
}

impl Patch<'_> {
    /// Fills every node from a function of world (x, z) that gives `None` for unknown.
    pub fn fill(self, mut height: impl FnMut(Vec2) -> Option<f32>) {
        for (j, row) in self.heights.chunks_mut(self.stride).enumerate() {
            for (i, node) in row[..self.columns].iter_mut().enumerate() {
                let place = self.origin + Vec2::new(i as f32, j as f32) * self.cell_size;
                *node = height(place).unwrap_or(f32::NAN);
            }
        }
    }
}

impl Heightmap {
    /// A grid of 2 to 4096 nodes a side around the world's origin, all unknown and stale.
    pub fn new(nodes: UVec2, cell_size: f32) -> Result<Self> {
        let fits = nodes.min_element() >= 2 && nodes.max_element() <= MAX_NODES_A_SIDE;
        require(
            fits,
            "nodes",
            format_args!("is {nodes}; allowed: 2 to {MAX_NODES_A_SIDE} a side"),
        )?;
        cell_size.check(Bounds::of(1e-4..=1e6), Place::argument("cell_size"))?;
        let start = -(nodes / 2).as_ivec2();
        let covered = Rectangle { start, end: start + nodes.as_ivec2() };
        let heights = vec![f32::NAN; nodes.element_product() as usize];
        Ok(Self { covered, cell_size, heights, stale: vec![covered] })
    }

    /// The world (x, z) of node (0, 0).
    pub fn origin(&self) -> Vec2 {
        self.covered.start.as_vec2() * self.cell_size
    }

    /// Metres between nodes.
    pub fn cell_size(&self) -> f32 {
        self.cell_size
    }

    /// Nodes along x and z.
    pub fn nodes(&self) -> UVec2 {
        (self.covered.end - self.covered.start).as_uvec2()
    }

    /// Row by row along z, with NaN for unknown.
    pub fn heights(&self) -> &[f32] {
        &self.heights
    }

    /// Scrolls until the middle node is the one nearest to world (x, z). Nodes that enter are
    /// unknown and stale.
    pub fn center_on(&mut self, center: Vec2) -> Result<()> {
        let reach = MAX_CELLS_FROM_ORIGIN * self.cell_size;
        center.check(Bounds::of(-reach..=reach), Place::argument("center"))?;
        let start = (center / self.cell_size).round().as_ivec2() - (self.nodes() / 2).as_ivec2();
        let (old, new) = (self.covered, Rectangle { start, end: start + self.nodes().as_ivec2() });
        if new == old {
            return Ok(());
        }
        if let Some(kept) = old.within(new) {
            // One shift of the whole array; what wraps around a row's end is among the entering nodes.
            let (from, to) = (old.index(kept.start), new.index(kept.start));
            self.heights.copy_within(from..=old.index(kept.end - 1), to);
        }
        self.covered = new;
        self.stale = self.stale.iter().filter_map(|stale| stale.within(new)).collect();
        for entering in new.without(old) {
            self.patch(entering).fill(|_| None);
            self.mark(entering);
        }
        Ok(())
    }

    /// Marks stale every node that shapes the ground between two corners in world (x, z). The
    /// nodes keep their heights until they are baked. A NaN could be anywhere, so it marks them all.
    pub fn invalidate(&mut self, corner: Vec2, opposite: Vec2) {
        if corner.is_nan() || opposite.is_nan() {
            return self.invalidate_all();
        }
        let (min, max) = (corner.min(opposite), corner.max(opposite));
        let start = (min / self.cell_size).floor().as_ivec2();
        let end = ((max / self.cell_size).ceil() + 1.0).as_ivec2();
        if let Some(stale) = (Rectangle { start, end }).within(self.covered) {
            self.mark(stale);
        }
    }

    /// Marks every node stale, as after a rebase.
    pub fn invalidate_all(&mut self) {
        self.stale = vec![self.covered];
    }

    /// Calls `fill` for each stale rectangle, and gives the number of nodes in them all.
    pub fn bake(&mut self, mut fill: impl FnMut(Patch<'_>)) -> usize {
        let mut nodes = 0;
        for stale in std::mem::take(&mut self.stale) {
            let patch = self.patch(stale);
            nodes += patch.columns * patch.rows;
            fill(patch);
        }
        nodes
    }

    /// The height of the ground that particles meet at world (x, z), if there is any.
    pub fn height_at(&self, place: Vec2) -> Option<f32> {
        let cells = self.nodes().as_vec2() - 1.0;
        let place = (place - self.origin()) / self.cell_size;
        if !(place.cmpge(Vec2::ZERO) & place.cmple(cells)).all() {
            return None;
        }
        let cell = place.floor().min(cells - 1.0);
        let within = place - cell;
        let along_x = |row: i32| {
            let node = self.covered.index(self.covered.start + cell.as_ivec2() + IVec2::Y * row);
            self.heights[node] + (self.heights[node + 1] - self.heights[node]) * within.x
        };
        Some(along_x(0) + (along_x(1) - along_x(0)) * within.y).filter(|height| height.is_finite())
    }

    /// Keeps the stale rectangles apart, so that no node is baked twice.
    fn mark(&mut self, stale: Rectangle) {
        self.stale = self.stale.iter().flat_map(|old| old.without(stale)).chain([stale]).collect();
        if self.stale.len() > MAX_STALE {
            self.stale = vec![self.stale.iter().copied().fold(stale, Rectangle::around)];
        }
    }

    fn patch(&mut self, nodes: Rectangle) -> Patch<'_> {
        let size = nodes.end - nodes.start;
        Patch {
            origin: nodes.start.as_vec2() * self.cell_size,
            cell_size: self.cell_size,
            columns: size.x as usize,
            rows: size.y as usize,
            stride: self.nodes().x as usize,
            heights: &mut self.heights
                [self.covered.index(nodes.start)..=self.covered.index(nodes.end - 1)],
        }
    }
}
