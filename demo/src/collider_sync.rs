//! Terrain and physics: the tiles around the points of interest become colliders.
//!
//! The terrain proposes a change of ground, workers build its shapes, and then the colliders and
//! the drawn tiles change in the same frame, so bodies always stand on what is drawn.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::{Context, Result};
use geo_terrain::{Aabb, GeoFrame, GeoScene, MeshId, ProposalId, TileMesh};
use glam::{Vec3, Vec3Swizzles};
use physics_bridge::{
    GroundBuilder, GroundHandle, GroundMesh, GroundShape, ObstaclesHandle, PendingGround,
    PhysicsWorld,
};

use crate::Species;

/// The proposal whose shapes are being built, in the order of its tiles.
struct Building {
    proposal: ProposalId,
    built: Vec<GroundShape>,
    /// Last first.
    pending: Vec<PendingGround>,
}

/// The ground that one sync changed.
#[derive(Default, Debug)]
pub struct Change {
    boxes: Vec<Aabb>,
}

impl Change {
    /// Whether any collider came or went.
    pub fn any(&self) -> bool {
        !self.boxes.is_empty()
    }

    /// Whether one did within `radius` of `point`, measured horizontally.
    pub fn near(&self, point: Vec3, radius: f32) -> bool {
        self.boxes.iter().any(|b| point.clamp(b.min, b.max).xz().distance(point.xz()) <= radius)
    }
}

/// Keeps a physics world's ground equal to a scene's colliders.
pub struct ColliderSync {
    builder: GroundBuilder,
    building: Option<Building>,
    live: HashMap<MeshId, (GroundHandle, Arc<TileMesh>)>,
    /// Those with a collider become obstacles, which come and go with their tiles.
    pub species: Vec<Species>,
    obstacles: HashMap<MeshId, ObstaclesHandle>,
}

impl ColliderSync {
    /// Starts the workers that build shapes.
    pub fn new() -> Result<Self> {
        let threads = std::thread::available_parallelism().map_or(1, |n| (n.get() / 2).clamp(1, 4));
        Ok(Self {
            builder: GroundBuilder::new(threads)?,
            building: None,
            live: HashMap::new(),
            species: Vec::new(),
            obstacles: HashMap::new(),
        })
    }

    /// Never waits: a proposal is accepted in the first frame in which all its shapes are ready.
    pub fn sync(
        &mut self,
        scene: &mut GeoScene,
        frame: &GeoFrame,
        physics: &mut PhysicsWorld,
    ) -> Result<Change> {
        let mut change = Change::default();
        let building = self.building.take();
        let Some(proposal) = scene.proposal() else { return Ok(change) };
        let mut building = building.filter(|b| b.proposal == proposal.id).unwrap_or_else(|| {
            let mut pending: Vec<_> =
                proposal.add.iter().map(|mesh| self.build(mesh.clone())).collect();
            pending.reverse();
            Building { proposal: proposal.id, built: Vec::new(), pending }
        });
        while let Some(shape) = building.pending.last_mut().and_then(PendingGround::poll) {
            building.built.push(shape.context("cannot make a collider from a tile")?);
            building.pending.pop();
            // A page has no threads, so there the poll has built the shape, and one is enough for a frame.
            if cfg!(target_family = "wasm") {
                break;
            }
        }
        if !building.pending.is_empty() {
            self.building = Some(building);
            return Ok(change);
        }

        let (old, gone): (Vec<_>, Vec<_>) =
            proposal.remove.iter().filter_map(|id| self.live.remove(id)).unzip();
        let poses = proposal.add.iter().map(|mesh| mesh.placement(frame).into());
        let new: Vec<_> = building.built.iter().zip(poses).collect();
        for (handle, mesh) in physics.swap_ground(&old, &new)?.into_iter().zip(&proposal.add) {
            self.live.insert(mesh.id(), (handle, mesh.clone()));
        }
        for obstacles in proposal.remove.iter().filter_map(|id| self.obstacles.remove(id)) {
            physics.remove_obstacles(obstacles)?;
        }
        for mesh in &proposal.add {
            let solid = self
                .species
                .iter()
                .enumerate()
                .filter_map(|(rule, it)| Some((it.on(mesh, rule), it.collider?)));
            let volumes: Vec<_> = solid
                .flat_map(|(instances, collider)| instances.map(move |it| collider(&it)))
                .collect();
            if !volumes.is_empty() {
                self.obstacles.insert(
                    mesh.id(),
                    physics.add_obstacles(volumes, mesh.placement(frame).into())?,
                );
            }
        }
        change.boxes.extend(gone.iter().chain(&proposal.add).map(|mesh| mesh.world_bounds(frame)));
        scene.accept(building.proposal);
        Ok(change)
    }

    fn build(&self, mesh: Arc<TileMesh>) -> PendingGround {
        self.builder.build(move || {
            let vertices = mesh.surface_positions().iter().copied().map(Vec3::from).collect();
            GroundMesh::new(vertices, mesh.surface_triangles().to_vec())
        })
    }
}

#[cfg(test)]
mod tests {
    use glam::vec3;

    use super::*;

    #[test]
    fn a_distant_change_is_a_change_but_not_a_near_one() {
        let tile = Aabb { min: vec3(100.0, -900.0, 0.0), max: vec3(300.0, -800.0, 200.0) };
        let change = Change { boxes: vec![tile] };
        assert!(change.any() && !Change::default().any());
        assert!(!change.near(Vec3::ZERO, 60.0));
        assert!(change.near(vec3(50.0, 0.0, 0.0), 60.0), "height does not count");
    }
}
