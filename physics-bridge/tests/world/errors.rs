//! Bad input is refused by name and changes nothing.

use physics_bridge::glam::{DAffine3, DVec3, Vec3};
use physics_bridge::*;

use crate::scene::*;

#[track_caller]
fn assert_names<T: std::fmt::Debug>(result: Result<T, Error>, cause: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(cause), "{message}");
}

#[test]
fn bad_meshes() {
    let shape = |vertices: &[Vec3], triangles: &[[u32; 3]]| {
        GroundShape::new(GroundMesh::new(vertices.to_vec(), triangles.to_vec()))
    };
    assert_names(shape(&[], &[]), "no triangles");
    assert_names(shape(&Vec3::AXES, &[]), "no triangles");
    assert_names(shape(&Vec3::AXES, &[[0, 1, 2], [0, 1, 3]]), "triangle 1");
    assert_names(shape(&Vec3::AXES, &[[0, 1, 1]]), "area");
    assert_names(shape(&[Vec3::ZERO, Vec3::X, Vec3::X * 2.0], &[[0, 1, 2]]), "area");
    for bad in [Vec3::NAN, Vec3::INFINITY, Vec3::MAX] {
        assert_names(shape(&[Vec3::X, Vec3::Y, bad], &[[0, 1, 2]]), "vertex 2");
    }
    assert_eq!(shape(&Vec3::AXES, &[[0, 1, 2], [1, 1, 2]]).unwrap().triangle_count(), 1);
}

#[test]
fn the_builder_outlives_bad_builds() {
    assert_names(GroundBuilder::new(0), "threads");
    assert_names(GroundBuilder::new(257), "threads");
    let builder = GroundBuilder::new(1).unwrap();
    assert_names(builder.build(|| panic!("no such tile")).wait(), "no such tile");
    assert_names(builder.build(GroundMesh::default).wait(), "no triangles");
    assert!(builder.build(|| grid([0.0; 2], 1.0, 1, DAffine3::IDENTITY, flat)).wait().is_ok());
}

#[test]
fn a_bad_swap_leaves_the_ground_as_it_was() {
    let mut world = world();
    let (shape, pose) = tile([-5.0; 2], 10.0, 1, flat);
    let stale = world.add_ground(&shape, pose).unwrap();
    world.remove_ground(stale).unwrap();
    let ground = world.add_ground(&shape, pose).unwrap();
    assert_names(world.swap_ground(&[ground, stale], &[(&shape, pose)]), "not in the world");
    assert_names(world.swap_ground(&[ground, ground], &[]), "twice");
    let scales = [DVec3::splat(2.0), DVec3::new(1.0, -1.0, 1.0), DVec3::ZERO];
    for bad in scales.map(DAffine3::from_scale).into_iter().chain([DAffine3::NAN]) {
        assert_names(world.swap_ground(&[ground], &[(&shape, pose), (&shape, bad)]), "rotation");
        assert_names(world.rebase(bad), "new_from_old");
    }
    assert_eq!((world.ground_count(), world.ground_at(Vec3::Y).unwrap().ground), (1, ground));
}

#[test]
fn a_transform_is_rigid_to_within_a_thousandth() {
    let (shape, _) = upright_tile([-5.0; 2], 10.0, 1, |_, _| 100.0);
    // The test is on the squares of the axes' lengths, which are off by twice as much.
    for (scale, is_rigid) in [(1.00049, true), (0.99951, true), (1.00051, false), (0.99949, false)]
    {
        let (mut world, nearly) = (world(), DAffine3::from_scale(DVec3::splat(scale)));
        assert_eq!(world.add_ground(&shape, nearly).is_ok(), is_rigid, "{scale}");
        assert_eq!(world.rebase(nearly).is_ok(), is_rigid, "{scale}");
        let height = world.ground_at(Vec3::ZERO).map(|hit| hit.point.y);
        assert_eq!(height, is_rigid.then_some(100.0), "the scale is dropped");
    }
}

#[test]
fn bad_settings() {
    let world_with = |change: fn(&mut Settings)| {
        let mut settings = Settings::default();
        change(&mut settings);
        PhysicsWorld::new(settings)
    };
    assert_names(world_with(|s| s.step_rate = 0.0), "step_rate");
    assert_names(world_with(|s| s.max_catch_up = 0), "max_catch_up");
    assert_names(world_with(|s| s.gravity.x = f32::NAN), "gravity");
    assert_names(world_with(|s| s.air_density = -1.0), "air_density");

    let mut world = world();
    assert_names(world.add_ball(Ball::new(0.0, 1.0), Vec3::ZERO), "radius");
    assert_names(world.add_ball(Ball::new(1.0, f32::NAN), Vec3::ZERO), "mass");
    let mut character = Character::default();
    assert_names(world.add_character(character, Vec3::ZERO, Vec3::Y), "facing");
    character.max_slope = 50.0;
    assert_names(world.add_character(character, Vec3::ZERO, Vec3::X), "radians");
    assert_eq!(world.rapier().bodies.len(), 0);
}

