//! Makes the pipelines that draw a layer, on any thread.

use wgpu::{ComputePipeline, RenderPipeline};

use super::look::Destination;
use super::target::PipelineOptions;
use super::{Target, offscreen};
use crate::codegen::ShaderKind;
use crate::effect::{Blend, Geometry};
use crate::gpu::{self, Layout};
use crate::simulate::Plan;

#[derive(Clone)]
pub(crate) struct DrawCompiler {
    pub(super) device: wgpu::Device,
    pub target: Target,
    pub(super) cull_layouts: [Layout; 2],
    pub(super) draw_layouts: [Layout; 2],
    /// Takes the place of the first draw layout.
    pub(super) offscreen_layout: Layout,
}

impl DrawCompiler {
    pub(super) fn cull_kernel(&self, plan: &Plan, layer: usize) -> ComputePipeline {
        let module = self.module(plan, layer, ShaderKind::Cull);
        gpu::kernel(&self.device, &module, "cull", &self.cull_layouts.each_ref())
    }

    pub(super) fn pipeline(
        &self,
        plan: &Plan,
        layer: usize,
        destination: Destination,
    ) -> RenderPipeline {
        let (render, [view, own]) = (&plan.effect.layers[layer].render, &self.draw_layouts);
        let cull_mode = (render.geometry == Geometry::Mesh).then_some(wgpu::Face::Back);
        let module = self.module(plan, layer, destination.shader());
        match destination {
            Destination::Host => {
                let mut options =
                    PipelineOptions { depth_test: true, cull_mode, ..Default::default() };
                if render.blend == Blend::Opaque {
                    (options.depth_write, options.blend) = (true, wgpu::BlendState::REPLACE);
                }
                self.target.pipeline(&self.device, &module, &[view, own], options)
            }
            Destination::Offscreen => offscreen::pipeline(
                &self.device,
                &self.target,
                &module,
                &[&self.offscreen_layout, own],
                cull_mode,
            ),
        }
    }

    fn module(&self, plan: &Plan, layer: usize, kind: ShaderKind) -> wgpu::ShaderModule {
        let source = plan.shaders[layer].wgsl(&plan.effect, &plan.layout, kind);
        gpu::shader(&self.device, &plan.effect.layers[layer].name, &source)
    }
}
