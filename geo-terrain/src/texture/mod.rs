//! The textures of a tile, made on the workers.

mod drape;
mod image;
mod normals;
mod paint;
mod palette;
mod swatch;

pub(crate) use drape::Drape;
pub use image::{Texture, TextureId, UvTransform};
pub(crate) use normals::{normal_texture, tile_normals};
pub(crate) use paint::paint;
pub use palette::Palette;
pub use swatch::Swatch;
