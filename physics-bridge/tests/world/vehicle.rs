//! Driving, and what happens to a vehicle when its ground changes.

use physics_bridge::glam::{DAffine3, DQuat, DVec3, Vec3, vec3};
use physics_bridge::rapier3d::prelude::*;
use physics_bridge::{Activity, BodyHandle, Error, PhysicsWorld, Vehicle};

use crate::scene::*;

/// From the ground to the middle of [`car`]'s hull.
const RIDE: f32 = 0.8;

fn car() -> Vehicle {
    Vehicle::new(vec3(1.8, 0.8, 3.6), 1200.0, 0.4)
}

fn parked(world: &mut PhysicsWorld, vehicle: Vehicle, facing: Vec3) -> BodyHandle {
    let body = world.add_vehicle(vehicle, Vec3::NEG_Y * 5.0, facing).unwrap();
    world.advance(1.0 / 60.0).unwrap();
    body
}

/// Where it is after these controls have been held for a time, at a step rate.
fn journey(rate: f32, vehicle: Vehicle, legs: &[([f32; 3], f32)]) -> (Vec3, f32) {
    let mut world = plain_at(rate, flat);
    let body = world.add_vehicle(vehicle, Vec3::ZERO, Vec3::X).unwrap();
    for &([throttle, steer, brake], seconds) in legs {
        world.drive(body, throttle, steer, brake).unwrap();
        world.advance(seconds).unwrap();
    }
    (state(&world, body).position, world.vehicle(body).unwrap().speed)
}

const AHEAD: [f32; 3] = [1.0, 0.0, 0.0];

#[test]
fn it_speeds_up_brakes_and_reverses_as_its_settings_say_at_any_rate() {
    for rate in [30.0, 60.0, 240.0] {
        let (at, speed) = journey(rate, car(), &[(AHEAD, 2.0)]);
        assert!(
            (speed - 12.0).abs() < 0.5 && at.distance(vec3(12.0, RIDE, 0.0)) < 0.6,
            "{rate}: {at} {speed}"
        );
        assert_near(journey(rate, car(), &[(AHEAD, 8.0)]).1, 25.0, 0.1);
        assert_near(journey(rate, car(), &[([-0.5, 0.0, 0.0], 1.0)]).1, -3.0, 0.15);
        let (at, speed) = journey(rate, car(), &[(AHEAD, 2.0), ([0.0, 0.0, 0.5], 4.0)]);
        assert!(speed.abs() < 0.01 && (at.x - 26.4).abs() < 1.3, "{rate}: {at} {speed}");
    }
}

#[test]
fn it_turns_on_the_circle_of_its_wheelbase_and_does_not_roll_over_at_speed() {
    let mut slow = car();
    slow.top_speed = 2.0;
    let radius = 0.7 * 3.6 / slow.max_steer.tan();
    let mut world = plain_at(60.0, flat);
    let body = parked(&mut world, slow, Vec3::X);
    world.drive(body, 1.0, 1.0, 0.0).unwrap();
    run(&mut world, 3.0);
    let turning = state(&world, body).angular_velocity.y;
    assert_near(-world.vehicle(body).unwrap().speed / turning, radius, 0.3);

    let body = world.add_vehicle(car(), Vec3::Z * 50.0, Vec3::X).unwrap();
    for (steer, seconds) in [(0.0, 5.0), (1.0, 1.0), (-1.0, 1.0), (1.0, 5.0)] {
        world.drive(body, 1.0, steer, 0.0).unwrap();
        watch(&mut world, seconds, |world| {
            assert!((state(world, body).rotation * Vec3::Y).y > 0.95)
        });
    }
}

#[test]
fn every_setting_changes_the_journey() {
    let legs =
        [(AHEAD, 5.0), ([1.0, 0.3, 0.0], 1.0), ([0.0, 0.0, 1.0], 1.8), ([0.3, 1.0, 0.0], 2.0)];
    let usual = journey(60.0, car(), &legs).0;
    let changes: [fn(&mut Vehicle); 12] = [
        |it| it.size.y = 2.0,
        |it| it.center_of_mass.z = 0.5,
        |it| it.wheels[0].radius = 0.5,
        |it| it.wheels[0].steers = false,
        |it| it.wheels[3].is_driven = false,
        |it| it.travel = 0.02,
        |it| it.spring_frequency = 0.8,
        |it| it.damping = 0.05,
        |it| it.grip = 0.4,
        |it| it.acceleration = 3.0,
        |it| it.braking = 4.0,
        |it| it.max_steer = 0.2,
    ];
    for (index, change) in changes.into_iter().enumerate() {
        let mut vehicle = car();
        change(&mut vehicle);
        assert!(journey(60.0, vehicle, &legs).0.distance(usual) > 0.005, "change {index}");
    }
}

#[test]
fn braked_it_stands_on_a_slope_and_sleeps_and_without_brakes_it_rolls() {
    for facing in [Vec3::X, Vec3::Z, Vec3::NEG_X] {
        let mut world = world_on(slope(25.0));
        let body = parked(&mut world, car(), facing);
        run(&mut world, 3.0);
        let start = state(&world, body).position;
        run(&mut world, 10.0);
        assert!(state(&world, body).position.distance(start) < 0.01, "{facing}");
        assert_eq!(state(&world, body).activity, Activity::Asleep);
        world.drive(body, 0.0, 0.0, 0.0).unwrap();
        run(&mut world, 2.0);
        assert_eq!(state(&world, body).position.x < start.x - 5.0, facing != Vec3::Z, "{facing}");
    }
}

