//! The fox's body.

use anyhow::Result;
use geo_terrain::{GeoFrame, Geodetic};
use glam::Vec3;
use physics_bridge::{Activity, BodyHandle, Character, CharacterState, PhysicsWorld};

use super::direction;

/// A character sphere, and its part of the report.
pub struct Fox {
    /// In the physics world.
    pub body: BodyHandle,
    /// The bearing with which it started.
    pub home_bearing: f32,
    /// Metres covered.
    pub distance: f64,
    /// The least clearance so far.
    pub min_clearance: Option<f32>,
    home: Geodetic,
}

impl Fox {
    /// Of its sphere, in metres.
    pub const RADIUS: f32 = 0.3;
    /// Its trot, in m/s.
    pub const WALK: f32 = 2.2;
    /// Its gallop, in m/s.
    pub const RUN: f32 = 6.5;

    pub(super) fn new(
        physics: &mut PhysicsWorld,
        frame: &GeoFrame,
        feet: Vec3,
        bearing: f32,
        nose: f32,
    ) -> Result<Self> {
        let mut character = Character::default();
        (character.radius, character.mass, character.forward_offset) = (Self::RADIUS, 10.0, nose);
        let body = physics.add_character(character, feet, direction(bearing))?;
        Ok(Self {
            body,
            home_bearing: bearing,
            distance: 0.0,
            min_clearance: None,
            home: frame.to_geodetic(feet),
        })
    }

    /// Its feet, facing and speed, between two physics steps.
    pub fn state(&self, physics: &PhysicsWorld) -> Result<CharacterState> {
        Ok(physics.character(self.body)?)
    }

    pub(super) fn go_home(&self, physics: &mut PhysicsWorld, frame: &GeoFrame) -> Result<()> {
        Ok(physics.place_character(
            self.body,
            frame.to_world(self.home),
            direction(self.home_bearing),
        )?)
    }

    pub(super) fn keep_score(&mut self, physics: &PhysicsWorld, dt: f32) -> Result<()> {
        self.distance += f64::from(self.state(physics)?.speed * dt);
        lower(&mut self.min_clearance, physics, self.body)
    }
}

/// Lowers `least` to a body's clearance. A body that waits for its ground has none to speak of.
pub(super) fn lower(
    least: &mut Option<f32>,
    physics: &PhysicsWorld,
    body: BodyHandle,
) -> Result<()> {
    if !matches!(physics.body(body)?.activity, Activity::Held | Activity::Pinned) {
        *least = least.iter().copied().chain(physics.clearance(body)?).reduce(f32::min);
    }
    Ok(())
}
