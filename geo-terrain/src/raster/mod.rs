//! Rasters as surveys publish them: each a *sheet* in a coordinate system of its own, cut into tiles on demand.
//!
//! A tile takes four steps. [`mosaic`] projects a few of its points into each sheet that it touches, [`window`] finds the
//! sheet's blocks under them, [`block`] decodes those that are not cached, and [`warp`] resamples them.

mod block;
mod codec;
mod crs;
mod file;
mod folder;
mod formats;
mod mosaic;
mod open;
mod samples;
mod sheet;
mod warp;
mod window;

pub(crate) use block::BlockJob;
pub(crate) use file::UnpackJob;
pub(crate) use mosaic::Mosaic;
pub(crate) use open::{open_file, open_folder};
pub(crate) use warp::WarpJob;
