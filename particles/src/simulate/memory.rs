//! A pool's buffers.

use wgpu::{BindGroup, Buffer, BufferUsages};

use super::{Compiled, Simulator};
use crate::gpu::{self, QUAD_BYTES};

/// Of `Layer` in `layer.wgsl`, before any numbers.
const HEAD_WORDS: usize = 16;

pub(crate) struct Memory {
    pub slots: usize,
    pub state: Buffer,
    pub layers: Vec<LayerMemory>,
    pub(super) inputs: Buffer,
    /// For each layer.
    pub(super) groups: Vec<BindGroup>,
    /// The same, for taking children through the rest of a step.
    pub(super) catch_up_groups: Vec<BindGroup>,
    tallies: Buffer,
    events: Buffer,
}

pub(crate) struct LayerMemory {
    /// `Layer` in `layer.wgsl`.
    pub uniform: Buffer,
    /// The same, with `catching_up` set.
    catch_up_uniform: Buffer,
    pub particles: Buffer,
    /// A word for each particle. A step lists deaths in it; between steps, drawing lists sprites.
    pub scratch: Buffer,
}

impl Memory {
    pub(super) fn new(simulator: &Simulator, compiled: &Compiled, slots: usize) -> Self {
        let (device, layout) = (&simulator.device, &compiled.layout);
        let per_slot = |label, bytes: u64| {
            gpu::storage(device, label, slots as u64 * bytes, BufferUsages::empty())
        };
        let layers = compiled.effect.layers.iter().zip(&layout.layers).enumerate();
        let layers = layers.map(|(index, (layer, own))| {
            let trail = own.storage.trail;
            let uniform = |catching_up: bool| {
                let head: [u32; HEAD_WORDS] = [
                    index as u32,
                    layout.layers.len() as u32,
                    layer.capacity,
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
                    0,
                    0,
                    0,
                ];
                [&head[..], &compiled.shaders[index].numbers].concat()
            };
            let capacity = u64::from(layer.capacity);
            LayerMemory {
                uniform: gpu::filled(device, "particle layer", &uniform(false)),
                catch_up_uniform: gpu::filled(device, "particle layer", &uniform(true)),
                particles: per_slot(
                    "particles",
                    capacity * u64::from(own.particle_quads) * QUAD_BYTES,
                ),
                scratch: per_slot("particle scratch", capacity * 4),
            }
        });
        let mut memory = Self {
            slots,
            state: per_slot("particle state", state_bytes(compiled)),
            tallies: per_slot("particle tallies", state_bytes(compiled)),
            inputs: per_slot("particle inputs", layout.record_quads as u64 * QUAD_BYTES),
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
        if bytes > self.inputs.size() {
            let device = &simulator.device;
            let bytes = bytes.next_power_of_two().min(gpu::storage_limit(device) & !15);
            self.inputs = gpu::storage(device, "particle inputs", bytes, BufferUsages::empty());
            self.bind(simulator, compiled);
        }
    }

    /// Every buffer that the pool holds, for counting its memory.
    pub fn buffers(&self) -> impl Iterator<Item = &Buffer> {
        (self.layers.iter())
            .flat_map(|layer| {
                [&layer.uniform, &layer.catch_up_uniform, &layer.particles, &layer.scratch]
            })
            .chain([&self.state, &self.tallies, &self.inputs, &self.events])
    }

    fn bind(&mut self, simulator: &Simulator, compiled: &Compiled) {
        let group = |layer: &LayerMemory, uniform: &Buffer| {
            simulator.layer_layout.bind_buffers(&[
                uniform,
                &self.inputs,
                &self.state,
                &self.tallies,
                &layer.particles,
                &layer.scratch,
                &self.events,
                &compiled.tables.buffer,
            ])
        };
        (self.groups, self.catch_up_groups) = (self.layers.iter())
            .map(|layer| (group(layer, &layer.uniform), group(layer, &layer.catch_up_uniform)))
            .unzip();
    }
}

fn state_bytes(compiled: &Compiled) -> u64 {
    (4 * compiled.layout.state_words * compiled.layers.len()) as u64
}
