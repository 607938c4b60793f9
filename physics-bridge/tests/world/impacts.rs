//! Fast bodies meeting.

use physics_bridge::glam::Vec3;
use physics_bridge::rapier3d::prelude::*;
use physics_bridge::{Ball, BodyHandle, Character, PhysicsWorld};

use crate::scene::*;

const BILLIARD: f32 = 0.0286;

fn shoot(world: &mut PhysicsWorld, mut ball: Ball, from: Vec3, velocity: Vec3) -> BodyHandle {
    (ball.drag, ball.friction) = (0.0, 0.0);
    let ball = world.add_ball(ball, from).unwrap();
    world.set_velocity(ball, velocity).unwrap();
    ball
}

fn billiard() -> Ball {
    let mut ball = Ball::new(BILLIARD, 0.17);
    (ball.restitution, ball.rolling_resistance) = (0.95, 0.0);
    ball
}

fn weightless(rate: f32) -> PhysicsWorld {
    let mut world = plain_at(rate, flat);
    world.set_gravity(Vec3::ZERO).unwrap();
    world
}

#[test]
fn balls_collide_head_on_at_any_speed_and_rate() {
    let mut random = Random(24);
    for speed in [5.0, 40.0, 300.0, 1500.0] {
        for shot in 0..20 {
            let mut world = plain_at([60.0, 30.0, 240.0][shot % 3], flat);
            let half = BILLIARD + speed * random.range(0.001, 0.09);
            let [a, b] = [-1.0, 1.0].map(|side| {
                let from = Vec3::new(side * half, BILLIARD, 0.0);
                shoot(&mut world, billiard(), from, Vec3::X * -side * speed)
            });
            world.advance(0.1).unwrap();
            let expected = BILLIARD + 0.95 * (0.1 * speed - (half - BILLIARD));
            assert_near(state(&world, b).position.x, expected, 0.002 * speed);
            assert_near(state(&world, a).velocity.x, -0.95 * speed, 0.01 * speed);
            let met: Vec<_> =
                world.contact_events().iter().filter(|e| e.started_between(a, b)).collect();
            assert_eq!(met.len(), 1);
            assert_near(met[0].speed, 2.0 * speed, 0.01 * speed);
        }
    }
}

#[test]
fn a_football_hits_a_character_standing_or_running() {
    let mut random = Random(25);
    for speed in [40.0, 300.0] {
        for shot in 0..20 {
            let mut world = plain_at(60.0, flat);
            world.set_gravity(Vec3::Y * -0.1).unwrap();
            let fox = stand(&mut world, Character::default(), 0.0, Vec3::X);
            world.steer(fox, Vec3::X * [0.0, 6.0][shot % 2]).unwrap();
            run(&mut world, 3.0);
            let from = state(&world, fox).position + Vec3::X * speed * random.range(0.05, 0.1);
            let ball = shoot(&mut world, Ball::new(0.11, 0.43), from, Vec3::X * -speed);
            world.advance(0.15).unwrap();
            assert!(world.contact_events().iter().any(|event| event.started_between(fox, ball)));
            assert!(state(&world, ball).position.x > state(&world, fox).position.x);
            assert!(state(&world, ball).velocity.x > 0.3 * speed, "{speed}, shot {shot}");
        }
    }
}

#[test]
fn a_glancing_blow_follows_the_line_of_centres_and_a_near_miss_does_nothing() {
    let mut random = Random(26);
    for shot in 0..60 {
        let mut world = weightless(60.0);
        let (speed, sine) = (random.range(3.0, 200.0), [0.3, 0.7, 1.1][shot % 3]);
        let target = shoot(&mut world, billiard(), Vec3::Y, Vec3::ZERO);
        let from = Vec3::new(-0.06 - speed * random.range(0.0, 0.05), 1.0, -2.0 * BILLIARD * sine);
        shoot(&mut world, billiard(), from, Vec3::X * speed);
        world.advance(0.1).unwrap();
        let cosine = (1.0 - sine * sine).max(0.0).sqrt();
        let expected = Vec3::new(cosine, 0.0, sine) * cosine * speed * 0.975;
        assert_near(state(&world, target).velocity.distance(expected), 0.0, 0.01 * speed);
    }
}

