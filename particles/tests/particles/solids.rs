//! Boxes and capsules as colliders.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4, SQRT_2};

use particles::glam::{DAffine3, DQuat, Quat, Vec3};

use crate::rig::*;

fn thrown(from: [f32; 3], velocity: [f32; 3], collider: Value) -> Rig {
    Rig::new(json!([layer(
        1,
        json!({ "offset": from, "initial": { "velocity": velocity }, "modifiers": [collider] })
    )]))
}

/// Particles at rest on the X axis, from 0 to 10.
fn row(colliders: Value) -> Rig {
    Rig::new(json!([layer(
        500,
        json!({ "shape": { "type": "line", "start": [0, 0, 0], "end": [10, 0, 0] }, "modifiers": colliders })
    )]))
}

#[test]
fn a_particle_bounces_off_a_turned_box() {
    let diamond = json!({ "type": "box_collision", "half_extents": [1, 1, 1], "rotation": [0, 0, FRAC_PI_4], "bounce": 1 });
    for rate in RATES {
        let particle =
            thrown([0.5, 4.0, 0.0], [0.0, -6.0, 0.0], diamond.clone()).play(1.0, rate).only("a");
        let height = SQRT_2 - 0.5;
        assert_close(particle.velocity, [6.0, 0.0, 0.0], 1e-3);
        assert_close(particle.position, [0.5 + 6.0 - (4.0 - height), height, 0.0], 3e-3);
    }
}

#[test]
fn nothing_tunnels_through_a_box_of_no_thickness() {
    let sheet = json!({ "type": "box_collision", "half_extents": [1, 0, 1], "bounce": 0.5 });
    for rate in RATES {
        assert_close(
            thrown([0.0, 10.0, 0.0], [0.0, -110.0, 0.0], sheet.clone())
                .play(0.2, rate)
                .only("a")
                .position,
            [0.0, 6.0, 0.0],
            0.01,
        );
        assert_near(
            thrown([1.1, 10.0, 0.0], [0.0, -110.0, 0.0], sheet.clone())
                .play(0.2, rate)
                .only("a")
                .position
                .y,
            -12.0,
            0.01,
        );
    }
}

#[test]
fn a_particle_bounces_off_a_capsules_side_and_its_end() {
    let capsule = json!({ "type": "capsule_collision", "start": [0, 0, -2], "end": [0, 0, 2], "radius": 1, "bounce": 1 });
    let off = SQRT_2 / 2.0;
    for rate in RATES {
        for (x, z, way) in [(off, 1.0, Vec3::X), (0.0, 2.0 + off, Vec3::Z)] {
            let particle =
                thrown([x, 4.0, z], [0.0, -6.0, 0.0], capsule.clone()).play(1.0, rate).only("a");
            assert_close(particle.position, Vec3::new(x, off, z) + way * (2.0 + off), 5e-3);
        }
    }
}

#[test]
fn a_moving_box_or_capsule_meets_everything_on_its_way() {
    let colliders = json!([
        { "type": "sphere_collision", "radius": 0, "dynamic": true },
        { "type": "box_collision", "half_extents": [0, 0, 0], "dynamic": true, "kill": true },
        { "type": "capsule_collision", "start": [0, 0, 0], "end": [0, 0, 0], "radius": 0, "dynamic": true, "kill": true },
    ]);
    for rate in RATES {
        let mut rig = row(colliders.clone());
        let place = |emitter: &mut particles::EmitterMut, time: f32| {
            let (left, right) = (Vec3::X * (30.0 * time - 1.0), Vec3::X * (11.0 - 20.0 * time));
            emitter.set_box(0, left, Quat::IDENTITY, Vec3::new(0.05, 1.0, 1.0)).unwrap();
            emitter.set_capsule(0, right - Vec3::Y, right + Vec3::Y, 0.1).unwrap();
        };
        place(&mut rig.emitter(), 0.0);
        let left = rig.run(1, DT).follow(0.2, rate, place).read("a");
        assert!(left.iter().all(|it| (5.05..6.9).contains(&it.position.x)));
        assert_near(left.len() as f32, 500.0 * 0.185, 25.0);

        rig.emitter().teleport_box(0, Vec3::X * 20.0, Quat::IDENTITY, Vec3::ONE).unwrap();
        rig.emitter().teleport_capsule(0, Vec3::X * -9.0, Vec3::X * -8.0, 1.0).unwrap();
        assert_eq!(rig.run(1, DT).read("a").len(), left.len());
    }
}

