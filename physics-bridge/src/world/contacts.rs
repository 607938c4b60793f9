//! Reading who touches whom.

use glam::{Quat, Vec3};
use rapier3d::pipeline::PhysicsWorld as Rapier;
use rapier3d::prelude::{ColliderHandle, RigidBody, RigidBodyType};

use super::PhysicsWorld;
use crate::body::{Motion, Prop, Surroundings};
use crate::error::LARGEST;
use crate::impact::Bounce;
use crate::{ContactEvent, Touched};

impl PhysicsWorld {
    /// The contacts that began or ended in the last call to `advance`, step by step.
    pub fn contact_events(&self) -> &[ContactEvent] {
        &self.contacts.events
    }

    pub(super) fn log_contacts(&mut self, bounces: &[Bounce]) {
        for bounce in bounces {
            let body = self.handle(bounce.body);
            let parent = self.rapier.colliders[bounce.collider].parent().map(|p| self.handle(p));
            let (body, other) = match parent.filter(|other| self.bodies.contains_key(other)) {
                Some(other) => (body.min(other), Touched::Body(body.max(other))),
                None if self.ground.contains(bounce.collider) => (body, Touched::Ground),
                None => (body, Touched::Collider(bounce.collider)),
            };
            self.contacts.touching(body, other, bounce.speed);
        }
        for (&handle, body) in &self.bodies {
            let velocity = if body.is_frozen() { Vec3::ZERO } else { body.motion.linear };
            if let Some(touch) = body.ground_touch() {
                let speed = -velocity.dot(touch.normal.as_vec3());
                self.contacts.touching(handle, Touched::Ground, speed);
            }
            let colliders = self.rapier.bodies[handle.rapier()].colliders();
            for (other, normal) in colliders.iter().flat_map(|&c| touching(&self.rapier, c)) {
                let parent = self.rapier.colliders[other].parent();
                let ours = parent.and_then(|p| self.bodies.get_key_value(&self.handle(p)));
                let (touched, its_velocity) = match ours {
                    Some((&other, _)) if other < handle => continue,
                    Some((&other, its)) if its.is_frozen() => (Touched::Body(other), Vec3::ZERO),
                    Some((&other, its)) => (Touched::Body(other), its.motion.linear),
                    // A sphere's own contacts with the ground are a step fresher than rapier's.
                    None if self.ground.contains(other) => match body.collider {
                        Some(_) => continue,
                        None => (Touched::Ground, Vec3::ZERO),
                    },
                    None => {
                        let velocity = parent.map(|parent| self.rapier.bodies[parent].linvel());
                        (Touched::Collider(other), velocity.unwrap_or_default())
                    }
                };
                self.contacts.touching(handle, touched, (its_velocity - velocity).dot(normal));
            }
        }
        self.contacts.finish_step();
    }
}

/// The colliders that touched one in the last step, each with the normal that points at it.
fn touching(
    rapier: &Rapier,
    collider: ColliderHandle,
) -> impl Iterator<Item = (ColliderHandle, Vec3)> {
    rapier.narrow_phase.contact_pairs_with(collider).flat_map(move |pair| {
        let (other, sign) =
            if pair.collider1 == collider { (pair.collider2, -1.0) } else { (pair.collider1, 1.0) };
        let active = pair.solver_manifolds().iter().filter(|m| !m.data.solver_contacts.is_empty());
        active.map(move |manifold| (other, manifold.data.normal * sign))
    })
}

/// A sphere's contacts with things other than the ground, and how each would carry `feet`.
pub(super) fn props<'a>(
    rapier: &'a Rapier,
    collider: ColliderHandle,
    feet: Vec3,
    around: Surroundings<'a>,
) -> impl Iterator<Item = Prop> + 'a {
    let sphere = collider;
    touching(rapier, sphere).filter_map(move |(collider, normal)| {
        // The host may have removed it since.
        let other = rapier.colliders.get(collider).filter(|_| !around.ground.contains(collider))?;
        let parent = other.parent().map(|parent| &rapier.bodies[parent]);
        let kind = parent.map_or(RigidBodyType::Fixed, RigidBody::body_type);
        let motion = parent.map(|parent| carrying(parent, feet, around.dt)).unwrap_or_default();
        // The sphere's centre lies on the normal through the contact, and so can stand in for it.
        let center = rapier.colliders.get(sphere)?.translation();
        let mass = parent.map_or(LARGEST, |parent| felt_mass(parent, center, normal));
        let retreat = parent.map_or(0.0, |parent| -parent.velocity_at_point(center).dot(normal));
        Some(Prop { normal, kind, collider, motion, mass, retreat })
    })
}

/// The mass that a push at a point feels along a direction.
fn felt_mass(rigid: &RigidBody, point: Vec3, direction: Vec3) -> f32 {
    let (mass, lever) =
        (rigid.mass_properties(), (point - rigid.center_of_mass()).cross(direction));
    let turn: Vec3 = mass.effective_world_inv_inertia.mul_vec(lever);
    let compliance = (mass.effective_inv_mass * direction).dot(direction) + turn.dot(lever);
    compliance.recip().min(LARGEST)
}

/// The motion that takes a point of a body to where it will be after the coming step. Its velocity
/// alone would let a rider drift off a turntable.
fn carrying(rigid: &RigidBody, point: Vec3, dt: f32) -> Motion {
    let (now, next) = (rigid.position(), rigid.next_position());
    let (pivot, velocity, turn) = match rigid.body_type() {
        RigidBodyType::KinematicPositionBased if now == next => return Motion::default(),
        RigidBodyType::KinematicPositionBased => {
            let velocity = (next.translation - now.translation) / dt;
            (now.translation, velocity, (next.rotation * now.rotation.inverse()).normalize())
        }
        _ => (rigid.center_of_mass(), rigid.linvel(), Quat::from_scaled_axis(rigid.angvel() * dt)),
    };
    let (arm, turn) = (point - pivot, if turn.w < 0.0 { -turn } else { turn });
    Motion { linear: velocity + (turn * arm - arm) / dt, angular: turn.to_scaled_axis() / dt }
}
