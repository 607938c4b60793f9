//! Square pictures of linear colour and straight alpha.

use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::metadata::Cicp;
use image::{ColorType, ConvertColorOptions, DynamicImage, Rgba, Rgba32FImage};
use particles::glam::{UVec2, Vec2, Vec4};

use crate::Result;

pub struct Picture(Rgba32FImage);

impl Picture {
    /// `color` is given points from -1 to 1, with y up.
    pub fn paint(side: u32, color: impl Fn(Vec2) -> Vec4) -> Self {
        Self::sheet(1, side, |_, point| color(point))
    }

    /// A flipbook with `across` frames along each edge, each `side` pixels wide.
    pub fn sheet(across: u32, side: u32, color: impl Fn(u32, Vec2) -> Vec4) -> Self {
        Self(Rgba32FImage::from_fn(across * side, across * side, |x, y| {
            let (cell, pixel) = (UVec2::new(x, y) / side, UVec2::new(x, y) % side);
            let point = ((pixel.as_vec2() + 0.5) / side as f32 - 0.5) * Vec2::new(2.0, -2.0);
            Rgba(color(cell.y * across + cell.x, point).clamp(Vec4::ZERO, Vec4::ONE).into())
        }))
    }

    /// In sRGB, and with one channel of colour if it is all grey.
    pub fn to_png(&self) -> Result<Vec<u8>> {
        let is_grey = self.0.pixels().all(|Rgba([r, g, b, _])| r == g && g == b);
        let mut image = DynamicImage::from(self.0.clone());
        image.set_color_space(Cicp::SRGB_LINEAR)?;
        image.convert_color_space(Cicp::SRGB, ConvertColorOptions::default(), ColorType::Rgba8)?;
        if is_grey {
            image = image.to_luma_alpha8().into();
        }
        let mut bytes = Vec::new();
        let (compression, filter) = (CompressionType::Best, FilterType::Adaptive);
        image.write_with_encoder(PngEncoder::new_with_quality(&mut bytes, compression, filter))?;
        Ok(bytes)
    }
}

/// From 0 at `start` to 1 at `end`, which may be the lesser.
pub fn smoothstep(start: f32, end: f32, x: f32) -> f32 {
    let share = ((x - start) / (end - start)).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}
