//! The host: a G-buffer pass and a lighting pass, and nothing else.

use decals::glam::Vec3;
use decals::{LAYERS_WGSL, Layers, View};
use wgpu::util::DeviceExt;
use wgpu::{TextureFormat, TextureUsages, TextureView};

pub const PICTURE_FORMAT: TextureFormat = TextureFormat::Rgba8UnormSrgb;

pub struct Renderer {
    device: wgpu::Device,
    camera: wgpu::Buffer,
    module: wgpu::ShaderModule,
    pub depth: TextureView,
    pub color: TextureView,
    pub normal: TextureView,
    pub picture: TextureView,
}

impl Renderer {
    pub fn new(device: &wgpu::Device, view: &View, to_moon: Vec3) -> Self {
        let [width, height] = view.size.into();
        let target = |format: TextureFormat| {
            let texture = device.create_texture(&wgpu::TextureDescriptor {
                label: None,
                size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
                mip_level_count: 1,
                sample_count: 1,
                dimension: wgpu::TextureDimension::D2,
                format,
                usage: TextureUsages::RENDER_ATTACHMENT
                    | TextureUsages::TEXTURE_BINDING
                    | TextureUsages::COPY_SRC,
                view_formats: &[format.remove_srgb_suffix()],
            });
            texture.create_view(&Default::default())
        };
        let clip_from_world = view.clip_from_view * view.view_from_world;
        let matrices = [clip_from_world, clip_from_world.inverse()];
        let vectors = [view.view_from_world.inverse().w_axis, to_moon.extend(0.0)];
        let contents: [&[u8]; 2] = [bytemuck::bytes_of(&matrices), bytemuck::bytes_of(&vectors)];
        let source = [LAYERS_WGSL, include_str!("scene.wgsl")].concat();
        Self {
            device: device.clone(),
            camera: device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
                label: None,
                contents: &contents.concat(),
                usage: wgpu::BufferUsages::UNIFORM,
            }),
            module: device.create_shader_module(wgpu::ShaderModuleDescriptor {
                label: None,
                source: wgpu::ShaderSource::Wgsl(source.into()),
            }),
            depth: target(TextureFormat::Depth32Float),
            color: target(TextureFormat::Rgba8UnormSrgb),
            normal: target(TextureFormat::Rgba16Float),
            picture: target(PICTURE_FORMAT),
        }
    }

    pub fn geometry(&self, encoder: &mut wgpu::CommandEncoder) {
        self.draw(encoder, "geometry", &[], &[&self.color, &self.normal], Some(&self.depth));
    }

    pub fn lighting(&self, encoder: &mut wgpu::CommandEncoder, layers: &Layers) {
        let Layers { color, normal, roughness, emission, .. } = layers;
        let inputs = [&self.color, &self.normal, color, normal, roughness, emission];
        self.draw(encoder, "lighting", &inputs, &[&self.picture], None);
    }

    /// One triangle over the whole screen. A real renderer would keep the pipeline.
    fn draw(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        entry: &str,
        inputs: &[&TextureView],
        outputs: &[&TextureView],
        depth: Option<&TextureView>,
    ) {
        let targets: Vec<_> = outputs.iter().map(|v| Some(v.texture().format().into())).collect();
        let pipeline = self.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(entry),
            layout: None,
            vertex: wgpu::VertexState {
                module: &self.module,
                entry_point: None,
                compilation_options: Default::default(),
                buffers: &[],
            },
            primitive: Default::default(),
            depth_stencil: depth.map(|depth| wgpu::DepthStencilState {
                format: depth.texture().format(),
                depth_write_enabled: Some(true),
                depth_compare: Some(wgpu::CompareFunction::Greater),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: Default::default(),
            fragment: Some(wgpu::FragmentState {
                module: &self.module,
                entry_point: Some(entry),
                compilation_options: Default::default(),
                targets: &targets,
            }),
            multiview_mask: None,
            cache: None,
        });
        let textures = inputs.iter().copied().map(wgpu::BindingResource::TextureView);
        let resources = [self.camera.as_entire_binding()].into_iter().chain(textures).zip(0..);
        let entries =
            resources.map(|(resource, binding)| wgpu::BindGroupEntry { binding, resource });
        let group = self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &pipeline.get_bind_group_layout(0),
            entries: &entries.collect::<Vec<_>>(),
        });
        let attachment = |view| {
            let ops = Default::default();
            Some(wgpu::RenderPassColorAttachment {
                view,
                depth_slice: None,
                resolve_target: None,
                ops,
            })
        };
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &outputs.iter().copied().map(attachment).collect::<Vec<_>>(),
            depth_stencil_attachment: depth.map(|view| wgpu::RenderPassDepthStencilAttachment {
                view,
                depth_ops: Some(Default::default()),
                stencil_ops: None,
            }),
            ..Default::default()
        });
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.draw(0..3, 0..1);
    }
}
