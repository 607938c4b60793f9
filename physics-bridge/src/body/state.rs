//! What the host holds and reads of a body.

use glam::{Quat, Vec3};
use rapier3d::prelude::RigidBodyHandle;

use crate::world_id::WorldId;

/// A body in the world that made it. It goes stale when the body is removed, and any other world
/// refuses it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct BodyHandle(u32, u32, WorldId);

impl BodyHandle {
    pub(crate) fn new(world: WorldId, handle: RigidBodyHandle) -> Self {
        let (index, generation) = handle.into_raw_parts();
        Self(index, generation, world)
    }

    pub(crate) fn world(self) -> WorldId {
        self.2
    }

    /// The body's handle in [`PhysicsWorld::rapier`](crate::PhysicsWorld::rapier).
    pub fn rapier(self) -> RigidBodyHandle {
        RigidBodyHandle::from_raw_parts(self.0, self.1)
    }
}

/// Whether a body is being simulated, and if not, why.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Activity {
    /// It is being simulated.
    Awake,
    /// It has come to rest, and waits to be disturbed.
    Asleep,
    /// It, or a body jointed to it, has no ground above or below it, and waits for some.
    Held,
    /// The host has pinned it.
    Pinned,
    /// Rapier leaves it out, because the host disabled it or gave it a NaN there. Its rapier
    /// body's `set_enabled` brings it back.
    Disabled,
}

/// A body as the last step left it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct BodyState {
    /// Its centre.
    pub position: Vec3,
    /// Its rotation. A character's sphere does not turn; see
    /// [`CharacterState::facing`](crate::CharacterState::facing).
    pub rotation: Quat,
    /// In m/s. For a held or pinned body, the velocity with which it will go on.
    pub velocity: Vec3,
    /// In radians a second, about the world's axes.
    pub angular_velocity: Vec3,
    /// Whether it is being simulated.
    pub activity: Activity,
    /// Whether it touches the ground, however steep, or bounced off it in the last step.
    pub on_ground: bool,
    /// How often the host's floor has rescued it.
    pub rescues: u32,
    /// How often it has been lifted onto ground that buried it.
    pub lifts: u32,
}
