//! Standing, walking, turning and pushing.

use physics_bridge::glam::Vec3;
use physics_bridge::{Activity, BodyHandle, Character, CharacterState, PhysicsWorld};

use crate::scene::*;

fn of(world: &PhysicsWorld, body: BodyHandle) -> CharacterState {
    world.character(body).unwrap()
}

fn with(change: impl FnOnce(&mut Character)) -> Character {
    let mut character = Character::default();
    change(&mut character);
    character
}

#[test]
fn the_feet_are_on_the_ground_behind_the_sphere_whatever_its_radius() {
    for degrees in [0.0, 30.0, -30.0] {
        for (radius, offset) in [(0.1, 0.0), (0.3, 0.3), (1.0, 0.6)] {
            let mut world = world_on(slope(degrees));
            let character = with(|c| (c.radius, c.forward_offset) = (radius, offset));
            let fox = stand(&mut world, character, 0.0, Vec3::X);
            for seconds in [0.0, 1.0] {
                run(&mut world, seconds);
                let feet = of(&world, fox).feet;
                assert!(feet.distance(Vec3::Z * 0.3) < 0.01, "{degrees}° r {radius}: {feet}");
                assert_near(state(&world, fox).position.x, offset, 0.01);
                assert!(of(&world, fox).grounded);
            }
        }
    }
}

#[test]
fn it_does_not_creep_on_a_slope_even_when_kept_awake() {
    let mut world = world_on(slope(45.0));
    let fox = stand(&mut world, Character::default(), 0.0, Vec3::Z);
    let start = of(&world, fox).feet;
    watch(&mut world, 30.0, |world| world.rapier_mut().wake_up(fox.rapier(), true));
    assert_near(of(&world, fox).feet.distance(start), 0.0, 0.01);
    assert!(of(&world, fox).ground_normal.distance(Vec3::new(-1.0, 1.0, 0.0).normalize()) < 0.01);
    run(&mut world, 1.0);
    assert_eq!(state(&world, fox).activity, Activity::Asleep);
}

#[test]
fn it_keeps_the_wanted_speed_up_and_down_hill_and_stops() {
    for degrees in [0.0, 40.0, -40.0] {
        let mut world = world_on(slope(degrees));
        let fox = stand(&mut world, Character::default(), 0.0, Vec3::X);
        run(&mut world, 1.0);
        world.steer(fox, Vec3::new(8.0, 3.0, 0.0)).unwrap();
        run(&mut world, 0.5);
        watch(&mut world, 3.0, |world| {
            assert_near(of(world, fox).speed, 8.0, 0.1);
            assert!(of(world, fox).grounded);
        });
        world.steer(fox, Vec3::ZERO).unwrap();
        run(&mut world, 0.4);
        assert_near(of(&world, fox).velocity.length(), 0.0, 0.02);
    }
}

#[test]
fn acceleration_and_turn_rate_set_its_pace() {
    let mut world = world_on(flat);
    let fox = stand(&mut world, with(|c| (c.acceleration, c.turn_rate) = (4.0, 1.0)), 0.0, Vec3::X);
    world.steer(fox, Vec3::Z * 8.0).unwrap();
    run(&mut world, 1.0);
    assert_near(of(&world, fox).speed, 4.0, 0.05);
    assert_near(of(&world, fox).facing.angle_between(Vec3::X), 1.0, 0.03);
}

fn height_reached(degrees: f64, character: Character, direction: Vec3) -> f32 {
    let mut world = world_on(|x, z| slope(degrees)(x.max(0.0), z));
    let fox = stand(&mut world, character, -3.0, Vec3::X);
    world.steer(fox, direction.normalize() * 8.0).unwrap();
    let mut highest = 0f32;
    watch(&mut world, 6.0, |world| {
        highest = highest.max(state(world, fox).position.y - character.radius);
        assert!(clearance(world, fox) > -0.01);
    });
    highest
}

#[test]
fn it_climbs_slopes_but_not_cliffs() {
    for direction in [Vec3::X, Vec3::new(1.0, 0.0, 1.0), Vec3::new(0.3, 0.0, 1.0)] {
        assert!(height_reached(48.0, Character::default(), direction) > 5.0);
        for degrees in [52.0, 65.0, 88.0] {
            assert_near(height_reached(degrees, Character::default(), direction), 0.0, 0.05);
        }
    }
    assert!(height_reached(65.0, with(|c| c.max_slope = 1.2), Vec3::X) > 5.0);
}

#[test]
fn it_slides_along_a_wall_and_has_no_speed_against_it() {
    let mut world = world_on(|x, _| x.max(0.0) * 5.0);
    let fox = stand(&mut world, Character::default(), -2.0, Vec3::X);
    world.steer(fox, Vec3::X * 8.0).unwrap();
    run(&mut world, 1.0);
    assert_near(of(&world, fox).speed, 0.0, 0.01);
    world.steer(fox, Vec3::new(4.0, 0.0, 4.0)).unwrap();
    run(&mut world, 1.5);
    assert_near(of(&world, fox).velocity.z, 4.0, 0.1);
}

#[test]
fn pressing_into_a_cliff_does_not_slow_the_slide_down_it() {
    let fall = |push: f32| {
        let mut world = world_on(slope(60.0));
        let fox = stand(&mut world, Character::default(), 0.0, Vec3::X);
        world.steer(fox, Vec3::X * push).unwrap();
        run(&mut world, 2.0);
        assert!(!of(&world, fox).grounded && state(&world, fox).on_ground);
        state(&world, fox).velocity.y
    };
    assert_near(fall(0.0), -9.81 * 0.75 * 2.0, 0.3);
    assert_near(fall(8.0), fall(0.0), 0.3);
}

