//! Right-triangulated irregular networks (Evans, Kirkpatrick and Townsend 2001), with a true bound on the error.

use super::error_bound::{self, SPLIT};
use super::split_tree::LEAF;
use crate::Error;
use serde::{Deserialize, Serialize};

const UNUSED: u32 = u32::MAX;

/// Its numbers of triangles include two for the skirt under each edge of the border.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct MeshTarget {
    /// Metres. It is loosened until `most_triangles` suffice.
    pub tolerance: f32,
    pub most_triangles: usize,
    /// The number for which [`Demand::error`] is found. It is at least `most_triangles`.
    pub judged_triangles: usize,
    /// Makes every sample on an edge a vertex, and so the edges the same polylines as those of neighbours that are built alike.
    pub whole_edges: bool,
}

/// How hard some ground is to mesh. It does not depend on [`MeshTarget::most_triangles`].
pub(crate) struct Demand {
    /// What the tolerance takes, unloosened.
    pub triangles: usize,
    /// The tolerance that the judged number of triangles can keep.
    pub error: f32,
}

/// A crack-free triangulation of a square grid of heights that stays within an error of every sample.
#[derive(Clone, Debug)]
pub struct Triangulation {
    pub(super) vertices: Vec<[u16; 2]>,
    pub(super) triangles: Vec<[u32; 3]>,
    /// The nodes of a split tree.
    pub(super) splits: Vec<u32>,
    /// Those of its leaves that are holes, in order.
    pub(super) holes: Vec<u32>,
    pub(super) error: f32,
}

impl Triangulation {
    /// Triangulates `(2ⁿ + 1)²` heights, given in rows, for n from 1 to 12. Triangles that would touch a NaN are left out.
    pub fn new(heights: &[f32], max_error: f32) -> Result<Self, Error> {
        let cells = heights.len().isqrt().saturating_sub(1);
        if (cells + 1).pow(2) != heights.len()
            || !cells.is_power_of_two()
            || !(2..=4096).contains(&cells)
        {
            return Err(Error::invalid(
                "heights",
                format!("{} is not (2ⁿ + 1)² for an n from 1 to 12", heights.len()),
            ));
        }
        if !(0.0..f32::MAX).contains(&max_error) {
            return Err(Error::invalid("max_error", format!("{max_error} is not a distance")));
        }
        let target = MeshTarget {
            tolerance: max_error,
            most_triangles: usize::MAX,
            judged_triangles: usize::MAX,
            whole_edges: false,
        };
        Ok(Self::within(heights, cells, target).0)
    }

    pub(super) fn within(heights: &[f32], cells: usize, target: MeshTarget) -> (Self, Demand) {
        let mut bounds = vec![0.0; heights.len()];
        let mut mark = |tolerance| {
            (
                tolerance,
                error_bound::mark(heights, cells, tolerance, target.whole_edges, &mut bounds),
            )
        };
        let exact = mark(target.tolerance);
        let mut loosen = |(mut tolerance, mut count): (f32, usize), most: usize| {
            // The shore of a void is always at full detail, so the count may never come down.
            for _ in 0..10 {
                if count <= most {
                    break;
                }
                // On real ground the count falls a little faster than the tolerance grows.
                (tolerance, count) =
                    mark(tolerance * 1.06 * (count as f32 / most as f32).powf(0.8));
            }
            (tolerance, count)
        };
        let judged = loosen(exact, target.judged_triangles);
        let (_, count) = loosen(judged, target.most_triangles);
        let mesh = Self {
            vertices: Vec::with_capacity(count / 2 + 2 * cells),
            triangles: Vec::with_capacity(count),
            splits: Vec::with_capacity(2 * count),
            holes: Vec::new(),
            error: 0.0,
        };
        let side = cells as u32 + 1;
        let mut walk =
            Walk { heights, bounds: &bounds, side, vertex_at: vec![UNUSED; heights.len()], mesh };
        let last = cells as u32;
        let [north_west, north_east, south_west, south_east] =
            [0, last, last * side, last * side + last].map(|at| walk.corner(at));
        walk.mesh.splits.extend([LEAF; 2]);
        walk.descend(0, [north_west, south_east, north_east], 2 * cells.ilog2());
        walk.descend(1, [south_east, north_west, south_west], 2 * cells.ilog2());
        (walk.mesh, Demand { triangles: exact.1, error: judged.0 })
    }

    /// The triangle of each of the split tree's leaves, or `None` for a hole.
    pub(super) fn leaves(&self) -> impl Iterator<Item = Option<&[u32; 3]>> {
        let (mut holes, mut triangles) = (self.holes.iter().peekable(), self.triangles.iter());
        (0..self.leaf_count())
            .map(move |leaf| holes.next_if_eq(&&leaf).map_or_else(|| triangles.next(), |_| None))
    }

    fn leaf_count(&self) -> u32 {
        (self.triangles.len() + self.holes.len()) as u32
    }

    /// The column and row of each vertex.
    pub fn vertices(&self) -> &[[u16; 2]] {
        &self.vertices
    }

    /// Indices of vertices: counter-clockwise from above, with columns running east and rows south.
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.triangles
    }

    /// No sample is further than this from the triangles, vertically.
    pub fn error(&self) -> f32 {
        self.error
    }
}

#[derive(Clone, Copy)]
struct Corner {
    sample: u32,
    /// [`UNUSED`] where there is no data.
    vertex: u32,
}

struct Walk<'a> {
    heights: &'a [f32],
    bounds: &'a [f32],
    side: u32,
    vertex_at: Vec<u32>,
    mesh: Triangulation,
}

impl Walk<'_> {
    #[inline]
    fn corner(&mut self, sample: u32) -> Corner {
        let vertex = &mut self.vertex_at[sample as usize];
        if *vertex == UNUSED && !self.heights[sample as usize].is_nan() {
            *vertex = self.mesh.vertices.len() as u32;
            self.mesh.vertices.push([(sample % self.side) as u16, (sample / self.side) as u16]);
        }
        Corner { sample, vertex: *vertex }
    }

    /// The hypotenuse runs from `a` to `b`.
    fn descend(&mut self, node: usize, [a, b, c]: [Corner; 3], splits_left: u32) {
        let middle = (a.sample + b.sample) / 2;
        let bound = if splits_left == 0 { 0.0 } else { self.bounds[middle as usize] };
        if bound == SPLIT {
            let (middle, children) = (self.corner(middle), self.mesh.splits.len());
            self.mesh.splits[node] = children as u32;
            self.mesh.splits.extend([LEAF; 2]);
            self.descend(children, [c, a, middle], splits_left - 1);
            self.descend(children + 1, [b, c, middle], splits_left - 1);
        } else if a.vertex.max(b.vertex).max(c.vertex) != UNUSED {
            self.mesh.splits[node] = LEAF | self.mesh.leaf_count();
            self.mesh.triangles.push([a.vertex, b.vertex, c.vertex]);
            self.mesh.error = self.mesh.error.max(bound);
        } else {
            let next = self.mesh.leaf_count();
            if self.mesh.holes.last().is_none_or(|hole| hole + 1 != next) {
                self.mesh.holes.push(next);
            }
            self.mesh.splits[node] = LEAF | (self.mesh.leaf_count() - 1);
        }
    }
}
