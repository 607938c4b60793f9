//! Results agree within 5% from 30 to 240 Hz, for effects drawn at random from a seed.

use std::collections::BTreeMap;

use particles::Particle;
use particles::glam::{Vec3, Vec4};

use crate::rig::*;

const AGREEMENT: f32 = 0.05;
/// Each is compared with the first.
const RATES: [u32; 4] = [240, 30, 60, 90];
const EMITTER: Vec3 = Vec3::new(0.0, 1.0, 0.0);

fn direction(dice: &mut Dice) -> [f32; 3] {
    [(); 3].map(|()| dice.between(-1.0, 1.0))
}

/// 200 particles, which their random first sizes tell apart.
fn cloud(name: String, dice: &mut Dice, modifiers: Value) -> Value {
    let initial = json!({ "lifetime": [2, 3], "speed": [0.5, dice.between(2.0, 5.0)], "velocity": direction(dice) });
    let shape = json!({ "type": "sphere", "radius": 0.5 });
    layer(200, json!({ "name": name, "shape": shape, "initial": initial, "modifiers": modifiers }))
}

/// How far `found` is from `wanted`, as a share of the size of `wanted`.
fn apart(pairs: &[(Particle, Particle)], value: fn(&Particle) -> Vec4) -> f32 {
    let error = mean(pairs.iter().map(|(wanted, found)| value(wanted).distance(value(found))));
    error / mean(pairs.iter().map(|(wanted, _)| value(wanted).length())).max(1e-3)
}

