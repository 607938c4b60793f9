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
    /// Whether things cast shadows in its light. A spot of up to 60° from its direction takes one of the
    /// [`light_shadow_maps`](crate::Settings::light_shadow_maps), and any other light six.
    pub casts_shadow: bool,
    /// How brightly it lights the fog: 0 not at all, 1 as in nature.
    pub beam: f32,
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
            casts_shadow: false,
            beam: 0.0,
        }
    }

    /// Narrows the light to a cone.
    #[must_use]
    pub fn spot(self, direction: Vec3, inner_angle: f32, outer_angle: f32) -> Self {
        Self { direction, inner_angle, outer_angle, ..self }
    }

    /// Sets [`Self::casts_shadow`].
    #[must_use]
    pub fn with_shadow(self) -> Self {
        Self { casts_shadow: true, ..self }
    }

    /// Sets [`Self::beam`].
    #[must_use]
    pub fn with_beam(self, beam: f32) -> Self {
        Self { beam, ..self }
    }

    pub(super) fn validate(&self) -> Result {
        within("beam", self.beam, 0.0, 1e6)?;
        ensure(self.position.is_finite(), "position", "is not finite")?;
        color_within("intensity", self.intensity, 1e12)?;
        within("range", self.range, 1e-4, 1e7)?;
        error::direction("direction", self.direction)?;
        within("outer_angle", self.outer_angle, 0.0, PI)?;
        within("inner_angle", self.inner_angle, 0.0, self.outer_angle)
    }
}
