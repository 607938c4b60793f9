//! The kinds of [`Shape`]: `shape::Sphere::new(2.0).surface(true)`.

use glam::Vec3;

use super::NOT_NEGATIVE;
use crate::description::tagged;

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
    }
}
