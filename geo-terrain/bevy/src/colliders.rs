//! Collision meshes, as messages for whatever does the physics.

use std::sync::Arc;

use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;
use geo_terrain::{MeshId, ProposalId, TileMesh};

use crate::tiles::placement;
use crate::{GeoOrigin, GeoTerrain, TerrainScene};

/// Asks for the finest ground around an entity, with collision meshes, whatever the cameras see.
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq)]
#[reflect(Component, Default, Debug, Clone)]
#[require(Transform)]
pub struct ColliderArea {
    /// Metres, at most 5,000.
    pub radius: f32,
}

impl Default for ColliderArea {
    fn default() -> Self {
        Self { radius: 100.0 }
    }
}

/// The triangles of one tile, which are those that are drawn.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TileCollider {
    /// Build the collider from its `surface_positions` and `surface_triangles`, and know it by its `id`.
    pub mesh: Arc<TileMesh>,
    /// Where it stands, until the origin next shifts.
    pub transform: Transform,
}

/// Colliders that go and come together.
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct CollidersChanged {
    /// The entity with the [`GeoTerrain`].
    pub terrain: Entity,
    /// The ids of the meshes that go.
    pub removed: Vec<MeshId>,
    /// Those that come.
    pub added: Vec<TileCollider>,
    /// If the terrain [waits for colliders](GeoTerrain::waits_for_colliders), what to give to the `accept` of its
    /// [`TerrainScene`] when they are swapped. Otherwise the ground has changed already.
    pub proposal: Option<ProposalId>,
}

pub(crate) fn announce(
    origin: If<Res<GeoOrigin>>,
    mut terrains: Query<(Entity, &GeoTerrain, &mut TerrainScene)>,
    mut changes: MessageWriter<CollidersChanged>,
    mut announced: Local<EntityHashMap<ProposalId>>,
) {
    let earlier = std::mem::take(&mut *announced);
    for (terrain, settings, mut scene) in &mut terrains {
        let Some(proposal) = scene.proposal() else { continue };
        let id = proposal.id;
        if earlier.get(&terrain) != Some(&id) {
            let collider = |mesh: &Arc<TileMesh>| TileCollider {
                mesh: mesh.clone(),
                transform: placement(mesh, &origin.frame()),
            };
            let (removed, added) =
                (proposal.remove.clone(), proposal.add.iter().map(collider).collect());
            changes.write(CollidersChanged {
                terrain,
                removed,
                added,
                proposal: settings.waits_for_colliders.then_some(id),
            });
        }
        if settings.waits_for_colliders {
            announced.insert(terrain, id);
        } else {
            scene.accept(id);
        }
    }
}

pub(crate) fn withdraw(
    removal: On<Remove<TerrainScene>>,
    scenes: Query<&TerrainScene>,
    mut changes: MessageWriter<CollidersChanged>,
) {
    let colliders = scenes.get(removal.entity).into_iter().flat_map(|scene| scene.colliders());
    let removed = Vec::from_iter(colliders.map(|mesh| mesh.id()));
    if !removed.is_empty() {
        changes.write(CollidersChanged {
            terrain: removal.entity,
            removed,
            added: Vec::new(),
            proposal: None,
        });
    }
}
