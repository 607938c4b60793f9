//! Terrain and renderer: the sky is that of the camera's place on Earth.

use geo_terrain::{GeoFrame, Geodetic};
use glam::Vec3;
use render_deferred::Environment;

/// Ground that is still coarse can lie deeper than any on Earth, and than the sky allows.
const LOWEST_ALTITUDE: f32 = -12_000.0;

/// Sets the altitude and the vertical for an eye in world space, and returns where that is.
pub fn place_sky(environment: &mut Environment, frame: &GeoFrame, eye: Vec3) -> Geodetic {
    let place = frame.to_geodetic(eye);
    environment.altitude = (place.height as f32).max(LOWEST_ALTITUDE);
    environment.up = frame.up_at(eye);
    place
}
