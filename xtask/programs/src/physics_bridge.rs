//! Drops a ball on ground that a worker builds, and then swaps in higher ground.

use physics_bridge::glam::{DAffine3, DVec3, Vec3};
use physics_bridge::{Ball, GroundBuilder, GroundMesh, PhysicsWorld, Settings};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut world = PhysicsWorld::new(Settings::default())?;
    let ball = world.add_ball(Ball::new(0.5, 2.0), Vec3::Y * 3.0)?;
    let corners = [[-50.0, 0.0, -50.0], [0.0, 0.0, 50.0], [50.0, 0.0, -50.0]].map(Vec3::from);
    let mesh = GroundMesh::new(corners.to_vec(), vec![[0, 1, 2]]);
    let shape = GroundBuilder::new(1)?.build(|| mesh).wait()?;
    let low = world.add_ground(&shape, DAffine3::IDENTITY)?;
    for _ in 0..300 {
        world.advance(1.0 / 60.0)?;
    }
    let rested = world.body(ball)?.position.y;

    world.swap_ground(&[low], &[(&shape, DAffine3::from_translation(DVec3::Y * 10.0))])?;
    let lifted = world.body(ball)?.position.y;
    println!("the ball rests at {rested:.2} m, and new ground lifts it to {lifted:.2} m");
    assert!((rested - 0.5).abs() < 0.01 && (lifted - 10.5).abs() < 0.01);
    Ok(())
}
