//! The kinds of [`Sdf`], from which a signed distance field is built as a tree:
//! `sdf::Torus::new(2.0, 0.3).axis(Vec3::X)`.

use glam::Vec3;

use super::NOT_NEGATIVE;
use crate::json::tagged;

tagged! {
    /// A solid, as the distance to its surface: negative inside.
    pub enum Sdf {
        /// A ball.
        Sphere = "sphere" {
            /// Its centre.
            center: Vec3 = Vec3::ZERO,
            /// Its radius.
            radius: f32 => NOT_NEGATIVE,
        },
        /// A box along the axes.
        Box = "box" {
            /// Its centre.
            center: Vec3 = Vec3::ZERO,
            /// Half its size.
            half_extents: Vec3 => NOT_NEGATIVE,
            /// The radius of its edges.
            rounding: f32 = 0.0 => NOT_NEGATIVE,
        },
        /// A ring.
        Torus = "torus" {
            /// Its centre.
            center: Vec3 = Vec3::ZERO,
            /// The direction through its hole.
            axis: Vec3 = Vec3::Y,
            /// From the centre to the middle of the tube.
            major_radius: f32 => NOT_NEGATIVE,
            /// The tube's radius.
            minor_radius: f32 => NOT_NEGATIVE,
        },
        /// Everything near a line segment.
        Capsule = "capsule" {
            /// One end.
            start: Vec3,
            /// The other end.
            end: Vec3,
            /// How near.
            radius: f32 => NOT_NEGATIVE,
        },
        /// A cylinder with flat ends.
        Cylinder = "cylinder" {
            /// Its centre.
            center: Vec3 = Vec3::ZERO,
            /// The direction of its length.
            axis: Vec3 = Vec3::Y,
            /// Its radius.
            radius: f32 => NOT_NEGATIVE,
            /// Half its length.
            half_height: f32 => NOT_NEGATIVE,
        },
        /// Everything on the side of a plane opposite its normal.
        Plane = "plane" {
            /// A point on the plane.
            center: Vec3 = Vec3::ZERO,
            /// Of any length but zero.
            normal: Vec3 = Vec3::Y,
        },
        /// The [`SdfGrid`](crate::SdfGrid) in the effect's [`Assets`](crate::Assets).
        Grid = "grid",
        /// What is in any of the shapes.
        Union = "union" {
            /// At least one.
            shapes: Vec<Sdf>,
            /// The width in metres over which they merge smoothly.
            blend: f32 = 0.0 => NOT_NEGATIVE,
        },
        /// What is in the first shape and none of the others.
        Subtraction = "subtraction" {
            /// At least one.
            shapes: Vec<Sdf>,
            /// The width in metres over which the cut is smoothed.
            blend: f32 = 0.0 => NOT_NEGATIVE,
        },
        /// What is in all of the shapes.
        Intersection = "intersection" {
            /// At least one.
            shapes: Vec<Sdf>,
            /// The width in metres over which the edges are smoothed.
            blend: f32 = 0.0 => NOT_NEGATIVE,
        },
    }
}

impl Sdf {
    pub(crate) fn children(&self) -> &[Self] {
        match self {
            Self::Union(Union { shapes, .. })
            | Self::Subtraction(Subtraction { shapes, .. })
            | Self::Intersection(Intersection { shapes, .. }) => shapes,
            _ => &[],
        }
    }

    pub(crate) fn uses_grid(&self) -> bool {
        matches!(self, Self::Grid(_)) || self.children().iter().any(Self::uses_grid)
    }
}
