//! What the simulations of all effects share.

use wgpu::{BufferUsages, ComputePipeline, ShaderStages};

use super::scene::Scene;
use super::sleep::Watchers;
use crate::codegen::upkeep_shader;
use crate::gpu::{self, Layout, READ, Transfers, UNIFORM, WRITE};

pub(crate) struct Simulator {
    pub device: wgpu::Device,
    pub transfers: Transfers,
    pub scene: Scene,
    pub watchers: Watchers,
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
        let layer_layout = layout(&[UNIFORM, READ, WRITE, WRITE, WRITE, WRITE, WRITE, READ]);
        let rebase_layout = layout(&[UNIFORM]);
        let module = gpu::shader(device, "particle upkeep", &upkeep_shader());
        let kernel = |name, groups: &[&Layout]| gpu::kernel(device, &module, name, groups);
        let rebase_matrix = gpu::storage(device, "particle rebase", 64, BufferUsages::UNIFORM);
        Self {
            device: device.clone(),
            transfers: Transfers::new(device),
            scene: Scene::new(device),
            watchers: Watchers::default(),
            fill_pairs: kernel("fill_pairs", &[&layer_layout]),
            fill_rest: kernel("fill_rest", &[&layer_layout]),
            rebase: kernel("rebase", &[&layer_layout, &rebase_layout]),
            rebase_group: rebase_layout.bind_buffers(&[&rebase_matrix]),
            rebase_matrix,
            layer_layout,
        }
    }
}
