//! What a change of ground does to characters and to bodies that lie on each other.

use physics_bridge::glam::Vec3;
use physics_bridge::rapier3d::prelude::ColliderBuilder;
use physics_bridge::*;

use crate::host::add_crate;
use crate::scene::*;

fn ground(world: &mut PhysicsWorld, height: impl Fn(f64, f64) -> f64) -> GroundHandle {
    add(world, tile([-50.0; 2], 100.0, 4, height))
}

fn swap(world: &mut PhysicsWorld, old: GroundHandle, height: impl Fn(f64, f64) -> f64) {
    let (shape, pose) = tile([-50.0; 2], 100.0, 4, height);
    world.swap_ground(&[old], &[(&shape, pose)]).unwrap();
}

#[test]
fn a_character_running_uphill_does_not_leap_when_the_hill_is_swapped_away() {
    for (drop, wait) in [(0.05, false), (3.0, false), (3.0, true)] {
        let mut world = world();
        let mut hill = ground(&mut world, slope(40.0));
        let fox = stand(&mut world, Character::default(), 0.0, Vec3::X);
        world.steer(fox, Vec3::X * 8.0).unwrap();
        run(&mut world, 1.0);
        let before = state(&world, fox);
        assert!(before.velocity.y > 6.0);
        if wait {
            world.remove_ground(hill).unwrap();
            run(&mut world, 0.5);
            hill = add(&mut world, tile([900.0; 2], 1.0, 1, flat));
        }
        swap(&mut world, hill, |_, _| f64::from(before.position.y) - 0.3 - drop);
        watch(&mut world, 1.5, |world| {
            assert!(state(world, fox).position.y < before.position.y + 0.01, "{drop} m, {wait}");
        });
        assert!(world.character(fox).unwrap().grounded);
    }
}

#[test]
fn a_character_left_in_the_air_is_not_grounded_but_one_that_jumped_flies_on() {
    let mut world = world();
    let level = ground(&mut world, flat);
    let [idle, leaping] = [0.0, 5.0].map(|x| stand(&mut world, Character::default(), x, Vec3::X));
    run(&mut world, 2.0);
    world.jump(leaping, 5.0).unwrap();
    run(&mut world, DT);
    let flight = state(&world, leaping).velocity;
    swap(&mut world, level, |_, _| -9.0);
    assert!(!world.character(idle).unwrap().grounded && !world.jump(idle, 5.0).unwrap());
    assert!(flight.y > 4.0 && state(&world, leaping).velocity == flight);
}

#[test]
fn a_character_on_the_hosts_collider_stays_grounded_through_a_swap() {
    let mut world = world();
    let level = ground(&mut world, flat);
    world.rapier_mut().insert_collider(ColliderBuilder::cuboid(3.0, 5.0, 3.0), None);
    let fox = world.add_character(Character::default(), Vec3::Y * 5.0, Vec3::X).unwrap();
    run(&mut world, 3.0);
    swap(&mut world, level, |_, _| -1.0);
    assert!(world.character(fox).unwrap().grounded);
}

#[test]
fn a_buried_stack_is_lifted_as_a_stack() {
    for (crates, rise) in [(false, 0.6), (false, 5.0), (true, 5.0)] {
        let mut world = world();
        let level = ground(&mut world, flat);
        // Out of order, so that the order of handles is not that of height.
        let heights = [1.5, 0.5, 2.5];
        let stack = heights.map(|y| {
            let center = Vec3::new(1.0, y, 2.0);
            if crates {
                let body = add_crate(&mut world, center);
                return world.adopt(body, 0.5).unwrap();
            }
            world.add_ball(Ball::new(0.5, 5.0), center).unwrap()
        });
        let flying = world.add_ball(toy(), Vec3::new(1.0, 30.0, 2.0)).unwrap();
        swap(&mut world, level, |_, _| f64::from(rise));
        assert_eq!((state(&world, flying).position.y, state(&world, flying).lifts), (30.0, 0));
        watch(&mut world, 0.2, |world| {
            for (body, y) in stack.into_iter().zip(heights) {
                assert_near(state(world, body).position.y, y + rise, 0.02);
                assert_eq!(state(world, body).lifts, 1);
            }
        });
    }
}
