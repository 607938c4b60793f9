//! The noise and the ground's patterns, in one array that is painted on the GPU when first needed.

use std::ops::Range;

use glam::UVec2;

use crate::gpu::{self, Context, Image, Shader, bindings, size_of_view};
use crate::{Assets, Ground, GroundTexture, Quality, Settings, Texture};

pub(crate) const MAPS: &str = include_str!("maps.wgsl");
pub(super) static SHADER: Shader = Shader {
    label: "detail maps",
    files: &[MAPS, include_str!("noise.wgsl"), include_str!("detail_maps.wgsl")],
};

/// A built-in relief, in the order of `sculpt`.
#[derive(Clone, Copy, PartialEq)]
enum Pattern {
    Gullies,
    Strata,
    Rock,
    Gravel,
    Sand,
    Soil,
    Grass,
    Snow,
}

#[derive(Clone)]
enum Map {
    Noise,
    Relief(Pattern),
    /// Colour and normals. It takes two layers.
    Image(Texture, Option<Texture>),
}

impl Map {
    fn of(texture: &GroundTexture) -> Self {
        Self::Relief(match texture {
            GroundTexture::Rock => Pattern::Rock,
            GroundTexture::Gravel => Pattern::Gravel,
            GroundTexture::Sand => Pattern::Sand,
            GroundTexture::Soil => Pattern::Soil,
            GroundTexture::Grass => Pattern::Grass,
            GroundTexture::Snow => Pattern::Snow,
            GroundTexture::Image { color, normals } => {
                return Self::Image(color.clone(), normals.clone());
            }
        })
    }

    fn layer_count(&self) -> u32 {
        1 + u32::from(matches!(self, Self::Image(..)))
    }
}

impl PartialEq for Map {
    fn eq(&self, other: &Self) -> bool {
        let id = |texture: &Texture| texture.owner().id;
        match (self, other) {
            (Self::Noise, Self::Noise) => true,
            (Self::Relief(a), Self::Relief(b)) => a == b,
            (Self::Image(a, x), Self::Image(b, y)) => {
                a.is(b) && x.as_ref().map(id) == y.as_ref().map(id)
            }
            _ => false,
        }
    }
}

pub(crate) struct DetailMaps {
    pub layers: wgpu::TextureView,
    pub sampler: wgpu::Sampler,
    /// What the array has room for, in the order that `maps.wgsl` expects.
    maps: Vec<Map>,
    is_painted: bool,
}

fn array(device: &wgpu::Device, side: u32, layers: u32) -> wgpu::TextureView {
    let image = Image::new("detail maps", wgpu::TextureFormat::Rgba8Snorm, UVec2::splat(side));
    image.layers(layers.max(2)).mips(side.ilog2() + 1).storage().create(device)
}

impl DetailMaps {
    pub fn new(device: &wgpu::Device, settings: &Settings) -> Self {
        let side: u32 = match settings.shading {
            Quality::Low => 256,
            Quality::Medium => 512,
            Quality::High => 1024,
        };
        let mut sampler = gpu::trilinear([wgpu::AddressMode::Repeat; 2], 1);
        sampler.address_mode_w = wgpu::AddressMode::Repeat;
        if settings.shading == Quality::Low {
            // A software GPU pays for every texel that it fetches.
            sampler.mipmap_filter = wgpu::MipmapFilterMode::Nearest;
        }
        Self {
            layers: array(device, side, 1),
            sampler: device.create_sampler(&sampler),
            maps: vec![Map::Noise],
            is_painted: false,
        }
    }

    pub fn forget(&mut self) {
        self.is_painted = false;
    }

    /// Makes room for a ground's patterns, and returns where each layer's is.
    pub fn provide(&mut self, device: &wgpu::Device, ground: &Ground) -> Vec<u32> {
        let patterns: Vec<_> = ground.layers.iter().map(|layer| Map::of(&layer.texture)).collect();
        if !patterns.iter().all(|map| self.maps.contains(map)) {
            self.maps =
                vec![Map::Noise, Map::Relief(Pattern::Gullies), Map::Relief(Pattern::Strata)];
            for map in &patterns {
                self.maps.extend((!self.maps.contains(map)).then(|| map.clone()));
            }
            self.layers = array(
                device,
                self.layers.texture().width(),
                self.maps.iter().map(Map::layer_count).sum(),
            );
            self.is_painted = false;
        }
        let place =
            |map: &Map| self.maps.iter().take_while(|&it| it != map).map(Map::layer_count).sum();
        patterns.iter().map(place).collect()
    }

    pub fn record(
        &mut self,
        context: &mut Context,
        encoder: &mut wgpu::CommandEncoder,
        assets: &Assets,
    ) {
        if std::mem::replace(&mut self.is_painted, true) {
            return;
        }
        let size = size_of_view(&self.layers);
        let mut pass = context.compute(encoder, "detail maps");
        let Context { device, kernels, blank, .. } = context;
        let (mut heights, mut end, threads) = (None, 0, size.extend(1));
        for map in &self.maps {
            let target = self.level(0, end..end + map.layer_count());
            end += map.layer_count();
            match map {
                Map::Noise => kernels.run(
                    &mut pass,
                    SHADER.kernel("paint_noise"),
                    &bindings![30 => target],
                    threads,
                ),
                Map::Relief(pattern) => {
                    let image =
                        Image::new("heights", wgpu::TextureFormat::Rg32Float, size).storage();
                    let heights = heights.get_or_insert_with(|| image.create(device));
                    let constants = [("PATTERN", (*pattern as u32).into())];
                    kernels.run(
                        &mut pass,
                        SHADER.kernel("sculpt").with(&constants),
                        &bindings![31 => heights],
                        threads,
                    );
                    kernels.run(
                        &mut pass,
                        SHADER.kernel("find_slopes"),
                        &bindings![28 => heights, 30 => target],
                        threads,
                    );
                }
                Map::Image(color, normals) => {
                    let normals =
                        normals.as_ref().map_or(blank.clone(), |normals| assets.view_of(normals));
                    let uses = bindings![20 => self.sampler, 26 => assets.view_of(color), 27 => normals, 30 => target];
                    kernels.run(&mut pass, SHADER.kernel("paint_image"), &uses, threads);
                }
            }
        }
        for mip in 1..self.layers.texture().mip_level_count() {
            let [source, target] = [mip - 1, mip].map(|mip| self.level(mip, 0..end));
            let threads = (size >> mip).extend(end);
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
