//! What the host sets and reads of a character.

use glam::Vec3;
use rapier3d::prelude::{CoefficientCombineRule, ColliderBuilder};

use crate::error::{Result, not_negative, positive, radius, require};

/// A dynamic sphere that walks: the host sets its horizontal velocity, and gravity and the ground
/// decide the vertical.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Character {
    /// In metres, from 0.01. It does not change where the feet are. Default: 0.3.
    pub radius: f32,
    /// In kilograms. Default: 10.
    pub mass: f32,
    /// How far ahead of the feet the sphere sits, in metres, so that a long body meets things with
    /// its head. The character turns about its feet. Default: 0.3.
    pub forward_offset: f32,
    /// The steepest slope that it stands on or climbs, in radians. Default: 50°.
    pub max_slope: f32,
    /// The highest step that it walks up, in metres. It rolls over what its sphere can in any case. Default: 0.25.
    pub step_height: f32,
    /// How fast it reaches the wanted velocity on the ground, in m/s². With the mass, this limits
    /// how hard it pushes. Default: 30.
    pub acceleration: f32,
    /// The same in the air, where it coasts unless steered. Default: 5.
    pub air_acceleration: f32,
    /// How fast it turns to face where it is steered, in radians a second. Default: 10.
    pub turn_rate: f32,
}

impl Default for Character {
    fn default() -> Self {
        Self {
            radius: 0.3,
            mass: 10.0,
            forward_offset: 0.3,
            max_slope: 50f32.to_radians(),
            step_height: 0.25,
            acceleration: 30.0,
            air_acceleration: 5.0,
            turn_rate: 10.0,
        }
    }
}

impl Character {
    pub(crate) fn validate(&self) -> Result<()> {
        radius("radius", self.radius)?;
        positive("mass", self.mass)?;
        not_negative("forward_offset", self.forward_offset)?;
        let slope = self.max_slope;
        require((0.01..=1.5).contains(&slope), "max_slope", "0.01 to 1.5 radians", slope)?;
        not_negative("step_height", self.step_height)?;
        positive("acceleration", self.acceleration)?;
        not_negative("air_acceleration", self.air_acceleration)?;
        not_negative("turn_rate", self.turn_rate)
    }

    /// Without friction it neither clings to walls nor brakes the ball that it pushes.
    pub(crate) fn collider(&self) -> ColliderBuilder {
        ColliderBuilder::ball(self.radius)
            .mass(self.mass)
            .friction(0.0)
            .friction_combine_rule(CoefficientCombineRule::Min)
    }
}

/// A character, for drawing and animating it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CharacterState {
    /// Where its model's origin goes: behind the sphere, and on the ground while it is grounded.
    /// Interpolated between steps.
    pub feet: Vec3,
    /// The horizontal unit vector along which it looks. Interpolated between steps.
    pub facing: Vec3,
    /// In m/s.
    pub velocity: Vec3,
    /// How fast its feet moved horizontally over what it stands on in the last step, in m/s: 0
    /// against a wall, or at rest on a moving platform.
    pub speed: f32,
    /// Whether it stands on something no steeper than [`Character::max_slope`], or between steeper
    /// faces that hold it up together.
    pub grounded: bool,
    /// The normal of what it stands on, or up in the air.
    pub ground_normal: Vec3,
}
