//! Distance fields, and the modifiers that use them.

use particles::glam::{UVec3, Vec2, Vec3, Vec3Swizzles};
use particles::{Assets, SdfGrid};

use crate::canvas;
use crate::rig::*;

fn cloud(radius: f32, changes: Value) -> Value {
    let mut cloud = layer(300, changes);
    cloud["shape"] = json!({ "type": "sphere", "radius": radius });
    cloud
}

fn ball() -> Value {
    json!({ "type": "sphere", "center": [0, 0, 0], "radius": 1 })
}

/// A ball of radius 1 at (0.2, 0, 0), sampled with a different spacing on each axis.
fn grid_assets() -> Assets {
    let samples = UVec3::new(41, 37, 33);
    let place = |at: u32| {
        UVec3::new(at % 41, at / 41 % 37, at / (41 * 37)).as_vec3() / (samples - 1).as_vec3() * 4.0
            - 2.0
    };
    let distances =
        (0..samples.element_product()).map(|at| place(at).distance(Vec3::X * 0.2) - 1.0).collect();
    Assets::default()
        .sdf_grid(SdfGrid::new(Vec3::splat(-2.0), Vec3::splat(2.0), samples, distances).unwrap())
}

#[track_caller]
fn check(sdf: Value, tolerance: f32, distance: impl Fn(Vec3) -> f32) {
    let actions = json!([{ "type": "set", "attribute": "size", "value": ["sdf", "position"] }]);
    let probe = cloud(
        2.0,
        json!({ "modifiers": [{ "type": "expression", "graph": { "actions": actions } }] }),
    );
    let mut rig = Rig::with(
        &effect(json!({ "layers": [probe], "sdf": sdf })),
        &grid_assets(),
        canvas::target(),
    );
    let probes = rig.run(1, DT).read("a");
    assert_eq!(probes.len(), 300);
    probes.iter().for_each(|probe| assert_near(probe.size, distance(probe.position), tolerance));
}

/// To a box of these half extents, by the nearest point outside and the nearest face inside.
fn to_box(point: Vec3, half: Vec3) -> f32 {
    let outside = point.distance(point.clamp(-half, half));
    if outside > 0.0 { outside } else { -(half - point.abs()).min_element() }
}

#[test]
fn primitives_give_their_distances() {
    let rounded = json!({ "type": "box", "center": [0, 0.5, 0], "half_extents": [1, 0.7, 1.2], "rounding": 0.2 });
    check(rounded, 1e-5, |p| to_box(p - Vec3::Y * 0.5, Vec3::new(0.8, 0.5, 1.0)) - 0.2);
    let torus =
        json!({ "type": "torus", "axis": [0, 0, 2], "major_radius": 1, "minor_radius": 0.3 });
    check(torus, 1e-5, |p| p.distance(p.xy().normalize().extend(0.0)) - 0.3);
    let capsule =
        json!({ "type": "capsule", "start": [-1, 0, 0], "end": [0.5, 0, 0], "radius": 0.4 });
    check(capsule, 1e-5, |p| p.distance(Vec3::X * p.x.clamp(-1.0, 0.5)) - 0.4);
    let cylinder = json!({ "type": "cylinder", "radius": 1, "half_height": 0.6 });
    check(cylinder, 1e-5, |p| {
        to_box(Vec2::new(p.xz().length(), p.y).extend(0.0), Vec3::new(1.0, 0.6, 9.0))
    });
    check(json!({ "type": "grid" }), 0.03, |p| p.distance(Vec3::X * 0.2) - 1.0);
}

#[test]
fn shapes_combine_sharply_or_smoothly() {
    let shapes = json!([ball(), { "type": "plane", "center": [0, 0.2, 0], "normal": [0, 5, 0] }]);
    let both = |p: Vec3| (p.length() - 1.0, p.y - 0.2);
    let of = |kind, blend| json!({ "type": kind, "shapes": shapes, "blend": blend });
    check(of("union", 0.0), 1e-5, |p| both(p).0.min(both(p).1));
    check(of("intersection", 0.0), 1e-5, |p| both(p).0.max(both(p).1));
    check(of("subtraction", 0.0), 1e-5, |p| both(p).0.max(-both(p).1));
    check(of("union", 0.5), 1e-5, |p| {
        let (a, b) = both(p);
        let share = (0.5 + (b - a)).clamp(0.0, 1.0);
        b + (a - b) * share - 0.5 * share * (1.0 - share)
    });
}

