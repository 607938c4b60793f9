//! Resampling a frame and making its mip levels.

use std::ops::{Add, Mul};

use glam::{Vec3, Vec4};

use super::Images;

/// Filtered in linear light and weighted by alpha, so that what is transparent leaves no fringe.
#[derive(Clone, Copy, Default)]
struct Texel {
    color: Vec4,
    /// The normal, and the roughness in `w`.
    surface: Vec4,
    /// Alpha with a small floor, so that a wholly transparent area keeps its normal.
    weight: f32,
}

impl Add for Texel {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        let (color, surface) = (self.color + other.color, self.surface + other.surface);
        Self { color, surface, weight: self.weight + other.weight }
    }
}

impl Mul<f32> for Texel {
    type Output = Self;
    fn mul(self, by: f32) -> Self {
        Self { color: self.color * by, surface: self.surface * by, weight: self.weight * by }
    }
}

/// One mip level of one frame.
pub(super) struct Level {
    size: [usize; 2],
    texels: Vec<Texel>,
}

impl Level {
    pub fn new(images: &Images, frame: usize) -> Self {
        let linear: [f32; 256] = std::array::from_fn(|code| from_srgb(code as f32 / 255.0));
        let texels = (frame * images.texels()..(frame + 1) * images.texels()).map(|index| {
            let [r, g, b, a] = images.color[index];
            let alpha = f32::from(a) / 255.0;
            let color = Vec3::from([r, g, b].map(|code| linear[usize::from(code)]));
            // 128 is taken as exactly level, so that a flat map changes nothing.
            let decode = |code: [u8; 3]| Vec3::from(code.map(|c| f32::from(c) - 128.0));
            let normal = images.normal.as_ref().map_or(Vec3::Z, |map| decode(map[index]));
            let roughness = images.roughness.as_ref().map_or(255, |map| map[index]);
            let surface = normal.normalize_or(Vec3::Z).extend(f32::from(roughness) / 255.0);
            let weight = alpha.max(1e-3);
            Texel { color: color.extend(1.0) * alpha, surface: surface * weight, weight }
        });
        Self { size: images.size.to_array().map(|side| side as usize), texels: texels.collect() }
    }

    pub fn resized(self, side: u32) -> Self {
        let side = side as usize;
        if self.size == [side; 2] { self } else { self.transposed(side).transposed(side) }
    }

    /// Resamples each row to `width` and makes it a column. The box filter is never narrower than
    /// a texel, which makes it linear interpolation when enlarging.
    fn transposed(&self, width: usize) -> Self {
        let [old, rows] = self.size;
        let scale = old as f64 / width as f64;
        let mut texels = Vec::with_capacity(width * rows);
        for x in 0..width {
            let (centre, half) = ((x as f64 + 0.5) * scale, scale.max(1.0) / 2.0);
            let (from, to) = ((centre - half).max(0.0), (centre + half).min(old as f64));
            let share = |i: usize| (to.min(i as f64 + 1.0) - from.max(i as f64)) / (to - from);
            let taps = (from as usize..to.ceil() as usize).map(|i| (i, share(i) as f32));
            let taps: Vec<_> = taps.collect();
            texels.extend(self.texels.chunks(old).map(|row| {
                taps.iter().fold(Texel::default(), |sum, &(i, share)| sum + row[i] * share)
            }));
        }
        Self { size: [rows, width], texels }
    }

    /// `Rgba8UnormSrgb`, premultiplied in linear light.
    pub fn color(&self) -> Vec<[u8; 4]> {
        let encode = |Texel { color: c, .. }: &Texel| {
            [to_srgb(c.x), to_srgb(c.y), to_srgb(c.z), c.w].map(|v| (v * 255.0).round() as u8)
        };
        self.texels.iter().map(encode).collect()
    }

    /// `Rgba8Snorm`: the normal's `xy`, the spread of the normals averaged into it, and roughness.
    pub fn surface(&self) -> Vec<[i8; 4]> {
        let encode = |texel: &Texel| {
            let mean = texel.surface / texel.weight;
            // Toksvig, "Mipmapping Normal Maps": the shorter the mean, the wider the spread.
            let length = mean.truncate().length().clamp(0.5, 1.0);
            let normal = mean.truncate().normalize_or(Vec3::Z);
            let spread = ((1.0 - length) / length).sqrt();
            [normal.x, normal.y, spread, mean.w].map(|value| (value * 127.0).round() as i8)
        };
        self.texels.iter().map(encode).collect()
    }
}

fn from_srgb(code: f32) -> f32 {
    if code <= 0.04045 { code / 12.92 } else { ((code + 0.055) / 1.055).powf(2.4) }
}

fn to_srgb(linear: f32) -> f32 {
    if linear <= 0.003_130_8 { linear * 12.92 } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 }
}