#[test]
fn a_blow_passes_down_a_row_of_sleeping_balls_within_one_step() {
    for gap in [0.0, 0.01, 0.1] {
        let mut world = plain_at(60.0, flat);
        let place = |index: usize| Vec3::new(index as f32 * (2.0 * BILLIARD + gap), BILLIARD, 0.0);
        let mut row: Vec<_> =
            (0..6).map(|i| shoot(&mut world, billiard(), place(i), Vec3::ZERO)).collect();
        run(&mut world, 3.0);
        row.insert(0, shoot(&mut world, billiard(), place(0) - Vec3::X * 0.3, Vec3::X * 100.0));
        run(&mut world, 0.1);
        assert!(row.is_sorted_by_key(|&ball| state(&world, ball).position.x));
        assert_near(state(&world, row[6]).velocity.x, 100.0 * 0.975f32.powi(6), 1.0);
        let momentum: f32 = row.iter().map(|&ball| state(&world, ball).velocity.x).sum();
        assert_near(momentum, 100.0, 0.1);
    }
}

#[test]
fn a_fast_ball_and_any_of_the_hosts_bodies_collide_whichever_moves() {
    let mut random = Random(27);
    for shot in 0..96 {
        let (kind, ball_moves) = (shot % 4, shot % 8 < 4 || shot % 4 == 0);
        let speed = random.range(20.0, 300.0);
        let mut world = weightless(60.0);
        let body = match kind {
            0 => RigidBodyBuilder::fixed(),
            1 => RigidBodyBuilder::kinematic_velocity_based(),
            _ => RigidBodyBuilder::dynamic(),
        };
        let velocity = if ball_moves { Vec3::ZERO } else { Vec3::X * -speed };
        let body = body.translation(Vec3::Y * 5.0).linvel(velocity);
        let plate = ColliderBuilder::cuboid(0.02, 1.0, 1.0).mass(10.0);
        let (plate, _) = world.rapier_mut().insert(body, plate);
        if kind == 3 {
            world.adopt(plate, 0.02).unwrap();
        }
        let from = Vec3::new(-speed * random.range(0.02, 0.05), 5.0, 0.0);
        let ball = shoot(&mut world, billiard(), from, Vec3::X * speed + velocity);
        run(&mut world, 0.2);
        let (ball, plate) = (state(&world, ball), &world.rapier().bodies[plate]);
        assert!(ball.position.x < plate.translation().x, "shot {shot} went through");
        assert_near((plate.linvel() - ball.velocity).x, 0.95 * speed, 0.05 * speed);
    }
}

#[test]
fn adopted_or_jointed_bodies_collide_too() {
    let mut random = Random(28);
    for shot in 0..40 {
        let mut world = weightless(60.0);
        let speed = random.range(10.0, 100.0);
        let half = speed * random.range(0.02, 0.05);
        let [a, b] = [-1.0, 1.0].map(|side| {
            let (from, velocity) = (Vec3::new(side * half, 5.0, 0.0), Vec3::X * -side * speed);
            if shot % 2 == 0 {
                let body = RigidBodyBuilder::dynamic().translation(from).linvel(velocity);
                let cube = ColliderBuilder::cuboid(0.05, 0.05, 0.05);
                let (body, _) = world.rapier_mut().insert(body, cube);
                return world.adopt(body, 0.05).unwrap();
            }
            let ball = shoot(&mut world, billiard(), from, velocity);
            let post = world.rapier_mut().insert_body(RigidBodyBuilder::fixed());
            let tether = RopeJointBuilder::new(500.0);
            world.rapier_mut().insert_impulse_joint(post, ball.rapier(), tether);
            ball
        });
        run(&mut world, 0.15);
        let parting = state(&world, b).velocity.x - state(&world, a).velocity.x;
        assert!(parting > -0.1 * speed, "shot {shot}: {parting}");
    }
}

