//! A host that uses rapier itself.

use physics_bridge::glam::{DAffine3, Vec3};
use physics_bridge::rapier3d::prelude::*;
use physics_bridge::{
    Activity, Character, Error, GroundBuilder, GroundShape, PendingGround, PhysicsWorld, Touched,
};

use crate::scene::*;

pub fn add_crate(world: &mut PhysicsWorld, center: Vec3) -> RigidBodyHandle {
    let body = RigidBodyBuilder::dynamic().translation(center);
    world.rapier_mut().insert(body, ColliderBuilder::cuboid(0.5, 0.5, 0.5)).0
}

#[test]
fn an_adopted_crate_is_held_lifted_and_rests_on_its_face() {
    let mut world = world();
    let rigid = add_crate(&mut world, Vec3::Y * 2.0);
    let body = world.adopt(rigid, 0.4).unwrap();
    assert!(world.adopt(rigid, 0.4).is_err());
    run(&mut world, 1.0);
    assert_eq!(state(&world, body).activity, Activity::Held);
    add(&mut world, tile([-10.0; 2], 20.0, 3, |_, _| 30.0));
    let mut landed = false;
    watch(&mut world, 2.0, |world| {
        landed |= world.contact_events().iter().any(|event| event.other == Touched::Ground);
        assert!(state(world, body).position.y < 30.52, "it was launched");
    });
    assert_near(state(&world, body).position.y, 30.5, 0.01);
    assert!(landed);
}

