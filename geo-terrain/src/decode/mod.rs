//! From the bytes of a tile to heights, triangles or pixels.

mod detect;
mod limits;
mod pixels;
mod quantized_mesh;
mod raster;
mod repair;

pub(crate) use detect::EncodingDetector;
pub use limits::Limits;
pub use pixels::ImageTile;
pub use quantized_mesh::QuantizedMesh;
pub(crate) use quantized_mesh::{QUANTIZED_MAX, TileRange};
pub use raster::{Encoding, HeightRaster};
