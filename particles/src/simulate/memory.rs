//! The buffers of one part of a pool. Only an effect that is too large for one buffer has several parts.

use wgpu::{BindGroup, Buffer, BufferUsages};

use super::recording::SHARED_WINDOW;
use super::{Compiled, Simulator};
use crate::gpu::{self, QUAD_BYTES};

/// Of `Layer` in `layer.wgsl`, before any numbers.
const HEAD_WORDS: usize = 16;

pub(crate) struct Memory {
    pub slots: usize,
    pub state: Buffer,
    pub layers: Vec<LayerMemory>,
    /// `None` while they fit their window of the shared buffer.
    pub(super) inputs: Option<Buffer>,
    /// For each layer.
    pub(super) groups: Vec<BindGroup>,
    /// The same, for taking children through the rest of a step.
    pub(super) catch_up_groups: Vec<BindGroup>,
    tallies: Buffer,
    events: Buffer,
}

pub(crate) struct LayerMemory {
    /// Of a slot. It is 0 in a part that has none of the layer.
    pub capacity: u32,
    /// `Layer` in `layer.wgsl`.
    pub uniform: Buffer,
    /// The same, with `catching_up` set.
    catch_up_uniform: Buffer,
    pub particles: Buffer,
    /// A word for each particle. A step lists deaths in it; between steps, drawing lists sprites.
    pub scratch: Buffer,
}

impl Memory {
    /// One for each part.
    pub(super) fn all(simulator: &Simulator, compiled: &Compiled, slots: usize) -> Vec<Self> {
        (0..compiled.layout.parts())
            .map(|part| Self::new(simulator, compiled, slots, part))
            .collect()
    }

    fn new(simulator: &Simulator, compiled: &Compiled, slots: usize, part: u32) -> Self {
        let (device, layout) = (&simulator.device, &compiled.layout);
        let per_slot = |label, bytes: u64| {
            gpu::storage(device, label, slots as u64 * bytes, BufferUsages::empty())
        };
        let layers = layout.layers.iter().enumerate().map(|(index, own)| {
            let (trail, capacity) = (own.storage.trail, own.capacity_in(part));
            let uniform = |catching_up: bool| {
                let head: [u32; HEAD_WORDS] = [
                    index as u32,
                    layout.layers.len() as u32,
                    capacity,
                    slots as u32,
                    own.particle_quads,
                    layout.record_quads as u32,
                    layout.state_words as u32,
                    own.colliders as u32,
                    own.storage.serial_quad.unwrap_or(0),
                    catching_up.into(),
                    trail.map_or(0, |it| it.first_quad),
                    trail.map_or(0, |it| it.quads_each),
                    own.storage.heading_quad.unwrap_or(0),
                    part,
                    own.parts,
                    0,
                ];
                [&head[..], &compiled.shaders[index].numbers].concat()
            };
            LayerMemory {
                capacity,
                uniform: gpu::filled(device, "particle layer", &uniform(false)),
                catch_up_uniform: gpu::filled(device, "particle layer", &uniform(true)),
                particles: per_slot(
                    "particles",
                    u64::from(capacity) * u64::from(own.particle_quads) * QUAD_BYTES,
                ),
                scratch: per_slot("particle scratch", u64::from(capacity) * 4),
            }
        });
        let mut memory = Self {
            slots,
            state: per_slot("particle state", state_bytes(compiled)),
            tallies: per_slot("particle tallies", state_bytes(compiled)),
            inputs: None,
            events: per_slot("particle events", layout.event_quads * QUAD_BYTES),
            layers: layers.collect(),
            groups: Vec::new(),
            catch_up_groups: Vec::new(),
        };
        memory.bind(simulator, compiled);
        memory
    }

