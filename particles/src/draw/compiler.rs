//! Makes the pipelines that draw a layer, on any thread.

use std::sync::Arc;

use wgpu::{ComputePipeline, RenderPipeline};

use super::look::Destination;
use super::target::PipelineOptions;
use super::{Target, offscreen};
use crate::codegen::ShaderKind;
use crate::effect::{Blend, Geometry};
use crate::gpu::{self, Cache, Layout};
use crate::simulate::Plan;

#[derive(Clone)]
pub(crate) struct DrawCompiler {
    pub(super) device: wgpu::Device,
    pub target: Target,
    /// Of its painter.
    pub(super) index: usize,
    pub(super) cull_layouts: [Layout; 2],
    pub(super) short_list_layouts: [Layout; 2],
    pub(super) draw_layouts: [Layout; 2],
    /// Takes the place of the first draw layout.
    pub(super) offscreen_layout: Layout,
    pub(super) known_kernels: Cache<Vec<ComputePipeline>>,
    pub(super) known_draws: Cache<RenderPipeline>,
}

impl DrawCompiler {
    /// In the order in which they run.
    pub(super) fn kernels(
        &self,
        plan: &Plan,
        layer: usize,
        kind: ShaderKind,
    ) -> Arc<Vec<ComputePipeline>> {
        let (names, layouts): (&[_], _) = match kind {
            ShaderKind::ShortList => (&["make_short_list"], &self.short_list_layouts),
            ShaderKind::Bins => (&["splat_bins"], &self.cull_layouts),
            ShaderKind::Stack => (&["lay_sheets", "blend_sheets"], &self.cull_layouts),
            _ => (&["cull"], &self.cull_layouts),
        };
        self.known_kernels.get_or_compile(plan.shaders[layer].key(kind), || {
            let module = self.module(plan, layer, kind);
            let kernel =
                |name: &&str| gpu::kernel(&self.device, &module, name, &layouts.each_ref());
            names.iter().map(kernel).collect()
        })
    }

    pub(super) fn pipeline(
        &self,
        plan: &Plan,
        layer: usize,
        destination: Destination,
    ) -> Arc<RenderPipeline> {
        let key = plan.shaders[layer].key(destination.shader());
        self.known_draws.get_or_compile(key, || self.compile_pipeline(plan, layer, destination))
    }

    fn compile_pipeline(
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
        let source = plan.shaders[layer].wgsl_for(&plan.effect, &plan.layout, kind, self.target);
        gpu::shader(&self.device, &plan.effect.layers[layer].name, &source)
    }
}
