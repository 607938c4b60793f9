//! The atmosphere, against numerical integration and plain facts about the sky.

use render_deferred::glam::{DVec3, Mat4, Quat, Vec3, Vec4};
use render_deferred::*;

use crate::stage::*;

/// Transmittance over `metres` from `altitude`, by Hillaire's coefficients, in 10 m steps.
fn integrated(altitude: f64, direction: Vec3, metres: f64, haze: f64) -> Vec3 {
    let extinction = |step: u32| {
        let at =
            DVec3::Y * (6.36e6 + altitude) + direction.as_dvec3() * (f64::from(step) + 0.5) * 10.0;
        let height = at.length() - 6.36e6;
        DVec3::new(5.802, 13.558, 33.1) * (-height / 8000.0).exp()
            + 4.44 * haze * (-height / 1200.0).exp()
            + DVec3::new(0.65, 1.881, 0.085) * (1.0 - (height - 25e3).abs() / 15e3).max(0.0)
    };
    ((0..(metres / 10.0) as u32).map(extinction).sum::<DVec3>() * -1e-5).exp().as_vec3()
}

fn raised(degrees: f32) -> Vec3 {
    Quat::from_rotation_x(degrees.to_radians()) * Vec3::NEG_Z
}

fn outdoors(size: u32, altitude: f32) -> Stage {
    let mut stage = Stage::new(size, size, plain(|s| s.shading = Quality::Medium));
    stage.scene.environment = Environment::default();
    let environment = &mut stage.scene.environment;
    (environment.altitude, environment.glow, environment.stars) = (altitude, Vec3::ZERO, 0.0);
    environment.moon.illuminance = Vec3::ZERO;
    stage
}

fn face(stage: &mut Stage, direction: Vec3) -> Picture {
    stage.scene.camera = Camera::looking_at(Vec3::ZERO, direction, Vec3::Y);
    stage.draw(1).hdr()
}

#[test]
fn sunlight_is_dimmed_as_integration_says() {
    let mut stage = outdoors(9, 0.0);
    stage.scene.environment.sun.radius = 0.3;
    for (altitude, degrees) in [(10.0, 60.0), (2170.0, 20.0), (2170.0, 3.0), (9000.0, 0.5)] {
        let environment = &mut stage.scene.environment;
        (environment.altitude, environment.sun.direction) = (altitude, raised(degrees));
        let expected = integrated(altitude.into(), raised(degrees), 1.3e6, 2.0);
        // The sky behind a disc does not depend on the disc's size, so two sizes cancel it.
        let mut disc = |radius: f32| {
            stage.scene.environment.sun.radius = radius;
            stage.scene.camera = Camera::looking_at(Vec3::ZERO, raised(degrees), Vec3::Y);
            stage.scene.camera.fov_y = 0.002;
            stage.draw(1).hdr().center() * std::f32::consts::PI
        };
        let table = (disc(0.02) - disc(0.004)) / (0.02f32.powi(-2) - 0.004f32.powi(-2));
        assert_near(table, expected, 0.01);
        assert_near(stage.renderer.frame_info().key_illuminance / 10.0, expected, 0.005);
    }
}

#[test]
fn aerial_perspective_matches_integration_out_to_100_km() {
    let mut stage = outdoors(9, 2170.0);
    stage.scene.environment.sun.illuminance = Vec3::ZERO;
    let wall =
        |metres: f32| Mat4::from_translation(Vec3::NEG_Z * metres) * Mat4::from_rotation_x(1.57);
    stage.floor(1e5, |m| m.emissive = Vec3::ONE);
    for metres in [500.0, 8000.0, 30_000.0, 100_000.0] {
        stage.scene.draws[0].transform = wall(metres);
        let expected = integrated(2170.0, Vec3::NEG_Z, metres.into(), 2.0);
        assert_near(face(&mut stage, Vec3::NEG_Z).center(), expected, 0.015);
    }
    // By day a black ridge grows paler and bluer with distance, towards the sky behind it.
    stage.scene.environment.sun.illuminance = Vec3::splat(10.0);
    stage.floor(1e6, |m| (m.base_color, m.metallic) = (Vec4::W, 1.0));
    let ridges = [2e3, 2e4, 1e5, 8e5].map(|metres| {
        stage.scene.draws[0].transform = wall(metres);
        face(&mut stage, Vec3::NEG_Z).center()
    });
    assert!(ridges.is_sorted_by(|a, b| a.x < b.x) && ridges[1].z > 1.5 * ridges[1].x);
    stage.scene.draws.clear();
    assert_near(ridges[3] / face(&mut stage, Vec3::NEG_Z).center(), Vec3::ONE, 0.08);
}

