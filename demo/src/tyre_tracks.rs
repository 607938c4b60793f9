//! Physics and decals: wheels leave their tread on the ground.

use anyhow::Result;
use decals::{Decal, Decals, Images, Projector, TextureHandle, Volume};
use glam::{DAffine3, UVec2, Vec3, Vec4};
use physics_bridge::{Touched, WheelState};

/// The least length of one decal in metres. A wheel that has gone ten times as far in a frame was moved.
const STRIDE: f32 = 0.8;
const TEXELS: u32 = 32;

/// The tracks behind some wheels. The oldest go when the decals' pool is full.
pub struct TyreTracks {
    texture: TextureHandle,
    width: f32,
    color: Vec4,
    /// Where each wheel's track ends.
    ends: Vec<Option<Vec3>>,
}

impl TyreTracks {
    /// Tracks `width` metres wide, in a linear colour and opacity.
    pub fn new(decals: &mut Decals, width: f32, color: Vec4) -> Result<Self> {
        let texel = |index: u32| {
            let [across, along] =
                [index % TEXELS, index / TEXELS].map(|it| (it as f32 + 0.5) / TEXELS as f32);
            let from_middle = (2.0 * across - 1.0).abs();
            let is_under_lug = (4.0 * along + 0.5 * from_middle).fract() < 0.55;
            let edge = (4.0 * (1.0 - from_middle)).min(1.0);
            [255, 255, 255, (edge * if is_under_lug { 255.0 } else { 130.0 }) as u8]
        };
        let tread = Images::new(UVec2::splat(TEXELS), (0..TEXELS * TEXELS).map(texel).collect());
        Ok(Self { texture: decals.add_texture(&tread)?, width, color, ends: Vec::new() })
    }

    /// Draws each wheel's track up to where it is.
    pub fn follow(&mut self, decals: &mut Decals, wheels: &[WheelState]) -> Result<()> {
        self.ends.resize(wheels.len(), None);
        for (wheel, end) in wheels.iter().zip(&mut self.ends) {
            let Some(contact) = wheel.contact.filter(|it| it.on == Touched::Ground) else {
                *end = None;
                continue;
            };
            let stride = contact.point - *end.get_or_insert(contact.point);
            if stride.length() < STRIDE {
                continue;
            }
            *end = Some(contact.point);
            if stride.length() < 10.0 * STRIDE {
                let volume = Volume::Box { size: Vec3::new(self.width, stride.length(), 0.5) };
                let projector = Projector::looking(
                    contact.point - stride / 2.0,
                    -contact.normal,
                    stride,
                    volume,
                );
                let mut decal = Decal::new(projector);
                (decal.texture, decal.tint, decal.mask) =
                    (Some(self.texture), self.color, crate::GROUND_MASK.into());
                if let decals::Shading::Lit(lit) = &mut decal.shading {
                    lit.normal_weight = 0.0;
                }
                decals.insert(decal)?;
            }
        }
        Ok(())
    }

    /// Carries the tracks' ends over to another origin.
    pub fn rebase(&mut self, new_from_old: DAffine3) {
        for end in self.ends.iter_mut().flatten() {
            *end = new_from_old.transform_point3(end.as_dvec3()).as_vec3();
        }
    }
}
