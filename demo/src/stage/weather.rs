//! The light, the air and the look of the picture.

use render_deferred::{Scene, TimeOfDay};

use crate::world::{Cast, World};

/// Sets everything in `scene` but its draws and camera. `hours` is the local solar time.
pub fn dress(scene: &mut Scene, world: &World, hours: Option<f32>) {
    let eye = world.frame.to_geodetic(world.camera.eye);
    let outward = world.cast.as_ref().map_or(0.0, |cast| cast.outward);
    // The moon is wherever the opening view is best: over the canyon, to the right of the ball.
    let moon = Cast::opening_view(outward).yaw + 14.0;
    let mut time = TimeOfDay::new(TimeOfDay::DUSK_HOURS, eye.lat as f32).with_moon_at(moon, 12.0);
    time.hours = hours.unwrap_or(time.hours);
    let environment = &mut scene.environment;
    environment.altitude = eye.height as f32;
    environment.up = world.frame.up_at(world.camera.eye);
    environment.set_time_of_day(&time);
    environment.wetness = 1.0;
    environment.rain = 1.0;
    environment.clouds = 0.5;
    (environment.fog.density, environment.fog.altitude) = (2e-4, 1000.0);
}
