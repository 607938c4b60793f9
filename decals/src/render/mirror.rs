//! One pass's copy of the pool on the GPU.
//!
//! Writes to the queue all land before a submit's first pass. With one copy between them, a decal
//! inserted after the lit pass was recorded would change what that pass draws.

use wgpu::{BindingResource, BufferUsages};

use super::Shared;
use super::bindings::{bind_group, buffer};
use crate::pool::{Kind, Pool, Record};
use crate::texture::Textures;

pub(super) struct Mirror {
    kind: Kind,
    records: wgpu::Buffer,
    /// Where this pass's part of the drawing order begins.
    first: u32,
    /// The frame, the records and the decals' textures.
    pub group: wgpu::BindGroup,
}

impl Mirror {
    pub fn new(shared: &Shared, textures: &Textures, kind: Kind) -> Self {
        let bytes = size_of::<Record>() as u64 * u64::from(shared.capacity);
        let records = buffer(&shared.device, "decal records", bytes, BufferUsages::COPY_DST);
        let resources = [
            shared.frames.binding(),
            records.as_entire_binding(),
            BindingResource::TextureView(&textures.color),
            BindingResource::TextureView(&textures.surface),
            BindingResource::Sampler(&textures.sampler),
        ];
        let group = bind_group(&shared.device, &shared.pipelines.common, resources);
        Self { kind, records, first: kind as u32 * shared.capacity, group }
    }

    /// Writes what has changed, and returns where the pass's decals are in the drawing order.
    pub fn upload(&self, shared: &Shared, pool: &mut Pool) -> std::ops::Range<u32> {
        pool.changed_records(self.kind, |first, records| {
            let offset = (first * size_of::<Record>()) as u64;
            shared.queue.write_buffer(&self.records, offset, bytemuck::cast_slice(records));
        });
        let (slots, changed) = pool.order(self.kind);
        if changed {
            let offset = 4 * u64::from(self.first);
            shared.queue.write_buffer(&shared.order, offset, bytemuck::cast_slice(slots));
        }
        self.first..self.first + slots.len() as u32
    }
}
