//! Textures to render to, and passes that cover them.

use particles::glam::UVec2;
use particles::wgpu;

/// In pixels.
pub fn size_of(texture: &wgpu::Texture) -> UVec2 {
    UVec2::new(texture.width(), texture.height())
}

/// One to render to, sample and copy.
pub fn new_texture(
    device: &wgpu::Device,
    format: wgpu::TextureFormat,
    size: UVec2,
) -> wgpu::TextureView {
    use wgpu::TextureUsages as Usages;
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: Usages::RENDER_ATTACHMENT | Usages::TEXTURE_BINDING | Usages::COPY_SRC,
        view_formats: &[format.remove_srgb_suffix()],
    });
    texture.create_view(&Default::default())
}

pub fn attachment(
    view: &wgpu::TextureView,
    load: wgpu::LoadOp<wgpu::Color>,
) -> Option<wgpu::RenderPassColorAttachment<'_>> {
    let ops = wgpu::Operations { load, store: wgpu::StoreOp::Store };
    Some(wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops })
}

/// A fragment shader that runs for every pixel.
pub struct Shader {
    device: wgpu::Device,
    pipeline: wgpu::RenderPipeline,
}

impl Shader {
    pub fn new(
        device: &wgpu::Device,
        source: &str,
        entry_point: &str,
        target: wgpu::ColorTargetState,
        depth_stencil: Option<wgpu::DepthStencilState>,
    ) -> Self {
        let source =
            wgpu::ShaderSource::Wgsl([include_str!("screen.wgsl"), source].concat().into());
        let label = Some(entry_point);
        let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor { label, source });
        let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label,
            layout: None,
            vertex: wgpu::VertexState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                buffers: &[],
            },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: Some(entry_point),
                compilation_options: Default::default(),
                targets: &[Some(target)],
            }),
            primitive: Default::default(),
            depth_stencil,
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        });
        Self { device: device.clone(), pipeline }
    }

    /// `resources` are the shader's bindings, from 0.
    pub fn draw(&self, pass: &mut wgpu::RenderPass<'_>, resources: &[wgpu::BindingResource<'_>]) {
        let entry = |(binding, resource)| wgpu::BindGroupEntry { binding, resource };
        let bindings = self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &self.pipeline.get_bind_group_layout(0),
            entries: &Vec::from_iter((0..).zip(resources.iter().cloned()).map(entry)),
        });
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &bindings, &[]);
        pass.draw(0..3, 0..1);
    }
}
