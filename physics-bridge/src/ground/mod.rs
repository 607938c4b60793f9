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

pub use builder::{GroundBuilder, PendingGround};
use glam::{DAffine3, DQuat};
use rapier3d::math::Pose;
use rapier3d::parry::bounding_volume::Aabb;
use rapier3d::prelude::ColliderHandle;
pub(crate) use ray::Column;
pub use ray::RayHit;
pub use shape::{GroundMesh, GroundShape};
pub(crate) use sphere::{SLOP, Sphere};
pub(crate) use touch::Touch;

/// Edges this close together are one edge, in metres. It covers the rounding of `f32` vertices up
/// to about 8 km from their mesh's origin.
const SEAM: f64 = 0.002;

/// A mesh in the world that placed it. It goes stale when the mesh is removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct GroundHandle(pub(crate) ColliderHandle);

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

    pub fn rebase(&mut self, new_from_old: DAffine3) {
        self.world_from_local = new_from_old * self.world_from_local;
        self.local_from_world = self.world_from_local.inverse();
    }

    pub fn pose(&self) -> Pose {
        let rotation = DQuat::from_mat3(&self.world_from_local.matrix3).as_quat().normalize();
        Pose::from_parts(self.world_from_local.translation.as_vec3(), rotation)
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
    pub tiles: Vec<Tile>,
}

impl Ground {
    pub fn contains(&self, collider: ColliderHandle) -> bool {
        self.tiles.iter().any(|tile| tile.handle.0 == collider)
    }
}
