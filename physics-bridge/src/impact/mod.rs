//! Impacts within a step, in order of time.
//!
//! Rapier looks for contacts once a step, so two small fast bodies can pass through each other
//! between looks, and a bounce costs up to two steps of travel. After rapier's step, each fast
//! body's path is therefore searched for impacts. A free sphere bounces at the moment of impact and
//! goes on for the rest of the step. Anything else stops there, for the solver to take over. Rapier's
//! own `ccd_enabled` would not do: it lets two bodies through each other if both have it.

mod impulse;
mod mover;
mod path;
mod search;
mod shapes;
mod stop;

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

use glam::{DVec3, Quat, Vec3};
pub(crate) use impulse::SLOWEST_BOUNCE;
use impulse::{Side, collide};
pub(crate) use mover::Start;
use mover::{Mover, Response};
use path::Approach;
use rapier3d::parry::partitioning::Bvh;
use rapier3d::pipeline::PhysicsWorld as Rapier;
use rapier3d::prelude::{ColliderHandle, RigidBody, RigidBodyHandle};
pub(crate) use shapes::GRAZE;

use crate::body::{Body, Motion};
use crate::ground::Ground;

/// A body with this many impacts in one step is jammed, and stays put for the rest of it.
const MAX_IMPACTS: usize = 64;

/// A sphere bounces at once off a body of any shape that has this many times its mass.
pub(crate) const MUCH_HEAVIER: f32 = 10.0;

/// The mover that stands for the ground, and for every other collider with no body.
const SCENERY: usize = 0;

