//! Turns a picture of high dynamic range into what a game would show.

use particles::glam::UVec2;
use particles::wgpu::{self, BindingResource};

use super::FORMAT;
use super::screen::{Shader, attachment, new_texture};

pub const HDR: wgpu::TextureFormat = wgpu::TextureFormat::Rgba16Float;
/// Halvings of the picture. The last sets how far the glow reaches.
const LEVELS: u32 = 6;

pub struct Bloom {
    sampler: wgpu::Sampler,
    shrink: Shader,
    grow: Shader,
    tone_map: Shader,
}

/// The scene at its full size, and then at each half of the last.
pub struct Pyramid(Vec<wgpu::TextureView>);

impl Pyramid {
    pub fn new(device: &wgpu::Device, size: UVec2) -> Self {
        let level = |level: u32| new_texture(device, HDR, (size >> level).max(UVec2::ONE));
        Self((0..=LEVELS).map(level).collect())
    }

    pub fn scene(&self) -> &wgpu::TextureView {
        &self.0[0]
    }
}

impl Bloom {
    pub fn new(device: &wgpu::Device) -> Self {
        let shader =
            |name, target| Shader::new(device, include_str!("bloom.wgsl"), name, target, None);
        let blend = Some(wgpu::BlendState::ALPHA_BLENDING);
        Self {
            sampler: device.create_sampler(&wgpu::SamplerDescriptor {
                mag_filter: wgpu::FilterMode::Linear,
                min_filter: wgpu::FilterMode::Linear,
                ..Default::default()
            }),
            shrink: shader("shrink", HDR.into()),
            grow: shader("grow", wgpu::ColorTargetState { blend, ..HDR.into() }),
            tone_map: shader("tone_map", FORMAT.into()),
        }
    }

    pub fn apply(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        Pyramid(levels): &Pyramid,
        target: &wgpu::TextureView,
    ) {
        let mut run = |shader: &Shader, sources: &[&wgpu::TextureView], target| {
            let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                color_attachments: &[attachment(target, wgpu::LoadOp::Load)],
                ..Default::default()
            });
            let mut resources = vec![BindingResource::Sampler(&self.sampler)];
            resources.extend(sources.iter().map(|it| BindingResource::TextureView(it)));
            shader.draw(&mut pass, &resources);
        };
        for pair in levels.windows(2) {
            run(&self.shrink, &[&pair[0]], &pair[1]);
        }
        for pair in levels[1..].windows(2).rev() {
            run(&self.grow, &[&pair[1]], &pair[0]);
        }
        run(&self.tone_map, &[&levels[1], &levels[0]], target);
    }
}
