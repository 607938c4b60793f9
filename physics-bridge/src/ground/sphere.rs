//! Moving a sphere so that it stays out of the ground. Nothing here changes a velocity.

use glam::DVec3;

use super::{Column, Ground};

/// The overlap that is left to the solver, in metres, so that a resting body is left alone.
pub(crate) const SLOP: f64 = 0.002;

/// A sweep that is turned aside by more than this share of its stride has hit something.
const IMPACT: f64 = 0.25;

/// Beyond this many strides, it pays to look how many of them are clear of all ground.
const FEW_STRIDES: f64 = 4.0;

/// How many strides a sweep takes between such looks.
const STRIDES_PER_LOOK: u32 = 8;

/// A surface whose normal has less of up than this is a wall or a roof, and stops no descent.
const UPRIGHT: f64 = 0.02;

/// Bounds the search for room above a buried sphere, in radii.
const MAX_RAISES: u32 = 256;

/// What a sweep does when it is turned sharply aside.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum OnImpact {
    Stop,
    Slide,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Sphere {
    pub center: DVec3,
    pub radius: f64,
    pub up: DVec3,
}

impl Sphere {
    pub fn at(self, center: DVec3) -> Self {
        Self { center, ..self }
    }
}

impl Ground {
    /// The column through a sphere's centre, bridging a crack much narrower than the sphere.
    /// Tiles of different levels leave such cracks, and a body held in one would never go on.
    pub fn footing(&self, sphere: Sphere) -> Column {
        let column = self.column(sphere.center, sphere.up);
        if !matches!(column, Column::Empty) {
            return column;
        }
        let (a, b) = sphere.up.any_orthonormal_pair();
        let bridge = |across: DVec3| {
            let side = |sign: f64| {
                self.column(sphere.center + across * sign * sphere.radius / 2.0, sphere.up)
            };
            match (side(1.0), side(-1.0)) {
                (Column::Empty, _) | (_, Column::Empty) => None,
                // It is under the ground only if it is under both sides.
                (column @ Column::Over(_), _) | (_, column) => Some(column),
            }
        };
        [a, b, a + b, a - b].into_iter().find_map(bridge).unwrap_or(Column::Empty)
    }

    /// Pushes a sphere out of the triangles that it overlaps, along `way(normal)`, if it fits.
    fn push_out(
        &self,
        mut sphere: Sphere,
        slop: f64,
        way: impl Fn(DVec3) -> DVec3,
    ) -> Option<DVec3> {
        for attempt in 0..24 {
            let Some(touch) = self.nearest(sphere, -slop - 1e-4) else {
                return Some(sphere.center);
            };
            // Sideways pushes never leave a narrow gully; pushes along its normals do.
            let way = if attempt < 4 { way(touch.normal) } else { touch.normal };
            let distance = (-touch.gap - slop) / way.dot(touch.normal);
            sphere.center += way * distance.min(sphere.radius);
        }
        self.nearest(sphere, -2.0 * SLOP).is_none().then_some(sphere.center)
    }

    /// Where a sphere that is under or in the ground sits on top of it; a free sphere stays put.
    pub fn unbury(&self, sphere: Sphere) -> DVec3 {
        let Sphere { mut center, radius, up } = sphere;
        // Straight up keeps the body's place on the map, but would carry it far up a cliff.
        let way = |normal: DVec3| if normal.dot(up) > 0.5 { up } else { normal };
        for _ in 0..MAX_RAISES {
            // The centre goes well clear first: on the surface, either side is as near.
            center += up
                * match self.footing(sphere.at(center)) {
                    Column::Under(hit) => radius + f64::from(hit.distance),
                    Column::Over(hit) => (radius - f64::from(hit.distance)).max(0.0),
                    Column::Empty => 0.0,
                };
            let above = |free: &DVec3| !matches!(self.footing(sphere.at(*free)), Column::Under(_));
            match self.push_out(sphere.at(center), 0.0, way).filter(above) {
                Some(free) => return free,
                // It is in a slot too narrow for it.
                None => center += up * radius,
            }
        }
        center
    }

    /// Moves a free sphere towards `goal`, sliding along slight slopes.
    ///
    /// No stride is longer than half the radius and each ends outside the ground, so the centre
    /// cannot cross a triangle at any speed.
    pub fn sweep(
        &self,
        sphere: Sphere,
        goal: DVec3,
        on_impact: OnImpact,
        way: impl Fn(DVec3) -> DVec3,
    ) -> DVec3 {
        let travel = goal - sphere.center;
        let mut left = (travel.length() / (0.5 * sphere.radius)).ceil().max(1.0);
        let stride = travel / left;
        let mut center = sphere.center;
        for look in (0..STRIDES_PER_LOOK).map(|count| count == 0).cycle() {
            if look && left > FEW_STRIDES {
                let near = self.nearest(sphere.at(center), left * stride.length());
                let clear =
                    near.map_or(left, |touch| (touch.gap / stride.length()).floor().max(0.0));
                center += stride * clear;
                left -= clear;
            }
            if left < 1.0 {
                break;
            }
            left -= 1.0;
            let next = center + stride;
            let Some(free) = self.push_out(sphere.at(next), SLOP, &way) else {
                return self.last_free(sphere.at(center), stride);
            };
            center = free;
            if on_impact == OnImpact::Stop && free.distance(next) > IMPACT * stride.length() {
                break;
            }
        }
        center
    }

    /// How far along a stride a free sphere gets before it jams. It has to end touching, or the
    /// solver would never learn of the walls and stop it.
    fn last_free(&self, mut sphere: Sphere, mut stride: DVec3) -> DVec3 {
        for _ in 0..12 {
            stride /= 2.0;
            if self.nearest(sphere.at(sphere.center + stride), -SLOP).is_none() {
                sphere.center += stride;
            }
        }
        sphere.center
    }

    /// Lowers a sphere by at most `reach` onto ground whose normal has at least `min_rise` of up.
    pub fn lower(&self, sphere: Sphere, reach: f64, min_rise: f64) -> Option<DVec3> {
        let mut drop = 0.0;
        // Newton's method: one round is exact on a face, and an edge takes a few.
        for _ in 0..8 {
            let center = sphere.center - sphere.up * drop;
            let beneath = |way: DVec3| way.dot(sphere.up) > UPRIGHT * way.length();
            let touch = self.nearest_where(sphere.at(center), reach, beneath)?;
            let rise = touch.normal.dot(sphere.up);
            if touch.gap <= SLOP {
                return (rise >= min_rise).then_some(center);
            }
            drop += touch.gap / rise.max(min_rise);
            if drop > reach {
                break;
            }
        }
        None
    }
}
