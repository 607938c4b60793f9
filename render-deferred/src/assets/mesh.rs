//! Meshes on the GPU.

use std::ops::Range;
use std::sync::Arc;

use bytemuck::cast_slice;
use glam::{Mat4, Vec3};

use super::vertices::Vertices;
use super::{Allocation, Assets, Block, MeshData, MorphTarget, compact_indices, deform};
use crate::Bounds;
use crate::bounds::Frustum;
use crate::error::{Error, fits};

/// Indices in each separately culled part of a large mesh.
const CHUNK: usize = 3 * 256;

/// An uploaded mesh. Clones share it. Its room is free once the last one has dropped and the
/// frames that draw it have finished.
#[derive(Clone, Debug)]
pub struct Mesh(pub(crate) Arc<MeshBuffer>);

#[derive(Debug)]
pub(crate) struct MeshBuffer {
    /// Each holds the next run of triangles. There is one, unless the mesh outgrows a buffer.
    pub blocks: Arc<[Block]>,
    index_count: u32,
    casting_index_count: u32,
    pub solid: bool,
    /// It has no normals, so each pixel takes its triangle's.
    pub flat: bool,
    pub has_extra_uvs: bool,
    bounds: Bounds,
    /// The box of each run of `CHUNK` indices. Empty for a small, morphed or skinned mesh.
    chunk_bounds: Vec<Bounds>,
    /// For each joint, the bind-pose box of the vertices that it moves.
    joint_bounds: Vec<Bounds>,
    pub morph_bounds: Vec<Bounds>,
    /// Its morph targets and extra joints, if it has any.
    pub extras: Option<wgpu::BindGroup>,
    pub allocation: Allocation,
}

impl Mesh {
    /// The box around the vertices, before any morphing or skinning.
    pub fn bounds(&self) -> Bounds {
        self.0.bounds
    }
}

impl MeshBuffer {
    pub fn drawn_index_count(&self, is_shadow: bool) -> u32 {
        if is_shadow { self.casting_index_count } else { self.index_count }
    }

    /// How many joint matrices a draw must bring; zero for a rigid mesh.
    pub fn joint_count(&self) -> usize {
        self.joint_bounds.len()
    }

    /// A skinned vertex is a weighted mean of rigidly moved points, so it stays in their box.
    pub fn posed_bounds(&self, joints: &[Mat4], morph_weights: &[f32]) -> Bounds {
        let morphed = deform::morph_reach(&self.morph_bounds, morph_weights);
        if self.joint_bounds.is_empty() {
            return morphed(&self.bounds);
        }
        let used = self.joint_bounds.iter().zip(joints).filter(|(bounds, _)| !bounds.is_empty());
        used.map(|(bounds, joint)| morphed(bounds).transformed(joint))
            .fold(Bounds::EMPTY, Bounds::union)
    }

    /// Whether most of the joints that move the mesh turn it inside out.
    pub fn is_mirrored_by(&self, joints: &[Mat4]) -> bool {
        let used = self.joint_bounds.iter().zip(joints).filter(|(bounds, _)| !bounds.is_empty());
        let sign = |volume: f32| i32::from(volume > 0.0) - i32::from(volume < 0.0);
        used.map(|(_, joint)| sign(joint.determinant())).sum::<i32>() < 0
    }

    /// The blocks that hold a range of the mesh's indices, each with its share in its own page.
    pub fn locate(&self, range: Range<u32>) -> impl Iterator<Item = (&Block, Range<u32>)> {
        let mut first = 0;
        self.blocks.iter().filter_map(move |block| {
            let Range { start, end } = block.indices;
            let place = |index: u32| {
                block.page.first_index() + start + index.saturating_sub(first).min(end - start)
            };
            let share = place(range.start)..place(range.end);
            first += end - start;
            (!share.is_empty()).then_some((block, share))
        })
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
        let count = data.indices.len() as u64;
        fits("the mesh's number of indices", count, u32::MAX.into())?;
        let vertices = Vertices::pack(data);
        let mut extras = deform::pack(data);
        if !extras.is_empty() {
            let (limits, what) = (
                self.device.limits(),
                "the size in bytes of a mesh with morph targets or extra joints",
            );
            fits(what, 4 * extras.len() as u64, crate::gpu::largest_storage(&limits))?;
            fits(
                what,
                vertices.byte_count() as u64 + 4 * count,
                limits.max_buffer_size.min(u32::MAX.into()),
            )?;
        }
        let blocks = self.upload_blocks(&vertices, &data.indices);
        if let Some(first) = extras.first_mut() {
            *first = blocks[0].vertices.start;
        }
        let bytes = blocks.iter().map(|block| {
            (block.vertices.len() * vertices.stride() + block.indices.len() * size_of::<u32>())
                as u64
        });
        Ok(Mesh(Arc::new(MeshBuffer {
            allocation: self.allocate(bytes.sum::<u64>() + 4 * extras.len() as u64),
            extras: (!extras.is_empty()).then(|| self.extras(&extras)),
            morph_bounds: data.morph_targets.iter().map(MorphTarget::bounds).collect(),
            blocks,
            index_count: data.indices.len() as u32,
            casting_index_count: data.indices.len() as u32 - data.shadowless_indices,
            bounds: Bounds::around(data.positions.iter().copied().map(Vec3::from)),
            solid: data.solid,
            flat: data.normals.is_empty(),
            has_extra_uvs: vertices.has_extra_uvs(),
            chunk_bounds: chunk_bounds(data),
            joint_bounds: joint_bounds(data),
        })))
    }

    /// Splits a mesh that no one buffer can hold.
    fn upload_blocks(&self, vertices: &Vertices, indices: &[u32]) -> Arc<[Block]> {
        let upload = |vertices: &Vertices, indices: &[u32]| {
            let ([positions, shading, skin], [a, b, c]) = (&vertices.streams, vertices.strides);
            let strides = [a, b, c, size_of::<u32>()].map(|stride| stride as u64);
            let parts = [positions, shading, skin, cast_slice(indices)];
            self.arena.upload(&self.device, &self.queue, strides, parts)
        };
        let limit = self.device.limits().max_buffer_size.min(u32::MAX.into()) as usize;
        if vertices.byte_count() + size_of_val(indices) <= limit {
            return Arc::new([upload(vertices, indices)]);
        }
        // At worst each index has a vertex of its own.
        let triangles = limit / (3 * (vertices.stride() + size_of::<u32>()));
        let block = |indices: &[u32]| {
            let mut indices = indices.to_vec();
            upload(&vertices.select(&compact_indices(&mut indices)), &indices)
        };
        indices.chunks(3 * triangles).map(block).collect()
    }
}

fn chunk_bounds(data: &MeshData) -> Vec<Bounds> {
    if !data.joints.is_empty() || !data.morph_targets.is_empty() || data.indices.len() < 4 * CHUNK {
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
