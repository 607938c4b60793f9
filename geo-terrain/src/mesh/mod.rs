//! From a patch of heights to triangles, and queries on them.

mod build;
mod drift;
mod error_bound;
mod height_index;
mod intersect;
mod rtin;
mod split_tree;
mod tile_mesh;

pub(crate) use build::{build, tile_bounds, tile_frame};
pub(crate) use height_index::{Footing, HeightIndex};
pub(crate) use intersect::Ray;
pub(crate) use rtin::MeshTarget;
pub use rtin::Triangulation;
pub use tile_mesh::{MeshId, TileMesh};