#[test]
fn the_hosts_bodies_of_any_shape_collide_even_at_their_rims() {
    let shapes = [
        (ColliderBuilder::cuboid(0.1, 0.1, 0.1), 0.0),
        (ColliderBuilder::ball(BILLIARD), 0.0),
        (ColliderBuilder::cuboid(0.03, 0.6, 0.6), 0.4),
        (ColliderBuilder::capsule_z(0.6, 0.05), 0.4),
    ];
    let mut random = Random(30);
    for shot in 0..192 {
        let (mut world, (shape, aside)) = (weightless(60.0), &shapes[shot % 4]);
        let (kind, speed) = (shot / 4 % 4, [5.0, 40.0, 300.0][shot / 16 % 3]);
        let away = 0.3 + speed * random.range(0.02, 0.04);
        let [body, _] = [-1.0, 1.0].map(|side| {
            let body = match kind {
                0 if side > 0.0 => RigidBodyBuilder::kinematic_velocity_based(),
                _ => RigidBodyBuilder::dynamic().ccd_enabled(kind == 1).lock_rotations(),
            };
            let body = body.translation(Vec3::new(side * away, 50.0, side * aside));
            let (body, _) =
                world.rapier_mut().insert(body.linvel(Vec3::X * -side * speed), shape.clone());
            if kind == 2 {
                world.adopt(body, 0.02).unwrap();
            }
            body
        });
        run(&mut world, 0.3);
        let expected = if kind == 0 { -speed } else { 0.0 };
        let found = world.rapier().bodies[body].linvel().x;
        assert!((found - expected).abs() < 0.1 * speed, "shot {shot}: {found} of {speed} m/s");
    }
}

#[test]
fn a_swinging_bat_hits_a_box() {
    for spin in [10.0, 17.0, 23.0, 40.0] {
        let mut world = weightless(60.0);
        let rapier = world.rapier_mut();
        let bat = RigidBodyBuilder::kinematic_velocity_based().translation(Vec3::Y * 50.0);
        rapier.insert(bat.angvel(Vec3::Z * spin), ColliderBuilder::cuboid(3.0, 0.02, 0.5));
        let place = RigidBodyBuilder::dynamic().translation(Vec3::Y * 52.0);
        let (target, _) = rapier.insert(place, ColliderBuilder::cuboid(0.05, 0.05, 0.05));
        run(&mut world, 0.2);
        assert!(world.rapier().bodies[target].linvel().length() > 1.8 * spin, "{spin}");
    }
}

#[test]
fn a_box_that_is_struck_from_above_stays_on_the_ground() {
    for speed in [10.0, 30.0, 100.0] {
        let mut world = world_on(flat);
        let boxes = [(0.1, 0.0), (3.0, speed)].map(|(y, speed)| {
            let body =
                RigidBodyBuilder::dynamic().translation(Vec3::Y * y).linvel(Vec3::Y * -speed);
            world.rapier_mut().insert(body, ColliderBuilder::cuboid(0.3, 0.1, 0.3)).0
        });
        watch(&mut world, 0.3, |world| {
            let [lower, upper] = boxes.map(|body| world.rapier().bodies[body].translation().y);
            assert!(lower > 0.08 && upper > lower + 0.15, "{speed} m/s: {lower} and {upper}");
        });
    }
}

#[test]
fn a_light_ball_gives_a_heavy_body_its_momentum_and_turns_it() {
    let mut world = weightless(60.0);
    let body = RigidBodyBuilder::dynamic().translation(Vec3::Y * 5.0);
    let slab = ColliderBuilder::cuboid(0.1, 1.0, 1.0).mass(10.0).translation(Vec3::Z * 3.0);
    let (slab, _) = world.rapier_mut().insert(body, slab);
    let ball = shoot(&mut world, billiard(), Vec3::new(-1.0, 5.0, 3.5), Vec3::X * 20.0);
    run(&mut world, 0.1);
    let (slab, lost) = (&world.rapier().bodies[slab], 20.0 - state(&world, ball).velocity.x);
    let inertia = 10.0 * (0.01 + 1.0) / 3.0;
    assert_near(0.17 * lost, 1.95 * 20.0 / (1.0 / 0.17 + 0.1 + 0.25 / inertia), 0.05);
    assert_near(slab.linvel().x, 0.17 * lost / 10.0, 0.005);
    assert_near(slab.angvel().y, 0.17 * lost * 0.5 / inertia, 0.02);
}

