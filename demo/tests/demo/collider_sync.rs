use glam::{Vec3, vec3};
use physics_bridge::{Orbit, direction};
use shell::STEP;

use crate::game::world::Start;
use crate::rig::{self, Dice};

#[test]
fn colliders_are_the_drawn_ground_in_every_frame_while_it_refines() {
    let mut world = rig::world("generated", Start::default());
    let mut dice = Dice(1);
    let (mut compared, mut revisions) = (0, std::collections::BTreeSet::new());
    while !world.gate.is_open() {
        world.stream().unwrap();
        world.step(Vec3::ZERO, STEP).unwrap();
        assert_eq!(world.land.physics.ground_count(), world.land.scene.colliders().count());
        let top = vec3(400.0 * dice.signed(), 3000.0, 400.0 * dice.signed());
        if let Some(hit) = world.land.physics.cast_ray(top, Vec3::NEG_Y, 9000.0) {
            let drawn = world.land.scene.ground_y(&world.land.frame, top.x, top.z).unwrap();
            assert!((hit.point.y - drawn).abs() < 0.02, "collider {}, drawn {drawn}", hit.point.y);
            compared += 1;
            revisions.insert(world.land.scene.revision());
        }
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
    assert!(
        compared > 5 && revisions.len() > 1,
        "{compared} rays over {} surfaces",
        revisions.len()
    );
}

#[test]
fn looking_away_leaves_the_ground_under_a_distant_ball() {
    let mut world = rig::loaded("generated", Start::default());
    let inland = direction(rig::cast(&world).outward + 180.0);
    world.camera.orbit =
        Orbit { yaw: rig::cast(&world).outward + 180.0, pitch: 0.0, distance: 3.0 };
    let ball = rig::ball(&world).position;
    let far = ball + inland * 900.0;
    let feet =
        far.with_y(world.land.scene.ground_y(&world.land.frame, far.x, far.z).unwrap() + 30.0);
    let fox = rig::cast(&world).fox.body;
    world.land.physics.place_character(fox, feet, inland).unwrap();
    for _ in 0..300 {
        rig::step(&mut world, Vec3::ZERO);
        assert!(world.land.physics.ground_at(ball).is_some());
    }
    assert!(rig::ball(&world).position.distance(ball) < 0.02);
    rig::stream_until(&mut world, |world| world.land.scene.is_idle());
    assert!(
        world.land.physics.ground_at(ball - inland * 1500.0).is_none(),
        "distant ground has no collider"
    );
}
