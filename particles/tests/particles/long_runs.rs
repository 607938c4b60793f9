//! Everything that time drives stays smooth and on time for as long as a display is left on.

use std::f64::consts::TAU;

use particles::glam::{Vec3, Vec4};
use particles::{Assets, Particle};

use crate::canvas::{self, Canvas};
use crate::geometry::four_frames;
use crate::rig::*;

const HOUR: f32 = 3600.0;

fn logic(actions: Value) -> Value {
    json!([{ "type": "expression", "graph": { "actions": actions } }])
}

/// One particle that never dies.
fn immortal(name: &str, modifiers: Value) -> Value {
    layer(1, json!({ "name": name, "initial": { "lifetime": 1e9 }, "modifiers": modifiers }))
}

/// Lets `days` pass, and gives the time at the end of each of the next 20 steps with each layer's
/// one particle.
fn frames<const N: usize>(
    rig: &mut Rig,
    days: u32,
    layers: [&str; N],
) -> Vec<(f64, [Particle; N])> {
    rig.emitter().reset();
    (0..days).for_each(|_| _ = rig.run(24, HOUR));
    let frame = |step: u32| {
        rig.run(1, DT);
        (
            f64::from(days) * 86_400.0 + f64::from(step) * f64::from(DT),
            layers.map(|it| rig.only(it)),
        )
    };
    (1..=20).map(frame).collect()
}

#[test]
fn expressions_of_time_and_age_keep_their_values_after_ten_days_and_a_hundred() {
    type Case = (fn(&str) -> Value, fn(f64) -> f64);
    let cases: [Case; 16] = [
        (|t| json!(["sin", ["mul", 6, t]]), |t| (6.0 * t).sin()),
        (
            |t| json!(["cos", ["add", ["div", t, 0.75], ["add", "size", 1]]]),
            |t| (t / 0.75 + 1.5).cos(),
        ),
        (
            |t| json!(["fract", ["mul", t, { "property": "rate" }]]),
            |t| (t * f64::from(1.3f32)).fract(),
        ),
        (|t| json!(["mod", ["neg", t], 7]), |t| (-t).rem_euclid(7.0)),
        (|t| json!(["sub", t, ["floor", t]]), f64::fract),
        (|t| json!(["y", ["sin", ["mul", [1, 2, 3], t]]]), |t| (2.0 * t).sin()),
        (|t| json!(["sin", ["dot", ["vec2", t, 1], [3, 2]]]), |t| (3.0 * t + 2.0).sin()),
        (|t| json!(["sin", ["max", ["abs", ["mix", 0, t, 0.5]], 4]]), |t| (t / 2.0).sin()),
        (
            |t| json!(["select", ["less", ["sub", t, 0.09], ["round", t]], 1, 0]),
            |t| f64::from(t.fract() < 0.09),
        ),
        (
            |t| json!(["smoothstep", ["floor", t], ["ceil", t], t]),
            |t| t.fract().powi(2) * (3.0 - 2.0 * t.fract()),
        ),
        (|t| json!(["mod", ["floor", ["mul", t, 25]], 3]), |t| (t * 25.0).floor() % 3.0),
        (|t| json!(["atan", ["tan", ["select", "stuck", 0, t]]]), |t| t.tan().atan()),
        (|t| json!(["sin", ["mul", 6000, ["sqrt", t]]]), |t| (6000.0 * t.sqrt()).sin()),
        (|t| json!(["sin", ["length", ["mul", [3, 4], t]]]), |t| (5.0 * t).sin()),
        (|t| json!(["sin", ["distance", ["vec3", 2, t, 0], [2, 1, 0]]]), |t| (t - 1.0).sin()),
        (|t| json!(["sin", ["x", ["cross", [0, 2, 0], ["vec3", 0, 0, t]]]]), |t| (2.0 * t).sin()),
    ];
    let clocks = ["time", "age"];
    let names = ["0", "1", "2", "3", "4", "5", "6", "7"];
    let layers = clocks.iter().flat_map(|clock| cases.chunks(4).map(move |four| (clock, four)));
    let layers = layers.zip(names).map(|((clock, four), name)| {
        let value: Value =
            ["vec4".into()].into_iter().chain(four.iter().map(|it| it.0(clock))).collect();
        let mut layer =
            immortal(name, logic(json!([{ "type": "set", "attribute": "color", "value": value }])));
        layer["initial"]["size"] = 0.5.into();
        layer
    });
    let properties = json!([{ "name": "rate", "value": 1.3 }]);
    let mut rig =
        Rig::new(json!({ "layers": layers.collect::<Vec<_>>(), "properties": properties }));
    for days in [10, 100] {
        for (time, particles) in frames(&mut rig, days, names) {
            let found = particles.into_iter().flat_map(|it| it.color.to_array());
            for (found, (source, expected)) in found.zip(cases.iter().cycle()) {
                let expected = expected(time) as f32;
                assert!(
                    (found - expected).abs() < 2e-3,
                    "{} is {found}, not {expected}, at {time}",
                    source("t")
                );
            }
        }
    }
}

