//! What the simulations of all effects share.

use wgpu::{BufferUsages, ComputePipeline, ShaderStages};

use super::scene::Scene;
use super::sleep::Watchers;
use super::{StepCompiler, recording};
use crate::codegen::upkeep_shader;
use crate::gpu::{self, Layout, READ, Transfers, UNIFORM, WRITE};

pub(crate) struct Simulator {
    pub device: wgpu::Device,
    pub transfers: Transfers,
    pub scene: Scene,
    pub compiler: StepCompiler,
    pub watchers: Watchers,
    pub(super) is_software: bool,
    /// What the largest buffer holds.
    pub(super) most_input_quads: usize,
    /// For the pools whose inputs are small.
    pub(super) shared_inputs: wgpu::Buffer,
    pub(super) layer_layout: Layout,
    pub(super) fill_pairs: ComputePipeline,
    pub(super) fill_rest: ComputePipeline,
    pub(super) rebase: ComputePipeline,
    pub(super) rebase_matrix: wgpu::Buffer,
    pub(super) rebase_group: wgpu::BindGroup,
}

impl Simulator {
    pub fn new(device: &wgpu::Device) -> Self {
        let layout = |bindings: &[_]| gpu::layout(device, ShaderStages::COMPUTE, bindings);
        let layer_layout =
            layout(&[UNIFORM, gpu::movable(READ), WRITE, WRITE, WRITE, WRITE, WRITE, READ]);
        let rebase_layout = layout(&[UNIFORM]);
        let module = gpu::shader(device, "particle upkeep", &upkeep_shader());
        let kernel = |name, groups: &[&Layout]| gpu::kernel(device, &module, name, groups);
        let scene = Scene::new(device);
        let rebase_matrix = gpu::storage(device, "particle rebase", 64, BufferUsages::UNIFORM);
        Self {
            device: device.clone(),
            transfers: Transfers::new(device),
            compiler: StepCompiler::new(device, [&layer_layout, &scene.layout].map(Layout::clone)),
            scene,
            watchers: Watchers::default(),
            is_software: gpu::is_software(device),
            most_input_quads: (gpu::storage_limit(device) / gpu::QUAD_BYTES) as usize,
            shared_inputs: recording::shared_inputs(device),
            fill_pairs: kernel("fill_pairs", &[&layer_layout]),
            fill_rest: kernel("fill_rest", &[&layer_layout]),
            rebase: kernel("rebase", &[&layer_layout, &rebase_layout]),
            rebase_group: rebase_layout.bind_buffers(&[&rebase_matrix]),
            rebase_matrix,
            layer_layout,
        }
    }
}
