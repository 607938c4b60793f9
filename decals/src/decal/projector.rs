//! Where a decal lands.

use glam::{Mat3, Quat, Vec3};

use crate::error::{LARGEST, Result, positive, require, within};

/// The space that a projector fills, in its own frame.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Volume {
    /// A box, centred on the projector, with parallel rays.
    Box {
        /// The image's width and height, and the depth along the rays, in metres.
        size: Vec3,
    },
    /// A frustum with its apex at the projector, like a slide projector's beam.
    Perspective {
        /// The angle from the image's bottom to its top, in radians.
        fov_y: f32,
        /// The image's width over its height.
        aspect: f32,
        /// Where the beam begins, in metres.
        near: f32,
        /// Where it ends.
        far: f32,
    },
}

/// A volume and its pose. It shines along its own -Z, with the image's right at +X and top at +Y.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Projector {
    /// The centre of a box, or the apex of a frustum.
    pub position: Vec3,
    /// From its own frame to the world's.
    pub rotation: Quat,
    /// What it fills.
    pub volume: Volume,
}

impl Projector {
    /// A projector at any orientation.
    pub fn new(position: Vec3, rotation: Quat, volume: Volume) -> Self {
        Self { position, rotation, volume }
    }

    /// A projector that shines along `direction`, with the image's top as near `top` as can be.
    /// If that leaves a choice, any will be taken.
    pub fn looking(position: Vec3, direction: Vec3, top: Vec3, volume: Volume) -> Self {
        // A zero or NaN direction gives a rotation that insertion refuses.
        let Some(back) = (-direction).try_normalize() else {
            return Self::new(position, Quat::NAN, volume);
        };
        let right = top.cross(back).normalize_or(back.any_orthonormal_vector());
        let top = back.cross(right).normalize_or(back.any_orthonormal_vector());
        let rotation = Quat::from_mat3(&Mat3::from_cols(top.cross(back), top, back));
        Self::new(position, rotation, volume)
    }

    /// A box that shines along -Y, with the image's top towards -Z. `size` is the image's width and
    /// height, and then the box's depth.
    pub fn downward(position: Vec3, size: Vec3) -> Self {
        Self::looking(position, Vec3::NEG_Y, Vec3::NEG_Z, Volume::Box { size })
    }

    pub(super) fn validate(&self) -> Result<()> {
        let placed = self.position.abs().cmple(Vec3::splat(LARGEST)).all();
        require(placed, "position", "finite and within 1e9", self.position)?;
        let unit = (self.rotation.length() - 1.0).abs() < 0.01;
        require(unit, "rotation", "a unit quaternion, or from a real direction", self.rotation)?;
        match self.volume {
            Volume::Box { size } => {
                size.to_array().into_iter().try_for_each(|s| positive("size", s))
            }
            Volume::Perspective { fov_y, aspect, near, far } => {
                within("fov_y", fov_y, 1e-4, 3.1)?;
                within("aspect", aspect, 1e-4, 1e4)?;
                positive("near", near)?;
                within("far", far, near.next_up(), LARGEST)
            }
        }
    }
}
