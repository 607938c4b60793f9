//! What a character stands on, and where its feet are.

use physics_bridge::glam::Vec3;
use physics_bridge::rapier3d::prelude::*;
use physics_bridge::{Ball, BodyHandle, Character, PhysicsWorld};

use crate::scene::*;

type Height<'a> = &'a dyn Fn(f64, f64) -> f64;

fn drop_in(world: &mut PhysicsWorld, feet: Vec3) -> BodyHandle {
    let mut character = Character::default();
    character.forward_offset = 0.0;
    let fox = world.add_character(character, feet, Vec3::X).unwrap();
    run(world, 2.0);
    fox
}

#[track_caller]
fn assert_stands_and_jumps(world: &mut PhysicsWorld, fox: BodyHandle, place: &str) {
    let start = state(world, fox).position;
    watch(world, 1.0, |world| assert!(world.character(fox).unwrap().grounded, "{place}"));
    assert!(state(world, fox).position.distance(start) < 0.01, "{place}: it creeps");
    assert!(world.jump(fox, 4.905).unwrap(), "{place}");
    run(world, 0.5);
    assert_near(state(world, fox).position.y - start.y, 1.226, 0.05);
}

#[test]
fn under_a_roof_the_feet_are_on_the_floor() {
    for (degrees, headroom) in [(0.0, 0.62), (0.0, 0.9), (0.0, 1.1), (25.0, 0.9), (-40.0, 0.9)] {
        let floor = slope(degrees);
        let mut world = world_on(&floor);
        add(&mut world, tile([2.0, -2.0], 4.0, 2, |x, z| floor(x, z) + headroom));
        let fox = stand(&mut world, Character::default(), 0.0, Vec3::X);
        world.steer(fox, Vec3::X * 2.0).unwrap();
        watch(&mut world, 4.0, |world| {
            let feet = world.character(fox).unwrap().feet;
            assert_near(feet.y, floor(feet.x.into(), 0.0) as f32, 0.01);
        });
        assert!(world.character(fox).unwrap().feet.x > 7.0);
        let under = Vec3::new(4.0, floor(4.0, 0.0) as f32, 0.0);
        world.place_character(fox, under, Vec3::X).unwrap();
        assert_near(world.character(fox).unwrap().feet.distance(under), 0.0, 0.01);
    }
}

#[test]
fn jumping_under_a_roof_leaves_the_feet_under_it() {
    let mut world = world_on(flat);
    let fox = stand(&mut world, Character::default(), 0.0, Vec3::X);
    add(&mut world, tile([-2.0; 2], 4.0, 2, |_, _| 1.5));
    world.jump(fox, 6.0).unwrap();
    watch(&mut world, 1.5, |world| assert!(world.character(fox).unwrap().feet.y < 0.91));
}

#[test]
fn feet_far_behind_the_sphere_find_a_slope_that_rises_above_it() {
    let mut world = world_on(slope(-45.0));
    let mut character = Character::default();
    character.forward_offset = 1.5;
    let fox = stand(&mut world, character, 0.0, Vec3::X);
    run(&mut world, 1.0);
    assert_near(world.character(fox).unwrap().feet.distance(Vec3::Z * 0.3), 0.0, 0.02);
}

#[test]
fn on_the_hosts_low_deck_or_ramp_the_feet_are_on_it() {
    for tilt in [0.0, 0.3, -0.3] {
        let mut world = world_on(flat);
        let deck = ColliderBuilder::cuboid(1.0, 0.001, 1.0).rotation(Vec3::Z * tilt);
        world.rapier_mut().insert_collider(deck.translation(Vec3::Y * 0.4), None);
        let fox = world.add_character(Character::default(), Vec3::Y * 0.6, Vec3::X).unwrap();
        run(&mut world, 1.0);
        let feet = world.character(fox).unwrap().feet;
        assert_near(feet.y, 0.4 + feet.x * tilt.tan(), 0.01);
    }
}

