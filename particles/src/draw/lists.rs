//! The kernels that build and sort the hardware path's list.

use wgpu::{BindGroup, Buffer, BufferUsages, ComputePipeline, ShaderStages};

use crate::codegen::list_shader;
use crate::gpu::{self, Layout, READ, UNIFORM, WORKGROUP, WRITE};

pub(super) struct ListKernels {
    pub layout: Layout,
    pub plan: ComputePipeline,
    pub scan: ComputePipeline,
    pub expand: ComputePipeline,
    view_layout: Layout,
    module: wgpu::ShaderModule,
}

impl ListKernels {
    pub fn new(device: &wgpu::Device, view_layout: &Layout) -> Self {
        let view_layout = view_layout.clone();
        let bindings = [UNIFORM, READ, READ, WRITE, WRITE, WRITE];
        let layout = gpu::layout(device, ShaderStages::COMPUTE, &bindings);
        let module = gpu::shader(device, "particle lists", &list_shader());
        let [plan, scan, expand] = ["plan", "scan", "expand"]
            .map(|name| gpu::kernel(device, &module, name, &[&view_layout, &layout]));
        Self { layout, plan, scan, expand, view_layout, module }
    }
}

pub(super) struct SortKernels {
    layout: Layout,
    make_keys: ComputePipeline,
    count_bytes: ComputePipeline,
    scatter: ComputePipeline,
}

/// One layer's room for sorting.
pub(super) struct SortMemory {
    pub buffers: [Buffer; 2],
    /// For each byte of the key.
    rounds: [BindGroup; 4],
    workgroups: u32,
}

impl SortKernels {
    pub fn new(device: &wgpu::Device, lists: &ListKernels) -> Self {
        let layout = gpu::layout(device, ShaderStages::COMPUTE, &[WRITE, WRITE, UNIFORM]);
        let [make_keys, count_bytes, scatter] =
            ["make_keys", "count_bytes", "scatter"].map(|name| {
                gpu::kernel(
                    device,
                    &lists.module,
                    name,
                    &[&lists.view_layout, &lists.layout, &layout],
                )
            });
        Self { layout, make_keys, count_bytes, scatter }
    }

    pub fn memory(&self, device: &wgpu::Device, particles: u64) -> SortMemory {
        // Each workgroup reads all the others' histograms, so their number stays small.
        let workgroups = particles.div_ceil(8 * u64::from(WORKGROUP)).min(256);
        let buffers = [16 * particles, 4 * u64::from(WORKGROUP) * workgroups]
            .map(|bytes| gpu::storage(device, "particle sort", bytes, BufferUsages::empty()));
        let rounds = [0u32, 1, 2, 3].map(|round| {
            let round = gpu::filled(device, "particle sort round", &[round; 4]);
            self.layout.bind_buffers(&[&buffers[0], &buffers[1], &round])
        });
        SortMemory { buffers, rounds, workgroups: workgroups as u32 }
    }

    /// The view and the layer's list are bound.
    pub fn record(&self, pass: &mut wgpu::ComputePass, memory: &SortMemory) {
        let keys = [(&self.make_keys, &memory.rounds[0])];
        let rounds =
            memory.rounds.iter().flat_map(|it| [(&self.count_bytes, it), (&self.scatter, it)]);
        for (kernel, round) in keys.into_iter().chain(rounds) {
            pass.set_pipeline(kernel);
            pass.set_bind_group(2, round, &[]);
            pass.dispatch_workgroups(memory.workgroups, 1, 1);
        }
    }
}
