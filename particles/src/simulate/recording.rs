//! The dispatches of all pools' steps, held back so that they share one upload and one pass.
//!
//! With many effects, a copy and a pass for each would cost several times their dispatches.

use wgpu::{BindGroup, Buffer, BufferUsages, CommandEncoder, ComputePipeline, QuerySet};

use super::Simulator;
use crate::gpu;

/// The most bytes of inputs that a pool puts in the shared buffer. A larger one has its own.
pub(super) const SHARED_WINDOW: u64 = 16 << 10;
const SHARED_BYTES: u64 = 512 << 10;
/// Any device can start a binding at a multiple of this.
const ALIGNMENT: usize = 256;

pub(super) fn shared_inputs(device: &wgpu::Device) -> Buffer {
    gpu::storage(device, "particle inputs", SHARED_BYTES, BufferUsages::empty())
}

pub(super) struct Dispatch {
    pub kernel: ComputePipeline,
    /// Bind group 0, and the offset of its inputs.
    pub own: (BindGroup, u32),
    /// Bind group 2.
    pub textures: Option<BindGroup>,
    pub groups: u32,
    pub slots: u32,
    /// The layer whose two timestamps are written around it.
    pub timed: Option<(QuerySet, usize)>,
}

pub(crate) struct Recording<'a> {
    pub simulator: &'a Simulator,
    /// What is recorded here comes before whatever is being held back.
    pub encoder: &'a mut CommandEncoder,
    inputs: Vec<u8>,
    dispatches: Vec<Dispatch>,
}

impl<'a> Recording<'a> {
    pub fn new(simulator: &'a Simulator, encoder: &'a mut CommandEncoder) -> Self {
        Self { simulator, encoder, inputs: Vec::new(), dispatches: Vec::new() }
    }

    /// Puts a step's inputs in a pool's `own` buffer, or else in the shared one. Gives their offset.
    pub(super) fn upload(&mut self, own: Option<&Buffer>, bytes: &[u8]) -> u32 {
        if own.is_some() || (self.inputs.len() + ALIGNMENT) as u64 + SHARED_WINDOW > SHARED_BYTES {
            self.flush();
        }
        if let Some(own) = own {
            self.simulator.transfers.upload(self.encoder, own, bytes);
            return 0;
        }
        let offset = self.inputs.len().next_multiple_of(ALIGNMENT);
        self.inputs.resize(offset, 0);
        self.inputs.extend(bytes);
        offset as u32
    }

    pub(super) fn push(&mut self, dispatch: Dispatch) {
        self.dispatches.push(dispatch);
    }

    /// Records all that has been held back.
    pub fn flush(&mut self) {
        let Simulator { transfers, shared_inputs, scene, .. } = self.simulator;
        if !self.inputs.is_empty() {
            transfers.upload(self.encoder, shared_inputs, &self.inputs);
        }
        for together in self.dispatches.chunk_by(|a, b| a.timed.is_none() && b.timed.is_none()) {
            let mut pass = match &together[0].timed {
                Some((queries, layer)) => timed_pass(self.encoder, queries, *layer),
                None => gpu::compute_pass(self.encoder, "particle step"),
            };
            pass.set_bind_group(1, &scene.group, &[]);
            for Dispatch { kernel, own, textures, groups, slots, .. } in together {
                pass.set_pipeline(kernel);
                pass.set_bind_group(0, &own.0, &[own.1]);
                if let Some(textures) = textures {
                    pass.set_bind_group(2, textures, &[]);
                }
                pass.dispatch_workgroups(*groups, 1, *slots);
            }
        }
        self.inputs.clear();
        self.dispatches.clear();
    }
}

/// It writes the two timestamps of a layer.
pub(crate) fn timed_pass<'a>(
    encoder: &'a mut CommandEncoder,
    queries: &QuerySet,
    layer: usize,
) -> wgpu::ComputePass<'a> {
    encoder.begin_compute_pass(&wgpu::ComputePassDescriptor {
        label: Some("particle layer"),
        timestamp_writes: Some(wgpu::ComputePassTimestampWrites {
            query_set: queries,
            beginning_of_pass_write_index: Some(2 * layer as u32),
            end_of_pass_write_index: Some(2 * layer as u32 + 1),
        }),
    })
}
