//! Which layers are worth blending in compute, and the memory for it. `stack.wgsl` does the work.
//!
//! The CPU only guesses, to spare the dispatches where they could not pay. The GPU then decides from
//! what the sprites really cover, and the picture is the same either way.

use glam::Vec3;
use wgpu::{Buffer, BufferUsages};

use super::View;
use crate::effect::{Layer, Modifier, modifier as m};
use crate::gpu;

/// As in `arguments.wgsl`.
pub(super) const MOST_STACKED: u64 = 16384;
/// As in `stack.wgsl`.
pub(super) const BLOCK: u32 = 16;
const SPRITE_BYTES: u64 = 8 + 112;
/// As in `list.wgsl`.
const STACKED_DEPTH: f32 = 4.0;
/// Metres. Smaller sprites are seldom seen from near enough to be worth two more kernels.
const SMALLEST: f32 = 0.25;

pub(super) fn memory(device: &wgpu::Device, is_used: bool) -> Buffer {
    let bytes = if is_used { MOST_STACKED * SPRITE_BYTES } else { 0 };
    gpu::storage(device, "particle stack", bytes, BufferUsages::empty())
}

pub(super) fn fits(device: &wgpu::Device) -> bool {
    MOST_STACKED * SPRITE_BYTES <= gpu::storage_limit(device)
}

/// The size that a layer's sprites may reach, if they are large enough to be stacked. What logic
/// makes of it is unknown.
pub(super) fn puff_size(layer: &Layer) -> Option<f32> {
    let resized = layer.modifiers.iter().rev().find_map(|modifier| match *modifier {
        Modifier::SizeRandom(m::SizeRandom { max, .. }) => Some(max),
        Modifier::SizeOverLifetime(m::SizeOverLifetime { start, end }) => Some(start.max(end)),
        Modifier::SizeBySpeed(m::SizeBySpeed { size_min, size_max, .. }) => {
            Some(size_min.max(size_max))
        }
        _ => None,
    });
    let factor = layer.render.size_curve.iter().map(|key| key.value).reduce(f32::max);
    let size = resized.unwrap_or(layer.initial.size.max) * factor.unwrap_or(1.0);
    (layer.render.may_stack() && size >= SMALLEST).then_some(size)
}

/// Whether sprites of `size` could lie deep in the view, with so many at each of some places.
pub(super) fn may_lie_deep(
    view: &View,
    size: f32,
    crowds: impl Iterator<Item = (Vec3, u32)>,
) -> bool {
    let (lens, camera) = (&view.clip_from_view, view.camera().as_vec3());
    // The share of the view that one covers at a clip w of 1.
    let share = (0.25 * size * size * lens.x_axis.x * lens.y_axis.y).abs();
    let depths = crowds.map(|(place, count)| {
        let w = match lens.z_axis.w == 0.0 {
            true => 1.0,
            false => place.distance(camera),
        };
        count as f32 * (share / (w * w)).min(1.0)
    });
    depths.sum::<f32>() >= STACKED_DEPTH
}
