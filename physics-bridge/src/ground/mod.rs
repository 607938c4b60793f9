//! The ground: many meshes, queried as one surface.
//!
//! Queries run in `f64` on rapier's own bounding-volume trees, since a triangle may be hundreds of
//! metres long and kilometres from its mesh's origin.

mod builder;
mod ray;
mod shape;
mod sphere;
mod touch;
mod triangle;

use std::collections::BTreeMap;

pub use builder::{GroundBuilder, PendingGround};
use glam::{DAffine3, DQuat};
use rapier3d::math::Pose;
use rapier3d::parry::bounding_volume::{Aabb, BoundingVolume};
use rapier3d::parry::partitioning::Bvh;
use rapier3d::prelude::ColliderHandle;
pub(crate) use ray::Column;
pub use ray::RayHit;
pub use shape::{GroundMesh, GroundShape};
pub(crate) use sphere::{OnImpact, SLOP, Sphere};
pub(crate) use touch::Touch;

use crate::world_id::WorldId;

/// Edges this close together are one edge, in metres. It covers the rounding of `f32` vertices up
/// to about 8 km from their mesh's origin.
const SEAM: f64 = 0.002;

/// A mesh in the world that placed it. It goes stale when the mesh is removed, and any other world
/// refuses it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct GroundHandle(pub(crate) ColliderHandle, pub(crate) WorldId);

impl GroundHandle {
    /// The fixed collider that holds the mesh.
    pub fn rapier(self) -> ColliderHandle {
        self.0
    }
}

/// A shape in its place.
pub(crate) struct Tile {
    pub handle: GroundHandle,
    pub shape: GroundShape,
    world_from_local: DAffine3,
    pub local_from_world: DAffine3,
}

impl Tile {
    pub fn new(handle: GroundHandle, shape: GroundShape, world_from_local: DAffine3) -> Self {
        Self { handle, shape, world_from_local, local_from_world: world_from_local.inverse() }
    }

    fn rebase(&mut self, new_from_old: DAffine3) {
        self.world_from_local = new_from_old * self.world_from_local;
        self.local_from_world = self.world_from_local.inverse();
    }

    pub fn pose(&self) -> Pose {
        rounded_pose(self.world_from_local)
    }

    /// A box around it in the world, with room for a seam and for rounding.
    pub fn bounds(&self) -> Aabb {
        let bounds = self.shape.mesh().local_aabb().transform_by(&self.pose());
        let farthest = bounds.mins.abs().max(bounds.maxs.abs()).max(self.pose().translation.abs());
        bounds.loosened(2.0 * SEAM as f32 + 16.0 * f32::EPSILON * farthest.max_element())
    }

    /// Whether the box of any triangle meets a box in the world.
    pub fn reaches(&self, bounds: &Aabb) -> bool {
        let local = bounds.transform_by(&self.pose().inverse());
        self.shape.mesh().bvh().intersect_aabb(&local).next().is_some()
    }
}

/// Every mesh in a world.
#[derive(Default)]
pub(crate) struct Ground {
    /// By the slot of their collider, which is also their leaf in `tree`.
    tiles: BTreeMap<u32, Tile>,
    tree: Bvh,
}

impl Ground {
    pub fn contains(&self, collider: ColliderHandle) -> bool {
        self.get(slot(collider)).is_some_and(|tile| tile.handle.0 == collider)
    }

    pub fn len(&self) -> usize {
        self.tiles.len()
    }

    pub fn get(&self, slot: u32) -> Option<&Tile> {
        self.tiles.get(&slot)
    }

    /// A tile that a query has just found.
    pub fn tile(&self, slot: u32) -> &Tile {
        &self.tiles[&slot]
    }

    pub fn tiles(&self) -> impl Iterator<Item = &Tile> {
        self.tiles.values()
    }

    pub fn insert(&mut self, tile: Tile) {
        let slot = slot(tile.handle.0);
        self.tree.insert(tile.bounds(), slot);
        self.tiles.insert(slot, tile);
    }

    pub fn remove(&mut self, handle: GroundHandle) -> Option<Tile> {
        self.tree.remove(slot(handle.0));
        self.tiles.remove(&slot(handle.0))
    }

    /// Tiles keep their poses in `f64`, so that seams stay shut after any number of rebases.
    pub fn rebase(&mut self, new_from_old: DAffine3) {
        self.tree = Bvh::new();
        for (&slot, tile) in &mut self.tiles {
            tile.rebase(new_from_old);
            self.tree.insert(tile.bounds(), slot);
        }
    }
}

/// A rigid transform, in rapier's precision.
pub(crate) fn rounded_pose(transform: DAffine3) -> Pose {
    let rotation = DQuat::from_mat3(&transform.matrix3).as_quat().normalize();
    Pose::from_parts(transform.translation.as_vec3(), rotation)
}

fn slot(collider: ColliderHandle) -> u32 {
    collider.into_raw_parts().0
}
