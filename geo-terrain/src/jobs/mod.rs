//! The heavy work, as plain functions of plain data.

mod decode;
mod drape;
mod finest;
mod geoid_grid;
mod job;
mod mesh;
mod runner;

pub(crate) use decode::{
    DecodedMesh, EncodingJob, GenerateJob, ImageJob, QuantizedMeshJob, RasterJob, TileFile,
    prepare_raster,
};
pub(crate) use drape::DrapeJob;
pub(crate) use finest::Finest;
#[cfg(feature = "rasters")]
pub(crate) use job::Compute;
pub(crate) use job::Kind;
pub use job::{Job, JobOutput};
pub(crate) use mesh::{MeshJob, Recipe, Surface};
pub use runner::JobRunner;
pub(crate) use runner::Runner;