/// A body whose step went otherwise than rapier had it.
pub(crate) struct Diverted {
    pub body: RigidBodyHandle,
    /// Where its impacts happened, in order.
    pub corners: Vec<DVec3>,
    pub end: DVec3,
    /// `None` if it turned as rapier had it.
    pub rotation: Option<Quat>,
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
    /// Everything that is jointed to a body, itself included.
    assembly: &'a dyn Fn(RigidBodyHandle) -> Vec<RigidBodyHandle>,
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
    assembly: &'a dyn Fn(RigidBodyHandle) -> Vec<RigidBodyHandle>,
    starts: &[Start],
    dt: f32,
) -> (Vec<Diverted>, Vec<Bounce>) {
    let foreseen = rapier.integration_parameters.prediction_distance() / dt;
    let mut impacts = Impacts {
        rapier,
        ground,
        ours,
        assembly,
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
    let diverted = impacts.movers.into_iter().filter(|m| m.is_amended || !m.corners.is_empty());
    let diverted = diverted.filter_map(|mover| {
        Some(Diverted {
            body: mover.body?,
            end: mover.path.position(dt.into()),
            rotation: (mover.is_riding || mover.cut_short_at.is_some())
                .then(|| mover.path.rotation(dt.into())),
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
            if *rigid.position() == start.pose && !rigid.is_ccd_active() || !rigid.is_enabled() {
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
        self.rapier.colliders[collider].parent().map_or(SCENERY, |body| self.mover_of_body(body))
    }

    fn mover_of_body(&mut self, body: RigidBodyHandle) -> usize {
        *self.indices.entry(body).or_insert_with(|| {
            self.movers.push(Mover::new(self.rapier, body, (self.ours)(body), None, self.dt));
            self.movers.len() - 1
        })
    }

    fn run(&mut self) {
        for index in 1..self.movers.len() {
            self.review_sweep(index);
            self.predict(index, 1..index);
        }
        while let Some(Reverse((_, next))) = self.due.pop() {
            let impact = self.found[next];
            if impact.movers.map(|index| self.movers[index].corners.len()) != impact.legs {
                continue;
            }
            let diverted = match impact.movers.map(|index| self.movers[index].response) {
                [Response::Bounces, Response::Bounces | Response::Immovable] => self.bounce(impact),
                [Response::Bounces, _] if self.is_lighter(impact) => self.bounce(impact),
                _ => self.stop(impact),
            };
            for &index in &diverted {
                let mover = &mut self.movers[index];
                if mover.corners.len() >= MAX_IMPACTS {
                    (mover.path.velocity, mover.path.acceleration) = Default::default();
                    mover.response = Response::SolverOnly;
                }
                self.fast.insert(mover.path.bounds(mover.reach, self.dt), index as u32);
            }
            diverted.into_iter().for_each(|index| self.predict(index, 0..0));
        }
    }

    /// Whether the sphere is so light that the other body's path in this step hardly changes. A
    /// contact that the solver has begun on is the solver's to finish.
    fn is_lighter(&self, impact: Impact) -> bool {
        let [sphere, other] = impact.movers.map(|index| &self.movers[index]);
        let mass = |mover: &Mover| mover.body.map_or(0.0, |body| self.rapier.bodies[body].mass());
        let contacts = &self.rapier.narrow_phase;
        let pair =
            sphere.probe.and_then(|probe| contacts.contact_pair(probe.collider, impact.collider));
        pair.is_none_or(|pair| !pair.has_any_active_contact())
            && other.response >= Response::StopsJointed
            && mass(sphere) * MUCH_HEAVIER <= mass(other)
    }

    /// Returns the movers whose paths changed.
    fn bounce(&mut self, impact: Impact) -> Vec<usize> {
        let Approach { time, normal, .. } = impact.approach;
        let [mover, obstacle] = impact.movers.map(|index| &self.movers[index]);
        let (Some(body), Some(probe)) = (mover.body, mover.probe) else { return Vec::new() };
        let contact = mover.path.position(time) - normal * probe.radius;
        let rapier = self.rapier;
        let dominance = |mover: &Mover| {
            mover.body.map_or(i16::MAX, |body| rapier.bodies[body].effective_dominance_group())
        };
        let side = |mover: &Mover, other: &Mover, collider: ColliderHandle| {
            let collider = rapier.colliders.get(collider)?;
            let gives =
                mover.response >= Response::StopsJointed && dominance(mover) <= dominance(other);
            let (velocity, spin) = match mover.response {
                Response::Bounces => (
                    mover.velocity_at(time, self.dt),
                    mover.spin - mover.spin_up * (self.dt - time),
                ),
                _ => (mover.path.velocity(time), mover.path.spin.as_dvec3()),
            };
            let rigid = mover.body.filter(|_| gives).map(|body| &rapier.bodies[body]);
            let center = rigid.map_or(Vec3::ZERO, RigidBody::local_center_of_mass);
            let center = (mover.path.rotation(time) * center).as_dvec3();
            let (arm, velocity) =
                (contact - mover.path.position(time) - center, velocity + spin.cross(center));
            Some(Side { rigid, collider, arm, velocity, spin })
        };
        let sides = (side(mover, obstacle, probe.collider), side(obstacle, mover, impact.collider));
        let (Some(mut a), Some(mut b)) = sides else { return Vec::new() };
        let before = [&a, &b].map(|side| (side.velocity, side.spin));
        let speed = collide(&mut a, &mut b, normal) as f32;
        self.bounces.push(Bounce { body, collider: impact.collider, speed });
        let mut diverted = Vec::new();
        for ((index, side), before) in impact.movers.into_iter().zip([a, b]).zip(before) {
            let mover = &mut self.movers[index];
            if side.rigid.is_none() {
                continue;
            }
            if mover.response == Response::Bounces {
                mover.divert(time, side.velocity, mover.fall);
                mover.velocity = mover.path.velocity(self.dt);
                mover.spin = side.spin + mover.spin_up * (self.dt - time);
                diverted.push(index);
            } else {
                // It keeps the path that rapier has checked, and feels the blow in the next step.
                mover.velocity += side.velocity - before.0;
                mover.spin += side.spin - before.1;
                mover.is_amended = true;
            }
        }
        diverted
    }
}
