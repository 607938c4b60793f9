//! The ground's layers as the shader reads them.

use std::ops::RangeInclusive;

use bytemuck::Zeroable;
use glam::{Vec2, Vec3, Vec4};

use crate::gpu::shared_struct;
use crate::scene::MAX_GROUND_LAYERS;
use crate::{Ground, GroundLayer, GroundTexture};

/// The noise that shifts a pattern repeats after 32 of them, and must fit a whole number of times
/// into the 65,536 m after which coordinates wrap. Sizes are therefore whole fractions of this.
const SIZE_PERIOD: f32 = 2048.0;
/// A shader may assume that it meets no infinity.
const FAR: f32 = 1e12;

shared_struct! {
    struct PackedLayer {
        color: Vec3,
        paint: f32,
        contrast: Vec3,
        size: f32,
        /// Its weight is `weight`, plus this times the material's weights.
        channels: Vec4,
        slopes: Vec2,
        heights: Vec2,
        distances: Vec2,
        weight: f32,
        patchiness: f32, greenness: Vec2, lightness: Vec2,
        relief: f32,
        bedding: f32,
        absorbency: f32,
        /// Among the detail maps. It is negative for an image, whose colours are in the next.
        map: f32,
    }
}

shared_struct! {
    struct PackedGround {
        layers: [PackedLayer; MAX_GROUND_LAYERS],
        water_color: Vec3, count: u32, absorption: Vec3, erosion: f32,
/// Negative where there is no water.
waves: f32, unused: f32, padding: Vec2,
    }
}

/// `maps` has the place of each layer's pattern.
pub(super) fn pack(ground: &Ground, maps: &[u32]) -> PackedGround {
    let water = ground.water.unwrap_or_default();
    let mut packed = PackedGround {
        water_color: water.color,
        absorption: water.absorption,
        waves: ground.water.map_or(-1.0, |it| it.waves),
        count: ground.layers.len() as u32,
        erosion: ground.erosion,
        ..Zeroable::zeroed()
    };
    for ((packed, layer), &map) in packed.layers.iter_mut().zip(&ground.layers).zip(maps) {
        let GroundLayer {
            color,
            paint,
            contrast,
            weight,
            patchiness,
            relief,
            bedding,
            absorbency,
            ..
        } = *layer;
        // An end that lies at the limit has no ragged edge.
        let window = |range: &RangeInclusive<f32>, low: f32, high: f32| {
            let (start, end) = (range.start().min(FAR), range.end().max(-FAR));
            Vec2::new(if start <= low { -FAR } else { start }, if end >= high { FAR } else { end })
        };
        *packed = PackedLayer {
            color,
            paint,
            contrast,
            size: SIZE_PERIOD / (SIZE_PERIOD / layer.size).round(),
            channels: layer
                .channel
                .map_or(Vec4::ZERO, |channel| Vec4::AXES[usize::from(channel)] * weight),
            slopes: window(&layer.slopes, 0.0, 90.0),
            heights: window(&layer.heights, -FAR, FAR),
            distances: window(&layer.distances, 0.0, FAR).max(Vec2::splat(1e-9)),
            greenness: window(&layer.greenness, -1.0, 2.0),
            lightness: window(&layer.lightness, 0.0, 1.0),
            weight: if layer.channel.is_some() { 0.0 } else { weight },
            patchiness,
            relief,
            bedding,
            absorbency,
            map: if matches!(layer.texture, GroundTexture::Image { .. }) {
                -(map as f32)
            } else {
                map as f32
            },
        };
    }
    packed
}
