//! Putting bodies back on top of ground that has changed.

use glam::Vec3;
use rapier3d::parry::bounding_volume::Aabb;
use rapier3d::parry::partitioning::Bvh;

use super::{PhysicsWorld, surroundings};
use crate::BodyHandle;
use crate::body::{Linkage, reach};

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
    /// Holds, releases and lifts these bodies as the ground now demands, and wakes those it lifts.
    pub(super) fn resettle(&mut self, handles: &[BodyHandle]) {
        let mut places = Vec::with_capacity(handles.len());
        for &handle in handles {
            let Ok((body, rigid, around)) = self.find_mut(handle) else { continue };
            let (before, was_held) = (rigid.translation(), body.held);
            let lifted = body.resettle(rigid, around);
            let now = rigid.translation();
            if body.held != was_held {
                self.wake_neighbours(handle.rapier());
            }
            let reach = reach(&self.rapier, handle.rapier());
            places.push(Place { handle, before, now, lifted, reach });
        }

        // From the bottom up, so that a stack comes out as a stack and not all in one spot.
        let up = self.up();
        places.sort_by(|a, b| a.before.dot(up).total_cmp(&b.before.dot(up)));
        let (mut beneath, mut tree) = (Vec::<Place>::new(), Bvh::new());
        for mut place in places {
            let around = surroundings!(self);
            let Some(body) = self.bodies.get_mut(&place.handle) else { continue };
            let on_ground = place.now;
            // A jointed body goes up with its assembly instead.
            if body.linkage == Linkage::Free && (place.lifted || !body.is_frozen()) {
                for _ in 0..beneath.len() {
                    let bounds = place.bounds();
                    let lower = tree.intersect_aabb(&bounds).map(|index| &beneath[index as usize]);
                    let rise = lower.map(|lower| place.rise_over(lower, up)).fold(0.0, f32::max);
                    if rise <= 0.0 {
                        break;
                    }
                    place.now += up * rise;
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
                self.publish(place.handle.rapier());
                tree.insert(place.bounds(), beneath.len() as u32);
                beneath.push(place);
            }
        }
        self.settle_assemblies(handles, true);
    }
}

impl Place {
    fn bounds(&self) -> Aabb {
        Aabb::from_half_extents(self.now, Vec3::splat(self.reach))
    }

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
