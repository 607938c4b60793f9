//! Local layers, and what particles take from their emitter's motion.

use std::f32::consts::FRAC_PI_2;

use particles::glam::{DAffine3, DQuat, DVec3, Mat4, Quat, Vec3};

use crate::canvas::Canvas;
use crate::rig::*;

/// A car that speeds up, turns and grows.
fn journey(time: f32) -> Mat4 {
    let turn = Quat::from_rotation_y(2.0 * time) * Quat::from_rotation_z(time);
    Mat4::from_scale_rotation_translation(
        Vec3::splat(1.0 + time),
        turn,
        Vec3::new(30.0 * time * time, 0.0, 5.0 * time),
    )
}

#[test]
fn a_local_flame_has_the_same_shape_on_a_moving_emitter_as_on_a_still_one() {
    let modifiers = json!([
        { "type": "drag", "coefficient": 1 },
        { "type": "vortex", "strength": 1, "axis": [1, 0, 0] },
        { "type": "plane_collision", "center": [0, 0.5, 0], "normal": [0, -1, 0], "bounce": 0.5, "space": "emitter" },
    ]);
    let flame = json!([layer(
        100,
        json!({
            "space": "local", "spawn": { "rate": 50 }, "shape": { "type": "cone", "angle": 0.3, "radius": 0.1 },
            "initial": { "lifetime": 0.41, "speed": 2 }, "modifiers": modifiers,
        })
    )]);
    for rate in RATES {
        let still = Rig::new(flame.clone()).play(1.0, rate).by_age("a");
        let moving = Rig::new(flame.clone())
            .follow(1.0, rate, |it, time| it.set_transform(journey(time)).unwrap())
            .by_age("a");
        assert!(still.len() == moving.len() && still.len() >= 20);
        for (still, moving) in still.iter().zip(&moving) {
            assert_close(moving.position, journey(1.0).transform_point3(still.position), 2e-3);
            assert_near(moving.size, 2.0 * still.size, 1e-5);
        }
    }
}

#[test]
fn a_local_particle_follows_a_teleport_a_pause_and_a_rebase() {
    let mut rig = Rig::new(json!([layer(1, json!({ "space": "local", "offset": [1, 0, 0] }))]));
    rig.run(1, DT)
        .emitter()
        .teleport(at(0.0, 9.0, 0.0) * Mat4::from_rotation_z(FRAC_PI_2))
        .unwrap();
    assert_close(rig.run(1, DT).only("a").position, [0.0, 10.0, 0.0], 1e-5);
    rig.emitter().set_paused(true);
    rig.emitter().set_transform(at(0.0, 0.0, 3.0)).unwrap();
    let held = rig.run(3, DT).only("a");
    assert_close(held.position, [1.0, 0.0, 3.0], 1e-5);
    assert_near(held.age, 2.0 * DT, 1e-6);
    rig.particles
        .rebase(DAffine3::from_rotation_translation(
            DQuat::from_rotation_z(FRAC_PI_2.into()),
            DVec3::X,
        ))
        .unwrap();
    rig.emitter().set_paused(false);
    assert_close(rig.run(2, DT).only("a").position, [1.0, 1.0, 3.0], 1e-5);
}

#[test]
fn a_local_particle_does_not_creep_on_a_spinning_emitter() {
    let mut rig = Rig::new(json!([layer(1, json!({ "space": "local", "offset": [1, 0, 0] }))]));
    let pose = |time: f32| at(100.0 + time, 0.0, 0.0) * Mat4::from_rotation_y(3.0 * time);
    rig.follow(10.0, 240, |it, time| it.set_transform(pose(time)).unwrap());
    assert_close(rig.only("a").position, pose(10.0).transform_point3(Vec3::X), 2e-3);
}

#[test]
fn a_particle_inherits_its_share_of_the_emitters_velocity() {
    let file = json!([layer(
        100,
        json!({ "spawn": { "rate": 20 }, "initial": { "inherit_velocity": 0.5, "velocity": [0, 1, 0] } })
    )]);
    for rate in RATES {
        let mut rig = Rig::new(file.clone());
        let particles = rig
            .follow(1.0, rate, |it, time| it.set_transform(at(12.0 * time, 0.0, 0.0)).unwrap())
            .read("a");
        assert_eq!(particles.len(), 20);
        for particle in particles {
            assert_close(particle.velocity, [6.0, 1.0, 0.0], 1e-3);
            assert_close(particle.position, [12.0 - 6.0 * particle.age, particle.age, 0.0], 2e-3);
        }
    }
}

#[test]
fn the_host_can_give_the_velocity_of_an_emitter_that_has_yet_to_move() {
    let mut rig = Rig::new(json!([layer(1, json!({ "initial": { "inherit_velocity": 1 } }))]));
    assert_refused(rig.emitter().set_velocity(Vec3::NAN), &["velocity"]);
    rig.emitter().set_velocity(Vec3::Z * 7.0).unwrap();
    assert_close(rig.play(1.0, 30).only("a").position, [0.0, 0.0, 7.0], 1e-4);
}

#[test]
fn a_vortex_turns_about_its_axis() {
    let vortex = json!({ "type": "vortex", "strength": 3, "axis": [0, 0, 5] });
    for rate in RATES {
        let mut rig =
            Rig::new(json!([layer(1, json!({ "offset": [2, 0, 1], "modifiers": [vortex] }))]));
        let dt = 1.0 / rate as f32;
        assert_close(
            rig.run(1, dt).only("a").velocity,
            Vec3::new(2.0, 0.0, 1.0).cross(Vec3::Z) * 3.0 * dt,
            1e-5,
        );
    }
}

#[test]
fn the_children_of_a_local_parent_stay_behind_in_the_world() {
    let parent =
        json!({ "space": "local", "offset": [0, 1, 0], "on_alive": [{ "into": "b", "rate": 50 }] });
    for rate in RATES {
        let mut rig = Rig::new(json!([layer(1, parent.clone()), nursery("b", 100, json!({}))]));
        let children = rig
            .follow(1.0, rate, |it, time| it.set_transform(at(20.0 * time, 0.0, 0.0)).unwrap())
            .read("b");
        assert_eq!(children.len(), 50);
        children
            .iter()
            .for_each(|it| assert_close(it.position, [20.0 * (1.0 - it.age), 1.0, 0.0], 2e-3));
    }
}

#[test]
fn a_ribbon_does_not_bridge_a_teleport_or_a_stop() {
    let marks = json!([layer(
        100,
        json!({ "spawn": { "per_metre": 10 }, "initial": { "size": 0.3 }, "render": { "geometry": "ribbon" } })
    )]);
    let mut rig = Rig::new(marks).placed(at(-3.5, 0.0, 0.0));
    let drive = |rig: &mut Rig, from: f32| {
        rig.follow(0.2, 30, |it, time| it.set_transform(at(from + 5.0 * time, 0.0, 0.0)).unwrap());
    };
    drive(&mut rig, -3.5);
    rig.emitter().teleport(at(-1.5, 0.0, 0.0)).unwrap();
    drive(&mut rig, -1.5);
    rig.emitter().stop();
    drive(&mut rig, -0.5);
    rig.emitter().restart();
    drive(&mut rig, 0.5);
    let picture = Canvas::new().draw(&mut rig);
    assert_eq!(
        [-3.0, -2.0, -1.0, 0.0, 1.0].map(|x| picture.at(x, 0.0).x > 0.1),
        [true, false, true, false, true]
    );
}
