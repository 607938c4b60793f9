//! RGBA8 images with mips.

use crate::wire::Bulk;
use glam::Vec2;
use serde::{Deserialize, Serialize};
use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering};

/// Names one texture. No other texture in the process has, or will have, the same id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct TextureId(u64);

impl TextureId {
    fn next() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }

    /// The id as a number.
    pub fn get(self) -> u64 {
        self.0
    }
}

/// Takes a mesh's uvs to a texture's: `uv * scale + offset`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct UvTransform {
    /// Applied first.
    pub scale: Vec2,
    /// Applied second.
    pub offset: Vec2,
}

/// A square RGBA8 image with all its mips. Sample it clamped to its edges.
#[derive(Serialize, Deserialize)]
pub struct Texture {
    #[serde(skip, default = "TextureId::next")]
    id: TextureId,
    size: usize,
    bytes: usize,
    mips: Vec<Bulk<[u8; 4]>>,
}

impl Texture {
    /// `size` is a power of two, or one more.
    pub(super) fn new(size: usize, pixels: Vec<[u8; 4]>, srgb: bool) -> Self {
        let mut mips = vec![Bulk(pixels)];
        for level in 0..size.ilog2() as usize {
            // A square and its root are close enough to the sRGB curve to keep a mip's brightness.
            let (above, size) = (&mips[level], size >> level);
            mips.push(Bulk(if srgb {
                halve(above, size, |v| v * v, f32::sqrt)
            } else {
                halve(above, size, |v| v, |v| v)
            }));
        }
        let bytes = mips.iter().map(|mip| size_of_val(&**mip)).sum();
        Self { id: TextureId::next(), size, bytes, mips }
    }

    /// A key for the host's copy of this texture.
    pub fn id(&self) -> TextureId {
        self.id
    }

    /// Texels across. It is often one more than a power of two, so that neighbours share their edge texels.
    pub fn width(&self) -> u32 {
        self.size as u32
    }

    /// Texels down.
    pub fn height(&self) -> u32 {
        self.size as u32
    }

    /// Every level from the largest to 1 × 1, in rows from the north. Level `n` is `width >> n` texels across.
    pub fn mips(&self) -> impl ExactSizeIterator<Item = &[u8]> {
        self.mips.iter().map(|mip| mip.as_flattened())
    }

    /// The texel at `uv`, in the first mip that has no more than `most` across.
    pub(crate) fn texel(&self, uv: Vec2, most: f32) -> [u8; 4] {
        let level = (0..self.mips.len())
            .find(|level| (self.size >> level) as f32 <= most)
            .unwrap_or(self.mips.len() - 1);
        let side = self.size >> level;
        let [x, y] = (uv * side as f32).to_array().map(|at| (at as usize).min(side - 1));
        self.mips[level][y * side + x]
    }

    pub(super) fn pixels(&self) -> &[[u8; 4]] {
        &self.mips[0]
    }

    pub(crate) fn bytes(&self) -> usize {
        self.bytes
    }
}

/// A box filter for an even size, and 1-2-1 for an odd one.
fn halve(
    pixels: &[[u8; 4]],
    size: usize,
    decode: impl Fn(f32) -> f32,
    encode: impl Fn(f32) -> f32,
) -> Vec<[u8; 4]> {
    let (half, odd) = (size / 2, size % 2);
    let (mut out, mut sums) = (Vec::with_capacity(half * half), vec![[0.0f32; 4]; size]);
    for y in 0..half {
        let [a, b, c, d] =
            [0, odd, 1, 1 + odd].map(|row| pixels[(2 * y + row) * size..][..size].as_flattened());
        for ((((sum, &a), &b), &c), &d) in
            sums.as_flattened_mut().iter_mut().zip(a).zip(b).zip(c).zip(d)
        {
            *sum = decode(a.into()) + decode(b.into()) + decode(c.into()) + decode(d.into());
        }
        out.extend((0..half).map(|x| {
            let [a, b, c, d] =
                [0, odd, 1, 1 + odd].map(|column| glam::Vec4::from(sums[2 * x + column]));
            ((a + b + c + d) / 16.0).to_array().map(|mean| (encode(mean) + 0.5) as u8)
        }));
    }
    out
}

impl fmt::Debug for Texture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Texture")
            .field("id", &self.id)
            .field("size", &self.size)
            .finish_non_exhaustive()
    }
}
