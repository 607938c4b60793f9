//! Rays against the ground.

use glam::{DVec3, Vec3};
use rapier3d::parry::partitioning::BvhNode;

use super::{Ground, GroundHandle, SEAM};

/// Where a ray met the ground.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RayHit {
    /// The point in the world.
    pub point: Vec3,
    /// The triangle's unit normal.
    pub normal: Vec3,
    /// From the ray's origin, in metres.
    pub distance: f32,
    /// The mesh that was hit.
    pub ground: GroundHandle,
}

/// What lies on the vertical through a point.
pub(crate) enum Column {
    /// The point is over this ground.
    Over(RayHit),
    /// There is no ground beneath the point, and this above it.
    Under(RayHit),
    Empty,
}

impl Column {
    pub fn hit(&self) -> Option<RayHit> {
        match self {
            Self::Over(hit) | Self::Under(hit) => Some(*hit),
            Self::Empty => None,
        }
    }
}

impl Ground {
    /// The first hit along a unit direction; its normal faces the origin.
    pub fn cast_ray(&self, origin: DVec3, direction: DVec3, reach: f32) -> Option<RayHit> {
        let in_tile = |slot, reach| {
            let tile = self.tile(slot);
            let from = tile.local_from_world.transform_point3(origin);
            let along = tile.local_from_world.transform_vector3(direction);
            let slope = slope(along);
            let (index, (rounded, distance)) = tile.shape.mesh().bvh().find_best(
                reach,
                |node, _| entry(node, from, slope),
                |index, _| tile.shape.triangle(index).cast_ray(from, along).map(|d| (d as f32, d)),
            )?;
            Some((rounded, (index, distance)))
        };
        let (reach, slope) = (reach.next_up().min(f32::MAX), slope(direction));
        let (slot, (rounded, (index, distance))) =
            self.tree.find_best(reach, |node, _| entry(node, origin, slope), in_tile)?;
        let tile = self.tile(slot);
        let normal = tile.world_from_local.transform_vector3(tile.shape.triangle(index).normal());
        Some(RayHit {
            point: (origin + direction * distance).as_vec3(),
            normal: (normal.normalize() * -normal.dot(direction).signum()).as_vec3(),
            distance: rounded,
            ground: tile.handle,
        })
    }

    /// The ground under a point, or else over it. Either way the normal faces up.
    pub fn column(&self, point: DVec3, up: DVec3) -> Column {
        if let Some(hit) = self.cast_ray(point, -up, f32::MAX) {
            return Column::Over(hit);
        }
        match self.cast_ray(point, up, f32::MAX) {
            Some(hit) => Column::Under(RayHit { normal: -hit.normal, ..hit }),
            None => Column::Empty,
        }
    }
}

/// A huge slope in place of an infinite one keeps 0 × ∞ out of the slab test.
fn slope(direction: DVec3) -> DVec3 {
    direction.recip().clamp(DVec3::splat(-1e30), DVec3::splat(1e30))
}

/// Where a ray enters a node's box, grown by a seam; `f32::MAX` for a miss.
fn entry(node: &BvhNode, origin: DVec3, slope: DVec3) -> f32 {
    let a = (node.mins().as_dvec3() - SEAM - origin) * slope;
    let b = (node.maxs().as_dvec3() + SEAM - origin) * slope;
    let near = a.min(b).max_element().max(0.0);
    if near <= a.max(b).min_element() { near as f32 } else { f32::MAX }
}
