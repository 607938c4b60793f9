//! Handing changes to rapier between steps.
//!
//! An update of rapier visits the whole world, so one for each change would make many changes
//! quadratic. A change only puts its colliders where queries look, and the next step does the rest.

use rapier3d::prelude::{ColliderBuilder, ColliderHandle, RigidBodyHandle};

use super::PhysicsWorld;
use crate::solver::Hooks;

/// Removing up to this many colliders from one tile costs rapier less than a step does.
const CROWD: usize = 4096;

/// Between two steps, this many updates may be spent on letting sleepers sleep on. A host that
/// removes many meshes, each with colliders of its own, would otherwise pay for one each time.
const SPARE_UPDATES: u32 = 16;

/// What has happened since rapier's last update.
#[derive(Default)]
pub(super) struct Changes {
    /// The host had rapier's sets, and may have disturbed any sleeper.
    pub by_host: bool,
    /// Ground has left, which rapier will take as a reason to wake every body in its bounding box.
    pub ground_left: bool,
    /// The slots of the colliders that were removed.
    freed: Vec<u32>,
}

impl PhysicsWorld {
    /// Lets rapier's queries see a body where it is now.
    pub(super) fn publish(&mut self, body: RigidBodyHandle) {
        let rigid = &self.rapier.bodies[body];
        if !rigid.is_enabled() {
            return;
        }
        let pose = *rigid.position();
        for index in 0..rigid.colliders().len() {
            let handle = self.rapier.bodies[body].colliders()[index];
            let collider = &mut self.rapier.colliders[handle];
            collider
                .set_position(pose * collider.position_wrt_parent().copied().unwrap_or_default());
            self.publish_collider(handle);
        }
    }

    pub(super) fn publish_collider(&mut self, handle: ColliderHandle) {
        let rapier = &mut self.rapier;
        let (collider, parameters) = (&rapier.colliders[handle], &rapier.integration_parameters);
        let bounds = collider.compute_broad_phase_aabb(parameters, &rapier.bodies);
        if collider.is_enabled() && bounds.mins.is_finite() && bounds.maxs.is_finite() {
            rapier.broad_phase.set_aabb(parameters, handle, bounds);
        }
    }

    /// Adds a collider that has no body.
    pub(super) fn insert_scenery(&mut self, collider: ColliderBuilder) -> ColliderHandle {
        let collider = self.rapier.colliders.insert(collider);
        self.note_inserted(collider);
        self.publish_collider(collider);
        collider
    }

    pub(super) fn remove_scenery(&mut self, collider: ColliderHandle) {
        self.rapier.remove_collider(collider);
        self.note_removed(collider);
    }

    /// To be told of a new collider before it is published: it may have the slot of one that the
    /// host removed.
    pub(super) fn note_inserted(&mut self, collider: ColliderHandle) {
        if self.rapier.query_pipeline().bvh.leaf_node(collider.into_raw_parts().0).is_some() {
            self.note_removed(collider);
        }
    }

    pub(super) fn note_removed(&mut self, collider: ColliderHandle) {
        self.changes.freed.push(collider.into_raw_parts().0);
    }

    /// Wakes what touches a body or is jointed to it, before the body leaves or changes.
    pub(super) fn wake_neighbours(&mut self, body: RigidBodyHandle) {
        let rapier = &self.rapier;
        let jointed = rapier.impulse_joints.attached_joints(body).flat_map(|(a, b, ..)| [a, b]);
        let linked = rapier.multibody_joints.attached_bodies(body);
        let neighbours: Vec<_> = self.touching_bodies(body).chain(jointed).chain(linked).collect();
        for neighbour in neighbours {
            self.rapier.wake_up(neighbour, true);
        }
    }

    fn touching_bodies(&self, body: RigidBodyHandle) -> impl Iterator<Item = RigidBodyHandle> {
        let rapier = &self.rapier;
        let colliders = rapier.bodies[body].colliders().iter();
        let pairs =
            colliders.flat_map(|&collider| rapier.narrow_phase.contact_pairs_with(collider));
        let sides = pairs.filter(|pair| pair.has_any_active_contact());
        let sides = sides.flat_map(|pair| [pair.collider1, pair.collider2]);
        sides.filter_map(|side| rapier.colliders.get(side)?.parent()).filter(move |&b| b != body)
    }

