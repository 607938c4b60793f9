//! A decal as the GPU reads it. It is written once: the GPU works out its age.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};

use crate::texture::Frames;
use crate::{Blend, Decal, Growth, Lit, NormalBlend, Playback, Shading, Volume};

/// The bits of [`Record::flags`], with their names in WGSL.
pub(crate) const FLAGS: [(&str, u32); 4] =
    [("LOOPS", LOOPS), ("REPLACES_NORMAL", REPLACES_NORMAL), ("ADDS", ADDS), ("FILTERS", FILTERS)];
const LOOPS: u32 = 1;
const REPLACES_NORMAL: u32 = 2;
const ADDS: u32 = 4;
const FILTERS: u32 = 8;

/// Stands for "never" and "no limit", as WGSL has no infinity.
const ENDLESS: f32 = 1e30;

/// A moment, in two parts so that ages stay exact however long the program runs.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Moment {
    pub seconds: u32,
    pub fraction: f32,
}

impl From<f64> for Moment {
    fn from(time: f64) -> Self {
        Self { seconds: time as u64 as u32, fraction: time.fract() as f32 }
    }
}

/// `Decal` in `types.wgsl`, where the fields are explained.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Record {
    pub origin: [f32; 3],
    pub mask: u32,
    pub right: [f32; 3],
    pub near: f32,
    pub up: [f32; 3],
    pub far: f32,
    pub forward: [f32; 3],
    pub first_scale: f32,
    pub extent: [f32; 4],
    pub tint: [f32; 4],
    pub weights: [f32; 4],
    pub emission: [f32; 3],
    pub roughness: f32,
    pub birth: Moment,
    pub lifetime: f32,
    pub growth_seconds: f32,
    pub fade_seconds: [f32; 2],
    pub fade_cosines: [f32; 2],
    pub fade_distances: [f32; 2],
    pub fade_depth: f32,
    pub normal_strength: f32,
    pub layers: [u16; 2],
    pub frame_rate: f32,
    pub cycle_step: u32,
    pub flags: u32,
}

impl Record {
    pub fn new(decal: &Decal, frames: Frames, birth: f64) -> Self {
        let rotation = decal.projector.rotation.normalize();
        let (half, spread, near, far) = match decal.projector.volume {
            Volume::Box { size } => {
                (size.truncate() / 2.0, Vec2::ZERO, -size.z / 2.0, size.z / 2.0)
            }
            Volume::Perspective { fov_y, aspect, near, far } => {
                (Vec2::ZERO, Vec2::new(aspect, 1.0) * (fov_y / 2.0).tan(), near, far)
            }
        };
        let (lit, shading) = match decal.shading {
            Shading::Lit(lit) if lit.normal_blend == NormalBlend::Replace => (lit, REPLACES_NORMAL),
            Shading::Lit(lit) => (lit, 0),
            Shading::Unlit(Blend::Alpha) => (Lit::default(), 0),
            Shading::Unlit(Blend::Additive) => (Lit::default(), ADDS),
            Shading::Unlit(Blend::Multiply) => (Lit::default(), FILTERS),
        };
        let last_frame = frames.count.saturating_sub(1) as f32;
        let (frame_rate, looping) = match decal.playback {
            Playback::OverLife => (decal.lifetime.map_or(0.0, |life| last_frame / life), 0),
            Playback::Once(rate) => (rate, 0),
            Playback::Loop(rate) => (rate, LOOPS),
        };
        let cycles = f64::from(frame_rate) / f64::from(frames.count.max(1));
        let growth = decal.growth.unwrap_or(Growth::new(1.0, 1.0));
        let fade = decal.fade;
        Self {
            origin: decal.projector.position.into(),
            mask: decal.mask,
            right: (rotation * Vec3::X).into(),
            near,
            up: (rotation * Vec3::Y).into(),
            far,
            forward: (rotation * Vec3::NEG_Z).into(),
            first_scale: growth.from,
            extent: [half.x, half.y, spread.x, spread.y],
            tint: decal.tint.into(),
            weights: [
                lit.color_weight,
                lit.normal_weight,
                lit.roughness_weight,
                lit.emission_weight,
            ],
            emission: lit.emission.into(),
            roughness: lit.roughness,
            birth: birth.into(),
            lifetime: decal.lifetime.unwrap_or(ENDLESS),
            growth_seconds: growth.seconds,
            fade_seconds: [fade.in_seconds, fade.out_seconds],
            fade_cosines: fade.angle.map_or([-2.0; 2], |angles| angles.map(f32::cos)),
            fade_distances: fade.distance.unwrap_or([ENDLESS; 2]),
            fade_depth: fade.depth * (far - near) / 2.0,
            normal_strength: lit.normal_strength,
            layers: [frames.first, frames.count].map(|layer| layer as u16),
            frame_rate,
            cycle_step: (cycles.fract() * 2f64.powi(32)).round() as u64 as u32,
            flags: shading | looping,
        }
    }
}
