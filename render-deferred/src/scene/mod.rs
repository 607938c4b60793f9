//! What a host asks to have drawn.

mod camera;
mod draw;
mod environment;
mod light;
mod look;
mod time_of_day;

pub use camera::Camera;
pub use draw::Draw;
pub use environment::{Atmosphere, Environment, Fog, SkyLight};
pub use light::Light;
pub use look::{Exposure, Look};
pub use time_of_day::TimeOfDay;

use crate::Assets;
use crate::error::{Result, within};

/// Everything in one frame. A host keeps one, and refills its lists.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Scene {
    /// The viewpoint.
    pub camera: Camera,
    /// The sky, its lights and the weather.
    pub environment: Environment,
    /// Exposure and grading.
    pub look: Look,
    /// The meshes, in any order. Those out of view may still cast shadows.
    pub draws: Vec<Draw>,
    /// Point and spot lights. They cast no shadows.
    pub lights: Vec<Light>,
    /// Seconds since the last drawn frame, for exposure, clouds and rain rings.
    pub delta_time: f32,
}

impl Default for Scene {
    fn default() -> Self {
        Self {
            camera: Camera::default(),
            environment: Environment::default(),
            look: Look::default(),
            draws: Vec::new(),
            lights: Vec::new(),
            delta_time: 1.0 / 60.0,
        }
    }
}

impl Scene {
    pub(crate) fn validate(&self, assets: &Assets) -> Result {
        self.camera.validate()?;
        self.environment.validate()?;
        self.look.validate()?;
        within("delta_time", self.delta_time, 0.0, 1e9)?;
        for (index, draw) in self.draws.iter().enumerate() {
            draw.validate(assets).map_err(|error| error.in_item("draws", index))?;
        }
        for (index, light) in self.lights.iter().enumerate() {
            light.validate().map_err(|error| error.in_item("lights", index))?;
        }
        Ok(())
    }
}
