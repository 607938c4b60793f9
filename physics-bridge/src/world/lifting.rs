//! Putting bodies back on top of ground that has changed.

use glam::Vec3;
use rapier3d::pipeline::PhysicsWorld as Rapier;

use super::{PhysicsWorld, surroundings};
use crate::BodyHandle;

/// An overlap of two bodies that is left to the solver, in metres.
const OVERLAP: f32 = 0.01;

struct Place {
    handle: BodyHandle,
    before: Vec3,
    now: Vec3,
    lifted: bool,
    reach: f32,
}

impl PhysicsWorld {
    /// Holds, releases and lifts bodies as the ground now demands, and wakes those that it lifts.
    pub(super) fn resettle_all(&mut self) {
        let around = surroundings!(self);
        let mut places = Vec::with_capacity(self.bodies.len());
        for (&handle, body) in &mut self.bodies {
            let rigid = &mut self.rapier.bodies[handle.rapier()];
            let before = rigid.translation();
            let lifted = body.resettle(rigid, around);
            let now = rigid.translation();
            places.push(Place { handle, before, now, lifted, reach: reach(&self.rapier, handle) });
        }

        // From the bottom up, so that a stack comes out as a stack and not all in one spot.
        places.sort_by(|a, b| a.before.dot(around.up).total_cmp(&b.before.dot(around.up)));
        let mut beneath: Vec<Place> = Vec::new();
        for mut place in places {
            let Some(body) = self.bodies.get_mut(&place.handle) else { continue };
            let on_ground = place.now;
            if place.lifted || !body.is_frozen() {
                for lower in &beneath {
                    place.now += around.up * place.rise_over(lower, around.up);
                }
            }
            if place.now != on_ground {
                let rigid = &mut self.rapier.bodies[place.handle.rapier()];
                body.shift(rigid, place.now);
                body.resettle(rigid, around);
                (place.now, place.lifted) = (rigid.translation(), true);
            }
            if place.lifted {
                body.lifts += 1;
                self.rapier.wake_up(place.handle.rapier(), true);
                beneath.push(place);
            }
        }
    }
}

impl Place {
    /// How far up it has to go to be clear of a lifted body, or as clear as it was.
    fn rise_over(&self, lower: &Self, up: Vec3) -> f32 {
        let apart = self.before.distance(lower.before).min(self.reach + lower.reach);
        let offset = self.now - lower.now;
        if offset.length() >= apart - OVERLAP {
            return 0.0;
        }
        let across = offset.reject_from_normalized(up).length_squared();
        (apart * apart - across).max(0.0).sqrt() - offset.dot(up)
    }
}

/// The radius of a sphere about a body's origin that holds all of it.
fn reach(rapier: &Rapier, body: BodyHandle) -> f32 {
    let colliders = rapier.bodies[body.rapier()].colliders().iter();
    let reaches = colliders.map(|&handle| {
        let collider = &rapier.colliders[handle];
        let pose = collider.position_wrt_parent().copied().unwrap_or_default();
        let sphere = collider.shape().compute_bounding_sphere(&pose);
        sphere.center.length() + sphere.radius
    });
    reaches.fold(0.0, f32::max)
}
