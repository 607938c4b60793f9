//! The uniforms of one pass.

use bytemuck::{Pod, Zeroable};
use glam::{DMat3, DMat4};

use super::TILE;
use crate::View;
use crate::pool::Moment;

/// How many passes share one buffer of uniforms.
const SLOTS: u32 = 64;

/// `Frame` in `types.wgsl`, where the fields are explained.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Frame {
    pub clip_from_local: [f32; 16],
    pub local_from_clip: [f32; 16],
    pub world_from_view: [[f32; 4]; 3],
    pub camera: [f32; 3],
    pub count: u32,
    pub seconds: u32,
    pub fraction: f32,
    pub size: [u32; 2],
    pub tiles: [u32; 2],
    pub words: u32,
    pub sample: u32,
}

impl Frame {
    pub fn new(view: &View, sample: u32, now: f64, count: u32) -> Self {
        let world_from_view = view.view_from_world.as_dmat4().inverse();
        let rotation = DMat3::from_mat4(world_from_view);
        let clip_from_local = view.clip_from_view.as_dmat4() * DMat4::from_mat3(rotation.inverse());
        let Moment { seconds, fraction } = now.into();
        Self {
            clip_from_local: clip_from_local.as_mat4().to_cols_array(),
            local_from_clip: clip_from_local.inverse().as_mat4().to_cols_array(),
            world_from_view: [0, 1, 2].map(|axis| world_from_view.col(axis).as_vec4().into()),
            camera: world_from_view.w_axis.truncate().as_vec3().into(),
            sample,
            size: view.size.into(),
            tiles: view.size.to_array().map(|side| side.div_ceil(TILE)),
            seconds,
            fraction,
            count,
            words: count.div_ceil(u32::BITS),
        }
    }
}

/// A place for each pass's uniforms.
pub(super) struct FrameSlots {
    buffer: wgpu::Buffer,
    stride: u32,
    next: u32,
}

impl FrameSlots {
    pub fn new(device: &wgpu::Device) -> Self {
        let alignment = device.limits().min_uniform_buffer_offset_alignment;
        let stride = (size_of::<Frame>() as u32).next_multiple_of(alignment);
        let buffer = device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("decal frames"),
            size: u64::from(stride * SLOTS),
            usage: wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        Self { buffer, stride, next: 0 }
    }

    pub fn binding(&self) -> wgpu::BindingResource<'_> {
        let size = wgpu::BufferSize::new(size_of::<Frame>() as u64);
        wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer: &self.buffer, offset: 0, size })
    }

    pub fn has_room(&self) -> bool {
        self.next < SLOTS
    }

    /// Frees every slot. No pass may still read one.
    pub fn clear(&mut self) {
        self.next = 0;
    }

    /// Writes a frame, and returns its dynamic offset.
    pub fn push(&mut self, queue: &wgpu::Queue, frame: &Frame) -> u32 {
        let offset = self.next * self.stride;
        self.next += 1;
        queue.write_buffer(&self.buffer, offset.into(), bytemuck::bytes_of(frame));
        offset
    }
}
