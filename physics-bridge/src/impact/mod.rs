//! Impacts within a step, in order of time.
//!
//! Rapier looks for contacts once a step, so two small fast bodies can pass through each other
//! between looks, and a bounce costs up to two steps of travel. After rapier's step, each fast
//! body's path is therefore searched for impacts. A free sphere bounces at the moment of impact and
//! goes on for the rest of the step. Anything else stops there, for the solver to take over.

mod impulse;
mod mover;
mod path;
mod search;

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

use glam::DVec3;
pub(crate) use impulse::SLOWEST_BOUNCE;
use impulse::{Side, collide};
pub(crate) use mover::Start;
use mover::{Mover, Response};
use path::Approach;
use rapier3d::parry::partitioning::Bvh;
use rapier3d::pipeline::PhysicsWorld as Rapier;
use rapier3d::prelude::{ColliderHandle, RigidBodyHandle};

use crate::body::{Body, Motion};
use crate::ground::Ground;

/// A body with this many impacts in one step is jammed, and stays put for the rest of it.
const MAX_IMPACTS: usize = 64;

/// The mover that stands for the ground, and for every other collider with no body.
const SCENERY: usize = 0;

/// A body whose step went otherwise than rapier had it.
pub(crate) struct Diverted {
    pub body: RigidBodyHandle,
    /// Where its impacts happened, in order.
    pub corners: Vec<DVec3>,
    pub end: DVec3,
    pub motion: Motion,
    pub jammed: bool,
}

/// A contact that came and went within the step.
pub(crate) struct Bounce {
    pub body: RigidBodyHandle,
    pub collider: ColliderHandle,
    /// How fast the two were closing, in m/s.
    pub speed: f32,
}

#[derive(Clone, Copy)]
struct Impact {
    /// The one with the probe, and the one with `collider`.
    movers: [usize; 2],
    /// How many corners each had. One more makes this impact void.
    legs: [usize; 2],
    collider: ColliderHandle,
    approach: Approach,
}

struct Impacts<'a> {
    rapier: &'a Rapier,
    ground: &'a Ground,
    ours: &'a dyn Fn(RigidBodyHandle) -> Option<&'a Body>,
    dt: f64,
    /// Slower contacts are rapier's: they do not bounce, and it sees them coming.
    min_closing: f64,
    movers: Vec<Mover>,
    indices: HashMap<RigidBodyHandle, usize>,
    /// The boxes around the paths of the movers that are fast or were diverted.
    fast: Bvh,
    found: Vec<Impact>,
    /// Times, each with its index into `found`.
    due: BinaryHeap<Reverse<(u64, usize)>>,
    bounces: Vec<Bounce>,
}

/// Goes over the step of `dt` seconds that rapier has just taken from `starts`.
pub(crate) fn resolve<'a>(
    rapier: &'a Rapier,
    ground: &'a Ground,
    ours: &'a dyn Fn(RigidBodyHandle) -> Option<&'a Body>,
    starts: &[Start],
    dt: f32,
) -> (Vec<Diverted>, Vec<Bounce>) {
    let foreseen = rapier.integration_parameters.prediction_distance() / dt;
    let mut impacts = Impacts {
        rapier,
        ground,
        ours,
        dt: dt.into(),
        min_closing: foreseen.clamp(0.1, SLOWEST_BOUNCE).into(),
        movers: vec![Mover::default()],
        indices: HashMap::new(),
        fast: Bvh::new(),
        found: Vec::new(),
        due: BinaryHeap::new(),
        bounces: Vec::new(),
    };
    impacts.gather(starts);
    impacts.run();
    let diverted = impacts.movers.into_iter().filter(|mover| !mover.corners.is_empty());
    let diverted = diverted.filter_map(|mover| {
        Some(Diverted {
            body: mover.body?,
            end: mover.path.position(dt.into()),
            motion: Motion { linear: mover.velocity.as_vec3(), angular: mover.spin.as_vec3() },
            jammed: mover.corners.len() >= MAX_IMPACTS,
            corners: mover.corners,
        })
    });
    (diverted.collect(), impacts.bounces)
}