#[test]
fn bad_arguments_and_stale_bodies() {
    let mut world = world_on(flat);
    let stale = rest_ball(&mut world, toy(), 0.0, 0.0);
    world.remove_body(stale).unwrap();
    let ball = rest_ball(&mut world, toy(), 0.0, 0.0);
    let fox = stand(&mut world, Character::default(), 5.0, Vec3::X);
    let before = [state(&world, ball), state(&world, fox)];
    assert_names(world.pin(stale), "not in the world");
    assert_names(world.remove_body(stale), "not in the world");
    assert_names(world.steer(ball, Vec3::X), "not a character");
    assert_names(world.advance(-1.0), "seconds");
    assert_names(world.advance(f32::NAN), "seconds");
    for bad in [Vec3::NAN, Vec3::INFINITY] {
        assert_names(world.teleport(ball, bad), "center");
        assert_names(world.set_velocity(ball, bad), "velocity");
        assert_names(world.steer(fox, bad), "velocity");
        assert_names(world.face(fox, bad), "facing");
        assert_names(world.place_character(fox, bad, Vec3::X), "feet");
        assert_names(world.set_gravity(bad), "gravity");
        assert!(world.cast_ray(bad, Vec3::NEG_Y, 9.0).is_none() && world.ground_at(bad).is_none());
        assert!(world.cast_ray(Vec3::Y, bad, 9.0).is_none());
    }
    assert_eq!([state(&world, ball), state(&world, fox)], before);
}

#[test]
fn spheres_too_small_for_the_tolerances_of_the_ground() {
    let mut world = world();
    assert_names(world.add_ball(Ball::new(0.003, 1.0), Vec3::ZERO), "radius");
    let mut character = Character::default();
    character.radius = 0.003;
    assert_names(world.add_character(character, Vec3::ZERO, Vec3::X), "radius");
    let body = crate::host::add_crate(&mut world, Vec3::ZERO);
    assert_names(world.adopt(body, 0.003), "core_radius");
}

#[test]
fn a_vast_radius_gives_no_infinite_position() {
    let world = world_on(flat);
    assert_eq!(world.resting_position(Vec3::Y, f32::MAX), None);
    assert!(world.keep_above_ground(Vec3::Y, f32::MAX).length().is_finite());
}

#[test]
fn every_call_refuses_a_handle_from_another_world() {
    let make = || {
        let mut world = world();
        let ground = add(&mut world, tile([-5.0; 2], 10.0, 1, flat));
        let fox = stand(&mut world, Character::default(), 0.0, Vec3::X);
        (world, ground, fox)
    };
    let ((mut world, own_ground, own), (_, ground, fox)) = (make(), make());
    let before = state(&world, own);
    let results = [
        world.body(fox).map(drop),
        world.pose(fox).map(drop),
        world.character(fox).map(drop),
        world.clearance(fox).map(drop),
        world.steer(fox, Vec3::X),
        world.face(fox, Vec3::Z),
        world.jump(fox, 3.0).map(drop),
        world.place_character(fox, Vec3::X, Vec3::Z),
        world.teleport(fox, Vec3::Y),
        world.set_velocity(fox, Vec3::Y),
        world.pin(fox),
        world.release(fox),
        world.remove_body(fox),
        world.swap_ground(&[own_ground, ground], &[]).map(drop),
        world.remove_ground(ground),
    ];
    for result in results {
        assert_names(result, "another world");
    }
    assert!(fox != own && ground != own_ground);
    assert_eq!((state(&world, own), world.ground_count()), (before, 1));
}

#[test]
fn input_past_a_limit_is_refused_with_the_limit_named() {
    let triangles = GroundMesh::new(Vec3::AXES.to_vec(), vec![[0; 3]; 10_000_001]);
    assert_names(GroundShape::new(triangles), "limit of 10000000");
    let vertices = GroundMesh::new(vec![Vec3::ZERO; 30_000_001], vec![[0; 3]]);
    assert_names(GroundShape::new(vertices), "limit of 30000000");

    let mut world = world();
    let (shape, pose) = tile([-5.0; 2], 10.0, 1, flat);
    world.add_ground(&shape, pose).unwrap();
    let fox = stand(&mut world, Character::default(), 0.0, Vec3::X);
    assert_names(world.set_velocity(fox, Vec3::X * 2001.0), "2000 m/s");
    assert_names(world.jump(fox, 2001.0), "2000 m/s");
    assert_names(world.swap_ground(&[], &vec![(&shape, pose); 100_000]), "limit of 100000");
    assert_eq!(world.ground_count(), 1);

    let mut settings = Settings::default();
    settings.step_rate = 0.5;
    assert_names(PhysicsWorld::new(settings), "step_rate");
}

#[test]
fn a_full_world_refuses_a_body_until_one_is_removed() {
    let mut world = world();
    let place = |index: u32| Vec3::new((index % 300) as f32, 0.0, (index / 300) as f32) * 4.0;
    let balls: Vec<_> = (0..100_000).map(|i| world.add_ball(toy(), place(i)).unwrap()).collect();
    assert_names(world.add_ball(toy(), Vec3::Y * 9.0), "limit of 100000");
    assert_names(world.add_character(Character::default(), Vec3::Y, Vec3::X), "limit of 100000");
    let rigid = crate::host::add_crate(&mut world, Vec3::Y * 9.0);
    assert_names(world.adopt(rigid, 0.4), "limit of 100000");
    world.remove_body(balls[7]).unwrap();
    world.adopt(rigid, 0.4).unwrap();
}
