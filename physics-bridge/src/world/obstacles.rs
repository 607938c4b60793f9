//! Rocks and trunks by the thousand, of which only those near a body are colliders.

use std::collections::{BTreeMap, BTreeSet};

use glam::{DAffine3, Vec3};
use rapier3d::math::Pose;
use rapier3d::parry::bounding_volume::{Aabb, BoundingVolume};
use rapier3d::parry::partitioning::{Bvh, BvhBuildStrategy};
use rapier3d::parry::query::{self, ShapeCastOptions};
use rapier3d::parry::shape::Ball;
use rapier3d::prelude::{ColliderBuilder, ColliderHandle};

use super::PhysicsWorld;
use crate::Volume;
use crate::body::reach;
use crate::error::{Error, Result, is_usable, rigid};
use crate::ground::rounded_pose;
use crate::limits::{self, MAX_MESHES, MAX_OBSTACLES};
use crate::world_id::WorldId;

/// An obstacle becomes a collider this many metres, and two steps' travel, from a body.
const MARGIN: f32 = 2.0;
/// It stays one until it is this much further off.
const HYSTERESIS: f32 = 2.0;

/// A group of obstacles in the world that has it. It goes stale when the group is removed, and any other world refuses it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ObstaclesHandle {
    slot: u32,
    serial: u64,
    world: WorldId,
}

struct Group {
    handle: ObstaclesHandle,
    volumes: Vec<Volume>,
    tree: Bvh,
    world_from_local: DAffine3,
    pose: Pose,
}

#[derive(Default)]
pub(super) struct Obstacles {
    /// By slot, which is also the leaf in `tree`.
    groups: Vec<Option<Group>>,
    free: Vec<u32>,
    tree: Bvh,
    added: u64,
    /// By slot and index.
    colliders: BTreeMap<(u32, u32), ColliderHandle>,
}

impl Obstacles {
    /// The slot and the index of each whose box may meet one in the world.
    fn within(&self, bounds: Aabb) -> impl Iterator<Item = (u32, u32)> {
        let slots = self.tree.leaves(move |node| node.aabb().intersects(&bounds));
        slots.filter_map(|slot| self.groups[slot as usize].as_ref()).flat_map(move |group| {
            let local = bounds.transform_by(&group.pose.inverse());
            let indices = group.tree.leaves(move |node| node.aabb().intersects(&local));
            indices.map(|index| (group.handle.slot, index))
        })
    }

    fn in_world(&self, (slot, index): (u32, u32)) -> Option<Volume> {
        let group = self.groups[slot as usize].as_ref()?;
        let Volume { pose, shape } = &group.volumes[index as usize];
        Some(Volume::new(group.pose * *pose, shape.clone()))
    }

    pub fn rebase(&mut self, new_from_old: DAffine3) {
        self.tree = Bvh::new();
        for group in self.groups.iter_mut().flatten() {
            group.world_from_local = new_from_old * group.world_from_local;
            group.pose = rounded_pose(group.world_from_local);
            group.enter(&mut self.tree);
        }
    }
}

impl Group {
    fn enter(&self, tree: &mut Bvh) {
        if !self.volumes.is_empty() {
            tree.insert(self.tree.root_aabb().transform_by(&self.pose), self.handle.slot);
        }
    }
}

impl PhysicsWorld {
    /// Adds fixed things, such as the rocks and trunks on one tile, at a rigid pose. Each is a collider only while a
    /// body is within a few metres of it, so a forest costs a step next to nothing.
    pub fn add_obstacles(
        &mut self,
        volumes: Vec<Volume>,
        world_from_local: DAffine3,
    ) -> Result<ObstaclesHandle> {
        let obstacles = &mut self.obstacles;
        limits::count("obstacles in a group", volumes.len(), MAX_OBSTACLES)?;
        let groups = obstacles.groups.len() - obstacles.free.len();
        limits::count("groups of obstacles in a world", groups + 1, MAX_MESHES)?;
        let world_from_local = rigid("world_from_local", world_from_local)?;
        let boxes = volumes.iter().map(Volume::bounds).collect::<Result<Vec<_>>>()?;
        let slot = obstacles.free.pop().unwrap_or_else(|| {
            obstacles.groups.push(None);
            groups as u32
        });
        obstacles.added += 1;
        let handle = ObstaclesHandle { slot, serial: obstacles.added, world: self.id };
        let (tree, pose) =
            (Bvh::from_leaves(BvhBuildStrategy::Binned, &boxes), rounded_pose(world_from_local));
        let group = Group { handle, volumes, tree, world_from_local, pose };
        group.enter(&mut obstacles.tree);
        obstacles.groups[slot as usize] = Some(group);
        Ok(handle)
    }

