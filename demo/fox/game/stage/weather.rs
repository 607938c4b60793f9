//! The light, the air and the look of the picture.

use glam::Vec3;
use physics_bridge::FollowCamera;
use render_deferred::{Light, Scene, TimeOfDay};

use super::super::world::World;

/// Sets what is the same in every frame.
pub fn set(scene: &mut Scene) {
    let environment = &mut scene.environment;
    (environment.wetness, environment.rain, environment.clouds) = (1.0, 1.0, 0.5);
    (environment.stars, environment.moon_phase) = (2.3, 1.0);
    // So low a moon is reddened by the air, which takes this back to a pale blue.
    environment.moon.illuminance = Vec3::new(0.085, 0.15, 0.36);
    // Rain and cloud scatter light into the shadows.
    (environment.moon.fill, environment.sun.fill) = (0.75, 0.45);
    environment.glow = Vec3::new(0.001, 0.0018, 0.004);
    // Mist fills the depths, so that each ridge stands dark against the next, and clears the rim.
    (environment.fog.density, environment.fog.falloff) = (3.6e-4, 340.0);
    scene.look.contrast = 1.48;
    scene.ground = super::desert::ground();
}

/// Sets what follows the camera. `hours` is the local solar time.
pub fn follow(scene: &mut Scene, world: &World, hours: Option<f32>) {
    let eye = demo::place_sky(&mut scene.environment, &world.land.frame, world.camera.eye());
    // The moon is wherever the opening view is best: clear of the ball, and nearly behind the fox,
    // so that its dark legs and its ripples stand in the glitter on the ground.
    let moon =
        world.cast.as_ref().map_or(0.0, |cast| cast.view(cast.outward).yaw + 11.0 * cast.side);
    let mut time = TimeOfDay::new(TimeOfDay::DUSK_HOURS, eye.lat as f32).with_moon_at(moon, 7.5);
    time.hours = hours.unwrap_or(time.hours);
    let environment = &mut scene.environment;
    environment.set_time_of_day(&time);
    let above_target = world.camera.eye().y - world.camera.target().y;
    environment.fog.altitude = environment.altitude - above_target - 1000.0;
    scene.lights.clear();
    scene.lights.push(subject_light(&world.camera));
}

/// Adapts the frame's light and fog to the drops.
pub fn light_rain(mut view: particles::View) -> particles::View {
    // A drop is a lens on the whole sky, so it has less colour than any one light.
    let pale = |light: Vec3| light.lerp(Vec3::splat(light.element_sum() / 3.0), 0.45);
    (view.light_color, view.ambient) = (pale(view.light_color), pale(view.ambient) * 1.5);
    // Streaks fade out within some metres. A million of them would hide the canyon, and the
    // renderer's fog already stands for the far ones.
    view.fog_density += 0.13;
    view
}

/// A faint light from above the viewer, or the moon would leave the fox a silhouette, and its legs
/// lost on dark ground. Daylight drowns it.
fn subject_light(camera: &FollowCamera) -> Light {
    let back = (camera.eye() - camera.target()).normalize_or(Vec3::Z);
    let way = back * 4.0 + Vec3::Y * 3.5;
    let light = Light::point(camera.subject() + way, Vec3::new(3.5, 4.0, 5.4), 14.0);
    light.spot(Vec3::Y * 0.9 - way, 0.25, 0.68)
}