#[test]
fn any_shape_slides_over_edges_and_tile_borders_without_catching() {
    let shapes = [
        (ColliderBuilder::cuboid(0.5, 0.5, 0.5), 0.5),
        (ColliderBuilder::cuboid(1.0, 0.1, 0.6), 0.1),
        (ColliderBuilder::ball(0.5), 0.5),
        (ColliderBuilder::capsule_z(0.5, 0.3), 0.3),
        (ColliderBuilder::cylinder(0.3, 0.5), 0.3),
    ];
    let mut faults = Vec::new();
    for (index, (shape, height)) in shapes.into_iter().enumerate() {
        for (speed, adopted) in [(3.0, false), (13.0, false), (13.0, true), (40.0, false)] {
            let mut world = world();
            for i in 0..8 {
                add(&mut world, tile([f64::from(i) * 10.0, -5.0], 10.0, 3 + i % 3 * 4, flat));
            }
            let start = Vec3::new(2.0, height, 0.3);
            let body = RigidBodyBuilder::dynamic().translation(start).linvel(Vec3::X * speed);
            let ice =
                shape.clone().friction(0.0).friction_combine_rule(CoefficientCombineRule::Min);
            let (body, _) = world.rapier_mut().insert(body, ice);
            if adopted {
                world.adopt(body, height).unwrap();
            }
            let (seconds, mut jolt) = ((60.0 / speed).floor().min(8.0), 0f32);
            watch(&mut world, seconds, |world| {
                jolt = jolt.max(world.rapier().bodies[body].linvel().distance(Vec3::X * speed));
            });
            let short = seconds * speed - (world.rapier().bodies[body].translation().x - start.x);
            if jolt > 0.1 || short.abs() > 0.3 {
                faults.push(format!("shape {index} at {speed}, {adopted}: {jolt} m/s, {short} m"));
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn a_sliding_crate_still_meets_a_real_step_and_rests_across_a_ridge() {
    let mut world = world();
    add(&mut world, tile([-20.0, -10.0], 20.0, 5, |x, _| (2.0 - (x + 12.0).abs()).max(0.0)));
    add(&mut world, tile([0.0, -10.0], 20.0, 5, |_, _| 0.2));
    let [sliding, balanced] =
        [Vec3::new(-1.0, 0.5, 0.0), Vec3::new(-12.0, 2.5, 0.0)].map(|at| add_crate(&mut world, at));
    world.rapier_mut().bodies[sliding].set_linvel(Vec3::X * 3.5, true);
    run(&mut world, 1.0);
    assert_near(world.rapier().bodies[sliding].translation().x, -0.5, 0.03);
    assert_near(world.rapier().bodies[balanced].translation().y, 2.5, 0.02);
}

#[test]
fn the_hosts_fast_bodies_do_not_tunnel_through_the_ground() {
    let mut world = world_on(|x, z| 2.0 * (x * 0.3).sin() * (z * 0.23).cos());
    let mut random = Random(5);
    for shot in 0..60 {
        let size = [0.05, 0.5][shot % 2];
        let velocity = random.vector(1.0).with_y(-0.5).normalize() * random.range(20.0, 150.0);
        let body = RigidBodyBuilder::dynamic().translation(random.vector(9.0).with_y(5.0));
        let body = body.linvel(velocity).rotation(random.vector(3.0));
        let (body, _) = world.rapier_mut().insert(body, ColliderBuilder::cuboid(size, size, size));
        watch(&mut world, 0.5, |world| {
            let center = world.rapier().bodies[body].translation();
            assert!(world.ground_at(center).unwrap().point.y < center.y, "shot {shot}");
        });
        world.rapier_mut().remove_body(body);
    }
}

#[test]
fn fix_internal_edges_reaches_the_shape_that_rapier_holds() {
    for fix in [false, true] {
        let mut world = world();
        let mut mesh = grid([0.0; 2], 10.0, 2, DAffine3::IDENTITY, flat);
        mesh.fix_internal_edges = fix;
        let ground = add(&mut world, (GroundShape::new(mesh).unwrap(), DAffine3::IDENTITY));
        let mesh = world.rapier().colliders[ground.rapier()].shape().as_trimesh().unwrap();
        assert_eq!(mesh.flags().contains(TriMeshFlags::FIX_INTERNAL_EDGES), fix);
    }
}

#[test]
fn a_character_stands_and_walks_on_the_hosts_collider() {
    let mut world = world_on(flat);
    let deck = ColliderBuilder::cuboid(20.0, 1.0, 20.0).rotation(Vec3::Z * 0.1);
    let deck = world.rapier_mut().insert_collider(deck.translation(Vec3::Y * 5.0), None);
    let fox = world.add_character(Character::default(), Vec3::Y * 6.3, Vec3::X).unwrap();
    let mut touched = false;
    watch(&mut world, 2.0, |world| {
        touched |= world.contact_events().iter().any(|e| e.other == Touched::Collider(deck));
    });
    assert!(touched && world.character(fox).unwrap().grounded);
    assert_near(world.character(fox).unwrap().feet.x, 0.0, 0.05);
    world.steer(fox, Vec3::X * 4.0).unwrap();
    watch(&mut world, 2.0, |world| assert!(world.character(fox).unwrap().grounded));
    assert_near(world.character(fox).unwrap().feet.x, 7.7, 0.2);
}

#[test]
fn the_hosts_forces_last_and_its_moves_and_removals_are_noticed() {
    let mut world = world_on(flat);
    let ball = rest_ball(&mut world, toy(), 0.0, 0.0);
    world.rapier_mut().bodies[ball.rapier()].add_force(Vec3::X * 100.0, true);
    run(&mut world, 1.0);
    assert_eq!(world.rapier().bodies[ball.rapier()].user_force(), Vec3::X * 100.0);
    assert!(state(&world, ball).velocity.x > 2.0);

    world.rapier_mut().bodies[ball.rapier()].set_translation(Vec3::Y * -30.0, true);
    run(&mut world, DT);
    assert_near(clearance(&world, ball), 0.0, 0.005);

    world.rapier_mut().remove_body(ball.rapier());
    assert!(matches!(world.body(ball), Err(Error::StaleBody(_))));
    run(&mut world, DT);
    add(&mut world, tile([200.0; 2], 10.0, 1, flat));
}

#[test]
fn a_character_climbs_the_hosts_ramps_but_not_its_steep_walls() {
    for (degrees, climbs) in [(10f32, true), (35.0, true), (60.0, false), (90.0, false)] {
        let mut world = world_on(flat);
        let ramp = ColliderBuilder::cuboid(40.0, 1.0, 9.0).rotation(Vec3::Z * degrees.to_radians());
        let normal = Vec3::new(-degrees.to_radians().sin(), degrees.to_radians().cos(), 0.0);
        world.rapier_mut().insert_collider(ramp.translation(-normal), None);
        let fox = stand(&mut world, Character::default(), -3.0, Vec3::X);
        world.steer(fox, Vec3::X * 8.0).unwrap();
        let mut highest = 0f32;
        watch(&mut world, 3.0, |world| {
            let center = state(world, fox).position;
            assert!(center.dot(normal) > 0.3 - 0.03, "{degrees}°: it is in the ramp at {center}");
            highest = highest.max(center.y - 0.3);
        });
        assert!(if climbs { highest > 3.0 } else { highest < 0.15 }, "{degrees}°: {highest}");
    }
}

#[test]
fn a_swap_or_a_rebase_does_not_put_back_to_sleep_what_the_host_disturbed() {
    for rebase in [false, true] {
        let mut world = world_on(flat);
        let shelf = ColliderBuilder::cuboid(3.0, 0.5, 3.0).translation(Vec3::Y * 9.0);
        let shelf = world.rapier_mut().insert_collider(shelf, None);
        let ball = world.add_ball(toy(), Vec3::Y * 11.0).unwrap();
        run(&mut world, 2.0);
        assert_eq!(state(&world, ball).activity, Activity::Asleep);
        world.rapier_mut().remove_collider(shelf);
        if rebase {
            world.rebase(DAffine3::IDENTITY).unwrap();
        } else {
            add(&mut world, tile([900.0; 2], 10.0, 1, flat));
        }
        run(&mut world, 1.0);
        assert!(state(&world, ball).position.y < 8.0);
    }
}

#[test]
fn a_ball_comes_to_rest_on_the_hosts_collider_as_on_the_ground() {
    let roll = |height: f32| {
        let mut world = world_on(flat);
        let deck = ColliderBuilder::cuboid(60.0, 1.0, 60.0).translation(Vec3::Y * (height - 1.5));
        world.rapier_mut().insert_collider(deck.friction(1.0), None);
        let ball = world.add_ball(toy(), Vec3::Y * (height + 1.0).max(1.5)).unwrap();
        world.set_velocity(ball, Vec3::X * 2.0).unwrap();
        run(&mut world, 10.0);
        assert_eq!(state(&world, ball).activity, Activity::Asleep);
        state(&world, ball).position.x
    };
    assert_near(roll(5.0), roll(-5.0), 0.1);
}

#[test]
fn a_nan_from_the_host_disables_that_body_alone_until_it_is_enabled() {
    type Spoil = fn(&mut RigidBody);
    let spoils: [Spoil; 2] =
        [|body| body.apply_impulse(Vec3::NAN, true), |body| body.set_translation(Vec3::NAN, true)];
    for spoil in spoils {
        let mut world = world_on(flat);
        let [spoilt, other] = [0.0, 9.0].map(|x| rest_ball(&mut world, toy(), x, 0.0));
        spoil(&mut world.rapier_mut().bodies[spoilt.rapier()]);
        run(&mut world, 0.5);
        add(&mut world, tile([900.0; 2], 10.0, 1, flat));
        assert_eq!(state(&world, spoilt).activity, Activity::Disabled);
        world.teleport(spoilt, Vec3::Y * 2.0).unwrap();
        world.rapier_mut().bodies[spoilt.rapier()].set_enabled(true);
        run(&mut world, 3.0);
        for body in [spoilt, other] {
            assert_near(clearance(&world, body), 0.0, 0.005);
        }
    }
}

/// The compiler checks this: a host may keep any of them on any thread.
const _: () = {
    const fn shareable<T: Send + Sync>() {}
    shareable::<(PhysicsWorld, GroundBuilder, GroundShape, PendingGround, Error)>();
};
