//! A forest, of which only the nearest trunks are colliders.

use physics_bridge::glam::{DAffine3, DQuat, DVec3, Vec3, vec3};
use physics_bridge::{Character, Error, ObstaclesHandle, PhysicsWorld, Touched, Volume};

use crate::scene::*;

/// 200 × 200 trunks, 5 m apart. The one with index 20,101 stands at (5, 0, 0).
fn forest() -> (PhysicsWorld, ObstaclesHandle) {
    let mut world = plain_at(60.0, flat);
    let trunk =
        |at: u32| Volume::trunk(vec3((at % 200) as f32, 0.0, (at / 200) as f32) * 5.0, 0.4, 6.0);
    let corner = DAffine3::from_translation(DVec3::new(-500.0, 0.0, -500.0));
    let handle = world.add_obstacles((0..40_000).map(trunk).collect(), corner).unwrap();
    (world, handle)
}

#[test]
fn a_walker_has_colliders_around_it_alone() {
    let (mut world, _) = forest();
    let fox = world.add_character(Character::default(), Vec3::Z * 2.0, Vec3::X).unwrap();
    world.steer(fox, Vec3::X * 8.0).unwrap();
    watch(&mut world, 10.0, |world| assert!((2..12).contains(&world.rapier().colliders.len())));
    assert!(world.character(fox).unwrap().feet.x > 75.0);
}

#[test]
fn a_trunk_stops_a_fast_ball_after_a_rebase_and_not_after_its_removal() {
    let (mut world, forest) = forest();
    let shift = DAffine3::from_rotation_translation(DQuat::from_rotation_y(1.0), DVec3::X * 70.0);
    world.rebase(shift).unwrap();
    let [start, way] = [shift.transform_point3(DVec3::new(1.0, 2.0, 0.0)), shift.matrix3.x_axis]
        .map(|it| it.as_vec3());
    assert_near(world.sweep_obstacles(start, 0.2, way, 50.0).unwrap(), 3.4, 0.01);
    assert_eq!(world.sweep_obstacles(start, 0.2, way, 3.0), None);

    let ball = world.add_ball(lossless(0.2), start).unwrap();
    world.set_velocity(ball, way * 300.0).unwrap();
    run(&mut world, DT);
    let Touched::Collider(trunk) = world.contact_events()[0].other else { panic!() };
    assert_eq!(world.obstacle_of(trunk), Some((forest, 20_101)));
    assert!(state(&world, ball).velocity.dot(way) < 0.0);

    world.remove_obstacles(forest).unwrap();
    world.set_velocity(ball, way * 300.0).unwrap();
    run(&mut world, 0.1);
    assert!(state(&world, ball).position.distance(start) > 25.0);
    assert_eq!(world.rapier().colliders.len(), 2);
    assert!(matches!(world.remove_obstacles(forest), Err(Error::StaleObstacles(_))));
}
