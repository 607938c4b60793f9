//! The attachments into which the hardware draws the layers that are about to be flattened.
//!
//! One plane holds their light and transmittance. If the target clips, a second holds their ceiling.
//! Flattening leaves both empty.

use glam::UVec2;
use wgpu::{
    BlendComponent, BlendFactor, BlendState, Color, TextureFormat, TextureUsages, TextureView,
};

use super::Target;
use super::target::{PipelineOptions, render_pipeline};
use crate::gpu::Layout;

/// Alpha holds transmittance and not its complement, since floats are finest near zero.
const BLEND: BlendState = BlendState {
    color: BlendComponent::OVER,
    alpha: BlendComponent { src_factor: BlendFactor::Zero, ..BlendComponent::OVER },
};

/// The formats in which the planes are stored, as in `wipe.wgsl`, and in which they are drawn and read.
pub(super) const STORED: [TextureFormat; 2] =
    [TextureFormat::Rgba16Float, TextureFormat::Rgba8Unorm];
const DRAWN: [TextureFormat; 2] = [TextureFormat::Rgba16Float, TextureFormat::Rgba8UnormSrgb];
const EMPTY: [Color; 2] = [Color::BLACK, Color::WHITE];

pub(super) struct Offscreen {
    device: wgpu::Device,
    /// How many planes are in use. A ceiling that is not has one texel.
    used: usize,
    /// These hold every view so far. There are none until a view needs them.
    pub planes: Vec<Plane>,
    size: UVec2,
}

/// Two views of one texture.
pub(super) struct Plane {
    pub drawn: TextureView,
    pub stored: TextureView,
}

impl Offscreen {
    pub fn new(device: &wgpu::Device, target: &Target) -> Self {
        let used = used_planes(target);
        Self { device: device.clone(), used, planes: Vec::new(), size: UVec2::ZERO }
    }

    pub fn reserve(&mut self, encoder: &mut wgpu::CommandEncoder, size: UVec2) {
        if size.cmpgt(self.size).any() {
            self.size = self.size.max(size);
            tracing::debug!(size = %self.size, "making room to flatten particle layers");
            self.planes = (0..STORED.len()).map(|nth| self.plane(nth)).collect();
            self.pass(encoder, EMPTY.map(wgpu::LoadOp::Clear));
        }
    }

    fn plane(&self, nth: usize) -> Plane {
        let size = if nth < self.used { self.size } else { UVec2::ONE };
        let drawing = TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING;
        let texture = self.device.create_texture(&wgpu::TextureDescriptor {
            label: Some("particles offscreen"),
            size: wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: STORED[nth],
            usage: drawing | TextureUsages::STORAGE_BINDING,
            view_formats: &[DRAWN[nth]],
        });
        let drawn = wgpu::TextureViewDescriptor {
            format: Some(DRAWN[nth]),
            usage: Some(drawing),
            ..Default::default()
        };
        Plane {
            drawn: texture.create_view(&drawn),
            stored: texture.create_view(&Default::default()),
        }
    }

    /// For a view of `size`, which has been reserved.
    pub fn begin_pass<'a>(
        &self,
        encoder: &'a mut wgpu::CommandEncoder,
        size: UVec2,
    ) -> wgpu::RenderPass<'a> {
        let mut pass = self.pass(encoder, [wgpu::LoadOp::Load; 2]);
        pass.set_viewport(0.0, 0.0, size.x as f32, size.y as f32, 0.0, 1.0);
        pass.set_scissor_rect(0, 0, size.x, size.y);
        pass
    }

    fn pass<'a>(
        &self,
        encoder: &'a mut wgpu::CommandEncoder,
        loads: [wgpu::LoadOp<Color>; 2],
    ) -> wgpu::RenderPass<'a> {
        let attachments = self.planes[..self.used].iter().zip(loads).map(|(plane, load)| {
            let (view, ops) =
                (&plane.drawn, wgpu::Operations { load, store: wgpu::StoreOp::Store });
            Some(wgpu::RenderPassColorAttachment {
                view,
                depth_slice: None,
                resolve_target: None,
                ops,
            })
        });
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("particles offscreen"),
            color_attachments: &attachments.collect::<Vec<_>>(),
            ..Default::default()
        })
    }
}

fn used_planes(target: &Target) -> usize {
    1 + usize::from(target.clips())
}

/// The entry point `offscreen` of `module` returns a colour for each plane in use.
pub(super) fn pipeline(
    device: &wgpu::Device,
    target: &Target,
    module: &wgpu::ShaderModule,
    groups: &[&Layout],
    cull_mode: Option<wgpu::Face>,
) -> wgpu::RenderPipeline {
    let options =
        PipelineOptions { fragment: "offscreen", blend: BLEND, cull_mode, ..Default::default() };
    render_pipeline(device, module, groups, options, &DRAWN[..used_planes(target)], None, 1)
}
