//! Point and spot lights.

use std::f32::consts::PI;

use glam::Vec3;

use crate::error::{self, Result, color_within, ensure, within};

/// A point or spot light.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Light {
    /// World position.
    pub position: Vec3,
    /// The illuminance that it gives at one metre. The noon sun gives about 10.
    pub intensity: Vec3,
    /// Metres at which it has faded to nothing.
    pub range: f32,
    /// Where a spot light points.
    pub direction: Vec3,
    /// Radians from the direction within which it is at full strength; π for a point light.
    pub inner_angle: f32,
    /// Radians from the direction beyond which it is dark; π for a point light.
    pub outer_angle: f32,
}

impl Light {
    /// A light that shines all round.
    pub fn point(position: Vec3, intensity: Vec3, range: f32) -> Self {
        Self {
            position,
            intensity,
            range,
            direction: Vec3::NEG_Y,
            inner_angle: PI,
            outer_angle: PI,
        }
    }

    /// Narrows the light to a cone.
    #[must_use]
    pub fn spot(self, direction: Vec3, inner_angle: f32, outer_angle: f32) -> Self {
        Self { direction, inner_angle, outer_angle, ..self }
    }

    pub(super) fn validate(&self) -> Result {
        ensure(self.position.is_finite(), "position", "is not finite")?;
        color_within("intensity", self.intensity, 1e12)?;
        within("range", self.range, 1e-4, 1e7)?;
        error::direction("direction", self.direction)?;
        within("outer_angle", self.outer_angle, 0.0, PI)?;
        within("inner_angle", self.inner_angle, 0.0, self.outer_angle)
    }
}
