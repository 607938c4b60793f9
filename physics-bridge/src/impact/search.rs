//! Finding the impacts that lie ahead of a body.

use rapier3d::parry::bounding_volume::BoundingVolume;
use rapier3d::prelude::{Collider, ColliderHandle};

use super::mover::{Mover, Response};
use super::path::{Approach, Path, Search};
use super::{Impact, Impacts, SCENERY};
use crate::ground::Sphere;

impl Impacts<'_> {
    /// Queues a mover's next impact with the ground and with each collider near its path. Those
    /// with the movers in `done` are queued already.
    pub(super) fn predict(&mut self, index: usize, done: std::ops::Range<usize>) {
        self.predict_ground(index);
        let mover = &self.movers[index];
        let rapier = self.rapier;
        // Rapier's tree knows where things ended, which will do for the slow ones.
        let margin = rapier.integration_parameters.prediction_distance();
        let bounds = mover.path.bounds(mover.reach, self.dt).loosened(margin);
        let slow = rapier.query_pipeline().bvh.intersect_aabb(&bounds);
        let slow = slow.filter_map(|slot| Some(rapier.colliders.get_unknown_gen(slot)?.1));
        let fast = self.fast.intersect_aabb(&bounds).filter_map(|i| self.movers[i as usize].body);
        let fast = fast.flat_map(|body| rapier.bodies[body].colliders().iter().copied());
        // Rapier swept it over the ground only along the path that it had.
        let minds_ground = !mover.corners.is_empty() && !mover.is_sphere();
        let is_wanted =
            |&collider: &ColliderHandle| minds_ground || !self.ground.contains(collider);
        let mut near: Vec<_> = slow.chain(fast).filter(is_wanted).collect();
        near.sort_unstable_by_key(|collider| collider.into_raw_parts());
        near.dedup();

        for collider in near {
            let other = self.mover_of(collider);
            if other == index || done.contains(&other) {
                continue;
            }
            let [mover, obstacle] = [index, other].map(|index| &self.movers[index]);
            let own = mover.body.map_or(&[][..], |body| rapier.bodies[body].colliders());
            if mover.is_sphere() {
                self.predict_pair(index, other, collider);
            } else if obstacle.is_sphere() {
                own.iter().for_each(|&own| self.predict_pair(other, index, own));
            } else {
                own.iter().for_each(|&own| self.predict_shapes([index, other], [own, collider]));
            }
        }
    }

    fn predict_ground(&mut self, index: usize) {
        let mover = &self.movers[index];
        let Some(probe) = mover.probe.filter(|_| mover.bounces_on_ground) else { return };
        let (path, radius) = (mover.path, probe.radius);
        let up = (-self.rapier.gravity).normalize_or(glam::Vec3::Y).as_dvec3();
        let sphere = |time| Sphere { center: path.position(time), radius, up };
        let found = self.search(&path, &Path::default(), radius, 0.0).run(|time, widest| {
            let touch = self.ground.nearest(sphere(time), widest)?;
            let closing = -path.velocity(time).dot(touch.normal);
            Some(Approach { time, gap: touch.gap, normal: touch.normal, closing })
        });
        if let Some(approach) = found
            && let Some(touch) = self.ground.nearest(sphere(approach.time), 0.0)
        {
            self.queue(index, SCENERY, self.ground.tile(touch.tile).handle.rapier(), approach);
        }
    }

    /// The probe of mover `index` against a collider of mover `other`.
    fn predict_pair(&mut self, index: usize, other: usize, handle: ColliderHandle) {
        let (mover, obstacle) = (&self.movers[index], &self.movers[other]);
        let Some(probe) = mover.probe else { return };
        let collider = &self.rapier.colliders[handle];
        if self.is_swept_by_rapier(mover, obstacle)
            || !self.can_touch(&self.rapier.colliders[probe.collider], collider)
        {
            return;
        }
        let offset = collider.position_wrt_parent().unwrap_or(collider.position());
        let search = self.search(&mover.path, &obstacle.path, probe.radius, obstacle.swing);
        let found = search.run(|time, widest| {
            let center = mover.path.position(time);
            let rotation = obstacle.path.rotation(time);
            let local = rotation.inverse() * (center - obstacle.path.position(time)).as_vec3();
            let local = offset.inverse_transform_point(local);
            let reach = (probe.radius + widest) as f32;
            let nearest =
                collider.shape().project_local_point_with_max_dist(local, false, reach)?;
            let (outward, distance) = (local - nearest.point).normalize_and_length();
            let side = if nearest.is_inside { -1.0 } else { 1.0 };
            let normal = (rotation * offset.rotation * outward).as_dvec3().normalize() * side;
            let distance = f64::from(distance) * side;
            let surface = obstacle.path.velocity_at(center - normal * distance, time);
            let closing = (surface - mover.path.velocity(time)).dot(normal);
            Some(Approach { time, gap: distance - probe.radius, normal, closing })
        });
        if let Some(approach) = found {
            self.queue(index, other, handle, approach);
        }
    }

    /// Rapier's own sweep keeps all but free spheres out of what is fixed, on the path they had.
    pub(super) fn is_swept_by_rapier(&self, mover: &Mover, obstacle: &Mover) -> bool {
        let fixed = obstacle.body.is_none_or(|body| self.rapier.bodies[body].is_fixed());
        fixed && mover.response != Response::Bounces && mover.corners.is_empty()
    }

    pub(super) fn search(&self, path: &Path, other: &Path, radius: f64, swing: f64) -> Search {
        let times = [path.start.max(other.start), self.dt];
        let top_speed = path.top_speed(other, times) + swing;
        Search { times, radius, top_speed, min_closing: self.min_closing }
    }

    /// Whether rapier would let two rigid colliders push each other.
    pub(super) fn can_touch(&self, a: &Collider, b: &Collider) -> bool {
        let rapier = self.rapier;
        let solid = |c: &Collider| {
            let body = c.parent().map(|parent| &rapier.bodies[parent]);
            c.is_enabled()
                && !c.is_sensor()
                && body.is_none_or(|body| body.is_enabled() && !body.is_soft_frame())
        };
        let forbidden = a.parent().zip(b.parent()).is_some_and(|(a, b)| {
            let multibody = |body| Some(rapier.multibody_joints.rigid_body_link(body)?.multibody);
            rapier.impulse_joints.joints_between(a, b).any(|(_, j)| !j.data.contacts_enabled)
                || multibody(a).is_some() && multibody(a) == multibody(b)
        });
        solid(a)
            && solid(b)
            && !forbidden
            && a.collision_groups().test(b.collision_groups())
            && a.solver_groups().test(b.solver_groups())
    }

    pub(super) fn queue(
        &mut self,
        probe: usize,
        other: usize,
        collider: ColliderHandle,
        approach: Approach,
    ) {
        let legs = [probe, other].map(|index| self.movers[index].corners.len());
        // The bits of a time that is not negative sort as the time does.
        self.due.push(std::cmp::Reverse((approach.time.to_bits(), self.found.len())));
        self.found.push(Impact { movers: [probe, other], legs, collider, approach });
    }
}