#[test]
fn the_attractor_settles_particles_at_its_offset_even_with_long_steps() {
    let swarm = cloud(
        5.0,
        json!({ "modifiers": [{ "type": "sdf_attractor", "strength": 40, "offset": 0.5 }] }),
    );
    let mut rig = Rig::new(json!({ "layers": [swarm], "sdf": ball(), "sdf_space": "emitter" }))
        .placed(at(7.0, 0.0, 0.0));
    for (steps, dt) in [(200, DT), (40, 2.0)] {
        rig.emitter().reset();
        let settled = rig.run(steps, dt).read("a");
        assert_eq!(settled.len(), 300);
        for particle in settled {
            assert_near(particle.position.distance(Vec3::X * 7.0), 1.5, 5e-3);
            assert!(particle.velocity.length() < 0.02, "{particle:?}");
        }
    }
}

#[test]
fn collision_pushes_out_of_a_sampled_field() {
    let inside = cloud(0.7, json!({ "modifiers": [{ "type": "sdf_collision" }] }));
    let effect = effect(json!({ "layers": [inside], "sdf": { "type": "grid" } }));
    let mut rig = Rig::with(&effect, &grid_assets(), canvas::target());
    let pushed = rig.run(1, DT).read("a");
    assert_eq!(pushed.len(), 300);
    pushed.iter().for_each(|it| assert_near(it.position.distance(Vec3::X * 0.2), 1.0, 0.01));
    assert_refused(rig.particles.add_effect(&effect, &Assets::default()), &["sdf", "sdf_grid"]);
}

#[test]
fn no_particle_crosses_a_thin_shape_head_on_or_aslant_at_any_speed() {
    let sheet = json!({ "type": "box", "center": [0, -9, 0], "half_extents": [500, 0.01, 500] });
    let (kill, stick) =
        (json!({ "type": "sdf_collision", "kill": true }), json!({ "type": "sdf_stick" }));
    let throws = [
        ([0, -300, 0], &kill),
        ([0, -20, 0], &kill),
        ([0, -20, 0], &stick),
        ([400, -300, 0], &kill),
    ];
    let layers = throws.iter().enumerate().map(|(index, (velocity, collider))| {
        cloud(3.0, json!({ "name": index.to_string(), "initial": { "velocity": velocity }, "modifiers": [collider] }))
    });
    let mut rig = Rig::new(json!({ "layers": layers.collect::<Vec<_>>(), "sdf": sheet }));
    let mut step = 0;
    for (steps, dt) in [(40, DT), (8, 0.1), (1, 2.0)] {
        rig.emitter().reset();
        rig.run(steps, dt);
        step += u64::from(steps);
        for name in ["0", "1", "2", "3"] {
            assert_eq!(rig.counters(name, step).contacts, [300], "layer {name}, dt {dt}");
        }
    }
}

#[test]
fn sticking_snaps_to_the_surface_for_life_whatever_the_forces() {
    let modifiers = json!([
        { "type": "radial_force", "strength": -30 },
        { "type": "sdf_stick", "threshold": 0.2 },
        { "type": "gravity", "strength": 1 },
        { "type": "expression", "graph": { "actions": [{ "type": "add", "attribute": "position", "value": [0.001, 0, 0] }] } },
        { "type": "size_over_lifetime", "start": 0, "end": 1000 },
    ]);
    let hovering = layer(
        1,
        json!({ "name": "near", "modifiers": [{ "type": "sdf_stick", "threshold": 0.2 }] }),
    );
    let file = json!({ "layers": [cloud(4.0, json!({ "modifiers": modifiers })), hovering], "sdf": ball() });
    let mut rig = Rig::new(file).placed(at(1.15, 0.0, 0.0));
    assert_close(rig.run(90, DT).only("near").position, Vec3::X, 1e-4);
    let (stuck, later) = (rig.read("a"), rig.run(30, DT).read("a"));
    assert_eq!(rig.counters("a", 120).contacts, [300]);
    for (stuck, later) in stuck.iter().zip(later) {
        assert_near(stuck.position.length(), 1.0, 1e-4);
        assert_eq!(
            (later.stuck, later.position, later.velocity),
            (true, stuck.position, Vec3::ZERO)
        );
        assert_near(later.size, 2.0, 1e-3);
    }
}

#[test]
fn a_bad_grid_is_refused() {
    let grid = |max: f32, samples, distances| {
        SdfGrid::new(Vec3::ZERO, Vec3::splat(max), UVec3::splat(samples), distances)
    };
    assert_refused(grid(1.0, 2, vec![0.0; 7]), &["distances", "expected 8"]);
    assert_refused(grid(1.0, 2, vec![f32::NAN; 8]), &["distances[0]", "NaN"]);
    assert_refused(grid(1.0, 1, vec![0.0]), &["samples"]);
    assert_refused(grid(0.0, 2, vec![0.0; 8]), &["max"]);
}
