//! Telling each scene what the cameras see, and where colliders are wanted.

use bevy::camera::visibility::RenderLayers;
use bevy::prelude::*;
use geo_terrain::{GeoFrame, PointOfInterest, View};

use crate::place::Whereabouts;
use crate::{ColliderArea, GeoOrigin, TerrainScene, TerrainStatus};

/// Marks a 3D camera for which no detail is loaded. It still shows the ground that there is.
#[derive(Component, Reflect, Clone, Copy, Debug, Default)]
#[reflect(Component, Default, Debug, Clone)]
pub struct IgnoresTerrain;

type Cameras<'w, 's> = Query<
    'w,
    's,
    (Entity, &'static Camera, Option<&'static RenderLayers>),
    (With<Camera3d>, Without<IgnoresTerrain>),
>;

pub(crate) fn update(
    origin: If<Res<GeoOrigin>>,
    mut terrains: Query<(&mut TerrainScene, &mut TerrainStatus, Option<&RenderLayers>)>,
    cameras: Cameras,
    areas: Query<(Entity, &ColliderArea)>,
    whereabouts: Whereabouts,
) {
    let frame = origin.frame();
    let points = Vec::from_iter(areas.iter().filter_map(|(entity, area)| {
        let place = frame.to_geodetic(whereabouts.of(entity)?.translation());
        Some(PointOfInterest::new(place, area.radius.into()))
    }));
    for (terrain, mut status, layers) in &mut terrains {
        let TerrainScene { scene, sources, logged, views } = terrain.into_inner();
        let watching = cameras.iter().sort::<Entity>().filter(|&(_, camera, seen)| {
            camera.is_active && seen.unwrap_or_default().intersects(layers.unwrap_or_default())
        });
        let present = Vec::from_iter(
            watching
                .filter_map(|(entity, camera, _)| view(&frame, camera, &whereabouts.of(entity)?)),
        );
        // The ground outlasts a cut or a pause menu.
        if !present.is_empty() {
            *views = present;
        }
        let was_refusing = scene.input_error().is_some();
        scene.update_views(views, &points);

        if let Some(refusal) = scene.input_error().filter(|_| !was_refusing) {
            warn!("The terrain ignores a camera or a `ColliderArea`: {refusal}");
        }
        let has_ground = scene.tiles().next().is_some();
        let lasting = scene.error().or(scene.last_fault().filter(|_| scene.is_idle()));
        let outcome = lasting.filter(|_| !has_ground).cloned().map_or(Ok(()), Err);
        match outcome.and(sources.check(scene, has_ground)) {
            Ok(()) if scene.is_idle() => _ = status.set_if_neq(TerrainStatus::Idle),
            Ok(()) => _ = status.set_if_neq(TerrainStatus::Streaming),
            Err(error) => TerrainStatus::fail(&mut status, &error),
        }
        let notices = sources.notices();
        notices[std::mem::replace(logged, notices.len())..]
            .iter()
            .for_each(|notice| warn!("{notice}"));
    }
}

/// From the camera's matrix, which a custom projection has too.
fn view(frame: &GeoFrame, camera: &Camera, place: &GlobalTransform) -> Option<View> {
    let (size, lens) = (camera.physical_viewport_size()?.into(), camera.clip_from_view());
    let (eye, forward, up) = (place.translation(), place.forward().into(), place.up().into());
    let half_height = lens.y_axis.y.abs().recip();
    Some(match lens.z_axis.w == 0.0 {
        true => View::orthographic(frame, eye, forward, up, 2.0 * half_height, size),
        false => View::new(frame, eye, forward, up, 2.0 * half_height.atan(), size),
    })
}
