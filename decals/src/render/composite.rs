//! Blending the unlit decals' canvas over the host's picture.

use wgpu::{BlendComponent, BlendFactor, BlendOperation};

use super::bindings::{bind_group, layout, loaded, pipeline_layout};
use super::canvas::{Canvas, DRAW_OFFSET};
use super::source;

pub(super) struct Composite {
    layout: wgpu::BindGroupLayout,
    /// For each of the picture's samples, one that filters it and one that covers it.
    pipelines: Vec<[wgpu::RenderPipeline; 2]>,
    /// For the canvas whose first output this is.
    group: Option<(wgpu::TextureView, wgpu::BindGroup)>,
}

impl Composite {
    pub fn new(device: &wgpu::Device, format: wgpu::TextureFormat, samples: u32) -> Self {
        let layout = layout(device, wgpu::ShaderStages::VERTEX_FRAGMENT, [loaded(false, false); 2]);
        let module = source::compile(device, source::composite());
        let pipeline = |sample: u32, entry, src_factor, dst_factor| {
            let color = BlendComponent { src_factor, dst_factor, operation: BlendOperation::Add };
            device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: Some("unlit decals"),
                layout: Some(&pipeline_layout(device, &[&layout])),
                vertex: wgpu::VertexState {
                    module: &module,
                    entry_point: Some("corner"),
                    compilation_options: Default::default(),
                    buffers: &[Some(wgpu::VertexBufferLayout {
                        array_stride: 4,
                        step_mode: wgpu::VertexStepMode::Instance,
                        attributes: &wgpu::vertex_attr_array![0 => Uint32],
                    })],
                },
                primitive: wgpu::PrimitiveState {
                    topology: wgpu::PrimitiveTopology::TriangleStrip,
                    ..Default::default()
                },
                depth_stencil: None,
                multisample: wgpu::MultisampleState { count: samples, ..Default::default() },
                fragment: Some(wgpu::FragmentState {
                    module: &module,
                    entry_point: Some(entry),
                    compilation_options: wgpu::PipelineCompilationOptions {
                        constants: &[("SAMPLE", sample.into())],
                        ..Default::default()
                    },
                    targets: &[Some(wgpu::ColorTargetState {
                        format,
                        blend: Some(wgpu::BlendState { color, alpha: BlendComponent::REPLACE }),
                        write_mask: wgpu::ColorWrites::COLOR,
                    })],
                }),
                multiview_mask: None,
                cache: None,
            })
        };
        let both = |sample| {
            [
                pipeline(sample, "filter_picture", BlendFactor::Zero, BlendFactor::Src),
                pipeline(sample, "cover_picture", BlendFactor::One, BlendFactor::OneMinusSrcAlpha),
            ]
        };
        Self { pipelines: (0..samples).map(both).collect(), layout, group: None }
    }

    pub fn samples(&self) -> u32 {
        self.pipelines.len() as u32
    }

    /// Draws a quad over one sample of each tile that has a decal; twice if any decal multiplies.
    pub fn record(
        &mut self,
        device: &wgpu::Device,
        encoder: &mut wgpu::CommandEncoder,
        canvas: &Canvas,
        target: &wgpu::TextureView,
        sample: u32,
        multiplies: bool,
    ) {
        self.group.take_if(|(first, _)| *first != canvas.outputs[0]);
        let (_, group) = self.group.get_or_insert_with(|| {
            let outputs = canvas.outputs.iter().map(wgpu::BindingResource::TextureView);
            (canvas.outputs[0].clone(), bind_group(device, &self.layout, outputs))
        });
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("unlit decals"),
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: target,
                depth_slice: None,
                resolve_target: None,
                ops: wgpu::Operations { load: wgpu::LoadOp::Load, store: wgpu::StoreOp::Store },
            })],
            ..Default::default()
        });
        pass.set_viewport(0.0, 0.0, canvas.size[0] as f32, canvas.size[1] as f32, 0.0, 1.0);
        pass.set_bind_group(0, &*group, &[]);
        pass.set_vertex_buffer(0, canvas.tiles.slice(..));
        let [filter, cover] = &self.pipelines[sample as usize];
        for pipeline in multiplies.then_some(filter).into_iter().chain([cover]) {
            pass.set_pipeline(pipeline);
            pass.draw_indirect(&canvas.work, DRAW_OFFSET);
        }
    }
}
