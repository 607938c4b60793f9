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
    side: usize,
    texels: Vec<Texel>,
}

impl Level {
    /// A frame, resampled to a square. The image is read a row at a time, whatever its size.
    pub fn new(images: &Images, frame: usize, side: u32) -> Self {
        let linear: [f32; 256] = std::array::from_fn(|code| from_srgb(code as f32 / 255.0));
        let texel = |index: usize| {
            let index = frame * images.texels() + index;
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
        };
        Self::resampled(images.size.to_array().map(|side| side as usize), side as usize, texel)
    }

    pub fn resized(self, side: u32) -> Self {
        if self.side == side as usize {
            return self;
        }
        Self::resampled([self.side; 2], side as usize, |index| self.texels[index])
    }

    fn resampled([width, height]: [usize; 2], side: usize, texel: impl Fn(usize) -> Texel) -> Self {
        let columns: Vec<Vec<_>> = (0..side).map(|x| taps(x, side, width).collect()).collect();
        let mut texels = vec![Texel::default(); side * side];
        for (y, row) in texels.chunks_mut(side).enumerate() {
            for (source_row, row_share) in taps(y, side, height) {
                for (sum, column) in row.iter_mut().zip(&columns) {
                    for &(x, share) in column {
                        *sum = *sum + texel(source_row * width + x) * (share * row_share);
                    }
                }
            }
        }
        Self { side, texels }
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

/// The texels among `old` that make texel `index` among `new`, and their shares. The box filter is
/// never narrower than a texel, which makes it linear interpolation when enlarging.
fn taps(index: usize, new: usize, old: usize) -> impl Iterator<Item = (usize, f32)> {
    let scale = old as f64 / new as f64;
    let (centre, half) = ((index as f64 + 0.5) * scale, scale.max(1.0) / 2.0);
    let (from, to) = ((centre - half).max(0.0), (centre + half).min(old as f64));
    let share = move |i: usize| (to.min(i as f64 + 1.0) - from.max(i as f64)) / (to - from);
    (from as usize..to.ceil() as usize).map(move |i| (i, share(i) as f32))
}

fn from_srgb(code: f32) -> f32 {
    if code <= 0.04045 { code / 12.92 } else { ((code + 0.055) / 1.055).powf(2.4) }
}

fn to_srgb(linear: f32) -> f32 {
    if linear <= 0.003_130_8 { linear * 12.92 } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 }
}
