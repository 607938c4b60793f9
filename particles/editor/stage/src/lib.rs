//! What an effect needs around it to be seen: its assets from files, a camera, the ground and bloom.
//! The editor and the viewer share it, so that an effect looks the same in both.

mod assets;
mod camera;
mod render;

pub use assets::{
    Alpha, CUBE, Files, halve, has_grid, in_file, load_assets, load_corners, load_mesh,
};
pub use camera::Camera;
pub use render::screen::{new_texture, size_of};
pub use render::{Backdrop, FORMAT, Floor, Renderer};

/// Its errors are for people to read.
pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;