#[test]
fn a_turning_box_sweeps_what_its_arms_pass() {
    for rate in RATES {
        let mut rig = row(
            json!([{ "type": "box_collision", "half_extents": [0, 0, 0], "dynamic": true, "kill": true }]),
        );
        let place = |emitter: &mut particles::EmitterMut, time: f32| {
            emitter
                .set_box(
                    0,
                    Vec3::ZERO,
                    Quat::from_rotation_y(3.0 * time - 0.45),
                    Vec3::new(5.0, 1.0, 0.01),
                )
                .unwrap();
        };
        place(&mut rig.emitter(), 0.0);
        let left = rig.run(1, DT).follow(0.3, rate, place).read("a");
        assert_near(left.iter().map(|it| it.position.x).fold(10.0, f32::min), 5.0, 0.1);
    }
}

#[test]
fn a_box_turns_with_a_rebase() {
    let mut rig = thrown(
        [0.0, 3.0, 0.0],
        [0.0, -2.0, 0.0],
        json!({ "type": "box_collision", "half_extents": [0, 0, 0], "dynamic": true }),
    );
    rig.emitter().set_box(0, Vec3::Y, Quat::IDENTITY, Vec3::new(3.0, 0.5, 3.0)).unwrap();
    rig.run(1, DT)
        .particles
        .rebase(DAffine3::from_quat(DQuat::from_rotation_z(FRAC_PI_2.into())))
        .unwrap();
    assert_close(rig.play(2.0, 30).only("a").position, [-1.5, 0.0, 0.0], 2e-3);
}

#[test]
fn a_solid_that_the_effect_lacks_is_refused() {
    let mut rig = row(json!([{ "type": "sphere_collision", "radius": 1, "dynamic": true }]));
    assert_refused(
        rig.emitter().set_box(0, Vec3::ZERO, Quat::IDENTITY, Vec3::ONE),
        &["index", "0 dynamic box"],
    );
    assert_refused(
        rig.emitter().set_box(0, Vec3::ZERO, Quat::from_array([0.0; 4]), Vec3::ONE),
        &["rotation"],
    );
    assert_refused(rig.emitter().set_capsule(0, Vec3::ZERO, Vec3::X, -1.0), &["radius"]);
}

#[test]
fn a_settled_particle_lies_along_the_surface_and_spins_no_more() {
    let slope =
        json!([{ "type": "plane_collision", "normal": [3, 4, 0], "settle": true, "bounce": 1 }]);
    let leaf = json!({ "offset": [0, 1, 0], "initial": { "velocity": [0, -3, 0], "spin": 2, "size": 0.5 }, "modifiers": slope });
    for rate in RATES {
        let mut rig = Rig::new(json!([layer(1, leaf.clone())]));
        let [landed, later] = [(); 2].map(|()| rig.play(0.5, rate).only("a"));
        assert!(
            landed.stuck && (landed.position, landed.rotation) == (later.position, later.rotation)
        );
        assert_near(landed.rotation, 2.0 / 3.0, 1e-3);
        assert_close(landed.velocity, [-0.6, -0.8, 0.0], 1e-5);
        assert_close(landed.position, Vec3::new(0.6, 0.8, 0.0) * 0.02, 1e-4);
    }
}

#[test]
fn a_moving_collider_strikes_a_particle_once_at_their_closing_speed() {
    let plough = json!([{ "type": "box_collision", "half_extents": [0, 0, 0], "dynamic": true, "bounce": 0.5 }]);
    for (drift, min_speed, puffs) in [(0.0, 9.9, 1), (0.0, 10.1, 0), (-1.0, 10.9, 1), (1.0, 8.9, 1)]
    {
        let rule = json!([{ "into": "b", "min_speed": min_speed }]);
        let mote = layer(
            1,
            json!({ "initial": { "velocity": [drift, 0, 0] }, "modifiers": plough, "on_contact": rule }),
        );
        for rate in RATES {
            let mut rig = Rig::new(json!([mote, nursery("b", 50, json!({}))]));
            let place = |emitter: &mut particles::EmitterMut, time: f32| {
                emitter
                    .set_box(0, Vec3::X * (10.0 * time - 3.1), Quat::IDENTITY, Vec3::ONE)
                    .unwrap();
            };
            place(&mut rig.emitter(), 0.0);
            let children = rig.run(1, 0.0).follow(1.0, rate, place).read("b");
            assert_eq!(
                (rig.latest("a").contacts, children.len()),
                (vec![1], puffs),
                "{drift} at {rate} Hz"
            );
            children
                .iter()
                .for_each(|it| assert_near(it.position.x, drift * 2.1 / (10.0 - drift), 1e-3));
        }
    }
}
