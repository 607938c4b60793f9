//! What the host tells the scene each frame.

use crate::{GeoFrame, Geodetic};
use glam::{DVec3, Vec3, Vec4};

/// A camera. It has no near or far plane: the horizon ends the view.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    pub(super) eye: DVec3,
    pub(super) place: Geodetic,
    pub(super) forward: Vec3,
    /// The x, y and z of the inward normals of the four side planes, in ECEF.
    pub(super) planes: [Vec4; 3],
    /// Metres from the eye out to each of those planes. Zero in perspective.
    pub(super) half_extents: Vec4,
    /// Pixels covered by one metre at a distance of one metre.
    focal_length: f32,
}

impl View {
    /// A perspective camera in a frame's world space. `fov_y` is in radians and `viewport` in pixels.
    pub fn new(
        frame: &GeoFrame,
        eye: Vec3,
        forward: Vec3,
        up: Vec3,
        fov_y: f32,
        viewport: [u32; 2],
    ) -> Self {
        let [forward, up] = [forward, up].map(|direction| *frame.axes() * direction.as_dvec3());
        Self::from_ecef(frame.world_to_ecef(eye.as_dvec3()), forward, up, fov_y, viewport)
    }

    /// A camera in ECEF.
    pub fn from_ecef(
        eye: DVec3,
        forward: DVec3,
        up: DVec3,
        fov_y: f32,
        viewport: [u32; 2],
    ) -> Self {
        let forward = forward.normalize().as_vec3();
        let right = forward
            .cross(up.as_vec3())
            .try_normalize()
            .unwrap_or_else(|| forward.any_orthogonal_vector().normalize());
        let up = right.cross(forward);
        let [width, height] = viewport.map(|pixels| pixels as f32);
        let tan_y = (fov_y / 2.0).tan();
        let (across, down) = (forward * tan_y * width / height, forward * tan_y);
        let normals = [across + right, across - right, down + up, down - up].map(Vec3::normalize);
        let planes = [0, 1, 2].map(|axis| Vec4::from(normals.map(|normal| normal[axis])));
        Self {
            eye,
            place: Geodetic::from_ecef(eye),
            forward,
            planes,
            half_extents: Vec4::ZERO,
            focal_length: height / (2.0 * tan_y),
        }
    }

    /// An orthographic camera in a frame's world space, such as a map's, whose picture is `height` metres high.
    pub fn orthographic(
        frame: &GeoFrame,
        eye: Vec3,
        forward: Vec3,
        up: Vec3,
        height: f32,
        viewport: [u32; 2],
    ) -> Self {
        let (across, down) = (height * viewport[0] as f32 / viewport[1] as f32, height);
        Self {
            half_extents: Vec4::new(across, across, down, down) / 2.0,
            focal_length: viewport[1] as f32 / height,
            ..Self::new(frame, eye, forward, up, 0.0, viewport)
        }
    }

    #[inline]
    pub(super) fn is_orthographic(&self) -> bool {
        self.half_extents.w > 0.0
    }

    #[inline]
    pub(super) fn pixels_per_metre(&self, distance: f32) -> f32 {
        self.focal_length / if self.is_orthographic() { 1.0 } else { distance.max(1.0) }
    }

    pub(super) fn is_valid(&self) -> bool {
        self.eye.is_finite()
            && self.planes.iter().all(|axis| axis.is_finite())
            && self.focal_length.is_finite()
            && self.focal_length > 0.0
    }
}

/// A place whose ground must be at the finest level and have colliders, whatever the view.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PointOfInterest {
    /// Its height is ignored.
    pub place: Geodetic,
    /// Metres along the ground, at most 5,000. A point that would take more than 4,096 tiles, as at a pole, is ignored
    /// and named in [`GeoScene::input_error`](crate::GeoScene::input_error).
    pub radius: f64,
}

impl PointOfInterest {
    /// The ground within `radius` metres of `place`.
    pub fn new(place: Geodetic, radius: f64) -> Self {
        Self { place, radius }
    }

    pub(super) fn is_valid(&self) -> bool {
        self.place.lon.is_finite()
            && self.place.lat.abs() <= 90.0
            && (0.0..=5000.0).contains(&self.radius)
    }
}