#[test]
fn noon_is_blue_and_sunset_red_even_below_sea_level() {
    let mut stage = outdoors(9, 0.0);
    let at_sea = face(&mut stage, raised(50.0)).center();
    assert!(at_sea.z > 1.4 * at_sea.y && at_sea.y > 1.4 * at_sea.x);
    stage.scene.environment.altitude = -430.0;
    assert_near(face(&mut stage, raised(50.0)).center() / at_sea, Vec3::ONE, 0.06);
    stage.scene.environment.sun.direction = raised(0.5);
    let glow = face(&mut stage, raised(3.0)).at([1, 4]);
    assert!(glow.x > 1.5 * glow.z, "{glow}");
}

#[test]
fn from_orbit_the_planet_has_a_thin_blue_rim_under_black_space() {
    let mut stage = outdoors(9, 400e3);
    stage.scene.environment.sun.direction = Vec3::Y;
    let mut grazing =
        |km: f32| face(&mut stage, raised(-((6360.0 + km) / 6760.0).acos().to_degrees())).center();
    let (ground, rim, high, space) =
        (grazing(-3000.0), grazing(20.0), grazing(70.0), grazing(150.0));
    assert!(ground.min_element() > 0.3 && rim.z > 0.2 && rim.z > 1.5 * rim.x, "{ground} {rim}");
    assert!(high.z < 0.02 * rim.z);
    assert_eq!(space, Vec3::ZERO);
}

#[test]
fn the_sky_follows_up() {
    let mut stage = outdoors(16, 1000.0);
    let upright = face(&mut stage, raised(10.0));
    let turn = Quat::from_rotation_z(1.1) * Quat::from_rotation_y(0.4);
    let Scene { environment, camera, .. } = &mut stage.scene;
    (environment.up, environment.sun.direction) =
        (turn * Vec3::Y, turn * environment.sun.direction);
    camera.rotation = turn * camera.rotation;
    assert!(stage.draw(1).hdr().max_difference(&upright) < 0.02 * upright.mean().z);
}

#[test]
fn the_hosts_ambient_estimate_is_near_what_the_sky_gives() {
    let mut stage = outdoors(9, 2170.0);
    stage.scene.environment = Environment::default();
    stage.scene.environment.altitude = 2170.0;
    stage.floor(100.0, |m| m.roughness = 1.0);
    (stage.scene.environment.sun.fill, stage.scene.environment.moon.fill) = (0.0, 0.0);
    for hours in [12.0, 17.0, 18.0, 18.4, TimeOfDay::DUSK_HOURS, 23.0] {
        stage.scene.environment.set_time_of_day(&TimeOfDay::new(hours, 36.0));
        let lit = stage.draw(1).hdr().center();
        let info = stage.renderer.frame_info();
        let direct = info.key_illuminance * info.key_direction.y.max(0.0) / std::f32::consts::PI;
        let ratio = info.ambient.element_sum() / (lit - direct).element_sum();
        assert!((0.65..1.5).contains(&ratio), "{ratio} at {hours} h");
    }
}

#[test]
fn stars_are_points_that_the_moon_hides() {
    let mut stage = outdoors(96, 2000.0);
    stage.scene.environment = Environment::uniform(Vec3::ZERO);
    stage.scene.environment.stars = 1.0;
    let night = face(&mut stage, raised(40.0));
    let bright = night.pixels.iter().filter(|p| p.y > 20.0 * night.mean().y).count();
    assert!((3..100).contains(&bright), "{bright}");
    let moon = &mut stage.scene.environment.moon;
    (moon.direction, moon.radius, moon.illuminance) = (raised(40.0), 0.3, Vec3::splat(1e-9));
    let eclipsed = stage.draw(1).hdr();
    let mut behind =
        eclipsed.each().filter(|(at, _)| at.as_vec2().distance(glam::Vec2::splat(48.0)) < 28.0);
    assert!(behind.all(|(_, color)| color.y < 1e-6));
}
