//! Long runs over cliffs, on tiles that come late, out of order and at differing levels.

use physics_bridge::glam::{DAffine3, DQuat, DVec3, Vec3};
use physics_bridge::*;

use crate::scene::*;

/// A rim at x = 0 above 600 m of terraces, with faces of up to about 80°.
fn canyon(x: f64, z: f64) -> f64 {
    let depth = (x + 14.0 * (z * 0.045).sin()).max(0.0);
    let terraces = -1.3 * (depth + 9.0 * (depth * 0.11).sin()) - 25.0 * (depth / 5.0).min(1.0);
    terraces.max(-600.0) + (x * 0.7).sin() * (z * 0.9).sin() * (depth * 0.1).min(2.0)
}

/// Sixteen tiles from -512 to 512 m, each at three levels.
fn pyramid(height: impl Fn(f64, f64) -> f64) -> Vec<[(GroundShape, DAffine3); 3]> {
    let corner = |i: u32| [i % 4, i / 4].map(|i| f64::from(i) * 256.0 - 512.0);
    (0..16).map(|i| [2, 16, 64].map(|cells| tile(corner(i), 256.0, cells, &height))).collect()
}

/// Returns how far the ball descended.
fn soak(tiles: &[[(GroundShape, DAffine3); 3]], seed: u64) -> f32 {
    let mut random = Random(seed);
    let mut world = world();
    let start = random.vector(200.0).with_y(0.0);
    let ball =
        world.add_ball(if seed.is_multiple_of(2) { toy() } else { lossless(1.5) }, start).unwrap();
    world.set_velocity(ball, random.vector(15.0)).unwrap();
    let fox = world.add_character(Character::default(), start - Vec3::X * 4.0, Vec3::X).unwrap();
    let mut loaded = [None; 16];
    let mut frame = DAffine3::IDENTITY;
    let (mut highest, mut descent) = (f32::MIN, 0f32);
    watch(&mut world, 30.0, |world| {
        for body in [ball, fox] {
            let now = state(world, body);
            if now.activity != Activity::Held {
                let clearance = clearance(world, body);
                assert!(clearance > -0.02, "seed {seed}, step {}: {clearance}", world.steps());
            }
            assert!(now.velocity.length() < 200.0, "seed {seed}: launched at {}", now.velocity);
        }
        let height = frame.inverse().transform_point3(state(world, ball).position.as_dvec3()).y;
        highest = highest.max(height as f32);
        descent = descent.max(highest - height as f32);

        if world.steps() % 5 == 0 {
            let index = random.range(0.0, 16.0) as usize;
            let level = tiles[index].get(random.range(0.0, 3.3) as usize);
            let new = level.map(|(shape, pose)| (shape, frame * *pose));
            loaded[index] =
                world.swap_ground(loaded[index].as_slice(), new.as_slice()).unwrap().pop();
        }
        if world.steps() % 400 == 0 {
            let rotation = DQuat::from_scaled_axis(random.vector(0.01).as_dvec3());
            let shift: DVec3 = random.vector(1000.0).as_dvec3();
            let change = DAffine3::from_rotation_translation(rotation, shift);
            world.rebase(change).unwrap();
            frame = change * frame;
        }
        if world.steps() % 20 == 0 {
            let to_ball = state(world, ball).position - state(world, fox).position;
            world.steer(fox, (to_ball + random.vector(2.0)).normalize() * 8.0).unwrap();
        }
    });
    descent
}

#[test]
fn nothing_falls_through_a_generated_canyon() {
    let tiles = pyramid(canyon);
    let long_falls = (0..60).filter(|&seed| soak(&tiles, seed) > 100.0).count();
    assert!(long_falls > 15, "only {long_falls} runs met the cliffs");
}

#[test]
fn a_character_noses_a_ball_over_the_rim_and_it_falls_hundreds_of_metres() {
    let mut world = world();
    for [.., finest] in pyramid(canyon) {
        add(&mut world, finest);
    }
    let ball = rest_ball(&mut world, toy(), -9.0, 0.3);
    let fox = stand(&mut world, Character::default(), -14.0, Vec3::X);
    world.steer(fox, Vec3::X * 5.0).unwrap();
    watch(&mut world, 40.0, |world| {
        if state(world, fox).position.x > -4.0 {
            world.steer(fox, Vec3::ZERO).unwrap();
        }
        assert!(clearance(world, ball) > -0.01 && clearance(world, fox) > -0.01);
    });
    assert!(state(&world, ball).position.y < -200.0, "{:?}", state(&world, ball));
    assert_eq!(state(&world, ball).lifts, 0);
    assert!(world.character(fox).unwrap().grounded);
}

/// A lift would hide a fall through the ground, so where the ground never changes none may happen.
#[test]
fn on_whole_ground_nothing_needs_a_lift() {
    let mut world = world();
    for [.., finest] in pyramid(canyon) {
        add(&mut world, finest);
    }
    let mut random = Random(7);
    let mut bodies = Vec::new();
    for _ in 0..40 {
        let start = world.ground_at(random.vector(150.0)).unwrap().point;
        let ball = world.add_ball(lossless(random.range(0.1, 2.0)), start).unwrap();
        world.set_velocity(ball, random.vector(40.0)).unwrap();
        let fox =
            world.add_character(Character::default(), start + Vec3::Z * 4.0, Vec3::X).unwrap();
        world.steer(fox, random.vector(8.0)).unwrap();
        bodies.extend([ball, fox]);
    }
    watch(&mut world, 20.0, |world| {
        for &body in bodies.iter().filter(|&&body| state(world, body).activity != Activity::Held) {
            assert_eq!(state(world, body).lifts, 0);
            assert!(clearance(world, body) > -0.02, "{:?}", state(world, body));
        }
    });
}
