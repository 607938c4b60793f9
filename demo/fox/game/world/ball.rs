//! The ball's body.

use anyhow::Result;
use geo_terrain::{GeoFrame, Geodetic};
use glam::Vec3;
use physics_bridge::{BodyHandle, BodyState, Parking, PhysicsWorld};

/// Further than this from the fox, in metres, the ball waits where it is and needs no ground.
const PLAYGROUND: f32 = 2500.0;

/// A light, huge ball.
pub struct Ball {
    pub body: BodyHandle,
    /// Its centre on the ledge.
    pub home: Geodetic,
    /// Pinned there, and following the ground as finer tiles arrive.
    is_on_ledge: bool,
    parking: Parking,
}

impl Ball {
    /// In metres.
    pub const RADIUS: f32 = 1.5;

    pub(super) fn new(physics: &mut PhysicsWorld, frame: &GeoFrame, center: Vec3) -> Result<Self> {
        let body = physics.add_ball(physics_bridge::Ball::new(Self::RADIUS, 20.0), center)?;
        physics.pin(body)?;
        let (home, parking) = (frame.to_geodetic(center), Parking::new(PLAYGROUND)?);
        Ok(Self { body, home, is_on_ledge: true, parking })
    }

    /// Its place and motion at the last physics step.
    pub fn state(&self, physics: &PhysicsWorld) -> Result<BodyState> {
        Ok(physics.body(self.body)?)
    }

    pub(super) fn is_in_play(&self, center: Vec3, fox: Vec3) -> bool {
        self.parking.is_in_range(center, fox)
    }

    /// Pins the ball when the fox is far away, and frees a pinned one in play when it `may_roll`.
    pub(super) fn mind(
        &mut self,
        physics: &mut PhysicsWorld,
        fox: Vec3,
        may_roll: bool,
    ) -> Result<()> {
        if !self.is_on_ledge {
            return Ok(self.parking.tend(physics, self.body, fox, may_roll)?);
        }
        let center = self.state(physics)?.position;
        if let Some(resting) = physics.resting_position(center, Self::RADIUS) {
            physics.teleport(self.body, resting)?;
        }
        if may_roll && self.is_in_play(center, fox) {
            physics.release(self.body)?;
            self.is_on_ledge = false;
        }
        Ok(())
    }

    pub(super) fn go_home(&mut self, physics: &mut PhysicsWorld, frame: &GeoFrame) -> Result<()> {
        self.is_on_ledge = true;
        self.parking.forget(self.body);
        physics.pin(self.body)?;
        Ok(physics.teleport(self.body, frame.to_world(self.home))?)
    }
}
