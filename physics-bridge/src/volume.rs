//! Shapes for sensors and obstacles.

use glam::{Quat, Vec3};
use rapier3d::math::Pose;
use rapier3d::parry::bounding_volume::Aabb;
use rapier3d::prelude::SharedShape;

use crate::error::{Result, is_usable, require};

/// A shape in a place.
#[derive(Clone, Debug)]
pub struct Volume {
    pub(crate) pose: Pose,
    pub(crate) shape: SharedShape,
}

impl Volume {
    /// Any of rapier's shapes.
    pub fn new(pose: Pose, shape: SharedShape) -> Self {
        Self { pose, shape }
    }

    /// A sphere.
    pub fn sphere(center: Vec3, radius: f32) -> Self {
        Self::new(Pose::from_translation(center), SharedShape::ball(radius))
    }

    /// A box with sides of these lengths.
    pub fn cuboid(center: Vec3, rotation: Quat, size: Vec3) -> Self {
        let half = size / 2.0;
        Self::new(Pose::from_parts(center, rotation), SharedShape::cuboid(half.x, half.y, half.z))
    }

    /// A capsule whose axis runs from `foot` up Y for `height`.
    pub fn trunk(foot: Vec3, radius: f32, height: f32) -> Self {
        let middle = Pose::from_translation(foot + Vec3::Y * height / 2.0);
        Self::new(middle, SharedShape::capsule_y(height / 2.0, radius))
    }

    /// The box around it, if it is a usable shape.
    pub(crate) fn bounds(&self) -> Result<Aabb> {
        let is_turn = (self.pose.rotation.length() - 1.0).abs() < 1e-3;
        require(is_turn, "a volume's rotation", "a unit quaternion", self.pose.rotation)?;
        let (own, placed) = (self.shape.compute_local_aabb(), self.shape.compute_aabb(&self.pose));
        let has_size = own.extents().cmpgt(Vec3::ZERO).all() && is_usable(own.extents());
        require(has_size, "a volume's size", "positive and within 1e9", own.extents())?;
        let at = self.pose.translation;
        require(is_usable(at), "a volume's position", "finite and within 1e9", at)?;
        Ok(placed)
    }
}