#[test]
fn ground_that_rises_lifts_it_and_does_not_throw_it() {
    for (rise, throttle) in
        [0.05, 0.3, 0.7, 3.0, 200.0].into_iter().flat_map(|rise| [(rise, 0.0), (rise, 1.0)])
    {
        let mut world = world();
        let old = add(&mut world, tile([-100.0; 2], 200.0, 20, flat));
        let body = parked(&mut world, car(), Vec3::X);
        world.drive(body, throttle, 0.0, 1.0 - throttle).unwrap();
        run(&mut world, 3.0);
        let (before, (shape, pose)) =
            (state(&world, body), tile([-100.0; 2], 200.0, 20, |_, _| rise));
        world.swap_ground(&[old], &[(&shape, pose)]).unwrap();
        assert_eq!(
            (state(&world, body).velocity, state(&world, body).lifts),
            (before.velocity, before.lifts + 1)
        );
        watch(&mut world, 1.0, |world| {
            let now = state(world, body);
            assert!(now.velocity.y.abs() < 0.2, "{rise}, {throttle}: {now:?}");
            assert_near(now.position.y, rise as f32 + RIDE, 0.03);
        });
    }
}

#[test]
fn it_waits_for_ground_and_follows_ground_that_sinks() {
    let mut world = world();
    let old = add(&mut world, tile([-100.0; 2], 200.0, 20, flat));
    let body = parked(&mut world, car(), Vec3::X);
    run(&mut world, 4.0);
    world.remove_ground(old).unwrap();
    run(&mut world, 1.0);
    assert_eq!(state(&world, body).activity, Activity::Held);
    add(&mut world, tile([-100.0; 2], 200.0, 20, |_, _| -0.5));
    run(&mut world, 3.0);
    assert_near(state(&world, body).position.y, RIDE - 0.5, 0.01);
}

#[test]
fn a_rebase_changes_nothing_in_a_drive_over_hills() {
    let hills = |x: f64, z: f64| 1.5 * (x / 9.0).sin() * (z / 7.0).cos();
    let shift = DAffine3::from_rotation_translation(
        DQuat::from_rotation_x(0.4),
        DVec3::new(300.0, -20.0, 50.0),
    );
    let [plain, moved] = [DAffine3::IDENTITY, shift].map(|new_from_old| {
        let mut world = world_on(hills);
        let body = parked(&mut world, car(), Vec3::X);
        world.drive(body, 0.5, 0.1, 0.0).unwrap();
        run(&mut world, 2.0);
        world.rebase(new_from_old).unwrap();
        run(&mut world, 2.0);
        new_from_old.inverse().transform_point3(state(&world, body).position.as_dvec3())
    });
    assert!(plain.x > 10.0 && plain.distance(moved) < 0.05, "{plain} {moved}");
}

#[test]
fn a_teleport_or_a_placing_stands_it_on_its_wheels() {
    let mut world = world_on(slope(15.0));
    let body = parked(&mut world, car(), Vec3::X);
    world.teleport(body, vec3(40.0, -30.0, 9.0)).unwrap();
    watch(&mut world, 1.0, |world| assert!(state(world, body).velocity.length() < 0.3));
    world.rapier_mut().bodies[body.rapier()].set_rotation(Rotation::from_rotation_x(3.0), true);
    world.place_vehicle(body, vec3(-20.0, -30.0, 0.0), Vec3::Z).unwrap();
    run(&mut world, 1.0);
    let now = world.vehicle(body).unwrap();
    assert!(now.forward.z > 0.99);
    for wheel in now.wheels {
        let contact = wheel.contact.unwrap();
        assert_near(contact.point.y, contact.point.x * 15f32.to_radians().tan(), 0.01);
        assert_near(wheel.pose.translation.distance(contact.point), 0.4, 1e-3);
    }
}

#[test]
fn it_is_carried_by_a_ferry() {
    let mut world = world_on(flat);
    let deck = RigidBodyBuilder::kinematic_velocity_based().translation(Vec3::Y * 2.0);
    let (deck, _) = world.rapier_mut().insert(deck, ColliderBuilder::cuboid(6.0, 0.5, 6.0));
    let body = world.add_vehicle(car(), Vec3::Y * 2.5, Vec3::X).unwrap();
    run(&mut world, 4.0);
    world.rapier_mut().bodies[deck].set_linvel(Vec3::Z * 2.0, true);
    run(&mut world, 5.0);
    assert!(state(&world, body).position.distance(vec3(0.0, 2.5 + RIDE, 10.0)) < 0.4);
}

#[test]
fn bad_vehicles_and_controls_are_refused_by_name() {
    let mut world = world_on(flat);
    let mut bare = car();
    bare.wheels.clear();
    let refusal = world.add_vehicle(bare, Vec3::ZERO, Vec3::X).unwrap_err();
    assert!(refusal.to_string().contains("wheels"));
    let (body, ball) = (parked(&mut world, car(), Vec3::X), rest_ball(&mut world, toy(), 9.0, 0.0));
    assert!(world.drive(body, 0.0, f32::NAN, 0.0).unwrap_err().to_string().contains("steer"));
    assert!(matches!(world.drive(ball, 0.0, 0.0, 0.0), Err(Error::NotAVehicle(_))));
}
