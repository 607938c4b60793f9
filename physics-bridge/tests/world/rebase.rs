//! Moving the origin.

use std::sync::Arc;

use physics_bridge::glam::{DAffine3, DQuat, DVec3, Vec3};
use physics_bridge::rapier3d::prelude::*;
use physics_bridge::{Activity, BodyHandle, Character, PhysicsWorld};

use crate::host::add_crate;
use crate::scene::*;

fn change() -> DAffine3 {
    let rotation = DQuat::from_scaled_axis(DVec3::new(0.3, 1.0, -0.2));
    DAffine3::from_rotation_translation(rotation, DVec3::new(-1500.0, 40.0, 1300.0))
}

fn moving_world() -> (PhysicsWorld, [BodyHandle; 4]) {
    let mut world = world_on(slope(-15.0));
    let rolling = rest_ball(&mut world, toy(), 0.0, 10.0);
    let flying = world.add_ball(toy(), Vec3::new(0.0, 90.0, 20.0)).unwrap();
    let held = world.add_ball(toy(), Vec3::X * 300.0).unwrap();
    world.set_velocity(held, Vec3::Z).unwrap();
    let fox = stand(&mut world, Character::default(), 0.0, Vec3::X);
    world.steer(fox, Vec3::new(3.0, 0.0, -4.0)).unwrap();
    run(&mut world, 1.0);
    world.advance(0.4 * DT).unwrap();
    (world, [rolling, flying, held, fox])
}

#[test]
fn paths_go_on_without_a_jump() {
    let ((mut plain, bodies), (mut moved, twins)) = (moving_world(), moving_world());
    moved.rebase(change()).unwrap();
    let to = change().as_affine3a();
    assert!(moved.gravity().distance(to.transform_vector3(plain.gravity())) < 1e-4);
    for step in 0..120 {
        let tolerance = 0.002 + 0.0005 * step as f32;
        for (body, twin) in bodies.into_iter().zip(twins) {
            let expected = to.transform_point3(plain.pose(body).unwrap().translation);
            assert_near(moved.pose(twin).unwrap().translation.distance(expected), 0.0, tolerance);
            let expected = to.transform_vector3(state(&plain, body).velocity);
            assert_near(state(&moved, twin).velocity.distance(expected), 0.0, 0.1);
        }
        let (a, b) = (plain.character(bodies[3]).unwrap(), moved.character(twins[3]).unwrap());
        assert_near(b.feet.distance(to.transform_point3(a.feet)), 0.0, tolerance);
        assert_near(b.facing.distance(to.transform_vector3(a.facing)), 0.0, 0.001);
        run(&mut plain, DT);
        run(&mut moved, DT);
        assert_eq!(moved.contact_events().len(), plain.contact_events().len());
    }
}

#[test]
fn no_shape_is_rebuilt_and_no_sleeper_wakes() {
    let mut world = world();
    let ground = add(&mut world, tile([-50.0; 2], 100.0, 10, slope(2.0)));
    let ball = rest_ball(&mut world, toy(), 0.0, 9.0);
    let fox = stand(&mut world, Character::default(), 0.0, Vec3::X);
    let plain = add_crate(&mut world, Vec3::new(9.0, 1.0, 3.0));
    run(&mut world, 3.0);
    let bodies = [ball.rapier(), fox.rapier(), plain];
    let places = |world: &PhysicsWorld| bodies.map(|b| world.rapier().bodies[b].translation());
    let shape =
        |world: &PhysicsWorld| world.rapier().colliders[ground.rapier()].shared_shape().clone();
    let (before, old_shape) = (places(&world), shape(&world));

    world.rebase(change()).unwrap();
    let after = places(&world);
    for (before, after) in before.into_iter().zip(after) {
        assert!(after.as_dvec3().distance(change().transform_point3(before.as_dvec3())) < 0.001);
    }
    assert!(Arc::ptr_eq(&old_shape.0, &shape(&world).0));
    watch(&mut world, 1.0, |world| {
        assert!(bodies.iter().all(|&body| world.rapier().bodies[body].is_sleeping()));
        assert_eq!(world.rapier().islands.num_active_bodies(), 0);
        assert_eq!(places(world), after);
    });

    // They are still whole: they wake, and the ground still bears them.
    world.rapier_mut().wake_up_all(true);
    assert_eq!(state(&world, ball).activity, Activity::Awake);
    run(&mut world, 1.0);
    assert!(places(&world).iter().zip(after).all(|(now, after)| now.distance(after) < 0.02));
}

