//! Walking up a step that is too high for the sphere to roll over.

use glam::Vec3;
use rapier3d::prelude::Ray;

use super::{Walker, level};
use crate::body::{Character, Prop, Surroundings};
use crate::ground::Touch;

/// It must be steered into a riser by this share of its pace.
const LEAST_APPROACH: f32 = 0.25;
/// How far beyond the riser the tread is looked for, in metres. The second finds one above a slanted riser.
const PROBES: [f32; 2] = [0.02, 0.12];
/// Metres by which a step may exceed the height that is set.
const SLACK: f32 = 0.005;

/// A step that is being climbed.
#[derive(Clone, Copy)]
pub(super) struct Stair {
    /// The point of its edge that the sphere rolls about.
    edge: Vec3,
    /// The level unit vector into its riser.
    into: Vec3,
    /// Metres that it may yet travel. More would mean that something is in the way.
    allowance: f32,
}

impl Stair {
    /// The upward part of the normal at which a sphere touches its edge.
    pub fn rise(&self, center: Vec3, up: Vec3) -> f32 {
        let offset = center - self.edge;
        offset.dot(up) / offset.dot(up).hypot(offset.dot(self.into))
    }
}

impl Walker {
    /// Its own velocity for the coming step, if it is climbing a stair or is at the foot of one.
    pub(super) fn climb(
        &mut self,
        center: Vec3,
        touches: &[Touch],
        props: &[Prop],
        around: Surroundings,
    ) -> Option<Vec3> {
        let (Surroundings { up, dt, .. }, radius) = (around, self.settings.radius);
        let wanted = level(self.wanted, up);
        let stair = self.stair.take().or_else(|| self.find_stair(center, touches, props, around));
        let Stair { edge, into, allowance } = stair.filter(|_| self.jump.is_none())?;
        let (pace, offset) = (wanted.dot(into), center - edge);
        let (short, above) = (-offset.dot(into), offset.dot(up).max(0.0));
        let normal = (up * above - into * short).normalize_or(up);
        // Well within what it can stand on, ordinary walking takes over.
        let is_up = normal.dot(up) >= self.min_rise().midpoint(1.0);
        if is_up || pace <= LEAST_APPROACH * wanted.length() || allowance <= 0.0 {
            return None;
        }
        let speed = pace.min(0.4 * radius / dt);
        let along = (into * normal.dot(up) - up * normal.dot(into)) * speed;
        // A tangent leaves the circle about the edge, so the step's end is drawn back to it.
        let next = up * above - into * short + along * dt;
        let (outward, gap) = (next.normalize_or(up), (next.length() - radius).max(0.0));
        self.stair =
            Some(Stair { edge: edge + self.carried * dt, into, allowance: allowance - speed * dt });
        Some(along - outward * (gap / dt).min(speed) + wanted - into * pace)
    }

    fn find_stair(
        &self,
        center: Vec3,
        touches: &[Touch],
        props: &[Prop],
        around: Surroundings,
    ) -> Option<Stair> {
        let (Character { radius, step_height, .. }, up) = (self.settings, around.up);
        let wanted = level(self.wanted, up).try_normalize()?;
        let floor = (center - self.support? * radius).dot(up);
        let solid = props.iter().filter(|prop| !prop.kind.is_dynamic());
        let cast = |from: Vec3, direction: Vec3, reach: f32| {
            let ground = around.ground.cast_ray(from.as_dvec3(), direction.as_dvec3(), reach);
            let props = solid.clone().filter_map(|prop| {
                let collider = around.colliders.get(prop.collider)?;
                collider.shape().cast_ray_and_get_normal(
                    collider.position(),
                    &Ray::new(from, direction),
                    reach,
                    true,
                )
            });
            let hits = props.map(|hit| (hit.time_of_impact, hit.normal));
            hits.chain(ground.map(|hit| (hit.distance, hit.normal)))
                .min_by(|a, b| a.0.total_cmp(&b.0))
        };
        // It stops for a wall as soon as that is among its touches, so there may be a gap.
        let walls = touches.iter().map(|touch| (touch.normal.as_vec3(), touch.gap as f32));
        let walls = walls.chain(solid.clone().map(|prop| (prop.normal, 0.0)));
        let mut risers =
            walls.filter(|(normal, _)| (-0.1..self.min_rise()).contains(&normal.dot(up)));
        risers.find_map(|(normal, gap)| {
            let into = level(-normal, up)
                .try_normalize()
                .filter(|into| into.dot(wanted) > LEAST_APPROACH)?;
            let over = center + up * (floor + step_height + SLACK - center.dot(up));
            PROBES.into_iter().find_map(|beyond| {
                let ahead = -normal.dot(into) * (radius + gap) + beyond;
                let (drop, tread) = cast(over + into * ahead, -up, step_height)?;
                let rise = step_height + SLACK - drop;
                let is_stair = tread.dot(up) >= self.min_rise()
                    && cast(over, into, ahead).is_none()
                    && cast(center + into * ahead + up * rise, up, radius).is_none();
                let edge = over + into * (ahead - PROBES[0]) - up * drop;
                is_stair.then_some(Stair { edge, into, allowance: 2.0 * (rise + radius) })
            })
        })
    }
}
