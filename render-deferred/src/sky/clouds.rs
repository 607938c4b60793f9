//! The cloud deck's textures: its noise, its shadow and its picture.

use glam::{UVec2, UVec3};

use super::{LOOKUP, MIST, Sky};
use crate::gpu::{Context, Image, Shader, bindings, size_of_view};
use crate::lighting::{DetailMaps, MAPS};
use crate::{Quality, Settings};

pub(super) static SHADER: Shader =
    Shader { label: "clouds", files: &[LOOKUP, MAPS, MIST, include_str!("clouds.wgsl")] };
pub(super) static NOISE: Shader =
    Shader { label: "cloud noise", files: &[include_str!("cloud_noise.wgsl")] };

pub(crate) struct Clouds {
    billows: wgpu::TextureView,
    pub shadow: wgpu::TextureView,
    pub picture: wgpu::TextureView,
    steps: u32,
}

fn picture(device: &wgpu::Device, size: UVec2) -> wgpu::TextureView {
    Image::hdr("clouds", size).create(device)
}

impl Clouds {
    /// Records the painting of the noise.
    pub fn new(
        context: &mut Context,
        encoder: &mut wgpu::CommandEncoder,
        shading: Quality,
    ) -> Self {
        let (noise_side, shadow_side, steps) =
            if shading == Quality::High { (96, 256, 80) } else { (48, 96, 28) };
        let volume =
            Image::new("billows", wgpu::TextureFormat::Rgba8Unorm, UVec2::splat(noise_side));
        let billows = volume.storage().volume(noise_side).create(&context.device);
        let mut pass = context.compute(encoder, "detail maps");
        context.kernels.run(
            &mut pass,
            NOISE.kernel("paint_billows"),
            &bindings![30 => billows],
            UVec3::splat(noise_side),
        );
        let shadow = Image::hdr("cloud shadow", UVec2::splat(shadow_side)).create(&context.device);
        Self { billows, shadow, picture: picture(&context.device, UVec2::ONE), steps }
    }

    /// `size` is the view's.
    pub fn record(
        &mut self,
        context: &mut Context,
        encoder: &mut wgpu::CommandEncoder,
        (sky, maps): (&Sky, &DetailMaps),
        settings: &Settings,
        size: UVec2,
    ) {
        let half = (size + 1) / 2;
        if size_of_view(&self.picture) != half {
            self.picture = picture(&context.device, half);
        }
        let mut pass = context.compute(encoder, "clouds");
        // Shafts and curtains show most against the sky, where there are also fewer pixels to march.
        let constants = [
            ("CLOUD_STEPS", self.steps.into()),
            ("FOG_STEPS", (2 * settings.fog_steps).min(32).into()),
            ("DECK", 1.0),
        ];
        let common = bindings![0 => context.frame, 19 => maps.layers, 20 => maps.sampler, 27 => self.billows];
        let uses = [&common[..], &bindings![30 => self.shadow]].concat();
        context.kernels.run(
            &mut pass,
            SHADER.kernel("map_shadow").with(&constants),
            &uses,
            size_of_view(&self.shadow).extend(1),
        );
        let own = bindings![1 => context.clamped, 2 => context.panoramic, 16 => sky.aerial, 17 => sky.ambient, 25 => self.shadow, 30 => self.picture];
        let uses = [&common[..], &own].concat();
        context.kernels.run(
            &mut pass,
            SHADER.kernel("draw_deck").with(&constants),
            &uses,
            half.extend(1),
        );
    }
}
