//! Reading a layer's particles back, for tests and tools.

use std::sync::{Arc, Mutex, PoisonError};

use glam::{Vec3, Vec4};
use wgpu::{BufferUsages, ShaderStages};

use super::{Compiled, Memory, Simulator};
use crate::codegen::snapshot_shader;
use crate::gpu::{self, Download, Layout, READ, UNIFORM, WORKGROUP, WRITE};

/// The words of `Row` in `snapshot.wgsl`.
const ROW_WORDS: usize = 20;
const STATUS: usize = 15;
const PAST_THE_END: u32 = 0;
const LIVE: u32 = 1;
/// 80 MiB of rows.
const MOST_ROWS_IN_RUN: u64 = 1 << 20;

/// A live particle, with the values that it would be drawn with before light and fog.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Particle {
    /// In the world.
    pub position: Vec3,
    /// For one stuck to the heightmap, its unit impact direction; for a settled one, the way into the surface.
    pub velocity: Vec3,
    /// Seconds since its birth.
    pub age: f32,
    /// The age at which it dies.
    pub lifetime: f32,
    /// In metres.
    pub size: f32,
    /// The height, as a multiple of what `size` gives it.
    pub aspect: f32,
    /// In radians.
    pub rotation: f32,
    /// Linear RGBA.
    pub color: Vec4,
    /// Whether a collider holds it.
    pub stuck: bool,
}

/// The particles of one layer, on their way from the GPU.
#[derive(Debug)]
pub struct Snapshot {
    runs: Arc<Mutex<Vec<Option<Vec<Particle>>>>>,
}

pub(super) struct SnapshotKernel {
    layout: Layout,
    pipeline: wgpu::ComputePipeline,
}

impl Snapshot {
    /// The particles, in no fixed order, once the host has submitted and then polled the device
    /// after the GPU finished. `None` until then.
    pub fn particles(&self) -> Option<Vec<Particle>> {
        let runs = self.runs.lock().unwrap_or_else(PoisonError::into_inner);
        Some(runs.iter().map(Option::as_deref).collect::<Option<Vec<_>>>()?.concat())
    }

    pub(crate) fn request(
        simulator: &Simulator,
        compiled: &Compiled,
        memories: &[Memory],
        encoder: &mut wgpu::CommandEncoder,
        slot: usize,
        layer: usize,
    ) -> Self {
        let device = &simulator.device;
        let kernel = compiled.layers[layer].snapshot.get_or_init(|| {
            let layout = gpu::layout(device, ShaderStages::COMPUTE, &[UNIFORM, READ, READ, WRITE]);
            let source = snapshot_shader(&compiled.effect, &compiled.layout, layer);
            let module = gpu::shader(device, "particle snapshot", &source);
            SnapshotKernel {
                pipeline: gpu::kernel(device, &module, "snapshot", &[&layout]),
                layout,
            }
        });
        let rows_in_run =
            (gpu::storage_limit(device) / (4 * ROW_WORDS as u64)).min(MOST_ROWS_IN_RUN) as u32;
        let starts = memories.iter().flat_map(|memory| {
            let firsts = (0..memory.layers[layer].capacity).step_by(rows_in_run as usize);
            firsts.map(move |first| (memory, first))
        });
        let runs = Arc::new(Mutex::new(vec![None; starts.clone().count()]));
        for (run, (memory, first)) in starts.enumerate() {
            let capacity = memory.layers[layer].capacity;
            let count = (capacity - first).min(rows_in_run);
            let bytes = u64::from(count) * 4 * ROW_WORDS as u64;
            let rows = gpu::storage(device, "particle snapshot", bytes, BufferUsages::empty());
            let alive_word = compiled.layout.state_word(slot, layer) as u32;
            let place = [alive_word, slot as u32 * capacity, first, 0];
            let place = gpu::filled(device, "particle snapshot", &place);
            let buffers = [&place, &memory.state, &memory.layers[layer].particles, &rows];

            let mut pass = gpu::compute_pass(encoder, "particle snapshot");
            pass.set_pipeline(&kernel.pipeline);
            pass.set_bind_group(0, &kernel.layout.bind_buffers(&buffers), &[]);
            pass.dispatch_workgroups(count.div_ceil(WORKGROUP), 1, 1);
            drop(pass);

            let runs = runs.clone();
            let receive = Box::new(move |bytes: &[u8]| {
                let rows = bytes.chunks_exact(4 * ROW_WORDS).map(bytemuck::pod_read_unaligned);
                let rows =
                    rows.take_while(|row: &[f32; ROW_WORDS]| row[STATUS].to_bits() != PAST_THE_END);
                let particles = rows.filter_map(from_row).collect();
                runs.lock().unwrap_or_else(PoisonError::into_inner)[run] = Some(particles);
            });
            simulator.transfers.download(encoder, vec![Download { sources: vec![rows], receive }]);
        }
        Self { runs }
    }
}

fn from_row(row: [f32; ROW_WORDS]) -> Option<Particle> {
    let [.., size, rotation, stuck, status, aspect, _, _, _] = row;
    (status.to_bits() == LIVE).then(|| Particle {
        position: Vec3::from_slice(&row),
        age: row[3],
        velocity: Vec3::from_slice(&row[4..]),
        lifetime: row[7],
        color: Vec4::from_slice(&row[8..]),
        size,
        aspect,
        rotation,
        stuck: stuck.to_bits() != 0,
    })
}