/// Plays `file` at every rate, and compares each layer's counters and, one by one, its particles.
/// A lifetime follows from a particle's seed, so it names the particle.
#[track_caller]
fn assert_agrees(file: Value, seconds: f32, emitter_velocity: Vec3) {
    let layers = file["layers"].as_array().unwrap().clone();
    let mut rig = Rig::new(file);
    let hills = heightmap(128, 0.25, |at| Some(0.2 * (0.7 * at.x).sin() * (0.5 * at.y).cos()));
    rig.particles.set_heightmap(&hills).unwrap();
    let runs = RATES.map(|rate| {
        let pose =
            |time| particles::glam::Mat4::from_translation(EMITTER + emitter_velocity * time);
        rig.emitter().reset();
        rig.emitter().teleport(pose(0.0)).unwrap();
        rig.follow(seconds, rate, |emitter, time| emitter.set_transform(pose(time)).unwrap());
        let result = |layer: &Value| {
            let name = layer["name"].as_str().unwrap();
            let named = rig.read(name).into_iter().map(|it| (it.lifetime.to_bits(), it));
            (named.collect::<BTreeMap<_, _>>(), rig.latest(name))
        };
        layers.iter().map(result).collect::<Vec<_>>()
    });

    let mut faults = Vec::new();
    for (rate, run) in RATES.iter().zip(&runs).skip(1) {
        for ((layer, (wanted, wanted_counts)), (found, counts)) in
            layers.iter().zip(&runs[0]).zip(run)
        {
            assert!(wanted_counts.born >= 100, "{layer} tests nothing");
            let pairs = wanted.iter().filter_map(|(name, it)| Some((*it, *found.get(name)?)));
            let pairs: Vec<_> = pairs.collect();
            let off =
                |wanted: u64, found: u64| wanted.abs_diff(found) as f32 / wanted.max(40) as f32;
            let contacts = [wanted_counts, counts].map(|it| it.contacts.iter().sum());
            let errors = [
                ("births", off(wanted_counts.born, counts.born)),
                ("survivors", off(wanted.len().max(found.len()) as u64, pairs.len() as u64)),
                ("contacts", off(contacts[0], contacts[1])),
                ("position", apart(&pairs, |it| (it.position - EMITTER).extend(0.0))),
                ("velocity", apart(&pairs, |it| it.velocity.extend(0.0))),
                ("age", apart(&pairs, |it| Vec4::X * it.age)),
                ("size", apart(&pairs, |it| Vec4::X * it.size)),
                ("rotation", apart(&pairs, |it| Vec4::X * it.rotation)),
                ("colour", apart(&pairs, |it| it.color)),
            ];
            // With no survivors there is nothing to average, and NaN is no fault.
            for (what, error) in errors.into_iter().filter(|(_, error)| *error > AGREEMENT) {
                faults.push(format!(
                    "{}: {what} {:.1}% off at {rate} Hz",
                    layer["name"],
                    100.0 * error
                ));
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

fn gravity() -> Value {
    json!({ "type": "gravity", "strength": 9.8 })
}

#[test]
fn every_force_and_look_agrees() {
    let dice = &mut Dice(6);
    let mut any = |low, high| dice.between(low, high);
    let push = json!({ "type": "add", "attribute": "velocity", "value": ["mul", ["vec3", ["sin", "time"], 3, ["random", 0]], "dt"] });
    let forces = [
        json!({ "type": "gravity", "strength": any(5.0, 20.0) }),
        json!({ "type": "drag", "coefficient": any(0.5, 2.0) }),
        json!({ "type": "force", "direction": [1, 2, 3], "strength": any(5.0, 20.0) }),
        json!({ "type": "swirl_force", "speed": any(1.0, 4.0), "strength": any(3.0, 9.0) }),
        json!({ "type": "vortex", "strength": any(1.0, 3.0) }),
        json!({ "type": "curl_noise", "scale": any(0.3, 1.0), "strength": any(2.0, 5.0), "time_scale": 1, "octaves": 2 }),
        json!({ "type": "noise", "scale": any(0.3, 1.0), "strength": any(2.0, 5.0), "time_scale": 1 }),
        json!({ "type": "wind", "direction": [1, 0, 1], "strength": any(3.0, 9.0), "turbulence": 1, "frequency": 2 }),
        json!({ "type": "attractor", "strength": any(3.0, 9.0), "radius": 5, "space": "emitter" }),
        json!({ "type": "radial_force", "strength": any(3.0, 9.0), "space": "emitter" }),
        json!({ "type": "speed_limit", "max": any(1.0, 2.0) }),
        json!({ "type": "sdf_attractor", "strength": any(1.0, 2.0) }),
        json!({ "type": "expression", "graph": { "actions": [push] } }),
    ];
    let spin = json!({ "type": "rotation_rate", "speed": any(3.0, 9.0) });
    let turn = json!({ "type": "rotation_over_lifetime", "start": 0, "end": 2 });
    let looks = [
        vec![json!({ "type": "size_random", "min": 1, "max": 2 })],
        vec![json!({ "type": "size_over_lifetime", "start": 0, "end": 2 })],
        vec![
            json!({ "type": "size_by_speed", "speed_min": 0, "speed_max": 9, "size_min": 0, "size_max": 2 }),
        ],
        vec![spin.clone()],
        vec![turn.clone()],
        vec![turn, spin],
        vec![
            json!({ "type": "color_over_lifetime", "start_color": [0, 0, 0, 0], "end_color": [1, 2, 3, 1] }),
        ],
        vec![json!({ "type": "alpha_over_lifetime", "start": 1, "end": 0 })],
        vec![json!({ "type": "color_by_position", "min": [-9, -9, -9], "max": [9, 9, 9] })],
        vec![json!({ "type": "color_by_velocity" })],
    ];
    let layers = forces.iter().enumerate().map(|(index, force)| {
        let name = force["type"].as_str().unwrap().to_owned();
        let modifiers = [&[gravity(), force.clone()], &looks[index % looks.len()][..]].concat();
        cloud(name, dice, modifiers.into())
    });
    let sdf = json!({ "type": "sphere", "radius": 2 });
    assert_agrees(json!({ "layers": layers.collect::<Vec<_>>(), "sdf": sdf }), 0.6, Vec3::X * 3.0);
}

#[test]
fn every_collider_agrees_with_every_response() {
    let dice = &mut Dice(7);
    let colliders = [
        json!({ "type": "plane_collision", "normal": [dice.between(-0.3, 0.3), 1, 0] }),
        json!({ "type": "sphere_collision", "center": [0, -12, 0], "radius": 12 }),
        json!({ "type": "heightmap_collision" }),
        json!({ "type": "sdf_collision" }),
    ];
    let mut layers = Vec::new();
    for collider in colliders {
        let responses = [
            ("slide", json!({ "friction": dice.between(0.01, 0.05) })),
            (
                "bounce",
                json!({ "bounce": dice.between(0.3, 0.6), "friction": dice.between(0.0, 0.1) }),
            ),
            ("kill", json!({ "kill": true })),
        ];
        for (name, mut response) in responses {
            response.as_object_mut().unwrap().extend(collider.as_object().unwrap().clone());
            let name = format!("{name} on {}", collider["type"].as_str().unwrap());
            layers.push(cloud(name, dice, json!([gravity(), response])));
        }
    }
    let floor = json!({ "type": "plane_collision", "bounce": 0.7, "friction": 0.05 });
    let wall = json!({ "type": "plane_collision", "center": [1, 0, 0], "normal": [-1, 0, 0], "bounce": 0.8 });
    let others = [
        ("stick", json!([gravity(), { "type": "heightmap_collision", "stick": true }])),
        ("sdf_stick", json!([gravity(), { "type": "sdf_stick", "threshold": 0.05 }])),
        ("corner", json!([gravity(), { "type": "drag", "coefficient": 0.3 }, floor, wall])),
        ("speed limit", json!([gravity(), { "type": "speed_limit", "max": 4 }, floor])),
        ("gravity last", json!([floor, gravity()])),
        (
            "bounds",
            json!([gravity(), { "type": "bounds", "min": [-2, -0.05, -2], "max": [2, 9, 2] }, floor]),
        ),
    ];
    layers.extend(others.map(|(name, modifiers)| cloud(name.into(), dice, modifiers)));
    let sdf =
        json!({ "type": "torus", "center": [0, -8, 0], "major_radius": 1, "minor_radius": 8 });
    assert_agrees(json!({ "layers": layers, "sdf": sdf }), 1.5, Vec3::ZERO);
}

#[test]
fn every_shape_spawn_mode_and_child_agrees() {
    let dice = &mut Dice(8);
    let shapes = [
        json!({ "type": "point" }),
        json!({ "type": "box", "half_extents": [0.2, 0.1, 0.3] }),
        json!({ "type": "sphere", "radius": 0.2, "surface": true }),
        json!({ "type": "cone", "angle": 0.6, "radius": 0.1 }),
        json!({ "type": "disc", "radius": 0.3 }),
    ];
    let floor = json!({ "type": "plane_collision", "center": [0, 0.6, 0], "kill": true });
    let mut layers = Vec::new();
    for (index, shape) in shapes.into_iter().enumerate() {
        let burst = |dice: &mut Dice| json!({ "time": dice.between(0.0, 0.6), "count": [60, 90] });
        let spawn = match index % 2 {
            0 => json!({ "rate": dice.between(200.0, 400.0) }),
            _ => json!({ "bursts": [burst(dice), burst(dice), burst(dice)] }),
        };
        let initial = |dice: &mut Dice, longest: f32| json!({ "lifetime": [0.002, longest], "speed": [0.5, dice.between(1.0, 3.0)], "color": [dice.between(0.0, 1.0), 1, 0, 1] });
        let into = |generation: u32, dice: &mut Dice| json!([{ "into": format!("{index}.{generation}"), "count": [1, 2], "inherit_velocity": dice.between(0.0, 1.0), "inherit_color": 0.5 * (index % 2) as f32 }]);
        let first = if index < 2 { json!([gravity(), floor]) } else { json!([gravity()]) };
        layers.extend([
            json!({ "name": format!("{index}.0"), "capacity": 500, "spawn": spawn, "shape": shape, "initial": initial(dice, 0.5), "modifiers": first, "on_death": into(1, dice) }),
            json!({ "name": format!("{index}.1"), "capacity": 900, "initial": initial(dice, 0.06), "on_death": into(2, dice) }),
            json!({ "name": format!("{index}.2"), "capacity": 1500, "initial": initial(dice, 0.9), "modifiers": [gravity()] }),
        ]);
    }
    assert_agrees(json!({ "layers": layers }), 0.8, Vec3::X * 0.5);
}
