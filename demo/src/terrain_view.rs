//! Renderer and terrain: a camera says how fine the ground must be.

use geo_terrain::{GeoFrame, View};
use glam::Vec3;
use render_deferred::Camera;

/// What a camera sees in a picture of this size.
pub fn terrain_view(frame: &GeoFrame, camera: &Camera, size: [u32; 2]) -> View {
    let (eye, forward, up) =
        (camera.position, camera.rotation * Vec3::NEG_Z, camera.rotation * Vec3::Y);
    match camera.orthographic {
        Some(orthographic) => {
            View::orthographic(frame, eye, forward, up, orthographic.height, size)
        }
        None => View::new(frame, eye, forward, up, camera.fov_y, size),
    }
}