    /// Removes a group with its colliders.
    pub fn remove_obstacles(&mut self, handle: ObstaclesHandle) -> Result<()> {
        let (obstacles, slot) = (&mut self.obstacles, handle.slot);
        let group = obstacles
            .groups
            .get_mut(slot as usize)
            .and_then(|it| it.take_if(|it| it.handle == handle));
        if !group.ok_or(Error::StaleObstacles(handle))?.volumes.is_empty() {
            obstacles.tree.remove(slot);
        }
        obstacles.free.push(slot);
        let own: Vec<_> =
            obstacles.colliders.extract_if((slot, 0)..=(slot, u32::MAX), |_, _| true).collect();
        own.into_iter().for_each(|(_, collider)| self.remove_scenery(collider));
        Ok(())
    }

    /// The group and the index of the obstacle that a collider stands for, as in a [`Touched::Collider`](crate::Touched::Collider).
    pub fn obstacle_of(&self, collider: ColliderHandle) -> Option<(ObstaclesHandle, usize)> {
        let key = self.rapier.colliders.get(collider)?.user_data;
        let (slot, index) = ((key >> 32) as u32, key as u32);
        self.obstacles.colliders.get(&(slot, index)).filter(|&&own| own == collider)?;
        Some((self.obstacles.groups[slot as usize].as_ref()?.handle, index as usize))
    }

    /// How far a sphere can go along a direction before it meets an obstacle, near a body or not.
    pub fn sweep_obstacles(
        &self,
        center: Vec3,
        radius: f32,
        direction: Vec3,
        max_distance: f32,
    ) -> Option<f32> {
        let direction = direction.try_normalize()?;
        let end = center + direction * max_distance;
        if !(is_usable(center) && is_usable(end) && radius >= 0.0 && max_distance >= 0.0) {
            return None;
        }
        let (start, ball) = (Pose::from_translation(center), Ball::new(radius));
        let options = ShapeCastOptions::with_max_time_of_impact(max_distance);
        let near =
            self.obstacles.within(Aabb::new(center.min(end), center.max(end)).loosened(radius));
        let hits = near.filter_map(|key| {
            let Volume { pose, shape } = self.obstacles.in_world(key)?;
            query::cast_shapes(&start, direction, &ball, &pose, Vec3::ZERO, &*shape, options)
                .ok()?
        });
        hits.map(|hit| hit.time_of_impact).reduce(f32::min)
    }

    /// Makes colliders of the obstacles that a body is coming to, and removes those left behind.
    pub(super) fn tend_obstacles(&mut self) {
        if self.obstacles.tree.is_empty() {
            return;
        }
        let (obstacles, mut wanted) = (&self.obstacles, BTreeSet::new());
        for (handle, rigid) in self.rapier.bodies.iter() {
            if rigid.is_dynamic() || self.bodies.contains_key(&self.handle(handle)) {
                let (at, room) = (rigid.translation(), reach(&self.rapier, handle) + MARGIN);
                let ahead = at + rigid.linvel() * 2.0 * self.dt;
                let near = Aabb::new(at.min(ahead), at.max(ahead)).loosened(room);
                let kept = obstacles.within(near.loosened(HYSTERESIS));
                wanted.extend(kept.filter(|key| obstacles.colliders.contains_key(key)));
                wanted.extend(obstacles.within(near));
            }
        }
        for &key @ (slot, index) in &wanted {
            if !self.obstacles.colliders.contains_key(&key)
                && let Some(Volume { pose, shape }) = self.obstacles.in_world(key)
            {
                let collider = ColliderBuilder::new(shape).position(pose);
                let collider = self
                    .insert_scenery(collider.user_data(u128::from(slot) << 32 | u128::from(index)));
                self.obstacles.colliders.insert(key, collider);
            }
        }
        let left: Vec<_> =
            self.obstacles.colliders.extract_if(.., |key, _| !wanted.contains(key)).collect();
        left.into_iter().for_each(|(_, collider)| self.remove_scenery(collider));
    }
}
