//! Plants, rocks and fur, made from a few numbers.

mod fur;
mod plant;
mod rock;
mod spray;
mod tuft;

pub use fur::Fur;
pub use plant::Plant;
pub use spray::Leaves;
pub use tuft::Tuft;

use glam::{Vec2, Vec3};

use crate::MeshData;

/// Adds a vertex, and returns its index.
fn push(mesh: &mut MeshData, position: Vec3, normal: Vec3, uv: Vec2, color: Vec3) -> u32 {
    mesh.positions.push(position.into());
    mesh.normals.push(normal.normalize_or(Vec3::Y).into());
    mesh.uvs.push(uv.into());
    mesh.colors.push(color.min(Vec3::ONE).extend(1.0).into());
    mesh.positions.len() as u32 - 1
}
