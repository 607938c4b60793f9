//! Finding the impact of two colliders of any shape.

use rapier3d::math::Pose;
use rapier3d::parry::query;
use rapier3d::prelude::{Collider, ColliderHandle};

use super::mover::{Mover, Response};
use super::path::Approach;
use super::{Impacts, SCENERY};

/// Thinner shapes count as this thick, in metres. Rapier sees contacts from twice as far.
const THINNEST: f32 = 0.01;

/// A shape that sinks no deeper than this share of its half thickness is sliding or rolling.
pub(crate) const GRAZE: f32 = 0.3;

impl Impacts<'_> {
    /// A collider of each mover.
    pub(super) fn predict_shapes(&mut self, movers: [usize; 2], handles: [ColliderHandle; 2]) {
        let rapier = self.rapier;
        let [a, b] = movers.map(|index| &self.movers[index]);
        let are_jointed = a.body.zip(b.body).is_some_and(|(a, b)| {
            rapier.impulse_joints.joints_between(a, b).any(|(_, joint)| joint.data.is_enabled())
        });
        if a.response.max(b.response) <= Response::SolverOnly
            || are_jointed
            || self.is_swept_by_rapier(a, b)
            || self.is_swept_by_rapier(b, a)
        {
            return;
        }
        // Where the solver had a contact, it has chosen the overlap. Only a deep one is news.
        let pair = rapier.narrow_phase.contact_pair(handles[0], handles[1]);
        let may_graze = pair.is_some_and(|pair| pair.has_any_active_contact());
        if let Some(approach) = self.meet([a, b], handles, may_graze) {
            self.queue(movers[0], movers[1], handles[1], approach);
        }
    }

    /// Rapier's sweep stops a wheel at each triangle's edge that it grazes, and stops it alone. If
    /// nothing was in its way it goes on; otherwise what is jointed to it has to stop too.
    pub(super) fn review_sweep(&mut self, index: usize) {
        let mover = &self.movers[index];
        let (Some(body), Some(time)) = (mover.body, mover.cut_short_at) else { return };
        let (rapier, scenery) = (self.rapier, &self.movers[SCENERY]);
        let bounds = mover.path.bounds(mover.reach, self.dt);
        let slots = rapier.query_pipeline().bvh.intersect_aabb(&bounds);
        let mut near = slots.filter_map(|slot| rapier.colliders.get_unknown_gen(slot));
        let obstacle = near.find(|&(collider, handle)| {
            let parent = collider.parent().filter(|&parent| parent != body);
            let still = parent.map(|parent| Mover::new(rapier, parent, None, None, self.dt));
            let obstacle = still.as_ref().unwrap_or(scenery);
            let meets = |&own: &_| self.meet([mover, obstacle], [own, handle], true).is_some();
            collider.parent() != Some(body)
                && obstacle.response == Response::Immovable
                && rapier.bodies[body].colliders().iter().any(meets)
        });
        match obstacle.map(|(_, handle)| handle) {
            Some(handle) => {
                self.queue(index, SCENERY, handle, Approach { time, ..Approach::default() })
            }
            None => self.movers[index].is_amended = true,
        }
    }

    /// Pairs that are too slow to get deep into each other are left to rapier.
    fn meet(
        &self,
        [a, b]: [&Mover; 2],
        handles: [ColliderHandle; 2],
        may_graze: bool,
    ) -> Option<Approach> {
        let [first, second] = handles.map(|handle| &self.rapier.colliders[handle]);
        // A mesh has no thickness, so the other shape's counts.
        let solids = [first, second].map(|collider| collider.shape().ccd_thickness());
        let thinner = solids.into_iter().filter(|&thickness| thickness > 0.0).reduce(f32::min);
        let thickness = thinner.unwrap_or(0.0).max(THINNEST);
        let search = self.search(&a.path, &b.path, thickness.into(), a.swing + b.swing);
        if search.top_speed * self.dt < search.radius / 2.0 || !self.can_touch(first, second) {
            return None;
        }
        let allowed = if may_graze { GRAZE * thickness } else { 0.0 };
        search.run(|time, widest| {
            let origin = a.path.position(time);
            let pose = |mover: &Mover, collider: &Collider| {
                let place = (mover.path.position(time) - origin).as_vec3();
                let offset = collider.position_wrt_parent().unwrap_or(collider.position());
                Pose::from_parts(place, mover.path.rotation(time)) * *offset
            };
            let poses = [pose(a, first), pose(b, second)];
            let contact =
                query::contact(&poses[0], first.shape(), &poses[1], second.shape(), widest as f32);
            let contact = contact.ok()??;
            let (point, normal) = (origin + contact.point1.as_dvec3(), contact.normal2.as_dvec3());
            let relative = b.path.velocity_at(point, time) - a.path.velocity_at(point, time);
            let gap = f64::from(contact.dist + allowed);
            Some(Approach { time, gap, normal, closing: relative.dot(normal) })
        })
    }
}
