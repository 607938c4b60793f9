//! The ball's body.

use anyhow::Result;
use geo_terrain::{GeoFrame, Geodetic};
use glam::Vec3;
use physics_bridge::{BodyHandle, BodyState, PhysicsWorld};

use super::fox::lower;

/// Further than this from the fox, in metres, the ball waits where it is and needs no ground.
const PLAYGROUND: f32 = 2500.0;

/// A light, huge ball, and its part of the report.
pub struct Ball {
    /// In the physics world.
    pub body: BodyHandle,
    /// Its centre on the ledge.
    pub home: Geodetic,
    /// How many times the fox has come into contact with it.
    pub pushes: u32,
    /// The least clearance so far.
    pub min_clearance: Option<f32>,
    hold: Hold,
}

#[derive(Clone, Copy, PartialEq)]
enum Hold {
    /// Pinned on its ledge, following the ground as finer tiles arrive.
    OnLedge,
    /// Pinned wherever it was when the fox left.
    LeftBehind,
    Free,
}

impl Ball {
    /// In metres.
    pub const RADIUS: f32 = 1.5;

    pub(super) fn new(physics: &mut PhysicsWorld, frame: &GeoFrame, center: Vec3) -> Result<Self> {
        let body = physics.add_ball(physics_bridge::Ball::new(Self::RADIUS, 20.0), center)?;
        physics.pin(body)?;
        Ok(Self {
            body,
            home: frame.to_geodetic(center),
            pushes: 0,
            min_clearance: None,
            hold: Hold::OnLedge,
        })
    }

    /// Its place and motion at the last physics step.
    pub fn state(&self, physics: &PhysicsWorld) -> Result<BodyState> {
        Ok(physics.body(self.body)?)
    }

    pub(super) fn is_in_play(center: Vec3, fox: Vec3) -> bool {
        center.distance(fox) < PLAYGROUND
    }

    /// Pins the ball when the fox is far away, and frees a pinned one when it `may_roll`.
    pub(super) fn mind(
        &mut self,
        physics: &mut PhysicsWorld,
        fox: Vec3,
        may_roll: bool,
    ) -> Result<()> {
        let center = self.state(physics)?.position;
        if self.hold == Hold::Free {
            if !Self::is_in_play(center, fox) {
                physics.pin(self.body)?;
                self.hold = Hold::LeftBehind;
            }
            return Ok(());
        }
        // Ground that has been away and come back may lie a rounding error higher.
        let resting = physics.resting_position(center, Self::RADIUS);
        let settles = |to: &Vec3| self.hold == Hold::OnLedge || (may_roll && to.y > center.y);
        if let Some(resting) = resting.filter(settles) {
            physics.teleport(self.body, resting)?;
        }
        if may_roll {
            physics.release(self.body)?;
            self.hold = Hold::Free;
        }
        Ok(())
    }

    pub(super) fn go_home(&mut self, physics: &mut PhysicsWorld, frame: &GeoFrame) -> Result<()> {
        self.hold = Hold::OnLedge;
        physics.pin(self.body)?;
        Ok(physics.teleport(self.body, frame.to_world(self.home))?)
    }

    pub(super) fn keep_score(&mut self, physics: &PhysicsWorld, fox: BodyHandle) -> Result<()> {
        if self.hold == Hold::Free {
            let pushes =
                physics.contact_events().iter().filter(|e| e.started_between(fox, self.body));
            self.pushes += pushes.count() as u32;
        }
        lower(&mut self.min_clearance, physics, self.body)
    }
}
