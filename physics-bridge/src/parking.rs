//! Bodies that wait where they are while the player is far away.

use std::collections::HashSet;

use glam::Vec3;

use crate::error::{Result, finite, positive};
use crate::{Activity, BodyHandle, PhysicsWorld};

/// Pins bodies that are out of range, so that the host need not keep ground under them, and lets
/// them go when they are in range again and their ground has loaded.
#[derive(Clone, Debug)]
pub struct Parking {
    range: f32,
    parked: HashSet<BodyHandle>,
}

impl Parking {
    /// Parks what is `range` metres or more from the focus.
    pub fn new(range: f32) -> Result<Self> {
        positive("range", range)?;
        Ok(Self { range, parked: HashSet::new() })
    }

    /// Whether a body at `position` is near enough to need its ground.
    pub fn is_in_range(&self, position: Vec3, focus: Vec3) -> bool {
        position.distance(focus) < self.range
    }

    /// Whether it has parked a body and not yet let it go.
    pub fn is_parked(&self, body: BodyHandle) -> bool {
        self.parked.contains(&body)
    }

    /// Parks a body or lets it go. Call it for each body before the world advances.
    /// `ground_is_final` says that the ground around the body has loaded. A body that the host
    /// itself has pinned is left alone.
    pub fn tend(
        &mut self,
        world: &mut PhysicsWorld,
        body: BodyHandle,
        focus: Vec3,
        ground_is_final: bool,
    ) -> Result<()> {
        finite("focus", focus)?;
        let state = world.body(body)?;
        if !self.is_in_range(state.position, focus) {
            if state.activity != Activity::Pinned {
                world.pin(body)?;
                self.parked.insert(body);
            }
        } else if ground_is_final && self.parked.remove(&body) {
            world.release(body)?;
        }
        Ok(())
    }

    /// Forgets a body that is being removed, or that the host takes over. It stays pinned.
    pub fn forget(&mut self, body: BodyHandle) {
        self.parked.remove(&body);
    }
}
