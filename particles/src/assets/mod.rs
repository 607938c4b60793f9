//! The textures, meshes and sampled distance fields that an effect names and the host supplies.

mod bake;
mod mesh;
mod sdf_grid;

use std::collections::BTreeMap;

pub use mesh::{Mesh, Vertex};
pub use sdf_grid::SdfGrid;

use crate::check::Place;
use crate::error::{Result, unknown};

/// What an effect may name. [`Particles::add_effect`](crate::Particles::add_effect) takes what it uses.
#[derive(Clone, Debug, Default)]
pub struct Assets {
    textures: BTreeMap<String, wgpu::TextureView>,
    meshes: BTreeMap<String, Mesh>,
    pub(crate) sdf_grid: Option<SdfGrid>,
}

impl Assets {
    /// Adds a view of a filterable 2D texture, which the host may go on changing. Its colour is
    /// weighted by alpha before it is filtered, unless the layer's blend is premultiplied. Mips keep
    /// it smooth at a distance; weight colour by alpha when you make them, too.
    #[must_use]
    pub fn texture(mut self, name: impl Into<String>, view: wgpu::TextureView) -> Self {
        self.textures.insert(name.into(), view);
        self
    }

    /// Adds a mesh.
    #[must_use]
    pub fn mesh(mut self, name: impl Into<String>, mesh: Mesh) -> Self {
        self.meshes.insert(name.into(), mesh);
        self
    }

    /// Sets the field of [`Sdf::Grid`](crate::Sdf::Grid).
    #[must_use]
    pub fn sdf_grid(mut self, grid: SdfGrid) -> Self {
        self.sdf_grid = Some(grid);
        self
    }

    pub(crate) fn find_texture(&self, name: &str, place: Place) -> Result<&wgpu::TextureView> {
        find(&self.textures, "texture", name, place)
    }

    pub(crate) fn find_mesh(&self, name: &str, place: Place) -> Result<&Mesh> {
        find(&self.meshes, "mesh", name, place)
    }
}

fn find<'a, T>(
    all: &'a BTreeMap<String, T>,
    kind: &str,
    name: &str,
    place: Place,
) -> Result<&'a T> {
    let kind = format!("{kind} asset");
    all.get(name).map_or_else(|| unknown(place, &kind, name, all.keys()), Ok)
}
