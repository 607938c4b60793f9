//! The light, the air and the look of the picture.

use glam::{Vec3, vec3};
use render_deferred::{Exposure, Scene, TimeOfDay, Weather};

use super::super::world::World;

/// The way that the wind blows. The rain's effect starts its drops along it.
const DOWNWIND: Vec3 = vec3(0.87, 0.0, 0.49);
/// The radius in metres of the gap that the storm leaves for the moon, or for a low sun.
const OPENING: f32 = 620.0;

/// Sets what is the same in every frame.
pub fn set(scene: &mut Scene) {
    let environment = &mut scene.environment;
    (environment.stars, environment.moon_phase) = (2.3, 1.0);
    // So low a moon is reddened by the air, which takes this back to a pale blue.
    environment.moon.illuminance = Vec3::new(0.075, 0.16, 0.44);
    // The cloud behind the viewer gives some of the light back.
    (environment.moon.fill, environment.sun.fill) = (0.19, 0.06);
    environment.atmosphere.iter_mut().for_each(|air| air.twilight_gain = 0.7);
    environment.glow = Vec3::new(0.001, 0.0016, 0.003);
    // Mist fills the depths, so that each ridge stands dark against the next, and clears the rim.
    environment.fog.falloff = 340.0;
    (scene.look.contrast, scene.look.night_vision) = (1.36, 0.66);
}

/// The wind of a moment.
pub fn wind(mut weather: Weather, seconds: f64) -> Vec3 {
    weather.downwind = DOWNWIND;
    weather.wind(seconds)
}

/// Sets what follows the camera and the clock. `hours` is the local solar time.
pub fn follow(
    scene: &mut Scene,
    world: &World,
    hours: Option<f32>,
    mut weather: Weather,
    seconds: f64,
) {
    let eye = demo::place_sky(&mut scene.environment, &world.land.frame, world.camera.eye());
    // The moon is wherever the opening view is best: clear of the ball, and nearly behind the fox,
    // so that its dark legs and its ripples stand in the glitter on the ground.
    let moon =
        world.cast.as_ref().map_or(0.0, |cast| cast.view(cast.outward).yaw + 11.0 * cast.side);
    let mut time = TimeOfDay::new(TimeOfDay::DUSK_HOURS, eye.lat as f32).with_moon_at(moon, 9.0);
    time.hours = hours.unwrap_or(time.hours);
    let environment = &mut scene.environment;
    environment.set_time_of_day(&time);

    let above_target = world.camera.eye().y - world.camera.target().y;
    let underfoot = environment.altitude - above_target;
    let ledge = world.cast.as_ref().map_or(underfoot, |cast| cast.ball.home.height as f32);
    weather.downwind = DOWNWIND;
    weather.apply(environment, ledge, seconds);
    let daylight = (environment.sun.direction.y / 0.1 + 1.0).clamp(0.0, 1.0);
    if let Some(deck) = &mut environment.cloud_deck {
        // A high sun does not shine through an overcast sky.
        let is_high = (environment.sun.direction.y / 0.2 - 1.0).clamp(0.0, 1.0);
        deck.opening =
            OPENING * (1.0 - is_high * (weather.storminess / Weather::FIRST_RAIN).min(1.0).powi(4));
    }
    environment.fog.altitude = underfoot - 1000.0;
    environment.fog.density = 0.4e-4 + 1.8e-4 * environment.rain;
    // With its back to the moon the meter sees no bright sky, and would make a dim day of the night.
    let moonwards = (scene.camera.rotation * Vec3::NEG_Z).dot(environment.moon.direction);
    let (night, day) = (-0.3 + 0.6 * moonwards, 0.4 - 0.7 * environment.rain);
    scene.look.exposure = Exposure::Auto { compensation: night + (day - night) * daylight };
    if let Some(water) = &mut scene.ground.water {
        // Only the sea has surf in fair weather.
        water.waves = if ledge < 500.0 { 0.9 } else { 0.45 } + 0.4 * weather.storminess;
    }
}

/// Adapts the frame's light and fog to the drops.
pub fn light_rain(mut view: particles::View) -> particles::View {
    // A drop is a lens on the whole sky, so it has less colour than any one light.
    let pale = |light: Vec3| light.lerp(Vec3::splat(light.element_sum() / 3.0), 0.45);
    (view.light_color, view.ambient) = (pale(view.light_color) * 0.4, pale(view.ambient) * 1.5);
    // Streaks fade out within some metres. A million of them would hide the canyon, and the
    // renderer's fog already stands for the far ones.
    view.fog_density += 0.11;
    view
}