#[test]
fn seams_stay_shut_after_a_thousand_rebases() {
    let mut world = world();
    add(&mut world, tile([-50.0, 0.0], 50.0, 2, flat));
    add(&mut world, tile([0.0, 0.0], 50.0, 2, flat));
    for _ in 0..500 {
        world.rebase(change()).unwrap();
        world.rebase(change().inverse()).unwrap();
    }
    for z in 0..50 {
        let hit = world.cast_ray(Vec3::new(0.0, 9.0, z as f32), Vec3::NEG_Y, 20.0).unwrap();
        assert_near(hit.point.y, 0.0, 0.001);
    }
}

#[test]
fn multibodies_and_soft_bodies_go_on_without_a_jump() {
    let make = || {
        let mut world = world_on(flat);
        let rapier = world.rapier_mut();
        let mut links = Vec::new();
        for root in [RigidBodyBuilder::dynamic(), RigidBodyBuilder::fixed()] {
            let at = Vec3::new(0.0, 60.0, 3.0 * links.len() as f32);
            let (root, _) = rapier.insert(root.translation(at), ColliderBuilder::ball(0.3));
            let arm = RigidBodyBuilder::dynamic().translation(at + Vec3::X);
            let (arm, _) = rapier.insert(arm, ColliderBuilder::ball(0.3));
            let hinge = RevoluteJointBuilder::new(Vec3::Z).local_anchor2(Vec3::NEG_X);
            rapier.insert_multibody_joint(root, arm, hinge).unwrap();
            links.extend([root, arm]);
        }
        let jelly = SoftBodyBuilder::cuboid(Vec3::new(9.0, 60.0, 0.0), Vec3::splat(0.5), 2, 2, 2);
        let rope = SoftBodyBuilder::rope(Vec3::new(20.0, 9.0, 0.0), Vec3::new(22.0, 9.0, 0.0), 5);
        let [jelly, rope] = [jelly, rope].map(|soft| rapier.insert_soft_body(soft));
        rapier.soft_bodies.get_mut(rope).unwrap().set_particle_pinned(0, true);
        rapier.soft_bodies.get_mut(jelly).unwrap().add_force(Vec3::X * 0.1, true);
        run(&mut world, 0.5);
        (world, links)
    };
    let points = |world: &PhysicsWorld, links: &[RigidBodyHandle]| -> Vec<Vec3> {
        let rapier = world.rapier();
        let particles = rapier.soft_bodies.iter().flat_map(|(_, soft)| soft.particle_positions());
        links.iter().map(|&link| rapier.bodies[link].translation()).chain(particles).collect()
    };
    let ((mut plain, links), (mut moved, _)) = (make(), make());
    let change = DAffine3 { translation: DVec3::new(-90.0, 4.0, 70.0), ..change() };
    moved.rebase(change).unwrap();
    for step in 0..30 {
        let pairs = points(&plain, &links).into_iter().zip(points(&moved, &links));
        for (index, (plain, moved)) in pairs.enumerate() {
            let error = moved.distance(change.as_affine3a().transform_point3(plain));
            assert!(error < 0.02, "step {step}, point {index}: {error}");
        }
        run(&mut plain, DT);
        run(&mut moved, DT);
    }
}

#[test]
fn a_force_on_a_pinned_body_turns_too() {
    let mut world = world_on(flat);
    let ball = rest_ball(&mut world, toy(), 0.0, 0.0);
    world.rapier_mut().bodies[ball.rapier()].add_force(Vec3::X, true);
    world.pin(ball).unwrap();
    world.rebase(change()).unwrap();
    assert!(world.rapier().bodies[ball.rapier()].is_fixed());
    world.release(ball).unwrap();
    let force = world.rapier().bodies[ball.rapier()].user_force();
    assert_near(force.distance(change().as_affine3a().transform_vector3(Vec3::X)), 0.0, 1e-4);
}
