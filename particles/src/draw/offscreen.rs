//! The picture into which every run but the last is flattened.
//!
//! Blending any number of layers over a background `x` gives `light + transmittance · x`, so the
//! picture holds those two. A target that clips at 1 does so after each blend, which makes the result
//! `min(ceiling, light + transmittance · x)`. The ceiling is what the layers make of white.

use std::sync::OnceLock;

use glam::UVec2;
use wgpu::{BindGroup, BlendComponent, BlendFactor, BlendState, RenderPipeline};
use wgpu::{TextureFormat, TextureView};

use super::Target;
use super::frame::{Draw, Vertices};
use super::target::{PipelineOptions, render_pipeline};
use crate::codegen::VIEW;
use crate::gpu::{self, Layout};

/// Alpha holds transmittance and not its complement, since floats are finest near zero.
const BLEND: BlendState = BlendState {
    color: BlendComponent::OVER,
    alpha: BlendComponent { src_factor: BlendFactor::Zero, ..BlendComponent::OVER },
};
const LESSER: BlendState = BlendState {
    color: BlendComponent {
        src_factor: BlendFactor::One,
        dst_factor: BlendFactor::One,
        operation: wgpu::BlendOperation::Min,
    },
    alpha: BlendComponent {
        src_factor: BlendFactor::Zero,
        dst_factor: BlendFactor::One,
        ..BlendComponent::OVER
    },
};

/// One attachment.
struct Plane {
    format: TextureFormat,
    clear: wgpu::Color,
    /// The entry point in `offscreen.wgsl` that applies it to the host's target, and its blend.
    entry_point: &'static str,
    blend: BlendState,
}

pub(super) struct Offscreen {
    device: wgpu::Device,
    target: Target,
    layouts: [Layout; 2],
    /// The picture, and then the ceiling if the target clips.
    planes: Vec<Plane>,
    /// These hold every view so far. There are none until a view needs them.
    textures: Vec<(TextureView, BindGroup)>,
    size: UVec2,
    pipelines: OnceLock<Vec<RenderPipeline>>,
}

impl Offscreen {
    pub fn new(device: &wgpu::Device, target: Target, view_layout: &Layout) -> Self {
        let picture = Plane {
            format: TextureFormat::Rgba16Float,
            clear: wgpu::Color::BLACK,
            entry_point: "picture",
            blend: BlendState::PREMULTIPLIED_ALPHA_BLENDING,
        };
        let ceiling = Plane {
            format: target.color,
            clear: wgpu::Color::WHITE,
            entry_point: "ceiling",
            blend: LESSER,
        };
        let plane =
            gpu::texture_binding(wgpu::TextureSampleType::Float { filterable: false }, false);
        Self {
            device: device.clone(),
            target,
            layouts: [
                view_layout.clone(),
                gpu::layout(device, wgpu::ShaderStages::FRAGMENT, &[plane]),
            ],
            planes: [picture].into_iter().chain(target.clips().then_some(ceiling)).collect(),
            textures: Vec::new(),
            size: UVec2::ZERO,
            pipelines: OnceLock::new(),
        }
    }

    pub fn reserve(&mut self, size: UVec2) {
        if size.cmpgt(self.size).any() {
            self.size = self.size.max(size);
            let textures = self.planes.iter().map(|plane| {
                let view = gpu::attachment(&self.device, self.size, plane.format, 1);
                let group = self.layouts[1].bind([wgpu::BindingResource::TextureView(&view)]);
                (view, group)
            });
            self.textures = textures.collect();
        }
    }

    pub fn begin_pass<'a>(
        &self,
        encoder: &'a mut wgpu::CommandEncoder,
        size: UVec2,
        clear: bool,
    ) -> wgpu::RenderPass<'a> {
        let attachments = self.planes.iter().zip(&self.textures).map(|(plane, (view, _))| {
            let load = if clear { wgpu::LoadOp::Clear(plane.clear) } else { wgpu::LoadOp::Load };
            let ops = wgpu::Operations { load, store: wgpu::StoreOp::Store };
            Some(wgpu::RenderPassColorAttachment {
                view,
                depth_slice: None,
                resolve_target: None,
                ops,
            })
        });
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("particle layers"),
            color_attachments: &attachments.collect::<Vec<_>>(),
            ..Default::default()
        });
        pass.set_viewport(0.0, 0.0, size.x as f32, size.y as f32, 0.0, 1.0);
        pass.set_scissor_rect(0, 0, size.x, size.y);
        pass
    }

    /// A pipeline that blends into the planes. The entry point `offscreen` of `source` returns the
    /// `Planes` that `planes_of` makes of a premultiplied colour.
    pub fn pipeline(
        &self,
        label: &str,
        source: &str,
        groups: &[&Layout],
        cull_mode: Option<wgpu::Face>,
    ) -> RenderPipeline {
        let planes = match self.target.clips() {
            true => {
                "struct Planes { @location(0) picture: vec4f, @location(1) ceiling: vec4f }
                 fn planes_of(color: vec4f) -> Planes { return Planes(saturate(color), saturate(color)); }"
            }
            false => {
                "struct Planes { @location(0) picture: vec4f }
                 fn planes_of(color: vec4f) -> Planes { return Planes(color); }"
            }
        };
        let module = gpu::shader(&self.device, label, &[source, planes].concat());
        let formats: Vec<_> = self.planes.iter().map(|plane| plane.format).collect();
        let options = PipelineOptions {
            fragment: "offscreen",
            blend: BLEND,
            cull_mode,
            ..Default::default()
        };
        render_pipeline(&self.device, &module, groups, options, &formats, None, 1)
    }

    /// Those that apply each plane to the host's target.
    pub fn pipelines(&self) -> &[RenderPipeline] {
        self.pipelines.get_or_init(|| {
            let source =
                [VIEW, include_str!("screen.wgsl"), include_str!("offscreen.wgsl")].concat();
            let module = gpu::shader(&self.device, "particle layers", &source);
            let pipeline = |&Plane { entry_point: fragment, blend, .. }: &Plane| {
                let options = PipelineOptions { fragment, blend, ..Default::default() };
                self.target.pipeline(&self.device, &module, &self.layouts.each_ref(), options)
            };
            self.planes.iter().map(pipeline).collect()
        })
    }

    pub fn draws(&self, view_group: &BindGroup) -> impl Iterator<Item = Draw> {
        self.pipelines().iter().zip(&self.textures).map(|(pipeline, (_, group))| Draw {
            pipeline: pipeline.clone(),
            groups: [view_group.clone(), group.clone()],
            vertices: Vertices::Counted(3),
        })
    }
}