#[test]
fn steep_faces_that_hold_it_up_are_footing() {
    for degrees in [55f64, 70.0, 82.0] {
        let rise = degrees.to_radians().tan();
        let pits: [(&str, Height); 5] = [
            ("trench", &|x, _| x.abs() * rise),
            ("lopsided trench", &|x, _| (x * rise).max(-x * 1.3)),
            ("sloping trench", &|x, z| x.abs() * rise + z * 0.3),
            ("pyramid", &|x, z| (x.abs() + z.abs()) * rise),
            ("bowl", &|x, z| x.hypot(z) * rise),
        ];
        for (name, pit) in pits {
            let mut world = world();
            add(&mut world, tile([-4.0; 2], 8.0, 8, pit));
            let fox = drop_in(&mut world, Vec3::new(0.02, 3.5, 0.0));
            assert_stands_and_jumps(&mut world, fox, &format!("{name} of {degrees}°"));
        }
    }
}

#[test]
fn it_walks_into_a_pit_and_jumps_out_but_does_not_climb_out() {
    let mut world = world();
    let rise = 55f64.to_radians().tan();
    add(&mut world, tile([-7.0; 2], 14.0, 20, |x, _| (x.abs() * rise - 1.0).min(0.0)));
    let fox = stand(&mut world, Character::default(), -3.0, Vec3::X);
    world.steer(fox, Vec3::X * 1.5).unwrap();
    run(&mut world, 5.0);
    assert_near(state(&world, fox).position.x, 0.0, 0.05);
    assert!(world.jump(fox, 5.5).unwrap());
    run(&mut world, 2.0);
    let end = world.character(fox).unwrap();
    assert!(end.grounded && end.feet.x > 1.0 && end.feet.y.abs() < 0.01, "{end:?}");
}

#[test]
fn it_walks_along_a_trench_that_is_no_steeper_than_it_can_climb() {
    for (rise, walks) in [(0.0, true), (0.4, true), (-0.4, true), (1.6, false)] {
        let mut world = world_on(|x, z| x.abs() * 2.0 + z * rise);
        let fox = world.add_character(Character::default(), Vec3::Y * 0.5, Vec3::Z).unwrap();
        run(&mut world, 1.0);
        assert_eq!(world.character(fox).unwrap().grounded, walks);
        let start = state(&world, fox).position.z;
        world.steer(fox, Vec3::Z * 3.0).unwrap();
        run(&mut world, 2.0);
        let walked = state(&world, fox).position.z - start;
        assert!(if walks { (walked - 5.85).abs() < 0.2 } else { walked < 0.0 }, "{rise}: {walked}");
    }
}

#[test]
fn the_gap_between_balls_or_walls_is_footing() {
    for (count, pinned) in [(2, true), (3, true), (3, false), (4, true)] {
        let mut world = world_on(flat);
        for index in 0..count {
            let (x, z) = (index as f32 * std::f32::consts::TAU / count as f32).sin_cos();
            let mut boulder = Ball::new(0.7, 9000.0);
            boulder.restitution = 0.0;
            let away = if count == 4 { 0.995 } else { 0.9 };
            let ball = rest_ball(&mut world, boulder, x * away * 0.999, z * away * 0.999);
            if pinned {
                world.pin(ball).unwrap();
            }
        }
        let fox = drop_in(&mut world, Vec3::Y * 0.9);
        assert!(state(&world, fox).position.y > 0.7);
        assert_stands_and_jumps(&mut world, fox, &format!("{count} balls, pinned: {pinned}"));
    }

    let mut world = world_on(|x, _| x.max(0.0) * 2.0 - x.min(0.0) * 0.01);
    let wall = ColliderBuilder::cuboid(0.5, 20.0, 9.0).translation(Vec3::X * 0.5);
    world.rapier_mut().insert_collider(wall, None);
    let fox = drop_in(&mut world, Vec3::new(1.4, 4.0, 0.0));
    assert_stands_and_jumps(&mut world, fox, "a cliff and the host's wall");
}

