//! The viewpoint.

use glam::{Mat3, Mat4, Quat, Vec2, Vec3};

use crate::error::{self, Result, ensure, within};

/// A perspective camera that looks down its -Z axis, with +Y up. It has no far plane.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Camera {
    /// World position.
    pub position: Vec3,
    /// Turns the camera's axes into the world's.
    pub rotation: Quat,
    /// Vertical field of view in radians.
    pub fov_y: f32,
    /// Metres to the near plane.
    pub near: f32,
}

impl Default for Camera {
    fn default() -> Self {
        Self {
            position: Vec3::ZERO,
            rotation: Quat::IDENTITY,
            fov_y: 50f32.to_radians(),
            near: 0.1,
        }
    }
}

impl Camera {
    /// A camera at `position` that faces `target`. Looking along `up` gives an arbitrary roll.
    pub fn looking_at(position: Vec3, target: Vec3, up: Vec3) -> Self {
        let back = (position - target).normalize_or(Vec3::Z);
        let right = up.cross(back).try_normalize().unwrap_or_else(|| back.any_orthonormal_vector());
        let rotation = Quat::from_mat3(&Mat3::from_cols(right, back.cross(right), back));
        Self { position, rotation, ..Self::default() }
    }

    /// The matrix from world space to view space.
    pub fn view(&self) -> Mat4 {
        self.view_from_relative() * Mat4::from_translation(-self.position)
    }

    /// The reversed-Z projection for a picture `aspect` times as wide as it is high.
    pub fn projection(&self, aspect: f32) -> Mat4 {
        glam::camera::rh::proj::directx::perspective_infinite_reverse(self.fov_y, aspect, self.near)
    }

    /// The view matrix for positions given relative to the camera's.
    pub(crate) fn view_from_relative(&self) -> Mat4 {
        Mat4::from_quat(self.rotation.normalize().inverse())
    }

    pub(crate) fn tan_half_fov(&self, aspect: f32) -> Vec2 {
        Vec2::new(aspect, 1.0) * (self.fov_y * 0.5).tan()
    }

    pub(super) fn validate(&self) -> Result {
        ensure(self.position.is_finite(), "camera.position", "is not finite")?;
        error::rotation("camera.rotation", self.rotation)?;
        within("camera.fov_y", self.fov_y, 0.001, 3.1)?;
        within("camera.near", self.near, 1e-6, 1e6)
    }
}
