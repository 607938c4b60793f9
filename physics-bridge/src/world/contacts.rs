//! Reading who touches whom.

use glam::Vec3;
use rapier3d::pipeline::PhysicsWorld as Rapier;
use rapier3d::prelude::{ColliderHandle, RigidBodyType};

use super::PhysicsWorld;
use crate::body::Prop;
use crate::ground::Ground;
use crate::{BodyHandle, ContactEvent, Touched};

impl PhysicsWorld {
    /// The contacts that began or ended in the last call to `advance`, step by step.
    pub fn contact_events(&self) -> &[ContactEvent] {
        &self.contacts.events
    }

    pub(super) fn log_contacts(&mut self) {
        for (&handle, body) in &self.bodies {
            let velocity = if body.is_frozen() { Vec3::ZERO } else { body.motion.linear };
            if let Some(touch) = body.ground_touch() {
                let speed = -velocity.dot(touch.normal.as_vec3());
                self.contacts.touching(handle, Touched::Ground, speed);
            }
            let colliders = self.rapier.bodies[handle.rapier()].colliders();
            for (other, normal) in colliders.iter().flat_map(|&c| touching(&self.rapier, c)) {
                let parent = self.rapier.colliders[other].parent();
                let ours = parent.and_then(|p| self.bodies.get_key_value(&BodyHandle::new(p)));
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

/// A sphere's contacts with things other than the ground.
pub(super) fn props<'a>(
    rapier: &'a Rapier,
    collider: ColliderHandle,
    ground: &'a Ground,
) -> impl Iterator<Item = Prop> + 'a {
    touching(rapier, collider).filter_map(|(other, normal)| {
        // The host may have removed it since.
        let parent = rapier.colliders.get(other).filter(|_| !ground.contains(other))?.parent();
        let kind = parent.map_or(RigidBodyType::Fixed, |parent| rapier.bodies[parent].body_type());
        Some(Prop { normal, kind })
    })
}
