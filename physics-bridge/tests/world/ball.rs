//! Rolling, resting, bouncing and falling.

use physics_bridge::glam::Vec3;
use physics_bridge::rapier3d::prelude::*;
use physics_bridge::{Activity, Ball, PhysicsWorld, Settings};

use crate::scene::*;

fn drift(degrees: f64, ball: Ball, may_sleep: bool) -> f32 {
    let mut world = world_on(slope(degrees));
    let ball = rest_ball(&mut world, ball, 0.7, 0.3);
    let start = state(&world, ball).position;
    watch(&mut world, 40.0, |world| {
        if !may_sleep {
            world.rapier_mut().wake_up(ball.rapier(), true);
        }
    });
    state(&world, ball).position.distance(start)
}

#[test]
fn it_rests_on_a_gentle_slope_even_when_kept_awake() {
    assert_near(drift(3.0, toy(), true), 0.0, 0.01);
    assert_near(drift(3.0, toy(), false), 0.0, 0.05);
}

#[test]
fn it_rolls_once_the_slope_beats_its_rolling_resistance() {
    assert!(drift(5.0, toy(), true) > 10.0);
    assert!(drift(3.0, lossless(1.5), true) > 10.0);
}

#[test]
fn it_rests_in_a_gully_that_falls_gently() {
    let mut world = world_on(|x, z| x.abs() * 0.5 + z * 0.04);
    let ball = rest_ball(&mut world, toy(), 0.0, 0.3);
    run(&mut world, 10.0);
    assert_near(state(&world, ball).position.z, 0.3, 0.05);
    assert_eq!(state(&world, ball).activity, Activity::Asleep);
}

#[test]
fn it_rolls_down_a_slope_as_a_solid_sphere_does_and_slides_without_friction() {
    for (friction, share) in [(0.8, 5.0 / 7.0), (0.0, 1.0)] {
        let mut world = world_on(slope(18.0));
        let mut ball = lossless(1.5);
        ball.friction = friction;
        let ball = rest_ball(&mut world, ball, 50.0, 0.3);
        run(&mut world, 5.0);
        let expected = share * 9.81 * 18f32.to_radians().sin() * 5.0;
        assert_near(state(&world, ball).velocity.length(), expected, 0.02 * expected);
    }
}

#[test]
fn rolling_resistance_stops_it_where_theory_says() {
    let mut world = world_on(flat);
    let mut ball = toy();
    ball.drag = 0.0;
    let ball = rest_ball(&mut world, ball, 0.0, 0.3);
    world.set_velocity(ball, Vec3::X * 4.0).unwrap();
    world.rapier_mut().bodies[ball.rapier()].set_angvel(Vec3::new(0.0, 1.0, -4.0 / 1.5), true);
    run(&mut world, 12.0);
    assert_near(state(&world, ball).position.x, 16.0 / (2.0 * 0.08 * 9.81 / 1.4), 0.3);
    assert_eq!(state(&world, ball).activity, Activity::Asleep);
}

#[test]
fn drag_sets_its_terminal_speed() {
    for (air_density, drag) in [(1.2, 0.2), (0.6, 0.2), (1.2, 0.47)] {
        let mut settings = Settings::default();
        settings.air_density = air_density;
        let mut world = PhysicsWorld::new(settings).unwrap();
        add(&mut world, tile([-10.0; 2], 20.0, 1, flat));
        let mut ball = toy();
        ball.drag = drag;
        let ball = world.add_ball(ball, Vec3::Y * 500.0).unwrap();
        run(&mut world, 15.0);
        let terminal = (2.0 * 20.0 * 9.81 / (air_density * drag * 7.0686)).sqrt();
        assert_near(-state(&world, ball).velocity.y, terminal, 0.02 * terminal);
    }
}

#[test]
fn it_bounces_by_its_restitution() {
    for restitution in [0.0, 0.5, 0.8] {
        let mut world = world_on(flat);
        let mut ball = lossless(1.5);
        ball.restitution = restitution;
        let ball = world.add_ball(ball, Vec3::Y * 21.5).unwrap();
        let mut rebound = 0f32;
        watch(&mut world, 3.0, |world| rebound = rebound.max(state(world, ball).velocity.y));
        assert_near(rebound, restitution * (2.0 * 9.81 * 20f32).sqrt(), 0.4);
    }
}

