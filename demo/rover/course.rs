//! Checkpoints.

use anyhow::Result;
use demo::Land;
use geo_terrain::Geodetic;
use glam::Vec3;
use physics_bridge::{Crossing, SensorEvent, SensorHandle, Volume};

/// Metres between checkpoints, and from a checkpoint's middle to its rim.
pub const LEG: f32 = 150.0;
pub const GATE: f32 = 8.0;
/// Seconds after which the autopilot gives one up, as when it has slid down a cliff.
pub const PATIENCE: f32 = 25.0;

/// Its place is on Earth, not in world space, so it stays put when the origin moves.
pub struct Checkpoint {
    pub place: Geodetic,
    pub sensor: SensorHandle,
    /// Seconds since it was laid.
    pub age: f32,
}

impl Checkpoint {
    pub fn lay(land: &mut Land, from: Vec3, heading: f32) -> Result<Self> {
        let center = demo::gentlest_way(land, from, heading, LEG);
        let column = Volume::trunk(center - Vec3::Y * LEG, GATE, 2.0 * LEG);
        let sensor = land.physics.add_sensor(column)?;
        Ok(Self { place: land.frame.to_geodetic(center), sensor, age: 0.0 })
    }

    pub fn is_reached(&self, events: &[SensorEvent]) -> bool {
        events.iter().any(|it| it.sensor == self.sensor && it.crossing == Crossing::Entered)
    }
}
