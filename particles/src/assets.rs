//! The textures, meshes and sampled distance fields that an effect names and the host supplies.

use std::collections::BTreeMap;

use glam::{UVec3, Vec2, Vec3};

use crate::error::{Result, require, unknown};
use crate::json::{Bounds, Field, Place};

/// What an effect may name. [`Particles::add_effect`](crate::Particles::add_effect) takes what it uses.
#[derive(Clone, Debug, Default)]
pub struct Assets {
    textures: BTreeMap<String, wgpu::TextureView>,
    meshes: BTreeMap<String, Mesh>,
    pub(crate) sdf_grid: Option<SdfGrid>,
}

impl Assets {
    /// Adds a view of a filterable 2D texture. Mips keep it smooth at a distance.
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

/// A corner of a mesh's triangle.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Vertex {
    /// For a particle of size 1.
    pub position: Vec3,
    /// Of unit length.
    pub normal: Vec3,
    /// From the texture's top left.
    pub uv: Vec2,
}

/// Triangles, anticlockwise from outside. Their backs are not drawn.
#[derive(Clone, Debug)]
pub struct Mesh {
    /// Three for each triangle.
    pub(crate) corners: Vec<Vertex>,
}

impl Mesh {
    /// A mesh from three indices for each triangle.
    pub fn new(vertices: &[Vertex], indices: &[u32]) -> Result<Self> {
        let problem = format_args!("has {} entries; expected 3 for each triangle", indices.len());
        require(!indices.is_empty() && indices.len().is_multiple_of(3), "indices", problem)?;
        for (index, vertex) in vertices.iter().enumerate() {
            let place = const { &Place::argument("vertices") }.index(index);
            vertex.position.check(Bounds::ANY, place.key("position"))?;
            vertex.normal.check(Bounds::ANY, place.key("normal"))?;
            vertex.uv.check(Bounds::ANY, place.key("uv"))?;
        }
        let highest = indices.iter().copied().max().unwrap_or(0) as usize;
        let problem = format_args!("holds {highest}, and there are {} vertices", vertices.len());
        require(highest < vertices.len(), "indices", problem)?;
        Ok(Self { corners: indices.iter().map(|&index| vertices[index as usize]).collect() })
    }

    /// A cube with sides of 1.
    pub fn cube() -> Self {
        let face = |normal: Vec3| {
            let across = Vec3::new(normal.z, normal.x, normal.y);
            let up = normal.cross(across);
            [(0., 1.), (1., 1.), (0., 0.), (0., 0.), (1., 1.), (1., 0.)].map(|(u, v)| Vertex {
                position: normal * 0.5 + across * (u - 0.5) + up * (0.5 - v),
                normal,
                uv: Vec2::new(u, v),
            })
        };
        Self { corners: Vec3::AXES.into_iter().flat_map(|it| [it, -it]).flat_map(face).collect() }
    }

    pub(crate) fn radius(&self) -> f32 {
        self.corners.iter().map(|corner| corner.position.length()).fold(0.0, f32::max)
    }
}

/// Signed distances sampled on a regular grid, and interpolated between the samples.
#[derive(Clone, Debug)]
pub struct SdfGrid {
    pub(crate) min: Vec3,
    pub(crate) max: Vec3,
    pub(crate) samples: UVec3,
    pub(crate) distances: Vec<f32>,
}

impl SdfGrid {
    /// The first sample lies at `min` and the last at `max`; x varies fastest, then y.
    pub fn new(min: Vec3, max: Vec3, samples: UVec3, distances: Vec<f32>) -> Result<Self> {
        min.check(Bounds::ANY, Place::argument("min"))?;
        max.check(Bounds::ANY, Place::argument("max"))?;
        require(min.cmplt(max).all(), "max", "must exceed `min` on every axis")?;
        require(samples.min_element() >= 2, "samples", "must be at least 2 on every axis")?;
        let expected: u128 = samples.to_array().map(u128::from).iter().product();
        let problem = format_args!("has {} entries; expected {expected}", distances.len());
        require(distances.len() as u128 == expected, "distances", problem)?;
        distances.check(Bounds::ANY, Place::argument("distances"))?;
        Ok(Self { min, max, samples, distances })
    }
}
