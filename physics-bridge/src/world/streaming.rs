//! Ground arriving and leaving.

use glam::DAffine3;
use rapier3d::parry::bounding_volume::BoundingVolume;
use rapier3d::prelude::ColliderBuilder;

use super::PhysicsWorld;
use crate::error::{Error, Result, rigid};
use crate::ground::Tile;
use crate::{GroundHandle, GroundShape};

/// A sleeper this near a triangle that came or went, in metres, wakes.
const WAKE_MARGIN: f32 = 0.05;

impl PhysicsWorld {
    /// Adds a mesh at a rigid pose. See [`Self::swap_ground`] for what happens to bodies.
    pub fn add_ground(
        &mut self,
        shape: &GroundShape,
        world_from_local: DAffine3,
    ) -> Result<GroundHandle> {
        Ok(self.swap_ground(&[], &[(shape, world_from_local)])?[0])
    }

    /// Removes a mesh. Bodies that it leaves with no ground are held.
    pub fn remove_ground(&mut self, ground: GroundHandle) -> Result<()> {
        self.swap_ground(&[ground], &[]).map(drop)
    }

    /// Removes some meshes and adds others as one change, and returns the new handles in order.
    ///
    /// By the time it returns, the new ground answers queries, bodies that it buried are on top of
    /// it with their velocities unchanged, and sleepers at the changed triangles are awake. Other
    /// sleepers sleep on.
    pub fn swap_ground(
        &mut self,
        remove: &[GroundHandle],
        add: &[(&GroundShape, DAffine3)],
    ) -> Result<Vec<GroundHandle>> {
        for (index, &handle) in remove.iter().enumerate() {
            if !self.ground.contains(handle.0) || remove[..index].contains(&handle) {
                return Err(Error::StaleGround(handle));
            }
        }
        let poses = add.iter().map(|&(_, pose)| rigid("world_from_local", pose));
        let poses = poses.collect::<Result<Vec<_>>>()?;
        self.flush();

        // Held to the end, so that the last reference to a mesh is never rapier's.
        let removed: Vec<Tile> =
            self.ground.tiles.extract_if(.., |tile| remove.contains(&tile.handle)).collect();
        let kept = self.ground.tiles.len();
        for (&(shape, _), pose) in add.iter().zip(poses) {
            let collider = ColliderBuilder::new(shape.shared()).friction(1.0).density(0.0);
            let handle = GroundHandle(self.rapier.colliders.insert(collider));
            let tile = Tile::new(handle, shape.clone(), pose);
            self.rapier.colliders[handle.0].set_position(tile.pose());
            self.ground.tiles.push(tile);
        }
        // Last, because rapier leaks a collider's pairs if its slot is reused in the same update.
        for tile in &removed {
            self.rapier.remove_collider(tile.handle.0);
        }
        let added = &self.ground.tiles[kept..];
        let handles = added.iter().map(|tile| tile.handle).collect();

        let mut disturbed = Vec::new();
        for (_, collider) in self.rapier.colliders.iter() {
            if let Some(parent) = collider.parent()
                && self.rapier.bodies[parent].is_sleeping()
            {
                let bounds = collider.compute_aabb().loosened(WAKE_MARGIN);
                if removed.iter().chain(added).any(|tile| tile.reaches(&bounds)) {
                    disturbed.push(parent);
                }
            }
        }
        self.resettle_all();
        for handle in disturbed {
            self.rapier.wake_up(handle, true);
        }
        self.flush_quietly();
        Ok(handles)
    }

    /// How many meshes the world holds.
    pub fn ground_count(&self) -> usize {
        self.ground.tiles.len()
    }
}
