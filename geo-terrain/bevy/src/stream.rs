//! Telling each scene what the cameras see, and where colliders are wanted.

use bevy::camera::visibility::RenderLayers;
use bevy::prelude::*;
use geo_terrain::{GeoFrame, PointOfInterest, View};

use crate::{ColliderArea, GeoOrigin, TerrainScene, TerrainStatus};

/// Marks a 3D camera for which no detail is loaded. It still shows the ground that there is.
#[derive(Component, Reflect, Clone, Copy, Debug, Default)]
#[reflect(Component, Default, Debug, Clone)]
pub struct IgnoresTerrain;

type Cameras<'w, 's> = Query<
    'w,
    's,
    (Entity, &'static Camera, &'static GlobalTransform, Option<&'static RenderLayers>),
    (With<Camera3d>, Without<IgnoresTerrain>),
>;

pub(crate) fn update(
    origin: If<Res<GeoOrigin>>,
    mut terrains: Query<(&mut TerrainScene, &mut TerrainStatus, Option<&RenderLayers>)>,
    cameras: Cameras,
    areas: Query<(&ColliderArea, &GlobalTransform)>,
    mut last_refusal: Local<String>,
) {
    let frame = origin.frame();
    let point = |(area, place): (&ColliderArea, &GlobalTransform)| {
        PointOfInterest::new(frame.to_geodetic(place.translation()), area.radius.into())
    };
    let points = Vec::from_iter(areas.iter().map(point));
    for (terrain, mut status, layers) in &mut terrains {
        let TerrainScene { scene, sources, logged } = terrain.into_inner();
        let watching = cameras.iter().sort::<Entity>().filter(|&(_, camera, _, seen)| {
            camera.is_active && seen.unwrap_or_default().intersects(layers.unwrap_or_default())
        });
        let views = Vec::from_iter(
            watching.filter_map(|(_, camera, place, _)| view(&frame, camera, place)),
        );
        scene.update_views(&views, &points);

        if let Some(refusal) =
            scene.input_error().map(ToString::to_string).filter(|it| *it != *last_refusal)
        {
            warn!("The terrain ignores a camera or a `ColliderArea`: {refusal}");
            *last_refusal = refusal;
        }
        match sources.check(scene, scene.tiles().next().is_some()) {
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
