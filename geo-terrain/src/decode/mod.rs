//! From the bytes of a tile to heights, triangles or pixels.

mod detect;
mod formats;
mod limits;
mod pixels;
mod quantized_mesh;
mod raster;
mod repair;
mod webp;

pub(crate) use detect::{EncodingClues, decode_heights, evident_encoding};
pub use limits::Limits;
pub use pixels::ImageTile;
pub use quantized_mesh::QuantizedMesh;
pub(crate) use quantized_mesh::{QUANTIZED_MAX, TileRange};
pub use raster::{Encoding, HeightRaster};
#[cfg(feature = "rasters")]
pub(crate) use repair::EARTH;
pub(crate) use repair::{Question, contradicts_sea_level, shares_placeholder};
