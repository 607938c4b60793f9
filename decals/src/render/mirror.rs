//! The pool on the GPU, as each pass in flight has to see it.
//!
//! A copy that a recorded pass reads is never written. A change goes to another copy, which catches
//! up on the records that it has missed. So passes are right in any number and any order of
//! submission, and a steady game settles on one copy for each frame in flight.

use wgpu::{BindingResource, BufferUsages};

use super::Shared;
use super::bindings::{bind_group, buffer};
use super::frame::{Frame, FrameSlots};
use crate::in_flight::Readers;
use crate::pool::{Kind, Pool, Record};

/// Idle copies beyond this many are freed.
const SPARES: usize = 4;

/// The copies for one kind of pass.
pub(super) struct Mirrors {
    kind: Kind,
    copies: Vec<Mirror>,
}

struct Mirror {
    /// The pool's revision that it holds.
    revision: u64,
    readers: Readers,
    frames: FrameSlots,
    records: wgpu::Buffer,
    /// The decals' slots, from the bottom up.
    order: wgpu::Buffer,
    /// Those three, and the decals' textures.
    group: wgpu::BindGroup,
}

impl Mirrors {
    pub fn new(kind: Kind) -> Self {
        Self { kind, copies: Vec::new() }
    }

    /// How many decals this kind of pass draws.
    pub fn count(&self, pool: &mut Pool) -> u32 {
        pool.order(self.kind).len() as u32
    }

    /// Uploads what one pass in `encoder` reads. Returns its bind group and dynamic offset.
    pub fn upload(
        &mut self,
        shared: &Shared,
        encoder: &wgpu::CommandEncoder,
        pool: &mut Pool,
        frame: &Frame,
    ) -> (&wgpu::BindGroup, u32) {
        let index = self.choose(shared, pool.changes(self.kind).revision);
        let mirror = &mut self.copies[index];
        mirror.catch_up(&shared.queue, pool, self.kind);
        if !mirror.readers.any() {
            mirror.frames.clear();
        }
        mirror.readers.add(encoder);
        (&mirror.group, mirror.frames.push(&shared.queue, frame))
    }

    /// The newest copy that can serve a pass at `revision`.
    fn choose(&mut self, shared: &Shared, revision: u64) -> usize {
        self.copies.sort_unstable_by_key(|mirror| std::cmp::Reverse(mirror.revision));
        let mut idle = 0;
        self.copies.retain(|mirror| {
            mirror.readers.any() || {
                idle += 1;
                idle <= SPARES
            }
        });
        let serves = |mirror: &Mirror| {
            !mirror.readers.any() || (mirror.revision == revision && mirror.frames.has_room())
        };
        self.copies.iter().position(serves).unwrap_or_else(|| {
            self.copies.push(Mirror::new(shared));
            self.copies.len() - 1
        })
    }
}

impl Mirror {
    fn new(shared: &Shared) -> Self {
        let per_decal = |label, bytes: usize| {
            let size = bytes as u64 * u64::from(shared.capacity);
            buffer(&shared.device, label, size, BufferUsages::COPY_DST)
        };
        let records = per_decal("decal records", size_of::<Record>());
        let order = per_decal("decal order", size_of::<u32>());
        let frames = FrameSlots::new(&shared.device);
        let resources = [
            frames.binding(),
            records.as_entire_binding(),
            BindingResource::TextureView(&shared.maps.color),
            BindingResource::TextureView(&shared.maps.surface),
            BindingResource::Sampler(&shared.maps.sampler),
            order.as_entire_binding(),
        ];
        let group = bind_group(&shared.device, &shared.pipelines.common, resources);
        Self { revision: 0, readers: Readers::default(), frames, records, order, group }
    }

    fn catch_up(&mut self, queue: &wgpu::Queue, pool: &mut Pool, kind: Kind) {
        let changes = pool.changes(kind);
        let before = std::mem::replace(&mut self.revision, changes.revision);
        for run in changes.records_since(before) {
            let offset = (run.start * size_of::<Record>()) as u64;
            queue.write_buffer(&self.records, offset, bytemuck::cast_slice(&pool.records()[run]));
        }
        if changes.order > before {
            queue.write_buffer(&self.order, 0, bytemuck::cast_slice(pool.order(kind)));
        }
    }
}
