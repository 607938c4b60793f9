//! Entering and leaving sensors.

use physics_bridge::glam::{DAffine3, DVec3, Quat, Vec3, vec3};
use physics_bridge::{BodyHandle, Character, Crossing, Error, PhysicsWorld, Vehicle, Volume};

use crate::scene::*;

/// Each crossing, with the x at which the body's step ended.
fn crossings(world: &mut PhysicsWorld, body: BodyHandle, seconds: f32) -> Vec<(Crossing, f32)> {
    let mut seen = Vec::new();
    watch(world, seconds, |world| {
        let events = world.sensor_events().iter().filter(|event| event.body == body);
        seen.extend(events.map(|event| (event.crossing, state(world, body).position.x)));
    });
    seen
}

#[test]
fn a_character_and_a_vehicle_enter_and_leave_once_and_are_not_slowed() {
    let mut world = world_on(flat);
    world.add_sensor(Volume::cuboid(Vec3::X * 6.0, Quat::IDENTITY, vec3(2.0, 9.0, 40.0))).unwrap();
    let fox = stand(&mut world, Character::default(), 0.0, Vec3::X);
    world.steer(fox, Vec3::X * 2.0).unwrap();
    let [(Crossing::Entered, entry), (Crossing::Left, exit)] = crossings(&mut world, fox, 5.0)[..]
    else {
        panic!()
    };
    assert!((entry - 4.7).abs() < 0.05 && (exit - 7.3).abs() < 0.05, "{entry} {exit}");
    assert_near(world.character(fox).unwrap().feet.x, 9.93, 0.05);

    let car = world
        .add_vehicle(Vehicle::new(vec3(2.0, 1.0, 4.0), 900.0, 0.4), Vec3::Z * 9.0, Vec3::X)
        .unwrap();
    world.drive(car, 0.3, 0.0, 0.0).unwrap();
    let [(Crossing::Entered, entry), (Crossing::Left, exit)] = crossings(&mut world, car, 5.0)[..]
    else {
        panic!()
    };
    assert!((entry - 3.0).abs() < 0.15 && (exit - 9.0).abs() < 0.15, "{entry} {exit}");
}

#[test]
fn a_fast_ball_does_not_skip_a_thin_gate_but_a_teleport_does() {
    let mut world = plain_at(60.0, flat);
    world
        .add_sensor(Volume::cuboid(Vec3::X * 22.0, Quat::IDENTITY, vec3(0.01, 50.0, 9.0)))
        .unwrap();
    let ball = world.add_ball(lossless(0.1), Vec3::Y * 5.0).unwrap();
    world.set_velocity(ball, Vec3::X * 600.0).unwrap();
    let seen = crossings(&mut world, ball, 0.2);
    assert!(matches!(seen[..], [(Crossing::Entered, _), (Crossing::Left, _)]), "{seen:?}");
    world.teleport(ball, Vec3::Y).unwrap();
    assert_eq!(crossings(&mut world, ball, 0.2), []);
}

#[test]
fn pinning_and_a_rebase_raise_nothing_and_removal_is_a_leaving() {
    let mut world = world_on(flat);
    let ball = rest_ball(&mut world, toy(), 0.0, 0.0);
    world.pin(ball).unwrap();
    let sensor = world.add_sensor(Volume::sphere(Vec3::ZERO, 1.0)).unwrap();
    assert_eq!(crossings(&mut world, ball, 0.1), [(Crossing::Entered, 0.0)]);
    world.rebase(DAffine3::from_translation(DVec3::Z * 500.0)).unwrap();
    world.release(ball).unwrap();
    assert_eq!(crossings(&mut world, ball, 3.0), []);
    world.remove_sensor(sensor).unwrap();
    assert!(matches!(crossings(&mut world, ball, 0.1)[..], [(Crossing::Left, _)]));
    assert!(matches!(world.remove_sensor(sensor), Err(Error::StaleSensor(_))));
    assert!(
        world
            .add_sensor(Volume::sphere(Vec3::ZERO, -1.0))
            .unwrap_err()
            .to_string()
            .contains("size")
    );
}

#[test]
fn a_vehicle_crosses_a_low_line_once() {
    let mut world = world_on(flat);
    world
        .add_sensor(Volume::cuboid(vec3(9.0, 0.05, 0.0), Quat::IDENTITY, vec3(0.2, 0.1, 9.0)))
        .unwrap();
    let car = world
        .add_vehicle(Vehicle::new(vec3(2.0, 0.6, 4.0), 900.0, 0.45), Vec3::ZERO, Vec3::X)
        .unwrap();
    world.drive(car, 0.3, 0.0, 0.0).unwrap();
    assert!(matches!(
        crossings(&mut world, car, 5.0)[..],
        [(Crossing::Entered, _), (Crossing::Left, _)]
    ));
}