#[test]
fn it_is_not_launched_off_a_crest() {
    let mut world = world_on(|x, _| -0.9 * (x.rem_euclid(8.0) - 4.0).abs());
    let fox = stand(&mut world, Character::default(), -40.0, Vec3::X);
    world.steer(fox, Vec3::X * 8.0).unwrap();
    watch(&mut world, 8.0, |world| {
        assert_near(clearance(world, fox), 0.0, 0.01);
        assert!(of(world, fox).grounded);
    });
    assert!(of(&world, fox).feet.x > 10.0);
}

#[test]
fn a_ramp_that_ends_in_a_cliff_drops_it_without_a_leap() {
    let mut world = world_on(|x, _| if x < 0.0 { x * 0.8 } else { -x * 20.0 });
    let fox = stand(&mut world, Character::default(), -6.0, Vec3::X);
    world.steer(fox, Vec3::X * 8.0).unwrap();
    watch(&mut world, 2.0, |world| assert!(state(world, fox).position.y < 0.4));
    assert!(!of(&world, fox).grounded && of(&world, fox).feet.y < -4.0);
    assert_eq!(of(&world, fox).ground_normal, Vec3::Y);
}

#[test]
fn turning_on_the_spot_leaves_the_feet_in_place() {
    for degrees in [0.0, 25.0] {
        let mut world = world_on(slope(degrees));
        let fox = stand(&mut world, with(|c| c.forward_offset = 0.5), 0.0, Vec3::X);
        run(&mut world, 1.0);
        let feet = of(&world, fox).feet;
        world.face(fox, Vec3::NEG_X).unwrap();
        watch(&mut world, 1.0, |world| {
            assert_near(of(world, fox).feet.distance(feet), 0.0, 0.01);
            assert!(of(world, fox).grounded && of(world, fox).speed < 0.05);
        });
        assert!(of(&world, fox).facing.distance(Vec3::NEG_X) < 0.01);
        assert_near(state(&world, fox).position.x, -0.5, 0.01);
    }
}

#[test]
fn it_jumps_only_from_the_ground_and_steers_in_the_air() {
    for air_acceleration in [0.0, 2.0] {
        let mut world = world_on(flat);
        let fox = stand(&mut world, with(|c| c.air_acceleration = air_acceleration), 0.0, Vec3::X);
        assert!(world.jump(fox, 4.905).unwrap());
        run(&mut world, DT);
        world.steer(fox, Vec3::X * 8.0).unwrap();
        run(&mut world, 0.5);
        assert_near(of(&world, fox).feet.y, 1.226, 0.05);
        assert_near(of(&world, fox).velocity.x, air_acceleration * 0.5, 0.05);
        assert!(!world.jump(fox, 5.0).unwrap());
        run(&mut world, 0.7);
        assert!(of(&world, fox).grounded);
    }
}

fn push(character: Character, speed: f32) -> f32 {
    let mut world = world_on(flat);
    let ball = rest_ball(&mut world, toy(), 0.0, 0.3);
    let fox = stand(&mut world, character, -5.0, Vec3::X);
    run(&mut world, 1.0);
    world.steer(fox, Vec3::X * speed).unwrap();
    watch(&mut world, 5.0, |world| {
        let apart = state(world, ball).position - state(world, fox).position;
        assert!(apart.length() > 1.8 - 0.05, "the nose is in the ball: {apart}");
        assert!(apart.x > 0.0, "it went under the ball");
        assert!(clearance(world, fox) > -0.01 && clearance(world, ball) > -0.01);
    });
    state(&world, ball).position.x
}

#[test]
fn it_pushes_a_ball_of_twice_its_mass_ahead_of_it() {
    assert!(push(Character::default(), 2.0) > 5.0);
    assert!(push(Character::default(), 5.0) > 15.0);
    assert!(push(with(|c| c.mass = 0.2), 2.0) < 1.0);
}

#[test]
fn it_stops_at_the_rim_of_the_loaded_ground_and_can_walk_back() {
    let mut world = world_on(flat);
    let fox = stand(&mut world, Character::default(), 95.0, Vec3::X);
    world.steer(fox, Vec3::X * 8.0).unwrap();
    run(&mut world, 2.0);
    assert_near(state(&world, fox).position.x, 100.0, 0.05);
    assert!(of(&world, fox).grounded);
    world.steer(fox, Vec3::X * -8.0).unwrap();
    run(&mut world, 1.0);
    assert!(of(&world, fox).feet.x < 95.0);
    world.place_character(fox, Vec3::ZERO, Vec3::Z).unwrap();
    assert!(of(&world, fox).feet.length() < 0.01 && of(&world, fox).facing == Vec3::Z);
}

#[test]
fn a_jump_does_not_outlast_a_pin_or_a_teleport() {
    type Interrupt = fn(&mut PhysicsWorld, BodyHandle);
    let interruptions: [Interrupt; 3] = [
        |world, fox| world.teleport(fox, Vec3::new(9.0, 0.3, 0.0)).unwrap(),
        |world, fox| world.pin(fox).unwrap(),
        |world, fox| {
            world.pin(fox).unwrap();
            assert!(!world.jump(fox, 5.0).unwrap());
        },
    ];
    for interrupt in interruptions {
        let mut world = world_on(flat);
        let fox = stand(&mut world, Character::default(), 0.0, Vec3::X);
        assert!(world.jump(fox, 5.0).unwrap());
        interrupt(&mut world, fox);
        world.release(fox).unwrap();
        watch(&mut world, 0.5, |world| assert!(of(world, fox).grounded));
    }
}
