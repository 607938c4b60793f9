//! The textures, meshes and sampled fields that an effect names and the host supplies.

mod bake;
mod force_grid;
mod mesh;
mod sdf_grid;

use std::collections::BTreeMap;

pub use force_grid::ForceGrid;
pub use mesh::{Mesh, Vertex};
pub use sdf_grid::SdfGrid;

use crate::check::Place;
use crate::error::{Result, require, unknown};
use crate::serial::next_serial;

/// What an effect may name. [`Particles::add_effect`](crate::Particles::add_effect) takes what it uses.
#[derive(Clone, Debug, Default)]
pub struct Assets {
    textures: BTreeMap<String, wgpu::TextureView>,
    meshes: BTreeMap<String, Mesh>,
    force_grids: BTreeMap<String, ForceGrid>,
    pub(crate) sdf_grid: Option<SdfGrid>,
    /// Equal only for a clone that has not changed since, or between empty ones.
    pub(crate) stamp: Option<u64>,
}

impl Assets {
    /// Adds a view of a filterable 2D texture, which the host may go on changing. Its colour is
    /// weighted by alpha before it is filtered, unless the layer's blend is premultiplied. Mips keep
    /// it smooth at a distance; weight colour by alpha when you make them, too.
    #[must_use]
    pub fn texture(mut self, name: impl Into<String>, view: wgpu::TextureView) -> Self {
        self.textures.insert(name.into(), view);
        self.stamped()
    }

    /// Adds a mesh.
    #[must_use]
    pub fn mesh(mut self, name: impl Into<String>, mesh: Mesh) -> Self {
        self.meshes.insert(name.into(), mesh);
        self.stamped()
    }

    /// Adds a field for a [`ForceField`](crate::modifier::ForceField).
    #[must_use]
    pub fn force_grid(mut self, name: impl Into<String>, grid: ForceGrid) -> Self {
        self.force_grids.insert(name.into(), grid);
        self.stamped()
    }

    /// Sets the field of [`Sdf::Grid`](crate::Sdf::Grid).
    #[must_use]
    pub fn sdf_grid(mut self, grid: SdfGrid) -> Self {
        self.sdf_grid = Some(grid);
        self.stamped()
    }

    fn stamped(self) -> Self {
        Self { stamp: Some(next_serial()), ..self }
    }

    pub(crate) fn find_texture(&self, name: &str, place: Place) -> Result<&wgpu::TextureView> {
        find(&self.textures, "texture", name, place)
    }

    /// As [`Self::find_texture`], for one that a shader can filter.
    pub(crate) fn filterable_texture(
        &self,
        device: &wgpu::Device,
        name: &str,
        place: Place,
    ) -> Result<&wgpu::TextureView> {
        let view = self.find_texture(name, place)?;
        let texture = view.texture();
        let kind = texture.format().sample_type(None, Some(device.features()));
        let usable = kind == Some(wgpu::TextureSampleType::Float { filterable: true })
            && texture.dimension() == wgpu::TextureDimension::D2
            && texture.sample_count() == 1
            && texture.usage().contains(wgpu::TextureUsages::TEXTURE_BINDING);
        let problem = format_args!("`{name}` must be a filterable 2D texture with TEXTURE_BINDING");
        require(usable, place, problem).map(|()| view)
    }

    pub(crate) fn find_force_grid(&self, name: &str, place: Place) -> Result<&ForceGrid> {
        find(&self.force_grids, "force grid", name, place)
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