fn level_tiles() -> PhysicsWorld {
    let mut world = world();
    for index in 0..16 {
        let corner = [f64::from(index % 8) * 20.0, f64::from(index / 8) * 20.0 - 20.0];
        add(&mut world, tile(corner, 20.0, 5 + index % 3 * 7, flat));
    }
    world
}

fn roll(ball: &mut RigidBody, radius: f32, speed: f32) {
    let velocity = Vec3::new(1.0, 0.0, 0.05).normalize() * speed;
    ball.set_linvel(velocity, true);
    ball.set_angvel(Vec3::Y.cross(velocity) / radius, true);
}

/// The greatest upward speed, and change of pace in one step, of a ball rolling over level tiles.
fn bump(radius: f32, speed: f32) -> (f32, f32) {
    let mut world = level_tiles();
    let start = Vec3::new(2.0, radius, -3.0);
    let ball = world.add_ball(lossless(radius), start).unwrap().rapier();
    roll(&mut world.rapier_mut().bodies[ball], radius, speed);
    let (mut upward, mut change, mut before, mut stride) = (0f32, 0f32, start, speed * DT);
    watch(&mut world, 150.0 / speed, |world| {
        let body = &world.rapier().bodies[ball];
        upward = upward.max(body.linvel().y);
        let moved = body.translation().distance(before);
        change = change.max((moved / stride - 1.0).abs());
        (before, stride) = (body.translation(), moved);
    });
    (upward, change)
}

#[test]
fn it_rolls_over_edges_and_tile_borders_without_a_bump() {
    for radius in [0.3, 1.5] {
        for speed in [2.0, 10.0, 30.0, 100.0] {
            let (upward, change) = bump(radius, speed);
            assert!(upward < 0.02 && change < 0.005, "r {radius} at {speed}: {upward} {change}");
        }
    }
}

#[test]
fn the_same_course_does_bump_a_ball_in_plain_rapier() {
    let mut plain = physics_bridge::rapier3d::pipeline::PhysicsWorld::new();
    for (_, tile) in level_tiles().rapier().colliders.iter() {
        let copy = ColliderBuilder::new(tile.shared_shape().clone()).position(*tile.position());
        plain.insert_collider(copy.friction(1.0), None);
    }
    let body = RigidBodyBuilder::dynamic().translation(Vec3::new(2.0, 1.5, -3.0));
    let (ball, _) = plain.insert(body.allow_fast_rotation(true), ColliderBuilder::ball(1.5));
    roll(&mut plain.bodies[ball], 1.5, 10.0);
    assert!((0..900).any(|_| {
        plain.step();
        plain.bodies[ball].linvel().y > 0.2
    }));
}

#[test]
fn it_travels_as_far_as_its_speed_says_however_small_and_near_the_ground() {
    for (height, speed) in [(0.01, 300.0), (0.5, 300.0), (0.5, 2000.0), (90.0, 2000.0)] {
        let mut world = plain_at(60.0, flat);
        let mut ball = lossless(0.01);
        ball.friction = 0.0;
        let ball = world.add_ball(ball, Vec3::Y * height).unwrap();
        world.set_velocity(ball, Vec3::X * speed).unwrap();
        run(&mut world, 0.1);
        assert_near(state(&world, ball).position.x, 0.1 * speed, 0.01);
    }
}

#[test]
fn it_does_not_tunnel_at_100_metres_a_second_or_more() {
    let mut world = world();
    for corner in [[-200.0, -200.0], [0.0, -200.0], [-200.0, 0.0], [0.0, 0.0]] {
        add(&mut world, tile(corner, 200.0, 50, |x, z| 9.0 * (x * 0.3).sin() * (z * 0.23).cos()));
    }
    let mut random = Random(1);
    for shot in 0..240 {
        let (radius, speed) = ([0.05, 0.3, 1.5][shot % 3], [100.0, 300.0][shot % 2]);
        let from = random.vector(8.0).with_y(random.range(12.0, 18.0));
        let ball = world.add_ball(lossless(radius), from).unwrap();
        world.set_velocity(ball, random.vector(1.0).with_y(-0.7).normalize() * speed).unwrap();
        let mut hit = false;
        watch(&mut world, 0.5, |world| {
            assert!(clearance(world, ball) > -0.02, "shot {shot}: {}", clearance(world, ball));
            hit |= state(world, ball).on_ground;
        });
        assert!(hit, "shot {shot} never touched");
        assert_eq!(state(&world, ball).lifts, 0, "shot {shot} went through");
        assert!(state(&world, ball).velocity.length() < speed + 2.0, "shot {shot} gained speed");
        world.remove_body(ball).unwrap();
    }
}

