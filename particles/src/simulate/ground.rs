//! The heightmap's copy on the GPU.

use wgpu::BufferUsages;

use crate::check::LARGEST;
use crate::error::Result;
use crate::gpu::{self, Transfers};
use crate::heightmap::Heightmap;

/// Stands for an unknown height, since a shader may assume that it never meets a NaN.
const UNKNOWN: f32 = -1e30;
/// The words of `Heightmap` in `heightmap.wgsl` before its heights.
const HEAD_WORDS: usize = 7;
const HIGHEST_WORD: usize = 5;

pub(crate) struct Ground {
    pub(super) buffer: wgpu::Buffer,
    words: Vec<f32>,
    changed: bool,
}

impl Ground {
    pub(super) fn new(device: &wgpu::Device) -> Self {
        let buffer = gpu::storage(device, "particle heightmap", 0, BufferUsages::empty());
        let mut ground = Self { buffer, words: Vec::new(), changed: false };
        ground.clear();
        ground
    }

    pub fn clear(&mut self) {
        self.words = vec![0.0; HEAD_WORDS];
        self.words[HIGHEST_WORD] = f32::MIN;
        self.changed = true;
    }

    pub fn set(&mut self, device: &wgpu::Device, map: &Heightmap) -> Result<()> {
        let bytes = 4 * (HEAD_WORDS + map.heights().len()) as u64;
        gpu::check_fits(device, bytes, "the heightmap")?;
        if bytes > self.buffer.size() {
            self.buffer = gpu::storage(device, "particle heightmap", bytes, BufferUsages::empty());
        }
        let (origin, cells) = (map.origin(), (map.nodes() - 1).as_vec2());
        let (per_metre, columns) = (map.cell_size().recip(), f32::from_bits(map.nodes().x));
        self.words.clear();
        self.words.extend([origin.x, origin.y, cells.x, cells.y, per_metre, UNKNOWN, columns]);
        let known = |&height: &f32| if height.abs() <= LARGEST as f32 { height } else { UNKNOWN };
        self.words.extend(map.heights().iter().map(known));
        self.words[HIGHEST_WORD] = highest(&self.words[HEAD_WORDS..]);
        self.changed = true;
        Ok(())
    }

    pub(super) fn upload(&mut self, transfers: &Transfers, encoder: &mut wgpu::CommandEncoder) {
        if std::mem::take(&mut self.changed) {
            transfers.upload(encoder, &self.buffer, bytemuck::cast_slice(&self.words));
        }
    }
}

/// In independent lanes, which the compiler turns into vector instructions.
fn highest(heights: &[f32]) -> f32 {
    let higher = |a: f32, b: f32| if b > a { b } else { a };
    let (chunks, rest) = heights.as_chunks::<16>();
    let lanes = (chunks.iter())
        .fold([UNKNOWN; 16], |lanes, chunk| std::array::from_fn(|at| higher(lanes[at], chunk[at])));
    lanes.iter().chain(rest).copied().fold(UNKNOWN, higher)
}
