//! Vertices as the GPU reads them.

use std::f32::consts::TAU;

use bytemuck::{Pod, Zeroable, bytes_of, cast_slice};
use glam::{Vec3, Vec4};
use wgpu::{VertexAttribute, VertexFormat};

use super::MeshData;
use crate::gpu;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Shading {
    normal: [i16; 3],
    /// See [`pack_tangent`].
    tangent: i16,
    uvs: [[f32; 2]; 2],
    color: [u16; 4],
}

/// Follows each vertex's [`Shading`], in the few meshes that have them.
type ExtraUvs = [[f32; 2]; 3];

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Skin {
    joints: [u16; 4],
    weights: [f32; 4],
}

/// Positions, shading and skin. Positions stand apart, so that shadow passes fetch nothing else.
pub(crate) fn vertex_streams(
    has_extra_uvs: bool,
) -> [Option<wgpu::VertexBufferLayout<'static>>; 3] {
    const fn shading(extra_uvs: usize) -> [VertexAttribute; 5] {
        let [normal, uvs, color] =
            wgpu::vertex_attr_array![1 => Snorm16x4, 2 => Float32x4, 3 => Unorm16x4];
        let offset = extra_uvs as u64;
        let pair = VertexAttribute { format: VertexFormat::Float32x4, offset, shader_location: 6 };
        let last = VertexAttribute {
            format: VertexFormat::Float32x2,
            offset: offset + 16,
            shader_location: 7,
        };
        [normal, uvs, color, pair, last]
    }
    const POSITION: [VertexAttribute; 1] = wgpu::vertex_attr_array![0 => Float32x3];
    const SKIN: [VertexAttribute; 2] = wgpu::vertex_attr_array![4 => Uint16x4, 5 => Float32x4];
    let shading = if has_extra_uvs {
        gpu::vertex_stream::<(Shading, ExtraUvs)>(&const { shading(size_of::<Shading>()) })
    } else {
        // The shader's inputs for the extra sets go unread, but must lie inside the vertex.
        gpu::vertex_stream::<Shading>(&const { shading(0) })
    };
    [gpu::vertex_stream::<Vec3>(&POSITION), shading, gpu::vertex_stream::<Skin>(&SKIN)]
}

/// A mesh's three streams. One that is not used is empty, and has a stride of 0.
pub(super) struct Vertices {
    pub streams: [Vec<u8>; 3],
    pub strides: [usize; 3],
}

impl Vertices {
    pub fn pack(data: &MeshData) -> Self {
        let count = data.positions.len();
        let has_extra_uvs = data.extra_uvs.iter().any(|set| !set.is_empty());
        let stride = size_of::<Shading>() + usize::from(has_extra_uvs) * size_of::<ExtraUvs>();
        let mut shadings = Vec::with_capacity(count * stride);
        for vertex in 0..count {
            shadings.extend_from_slice(bytes_of(&shading(data, vertex)));
            if has_extra_uvs {
                let extra: ExtraUvs = data.extra_uvs.each_ref().map(|set| uv(set, vertex));
                shadings.extend_from_slice(bytes_of(&extra));
            }
        }
        let mut skins = Vec::with_capacity(data.joints.len() * size_of::<Skin>());
        for vertex in 0..data.joints.len() {
            skins.extend_from_slice(bytes_of(&skin(data, vertex)));
        }
        let streams = [cast_slice(&data.positions).to_vec(), shadings, skins];
        Self { strides: streams.each_ref().map(|stream| stream.len() / count), streams }
    }

    /// These vertices alone, in this order.
    pub fn select(&self, vertices: &[u32]) -> Self {
        let streams = std::array::from_fn(|slot| {
            let (stream, stride) = (&self.streams[slot], self.strides[slot]);
            let mut selected = Vec::with_capacity(vertices.len() * stride);
            for &vertex in vertices {
                selected.extend_from_slice(&stream[vertex as usize * stride..][..stride]);
            }
            selected
        });
        Self { streams, strides: self.strides }
    }

    /// The bytes of one vertex, over all streams.
    pub fn stride(&self) -> usize {
        self.strides.iter().sum()
    }

    pub fn byte_count(&self) -> usize {
        self.streams.iter().map(Vec::len).sum()
    }

    pub fn has_extra_uvs(&self) -> bool {
        self.strides[1] > size_of::<Shading>()
    }
}

fn uv(set: &[[f32; 2]], vertex: usize) -> [f32; 2] {
    set.get(vertex).copied().unwrap_or_default()
}

fn shading(data: &MeshData, vertex: usize) -> Shading {
    let given = data.normals.get(vertex).copied().map(Vec3::from);
    let normal = given.unwrap_or(Vec3::Y).normalize_or(Vec3::Y) * 32767.0;
    let normal = [normal.x as i16, normal.y as i16, normal.z as i16];
    let tangent = given.and(data.tangents.get(vertex));
    let color = data.colors.get(vertex).unwrap_or(&[1.0; 4]);
    Shading {
        normal,
        tangent: tangent.map_or(0, |&tangent| pack_tangent(normal, tangent.into())),
        uvs: [uv(&data.uvs, vertex), uv(&data.second_uvs, vertex)],
        color: color.map(|channel| (channel * 65535.0 + 0.5) as u16),
    }
}

/// A tangent's angle about the normal, from 1 to 32,767, with the bitangent's sign; 0 for none.
///
/// The angle is measured in the twin of the shader's `basis_around`. That basis jumps where z
/// changes sign, so it is built from the rounded normal, which is what the shader sees.
fn pack_tangent(normal: [i16; 3], tangent: Vec4) -> i16 {
    let Vec3 { x, y, z } = Vec3::from(normal.map(f32::from)).normalize();
    let side = if z >= 0.0 { 1.0 } else { -1.0 };
    let a = -1.0 / (side + z);
    let along =
        tangent.truncate().dot(Vec3::new(1.0 + side * x * x * a, side * x * y * a, -side * x));
    let across = tangent.truncate().dot(Vec3::new(x * y * a, side + y * y * a, -y));
    if along.hypot(across) < 1e-6 {
        return 0;
    }
    let turns = (across.atan2(along) / TAU).rem_euclid(1.0);
    (1.0 + (turns * 32766.0).round()).copysign(tangent.w) as i16
}

fn skin(data: &MeshData, vertex: usize) -> Skin {
    let mut skin = Skin::zeroed();
    for (slot, (joint, weight)) in data.influences(vertex).take(4).enumerate() {
        (skin.joints[slot], skin.weights[slot]) = (joint as u16, weight);
    }
    skin
}
