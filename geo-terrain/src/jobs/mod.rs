//! The heavy work, as plain functions of plain data.

mod drape;
mod finest;
mod job;
mod mesh;
mod runner;

pub(crate) use drape::DrapeJob;
pub(crate) use finest::Finest;
pub(crate) use job::Kind;
pub use job::{Job, JobOutput};
pub(crate) use mesh::{MeshJob, Recipe, Surface};
pub use runner::JobRunner;
pub(crate) use runner::Runner;
