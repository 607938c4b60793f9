//! Rapier's own queries, straight after a change.

use physics_bridge::glam::{DAffine3, DQuat, DVec3, Vec3};
use physics_bridge::rapier3d::prelude::{ColliderHandle, QueryFilter, Ray};
use physics_bridge::{BodyHandle, Character, PhysicsWorld};

use crate::scene::*;

/// What a ray meets on its way down to a point, and how far above the point.
fn over(world: &PhysicsWorld, point: Vec3) -> Option<(ColliderHandle, f32)> {
    let down = world.gravity().normalize();
    let ray = Ray::new(point - down * 4.0, down);
    let hit = world.rapier().cast_ray(&ray, 100.0, true, QueryFilter::default());
    hit.map(|(collider, distance)| (collider, 4.0 - distance))
}

#[track_caller]
fn assert_sees(world: &PhysicsWorld, body: BodyHandle, radius: f32) {
    let (collider, height) = over(world, state(world, body).position).expect("it saw nothing");
    assert_eq!(world.rapier().colliders[collider].parent(), Some(body.rapier()));
    assert_near(height, radius, 0.002);
}

#[test]
fn they_see_the_ground_and_the_bodies_after_a_rebase() {
    let mut world = world_on(flat);
    let ball = rest_ball(&mut world, toy(), 9.0, 0.0);
    let turn = DQuat::from_rotation_z(0.3);
    let change = DAffine3::from_rotation_translation(turn, DVec3::new(900.0, 20.0, -400.0));
    let mut point = DVec3::new(0.3, 0.0, 0.4);
    for seconds in [0.1, 0.0, 3.0] {
        run(&mut world, seconds);
        world.rebase(change).unwrap();
        point = change.transform_point3(point);
        assert_near(over(&world, point.as_vec3()).expect("it saw no ground").1, 0.0, 0.002);
        assert_sees(&world, ball, 1.5);
    }
}

#[test]
fn they_see_what_was_added_moved_lifted_or_removed() {
    let mut world = world();
    let mut ground = add(&mut world, tile([-50.0; 2], 100.0, 3, flat));
    let mut random = Random(28);
    let mut balls = Vec::new();
    for round in 0..60 {
        let spot = |x| Vec3::new(x, 0.0, round as f32 * 1.5 - 45.0);
        let fox = world.add_character(Character::default(), spot(-9.0), Vec3::X).unwrap();
        assert_sees(&world, fox, 0.3);
        world.place_character(fox, spot(-20.0), Vec3::Z).unwrap();
        assert_sees(&world, fox, 0.3);
        world.remove_body(fox).unwrap();
        assert_eq!(over(&world, spot(-20.0)).unwrap().0, ground.rapier());
        let nearest = world.rapier().project_point(spot(-20.0), 9.0, true, QueryFilter::default());
        assert_eq!(nearest.unwrap().0, ground.rapier());

        balls.push(world.add_ball(lossless(0.5), spot(9.0)).unwrap());
        assert_sees(&world, balls[round], 0.5);
        world.teleport(balls[round], spot(20.0)).unwrap();
        assert_eq!(over(&world, spot(9.0)).unwrap().0, ground.rapier());
        let (shape, pose) = tile([-50.0; 2], 100.0, 3, |_, _| 0.03 * round as f64);
        ground = world.swap_ground(&[ground], &[(&shape, pose)]).unwrap()[0];
        assert_eq!(over(&world, spot(0.0)).unwrap().0, ground.rapier());
        run(&mut world, random.range(0.0, 0.02));
        balls.iter().for_each(|&ball| assert_sees(&world, ball, 0.5));
    }
    world.rescue(|_| Some(30.0));
    assert_sees(&world, balls[0], 0.5);
    world.remove_ground(ground).unwrap();
    assert_eq!(over(&world, Vec3::ZERO), None);
}

#[test]
fn they_see_a_body_where_the_step_left_it() {
    let mut world = world_on(flat);
    let ball = world.add_ball(lossless(0.5), Vec3::Y * 3.0).unwrap();
    world.set_velocity(ball, Vec3::new(9.0, -70.0, 0.0)).unwrap();
    let fox = stand(&mut world, Character::default(), -9.0, Vec3::X);
    world.steer(fox, Vec3::NEG_X).unwrap();
    watch(&mut world, 0.5, |world| {
        assert_sees(world, ball, 0.5);
        assert_sees(world, fox, 0.3);
    });
}