#[test]
fn sensors_and_collision_groups_still_let_a_fast_ball_through() {
    let mut world = weightless(60.0);
    let plate = |x| ColliderBuilder::cuboid(0.1, 1.0, 1.0).translation(Vec3::new(x, 5.0, 0.0));
    world.rapier_mut().insert_collider(plate(2.0).sensor(true), None);
    world
        .rapier_mut()
        .insert_collider(plate(4.0).collision_groups(InteractionGroups::none()), None);
    world.rapier_mut().insert_collider(plate(6.0).solver_groups(InteractionGroups::none()), None);
    let ball = shoot(&mut world, billiard(), Vec3::Y * 5.0, Vec3::X * 100.0);
    run(&mut world, 0.1);
    assert_near(state(&world, ball).position.x, 10.0, 0.01);
}

#[test]
fn a_box_of_fast_balls_loses_none_and_gains_no_energy() {
    let mut world = plain_at(60.0, flat);
    for axis in Vec3::AXES {
        for side in [-1.0, 1.0] {
            let half = Vec3::splat(1.1) - axis * 1.09;
            let wall = ColliderBuilder::cuboid(half.x, half.y, half.z);
            world.rapier_mut().insert_collider(wall.translation(Vec3::Y * 0.9 + axis * side), None);
        }
    }
    let mut random = Random(29);
    let balls: Vec<_> = (0..64)
        .map(|i| {
            let cell =
                Vec3::new((i % 4) as f32 - 1.5, (i / 16 + 1) as f32, (i / 4 % 4) as f32 - 1.5);
            let ball = world.add_ball(Ball::new(0.12, 1.0), cell * 0.35).unwrap();
            world.set_velocity(ball, random.vector(100.0)).unwrap();
            ball
        })
        .collect();
    let energy = |world: &PhysicsWorld| -> f32 {
        let states = balls.iter().map(|&ball| state(world, ball));
        states.map(|ball| 0.5 * ball.velocity.length_squared() + 9.81 * ball.position.y).sum()
    };
    let start = energy(&world);
    watch(&mut world, 6.0, |world| {
        assert!(energy(world) < start);
        for &ball in &balls {
            let offset = state(world, ball).position - Vec3::Y * 0.9;
            assert!(offset.abs().max_element() < 0.95, "step {}: {offset}", world.steps());
        }
    });
    assert!(energy(&world) < 64.0 * 9.81 * 0.3);
}

#[test]
fn a_ball_rides_a_sinking_beam_without_bouncing_and_a_swinging_bat_hits_one() {
    let beam = |world: &mut PhysicsWorld, spin: Vec3| {
        let body = RigidBodyBuilder::kinematic_velocity_based().translation(Vec3::Y * 50.0);
        world.rapier_mut().insert(body.angvel(spin), ColliderBuilder::cuboid(30.0, 0.02, 0.5));
    };
    let mut world = plain_at(60.0, flat);
    beam(&mut world, Vec3::Z * -0.1);
    let from = Vec3::new(20.0, 50.02 + BILLIARD, 0.0);
    let ball = shoot(&mut world, billiard(), from, Vec3::Y * -2.0);
    watch(&mut world, 0.5, |world| assert_near(state(world, ball).velocity.y, -2.0, 0.1));

    let mut world = weightless(60.0);
    beam(&mut world, Vec3::Z * 20.0);
    let ball = shoot(&mut world, billiard(), Vec3::new(0.0, 52.0, 0.0), Vec3::ZERO);
    run(&mut world, 0.1);
    assert_near(state(&world, ball).velocity.length(), 1.95 * 40.0, 1.0);
}
