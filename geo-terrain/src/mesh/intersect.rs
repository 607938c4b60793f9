//! Where lines meet a tile's surface.

use super::TileMesh;
use crate::tiling::Fixed;
use crate::{Aabb, GeoFrame, Grid, Rigid};
use glam::{DMat3, DVec2, DVec3, Vec3, Vec3Swizzles};

/// Triangles that share a bounding box.
pub(super) const CHUNK: usize = 32;

/// A ray in some tile's axes.
#[derive(Clone, Copy)]
pub(crate) struct Ray {
    pub origin: DVec3,
    pub direction: DVec3,
}

impl Ray {
    /// The same ray, from ECEF into a frame.
    pub fn seen_from(&self, frame: &GeoFrame) -> Self {
        Self {
            origin: frame.ecef_to_world(self.origin),
            direction: frame.direction_to_world(self.direction),
        }
    }

    /// A box around its first `within` metres, to rule others out without a division.
    fn reach(&self, margin: f64, within: f64) -> [Vec3; 2] {
        // Finite, so that no axis multiplies zero by infinity.
        let end = self.origin + self.direction * within.min(f64::from(f32::MAX));
        let (low, high) = (self.origin.min(end) - margin, self.origin.max(end) + margin);
        // Rounding never changes the order of two numbers, so the box loses nothing by it.
        [low.as_vec3(), high.as_vec3()]
    }

    pub fn meets(&self, aabb: &Aabb, margin: f64, within: f64) -> bool {
        // A direction of zero along an axis gives infinities, which compare as they should.
        let along = |corner: DVec3| (corner - self.origin) / self.direction;
        let (a, b) = (along(aabb.min.as_dvec3() - margin), along(aabb.max.as_dvec3() + margin));
        a.min(b).max_element().max(0.0) <= a.max(b).min_element().min(within)
    }
}

impl TileMesh {
    #[inline]
    fn corners(&self, triangle: &[u32; 3]) -> [DVec3; 3] {
        let corner = |index: usize| Vec3::from(self.positions[triangle[index] as usize]).as_dvec3();
        [corner(0), corner(1), corner(2)]
    }

    fn runs(&self) -> impl Iterator<Item = (&Aabb, &[[u32; 3]])> {
        self.chunks.iter().zip(self.surface_triangles().chunks(CHUNK))
    }

    /// Neighbours round their shared vertices differently. Triangles are widened by this many metres to close that crack.
    pub(crate) fn slack(&self) -> f64 {
        f64::from(self.surface_bounds.half_size().max_element()) * 4e-7 + 1e-4
    }

    /// The distance to the first triangle that the ray meets from above, and that triangle's normal.
    pub(crate) fn cast(&self, ray: &Ray, mut within: f64) -> Option<(f64, DVec3)> {
        let (slack, mut hit) = (self.slack(), None);
        let [low, high] = ray.reach(slack, within);
        let is_near = |aabb: &Aabb| (aabb.max.cmpge(low) & aabb.min.cmple(high)).all();
        if !(is_near(&self.surface_bounds) && ray.meets(&self.surface_bounds, slack, within)) {
            return None;
        }
        for (aabb, triangles) in self.runs() {
            if !(is_near(aabb) && ray.meets(aabb, slack, within)) {
                continue;
            }
            for triangle in triangles {
                if let Some((distance, normal)) = self.meet(triangle, ray, slack, within) {
                    (within, hit) = (distance, Some((distance, normal.normalize())));
                }
            }
        }
        hit
    }

    /// The same for the skirts, met from outside.
    pub(crate) fn cast_at_skirts(&self, ray: &Ray, within: f64) -> Option<(f64, DVec3)> {
        if !ray.meets(&self.bounds(), 0.0, within) {
            return None;
        }
        self.triangles[self.surface_triangles().len()..]
            .iter()
            .filter_map(|triangle| self.meet(triangle, ray, 0.0, within))
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .map(|(distance, normal)| (distance, normal.normalize()))
    }

    /// Whether a ray from above meets the triangle that the map shows at a place.
    pub(crate) fn meets_leaf(&self, at: [Fixed; 2], ray: &Ray) -> bool {
        let leaf = self.heights.leaf(at);
        self.holes.binary_search(&(leaf as u32)).err().is_some_and(|holes_before| {
            let triangle = &self.triangles[leaf - holes_before];
            self.meet(triangle, ray, 0.0, f64::INFINITY).is_some()
        })
    }

