//! Rings that spread over a film of water.

use std::f32::consts::TAU;

use glam::{Quat, UVec2, Vec2, Vec3};

use crate::error::{Result, within};
use crate::{Decal, Growth, Images, Lit, NormalBlend, Projector, Shading, TextureHandle};

/// The leading crest's radius, where the image's is 1. The rest is room for it to die away.
const FRONT: f32 = 0.82;

/// A procedural ripple: its flipbook, and a decal that plays it.
///
/// The decal's growth carries the rings outwards, smoothly at any frame rate. The flipbook holds
/// only what changes slowly: new rings rising behind the first, and the centre falling calm.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Ripple {
    /// The side of a frame in texels. Default: 256.
    pub size: u32,
    /// How many frames, and so texture layers, it takes. Default: 12.
    pub frames: u32,
    /// How many rings fit from the centre to the front when it has spread. Default: 5.
    pub rings: f32,
    /// The greatest slope of the water. Default: 0.55.
    pub steepness: f32,
    /// How long it lasts, in seconds. Default: 1.8.
    pub lifetime: f32,
}

impl Default for Ripple {
    fn default() -> Self {
        Self { size: 256, frames: 12, rings: 5.0, steepness: 0.55, lifetime: 1.8 }
    }
}

impl Ripple {
    /// The colour and normal maps, for [`Decals::add_texture`](crate::Decals::add_texture).
    pub fn images(&self) -> Result<Images> {
        within("the ripple's size", self.size, 8, 1024)?;
        within("the ripple's frames", self.frames, 1, 64)?;
        within("rings", self.rings, 1.0, 32.0)?;
        within("steepness", self.steepness, 0.0, 4.0)?;
        let size = self.size;
        let texels = (0..self.frames * size * size).map(|index| {
            let texel = Vec2::new((index % size) as f32, (index / size % size) as f32);
            let point = ((texel + 0.5) / size as f32 * 2.0 - 1.0) * Vec2::new(1.0, -1.0);
            let frame = (index / (size * size)) as f32;
            self.texel(point, if self.frames > 1 { frame / (self.frames - 1) as f32 } else { 0.5 })
        });
        let (color, normal) = texels.unzip();
        Ok(Images { normal: Some(normal), ..Images::new(UVec2::splat(size), color) })
    }

    /// A lit ripple that lands on the ground at `position` and spreads to `diameter` metres.
    /// `texture` is what [`Self::images`] became.
    pub fn decal(&self, texture: TextureHandle, position: Vec3, diameter: f32) -> Decal {
        // Deep enough for the whole ring to land on a slope of 50°.
        let mut projector = Projector::downward(position, Vec3::new(1.0, 1.0, 1.4) * diameter);
        // Each is turned differently, so that a trail does not repeat the same unevenness.
        let turn = (position.x * 37.0 + position.z * 59.0) % TAU;
        if turn.is_finite() {
            projector.rotation *= Quat::from_rotation_z(turn);
        }
        let mut decal = Decal::new(projector);
        decal.texture = Some(texture);
        decal.shading = Shading::Lit(Lit {
            color_weight: 0.55,
            roughness_weight: 1.0,
            roughness: 0.2,
            normal_blend: NormalBlend::Replace,
            ..Lit::default()
        });
        decal.lifetime = Some(self.lifetime);
        decal.growth = Some(Growth::new(0.18, self.lifetime));
        decal.fade.in_seconds = 0.03 * self.lifetime;
        decal.fade.out_seconds = 0.65 * self.lifetime;
        decal
    }

    /// The colour and normal at a point of the unit disc, a share `age` through its life.
    fn texel(&self, point: Vec2, age: f32) -> ([u8; 4], [u8; 3]) {
        let outward = point.normalize_or(Vec2::X);
        // Real rings are never quite round, nor equally strong all the way about.
        let angle = point.to_angle();
        let lobes = |count: f32, phase: f32| (count * angle + phase).sin();
        let radius = point.length() * (1.0 + 0.012 * lobes(2.0, 0.7) + 0.008 * lobes(5.0, 2.0));
        let strength = 0.85 + 0.15 * lobes(3.0, 9.0 * radius);

        // Longer waves travel faster, so the rings crowd together towards the centre.
        let behind = 1.0 - radius / FRONT;
        let rings = 1.0 + (self.rings - 1.0) * (0.35 + 0.65 * age);
        let phase = TAU * rings * behind * (0.8 + 0.35 * behind);
        let calm = 0.5 * age * FRONT;
        let envelope = strength
            * smooth(0.97, FRONT - 0.14, radius)
            * smooth(calm * 0.5, calm + 0.25, radius)
            * (1.0 - 0.3 * age);

        // The height is cos(phase), with a second harmonic that sharpens the crests.
        let slope = self.steepness * envelope * (phase.sin() + 0.3 * (2.0 * phase).sin()) / 1.14;
        let normal = (-outward * slope).extend(1.0).normalize();

        // Crests are pale with the sky that they catch, and troughs are dark with wet.
        let crest = (0.5 + 0.5 * phase.cos()).powi(5) * envelope;
        let color = Vec3::splat(0.05).lerp(Vec3::new(0.75, 0.85, 1.0), crest);
        let film = smooth(0.98, FRONT - 0.06, radius) * (0.55 + 0.45 * smooth(0.0, 0.6, envelope));
        let color = color.powf(1.0 / 2.2).extend(film).to_array();
        (
            color.map(|value| (value * 255.0).round() as u8),
            normal.to_array().map(|value| (128.0 + value * 127.0).round() as u8),
        )
    }
}

/// Rises smoothly from 0 at `from` to 1 at `to`, which may lie either way round.
fn smooth(from: f32, to: f32, value: f32) -> f32 {
    let t = ((value - from) / (to - from)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}