#[test]
fn a_pinned_ball_stays_until_released() {
    let mut world = world_on(slope(20.0));
    let ball = rest_ball(&mut world, toy(), 0.0, 0.0);
    world.pin(ball).unwrap();
    let place = world.resting_position(Vec3::X * 10.0, 1.5).unwrap();
    run(&mut world, 1.0);
    world.teleport(ball, place).unwrap();
    run(&mut world, 1.0);
    assert_eq!(state(&world, ball).activity, Activity::Pinned);
    assert_eq!(world.pose(ball).unwrap().translation, place);
    world.release(ball).unwrap();
    watch(&mut world, 2.0, |world| assert_near(clearance(world, ball), 0.0, 0.005));
    assert!(state(&world, ball).position.x < 7.0);
    assert!(state(&world, ball).angular_velocity.z > 1.0, "it slid instead of rolling");
}

#[test]
fn put_exactly_on_the_surface_or_in_a_narrow_slot_it_ends_above_the_ground() {
    let mut world = world_on(|x, z| (x.abs() * 12.0).min(24.0) + 0.3 * z);
    let mut random = Random(3);
    for _ in 0..100 {
        let point = world.ground_at(random.vector(4.0)).unwrap().point;
        let ball = world.add_ball(toy(), point).unwrap();
        assert!(clearance(&world, ball) > -0.01, "at {point}: {}", clearance(&world, ball));
        watch(&mut world, 0.5, |world| assert!(clearance(world, ball) > -0.01));
        world.remove_body(ball).unwrap();
    }
}

#[test]
fn wedged_in_a_steep_gully_it_still_rolls_along_it() {
    let mut world = world_on(|x, z| x.abs() * 5.0 - 0.5 * z);
    let mut ball = toy();
    ball.friction = 0.0;
    let ball = world.add_ball(ball, Vec3::new(0.5, 40.0, 0.0)).unwrap();
    watch(&mut world, 8.0, |world| assert!(clearance(world, ball) > -0.01));
    assert!(state(&world, ball).position.z > 25.0, "{:?}", state(&world, ball));
}

#[test]
fn dropped_into_a_narrow_slot_it_jams_there_and_stops() {
    let mut world = world_on(|x, _| (x.abs() * 12.0).min(48.0));
    let mut ball = lossless(1.5);
    ball.restitution = 0.0;
    for drop in 0..10 {
        let ball = world.add_ball(ball, Vec3::Y * (60.0 + 4.3 * drop as f32)).unwrap();
        watch(&mut world, 8.0, |world| assert!(clearance(world, ball) > -0.01));
        let end = state(&world, ball);
        assert!(end.on_ground && end.velocity.length() < 0.1, "{end:?}");
        world.remove_body(ball).unwrap();
    }
}

#[test]
fn the_smallest_ball_keeps_its_speed_in_the_air_and_lands_on_top() {
    let mut world = world_on(flat);
    let ball = world.add_ball(lossless(0.01), Vec3::new(-90.0, 50.0, 0.0)).unwrap();
    world.set_velocity(ball, Vec3::X * 300.0).unwrap();
    run(&mut world, 0.5);
    assert_near(state(&world, ball).position.x, 60.0, 0.01);
    world.set_velocity(ball, Vec3::NEG_Y * 300.0).unwrap();
    watch(&mut world, 1.0, |world| assert!(clearance(world, ball) > -0.003));
    assert!(state(&world, ball).lifts == 0 && state(&world, ball).velocity.y > 0.0);
}
