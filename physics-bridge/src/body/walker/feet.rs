//! Finding the floor at a character's feet, which are behind its sphere.

use glam::Vec3;
use rapier3d::prelude::Ray;

use crate::body::{Character, Prop, Surroundings};

/// How much further down than the steepest slope the feet reach, in metres.
const SLACK: f32 = 0.05;

/// The ground, and the other colliders that a character stands on.
pub(super) struct Floors<'a> {
    pub around: Surroundings<'a>,
    pub props: &'a [Prop],
}

impl Floors<'_> {
    /// How far the floor at the feet lies below the sphere's centre. `support` is the normal of
    /// what the sphere stands on.
    ///
    /// The search starts from the centre, which is known to be in the open. A ray from above
    /// would find the top of a roof.
    pub fn drop(
        &self,
        character: &Character,
        center: Vec3,
        facing: Vec3,
        support: Vec3,
    ) -> Option<f32> {
        let Character { radius, forward_offset, max_slope, .. } = *character;
        let up = self.around.up;
        let reach = radius / max_slope.cos() + forward_offset * max_slope.tan();
        let above_feet = center - facing * forward_offset;
        let below = self.cast(above_feet, -up, reach + SLACK);
        if self.cast(center, -facing, forward_offset).is_none() {
            return below;
        }
        // The floor behind is higher than the centre, unless what is there goes on overhead.
        let above = self.cast(above_feet, up, reach).filter(|&height| {
            let clear_over_center = self.cast(center, up, height + SLACK).is_none();
            clear_over_center || height < radius
        });
        let expected = (radius - forward_offset * facing.dot(support)) / support.dot(up);
        let error = |drop: &f32| (drop - expected).abs();
        let drops = below.into_iter().chain(above.map(|height| -height));
        drops.min_by(|a, b| error(a).total_cmp(&error(b)))
    }

    fn cast(&self, from: Vec3, direction: Vec3, reach: f32) -> Option<f32> {
        let ground = self.around.ground.cast_ray(from.as_dvec3(), direction.as_dvec3(), reach);
        let props = self.props.iter().filter(|prop| prop.normal.dot(self.around.up) > 0.0);
        let props = props.filter_map(|prop| {
            let collider = self.around.colliders.get(prop.collider)?;
            let ray = Ray::new(from, direction);
            collider.shape().cast_ray(collider.position(), &ray, reach, false)
        });
        props.chain(ground.map(|hit| hit.distance)).reduce(f32::min)
    }
}
