//! The world: a facade over rapier, the ground and the bodies. Each file adds one group of calls.

mod assemblies;
mod bodies;
mod changes;
mod characters;
mod contacts;
mod joints;
mod lifting;
mod long_steps;
mod obstacles;
mod queries;
mod rebase;
mod sensors;
mod step;
mod streaming;
mod vehicles;

use std::collections::BTreeMap;
use std::fmt;

use glam::Vec3;
use rapier3d::pipeline::PhysicsWorld as Rapier;
use rapier3d::prelude::{RigidBody, RigidBodyHandle};

use self::changes::Changes;
use self::obstacles::Obstacles;
pub use self::obstacles::ObstaclesHandle;
use self::sensors::SensorLog;
pub use self::sensors::{Crossing, SensorEvent, SensorHandle};
use crate::body::{Body, Linkage, Motion, Surroundings};
use crate::clock::Clock;
use crate::error::{Error, Result, finite};
use crate::events::ContactLog;
use crate::ground::Ground;
use crate::limits::MAX_SPEED;
use crate::solver::ContactPlan;
use crate::world_id::WorldId;
use crate::{BodyHandle, Settings};

/// Substeps a second, as rapier takes by default at 60 Hz. Its joints lose energy in proportion to
/// their length, so that is the same at any step rate up to this one.
const SUBSTEP_RATE: f32 = 240.0;

/// A rapier world whose ground comes and goes, and whose bodies never fall through it.
pub struct PhysicsWorld {
    id: WorldId,
    rapier: Rapier,
    settings: Settings,
    /// The length of a step, or of each part of a long one, in seconds.
    dt: f32,
    ground: Ground,
    /// Ordered, so that the same calls give the same result.
    bodies: BTreeMap<BodyHandle, Body>,
    /// The host's bodies that are held with one that they are jointed to, and how they will go on.
    parked: BTreeMap<BodyHandle, Motion>,
    /// The radius of the largest body that there has been.
    largest_reach: f32,
    changes: Changes,
    /// Since the last step.
    spare_updates_taken: u32,
    plan: ContactPlan,
    contacts: ContactLog,
    sensors: SensorLog,
    obstacles: Obstacles,
    clock: Clock,
    steps: u64,
}

/// Borrows what bodies need to know, leaving the world's other fields free.
macro_rules! surroundings {
    ($world:expr) => {
        $crate::body::Surroundings {
            ground: &$world.ground,
            colliders: &$world.rapier.colliders,
            gravity: $world.rapier.gravity,
            up: $world.up(),
            air_density: $world.settings.air_density,
            dt: $world.dt,
        }
    };
}
use surroundings;

impl PhysicsWorld {
    /// An empty world.
    pub fn new(settings: Settings) -> Result<Self> {
        settings.validate()?;
        let mut rapier = Rapier { gravity: settings.gravity, ..Rapier::default() };
        let parameters = &mut rapier.integration_parameters;
        let rate = settings.step_rate * long_steps::parts(settings.step_rate) as f32;
        parameters.num_solver_iterations = (SUBSTEP_RATE / rate).ceil() as usize;
        parameters.normalized_max_linear_velocity = MAX_SPEED;
        parameters.dt = rate.recip();
        // Rapier's first step renumbers its islands while it holds their old numbers, and can panic
        // if any came and went before it. So it is taken while there are none.
        rapier.step();
        Ok(Self {
            id: WorldId::unique(),
            parked: BTreeMap::new(),
            largest_reach: 0.0,
            changes: Changes::default(),
            spare_updates_taken: 0,
            plan: ContactPlan::install(&mut rapier.narrow_phase),
            rapier,
            settings,
            dt: rate.recip(),
            ground: Ground::default(),
            bodies: BTreeMap::new(),
            contacts: ContactLog::default(),
            sensors: SensorLog::default(),
            obstacles: Obstacles::default(),
            clock: Clock::new(settings.step_rate, settings.max_catch_up),
            steps: 0,
        })
    }

    /// In m/s².
    pub fn gravity(&self) -> Vec3 {
        self.rapier.gravity
    }

    /// Sets gravity, and with it the direction of up. Sleepers sleep on, so a host may follow the
    /// curve of a planet every frame.
    pub fn set_gravity(&mut self, gravity: Vec3) -> Result<()> {
        finite("gravity", gravity)?;
        self.rapier.gravity = gravity;
        Ok(())
    }

    /// Rapier's sets and queries. The queries see every change made through this world at once,
    /// and those made through [`Self::rapier_mut`] after the next step.
    pub fn rapier(&self) -> &Rapier {
        &self.rapier
    }

    /// Rapier's sets, for adding bodies, colliders and joints, or applying forces.
    ///
    /// Stepping, the step's length, the ground's colliders and the narrow phase's dispatcher
    /// belong to this world: leave those alone.
    pub fn rapier_mut(&mut self) -> &mut Rapier {
        // Afterwards, what the host disturbed could not be told from what the ground's going did.
        if self.changes.ground_left && !self.changes.by_host && self.take_spare_update() {
            self.flush_quietly();
        }
        self.changes.by_host = true;
        &mut self.rapier
    }

    fn up(&self) -> Vec3 {
        (-self.rapier.gravity).normalize_or(Vec3::Y)
    }

    fn handle(&self, body: RigidBodyHandle) -> BodyHandle {
        BodyHandle::new(self.id, body)
    }

    fn missing(&self, handle: BodyHandle) -> Error {
        if handle.world() == self.id {
            Error::StaleBody(handle)
        } else {
            Error::ForeignBody(handle)
        }
    }

    fn find(&self, handle: BodyHandle) -> Result<(&Body, &RigidBody)> {
        let found = self.bodies.get(&handle).zip(self.rapier.bodies.get(handle.rapier()));
        found.ok_or_else(|| self.missing(handle))
    }

    fn find_mut(
        &mut self,
        handle: BodyHandle,
    ) -> Result<(&mut Body, &mut RigidBody, Surroundings<'_>)> {
        self.find(handle)?;
        self.review_linkage(handle.rapier());
        let around = surroundings!(self);
        let found = self.bodies.get_mut(&handle).zip(self.rapier.bodies.get_mut(handle.rapier()));
        let (body, rigid) = found.ok_or(Error::StaleBody(handle))?;
        Ok((body, rigid, around))
    }

    /// Forgets the bodies that the host removed through rapier, and notes how it jointed the rest.
    fn review_bodies(&mut self) {
        let rapier = &mut self.rapier;
        self.bodies.retain(|handle, _| rapier.bodies.contains(handle.rapier()));
        self.parked.retain(|handle, _| rapier.bodies.contains(handle.rapier()));
        for (handle, body) in &mut self.bodies {
            let linkage = Linkage::of(rapier, handle.rapier());
            body.set_linkage(linkage, &mut rapier.bodies, handle.rapier());
        }
        let is_link = |handle: &&BodyHandle| Linkage::of(rapier, handle.rapier()) == Linkage::Link;
        for handle in self.parked.keys().filter(is_link).copied().collect::<Vec<_>>() {
            self.unpark(handle);
        }
    }
}

impl fmt::Debug for PhysicsWorld {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PhysicsWorld")
            .field("ground", &self.ground.len())
            .field("bodies", &self.bodies.len())
            .field("steps", &self.steps)
            .finish_non_exhaustive()
    }
}