    /// Whether an update may be spent on keeping the host's changes apart from the ground's.
    pub(super) fn take_spare_update(&mut self) -> bool {
        self.spare_updates_taken = self.spare_updates_taken.saturating_add(1);
        self.spare_updates_taken <= SPARE_UPDATES
    }

    /// Deals with the changes that rapier's own step would get wrong.
    pub(super) fn prepare_step(&mut self) {
        // Rapier searches a tile's list of pairs for each one that goes, which is quadratic when a
        // crowd leaves one tile. A tile that sits out the update drops its list whole.
        let crowd_left = self.changes.freed.len() > CROWD.max(self.rapier.colliders.len() / 8);
        if crowd_left {
            let tiles = self.ground.tiles().map(|tile| tile.handle.rapier().into_raw_parts().0);
            self.changes.freed.extend(tiles);
        }
        if (self.changes.ground_left || crowd_left) && !self.changes.by_host {
            self.flush_quietly();
        } else {
            self.clear_reused_slots();
        }
        (self.changes, self.spare_updates_taken) = (Changes::default(), 0);
    }

    /// Makes rapier take in what has changed, with a step of no length.
    pub(super) fn flush(&mut self) {
        self.review_bodies();
        self.clear_reused_slots();
        self.run_rapier(0.0);
        // Such a step can end with the broad phase's tree lent out to its optimiser, and so with
        // nothing for a query to find. The next one takes it back.
        if self.rapier.query_pipeline().bvh.is_empty() && !self.rapier.colliders.is_empty() {
            self.run_rapier(0.0);
        }
        self.changes = Changes::default();
    }

    /// The same, without a sleeper waking, unless something awake now touches it.
    ///
    /// Rapier wakes every body within the bounding box of a collider that moved or left, which for
    /// a tile is everything on it. So that is got over with here, and then undone.
    pub(super) fn flush_quietly(&mut self) {
        let bodies = self.rapier.bodies.iter().filter(|(_, rigid)| !rigid.is_fixed());
        let asleep = bodies.filter(|(_, rigid)| rigid.is_sleeping()).map(|(handle, _)| handle);
        let asleep: Vec<_> = asleep.collect();
        self.flush();
        // The set yields its bodies in order of slot.
        let slot = |handle: &RigidBodyHandle| handle.into_raw_parts().0;
        let undisturbing = |other: RigidBodyHandle| {
            self.rapier.bodies[other].is_fixed()
                || asleep.binary_search_by_key(&slot(&other), slot).is_ok()
        };
        let woken = asleep.iter().filter(|&&handle| {
            !self.rapier.bodies[handle].is_sleeping()
                && self.touching_bodies(handle).all(undisturbing)
        });
        for handle in woken.copied().collect::<Vec<_>>() {
            self.rapier.bodies[handle].sleep();
        }
    }

    /// Rapier leaks a removed collider's pairs if another takes its slot in the same update. So
    /// the newcomers sit out an update of their own.
    fn clear_reused_slots(&mut self) {
        let mut newcomers = Vec::new();
        for slot in std::mem::take(&mut self.changes.freed) {
            if let Some((collider, handle)) = self.rapier.colliders.get_unknown_gen(slot)
                && collider.is_enabled()
            {
                self.rapier.colliders[handle].set_enabled(false);
                newcomers.push(handle);
            }
        }
        if !newcomers.is_empty() {
            self.run_rapier(0.0);
            for handle in newcomers {
                self.rapier.colliders[handle].set_enabled(true);
            }
            // This gives their bodies back their masses.
            self.run_rapier(0.0);
        }
    }

    /// Runs rapier's pipeline for `dt` seconds with the bodies' present contacts.
    pub(super) fn run_rapier(&mut self, dt: f32) {
        self.plan.replace(|plan| {
            for body in self.bodies.values() {
                if let Some(collider) = body.collider.and_then(|c| self.rapier.colliders.get(c)) {
                    plan.add(collider.shape(), &body.touches, &self.ground);
                }
            }
        });
        let links = self.rapier.multibody_joints.multibodies().flat_map(|all| all.links());
        let links = links.map(|link| link.rigid_body_handle()).collect();
        let hooks = Hooks { world: self.id, bodies: &self.bodies, ground: &self.ground, links };
        self.rapier.integration_parameters.dt = dt;
        self.rapier.step_with_events(&hooks, &());
        self.rapier.integration_parameters.dt = self.dt;
    }
}
