//! Geometry on one triangle.

use glam::{DVec3, Vec3};

use super::SEAM;

#[derive(Clone, Copy)]
pub(super) struct Triangle([DVec3; 3]);

impl Triangle {
    pub fn new(vertices: &[Vec3], corners: [u32; 3]) -> Self {
        Self(corners.map(|index| vertices[index as usize].as_dvec3()))
    }

    /// The normal, twice as long as the area.
    pub fn normal(&self) -> DVec3 {
        let [a, b, c] = self.0;
        (b - a).cross(c - a)
    }

    pub fn has_area(&self) -> bool {
        self.normal().length_squared() > 1e-20
    }

    fn edges(&self) -> [(DVec3, DVec3); 3] {
        let [a, b, c] = self.0;
        [(a, b), (b, c), (c, a)]
    }

    /// The nearest point, and whether it lies within the face and not on its rim.
    pub fn nearest(&self, point: DVec3) -> (DVec3, bool) {
        let normal = self.normal();
        let mut rim: Option<DVec3> = None;
        for (from, to) in self.edges() {
            let edge = to - from;
            if edge.cross(point - from).dot(normal) < 0.0 {
                let along = ((point - from).dot(edge) / edge.length_squared()).clamp(0.0, 1.0);
                let found = from + edge * along;
                if rim.is_none_or(|r| found.distance_squared(point) < r.distance_squared(point)) {
                    rim = Some(found);
                }
            }
        }
        match rim {
            Some(found) => (found, false),
            None => (point - (point - self.0[0]).project_onto(normal), true),
        }
    }

    /// Whether a point lies on the triangle, give or take a seam.
    pub fn holds(&self, point: DVec3) -> bool {
        self.nearest(point).0.distance_squared(point) <= SEAM * SEAM
    }

    /// The distance along a unit direction to either side. The triangle reaches a seam beyond its
    /// rim, so that no ray slips between two of them.
    pub fn cast_ray(&self, origin: DVec3, direction: DVec3) -> Option<f64> {
        let normal = self.normal();
        let distance = (self.0[0] - origin).dot(normal) / direction.dot(normal);
        // A ray that starts on the surface hits it, whichever way its origin was rounded.
        let ahead = distance >= -SEAM && distance.is_finite();
        (ahead && self.holds(origin + direction * distance)).then_some(distance.max(0.0))
    }
}
