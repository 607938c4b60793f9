//! Rays, clearance and the camera.

use physics_bridge::glam::{DAffine3, Vec3};
use physics_bridge::{GroundShape, PhysicsWorld};

use crate::scene::*;

fn hills(x: f64, z: f64) -> f64 {
    30.0 * (x * 0.05).sin() * (z * 0.03).cos()
}

/// Rays down every vertex and the middle of every edge along X, of 4 m cells from -64 to 64.
fn assert_no_ray_slips_through(world: &PhysicsWorld) {
    for (i, j) in (-32..=32).flat_map(|i| (-16..=16).map(move |j| (i, j))) {
        let (x, z) = (f64::from(i) * 2.0, f64::from(j) * 4.0);
        let half = f64::from(i & 1) * 2.0;
        let expected = (hills(x - half, z) + hills(x + half, z)) / 2.0;
        let from = Vec3::new(x as f32, 3000.0, z as f32);
        let hit = world.cast_ray(from, Vec3::NEG_Y, f32::INFINITY).expect("a ray slipped through");
        assert_near(hit.point.y, expected as f32, 0.003);
        assert!(hit.normal.y > 0.5);
    }
}

#[test]
fn vertical_rays_hit_on_edges_vertices_and_tile_borders() {
    let (mut turned, mut aligned) = (world(), world());
    for corner in [[-64.0, -64.0], [0.0, -64.0], [-64.0, 0.0], [0.0, 0.0]] {
        add(&mut turned, tile(corner, 64.0, 16, hills));
        let mut mesh = grid(corner, 64.0, 16, DAffine3::IDENTITY, hills);
        // Winding is free.
        mesh.triangles.iter_mut().step_by(3).for_each(|triangle| triangle.reverse());
        add(&mut aligned, (GroundShape::new(mesh).unwrap(), DAffine3::IDENTITY));
    }
    assert_no_ray_slips_through(&turned);
    assert_no_ray_slips_through(&aligned);
    assert!(turned.cast_ray(Vec3::new(64.02, 99.0, 0.0), Vec3::NEG_Y, 999.0).is_none());
}

#[test]
fn rays_see_only_ground_within_their_reach() {
    let mut world = world_on(flat);
    rest_ball(&mut world, toy(), 0.0, 0.0);
    let (from, direction) = (Vec3::new(-4.0, 3.0, 0.0), Vec3::new(40.0, -30.0, 0.0));
    assert_near(world.cast_ray(from, direction, 5.01).unwrap().distance, 5.0, 0.001);
    assert!(world.cast_ray(from, direction, 4.99).is_none());
    assert!(world.cast_ray(from, -direction, 100.0).is_none());
    assert_near(world.cast_ray(-from, -direction, 9.0).unwrap().normal.y, -1.0, 1e-4);
    assert_near(world.ground_at(-from).unwrap().normal.y, 1.0, 1e-4);
}

#[test]
fn clearance_is_signed_and_measured_square_to_the_ground() {
    let mut world = world();
    let ball = world.add_ball(toy(), Vec3::Y * 10.0).unwrap();
    assert_eq!(world.clearance(ball).unwrap(), None);
    add(&mut world, tile([-100.0; 2], 200.0, 3, slope(60.0)));
    for (y, expected) in [(10.0, 3.5), (3.0, 0.0), (1.0, -1.0), (-4.0, -3.5)] {
        world.rapier_mut().bodies[ball.rapier()].set_translation(Vec3::Y * y, true);
        assert_near(clearance(&world, ball), expected, 0.001);
    }
    world.teleport(ball, Vec3::Z * 150.0).unwrap();
    assert_near(clearance(&world, ball), 48.5, 0.001);
}

#[test]
fn the_camera_is_kept_clear_of_floors_and_cliffs() {
    let world = world_on(|x, _| x.max(0.0) * 10.0);
    for free in [Vec3::new(-9.0, 2.0, 0.0), Vec3::new(500.0, -9.0, 0.0)] {
        assert_eq!(world.keep_above_ground(free, 0.5), free);
    }
    for y in [0.3, -0.2, -40.0] {
        let eye = world.keep_above_ground(Vec3::new(-9.0, y, 0.0), 0.5);
        assert!(eye.distance(Vec3::new(-9.0, 0.5, 0.0)) < 0.001, "{eye}");
    }
    let eye = world.keep_above_ground(Vec3::new(0.9, 10.0, 0.0), 0.5);
    assert_near(eye.x, 0.5, 0.02);
    assert_near(eye.y, 10.0, 0.1);
}
