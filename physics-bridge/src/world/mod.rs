//! The world: a facade over rapier, the ground and the bodies. Each file adds one group of calls.

mod bodies;
mod characters;
mod contacts;
mod lifting;
mod queries;
mod rebase;
mod step;
mod streaming;

use std::collections::BTreeMap;
use std::fmt;

use glam::Vec3;
use rapier3d::pipeline::PhysicsWorld as Rapier;
use rapier3d::prelude::RigidBody;

use crate::body::{Body, Surroundings};
use crate::clock::Clock;
use crate::error::{Error, Result, finite};
use crate::events::ContactLog;
use crate::ground::Ground;
use crate::solver::{ContactPlan, Hooks};
use crate::{BodyHandle, Settings};

/// A rapier world whose ground comes and goes, and whose bodies never fall through it.
pub struct PhysicsWorld {
    rapier: Rapier,
    settings: Settings,
    ground: Ground,
    /// Ordered, so that the same calls give the same result.
    bodies: BTreeMap<BodyHandle, Body>,
    plan: ContactPlan,
    contacts: ContactLog,
    clock: Clock,
    steps: u64,
}

/// Borrows what bodies need to know, leaving the world's other fields free.
macro_rules! surroundings {
    ($world:expr) => {
        $crate::body::Surroundings {
            ground: &$world.ground,
            gravity: $world.rapier.gravity,
            up: $world.up(),
            air_density: $world.settings.air_density,
            dt: $world.settings.step_rate.recip(),
        }
    };
}
use surroundings;

impl PhysicsWorld {
    /// An empty world.
    pub fn new(settings: Settings) -> Result<Self> {
        settings.validate()?;
        let mut rapier = Rapier { gravity: settings.gravity, ..Rapier::default() };
        Ok(Self {
            plan: ContactPlan::install(&mut rapier.narrow_phase),
            rapier,
            settings,
            ground: Ground::default(),
            bodies: BTreeMap::new(),
            contacts: ContactLog::default(),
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

    /// Rapier's sets and queries.
    pub fn rapier(&self) -> &Rapier {
        &self.rapier
    }

    /// Rapier's sets, for adding bodies, colliders and joints, or applying forces.
    ///
    /// Stepping, the step's length, the ground's colliders and the narrow phase's dispatcher
    /// belong to this world: leave those alone.
    pub fn rapier_mut(&mut self) -> &mut Rapier {
        &mut self.rapier
    }

    fn up(&self) -> Vec3 {
        (-self.rapier.gravity).normalize_or(Vec3::Y)
    }

    fn find(&self, handle: BodyHandle) -> Result<(&Body, &RigidBody)> {
        let found = self.bodies.get(&handle).zip(self.rapier.bodies.get(handle.rapier()));
        found.ok_or(Error::StaleBody(handle))
    }

    fn find_mut(
        &mut self,
        handle: BodyHandle,
    ) -> Result<(&mut Body, &mut RigidBody, Surroundings<'_>)> {
        let around = surroundings!(self);
        let found = self.bodies.get_mut(&handle).zip(self.rapier.bodies.get_mut(handle.rapier()));
        let (body, rigid) = found.ok_or(Error::StaleBody(handle))?;
        Ok((body, rigid, around))
    }

    /// Forgets the bodies that the host removed through rapier.
    fn prune(&mut self) {
        self.bodies.retain(|handle, _| self.rapier.bodies.contains(handle.rapier()));
    }

    /// Runs rapier's pipeline for `dt` seconds with the bodies' present contacts.
    fn run_rapier(&mut self, dt: f32) {
        self.plan.replace(&self.ground, |plan| {
            for body in self.bodies.values() {
                if let Some(collider) = body.collider.and_then(|c| self.rapier.colliders.get(c)) {
                    plan.add(collider.shape(), &body.touches, &self.ground);
                }
            }
        });
        self.rapier.integration_parameters.dt = dt;
        self.rapier.step_with_events(&Hooks { bodies: &self.bodies, ground: &self.ground }, &());
        self.rapier.integration_parameters.dt = self.settings.step_rate.recip();
    }

    /// Makes rapier take in what has changed, with a step of no length.
    fn flush(&mut self) {
        self.prune();
        self.run_rapier(0.0);
    }

    /// The same, without a sleeper waking. Changes that should wake one are flushed beforehand.
    ///
    /// Rapier wakes every body within the bounding box of a collider that moved or left, which for
    /// a tile is everything on it. So that is got over with here, and then undone.
    fn flush_quietly(&mut self) {
        let asleep = self.rapier.bodies.iter().filter(|(_, r)| r.is_sleeping() && !r.is_fixed());
        let asleep: Vec<_> = asleep.map(|(handle, _)| handle).collect();
        self.flush();
        for handle in asleep {
            if !self.rapier.bodies[handle].is_sleeping() {
                self.rapier.bodies[handle].sleep();
            }
        }
    }
}

impl fmt::Debug for PhysicsWorld {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PhysicsWorld")
            .field("ground", &self.ground.tiles.len())
            .field("bodies", &self.bodies.len())
            .field("steps", &self.steps)
            .finish_non_exhaustive()
    }
}
