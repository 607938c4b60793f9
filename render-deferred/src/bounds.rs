//! Boxes, and the test of a box against a view volume.

use glam::{Mat4, Vec3, Vec3A, Vec4};

/// An axis-aligned box.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    /// The corner with the least coordinates.
    pub min: Vec3,
    /// The corner with the greatest coordinates.
    pub max: Vec3,
}

impl Bounds {
    pub(crate) const EMPTY: Self = Self { min: Vec3::INFINITY, max: Vec3::NEG_INFINITY };

    /// The middle of the box.
    pub fn center(&self) -> Vec3 {
        (self.min + self.max) * 0.5
    }

    /// The lengths of the box's sides.
    pub fn size(&self) -> Vec3 {
        self.max - self.min
    }

    pub(crate) fn around(points: impl IntoIterator<Item = Vec3>) -> Self {
        points.into_iter().fold(Self::EMPTY, Self::with)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.min.x > self.max.x
    }

    pub(crate) fn with(self, point: Vec3) -> Self {
        self.union(Self { min: point, max: point })
    }

    pub(crate) fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// The distances from a point to the nearest and the farthest point of the box.
    pub(crate) fn distances_from(&self, point: Vec3) -> [f32; 2] {
        let [min, max, point] = [self.min, self.max, point].map(Vec3A::from);
        let (low, high) = (min - point, point - max);
        [low.max(high).max(Vec3A::ZERO).length(), low.min(high).length()]
    }

    pub(crate) fn transformed(&self, matrix: &Mat4) -> Self {
        let center = matrix.transform_point3(self.center());
        let half = matrix.abs().transform_vector3(self.size() * 0.5);
        Self { min: center - half, max: center + half }
    }
}

/// The six planes of a clip volume, after Gribb and Hartmann (2001).
pub(crate) struct Frustum {
    pub planes: [Vec4; 6],
    /// The same as the rows of two matrices, which test four at once. The last two come twice.
    rows: [Mat4; 2],
}

impl Frustum {
    /// `clip` takes positions relative to `origin`; the planes take world positions.
    pub fn new(clip: &Mat4, origin: Vec3) -> Self {
        let [x, y, z, w] = [0, 1, 2, 3].map(|row| clip.row(row));
        let shift = |plane: Vec4| plane - Vec4::W * plane.truncate().dot(origin);
        let planes @ [left, right, bottom, top, near, far] =
            [w + x, w - x, w + y, w - y, z, w - z].map(shift);
        let columns =
            [Mat4::from_cols(left, right, bottom, top), Mat4::from_cols(near, far, near, far)];
        Self { planes, rows: columns.map(|it| it.transpose()) }
    }

    pub fn contains(&self, bounds: &Bounds) -> bool {
        self.margins(bounds).all(|(center, reach)| center.cmpge(reach).all())
    }

    pub fn touches(&self, bounds: &Bounds) -> bool {
        self.margins(bounds).all(|(center, reach)| center.cmpge(-reach).all())
    }

    /// For each plane, how far inside it the box's centre is, and how far the box reaches from that.
    fn margins(&self, bounds: &Bounds) -> impl Iterator<Item = (Vec4, Vec4)> {
        let (center, half) = (bounds.center().extend(1.0), (bounds.size() * 0.5).extend(0.0));
        self.rows.iter().map(move |rows| (*rows * center, rows.abs() * half))
    }
}
