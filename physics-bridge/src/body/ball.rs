//! A ball, and the drag and rolling resistance that rapier does not model.

use std::f32::consts::PI;

use glam::Vec3;
use rapier3d::prelude::{CoefficientCombineRule, ColliderBuilder};

use super::{Load, Motion, Prop, Surroundings, resting};
use crate::error::{Result, not_negative, positive, radius, require};
use crate::ground::Touch;

/// A solid sphere's moment of inertia, over mass × radius².
const INERTIA: f32 = 0.4;

/// A ball that rolls, bounces and comes to rest.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Ball {
    /// In metres, from 0.01.
    pub radius: f32,
    /// In kilograms.
    pub mass: f32,
    /// The coefficient of sliding friction. Default: 0.8.
    pub friction: f32,
    /// The share of its speed that it keeps in a bounce, from 0 to 1. Default: 0.5.
    pub restitution: f32,
    /// The tangent of the steepest slope on which it stays at rest. Default: 0.08, or 4.6°.
    pub rolling_resistance: f32,
    /// The coefficient of quadratic air drag. Default: 0.2, a large smooth sphere's.
    pub drag: f32,
}

impl Ball {
    /// A ball of this radius in metres and mass in kilograms.
    pub fn new(radius: f32, mass: f32) -> Self {
        Self { radius, mass, friction: 0.8, restitution: 0.5, rolling_resistance: 0.08, drag: 0.2 }
    }

    pub(crate) fn validate(&self) -> Result<()> {
        radius("radius", self.radius)?;
        positive("mass", self.mass)?;
        not_negative("friction", self.friction)?;
        let bounce = self.restitution;
        require((0.0..=1.0).contains(&bounce), "restitution", "between 0 and 1", bounce)?;
        not_negative("rolling_resistance", self.rolling_resistance)?;
        not_negative("drag", self.drag)
    }

    /// The rules make the ball's own coefficients the ones that apply on the ground.
    pub(crate) fn collider(&self) -> ColliderBuilder {
        ColliderBuilder::ball(self.radius)
            .mass(self.mass)
            .friction(self.friction)
            .friction_combine_rule(CoefficientCombineRule::Multiply)
            .restitution(self.restitution)
            .restitution_combine_rule(CoefficientCombineRule::Max)
    }

    pub(crate) fn load(
        &self,
        motion: Motion,
        touches: &[Touch],
        props: &[Prop],
        around: Surroundings,
    ) -> Load {
        // Resistance brings it to rest in the world, which is wrong on anything that moves.
        let fixed = props.iter().filter(|prop| prop.kind.is_fixed()).map(|prop| prop.normal);
        let normals = resting(touches).map(|touch| touch.normal.as_vec3()).chain(fixed);
        Load {
            force: self.air_drag(motion.linear, around),
            torque: self.rolling_torque(motion, normals, around),
        }
    }

    /// Integrated implicitly, so that it cannot reverse the lightest ball.
    fn air_drag(&self, velocity: Vec3, around: Surroundings) -> Vec3 {
        let area = PI * self.radius * self.radius;
        let damping = 0.5 * around.air_density * self.drag * area * velocity.length();
        -velocity * damping / (1.0 + damping * around.dt / self.mass)
    }

    /// Like dry friction, this is what it takes to stop the ball within the step, up to a limit.
    /// Damping in proportion to speed would let it creep down any slope.
    fn rolling_torque(
        &self,
        motion: Motion,
        mut normals: impl Iterator<Item = Vec3>,
        around: Surroundings,
    ) -> Vec3 {
        let Some(first) = normals.next() else { return Vec3::ZERO };
        // Between two faces it can only roll along their crease.
        let second = normals.next().unwrap_or(first);
        let normal = (first + second).normalize_or(first);
        let crease = first.cross(second).try_normalize();

        let limit = self.rolling_resistance * (-around.gravity.dot(normal)).max(0.0);
        let momentum = motion.linear + INERTIA * self.radius * motion.angular.cross(normal);
        let drive = momentum / around.dt + around.gravity;
        let drive = match crease {
            Some(crease) => crease * drive.dot(crease),
            None => drive - normal * drive.dot(normal),
        };
        let twist = INERTIA * self.radius * motion.angular.dot(normal) / around.dt;
        let braking =
            normal.cross(drive.clamp_length_max(limit)) + normal * twist.clamp(-limit, limit);
        -braking * self.mass * self.radius
    }
}
