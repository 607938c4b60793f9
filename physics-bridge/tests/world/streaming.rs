//! Ground arriving, changing and leaving under bodies.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};

use physics_bridge::glam::{DAffine3, DVec3, Vec3};
use physics_bridge::*;

use crate::scene::*;

fn swap_for_quarters(
    world: &mut PhysicsWorld,
    old: &[GroundHandle],
    height: impl Fn(f64, f64) -> f64,
) -> Vec<GroundHandle> {
    let corners = [[-50.0, -50.0], [0.0, -50.0], [-50.0, 0.0], [0.0, 0.0]];
    let tiles = corners.map(|corner| tile(corner, 50.0, 10, &height));
    world.swap_ground(old, &tiles.each_ref().map(|(shape, pose)| (shape, *pose))).unwrap()
}

fn world_with_parent() -> (PhysicsWorld, GroundHandle) {
    let mut world = world();
    let parent = add(&mut world, tile([-50.0; 2], 100.0, 10, flat));
    (world, parent)
}

#[test]
fn a_swap_leaves_one_surface_that_answers_at_once() {
    let (mut world, parent) = world_with_parent();
    let children = swap_for_quarters(&mut world, &[parent], |_, _| -2.0);
    let from = Vec3::new(5.0, 10.0, 5.0);
    let hit = world.cast_ray(from, Vec3::NEG_Y, 100.0).unwrap();
    assert_near(hit.point.y, -2.0, 0.001);
    assert_eq!((hit.ground, world.ground_count()), (children[3], 4));

    let ray = rapier3d::prelude::Ray::new(from + 0.7 * Vec3::X, Vec3::NEG_Y);
    let (collider, _) = world.rapier().cast_ray(&ray, 100.0, true, Default::default()).unwrap();
    assert_eq!(collider, children[3].rapier());

    let (shape, pose) = tile([-50.0; 2], 100.0, 10, |_, _| -5.0);
    world.swap_ground(&children, &[(&shape, pose)]).unwrap();
    assert_near(world.ground_at(from).unwrap().point.y, -5.0, 0.001);
    assert_eq!(world.rapier().colliders.len(), 1);
}

#[test]
fn buried_bodies_are_lifted_and_not_launched() {
    for rise in [0.05, 1.0, 2.9, 80.0] {
        let (mut world, parent) = world_with_parent();
        let ball = rest_ball(&mut world, toy(), 0.0, 0.0);
        let pinned = rest_ball(&mut world, toy(), 20.0, 0.0);
        world.pin(pinned).unwrap();
        let fox = stand(&mut world, Character::default(), -10.0, Vec3::X);
        run(&mut world, 1.0);
        swap_for_quarters(&mut world, &[parent], |_, _| rise);
        assert_near(world.character(fox).unwrap().feet.y, rise as f32, 0.01);
        assert_near(world.pose(ball).unwrap().translation.y, rise as f32 + 1.5, 0.01);
        watch(&mut world, 1.0, |world| {
            for body in [ball, pinned, fox] {
                assert_near(clearance(world, body), 0.0, 0.005);
                assert_near(state(world, body).velocity.length(), 0.0, 0.05);
                assert_eq!((state(world, body).lifts, state(world, body).rescues), (1, 0));
            }
        });
    }
}

#[test]
fn a_rolling_ball_keeps_its_velocity_through_a_lift() {
    let (mut world, parent) = world_with_parent();
    let ball = rest_ball(&mut world, lossless(1.5), -20.0, 1.0);
    world.set_velocity(ball, Vec3::X * 7.0).unwrap();
    run(&mut world, 1.0);
    let before = state(&world, ball).velocity;
    swap_for_quarters(&mut world, &[parent], |_, _| 4.0);
    watch(&mut world, 4.0, |world| assert!(state(world, ball).velocity.distance(before) < 0.05));
}

