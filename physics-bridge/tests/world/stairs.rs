//! Characters on steps.

use physics_bridge::glam::{Vec3, vec3};
use physics_bridge::rapier3d::prelude::*;
use physics_bridge::{Character, PhysicsWorld};

use crate::scene::*;

/// Steps up along X from x = 2, of the host's boxes or of ground, and a landing.
fn flight(rate: f32, [rise, tread]: [f32; 2], count: u32, is_ground: bool) -> PhysicsWorld {
    let mut world = plain_at(rate, flat);
    for step in 0..count {
        let (x, top) = (2.0 + step as f32 * tread, (step + 1) as f32 * rise);
        if is_ground {
            let profile = [
                (x, top - rise),
                (x, top),
                (x + if step + 1 == count { 60.0 } else { tread }, top),
            ];
            let vertices = profile
                .into_iter()
                .flat_map(|(x, y)| [vec3(x, y, -30.0), vec3(x, y, 30.0)])
                .collect();
            let mesh = physics_bridge::GroundMesh::new(
                vertices,
                vec![[0, 1, 2], [1, 3, 2], [2, 3, 4], [3, 5, 4]],
            );
            add(&mut world, (physics_bridge::GroundShape::new(mesh).unwrap(), Default::default()));
        } else {
            let slab = ColliderBuilder::cuboid(30.0, rise / 2.0, 30.0);
            world
                .rapier_mut()
                .insert_collider(slab.translation(vec3(x + 30.0, top - rise / 2.0, 0.0)), None);
        }
    }
    world
}

/// Where its feet end, and the highest that its sphere's bottom was.
fn walk(
    world: &mut PhysicsWorld,
    character: Character,
    velocity: Vec3,
    seconds: f32,
) -> (Vec3, f32) {
    let (body, mut highest) = (stand(world, character, 0.0, Vec3::X), 0f32);
    world.steer(body, velocity).unwrap();
    world
        .advance_with(seconds, |world| highest = highest.max(state(world, body).position.y))
        .unwrap();
    (world.character(body).unwrap().feet, highest - character.radius)
}

#[test]
fn it_walks_up_a_flight_at_any_pace_and_rate_without_hopping() {
    for (rate, is_ground) in
        [30.0, 60.0, 240.0].into_iter().flat_map(|rate| [(rate, true), (rate, false)])
    {
        for velocity in [Vec3::X * 0.7, Vec3::X * 2.0, Vec3::X * 6.0, vec3(1.5, 0.0, 1.5)] {
            let mut world = flight(rate, [0.18, 0.28], 8, is_ground);
            let (feet, highest) =
                walk(&mut world, Character::default(), velocity, 12.0 / velocity.x);
            let case = format!("{rate} Hz, ground {is_ground}, {velocity}: {feet}, {highest}");
            // Only ground holds a sprinter down over an edge.
            let skip = if is_ground || velocity.x < 6.0 { 0.03 } else { 0.15 };
            assert!(
                (feet.y - 1.44).abs() < 0.01 && feet.x > 9.0 && highest < 1.44 + skip,
                "{case}"
            );
        }
    }
}

#[test]
fn a_step_higher_than_its_setting_is_a_wall() {
    for is_ground in [true, false] {
        for (radius, step_height, rise) in
            [(0.3, 0.25, 0.24), (0.3, 0.25, 0.28), (0.3, 0.0, 0.2), (0.15, 0.5, 0.45)]
        {
            let mut character = Character::default();
            (character.radius, character.step_height) = (radius, step_height);
            let (feet, _) =
                walk(&mut flight(60.0, [rise, 1.0], 1, is_ground), character, Vec3::X * 2.0, 4.0);
            assert_eq!(
                feet.x > 3.0,
                rise < step_height,
                "{is_ground} {step_height} {rise}: {feet}"
            );
        }
    }
}
