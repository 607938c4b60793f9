//! Axis-aligned boxes.

use super::Rigid;
use glam::{Mat3, Vec3};
use serde::{Deserialize, Serialize};

/// An axis-aligned box, in metres.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Aabb {
    /// The corner with the least coordinates.
    #[serde(with = "crate::wire::plain")]
    pub min: Vec3,
    /// The corner with the greatest coordinates.
    #[serde(with = "crate::wire::plain")]
    pub max: Vec3,
}

impl Aabb {
    pub(crate) fn around(points: impl IntoIterator<Item = Vec3>) -> Self {
        let empty = Self { min: Vec3::INFINITY, max: Vec3::NEG_INFINITY };
        points
            .into_iter()
            .fold(empty, |aabb, point| Self { min: aabb.min.min(point), max: aabb.max.max(point) })
    }

    pub(crate) fn centre(&self) -> Vec3 {
        (self.min + self.max) * 0.5
    }

    pub(crate) fn half_size(&self) -> Vec3 {
        (self.max - self.min) * 0.5
    }

    /// The box around this one after it has been moved.
    pub(crate) fn transformed(&self, by: &Rigid) -> Self {
        let centre = by.transform_point(self.centre());
        let half = Mat3::from_quat(by.rotation.as_quat()).abs() * self.half_size();
        Self { min: centre - half, max: centre + half }
    }
}
