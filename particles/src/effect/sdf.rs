//! The kinds of [`Sdf`], from which a signed distance field is built as a tree:
//! `sdf::Torus::new(2.0, 0.3).axis(Vec3::X)`.

use glam::Vec3;

use super::NOT_NEGATIVE;
use crate::description::{Role, tagged};

tagged! {
    /// A solid, as the distance to its surface: negative inside.
    pub enum Sdf {
        /// A ball.
        Sphere = "sphere" {
            /// Its centre.
            center: Vec3 ["m"] = Vec3::ZERO => role(Role::Position),
            /// Its radius.
            radius: f32 ["m"] => within(NOT_NEGATIVE),
        },
        /// A box along the axes.
        Box = "box" {
            /// Its centre.
            center: Vec3 ["m"] = Vec3::ZERO => role(Role::Position),
            /// Half its size.
            half_extents: Vec3 ["m"] => within(NOT_NEGATIVE),
            /// The radius of its edges.
            rounding: f32 ["m"] = 0.0 => within(NOT_NEGATIVE),
        },
        /// A ring.
        Torus = "torus" {
            /// Its centre.
            center: Vec3 ["m"] = Vec3::ZERO => role(Role::Position),
            /// The direction through its hole.
            axis: Vec3 = Vec3::Y => role(Role::Direction),
            /// From the centre to the middle of the tube.
            major_radius: f32 ["m"] => within(NOT_NEGATIVE),
            /// The tube's radius.
            minor_radius: f32 ["m"] => within(NOT_NEGATIVE).suggest("0.25"),
        },
        /// Everything near a line segment.
        Capsule = "capsule" {
            /// One end.
            start: Vec3 ["m"] => role(Role::Position),
            /// The other end.
            end: Vec3 ["m"] => role(Role::Position).suggest("[0, 1, 0]"),
            /// How near.
            radius: f32 ["m"] => within(NOT_NEGATIVE),
        },
        /// A cylinder with flat ends.
        Cylinder = "cylinder" {
            /// Its centre.
            center: Vec3 ["m"] = Vec3::ZERO => role(Role::Position),
            /// The direction of its length.
            axis: Vec3 = Vec3::Y => role(Role::Direction),
            /// Its radius.
            radius: f32 ["m"] => within(NOT_NEGATIVE),
            /// Half its length.
            half_height: f32 ["m"] => within(NOT_NEGATIVE),
        },
        /// Everything on the side of a plane opposite its normal.
        Plane = "plane" {
            /// A point on the plane.
            center: Vec3 ["m"] = Vec3::ZERO => role(Role::Position),
            /// Points out of the solid.
            normal: Vec3 = Vec3::Y => role(Role::Direction),
        },
        /// The sampled `SdfGrid` in the host's `Assets`.
        Grid = "grid",
        /// What is in any of the shapes.
        Union = "union" {
            /// The solids.
            shapes: Vec<Sdf> => not_empty(),
            /// The width over which they merge smoothly.
            blend: f32 ["m"] = 0.0 => within(NOT_NEGATIVE),
        },
        /// What is in the first shape and none of the others.
        Subtraction = "subtraction" {
            /// The solids.
            shapes: Vec<Sdf> => not_empty(),
            /// The width over which the cut is smoothed.
            blend: f32 ["m"] = 0.0 => within(NOT_NEGATIVE),
        },
        /// What is in all of the shapes.
        Intersection = "intersection" {
            /// The solids.
            shapes: Vec<Sdf> => not_empty(),
            /// The width over which the edges are smoothed.
            blend: f32 ["m"] = 0.0 => within(NOT_NEGATIVE),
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
