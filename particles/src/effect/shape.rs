//! The kinds of [`Shape`]: `shape::Sphere::new(2.0).surface(true)`.

use glam::Vec3;

use super::NOT_NEGATIVE;
use crate::description::{Role, tagged};

/// π, with room for the ways in which people round it up.
const HALF_TURN: f64 = 3.2;

tagged! {
    /// Where particles are born, around the emitter and in its axes.
    pub enum Shape {
        /// At the origin, heading anywhere.
        Point = "point",
        /// Within a box, heading along +Y.
        Box = "box" {
            /// Half the box's size.
            half_extents: Vec3 ["m"] => within(NOT_NEGATIVE),
        },
        /// Within a ball, heading outwards.
        Sphere = "sphere" {
            /// The ball's radius.
            radius: f32 ["m"] => within(NOT_NEGATIVE),
            /// On the surface only.
            surface: bool = false,
        },
        /// Within a disc in the XZ plane, heading within `angle` of +Y.
        Cone = "cone" {
            /// The disc's radius.
            radius: f32 ["m"] = 0.0 => within(NOT_NEGATIVE),
            /// From the axis to the cone's side.
            angle: f32 ["rad"] => within(0.0..=HALF_TURN).suggest("0.4"),
        },
        /// Within a disc in the XZ plane, heading along +Y.
        Disc = "disc" {
            /// The disc's radius.
            radius: f32 ["m"] => within(NOT_NEGATIVE),
        },
        /// On a circle in the XZ plane, heading outwards.
        Ring = "ring" {
            /// To the middle of the band.
            radius: f32 ["m"] => within(NOT_NEGATIVE),
            /// The band's width, half of it on each side of `radius`, and so at most twice that.
            thickness: f32 ["m"] = 0.0 => within(NOT_NEGATIVE),
        },
        /// On a line segment, heading along +Y.
        Line = "line" {
            /// One end.
            start: Vec3 ["m"] => role(Role::Position),
            /// The other end.
            end: Vec3 ["m"] => role(Role::Position).suggest("[1, 0, 0]"),
        },
        /// On a mesh, evenly by area, heading along its normals.
        Mesh = "mesh" {
            /// The name of a mesh in the host's `Assets`. `Particles::set_shape_mesh` animates it.
            mesh: String as Into => role(Role::Mesh),
        },
        /// On the surface of the effect's `sdf`, which it must have and which must be bounded, heading
        /// outwards. It is wherever `sdf_space` puts the field.
        SdfSurface = "sdf_surface",
    }
}
