//! RGBA8 textures and their mipmaps.

use std::borrow::Cow;
use std::sync::{Arc, LazyLock};

use super::{Allocation, Assets};
use crate::error::{Error, ensure, fits, invalid};

/// How a texture's red, green and blue are encoded. Alpha is always linear.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ColorSpace {
    /// Colours, as image files hold them.
    Srgb,
    /// Data: normals, roughness, occlusion.
    Linear,
}

/// An RGBA8 image, top row first, with any mipmaps.
#[derive(Clone, Debug, PartialEq)]
pub struct TextureData {
    size: [u32; 2],
    color_space: ColorSpace,
    levels: Vec<Vec<u8>>,
}

impl TextureData {
    /// An image with no mipmaps.
    pub fn new(width: u32, height: u32, color_space: ColorSpace, rgba: Vec<u8>) -> Self {
        Self { size: [width, height], color_space, levels: vec![rgba] }
    }

    /// Sets the levels below the image: each half the size of the last, rounded down, and at
    /// least 1. The chain may stop early.
    #[must_use]
    pub fn with_mips(mut self, mips: Vec<Vec<u8>>) -> Self {
        self.levels.truncate(1);
        self.levels.extend(mips);
        self
    }

    /// Computes every mipmap, averaging in linear light.
    #[must_use]
    pub fn with_generated_mips(mut self) -> Self {
        self.levels.truncate(1);
        // A malformed image stays as it is, for the upload to report.
        if self.validate().is_ok() {
            for level in 1..self.full_level_count() {
                self.levels.push(self.shrink(level));
            }
        }
        self
    }

    /// Without the levels that are longer than `side`, if a smaller one is there.
    pub(crate) fn no_larger_than(&self, side: u32) -> Cow<'_, Self> {
        let is_small = |&level: &usize| self.size.iter().all(|length| length >> level <= side);
        match (0..self.levels.len()).find(is_small) {
            None | Some(0) => Cow::Borrowed(self),
            Some(first) => Cow::Owned(Self {
                size: self.level_size(first).map(|length| length as u32),
                color_space: self.color_space,
                levels: self.levels[first..].to_vec(),
            }),
        }
    }

    fn full_level_count(&self) -> usize {
        self.size[0].max(self.size[1]).ilog2() as usize + 1
    }

    fn level_size(&self, level: usize) -> [usize; 2] {
        self.size.map(|side| (side as usize >> level).max(1))
    }

    fn shrink(&self, level: usize) -> Vec<u8> {
        static DECODED: LazyLock<[f32; 256]> =
            LazyLock::new(|| std::array::from_fn(|code| decode_srgb(code as f32 / 255.0)));
        let ([width, height], [from_width, from_height]) =
            (self.level_size(level), self.level_size(level - 1));
        let source: &[[u8; 4]] = self.levels[level - 1].as_chunks().0;
        // An odd side gives its last texel three sources, so that none is lost.
        let span = |at: usize, to: usize, from: usize| at * from / to..(at + 1) * from / to;
        let is_srgb = |channel| channel < 3 && self.color_space == ColorSpace::Srgb;
        let decoded = &*DECODED;
        let mut result = Vec::with_capacity(width * height * 4);
        for (y, x) in (0..height).flat_map(|y| (0..width).map(move |x| (y, x))) {
            let (mut sum, mut count) = ([0.0; 4], 0.0);
            for row in span(y, height, from_height) {
                for texel in &source[row * from_width..][span(x, width, from_width)] {
                    for (channel, &code) in texel.iter().enumerate() {
                        let linear = f32::from(code) / 255.0;
                        sum[channel] +=
                            if is_srgb(channel) { decoded[code as usize] } else { linear };
                    }
                    count += 1.0;
                }
            }
            result.extend((0..4).map(|channel| {
                let mean = sum[channel] / count;
                ((if is_srgb(channel) { encode_srgb(mean) } else { mean }) * 255.0 + 0.5) as u8
            }));
        }
        result
    }

    fn validate(&self) -> Result<(), Error> {
        ensure(!self.size.contains(&0), "texture size", "is zero")?;
        let possible = self.levels.len() <= self.full_level_count();
        ensure(possible, "texture", "has more mipmaps than its size allows")?;
        for (level, bytes) in self.levels.iter().enumerate() {
            let [width, height] = self.level_size(level);
            let needed = width as u128 * height as u128 * 4;
            if bytes.len() as u128 != needed {
                let problem = format!("has {} bytes; {width}x{height} needs {needed}", bytes.len());
                return Err(invalid(format!("texture level {level}"), problem));
            }
        }
        Ok(())
    }
}