    /// The distance to a triangle that the ray meets from above, and its normal, of any length.
    #[inline(always)]
    fn meet(
        &self,
        triangle: &[u32; 3],
        ray: &Ray,
        slack: f64,
        within: f64,
    ) -> Option<(f64, DVec3)> {
        let [a, b, c] = self.corners(triangle).map(|corner| corner - ray.origin);
        let normal = (b - a).cross(c - a);
        let facing = normal.dot(ray.direction);
        let inside = |from: DVec3, to: DVec3| {
            let outward = ray.direction.cross(to - from);
            let beyond = -outward.dot(from);
            beyond <= 0.0 || beyond * beyond <= slack * slack * outward.length_squared()
        };
        if !(facing < 0.0 && inside(a, b) && inside(b, c) && inside(c, a)) {
            return None;
        }
        // Within the slack, the plane of a triangle seen edge on, as at a pole, runs far past its corners.
        let corners = DVec3::from([a, b, c].map(|corner| corner.dot(ray.direction)));
        let distance =
            (normal.dot(a) / facing).max(corners.min_element()).min(corners.max_element());
        (0.0..=within).contains(&distance).then_some((distance, normal))
    }

    /// Raises each node of the grid that lies over or under the surface to its world Y.
    pub(crate) fn rasterise(
        &self,
        placement: &Rigid,
        grid: &Grid,
        out: &mut [f32],
        row_stride: usize,
    ) {
        let rotation = DMat3::from_quat(placement.rotation);
        let (per_metre, last) =
            (grid.step.recip(), DVec2::new(grid.columns as f64, grid.rows as f64) - 1.0);
        let (origin, slack) = (
            placement.translation.xz() - grid.origin,
            self.slack() * per_metre.abs().max_element(),
        );
        let to_grid = |local: DVec3| {
            let turned = rotation * local;
            ((turned.xz() + origin) * per_metre).extend(turned.y + placement.translation.y)
        };
        let spread = rotation.abs();
        let overlaps = |aabb: &Aabb| {
            let centre = to_grid(aabb.centre().as_dvec3()).xy();
            let half = (spread * aabb.half_size().as_dvec3()).xz() * per_metre.abs() + 4.0 * slack;
            (centre + half).cmpge(DVec2::ZERO).all() && (centre - half).cmple(last).all()
        };
        if !overlaps(&self.surface_bounds) {
            return;
        }
        let mirrored = grid.step.x * grid.step.y < 0.0;
        for triangle in
            self.runs().filter(|(aabb, _)| overlaps(aabb)).flat_map(|(_, triangles)| triangles)
        {
            let [a, b, c] = self.corners(triangle).map(to_grid);
            fill_triangle(
                if mirrored { [a, c, b] } else { [a, b, c] },
                slack,
                last,
                out,
                row_stride,
            );
        }
    }
}

/// The corners are column, row and height. Each row's span is where all three edge functions allow.
fn fill_triangle(
    [a, b, c]: [DVec3; 3],
    slack: f64,
    last: DVec2,
    out: &mut [f32],
    row_stride: usize,
) {
    let (low, high) =
        ((a.min(b).min(c).xy() - slack).max(DVec2::ZERO), (a.max(b).max(c).xy() + slack).min(last));
    let normal = (b - a).cross(c - a);
    if low.x > high.x || low.y > high.y || normal.z >= 0.0 {
        return;
    }
    // `f64::ceil` is a library call on baseline x86-64, and these are never negative.
    let ceil = |at: f64| at as i64 + i64::from((at as i64 as f64) < at);
    let rise = -normal.xy() / normal.z;
    // Within the slack, the plane of an upright triangle runs far past its corners.
    let (lowest, highest) = (a.z.min(b.z).min(c.z) as f32, a.z.max(b.z).max(c.z) as f32);
    let edges = [(a, b), (b, c), (c, a)].map(|(from, to)| {
        let along = (to - from).xy();
        let lean = along.x / along.y;
        (along.y, lean, from.x - lean * from.y - slack * (1.0 + lean.abs()).copysign(along.y))
    });
    for row in ceil(low.y)..=high.y as i64 {
        let (y, mut left, mut right) = (row as f64, low.x, high.x);
        for (descent, lean, start) in edges {
            if descent > 0.0 {
                left = left.max(start + lean * y);
            } else if descent < 0.0 {
                right = right.min(start + lean * y);
            }
        }
        if left > right {
            continue;
        }
        let first = ceil(left) as usize;
        // Empty if no node lies between the two.
        let span = &mut out[row as usize * row_stride..][first..=right as usize];
        let start = a.z + rise.dot(DVec2::new(first as f64, y) - a.xy());
        let end = start + rise.x * (span.len() as f64 - 1.0);
        if [start, end].iter().all(|&height| (lowest..=highest).contains(&(height as f32))) {
            raise(span, start, rise.x, |height| height);
        } else {
            raise(span, start, rise.x, |height| height.max(lowest).min(highest));
        }
    }
}

/// Raises a row of nodes to a line, whose heights pass through `limit`.
#[inline(always)]
fn raise(span: &mut [f32], mut height: f64, rise: f64, limit: impl Fn(f32) -> f32) {
    for node in span {
        let limited = limit(height as f32);
        *node = if *node > limited { *node } else { limited };
        height += rise;
    }
}
