//! Meshes on the GPU.

use std::ops::Range;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable, cast_slice};
use glam::{Mat4, Vec3};

use super::{Allocation, Assets, Block, MeshData};
use crate::bounds::Frustum;
use crate::error::Error;
use crate::{Bounds, gpu};

/// Indices in each separately culled part of a large mesh.
const CHUNK: usize = 3 * 256;

/// An uploaded mesh. Clones share it. Its room is free once the last one has dropped and the next
/// frame has begun.
#[derive(Clone, Debug)]
pub struct Mesh(pub(crate) Arc<MeshBuffer>);

#[derive(Debug)]
pub(crate) struct MeshBuffer {
    pub block: Arc<Block>,
    pub index_count: u32,
    pub casting_index_count: u32,
    pub solid: bool,
    bounds: Bounds,
    /// The box of each run of `CHUNK` indices. Empty for a small or skinned mesh.
    chunk_bounds: Vec<Bounds>,
    /// For each joint, the bind-pose box of the vertices that it moves.
    joint_bounds: Vec<Bounds>,
    pub allocation: Allocation,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Shading {
    normal: [i16; 4],
    uvs: [[f32; 2]; 2],
    color: [u16; 4],
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Skin {
    joints: [u16; 4],
    weights: [f32; 4],
}

/// Positions stand apart, so that shadow passes fetch nothing else.
pub(crate) const VERTEX_STREAMS: [Option<wgpu::VertexBufferLayout>; 3] = [
    gpu::vertex_stream::<Vec3>(&wgpu::vertex_attr_array![0 => Float32x3]),
    gpu::vertex_stream::<Shading>(
        &wgpu::vertex_attr_array![1 => Snorm16x4, 2 => Float32x4, 3 => Unorm16x4],
    ),
    gpu::vertex_stream::<Skin>(&wgpu::vertex_attr_array![4 => Uint16x4, 5 => Float32x4]),
];

impl Mesh {
    /// The box around the vertices, before any skinning.
    pub fn bounds(&self) -> Bounds {
        self.0.bounds
    }
}

impl MeshBuffer {
    /// How many joint matrices a draw must bring; zero for a rigid mesh.
    pub fn joint_count(&self) -> usize {
        self.joint_bounds.len()
    }

    /// A skinned vertex is a weighted mean of rigidly moved points, so it stays in their box.
    pub fn posed_bounds(&self, joints: &[Mat4]) -> Bounds {
        if self.joint_bounds.is_empty() {
            return self.bounds;
        }
        let used = self.joint_bounds.iter().zip(joints).filter(|(bounds, _)| !bounds.is_empty());
        used.map(|(bounds, joint)| bounds.transformed(joint)).fold(Bounds::EMPTY, Bounds::union)
    }

    /// Whether most of the joints that move the mesh turn it inside out.
    pub fn is_mirrored_by(&self, joints: &[Mat4]) -> bool {
        let used = self.joint_bounds.iter().zip(joints).filter(|(bounds, _)| !bounds.is_empty());
        let sign = |volume: f32| i32::from(volume > 0.0) - i32::from(volume < 0.0);
        used.map(|(_, joint)| sign(joint.determinant())).sum::<i32>() < 0
    }

    /// The ranges of the first `count` indices that may be inside `frustum`, which is in the
    /// mesh's own space. A near shadow cascade needs very little of a terrain tile.
    pub fn ranges_within(&self, frustum: &Frustum, count: u32, ranges: &mut Vec<Range<u32>>) {
        if self.chunk_bounds.is_empty() || frustum.contains(&self.bounds) {
            return ranges.push(0..count);
        }
        let chunks = (0..count).step_by(CHUNK).zip(&self.chunk_bounds);
        for (start, _) in chunks.filter(|(_, bounds)| frustum.touches(bounds)) {
            let end = count.min(start + CHUNK as u32);
            match ranges.last_mut() {
                // Drawing one needless chunk is cheaper than another call.
                Some(last) if start - last.end <= CHUNK as u32 => last.end = end,
                _ => ranges.push(start..end),
            }
        }
    }
}

impl Assets {
    /// Uploads a mesh.
    pub fn mesh(&self, data: &MeshData) -> Result<Mesh, Error> {
        data.validate()?;
        let flat = data.normals.is_empty().then(|| data.flat_shaded());
        let data = flat.as_ref().unwrap_or(data);

        let shading: Vec<_> = (0..data.positions.len()).map(|at| shading(data, at)).collect();
        let skin: Vec<_> = (0..data.joints.len()).map(|at| skin(data, at)).collect();
        let parts: [&[u8]; 4] = [
            cast_slice(&data.positions),
            cast_slice(&shading),
            cast_slice(&skin),
            cast_slice(&data.indices),
        ];
        let skin_stride = if skin.is_empty() { 0 } else { size_of::<Skin>() };
        let strides = [size_of::<Vec3>(), size_of::<Shading>(), skin_stride, size_of::<u32>()];
        let strides = strides.map(|stride| stride as u64);
        Ok(Mesh(Arc::new(MeshBuffer {
            block: Arc::new(self.arena.upload(&self.device, &self.queue, strides, parts)?),
            index_count: data.indices.len() as u32,
            casting_index_count: data.indices.len() as u32 - data.shadowless_indices,
            bounds: Bounds::around(data.positions.iter().copied().map(Vec3::from)),
            solid: data.solid,
            chunk_bounds: chunk_bounds(data),
            joint_bounds: joint_bounds(data),
            allocation: self.allocate(parts.iter().map(|part| part.len() as u64).sum()),
        })))
    }
}

fn shading(data: &MeshData, vertex: usize) -> Shading {
    let normal = Vec3::from(data.normals[vertex]).normalize_or(Vec3::Y) * 32767.0;
    let color = data.colors.get(vertex).unwrap_or(&[1.0; 4]);
    Shading {
        normal: [normal.x as i16, normal.y as i16, normal.z as i16, 0],
        uvs: [&data.uvs, &data.second_uvs].map(|set| set.get(vertex).copied().unwrap_or_default()),
        color: color.map(|channel| (channel * 65535.0 + 0.5) as u16),
    }
}

fn skin(data: &MeshData, vertex: usize) -> Skin {
    let mut skin = Skin::zeroed();
    for (slot, (joint, weight)) in data.influences(vertex).enumerate() {
        (skin.joints[slot], skin.weights[slot]) = (joint as u16, weight);
    }
    skin
}

fn chunk_bounds(data: &MeshData) -> Vec<Bounds> {
    if !data.joints.is_empty() || data.indices.len() < 4 * CHUNK {
        return Vec::new();
    }
    let corner = |&index: &u32| Vec3::from(data.positions[index as usize]);
    data.indices.chunks(CHUNK).map(|chunk| Bounds::around(chunk.iter().map(corner))).collect()
}

fn joint_bounds(data: &MeshData) -> Vec<Bounds> {
    let mut bounds = Vec::new();
    for vertex in 0..data.joints.len() {
        for (joint, _) in data.influences(vertex) {
            bounds.resize(bounds.len().max(joint + 1), Bounds::EMPTY);
            bounds[joint] = bounds[joint].with(data.positions[vertex].into());
        }
    }
    bounds
}