fn platform(body: RigidBodyBuilder) -> (PhysicsWorld, RigidBodyHandle, BodyHandle) {
    let mut world = world_on(flat);
    let deck = ColliderBuilder::cuboid(4.0, 0.5, 4.0).mass(5000.0);
    let (deck, _) = world.rapier_mut().insert(body.translation(Vec3::Y * 19.5), deck);
    let fox = world.add_character(Character::default(), Vec3::new(2.0, 20.0, 0.0), Vec3::X);
    run(&mut world, 3.0);
    (world, deck, fox.unwrap())
}

#[test]
fn it_is_carried_by_what_it_stands_on() {
    let motions = [
        (Vec3::X * 3.0, 0.0),
        (Vec3::Y * 3.0, 0.0),
        (Vec3::new(2.0, -4.0, 1.0), 0.0),
        (Vec3::ZERO, 1.0),
    ];
    for (velocity, spin) in motions {
        let bodies = [
            RigidBodyBuilder::kinematic_velocity_based(),
            RigidBodyBuilder::kinematic_position_based(),
        ];
        for body in bodies {
            let (mut world, deck, fox) = platform(body);
            for _ in 0..180 {
                let rigid = &mut world.rapier_mut().bodies[deck];
                if rigid.body_type() == RigidBodyType::KinematicVelocityBased {
                    rigid.set_linvel(velocity, true);
                    rigid.set_angvel(Vec3::Y * spin, true);
                } else {
                    let turned = Rotation::from_rotation_y(spin * DT) * *rigid.rotation();
                    let next = Pose::from_parts(rigid.translation() + velocity * DT, turned);
                    rigid.set_next_kinematic_position(next);
                }
                run(&mut world, DT);
                let now = world.character(fox).unwrap();
                assert!(now.grounded && now.speed < 0.05, "{velocity} {spin}: {now:?}");
            }
            let pose = *world.rapier().bodies[deck].position();
            let center = pose.inverse_transform_point(state(&world, fox).position);
            assert!(
                center.distance(Vec3::new(2.3, 0.8, 0.0)) < 0.03,
                "{velocity} {spin}: {center}"
            );
        }
    }
}

#[test]
fn it_walks_and_jumps_relative_to_a_moving_platform() {
    let raft = RigidBodyBuilder::dynamic().lock_rotations().enabled_translations(true, false, true);
    let lift = RigidBodyBuilder::kinematic_velocity_based();
    for (body, velocity) in [(raft, Vec3::X * 4.0), (lift, Vec3::new(4.0, 6.0, 0.0))] {
        let (mut world, deck, fox) = platform(body);
        world.rapier_mut().bodies[deck].set_linvel(velocity, true);
        run(&mut world, 0.5);
        let on_deck = |world: &PhysicsWorld| {
            state(world, fox).position - world.rapier().bodies[deck].translation()
        };
        world.steer(fox, Vec3::NEG_X).unwrap();
        run(&mut world, 0.5);
        let start = on_deck(&world);
        assert!(world.jump(fox, 4.905).unwrap());
        run(&mut world, 0.5);
        assert!((on_deck(&world) - start).distance(Vec3::new(-0.5, 1.226, 0.0)) < 0.05);
        run(&mut world, 1.5);
        assert!((on_deck(&world) - start).distance(Vec3::X * -2.0) < 0.1);
        assert_near(world.character(fox).unwrap().speed, 1.0, 0.02);

        world.steer(fox, Vec3::ZERO).unwrap();
        world.place_character(fox, Vec3::X * -50.0, Vec3::X).unwrap();
        run(&mut world, 0.5);
        assert_near(world.character(fox).unwrap().feet.distance(Vec3::X * -50.0), 0.0, 0.005);
    }
}
