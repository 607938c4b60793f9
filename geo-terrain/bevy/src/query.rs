//! Asking about the ground from a system.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use geo_terrain::{GeoFrame, Ground, RayHit};

use crate::{GeoOrigin, TerrainScene};

/// The ground as it is drawn, of all terrains together. Where none has loaded, there is no answer.
#[derive(SystemParam)]
pub struct Terrain<'w, 's> {
    origin: Option<Res<'w, GeoOrigin>>,
    scenes: Query<'w, 's, &'static TerrainScene>,
}

impl Terrain<'_, '_> {
    /// It converts between the world's coordinates and places on the Earth.
    pub fn frame(&self) -> Option<GeoFrame> {
        self.origin.as_ref().map(|origin| origin.frame())
    }

    /// At a longitude and latitude.
    pub fn height_at(&self, lon: f64, lat: f64) -> Option<Ground> {
        let grounds = self.scenes.iter().filter_map(|scene| scene.height_at(lon, lat));
        grounds.max_by(|a, b| a.ellipsoidal_height.total_cmp(&b.ellipsoidal_height))
    }

    /// The world's Y of the ground over or under a position.
    pub fn ground_y(&self, position: Vec3) -> Option<f32> {
        let frame = self.frame()?;
        self.scenes
            .iter()
            .filter_map(|scene| scene.ground_y(&frame, position.x, position.z))
            .reduce(f32::max)
    }

    /// Where a ray first meets the ground from above.
    pub fn cast_ray(&self, ray: Ray3d, max_distance: f32) -> Option<RayHit> {
        let frame = self.frame()?;
        let hits = self
            .scenes
            .iter()
            .filter_map(|it| it.cast_ray(&frame, ray.origin, *ray.direction, max_distance));
        hits.min_by(|a, b| a.distance.total_cmp(&b.distance))
    }

    /// The line that must be shown wherever the ground is.
    pub fn credit(&self) -> String {
        Vec::from_iter(self.scenes.iter().map(TerrainScene::credit)).join(" · ")
    }
}
