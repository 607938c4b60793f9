//! The shadow maps of Bevy's directional lights.

use bevy::pbr::{LightEntity, ViewLightEntities, ViewShadowBindings};
use bevy::prelude::*;
use bevy::render::sync_world::MainEntity;
use bevy::render::view::ExtractedView;
use particles::{DepthDirection, Shadow};

use crate::sync::SharedPlayer;

/// A camera's cascades take the layers of one map, in the order of its light views.
pub(crate) fn gather(
    player: If<Res<SharedPlayer>>,
    cameras: Query<(MainEntity, &ViewLightEntities, &ViewShadowBindings)>,
    light_views: Query<(&LightEntity, &ExtractedView)>,
) {
    let lighting = &mut player.lock().lighting;
    for (camera, lights, maps) in cameras {
        let Some(shadows) = lighting.shadows_mut(camera) else { continue };
        let views = lights.lights.iter().filter_map(|&light| light_views.get(light).ok());
        let cascades = views.filter(|it| matches!(it.0, LightEntity::Directional { .. }));
        for (layer, (_, view)) in (0..).zip(cascades) {
            let light = view.retained_view_entity.main_entity.id();
            let shadow = shadows.entry(light).or_insert_with(|| {
                let map = &maps.directional_light_depth_texture;
                let mut shadow = Shadow::new(map, DepthDirection::Reversed, []);
                shadow.first_layer = layer;
                shadow
            });
            shadow.cascades.extend(view.clip_from_world);
        }
    }
}
