//! What a host asks to have drawn.

mod camera;
mod draw;
mod environment;
mod ground;
mod light;
mod look;
mod time_of_day;
mod weather;

pub use camera::{Camera, Orthographic};
pub use draw::{Bender, Draw, InstanceDraw};
pub use environment::{Atmosphere, Environment, Fog, SkyLight};
pub(crate) use ground::MAX_GROUND_LAYERS;
pub use ground::{Ground, GroundLayer, GroundTexture, Water};
pub use light::Light;
pub use look::{Exposure, Look};
pub use time_of_day::TimeOfDay;
pub use weather::{CloudDeck, Lightning, Weather};

use crate::Assets;
use crate::error::{Result, within};

pub(crate) const MAX_BENDERS: usize = 4;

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
    /// Sets of instances, in any order.
    pub instances: Vec<InstanceDraw>,
    /// Up to four things that push aside the instances that [yield](crate::PrototypeData::yielding).
    pub benders: Vec<Bender>,
    /// What covers the materials that have [`detail`](crate::MaterialData::detail).
    pub ground: Ground,
    /// Point and spot lights.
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
            instances: Vec::new(),
            benders: Vec::new(),
            ground: Ground::default(),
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
        for (index, draw) in self.instances.iter().enumerate() {
            draw.validate(assets).map_err(|error| error.in_item("instances", index))?;
        }
        within("the number of benders", self.benders.len(), 0, MAX_BENDERS)?;
        for (index, bender) in self.benders.iter().enumerate() {
            bender.validate().map_err(|error| error.in_item("benders", index))?;
        }
        self.ground.validate(assets)?;
        for (index, light) in self.lights.iter().enumerate() {
            light.validate().map_err(|error| error.in_item("lights", index))?;
        }
        Ok(())
    }
}