#[test]
fn noise_gusts_and_swirls_change_smoothly_in_every_frame_after_ten_days() {
    // The particle is held still, so its velocity is one step's push.
    let still = json!({ "type": "expression", "graph": { "actions": [
        { "type": "set", "attribute": "position", "value": [0.1, 0.2, 0.3] },
        { "type": "set", "attribute": "velocity", "value": [0, 0, 0] },
    ] } });
    let drifting = |field| {
        let push =
            json!(["mul", [field, ["add", "position", ["mul", "time", [1, 0.7, 0.4]]]], "dt"]);
        logic(json!([{ "type": "add", "attribute": "velocity", "value": push }]))[0].clone()
    };
    let forces = [
        json!({ "type": "swirl_force", "speed": 3, "strength": 1 }),
        json!({ "type": "wind", "direction": [1, 0, 0], "strength": 1, "turbulence": 1, "frequency": 1.1 }),
        json!({ "type": "noise", "scale": 1, "strength": 1, "time_scale": 1 }),
        json!({ "type": "curl_noise", "scale": 1, "strength": 1, "time_scale": 0.5, "octaves": 2 }),
        drifting("noise"),
        drifting("curl_noise"),
    ];
    let names = ["swirl", "wind", "noise", "curl", "noise logic", "curl logic"];
    let layers =
        names.iter().zip(forces).map(|(name, force)| immortal(name, json!([still, force])));
    let frames = frames(&mut Rig::new(layers.collect()), 10, names);
    for (index, name) in names.iter().enumerate() {
        let pushes: Vec<_> = frames.iter().map(|(_, it)| it[index].velocity / DT).collect();
        let changes: Vec<_> = pushes.windows(2).map(|pair| pair[1] - pair[0]).collect();
        let usual = mean(changes.iter().map(|it| it.length()));
        let jerk = mean(changes.windows(2).map(|pair| pair[0].distance(pair[1])));
        assert!(usual > 1e-4 && jerk < 0.2 * usual, "{name}: {jerk} of {usual}");
    }
    for (time, [swirl, ..]) in frames {
        let (sin, cos) = (3.0 * time).sin_cos();
        assert_close(swirl.velocity / DT, [cos as f32, 0.0, sin as f32], 2e-3);
    }
}

#[test]
fn spins_timers_and_timestamps_keep_time_after_ten_days() {
    let spin = json!({ "type": "rotation_rate", "speed": 2 });
    let show = |value| json!({ "type": "set", "attribute": "size", "value": value });
    let names = ["derived", "stored", "set", "timer", "stamp"];
    let mut rig = Rig::new(json!([
        immortal("derived", json!([spin])),
        immortal("stored", json!([spin, logic(json!([show(json!("rotation"))]))[0]])),
        immortal(
            "set",
            logic(json!([{ "type": "set", "attribute": "rotation", "value": ["mul", "time", 2] }]))
        ),
        immortal(
            "timer",
            logic(json!([
                { "type": "add", "attribute": "custom", "value": ["vec4", "dt", 0, 0, 0] },
                show(json!(["fract", ["x", "custom"]])),
            ]))
        ),
        immortal(
            "stamp",
            logic(json!([
                show(json!(["sub", "time", ["y", "custom"]])),
                { "type": "set", "attribute": "custom", "value": ["vec4", 0, "time", 0, 0] },
            ]))
        ),
    ]));
    let frames = frames(&mut rig, 10, names);
    for pair in frames.windows(2) {
        let [(_, before), (time, now)] = pair else { unreachable!() };
        for spinner in 0..3 {
            let turned = f64::from(now[spinner].rotation - before[spinner].rotation);
            assert_near(turned.rem_euclid(TAU) as f32, 2.0 * DT, 1e-3);
        }
        assert_near(now[3].size, time.fract() as f32, 1e-3);
        assert_near(now[4].size, DT, 1e-4);
    }
}

#[test]
fn an_old_particle_ages_and_dies_on_time_in_32_bytes() {
    let days = 10.0 * 24.0 * HOUR;
    let mut rig = Rig::new(json!([
        layer(
            1,
            json!({ "capacity": 10_000, "initial": { "lifetime": days + 1.0 }, "on_death": [{ "into": "heir" }] })
        ),
        layer(0, json!({ "name": "heir" })),
    ]));
    for rate in [60, 240] {
        rig.emitter().reset();
        assert_eq!(rig.run(240, HOUR).play(0.5, rate).only("a").age, days + 0.5);
        assert_near(rig.play(1.0, rate).only("heir").age, 0.5, 1e-3);
    }
    assert_near(rig.particles.emitter_memory() as f32 / 1e4, 36.0, 0.3);
}

#[test]
fn a_flipbook_shows_every_frame_in_turn_after_ten_days() {
    let render = json!({ "texture": "frames", "flipbook": { "columns": 2, "rows": 2, "fps": 60 } });
    let changes = json!({ "initial": { "lifetime": 1e9, "size": 2 }, "render": render });
    let assets = Assets::default().texture("frames", four_frames());
    let mut rig = Rig::with(&effect(json!([layer(1, changes)])), &assets, canvas::target());
    let eight_frames = |rig: &mut Rig| -> [Vec4; 8] {
        [(); 8].map(|()| Canvas::new().draw(rig.run(1, DT)).at(0.0, 0.0))
    };
    let young = eight_frames(rig.run(1, DT / 2.0));
    assert!(young.windows(2).all(|pair| pair[0] != pair[1]));
    assert_eq!(eight_frames(rig.run(240, HOUR)), young);
}

#[test]
fn births_keep_their_rate_and_spacing_after_ten_days() {
    let changes = json!({ "capacity": 200, "spawn": { "rate": 100 }, "initial": { "lifetime": 1, "velocity": [1, 0, 0] } });
    let mut rig = Rig::new(json!([layer(0, changes)]));
    let mut line = rig.run(240, HOUR).play(3.0, 60).read("a");
    line.sort_by(|a, b| a.age.total_cmp(&b.age));
    assert_eq!(line.len(), 100);
    line.windows(2)
        .for_each(|it| assert_close(it[1].position - it[0].position, Vec3::X / 100.0, 1e-4));
}
