//! The following camera.

use physics_bridge::glam::{DAffine3, DQuat, DVec3, Vec3, vec3};
use physics_bridge::{
    Character, FollowCamera, Framing, GroundMesh, GroundShape, Orbit, PhysicsWorld, Subject,
};

use crate::scene::*;

/// Looks east.
fn camera_on(subject: Subject, distance: f32) -> FollowCamera {
    FollowCamera::new(Orbit::new(90.0, 10.0, distance), Framing::default(), subject).unwrap()
}

fn sees(world: &PhysicsWorld, camera: &FollowCamera, point: Vec3) -> bool {
    world.cast_ray(point, camera.eye() - point, camera.eye().distance(point)).is_none()
}

#[test]
fn it_swings_over_the_rim_that_a_ball_falls_from_and_sinks_back() {
    let mut world = world_on(|x, _| -(5.0 * x).clamp(0.0, 40.0));
    let ball = rest_ball(&mut world, lossless(0.5), -3.0, 0.3);
    world.set_velocity(ball, Vec3::X * 6.0).unwrap();
    let mut camera = camera_on(Subject::of(&world, ball).unwrap(), 20.0);
    let mut steepest = 0.0_f32;
    watch(&mut world, 4.0, |world| {
        let subject = Subject::of(world, ball).unwrap();
        camera.follow(subject, world, DT).unwrap();
        assert!(sees(world, &camera, subject.core), "{camera:?}");
        assert!(camera.eye().distance(subject.core) > 19.0, "it came closer: {camera:?}");
        steepest = steepest.max((camera.eye() - subject.core).normalize().y);
    });
    assert!(steepest > 0.8, "it never had to swing");

    let in_the_open = Subject::new(vec3(80.0, -39.0, 0.0), Vec3::ZERO);
    camera.follow(in_the_open, &world, 10.0).unwrap();
    assert!(camera.eye().distance(camera_on(in_the_open, 20.0).eye()) < 0.01);
}

#[test]
fn under_a_roof_it_comes_closer() {
    let mut world = world_on(flat);
    let corners = [[-90.0, 2.5, -90.0], [0.0, 2.5, 90.0], [90.0, 2.5, -90.0]];
    let roof = GroundMesh::new(corners.map(Vec3::from).to_vec(), vec![[0, 1, 2]]);
    world.add_ground(&GroundShape::new(roof).unwrap(), DAffine3::IDENTITY).unwrap();
    let subject = Subject::new(Vec3::Y, Vec3::X);
    let mut camera = camera_on(subject, 20.0);
    camera.follow(subject, &world, DT).unwrap();
    assert!(sees(&world, &camera, Vec3::Y) && camera.eye().x < -4.0, "{camera:?}");
}

#[test]
fn framing_moves_its_aim_and_keeps_its_eye_off_the_ground() {
    let mut world = world_on(flat);
    let walker = stand(&mut world, Character::default(), 0.0, Vec3::Z);
    let subject = Subject::of(&world, walker).unwrap();
    let mut camera = camera_on(subject, 10.0);
    assert_eq!(camera.target(), subject.position);
    let framing = &mut camera.framing;
    (framing.height, framing.headroom, framing.lead, framing.margin) = (1.0, 0.1, 0.3, 0.8);
    camera.orbit.pitch = -10.0;
    camera.follow(subject, &world, DT).unwrap();
    assert!((camera.target() - subject.position).abs_diff_eq(vec3(0.0, 2.0, 3.0), 1e-3));
    assert_near(camera.eye().y, 0.8, 0.01);
}

#[test]
fn it_lags_alike_at_any_frame_rate() {
    let world = world();
    let lag_after_a_jump = |rate: u8| {
        let mut camera = camera_on(Subject::new(Vec3::ZERO, Vec3::X), 30.0);
        for _ in 0..rate / 5 {
            let moved = Subject::new(Vec3::X * 2.0, Vec3::X);
            camera.follow(moved, &world, 1.0 / f32::from(rate)).unwrap();
        }
        2.0 - camera.subject().x
    };
    assert!(lag_after_a_jump(30) > 0.2);
    assert_near(lag_after_a_jump(240), lag_after_a_jump(30), 1e-3);
}

#[test]
fn a_rebase_carries_it_and_bad_input_leaves_it_alone() {
    let (world, subject) = (world(), Subject::new(Vec3::ZERO, Vec3::X));
    let mut camera = camera_on(subject, 10.0);
    let turn = DAffine3::from_rotation_translation(DQuat::from_rotation_y(0.5), DVec3::X * 100.0);
    let expected = turn.transform_point3(camera.eye().as_dvec3()).as_vec3();
    camera.rebase(turn).unwrap();
    camera.follow(Subject::new(Vec3::X * 100.0, Vec3::X), &world, DT).unwrap();
    assert!(camera.eye().abs_diff_eq(expected, 1e-3));

    let refusal = camera.follow(Subject::new(Vec3::NAN, Vec3::X), &world, DT).unwrap_err();
    assert!(refusal.to_string().contains("subject.position"));
    camera.orbit.distance = -1.0;
    assert!(camera.follow(subject, &world, DT).unwrap_err().to_string().contains("orbit.distance"));
    assert!(camera.eye().abs_diff_eq(expected, 1e-3));
}
