//! RGBA8 images and their mipmaps, on the CPU.

use std::sync::LazyLock;

use glam::{UVec2, Vec4};

use crate::error::{Error, ensure, invalid};

/// How a texture's red, green and blue are encoded. Alpha is always linear.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ColorSpace {
    /// Colours, as image files hold them.
    Srgb,
    /// Data: normals, roughness, occlusion.
    Linear,
}

/// An RGBA8 image, top row first and not premultiplied, with any mipmaps.
#[derive(Clone, Debug, PartialEq)]
pub struct TextureData {
    size: [u32; 2],
    color_space: ColorSpace,
    levels: Vec<Vec<u8>>,
    has_generated_mips: bool,
}

impl TextureData {
    /// An image with no mipmaps.
    pub fn new(width: u32, height: u32, color_space: ColorSpace, rgba: Vec<u8>) -> Self {
        Self { size: [width, height], color_space, levels: vec![rgba], has_generated_mips: false }
    }

    /// Sets the levels below the image: each half the size of the last, rounded down, and at
    /// least 1. The chain may stop early.
    #[must_use]
    pub fn with_mips(mut self, mips: Vec<Vec<u8>>) -> Self {
        self.levels.truncate(1);
        self.levels.extend(mips);
        self.has_generated_mips = false;
        self
    }

    /// Computes every mipmap, averaging in linear light. A material that uses the image's alpha
    /// gets averages that are weighted by it.
    #[must_use]
    pub fn with_generated_mips(mut self) -> Self {
        self.levels.truncate(1);
        self.has_generated_mips = true;
        // A malformed image stays as it is, for the upload to report.
        if self.validate().is_ok() {
            for level in 1..self.full_level_count() {
                self.levels.push(self.shrink(level));
            }
        }
        self
    }

    pub(super) fn color_space(&self) -> ColorSpace {
        self.color_space
    }

    pub(super) fn levels(&self) -> &[Vec<u8>] {
        &self.levels
    }

    pub(super) fn level_size(&self, level: usize) -> UVec2 {
        self.size.map(|side| (side >> level).max(1)).into()
    }

    pub(super) fn alpha_varies(&self) -> bool {
        let first = self.levels[0][3];
        self.levels.iter().any(|level| texels(level).iter().any(|texel| texel[3] != first))
    }

    /// With colour multiplied by alpha, in linear light.
    pub(super) fn premultiplied(&self) -> Self {
        let codec = Codec::of(self.color_space);
        let premultiply = |level: &Vec<u8>| {
            let weighted = texels(level).iter().map(|&texel| {
                let value = codec.decode(texel);
                codec.encode((value * value.w).with_w(value.w))
            });
            weighted.collect::<Vec<_>>().into_flattened()
        };
        let top =
            Self::new(self.size[0], self.size[1], self.color_space, premultiply(&self.levels[0]));
        if self.has_generated_mips {
            top.with_generated_mips()
        } else {
            top.with_mips(self.levels[1..].iter().map(premultiply).collect())
        }
    }

    fn full_level_count(&self) -> usize {
        self.size[0].max(self.size[1]).ilog2() as usize + 1
    }

    fn shrink(&self, level: usize) -> Vec<u8> {
        let [[width, height], [from_width, from_height]] = [level, level - 1]
            .map(|level| self.level_size(level).to_array().map(|side| side as usize));
        let (source, codec) = (texels(&self.levels[level - 1]), Codec::of(self.color_space));
        // An odd side gives its last texel three sources, so that none is lost.
        let span = |at: usize, to: usize, from: usize| {
            2 * at..if at + 1 == to { from } else { 2 * at + 2 }
        };
        let mut result = Vec::with_capacity(width * height);
        for y in 0..height {
            let rows = span(y, height, from_height);
            for x in 0..width {
                let (columns, mut sum) = (span(x, width, from_width), Vec4::ZERO);
                for row in rows.clone() {
                    for &texel in &source[row * from_width..][columns.clone()] {
                        sum += codec.decode(texel);
                    }
                }
                result.push(codec.encode(sum / (rows.len() * columns.len()) as f32));
            }
        }
        result.into_flattened()
    }

    pub(super) fn validate(&self) -> Result<(), Error> {
        ensure(!self.size.contains(&0), "texture size", "is zero")?;
        let possible = self.levels.len() <= self.full_level_count();
        ensure(possible, "texture", "has more mipmaps than its size allows")?;
        for (level, bytes) in self.levels.iter().enumerate() {
            let [width, height] = self.level_size(level).to_array();
            let needed = u128::from(width) * u128::from(height) * 4;
            if bytes.len() as u128 != needed {
                let problem = format!("has {} bytes; {width}x{height} needs {needed}", bytes.len());
                return Err(invalid(format!("texture level {level}"), problem));
            }
        }
        Ok(())
    }
}

fn texels(level: &[u8]) -> &[[u8; 4]] {
    level.as_chunks().0
}

/// Tables between a colour space's codes and linear values.
struct Codec {
    values: [f32; 256],
    /// For each 16-bit linear value. That is 20 steps to sRGB's finest.
    codes: Vec<u8>,
}

impl Codec {
    fn of(space: ColorSpace) -> &'static Self {
        static SRGB: LazyLock<Codec> = LazyLock::new(|| Codec::new(decode_srgb, encode_srgb));
        static LINEAR: LazyLock<Codec> = LazyLock::new(|| Codec::new(|code| code, |value| value));
        match space {
            ColorSpace::Srgb => &SRGB,
            ColorSpace::Linear => &LINEAR,
        }
    }

    fn new(decode: fn(f32) -> f32, encode: fn(f32) -> f32) -> Self {
        let code = |value: u16| (encode(f32::from(value) / 65_535.0) * 255.0 + 0.5) as u8;
        Self {
            values: std::array::from_fn(|code| decode(code as f32 / 255.0)),
            codes: (0..=u16::MAX).map(code).collect(),
        }
    }

    #[inline]
    fn decode(&self, [red, green, blue, alpha]: [u8; 4]) -> Vec4 {
        let value = |code: u8| self.values[usize::from(code)];
        Vec4::new(value(red), value(green), value(blue), f32::from(alpha) / 255.0)
    }

    #[inline]
    fn encode(&self, value: Vec4) -> [u8; 4] {
        let code = |value: f32| self.codes[usize::from((value * 65_535.0 + 0.5) as u16)];
        [code(value.x), code(value.y), code(value.z), (value.w * 255.0 + 0.5) as u8]
    }
}

fn decode_srgb(code: f32) -> f32 {
    if code <= 0.04045 { code / 12.92 } else { ((code + 0.055) / 1.055).powf(2.4) }
}

fn encode_srgb(linear: f32) -> f32 {
    if linear <= 0.003_130_8 { linear * 12.92 } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 }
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
    fn every_code_survives_decoding_and_encoding() {
        for codec in [ColorSpace::Srgb, ColorSpace::Linear].map(Codec::of) {
            assert!((0..=255).all(|code| codec.encode(codec.decode([code; 4])) == [code; 4]));
        }
    }

    #[test]
    fn an_odd_side_loses_no_texel() {
        let row = [[0; 4], [0; 4], [255; 4]].concat();
        let data = TextureData::new(3, 1, ColorSpace::Linear, row).with_generated_mips();
        assert_eq!(data.levels[1], [85; 4]);
    }
}