#[test]
fn a_sleeper_left_in_the_air_wakes_and_the_others_sleep_on() {
    let (mut world, parent) = world_with_parent();
    // The tiles lie turned in their own frames, so their boxes take in their neighbours' bodies.
    let far = add(&mut world, tile([50.0, -50.0], 100.0, 50, flat));
    let dropped = rest_ball(&mut world, toy(), 0.0, 0.0);
    let elsewhere = rest_ball(&mut world, toy(), 56.0, 0.0);
    let fox = stand(&mut world, Character::default(), 60.0, Vec3::X);
    run(&mut world, 1.0);
    let before = state(&world, elsewhere);
    assert_eq!([before.activity, state(&world, dropped).activity], [Activity::Asleep; 2]);

    swap_for_quarters(&mut world, &[parent], |_, _| -3.0);
    assert_eq!(state(&world, dropped).activity, Activity::Awake);
    watch(&mut world, 4.0, |world| {
        assert_eq!(state(world, elsewhere), before);
        assert_eq!(state(world, fox).activity, Activity::Asleep);
    });
    assert_near(state(&world, dropped).position.y, -1.5, 0.01);
    assert_eq!(world.rapier().islands.num_active_bodies(), 0);

    world.remove_ground(far).unwrap();
    assert_eq!(state(&world, elsewhere).activity, Activity::Held);
}

#[test]
fn a_body_with_no_ground_waits_for_some() {
    let mut world = world();
    let ball = world.add_ball(toy(), Vec3::Y * 5.0).unwrap();
    let fox =
        world.add_character(Character::default(), Vec3::new(5.0, -7.0, 0.0), Vec3::X).unwrap();
    add(&mut world, tile([10.0, 10.0], 50.0, 2, flat));
    run(&mut world, 2.0);
    assert_eq!(state(&world, ball).position, Vec3::Y * 5.0);
    assert_eq!([state(&world, ball).activity, state(&world, fox).activity], [Activity::Held; 2]);
    add(&mut world, tile([-40.0, -40.0], 50.0, 2, flat));
    run(&mut world, 5.0);
    assert_near(state(&world, ball).position.y, 1.5, 0.005);
    assert_near(world.character(fox).unwrap().feet.y, 0.0, 0.005);
}

#[test]
fn a_ball_that_outruns_the_ground_goes_on_when_it_arrives() {
    let (mut world, _) = world_with_parent();
    let ball = rest_ball(&mut world, lossless(1.5), 20.0, 1.0);
    world.set_velocity(ball, Vec3::X * 14.0).unwrap();
    run(&mut world, 6.0);
    let held = state(&world, ball);
    assert_eq!(held.activity, Activity::Held);
    assert_near(held.position.x, 50.0, 0.2);
    add(&mut world, tile([50.0, -50.0], 100.0, 10, flat));
    run(&mut world, 1.0);
    assert_near(state(&world, ball).position.x, held.position.x + 10.0, 0.1);
    assert_near(state(&world, ball).angular_velocity.z, held.angular_velocity.z, 0.05);
}

#[test]
fn a_ball_that_flies_in_under_a_higher_tile_is_lifted() {
    let (mut world, _) = world_with_parent();
    add(&mut world, tile([50.0, -50.0], 100.0, 10, |_, _| 12.0));
    let ball = rest_ball(&mut world, lossless(1.5), 40.0, 1.0);
    world.set_velocity(ball, Vec3::X * 20.0).unwrap();
    watch(&mut world, 2.0, |world| assert!(clearance(world, ball) > -0.01));
    assert_near(state(&world, ball).position.y, 13.5, 0.01);
    assert_eq!(state(&world, ball).lifts, 1);
}

#[test]
fn a_body_under_a_bridge_stays_there() {
    let (mut world, _) = world_with_parent();
    let ball = rest_ball(&mut world, toy(), 0.0, 0.0);
    add(&mut world, tile([-10.0; 2], 20.0, 2, |_, _| 6.0));
    run(&mut world, 1.0);
    assert_near(state(&world, ball).position.y, 1.5, 0.005);
}

#[test]
fn one_shape_serves_in_two_places() {
    let mut world = world();
    let shape = GroundShape::new(grid([0.0; 2], 10.0, 2, DAffine3::IDENTITY, flat)).unwrap();
    for x in [0.0, 10.0] {
        world.add_ground(&shape, DAffine3::from_translation(DVec3::X * x)).unwrap();
    }
    let ball = rest_ball(&mut world, lossless(1.5), 2.0, 3.0);
    world.set_velocity(ball, Vec3::X * 7.0).unwrap();
    watch(&mut world, 3.0, |world| assert_near(state(world, ball).velocity.y, 0.0, 0.02));
    assert_near(state(&world, ball).velocity.x, 5.0, 0.05);
}