fn decode_srgb(code: f32) -> f32 {
    if code <= 0.04045 { code / 12.92 } else { ((code + 0.055) / 1.055).powf(2.4) }
}

fn encode_srgb(linear: f32) -> f32 {
    if linear <= 0.003_130_8 { linear * 12.92 } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 }
}

/// An uploaded texture. Clones and materials share it, and the last one to drop frees it.
#[derive(Clone, Debug)]
pub struct Texture {
    pub(super) view: wgpu::TextureView,
    pub(super) allocation: Arc<Allocation>,
}

impl Assets {
    /// Uploads as many of a texture's mipmaps as the device can hold.
    pub(crate) fn fitted_texture(&self, data: &TextureData) -> Result<Texture, Error> {
        self.texture(&data.no_larger_than(self.device.limits().max_texture_dimension_2d))
    }

    /// Uploads a texture.
    pub fn texture(&self, data: &TextureData) -> Result<Texture, Error> {
        data.validate()?;
        let (side, limits) = (data.size[0].max(data.size[1]), self.device.limits());
        fits("the texture's longer side", side.into(), limits.max_texture_dimension_2d.into())?;
        let bytes = data.levels.iter().map(|level| level.len() as u64).sum();
        let view = upload(&self.device, &self.queue, data);
        Ok(Texture { view, allocation: Arc::new(self.allocate(bytes)) })
    }
}

pub(super) fn upload(
    device: &wgpu::Device,
    queue: &wgpu::Queue,
    data: &TextureData,
) -> wgpu::TextureView {
    let format = match data.color_space {
        ColorSpace::Srgb => wgpu::TextureFormat::Rgba8UnormSrgb,
        ColorSpace::Linear => wgpu::TextureFormat::Rgba8Unorm,
    };
    let image = crate::gpu::Image::new("material map", format, data.size.into());
    let view = image.mips(data.levels.len() as u32).uploaded().create(device);
    let texture = view.texture();
    for (mip_level, bytes) in (0..).zip(&data.levels) {
        let size = texture.size().mip_level_size(mip_level, wgpu::TextureDimension::D2);
        let destination = wgpu::TexelCopyTextureInfo { mip_level, ..texture.as_image_copy() };
        let bytes_per_row = Some(size.width * 4);
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row, ..Default::default() };
        queue.write_texture(destination, bytes, layout, size);
    }
    view
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mips_average_in_linear_light() {
        let black_and_white = vec![0, 0, 0, 0, 255, 255, 255, 255];
        let mip = |space| {
            TextureData::new(2, 1, space, black_and_white.clone())
                .with_generated_mips()
                .levels
                .pop()
        };
        assert_eq!(mip(ColorSpace::Srgb).unwrap(), [188, 188, 188, 128]);
        assert_eq!(mip(ColorSpace::Linear).unwrap(), [128; 4]);
    }

    #[test]
    fn an_odd_side_loses_no_texel() {
        let row = [[0; 4], [0; 4], [255; 4]].concat();
        let data = TextureData::new(3, 1, ColorSpace::Linear, row).with_generated_mips();
        assert_eq!(data.levels[1], [85; 4]);
    }
}
