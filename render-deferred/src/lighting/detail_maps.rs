//! The procedural rock, gravel and noise maps, painted on the GPU when first needed.

use std::ops::Range;

use glam::UVec2;

use crate::gpu::{self, Context, Image, Shader, bindings, size_of_view};
use crate::{Quality, Settings};

pub(crate) const MAPS: &str = include_str!("maps.wgsl");
pub(super) static SHADER: Shader = Shader {
    label: "detail maps",
    files: &[MAPS, include_str!("noise.wgsl"), include_str!("detail_maps.wgsl")],
};

/// The noise, and then the four reliefs.
const LAYERS: u32 = 5;

pub(crate) struct DetailMaps {
    pub layers: wgpu::TextureView,
    pub sampler: wgpu::Sampler,
    /// How many layers are painted, from the first.
    painted: u32,
}

impl DetailMaps {
    pub fn new(device: &wgpu::Device, settings: &Settings) -> Self {
        let side: u32 = match settings.shading {
            Quality::Low => 256,
            Quality::Medium => 512,
            Quality::High => 1024,
        };
        let image = Image::new("detail maps", wgpu::TextureFormat::Rgba8Snorm, UVec2::splat(side));
        let mut sampler = gpu::trilinear([wgpu::AddressMode::Repeat; 2], 1);
        if settings.shading == Quality::Low {
            // A software GPU pays for every texel that it fetches.
            sampler.mipmap_filter = wgpu::MipmapFilterMode::Nearest;
        }
        Self {
            layers: image.layers(LAYERS).mips(side.ilog2() + 1).storage().create(device),
            sampler: device.create_sampler(&sampler),
            painted: 0,
        }
    }

    pub fn forget(&mut self) {
        self.painted = 0;
    }

    pub fn record(
        &mut self,
        context: &mut Context,
        encoder: &mut wgpu::CommandEncoder,
        needs_relief: bool,
        needs_noise: bool,
    ) {
        let missing = self.painted..if needs_relief { LAYERS } else { needs_noise.into() };
        if missing.is_empty() {
            return;
        }
        self.painted = missing.end;
        let size = size_of_view(&self.layers);
        let mut pass = context.compute(encoder, "detail maps");
        let Context { device, kernels, .. } = context;
        let heights = Image::new("heights", wgpu::TextureFormat::Rg32Float, size).storage();
        let heights = needs_relief.then(|| heights.create(device));
        for layer in missing.clone() {
            let target = self.level(0, layer..layer + 1);
            let Some(heights) = heights.as_ref().filter(|_| layer > 0) else {
                kernels.run(
                    &mut pass,
                    SHADER.kernel("paint_noise"),
                    &bindings![30 => target],
                    size.extend(1),
                );
                continue;
            };
            let constants = [("LAYER", layer.into())];
            let sculpt = SHADER.kernel("sculpt").with(&constants);
            kernels.run(&mut pass, sculpt, &bindings![31 => heights], size.extend(1));
            let uses = bindings![28 => heights, 30 => target];
            kernels.run(&mut pass, SHADER.kernel("find_slopes"), &uses, size.extend(1));
        }
        for mip in 1..self.layers.texture().mip_level_count() {
            let [source, target] = [mip - 1, mip].map(|mip| self.level(mip, missing.clone()));
            let threads = (size >> mip).extend(missing.len() as u32);
            kernels.run(
                &mut pass,
                SHADER.kernel("shrink"),
                &bindings![19 => source, 30 => target],
                threads,
            );
        }
    }

    fn level(&self, mip: u32, layers: Range<u32>) -> wgpu::TextureView {
        self.layers.texture().create_view(&wgpu::TextureViewDescriptor {
            dimension: Some(wgpu::TextureViewDimension::D2Array),
            base_mip_level: mip,
            mip_level_count: Some(1),
            base_array_layer: layers.start,
            array_layer_count: Some(layers.len() as u32),
            ..Default::default()
        })
    }
}
