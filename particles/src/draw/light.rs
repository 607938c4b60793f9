//! The host's point and spot lights.

use std::f32::consts::PI;

use glam::{DVec3, Vec3, Vec4};

use super::View;
use super::shadow::MAX_CASCADES;
use crate::check::{Bounds, Check, LARGEST, Place};
use crate::error::{Result, require, within_limit};
use crate::gpu::QUAD_BYTES;

/// As in `light.wgsl`.
const MAX_LIGHTS: u64 = 256;
/// The size of `Lights` in `light.wgsl`.
pub(super) const LIGHTS_BYTES: u64 = (4 * MAX_CASCADES as u64 + 3 * MAX_LIGHTS) * QUAD_BYTES;
/// In cosines. A cone whose two angles are equal has an edge this wide.
const SHARPEST_EDGE: f32 = 1e-5;

/// A point or spot light that falls on `lit` particles. It casts no shadow.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Light {
    /// In the world.
    pub position: Vec3,
    /// What a white matte surface that faces it from one metre shows.
    pub intensity: Vec3,
    /// Metres at which it has faded to nothing.
    pub range: f32,
    /// Metres within which it grows no brighter, at least 0.001.
    pub radius: f32,
    /// Where a spot light points.
    pub direction: Vec3,
    /// Radians from the direction within which it is whole.
    pub inner_angle: f32,
    /// Radians from the direction beyond which it is dark.
    pub outer_angle: f32,
}

impl Light {
    /// A light that shines all round, with a radius of 0.1 m.
    pub fn point(position: Vec3, intensity: Vec3, range: f32) -> Self {
        let (direction, inner_angle, outer_angle) = (Vec3::NEG_Y, PI, PI);
        Self { position, intensity, range, radius: 0.1, direction, inner_angle, outer_angle }
    }

    /// Narrows it to a cone.
    #[must_use]
    pub fn spot(self, direction: Vec3, inner_angle: f32, outer_angle: f32) -> Self {
        Self { direction, inner_angle, outer_angle, ..self }
    }

    fn check(&self, place: Place) -> Result<()> {
        self.position.check(Bounds::ANY, place.key("position"))?;
        self.intensity.check(Bounds::of(0.0..=LARGEST), place.key("intensity"))?;
        self.range.check(Bounds::of(0.0..=LARGEST), place.key("range"))?;
        self.radius.check(Bounds::of(1e-3..=LARGEST), place.key("radius"))?;
        self.direction.check(Bounds::ANY, place.key("direction"))?;
        let has_direction = self.direction.try_normalize().is_some();
        require(has_direction, place.key("direction"), "must not be zero")?;
        self.outer_angle.check(Bounds::of(0.0..=PI), place.key("outer_angle"))?;
        self.inner_angle.check(Bounds::of(0.0..=self.outer_angle), place.key("inner_angle"))
    }

    /// `Light` in `light.wgsl`.
    fn quads(&self, camera: DVec3) -> [Vec4; 3] {
        let (inner, outer) = (self.inner_angle.cos(), self.outer_angle.cos());
        let cone = match self.inner_angle < PI {
            true => self.direction.normalize().extend(-outer) / (inner - outer).max(SHARPEST_EDGE),
            false => Vec4::W,
        };
        let position = (self.position.as_dvec3() - camera).as_vec3();
        [position.extend(self.range * self.range), self.intensity.extend(self.radius), cone]
    }
}

pub(super) fn check_all(lights: &[Light], place: Place) -> Result<()> {
    within_limit(place, lights.len() as u64, MAX_LIGHTS, "lights", "Pass the nearest")?;
    lights.iter().enumerate().try_for_each(|(index, light)| light.check(place.index(index)))
}

/// As much of `Lights` in `light.wgsl` as the view uses.
pub(super) fn uniform(view: &View) -> Vec<Vec4> {
    let camera = view.camera();
    let cascades = view.shadow.iter().flat_map(|it| it.matrices(camera, view.light_direction));
    let mut quads: Vec<_> =
        cascades.flat_map(|it| [it.x_axis, it.y_axis, it.z_axis, it.w_axis]).collect();
    quads.resize(4 * MAX_CASCADES, Vec4::ZERO);
    quads.extend(view.lights.iter().flat_map(|light| light.quads(camera)));
    quads
}
