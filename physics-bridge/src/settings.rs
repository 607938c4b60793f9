//! What is chosen once for a world.

use glam::Vec3;

use crate::error::{Result, finite, not_negative, require};

/// The settings of a [`PhysicsWorld`](crate::PhysicsWorld).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// In m/s². Up is its opposite, or +Y if it is zero. Default: 9.81 along -Y.
    pub gravity: Vec3,
    /// Fixed steps a second, from 1 to 100,000. Default: 60.
    pub step_rate: f32,
    /// The most steps that one call to `advance` takes; further time is dropped. Default: 4.
    pub max_catch_up: u32,
    /// In kg/m³, for the drag on balls. Default: 1.2.
    pub air_density: f32,
    /// How far under the host's floor a body's centre has to be for a rescue, in metres.
    /// Default: 0.5.
    pub rescue_depth: f32,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            gravity: Vec3::new(0.0, -9.81, 0.0),
            step_rate: 60.0,
            max_catch_up: 4,
            air_density: 1.2,
            rescue_depth: 0.5,
        }
    }
}

impl Settings {
    pub(crate) fn validate(&self) -> Result<()> {
        finite("gravity", self.gravity)?;
        let rate = self.step_rate;
        require((1.0..=1e5).contains(&rate), "step_rate", "between 1 and 100000", rate)?;
        require(self.max_catch_up > 0, "max_catch_up", "at least 1", self.max_catch_up)?;
        not_negative("air_density", self.air_density)?;
        not_negative("rescue_depth", self.rescue_depth)
    }
}