    /// Takes over what outlasts a step from a smaller memory of the same effect.
    pub(super) fn copy_from(&self, encoder: &mut wgpu::CommandEncoder, old: &Self) {
        let particles =
            old.layers.iter().zip(&self.layers).map(|(a, b)| (&a.particles, &b.particles));
        for (from, to) in particles.chain([(&old.state, &self.state)]) {
            encoder.copy_buffer_to_buffer(from, 0, to, 0, from.size());
        }
    }

    /// The same for one slot, from any memory of the effect.
    pub(super) fn copy_slot(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        compiled: &Compiled,
        (old, from): (&Self, usize),
        to: usize,
    ) {
        let layers = old.layers.iter().zip(&self.layers).zip(&compiled.layout.layers);
        let particles =
            layers.map(|((a, b), own)| (&a.particles, &b.particles, own.particle_bytes()));
        for (source, target, bytes) in
            particles.chain([(&old.state, &self.state, state_bytes(compiled))])
        {
            encoder.copy_buffer_to_buffer(
                source,
                from as u64 * bytes,
                target,
                to as u64 * bytes,
                bytes,
            );
        }
    }

    /// After a change to the numbers of an editable effect.
    pub(super) fn upload_numbers(
        &self,
        simulator: &Simulator,
        compiled: &Compiled,
        encoder: &mut wgpu::CommandEncoder,
    ) {
        for (layer, shaders) in
            self.layers.iter().zip(&compiled.shaders).filter(|it| !it.1.numbers.is_empty())
        {
            for uniform in [&layer.uniform, &layer.catch_up_uniform] {
                simulator.transfers.upload_at(
                    encoder,
                    uniform,
                    4 * HEAD_WORDS as u64,
                    bytemuck::cast_slice(&shaders.numbers),
                );
            }
        }
    }

    /// Ends a slot's particles and zeroes its counters.
    pub(super) fn clear_slot(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        compiled: &Compiled,
        slot: usize,
    ) {
        let bytes = state_bytes(compiled);
        encoder.clear_buffer(&self.state, slot as u64 * bytes, Some(bytes));
    }

    pub(super) fn reserve_inputs(
        &mut self,
        simulator: &Simulator,
        compiled: &Compiled,
        bytes: u64,
    ) {
        if bytes > self.inputs.as_ref().map_or(SHARED_WINDOW, Buffer::size) {
            let device = &simulator.device;
            let bytes = bytes.next_power_of_two().min(gpu::storage_limit(device) & !15);
            self.inputs =
                Some(gpu::storage(device, "particle inputs", bytes, BufferUsages::empty()));
            self.bind(simulator, compiled);
        }
    }

    /// Every buffer that the pool holds, for counting its memory.
    pub fn buffers(&self) -> impl Iterator<Item = &Buffer> {
        (self.layers.iter())
            .flat_map(|layer| {
                [&layer.uniform, &layer.catch_up_uniform, &layer.particles, &layer.scratch]
            })
            .chain([&self.state, &self.tallies, &self.events])
            .chain(&self.inputs)
    }

    fn bind(&mut self, simulator: &Simulator, compiled: &Compiled) {
        let group = |layer: &LayerMemory, uniform: &Buffer| {
            let inputs = match &self.inputs {
                Some(own) => own.as_entire_binding(),
                None => gpu::window(&simulator.shared_inputs, SHARED_WINDOW),
            };
            let rest = [
                &self.state,
                &self.tallies,
                &layer.particles,
                &layer.scratch,
                &self.events,
                &compiled.tables.buffer,
            ];
            let first = [uniform.as_entire_binding(), inputs];
            simulator
                .layer_layout
                .bind(first.into_iter().chain(rest.map(Buffer::as_entire_binding)))
        };
        (self.groups, self.catch_up_groups) = (self.layers.iter())
            .map(|layer| (group(layer, &layer.uniform), group(layer, &layer.catch_up_uniform)))
            .unzip();
    }
}

fn state_bytes(compiled: &Compiled) -> u64 {
    (4 * compiled.layout.state_words * compiled.layers.len()) as u64
}
