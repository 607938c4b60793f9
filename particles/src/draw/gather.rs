//! A sorted layer that lies in several pools or parts is copied into one buffer for each view, since
//! one draw must reach all its particles.

use wgpu::{Buffer, BufferUsages};

use crate::error::{Result, within_limit};
use crate::gpu;
use crate::simulate::{Compiled, Memory};

/// The offset of `slots` in `Layer` in `layer.wgsl`.
const SLOTS_OFFSET: u64 = 12;
/// Slots run along z of a dispatch. This is WebGPU's default limit.
const MOST_SLOTS: u64 = 65_535;

/// One layer's buffers, laid out as in a pool's memory.
pub(super) struct Source {
    pub slots: u64,
    /// Of a slot.
    pub capacity: u32,
    pub uniform: Buffer,
    pub state: Buffer,
    pub particles: Buffer,
    pub scratch: Buffer,
    /// Empty if the buffers are a pool's own.
    copies: Vec<BufferCopy>,
}

struct BufferCopy {
    from: Buffer,
    to: Buffer,
    offset: u64,
    bytes: u64,
}

impl Source {
    pub fn new(
        device: &wgpu::Device,
        compiled: &Compiled,
        layer: usize,
        memories: &[&Memory],
    ) -> Self {
        let slots = memories.iter().map(|memory| memory.slots as u64).sum();
        let first = &memories[0].layers[layer];
        let capacity = first.capacity;
        if let [only] = memories {
            let [uniform, state, particles, scratch] =
                [&first.uniform, &only.state, &first.particles, &first.scratch].map(Buffer::clone);
            return Self {
                slots,
                capacity,
                uniform,
                state,
                particles,
                scratch,
                copies: Vec::new(),
            };
        }
        let [state_bytes, particle_bytes] = slot_bytes(compiled, layer);
        let scratch_bytes = 4 * u64::from(capacity);
        let label = "particles gathered";
        let [state, particles, scratch] = [state_bytes, particle_bytes, scratch_bytes]
            .map(|bytes| gpu::storage(device, label, slots * bytes, BufferUsages::empty()));
        let uniform = gpu::storage(device, label, first.uniform.size(), BufferUsages::UNIFORM);

        let mut copies = Vec::new();
        let mut copy = |from: &Buffer, to: &Buffer, offset, bytes| {
            copies.push(BufferCopy { from: from.clone(), to: to.clone(), offset, bytes });
        };
        copy(&first.uniform, &uniform, 0, first.uniform.size());
        copy(&gpu::filled(device, label, &[slots as u32]), &uniform, SLOTS_OFFSET, 4);
        let mut before = 0;
        for memory in memories {
            let (own, own_particles) = (memory.slots as u64, &memory.layers[layer].particles);
            copy(&memory.state, &state, before * state_bytes, own * state_bytes);
            copy(
                own_particles,
                &particles,
                before * particle_bytes,
                own_particles.size().min(own * particle_bytes),
            );
            before += own;
        }
        Self { slots, capacity, uniform, state, particles, scratch, copies }
    }

    pub fn gather(&self, encoder: &mut wgpu::CommandEncoder) {
        for BufferCopy { from, to, offset, bytes } in &self.copies {
            encoder.copy_buffer_to_buffer(from, 0, to, *offset, *bytes);
        }
    }

    /// Those that no pool counts.
    pub fn own_buffers(&self) -> impl Iterator<Item = &Buffer> {
        let buffers = [&self.uniform, &self.state, &self.particles, &self.scratch];
        buffers.into_iter().filter(|_| !self.copies.is_empty())
    }
}

/// Fails unless a layer of so many full pools can be gathered.
pub(super) fn check_room(
    device: &wgpu::Device,
    compiled: &Compiled,
    layer: usize,
    pools: usize,
) -> Result<()> {
    let limit = gpu::storage_limit(device);
    let [state_bytes, particle_bytes] = slot_bytes(compiled, layer);
    let parts = u64::from(compiled.layout.layers[layer].parts);
    let slots = ((limit / state_bytes.max(particle_bytes)).min(MOST_SLOTS) / parts) as usize;
    let most = (slots / compiled.max_slots).max(1) * compiled.max_slots;
    // The last pool has its first emitter.
    let emitters = (pools - 1) * compiled.max_slots + 1;
    let remedy = "The particles of a sorted layer must fit one buffer, from at most 65,535 emitters. \
        Lower its `capacity`, or raise the device's max_storage_buffer_binding_size and max_buffer_size";
    let place = format_args!("layers[{layer}].render.sort");
    within_limit(place, emitters as u64, most as u64, "emitters", remedy)
}

/// What one emitter takes of the state, and of a layer's particles.
fn slot_bytes(compiled: &Compiled, layer: usize) -> [u64; 2] {
    let layout = &compiled.layout;

    [(4 * layout.state_words * layout.layers.len()) as u64, layout.layers[layer].particle_bytes()]
}
