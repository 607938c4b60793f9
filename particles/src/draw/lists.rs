//! The kernels that build and sort the hardware path's list.

use wgpu::{BindGroup, Buffer, BufferUsages, ComputePipeline, ShaderStages};

use crate::codegen::list_shader;
use crate::gpu::{self, Layout, READ, UNIFORM, WORKGROUP, WRITE};

/// `Marks` in `marks.wgsl`.
pub(super) struct Marks {
    pub buffer: Buffer,
    pub shares: u32,
    /// The offset of the slots that a view of some emitters shows.
    pub chosen_slots: u64,
}

impl Marks {
    pub fn new(device: &wgpu::Device, slots: u64, capacity: u32) -> Self {
        let words = slots * u64::from(capacity.div_ceil(32));
        let shares = words.div_ceil(WORKGROUP.into()).min(WORKGROUP.into());
        let chosen_slots = 4 * (2 + shares + words);
        let buffer =
            gpu::storage(device, "particle marks", chosen_slots + 4 * slots, BufferUsages::empty());
        Self { buffer, shares: shares as u32, chosen_slots }
    }
}

pub(super) struct ListKernels {
    pub layout: Layout,
    pub make_list: ComputePipeline,
    view_layout: Layout,
    module: wgpu::ShaderModule,
}

impl ListKernels {
    pub fn new(device: &wgpu::Device, view_layout: &Layout) -> Self {
        let view_layout = view_layout.clone();
        let bindings = [UNIFORM, READ, READ, WRITE, WRITE, WRITE];
        let layout = gpu::layout(device, ShaderStages::COMPUTE, &bindings);
        let module = gpu::shader(device, "particle lists", &list_shader());
        let make_list = gpu::kernel(device, &module, "make_list", &[&view_layout, &layout]);
        Self { layout, make_list, view_layout, module }
    }
}

pub(super) struct SortKernels {
    layout: Layout,
    make_keys: ComputePipeline,
    count_bytes: ComputePipeline,
    scatter: ComputePipeline,
    sort_alone: ComputePipeline,
}

/// One layer's room for sorting.
pub(super) struct SortMemory {
    pub buffers: [Buffer; 2],
    /// For each byte of the key.
    rounds: [BindGroup; 4],
}

impl SortKernels {
    pub fn new(device: &wgpu::Device, lists: &ListKernels) -> Self {
        let layout = gpu::layout(device, ShaderStages::COMPUTE, &[WRITE, WRITE, UNIFORM]);
        let [make_keys, count_bytes, scatter, sort_alone] =
            ["make_keys", "count_bytes", "scatter", "sort_alone"].map(|name| {
                gpu::kernel(
                    device,
                    &lists.module,
                    name,
                    &[&lists.view_layout, &lists.layout, &layout],
                )
            });
        Self { layout, make_keys, count_bytes, scatter, sort_alone }
    }

    pub fn memory(&self, device: &wgpu::Device, particles: u64) -> SortMemory {
        let workgroups = sort_groups(particles);
        let buffers = [16 * particles, 4 * u64::from(WORKGROUP) * workgroups]
            .map(|bytes| gpu::storage(device, "particle sort", bytes, BufferUsages::empty()));
        let rounds = [0u32, 1, 2, 3].map(|round| {
            let round = gpu::filled(device, "particle sort round", &[round; 4]);
            self.layout.bind_buffers(&[&buffers[0], &buffers[1], &round])
        });
        SortMemory { buffers, rounds }
    }

    /// The view and the layer's list are bound. The `expected` particles are no more than `memory` was made for.
    pub fn record(&self, pass: &mut wgpu::ComputePass, memory: &SortMemory, expected: u64) {
        let workgroups = sort_groups(expected) as u32;
        let mut dispatch = |kernel, round| {
            pass.set_pipeline(kernel);
            pass.set_bind_group(2, Some(round), &[]);
            pass.dispatch_workgroups(workgroups, 1, 1);
        };
        if workgroups == 1 {
            return dispatch(&self.sort_alone, &memory.rounds[0]);
        }
        dispatch(&self.make_keys, &memory.rounds[0]);
        for round in &memory.rounds {
            dispatch(&self.count_bytes, round);
            dispatch(&self.scatter, round);
        }
    }
}

/// Each workgroup reads all the others' histograms, so their number stays small.
fn sort_groups(particles: u64) -> u64 {
    particles.div_ceil(8 * u64::from(WORKGROUP)).clamp(1, 256)
}
