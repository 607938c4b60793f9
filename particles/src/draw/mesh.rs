//! A mesh on the GPU.
//!
//! Particles write no depth, so a concave mesh looks right only if its far triangles come first.
//! They are sorted in advance for a set of directions, and each particle takes the nearest.

use glam::Vec3;
use wgpu::Buffer;

use crate::assets::Mesh;
use crate::error::Result;
use crate::gpu;

/// The directions pass through a grid of this many cells a side on each face of a cube. Opposite
/// faces share their orders, read backwards.
const CELLS: u32 = 3;

#[derive(Clone)]
pub(super) struct GpuMesh {
    pub vertices: Buffer,
    /// As `Orders` in `mesh.wgsl`.
    pub orders: Buffer,
    pub corners: u32,
}

impl GpuMesh {
    pub fn new(device: &wgpu::Device, mesh: &Mesh, name: &str) -> Result<Self> {
        let corners = mesh.corners.iter();
        let quads: Vec<_> = corners
            .flat_map(|it| [it.position.extend(it.uv.x), it.normal.extend(it.uv.y)])
            .collect();
        gpu::check_fits(device, size_of_val(&*quads) as u64, format_args!("the mesh `{name}`"))?;
        Ok(Self {
            vertices: gpu::filled(device, "particle mesh", &quads),
            orders: gpu::filled(device, "particle mesh orders", &orders(device, mesh)),
            corners: mesh.corners.len() as u32,
        })
    }
}

fn orders(device: &wgpu::Device, mesh: &Mesh) -> Vec<u32> {
    let centroids: Vec<Vec3> = (mesh.corners.chunks(3))
        .map(|triangle| triangle.iter().map(|corner| corner.position / 3.0).sum())
        .collect();
    let bytes = |cells: u32| 4 * (2 + u64::from(3 * cells * cells) * centroids.len() as u64);
    // With one cell less, the orders are smaller than the vertices, which fit.
    let cells = if bytes(CELLS) <= gpu::storage_limit(device) { CELLS } else { CELLS - 1 };
    let mut words = vec![cells, centroids.len() as u32];
    let middle = |cell: u32| (2 * cell + 1) as f32 / cells as f32 - 1.0;
    for axis in 0..3 {
        for cell in 0..cells * cells {
            let [main, first, second] = [0, 1, 2].map(|step| Vec3::AXES[(axis + step) % 3]);
            let to_camera = main + first * middle(cell % cells) + second * middle(cell / cells);
            let mut order: Vec<_> =
                centroids.iter().map(|it| it.dot(to_camera)).zip(0u32..).collect();
            order.sort_by(|a, b| a.0.total_cmp(&b.0));
            words.extend(order.into_iter().map(|(_, triangle)| triangle));
        }
    }
    words
}
