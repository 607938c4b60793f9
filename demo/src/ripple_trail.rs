//! Animation and decals: each stride leaves spreading rings, on alternate sides.

use anyhow::Result;
use decals::{Decals, Ripple, Shading, TextureHandle};
use glam::Vec3;

/// How far outside its foot a ripple starts, as a share of its width. A track alone is too narrow
/// to show two sides.
const SPLAY: f32 = 0.14;

/// Chooses the footfalls that make a left, right, left trail.
#[derive(Default)]
struct Strides {
    last_was_left: bool,
}

impl Strides {
    /// Of the paws that landed in this frame, the foremost, if it is its side's turn.
    fn pick(&mut self, landed: &[Vec3], center: Vec3, facing: Vec3) -> Option<Vec3> {
        let paw = *landed.iter().max_by(|a, b| a.dot(facing).total_cmp(&b.dot(facing)))?;
        let left = (paw - center).dot(Vec3::Y.cross(facing)) > 0.0;
        (std::mem::replace(&mut self.last_was_left, left) != left).then_some(paw)
    }
}

/// The ripples behind a walker. Only the ground receives them.
pub struct RippleTrail {
    ripple: Ripple,
    texture: TextureHandle,
    width: f32,
    strides: Strides,
}

impl RippleTrail {
    /// Makes the texture of ripples that spread to `width` metres.
    pub fn new(decals: &mut Decals, width: f32) -> Result<Self> {
        let ripple = Ripple::default();
        let texture = decals.add_texture(&ripple.images()?)?;
        Ok(Self { ripple, texture, width, strides: Strides::default() })
    }

    /// Leaves a ripple by the foremost of the feet that `landed`, if it is its side's turn.
    pub fn step(
        &mut self,
        decals: &mut Decals,
        landed: &[Vec3],
        center: Vec3,
        facing: Vec3,
    ) -> Result<()> {
        if let Some(paw) = self.strides.pick(landed, center, facing) {
            let outwards = (paw - center).project_onto(Vec3::Y.cross(facing)).normalize_or_zero();
            let mut ripple =
                self.ripple.decal(self.texture, paw + outwards * SPLAY * self.width, self.width);
            ripple.mask = crate::GROUND_MASK.into();
            if let Shading::Lit(lit) = &mut ripple.shading {
                // By day any more foam looks painted on.
                lit.color_weight = 0.35;
            }
            decals.insert(ripple)?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use glam::vec3;

    use super::*;

    #[test]
    fn the_trail_alternates_and_takes_the_front_paw_of_a_pair() {
        let mut strides = Strides::default();
        let mut pick = |landed: &[Vec3]| strides.pick(landed, Vec3::ZERO, Vec3::Z);
        let (front_left, hind_left) = (vec3(0.1, 0.0, 0.3), vec3(0.1, 0.0, -0.3));
        let (front_right, hind_right) = (vec3(-0.1, 0.0, 0.3), vec3(-0.1, 0.0, -0.3));
        assert_eq!(pick(&[hind_right, front_left]), Some(front_left));
        assert_eq!(pick(&[]), None);
        assert_eq!(pick(&[hind_left]), None);
        assert_eq!(pick(&[front_right, hind_left]), Some(front_right));
    }
}
