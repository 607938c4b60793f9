//! Which camera draws which emitters, and whose depth they meet.

use bevy::camera::visibility::RenderLayers;
use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;

use crate::sync::Player;

/// Marks the camera whose depth every `depth_collision` meets. Without one, it is a camera that draws such an
/// effect: a 3D one before a 2D one, and then the one whose `order` is nearest to 0.
#[derive(Component, Reflect, Clone, Copy, Debug, Default)]
#[reflect(Component, Default, Debug, Clone)]
pub struct CollisionCamera;

/// Cameras go by their entities in the main world.
#[derive(Default)]
pub(crate) struct Audience {
    groups: EntityHashMap<u32>,
    pub collision_camera: Option<Entity>,
}

impl Audience {
    pub fn groups_seen_by(&self, camera: Entity) -> u32 {
        self.groups.get(&camera).copied().unwrap_or(0)
    }
}

type CameraParts<'a> =
    (Entity, &'a Camera, Option<&'a RenderLayers>, Has<Camera3d>, Has<CollisionCamera>);

pub(crate) fn gather(InMut(player): InMut<Player>, cameras: Query<CameraParts>) {
    let Player { library, audience, .. } = player;
    let seen_by = |layers: Option<&_>| library.groups_seen_by(layers.unwrap_or_default());
    let active = || cameras.iter().filter(|camera| camera.1.is_active);
    // A 2D camera over a 3D one is a HUD. It would show the world's effects again, a metre to a pixel.
    let in_3d = active().filter(|camera| camera.3).fold(0, |all, camera| all | seen_by(camera.2));
    audience.groups = EntityHashMap::from_iter(active().map(|(entity, _, layers, is_3d, _)| {
        (entity, seen_by(layers) & if is_3d { u32::MAX } else { !in_3d })
    }));

    let colliding = library.groups_that_meet_depth();
    let ranks = active().map(|(entity, camera, _, is_3d, is_marked)| {
        let is_blind = audience.groups[&entity] & colliding == 0;
        ((!is_marked, is_blind, !is_3d, camera.order.unsigned_abs()), entity)
    });
    audience.collision_camera = ranks.min().map(|rank| rank.1).filter(|_| colliding != 0);
}
