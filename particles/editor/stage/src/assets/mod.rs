//! The files that an effect names.

mod force_grid;
mod gltf;
mod texture;

use std::fmt::Display;
use std::path::{Path, PathBuf};

use particles::{Assets, Blend, Effect, Mesh, Sdf, sdf, wgpu};

pub use self::gltf::load_corners;
pub use self::texture::{Alpha, halve};
use crate::Result;

/// The name of the mesh that is built in.
pub const CUBE: &str = "cube";
/// In a picture's file.
const MAX_PICTURE_BYTES: u64 = 1 << 30;

/// Where the files that an effect names are.
pub trait Files {
    /// It refuses a file of over `most` bytes before reading it.
    fn read(&self, name: &str, most: u64) -> Result<Vec<u8>>;
}

/// A folder.
impl Files for PathBuf {
    fn read(&self, name: &str, most: u64) -> Result<Vec<u8>> {
        let path = self.join(name);
        match path.metadata()? {
            metadata if !metadata.is_file() => Err("is not a file".into()),
            metadata if metadata.len() > most => {
                Err(format!("is over the limit of {most} bytes").into())
            }
            _ => Ok(std::fs::read(path)?),
        }
    }
}

/// Puts the file's name before an error.
pub fn in_file<T>(
    file: impl AsRef<Path>,
    result: std::result::Result<T, impl Display>,
) -> Result<T> {
    result.map_err(|error| format!("{}: {error}", file.as_ref().display()).into())
}

/// All but the grid of a distance field, which has no name. An error begins with the name of its file.
pub fn load_assets(
    device: &wgpu::Device,
    queue: &wgpu::Queue,
    effect: &Effect,
    files: &dyn Files,
) -> Result<Assets> {
    let (mut assets, mut texels) = (Assets::default(), 0);
    let picture = |name| in_file(name, files.read(name, MAX_PICTURE_BYTES));
    // Every header is checked before any picture is decoded.
    for name in effect.textures() {
        in_file(name, texture::check_size(device, &picture(name)?, &mut texels))?;
    }
    for name in effect.textures() {
        let mut users =
            effect.layers.iter().filter(|it| it.render.texture.as_deref() == Some(name));
        let alpha = match users.any(|layer| layer.render.blend == Blend::Premultiplied) {
            true => Alpha::Premultiplied,
            false => Alpha::Straight,
        };
        assets = assets
            .texture(name, in_file(name, texture::load(device, queue, &picture(name)?, alpha))?);
    }
    for name in effect.meshes() {
        assets = assets.mesh(name, load_mesh(files, name)?);
    }
    for name in effect.force_grids() {
        assets = assets.force_grid(name, in_file(name, force_grid::load(files, name))?);
    }
    Ok(assets)
}

/// A glTF file's, or the [`CUBE`].
pub fn load_mesh(files: &dyn Files, name: &str) -> Result<Mesh> {
    if name == CUBE {
        return Ok(Mesh::cube());
    }
    let corners = in_file(name, load_corners(files, name))?;
    in_file(name, Mesh::new(&corners, &Vec::from_iter(0..corners.len() as u32)))
}

/// Whether it needs an `SdfGrid`.
pub fn has_grid(field: &Sdf) -> bool {
    match field {
        Sdf::Grid(_) => true,
        Sdf::Union(sdf::Union { shapes, .. })
        | Sdf::Subtraction(sdf::Subtraction { shapes, .. })
        | Sdf::Intersection(sdf::Intersection { shapes, .. }) => shapes.iter().any(has_grid),
        _ => false,
    }
}