#[test]
fn the_floor_rescues_only_what_is_well_under_it_and_counts() {
    let (mut world, _) = world_with_parent();
    let ball = rest_ball(&mut world, toy(), 0.0, 0.0);
    let held = world.add_ball(toy(), Vec3::X * 500.0).unwrap();
    for floor in [None, Some(0.0), Some(1.9), Some(f32::NAN), Some(f32::INFINITY)] {
        assert_eq!(world.rescue(|_| floor), 0);
    }
    assert_eq!(world.rescue(|_| Some(2.1)), 1);
    assert_near(world.pose(ball).unwrap().translation.y, 3.6, 0.001);
    assert_eq!((state(&world, ball).rescues, state(&world, held).rescues), (1, 0));

    let mut settings = Settings::default();
    settings.rescue_depth = 0.1;
    let mut strict = PhysicsWorld::new(settings).unwrap();
    add(&mut strict, tile([-50.0; 2], 100.0, 1, flat));
    rest_ball(&mut strict, toy(), 0.0, 0.0);
    assert_eq!(strict.rescue(|_| Some(1.9)), 1);
}

#[test]
fn the_builder_works_elsewhere_never_blocks_a_poll_and_skips_cancelled_builds() {
    let builder = GroundBuilder::new(1).unwrap();
    let mesh = || grid([0.0; 2], 10.0, 4, DAffine3::IDENTITY, flat);
    let (open, gate) = mpsc::channel();
    let mut first = builder.build(move || {
        gate.recv().unwrap();
        mesh()
    });
    let ran = Arc::new(AtomicBool::new(false));
    let flag = ran.clone();
    drop(builder.build(move || {
        flag.store(true, Ordering::Relaxed);
        mesh()
    }));
    let last = builder.build(mesh);
    drop(builder);
    assert!(first.poll().is_none());
    open.send(()).unwrap();
    assert_eq!(last.wait().unwrap().triangle_count(), 32);
    assert_eq!(first.poll().unwrap().unwrap().triangle_count(), 32);
    assert!(matches!(first.poll(), Some(Err(Error::BuildFailed(_)))));
    assert!(!ran.load(Ordering::Relaxed));
}

#[test]
fn a_builder_without_threads_builds_each_shape_in_its_first_poll() {
    let builder = GroundBuilder::without_threads();
    let (built, threads) = mpsc::channel();
    let [mut first, second, cancelled] = [(); 3].map(|()| {
        let built = built.clone();
        builder.build(move || {
            built.send(std::thread::current().id()).unwrap();
            grid([0.0; 2], 10.0, 4, DAffine3::IDENTITY, flat)
        })
    });
    assert!(threads.try_recv().is_err());
    assert_eq!(first.poll().unwrap().unwrap().triangle_count(), 32);
    assert!(threads.try_iter().eq([std::thread::current().id()]));
    assert!(matches!(first.poll(), Some(Err(Error::BuildFailed(_)))));
    drop(cancelled);
    assert_eq!(second.wait().unwrap().triangle_count(), 32);
    assert_eq!(threads.try_iter().count(), 1);
}

#[test]
fn a_crack_between_tiles_does_not_count_as_missing_ground() {
    let mut world = world();
    for corner in [[-20.03, -20.03], [0.03, -20.03], [-20.03, 0.03], [0.03, 0.03]] {
        add(&mut world, tile(corner, 20.0, 4, flat));
    }
    let dropped = world.add_ball(toy(), Vec3::Y * 3.0).unwrap();
    let buried = world.add_ball(toy(), Vec3::new(0.0, -3.0, -9.0)).unwrap();
    let rolling = rest_ball(&mut world, lossless(1.5), -2.0, 9.0);
    world.set_velocity(rolling, Vec3::X * 1.4).unwrap();
    let fox =
        world.add_character(Character::default(), Vec3::new(-2.0, 0.0, 15.0), Vec3::X).unwrap();
    world.steer(fox, Vec3::X).unwrap();
    run(&mut world, 5.0);
    assert_near(state(&world, dropped).position.y, 1.5, 0.01);
    assert_near(state(&world, buried).position.y, 1.5, 0.01);
    assert!(state(&world, rolling).position.x > 2.5 && state(&world, fox).position.x > 2.5);
}

/// Rapier's broad phase keeps a collider's pairs for ever if its slot is reused in the same update.
#[test]
fn a_swap_does_not_reuse_the_slot_of_the_collider_that_it_removes() {
    let (mut world, parent) = world_with_parent();
    let slot = |ground: GroundHandle| ground.rapier().into_raw_parts().0;
    let children = swap_for_quarters(&mut world, &[parent], flat);
    assert!(children.into_iter().all(|child| slot(child) != slot(parent)));
}
