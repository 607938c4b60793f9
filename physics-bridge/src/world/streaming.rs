//! Ground arriving and leaving.

use std::collections::HashSet;

use glam::DAffine3;
use rapier3d::parry::bounding_volume::BoundingVolume;
use rapier3d::parry::partitioning::BvhNode;
use rapier3d::prelude::{Collider, ColliderBuilder, RigidBodyHandle};

use super::PhysicsWorld;
use crate::body::Linkage;
use crate::error::{Error, Result, rigid};
use crate::ground::Tile;
use crate::limits::{self, MAX_MESHES};
use crate::solver::Hooks;
use crate::{BodyHandle, GroundHandle, GroundShape};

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
        let count = self.ground.len().saturating_sub(remove.len()) + add.len();
        limits::count("ground meshes in a world", count, MAX_MESHES)?;
        let mut named = HashSet::new();
        for &handle in remove {
            if handle.1 != self.id {
                return Err(Error::ForeignGround(handle));
            }
            if !self.ground.contains(handle.0) || !named.insert(handle) {
                return Err(Error::StaleGround(handle));
            }
        }
        let poses = add.iter().map(|&(_, pose)| rigid("world_from_local", pose));
        let poses = poses.collect::<Result<Vec<_>>>()?;
        // What the host disturbed has to wake before what the ground's going wakes is undone.
        if self.changes.by_host && !remove.is_empty() && self.take_spare_update() {
            self.flush();
        }

        // Held to the end, so that the last reference to a mesh is never rapier's.
        let removed: Vec<_> = remove.iter().filter_map(|&old| self.ground.remove(old)).collect();
        let (mut handles, mut affected) = (Vec::with_capacity(add.len()), Vec::new());
        for (&(shape, _), pose) in add.iter().zip(poses) {
            let collider = ColliderBuilder::new(shape.shared()).friction(1.0).density(0.0);
            let collider = self.rapier.colliders.insert(collider.active_hooks(Hooks::ACTIVE));
            let tile = Tile::new(GroundHandle(collider, self.id), shape.clone(), pose);
            self.rapier.colliders[collider].set_position(tile.pose());
            self.note_inserted(collider);
            self.publish_collider(collider);
            self.plan.add_mesh(shape);
            self.disturb(&tile, &mut affected);
            handles.push(tile.handle);
            self.ground.insert(tile);
        }
        // Last, since a collider that takes a freed slot costs rapier two more updates.
        for tile in &removed {
            self.remove_scenery(tile.handle.0);
            self.plan.remove_mesh(&tile.shape);
            self.disturb(tile, &mut affected);
            self.changes.ground_left = true;
        }
        affected.sort_unstable();
        affected.dedup();
        self.resettle(&affected);
        Ok(handles)
    }

    /// Wakes the sleepers at the triangles of a tile that came or went, and lists the bodies that
    /// are over or under it, or that such a body could lift.
    fn disturb(&mut self, tile: &Tile, affected: &mut Vec<BodyHandle>) {
        let bounds = tile.bounds().loosened(WAKE_MARGIN + 2.0 * self.largest_reach);
        let across: [_; 2] = self.up().any_orthonormal_pair().into();
        let in_column = |node: &BvhNode| {
            let offset = node.center() - bounds.center();
            let half = node.aabb().half_extents() + bounds.half_extents();
            across.iter().all(|axis| offset.dot(*axis).abs() <= half.dot(axis.abs()))
        };
        let rapier = &self.rapier;
        let slots = rapier.query_pipeline().bvh.leaves(in_column);
        let colliders = slots.filter_map(|slot| Some(rapier.colliders.get_unknown_gen(slot)?.0));
        let is_at_tile = |c: &Collider| tile.reaches(&c.compute_aabb().loosened(WAKE_MARGIN));
        let mut sleepers: Vec<RigidBodyHandle> = Vec::new();
        for (collider, body) in colliders.filter_map(|c| Some((c, c.parent()?))) {
            if rapier.bodies[body].is_sleeping() && is_at_tile(collider) {
                sleepers.push(body);
            }
            let handle = self.handle(body);
            if self.bodies.contains_key(&handle)
                || Linkage::of(rapier, body) != Linkage::Free && rapier.bodies[body].is_dynamic()
            {
                affected.push(handle);
            }
        }
        for body in sleepers {
            self.rapier.wake_up(body, true);
        }
    }

    /// How many meshes the world holds.
    pub fn ground_count(&self) -> usize {
        self.ground.len()
    }
}
