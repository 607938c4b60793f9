//! The viewpoint.

use glam::{Mat3, Mat4, Quat, Vec2, Vec3, Vec4};

use crate::error::{self, Result, ensure, within};

/// The box that an orthographic [`Camera`] sees.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Orthographic {
    /// Metres from the picture's bottom to its top.
    pub height: f32,
    /// Metres to the far plane.
    pub far: f32,
}

/// A camera that looks down its -Z axis, with +Y up. In perspective it has no far plane.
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
    /// Takes the place of `fov_y`.
    pub orthographic: Option<Orthographic>,
    /// Hides every world point `p` for which `plane.dot(p.extend(1.0))` is negative. It still casts shadows.
    pub clip_plane: Option<Vec4>,
}

impl Default for Camera {
    fn default() -> Self {
        Self {
            position: Vec3::ZERO,
            rotation: Quat::IDENTITY,
            fov_y: 50f32.to_radians(),
            near: 0.1,
            orthographic: None,
            clip_plane: None,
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

    /// The same camera with parallel rays, which sees `height` metres from bottom to top, and `far` metres deep.
    #[must_use]
    pub fn orthographic(self, height: f32, far: f32) -> Self {
        Self { orthographic: Some(Orthographic { height, far }), ..self }
    }

    /// The camera that sees what this one does in a flat mirror through `point` that faces along `normal`, with left
    /// and right swapped. [`TextureMap::mirror`](crate::TextureMap::mirror) swaps them back. A normal of no length gives a camera
    /// that is not finite, which the renderer refuses.
    #[must_use]
    pub fn reflected(self, point: Vec3, normal: Vec3) -> Self {
        let normal = normal / normal.length();
        let reflect = |vector: Vec3| vector - 2.0 * vector.dot(normal) * normal;
        // Two reflections make a rotation: half a turn about the normal, after half a turn about X.
        let rotation =
            Quat::from_vec4(normal.extend(0.0)) * self.rotation * Quat::from_vec4(Vec4::X);
        let clip_plane = Some(normal.extend(-normal.dot(point)));
        Self { position: point + reflect(self.position - point), rotation, clip_plane, ..self }
    }

    /// The matrix from world space to view space.
    pub fn view(&self) -> Mat4 {
        self.view_from_relative() * Mat4::from_translation(-self.position)
    }

    /// The reversed-Z projection for a picture `aspect` times as wide as it is high.
    pub fn projection(&self, aspect: f32) -> Mat4 {
        if let Some(Orthographic { far, .. }) = self.orthographic {
            let scale = self.half_extent(aspect).extend(far - self.near).recip();
            return Mat4::from_scale(scale) * Mat4::from_translation(Vec3::Z * far);
        }
        glam::camera::rh::proj::directx::perspective_infinite_reverse(self.fov_y, aspect, self.near)
    }

    /// The view matrix for positions given relative to the camera's.
    pub(crate) fn view_from_relative(&self) -> Mat4 {
        Mat4::from_quat(self.rotation.normalize().inverse())
    }

    pub(crate) fn tan_half_fov(&self, aspect: f32) -> Vec2 {
        Vec2::new(aspect, 1.0) * self.orthographic.map_or((self.fov_y * 0.5).tan(), |_| 0.0)
    }

    pub(crate) fn half_extent(&self, aspect: f32) -> Vec2 {
        Vec2::new(aspect, 1.0) * self.orthographic.map_or(0.0, |it| it.height * 0.5)
    }

    pub(crate) fn relative_clip_plane(&self) -> Option<Vec4> {
        self.clip_plane.map(|plane| plane + Vec4::W * plane.truncate().dot(self.position))
    }

    pub(super) fn validate(&self) -> Result {
        ensure(self.position.is_finite(), "camera.position", "is not finite")?;
        error::rotation("camera.rotation", self.rotation)?;
        within("camera.fov_y", self.fov_y, 0.001, 3.1)?;
        if let Some(Orthographic { height, far }) = self.orthographic {
            within("camera.orthographic.height", height, 1e-4, 1e8)?;
            ensure(
                far > self.near && far <= 1e9,
                "camera.orthographic.far",
                "must lie past the near plane",
            )?;
        }
        ensure(self.clip_plane.is_none_or(Vec4::is_finite), "camera.clip_plane", "is not finite")?;
        within("camera.near", self.near, 1e-6, 1e6)
    }
}
