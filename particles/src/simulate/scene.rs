//! What the particles of all effects collide with: bind group 1 of a step.

use wgpu::{BindGroup, BindingResource, Buffer, ShaderStages, TextureView};

use super::depth::SceneDepth;
use super::ground::Ground;
use crate::gpu::{self, Layout, READ, Transfers};

pub(crate) struct Scene {
    pub ground: Ground,
    pub depth: SceneDepth,
    pub(super) layout: Layout,
    pub(super) group: BindGroup,
    /// What the group holds.
    bound: (Buffer, TextureView),
}

impl Scene {
    pub(super) fn new(device: &wgpu::Device) -> Self {
        let depth =
            gpu::texture_binding(wgpu::TextureSampleType::Float { filterable: false }, false);
        let layout = gpu::layout(device, ShaderStages::COMPUTE, &[READ, depth]);
        let (ground, depth) = (Ground::new(device), SceneDepth::new(device));
        let bound = (ground.buffer.clone(), depth.copy.clone());
        Self { group: bind(&layout, &bound), ground, depth, layout, bound }
    }

    /// Makes it ready for a step.
    pub fn update(&mut self, transfers: &Transfers, encoder: &mut wgpu::CommandEncoder) {
        self.ground.upload(transfers, encoder);
        if self.bound.0 != self.ground.buffer || self.bound.1 != self.depth.copy {
            self.bound = (self.ground.buffer.clone(), self.depth.copy.clone());
            self.group = bind(&self.layout, &self.bound);
        }
    }
}

fn bind(layout: &Layout, (ground, depth): &(Buffer, TextureView)) -> BindGroup {
    layout.bind([ground.as_entire_binding(), BindingResource::TextureView(depth)])
}
