//! The triangles of a mesh particle.

use std::sync::Arc;

use glam::{Vec2, Vec3};

use crate::check::{Bounds, Check, Place};
use crate::error::{Result, require, within_limit};

const MAX_TRIANGLES: u64 = 1 << 22;

/// A corner of a mesh's triangle.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Vertex {
    /// For a particle of size 1.
    pub position: Vec3,
    /// Of unit length.
    pub normal: Vec3,
    /// From the texture's top left.
    pub uv: Vec2,
}

impl Vertex {
    /// A corner from its parts.
    pub fn new(position: Vec3, normal: Vec3, uv: Vec2) -> Self {
        Self { position, normal, uv }
    }
}

/// Triangles, anticlockwise from outside. Their backs are not drawn, and the far ones come first.
#[derive(Clone, Debug)]
pub struct Mesh {
    /// Three for each triangle. Shared, so that [`Assets`](crate::Assets) are cheap to clone.
    pub(crate) corners: Arc<[Vertex]>,
    /// Of the ball about the origin that holds it.
    pub(crate) radius: f32,
}

impl Mesh {
    /// A mesh from three indices for each triangle: at most 4,194,304 triangles, and three vertices
    /// for each of those.
    pub fn new(vertices: &[Vertex], indices: &[u32]) -> Result<Self> {
        within_limit("the mesh", indices.len() as u64 / 3, MAX_TRIANGLES, "triangles", "")?;
        within_limit("the mesh", vertices.len() as u64, 3 * MAX_TRIANGLES, "vertices", "")?;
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
        Ok(Self::of(indices.iter().map(|&index| vertices[index as usize]).collect()))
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
        Self::of(Vec3::AXES.into_iter().flat_map(|it| [it, -it]).flat_map(face).collect())
    }

    fn of(corners: Arc<[Vertex]>) -> Self {
        Self {
            radius: corners.iter().map(|corner| corner.position.length()).fold(0.0, f32::max),
            corners,
        }
    }
}
