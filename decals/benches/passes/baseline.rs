//! Decals drawn as boxes, made as cheap as that can be: one pipeline, one bind group, no sorting,
//! no fades, no flipbook, a blank texture and three layers in place of four.

use decals::glam::UVec2;
use decals::glam::Vec4;
use harness::Gpu;
use wgpu::util::DeviceExt;
use wgpu::{BindingResource, TextureFormat, TextureUsages};

use crate::scene::{SIZE, Scene, describe};

pub struct Baseline {
    pipeline: wgpu::RenderPipeline,
    group: wgpu::BindGroup,
    boxes: wgpu::Buffer,
    count: u32,
    pub layers: [wgpu::TextureView; 3],
}

impl Baseline {
    /// Each box is a centre and a side.
    pub fn new(gpu: &Gpu, scene: &Scene, boxes: &[Vec4]) -> Self {
        let device = &gpu.device;
        let formats =
            [TextureFormat::Rgba16Float, TextureFormat::Rgba16Float, TextureFormat::Rgba8Unorm];
        let blend = Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
        let module = device.create_shader_module(wgpu::include_wgsl!("baseline.wgsl"));
        let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: None,
            layout: None,
            vertex: wgpu::VertexState {
                module: &module,
                entry_point: None,
                compilation_options: Default::default(),
                buffers: &[Some(wgpu::VertexBufferLayout {
                    array_stride: 16,
                    step_mode: wgpu::VertexStepMode::Instance,
                    attributes: &wgpu::vertex_attr_array![0 => Float32x4],
                })],
            },
            primitive: wgpu::PrimitiveState {
                topology: wgpu::PrimitiveTopology::TriangleStrip,
                cull_mode: Some(wgpu::Face::Front),
                ..Default::default()
            },
            depth_stencil: None,
            multisample: Default::default(),
            fragment: Some(wgpu::FragmentState {
                module: &module,
                entry_point: None,
                compilation_options: Default::default(),
                targets: &formats
                    .map(|format| Some(wgpu::ColorTargetState { blend, ..format.into() })),
            }),
            multiview_mask: None,
            cache: None,
        });

        let buffer = |contents, usage| {
            device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
                label: None,
                contents,
                usage,
            })
        };
        let view = |descriptor| device.create_texture(&descriptor).create_view(&Default::default());
        let clip_from_world = scene.view.clip_from_view * scene.view.view_from_world;
        let matrices = [clip_from_world, clip_from_world.inverse()];
        let camera = buffer(bytemuck::bytes_of(&matrices), wgpu::BufferUsages::UNIFORM);
        let maps = describe(
            UVec2::splat(256),
            TextureFormat::Rgba8UnormSrgb,
            TextureUsages::TEXTURE_BINDING,
        );
        let maps = view(wgpu::TextureDescriptor { mip_level_count: 9, ..maps });
        let sampler = device.create_sampler(&wgpu::SamplerDescriptor {
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            mipmap_filter: wgpu::MipmapFilterMode::Linear,
            anisotropy_clamp: decals::Settings::default().anisotropy,
            ..Default::default()
        });
        let textures = [&scene.depth, &scene.normal, &scene.receivers, &maps];
        let resources = [camera.as_entire_binding()]
            .into_iter()
            .chain(textures.map(BindingResource::TextureView))
            .chain([BindingResource::Sampler(&sampler)]);
        let entries = resources
            .zip(0..)
            .map(|(resource, binding)| wgpu::BindGroupEntry { binding, resource });
        let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC;
        Self {
            group: device.create_bind_group(&wgpu::BindGroupDescriptor {
                label: None,
                layout: &pipeline.get_bind_group_layout(0),
                entries: &entries.collect::<Vec<_>>(),
            }),
            pipeline,
            boxes: buffer(bytemuck::cast_slice(boxes), wgpu::BufferUsages::VERTEX),
            count: boxes.len() as u32,
            layers: formats.map(|format| view(describe(SIZE, format, usage))),
        }
    }

    pub fn record(&self, encoder: &mut wgpu::CommandEncoder, boxes_per_draw: u32) {
        let attachments = self.layers.each_ref().map(|view| {
            let ops = Default::default();
            Some(wgpu::RenderPassColorAttachment {
                view,
                depth_slice: None,
                resolve_target: None,
                ops,
            })
        });
        let descriptor =
            wgpu::RenderPassDescriptor { color_attachments: &attachments, ..Default::default() };
        let mut pass = encoder.begin_render_pass(&descriptor);
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.group, &[]);
        pass.set_vertex_buffer(0, self.boxes.slice(..));
        for first in (0..self.count).step_by(boxes_per_draw as usize) {
            pass.draw(0..14, first..first + boxes_per_draw);
        }
    }
}
