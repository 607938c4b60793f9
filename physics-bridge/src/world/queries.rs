//! Questions about the ground. They see no body, and find nothing for input that is not finite.

use glam::Vec3;

use super::PhysicsWorld;
use crate::error::{LARGEST, Result, is_usable};
use crate::ground::{Column, Sphere};
use crate::{BodyHandle, RayHit};

impl PhysicsWorld {
    /// The first ground within `max_distance` along a direction of any length. The hit's normal
    /// faces the origin. A ray through an edge, a vertex or a tile border always hits.
    pub fn cast_ray(&self, origin: Vec3, direction: Vec3, max_distance: f32) -> Option<RayHit> {
        let direction = direction.as_dvec3().try_normalize()?;
        let valid = is_usable(origin) && max_distance >= 0.0;
        valid.then(|| self.ground.cast_ray(origin.as_dvec3(), direction, max_distance))?
    }

    /// The ground straight below a point or, if there is none, straight above it. The hit's normal
    /// faces up.
    pub fn ground_at(&self, point: Vec3) -> Option<RayHit> {
        is_usable(point)
            .then(|| self.ground.column(point.as_dvec3(), self.up().as_dvec3()).hit())?
    }

    /// The centre of a sphere that rests on the ground at [`Self::ground_at`] a point. Against a
    /// face steeper than 60° it stands off sideways.
    pub fn resting_position(&self, point: Vec3, radius: f32) -> Option<Vec3> {
        let hit = self.ground_at(point).filter(|_| radius > 0.0 && radius <= LARGEST)?;
        let (radius, up) = (f64::from(radius), self.up().as_dvec3());
        let sphere = Sphere { center: hit.point.as_dvec3() + up * radius, radius, up };
        Some(self.ground.unbury(sphere).as_vec3())
    }

    /// Moves a camera's eye as little as keeps it `margin` metres clear of the ground, cliffs
    /// beside it included. With no ground there, it stays where it is.
    pub fn keep_above_ground(&self, eye: Vec3, margin: f32) -> Vec3 {
        if !is_usable(eye) || !margin.is_finite() {
            return eye;
        }
        let (center, up) = (eye.as_dvec3(), self.up().as_dvec3());
        let sphere = Sphere { center, radius: margin.clamp(0.0, LARGEST).into(), up };
        self.ground.unbury(sphere).as_vec3()
    }

    /// The signed distance from a body's centre to the nearest ground triangle, less its radius:
    /// 0 at rest, and negative in or under the ground. `None` if the world has no ground.
    pub fn clearance(&self, body: BodyHandle) -> Result<Option<f32>> {
        let (body, rigid) = self.find(body)?;
        let sphere = body.sphere(rigid, self.up());
        let column = self.ground.footing(sphere);
        // The ground on the vertical bounds the search.
        let margin = column.hit().map_or(f64::INFINITY, |hit| f64::from(hit.distance) + 0.01);
        Ok(self.ground.nearest(sphere, margin).map(|touch| match column {
            Column::Under(_) => (-touch.gap - 2.0 * sphere.radius) as f32,
            _ => touch.gap as f32,
        }))
    }
}