impl Impacts<'_> {
    /// Takes in the bodies that could close on one as slow as themselves at `min_closing`.
    fn gather(&mut self, starts: &[Start]) {
        for start in starts {
            let Some(rigid) = self.rapier.bodies.get(start.body) else { continue };
            if *rigid.position() == start.pose || !rigid.is_enabled() {
                continue;
            }
            let ours = (self.ours)(start.body);
            let mover = Mover::new(self.rapier, start.body, ours, Some(start), self.dt);
            let speed = mover.path.top_speed(&self.movers[SCENERY].path, [0.0, self.dt]);
            if (self.min_closing / 2.0..f64::INFINITY).contains(&(speed + mover.swing)) {
                self.indices.insert(start.body, self.movers.len());
                self.fast.insert(mover.path.bounds(mover.reach, self.dt), self.movers.len() as u32);
                self.movers.push(mover);
            }
        }
    }

    fn mover_of(&mut self, collider: ColliderHandle) -> usize {
        let Some(body) = self.rapier.colliders[collider].parent() else { return SCENERY };
        *self.indices.entry(body).or_insert_with(|| {
            self.movers.push(Mover::new(self.rapier, body, (self.ours)(body), None, self.dt));
            self.movers.len() - 1
        })
    }

    fn run(&mut self) {
        for index in 1..self.movers.len() {
            self.predict(index, 1..index);
        }
        while let Some(Reverse((_, next))) = self.due.pop() {
            let impact = self.found[next];
            let legs = |impacts: &Self| impact.movers.map(|i| impacts.movers[i].corners.len());
            if legs(self) != impact.legs {
                continue;
            }
            self.respond(impact);
            let after = legs(self);
            for side in (0..2).filter(|&side| after[side] != impact.legs[side]) {
                let index = impact.movers[side];
                let mover = &mut self.movers[index];
                if mover.corners.len() >= MAX_IMPACTS {
                    (mover.path.velocity, mover.path.acceleration) = Default::default();
                    mover.response = Response::SolverOnly;
                }
                self.fast.insert(mover.path.bounds(mover.reach, self.dt), index as u32);
                self.predict(index, 0..0);
            }
        }
    }

    fn respond(&mut self, impact: Impact) {
        let [a, b] = impact.movers.map(|index| self.movers[index].response);
        if a == Response::Bounces && matches!(b, Response::Bounces | Response::Immovable) {
            return self.bounce(impact);
        }
        // One of the two keeps to the other for the rest of the step: the faster, if it is as free.
        let time = impact.approach.time;
        let speed = |index: usize| self.movers[index].path.velocity(time).length();
        let [first, second] = impact.movers;
        let order = a.min(Response::Stops).cmp(&b.min(Response::Stops));
        let (stopped, other) = match order.then(speed(first).total_cmp(&speed(second))).is_ge() {
            true => (first, second),
            false => (second, first),
        };
        if self.movers[stopped].response >= Response::StopsJointed {
            let from = self.movers[stopped].path.position(time);
            let velocity = self.movers[other].path.velocity_at(from, time);
            self.movers[stopped].divert(time, velocity, DVec3::ZERO);
        }
    }

    fn bounce(&mut self, impact: Impact) {
        let Approach { time, normal, .. } = impact.approach;
        let [mover, obstacle] = impact.movers.map(|index| &self.movers[index]);
        let (Some(body), Some(probe)) = (mover.body, mover.probe) else { return };
        let contact = mover.path.position(time) - normal * probe.radius;
        let rapier = self.rapier;
        let dominance = |mover: &Mover| {
            mover.body.map_or(i16::MAX, |body| rapier.bodies[body].effective_dominance_group())
        };
        let side = |mover: &Mover, other: &Mover, collider: ColliderHandle| {
            let collider = rapier.colliders.get(collider)?;
            let gives = mover.response == Response::Bounces && dominance(mover) <= dominance(other);
            let (velocity, spin) = match mover.response {
                Response::Bounces => (mover.velocity_at(time, self.dt), mover.spin),
                _ => (mover.path.velocity(time), mover.path.spin.as_dvec3()),
            };
            let rigid = mover.body.filter(|_| gives).map(|body| &rapier.bodies[body]);
            Some(Side { rigid, collider, arm: contact - mover.path.position(time), velocity, spin })
        };
        let sides = (side(mover, obstacle, probe.collider), side(obstacle, mover, impact.collider));
        let (Some(mut a), Some(mut b)) = sides else { return };
        let speed = collide(&mut a, &mut b, normal) as f32;
        self.bounces.push(Bounce { body, collider: impact.collider, speed });
        for (index, side) in impact.movers.into_iter().zip([a, b]) {
            let mover = &mut self.movers[index];
            if side.rigid.is_some() {
                mover.divert(time, side.velocity, mover.fall);
                mover.velocity = mover.path.velocity(self.dt);
                mover.spin = side.spin;
            }
        }
    }
}
