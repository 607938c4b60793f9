//! The fixed step.

use physics_bridge::glam::Vec3;
use physics_bridge::rapier3d::prelude::{ColliderBuilder, RigidBodyBuilder};
use physics_bridge::{BodyState, Character, PhysicsWorld, Settings};

use crate::scene::*;

fn play(frame: impl Fn(u32) -> f32) -> [BodyState; 2] {
    let mut world = world_on(|x, z| (x * 0.2).sin() * (z * 0.3).cos() * 0.6 - x.max(0.0) * 0.3);
    let ball = rest_ball(&mut world, toy(), 0.0, 0.0);
    let fox = stand(&mut world, Character::default(), -4.0, Vec3::X);
    let mut end = None;
    for index in 0.. {
        let input = |world: &mut PhysicsWorld| {
            let to_ball = state(world, ball).position - state(world, fox).position;
            world.steer(fox, to_ball.normalize() * (3 + world.steps() / 100) as f32).unwrap();
            if world.steps() == 400 {
                end = Some([state(world, ball), state(world, fox)]);
            }
        };
        world.advance_with(frame(index), input).unwrap();
        if end.is_some() {
            break;
        }
    }
    end.unwrap()
}

#[test]
fn the_same_inputs_give_the_same_result_at_any_frame_rate() {
    let expected = play(|_| 1.0 / 60.0);
    assert!(expected[0].position.length() > 10.0);
    assert_eq!(play(|_| 1.0 / 30.0), expected);
    assert_eq!(play(|_| 1.0 / 144.0), expected);
    assert_eq!(play(|index| (index * 7 % 40) as f32 * 0.001), expected);
}

#[test]
fn a_frame_of_one_step_always_takes_exactly_one() {
    let mut world = world();
    for seconds in [1.0 / 60.0, 0.016_666_666, 0.016_666_67] {
        assert!((0..20_000).all(|_| world.advance(seconds).unwrap() == 1));
    }
    assert_eq!((0..1440).map(|_| world.advance(1.0 / 144.0).unwrap()).sum::<u32>(), 600);
}

#[test]
fn catching_up_is_capped_and_the_loss_counted() {
    let mut settings = Settings::default();
    (settings.step_rate, settings.max_catch_up) = (100.0, 7);
    let mut world = PhysicsWorld::new(settings).unwrap();
    assert_eq!(world.advance(2.0).unwrap(), 7);
    assert_eq!(world.advance(0.02).unwrap(), 2);
    assert_eq!((world.steps(), world.dropped_steps()), (9, 193));
}

#[test]
fn poses_move_evenly_between_steps() {
    let mut world = world_on(flat);
    let ball = rest_ball(&mut world, lossless(1.0), 0.0, 9.0);
    let fox = stand(&mut world, Character::default(), 0.0, Vec3::X);
    world.set_velocity(ball, Vec3::X * 7.0).unwrap();
    world.steer(fox, Vec3::X * 5.0).unwrap();
    run(&mut world, 1.0);
    for _ in 0..100 {
        let (pose, feet) = (world.pose(ball).unwrap(), world.character(fox).unwrap().feet);
        world.advance(1.0 / 144.0).unwrap();
        let next = world.pose(ball).unwrap();
        assert_near((next.translation.x - pose.translation.x) * 144.0, 5.0, 0.05);
        assert_near(next.rotation.angle_between(pose.rotation) * 144.0, 5.0, 0.1);
        assert_near((world.character(fox).unwrap().feet.x - feet.x) * 144.0, 5.0, 0.05);
    }
}

#[test]
fn gravity_sets_which_way_is_down() {
    let mut settings = Settings::default();
    settings.gravity = Vec3::Y * -1.6;
    let mut world = PhysicsWorld::new(settings).unwrap();
    add(&mut world, tile([-100.0; 2], 200.0, 4, slope(70.0)));
    let ball = world.add_ball(lossless(1.0), Vec3::Y * 50.0).unwrap();
    run(&mut world, 1.0);
    assert_near(state(&world, ball).velocity.y, -1.6, 0.01);

    let normal = world.ground_at(Vec3::ZERO).unwrap().normal;
    world.set_gravity(normal * -9.81).unwrap();
    let fox = world.add_character(Character::default(), Vec3::ZERO, Vec3::Z).unwrap();
    run(&mut world, 1.0);
    let fox = world.character(fox).unwrap();
    assert!(fox.grounded && fox.feet.length() < 0.01);
}

#[test]
fn a_long_step_is_one_step_to_the_host() {
    let mut world = plain_at(10.0, flat);
    let deck = RigidBodyBuilder::kinematic_position_based().translation(Vec3::Y * 4.5);
    let (deck, _) = world.rapier_mut().insert(deck, ColliderBuilder::cuboid(9.0, 0.5, 9.0));
    let fox = world.add_character(Character::default(), Vec3::Y * 5.0, Vec3::X).unwrap();
    world.advance(0.5).unwrap();
    for step in 1..=10 {
        let before = state(&world, fox).position;
        let target = Vec3::new(0.3 * step as f32, 4.5, 0.0);
        world.rapier_mut().bodies[deck].set_next_kinematic_translation(target);
        assert_eq!(world.advance(0.1).unwrap(), 1);
        let deck = &world.rapier().bodies[deck];
        assert_near(deck.translation().distance(target), 0.0, 1e-4);
        assert_near(deck.linvel().x, 3.0, 0.01);
        assert_near(state(&world, fox).position.x - before.x, 0.3, 0.01);
        assert_near(world.pose(fox).unwrap().translation.distance(before), 0.0, 1e-4);
    }
    assert_eq!(world.steps(), 15);
}
