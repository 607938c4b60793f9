//! Places for plants and rocks.
//!
//! A rule has a *home* level: the first whose tiles are no wider than its reach. Candidates lie on a jittered grid over
//! each home tile, and are judged by the heights of that level. A finer tile takes its part of the same candidates and
//! judges them by the same heights, so no place comes or goes when tiles are swapped. Only its height follows the mesh.

mod plot;
mod rule;

pub(crate) use plot::{Plot, Site};
pub use rule::{Cover, ScatterRule};

use crate::noise;
use bytemuck::{Pod, Zeroable};
use glam::Vec3;

/// A place for a plant or a rock, from [`TileMesh::scatter`](crate::TileMesh::scatter).
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[non_exhaustive]
pub struct ScatterPoint {
    /// On the tile's triangles, in its own axes.
    pub position: Vec3,
    /// The ground's unit normal there.
    pub normal: Vec3,
    /// The same at every level of detail, on every visit and in every run.
    pub id: u64,
}

impl ScatterPoint {
    /// The `nth` of its own random numbers, from 0 up to 1, for its size, turn or tint.
    pub fn random(&self, nth: u32) -> f32 {
        noise::random(nth.into(), 0, self.id)
    }
}
