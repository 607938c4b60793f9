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

    /// The corners of a box that holds the solid, if any does. `grid` is those of the sampled field.
    pub(crate) fn bounds(&self, grid: [Vec3; 2]) -> Option<[Vec3; 2]> {
        let around = |center: Vec3, reach: Vec3| Some([center - reach, center + reach]);
        // How far a circle of radius 1 about an axis reaches along each of the world's.
        let circle = |axis: Vec3| (1.0 - axis.normalize().powf(2.0)).max(Vec3::ZERO).map(f32::sqrt);
        let parts = self.children().iter().map(|shape| shape.bounds(grid));
        match *self {
            Self::Sphere(Sphere { center, radius }) => around(center, Vec3::splat(radius)),
            Self::Box(Box { center, half_extents, .. }) => around(center, half_extents),
            Self::Torus(Torus { center, axis, major_radius, minor_radius }) => {
                around(center, circle(axis) * major_radius + minor_radius)
            }
            Self::Capsule(Capsule { start, end, radius }) => {
                Some([start.min(end) - radius, start.max(end) + radius])
            }
            Self::Cylinder(Cylinder { center, axis, radius, half_height }) => {
                around(center, circle(axis) * radius + axis.normalize().abs() * half_height)
            }
            Self::Plane(_) => None,
            Self::Grid(_) => Some(grid),
            // Blending swells a union by at most a quarter of its width.
            Self::Union(Union { blend, .. }) => parts
                .reduce(|a, b| a.zip(b).map(|(a, b)| [a[0].min(b[0]), a[1].max(b[1])]))?
                .map(|[low, high]| [low - blend / 4.0, high + blend / 4.0]),
            Self::Subtraction(_) => parts.into_iter().next()?,
            Self::Intersection(_) => {
                parts.flatten().reduce(|a, b| [a[0].max(b[0]), a[1].min(b[1])])
            }
        }
    }

    pub(crate) fn uses_grid(&self) -> bool {
        matches!(self, Self::Grid(_)) || self.children().iter().any(Self::uses_grid)
    }
}
