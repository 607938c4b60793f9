//! Decal textures, one image to a layer of an array, so that none can bleed into another.

mod images;
mod mips;
mod upload;

pub use images::Images;
use mips::Level;
use upload::{Upload, Uploader};

use crate::Settings;
use crate::error::{Error, Result};
use crate::identity::Identity;

/// A texture or a flipbook in a pool. It goes stale when that is removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TextureHandle {
    frames: Frames,
    identity: Identity,
}

/// A run of layers; empty for a decal with no texture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Frames {
    pub first: u32,
    pub count: u32,
}

impl Frames {
    fn layers(self) -> std::ops::Range<usize> {
        self.first as usize..(self.first + self.count) as usize
    }
}

/// What the shaders sample.
#[derive(Clone)]
pub(crate) struct Maps {
    pub color: wgpu::TextureView,
    pub surface: wgpu::TextureView,
    pub sampler: wgpu::Sampler,
}

pub(crate) struct Textures {
    pub maps: Maps,
    uploader: Uploader,
    /// The texture in each layer.
    owners: Vec<Option<Identity>>,
}

impl Textures {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, settings: &Settings) -> Self {
        let side = settings.texture_size;
        let array = |label, format| {
            let depth_or_array_layers = settings.texture_layers;
            let texture = device.create_texture(&wgpu::TextureDescriptor {
                label: Some(label),
                size: wgpu::Extent3d { width: side, height: side, depth_or_array_layers },
                mip_level_count: side.ilog2() + 1,
                sample_count: 1,
                dimension: wgpu::TextureDimension::D2,
                format,
                usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST,
                view_formats: &[],
            });
            let dimension = Some(wgpu::TextureViewDimension::D2Array);
            texture.create_view(&wgpu::TextureViewDescriptor { dimension, ..Default::default() })
        };
        let maps = Maps {
            color: array("decal colours", wgpu::TextureFormat::Rgba8UnormSrgb),
            surface: array("decal surfaces", wgpu::TextureFormat::Rgba8Snorm),
            sampler: device.create_sampler(&wgpu::SamplerDescriptor {
                label: Some("decals"),
                mag_filter: wgpu::FilterMode::Linear,
                min_filter: wgpu::FilterMode::Linear,
                mipmap_filter: wgpu::MipmapFilterMode::Linear,
                anisotropy_clamp: settings.anisotropy,
                ..Default::default()
            }),
        };
        let owners = vec![None; settings.texture_layers as usize];
        Self { maps, uploader: Uploader::new(device, queue), owners }
    }

    pub fn add(&mut self, images: &Images) -> Result<TextureHandle> {
        let count = images.frames()?;
        let free = |run: &[Option<Identity>]| run.iter().all(Option::is_none);
        let first = self.owners.windows(count as usize).position(free);
        let full = Error::TexturesFull { frames: count, layers: self.owners.len() as u32 };
        let frames = Frames { first: first.ok_or(full)? as u32, count };

        let (color, surface) = (self.maps.color.texture(), self.maps.surface.texture());
        for (frame, layer) in frames.layers().enumerate() {
            let mut level = Level::new(images, frame, color.width());
            for mip in 0..color.mip_level_count() {
                level = level.resized(color.width() >> mip);
                let mut send = |texture, texels: &[u8]| {
                    self.uploader.send(Upload::new(texture, layer as u32, mip, texels));
                };
                send(color, level.color().as_flattened());
                send(surface, bytemuck::cast_slice(&level.surface()));
            }
        }
        let identity = Identity::new();
        self.owners[frames.layers()].fill(Some(identity));
        Ok(TextureHandle { frames, identity })
    }

    pub fn frames(&self, texture: TextureHandle) -> Result<Frames> {
        let owners = self.owners.get(texture.frames.layers());
        let owned = owners.is_some_and(|owners| owners[0] == Some(texture.identity));
        owned.then_some(texture.frames).ok_or(Error::StaleTexture(texture))
    }

    pub fn remove(&mut self, texture: TextureHandle) -> Result<()> {
        let frames = self.frames(texture)?;
        self.owners[frames.layers()].fill(None);
        self.uploader.vacate(frames.layers());
        Ok(())
    }

    /// Makes sure that the next pass in `encoder` finds every texture in its layers.
    pub fn before_pass(&mut self, encoder: &mut wgpu::CommandEncoder) {
        self.uploader.before_pass(encoder);
    }
}
