//! Many bodies and meshes coming and going.

use physics_bridge::glam::{DAffine3, DVec3, Vec3};
use physics_bridge::rapier3d::prelude::ColliderBuilder;
use physics_bridge::{Activity, PhysicsWorld};

use crate::scene::*;

fn pairs(world: &PhysicsWorld) -> usize {
    world.rapier().narrow_phase.contact_pairs().count()
}

/// An update of rapier visits the whole world, so one for each change would be quadratic. Any
/// update would find the pair that the first ball makes with the ground.
#[test]
fn adding_and_removing_does_not_update_the_whole_world() {
    let mut world = world_on(flat);
    rest_ball(&mut world, toy(), 0.0, 0.0);
    let (shape, _) = upright_tile([0.0; 2], 10.0, 1, flat);
    for index in 0..50 {
        let place = DVec3::new(200.0 + 10.0 * f64::from(index), 0.0, 0.0);
        let ground = world.add_ground(&shape, DAffine3::from_translation(place)).unwrap();
        let ball = world.add_ball(toy(), place.as_vec3() + 5.0).unwrap();
        world.remove_body(ball).unwrap();
        world.remove_ground(ground).unwrap();
        assert_eq!(pairs(&world), 0);
    }
    run(&mut world, DT);
    assert_eq!(pairs(&world), 1);
}

#[test]
fn nor_does_removing_many_meshes_each_with_the_hosts_colliders() {
    let mut world = world_on(flat);
    let (shape, _) = upright_tile([0.0; 2], 10.0, 1, flat);
    let load = |index: u32| {
        let place = DVec3::new(200.0 + 10.0 * f64::from(index), 0.0, 0.0);
        let tree = ColliderBuilder::ball(0.5).translation(place.as_vec3() + 5.0);
        let ground = world.add_ground(&shape, DAffine3::from_translation(place)).unwrap();
        (ground, world.rapier_mut().insert_collider(tree, None))
    };
    let tiles: Vec<_> = (0..50).map(load).collect();
    run(&mut world, DT);
    let mut ball = None;
    for (index, (ground, tree)) in tiles.into_iter().enumerate() {
        ball = ball.or((index == 20).then(|| rest_ball(&mut world, toy(), 0.0, 0.0)));
        world.remove_ground(ground).unwrap();
        world.rapier_mut().remove_collider(tree);
        assert_eq!(pairs(&world), 0);
    }
    run(&mut world, 0.5);
    assert_eq!((pairs(&world), world.rapier().colliders.len()), (1, 2));
    assert_near(clearance(&world, ball.unwrap()), 0.0, 0.005);
}

#[test]
fn bodies_and_meshes_that_take_over_freed_slots_collide_and_leave_nothing_behind() {
    let mut world = world();
    let (shape, pose) = upright_tile([-50.0; 2], 100.0, 1, flat);
    let mut ground = world.add_ground(&shape, pose).unwrap();
    let place = |index: usize| Vec3::new(index as f32 * 4.0 - 40.0, 1.5, 0.0);
    let mut balls: Vec<_> = (0..20).map(|i| world.add_ball(toy(), place(i)).unwrap()).collect();
    let mut random = Random(27);
    for round in 0..100 {
        for _ in 0..5 {
            let index = random.range(0.0, 20.0) as usize;
            world.remove_body(balls[index]).unwrap();
            balls[index] = world.add_ball(toy(), place(index)).unwrap();
        }
        if round % 3 == 0 {
            world.remove_ground(ground).unwrap();
            ground = world.add_ground(&shape, pose).unwrap();
        }
        run(&mut world, 0.05);
        assert_eq!(pairs(&world), 20);
        balls.iter().for_each(|&ball| assert_near(state(&world, ball).velocity.y, 0.0, 0.05));
    }
}

#[test]
fn what_lay_on_a_removed_or_teleported_body_falls_even_if_a_far_mesh_goes_too() {
    for remove in [true, false] {
        let mut world = world_on(flat);
        let far = add(&mut world, tile([900.0; 2], 10.0, 1, flat));
        let [lower, upper] = [1.5, 4.5].map(|y| world.add_ball(toy(), Vec3::Y * y).unwrap());
        world.pin(lower).unwrap();
        run(&mut world, 3.0);
        assert_eq!(state(&world, upper).activity, Activity::Asleep);
        if remove {
            world.remove_body(lower).unwrap();
        } else {
            world.teleport(lower, Vec3::X * 20.0).unwrap();
        }
        world.remove_ground(far).unwrap();
        run(&mut world, 0.5);
        assert!(state(&world, upper).position.y < 3.5);
    }
}

#[test]
fn when_a_crowd_leaves_the_rest_sleep_on_and_the_ground_still_bears_them() {
    let mut world = plain_at(60.0, flat);
    let sleeper = rest_ball(&mut world, toy(), -9.0, 0.0);
    run(&mut world, 3.0);
    let add = |i: u32| rest_ball(&mut world, toy(), (i % 70 * 4) as f32, (i / 70 * 4) as f32);
    let crowd: Vec<_> = (0..4900).map(add).collect();
    run(&mut world, DT);
    crowd[1..].iter().for_each(|&ball| world.remove_body(ball).unwrap());
    watch(&mut world, 0.3, |world| {
        assert_eq!((state(world, sleeper).activity, pairs(world)), (Activity::Asleep, 2));
        assert_near(state(world, crowd[0]).velocity.y, 0.0, 0.05);
    });
    world.set_velocity(sleeper, Vec3::NEG_X).unwrap();
    watch(&mut world, 0.3, |world| assert_near(state(world, sleeper).velocity.y, 0.0, 0.05));
}

#[test]
fn among_thousands_of_meshes_each_query_finds_its_own() {
    let mut world = world();
    let (shape, _) = upright_tile([0.0; 2], 10.0, 1, flat);
    let corner = |i: usize| DVec3::new((i % 50 * 10) as f64, (i % 7) as f64, (i / 50 * 10) as f64);
    let add = |i| world.add_ground(&shape, DAffine3::from_translation(corner(i))).unwrap();
    let tiles: Vec<_> = (0..2500).map(add).collect();
    tiles.iter().step_by(3).for_each(|&tile| world.remove_ground(tile).unwrap());
    for (index, &tile) in tiles.iter().enumerate() {
        let hit = world.ground_at(corner(index).as_vec3() + 5.0);
        assert_eq!(hit.map(|hit| hit.ground), (index % 3 != 0).then_some(tile));
    }
}
