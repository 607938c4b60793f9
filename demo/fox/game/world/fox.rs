//! The fox's body.

use anyhow::Result;
use geo_terrain::{GeoFrame, Geodetic};
use glam::Vec3;
use physics_bridge::{BodyHandle, Character, CharacterState, PhysicsWorld, direction};

/// A character sphere.
pub struct Fox {
    /// In the physics world.
    pub body: BodyHandle,
    /// The bearing with which it started.
    pub home_bearing: f32,
    home: Geodetic,
}

impl Fox {
    /// Of its sphere, in metres.
    pub const RADIUS: f32 = 0.3;
    /// Its trot, in m/s.
    pub const WALK: f32 = 2.2;
    /// Its gallop, in m/s.
    pub const RUN: f32 = 6.5;
    /// Its leap, in m/s, which takes it a metre up.
    pub const JUMP: f32 = 4.5;
    /// The deepest water that it walks into, in metres.
    pub const WADING: f32 = 0.25;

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
        Ok(Self { body, home_bearing: bearing, home: frame.to_geodetic(feet) })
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
}
