//! Each force against a calculation on the CPU, or against a property of its own.

use particles::Particle;
use particles::glam::Vec3;

use crate::rig::*;

const EMITTER: Vec3 = Vec3::new(3.0, 1.0, -2.0);

/// Follows a cloud for 20 steps. `law` takes a position, a velocity and the time, and gives the new velocity.
#[track_caller]
fn check(modifiers: Value, law: impl Fn(Vec3, Vec3, f32) -> Vec3) {
    let cloud = json!({ "shape": { "type": "sphere", "radius": 3 }, "initial": { "speed": [0, 6] }, "modifiers": modifiers });
    let mut rig = Rig::new(json!([layer(50, cloud)])).placed(at(EMITTER.x, EMITTER.y, EMITTER.z));
    let before = rig.run(1, 0.0).read("a");
    let after = rig.run(20, DT).read("a");
    assert_eq!((before.len(), after.len()), (50, 50));
    for (Particle { mut position, mut velocity, .. }, found) in before.into_iter().zip(after) {
        for step in 1..=20 {
            velocity = law(position, velocity, step as f32 * DT);
            position += velocity * DT;
        }
        assert_close(found.velocity, velocity, 1e-3);
        assert_close(found.position, position, 1e-3);
    }
}

#[test]
fn gravity_and_drag_run_in_list_order() {
    let (gravity, drag) = (
        json!({ "type": "gravity", "strength": 9.8 }),
        json!({ "type": "drag", "coefficient": 6 }),
    );
    check(json!([gravity, drag]), |_, v, _| (v - Vec3::Y * 9.8 * DT) * (1.0 - 6.0 * DT));
    check(json!([drag, gravity]), |_, v, _| v * (1.0 - 6.0 * DT) - Vec3::Y * 9.8 * DT);
}

#[test]
fn strong_drag_stops_and_never_reverses() {
    check(json!([{ "type": "drag", "coefficient": 500 }]), |_, _, _| Vec3::ZERO);
}

#[test]
fn force_and_steady_wind_normalise_their_directions() {
    let force = json!({ "type": "force", "direction": [0, 3, 4], "strength": 5 });
    let wind = json!({ "type": "wind", "direction": [-9, 0, 0], "strength": 2 });
    check(json!([force, wind]), |_, v, _| v + Vec3::new(-2.0, 3.0, 4.0) * DT);
}

#[test]
fn swirl_turns_with_time() {
    check(json!([{ "type": "swirl_force", "speed": -7, "strength": 4 }]), |_, v, t| {
        v + Vec3::new((-7.0 * t).cos(), 0.0, (-7.0 * t).sin()) * 4.0 * DT
    });
}

#[test]
fn vortex_circles_the_emitter() {
    check(json!([{ "type": "vortex", "strength": 3 }]), |p, v, _| {
        v + Vec3::new(EMITTER.z - p.z, 0.0, p.x - EMITTER.x) * 3.0 * DT
    });
}

#[test]
fn attractor_and_radial_force_work_in_both_spaces() {
    for (space, origin) in [("world", Vec3::ZERO), ("emitter", EMITTER)] {
        let modifiers = json!([
            { "type": "attractor", "position": [1, 0, 0], "strength": 20, "radius": 4, "space": space },
            { "type": "radial_force", "center": [0, 2, 0], "strength": -3, "space": space },
        ]);
        check(modifiers, |p, v, _| {
            let to = origin + Vec3::X - p;
            let pull = to.normalize() * 20.0 * (1.0 - to.length() / 4.0).max(0.0);
            v + (pull - (p - origin - Vec3::Y * 2.0).normalize() * 3.0) * DT
        });
    }
}

#[test]
fn speed_limit_clamps_only_the_fast() {
    check(json!([{ "type": "speed_limit", "max": 3 }]), |_, v, _| v.clamp_length_max(3.0));
}

#[test]
fn wind_gusts_by_its_turbulence_and_frequency() {
    let wind = |name, frequency| {
        let wind = json!({ "type": "wind", "direction": [1, 0, 0], "strength": 4, "turbulence": 0.5, "frequency": frequency });
        layer(1, json!({ "name": name, "modifiers": [{ "type": "speed_limit", "max": 0 }, wind] }))
    };
    let mut rig = Rig::new(json!([wind("slow", 0.5), wind("fast", 3.0)]));
    let forces: Vec<[f32; 2]> = (0..100)
        .map(|_| {
            rig.run(1, 0.1);
            ["slow", "fast"].map(|name| rig.only(name).velocity.x / 0.1)
        })
        .collect();
    assert!(forces.as_flattened().iter().all(|force| (2.0..=6.0).contains(force)));
    assert_near(mean(forces.iter().map(|force| force[1])), 4.0, 0.6);
    let change =
        |layer: usize| mean(forces.windows(2).map(|pair| (pair[0][layer] - pair[1][layer]).abs()));
    assert!(change(0) > 0.01 && change(1) > 3.0 * change(0), "{} {}", change(0), change(1));
}

/// A field's acceleration at `points`, in the step that ends at `time`.
fn sample(modifier: &Value, points: &[Vec3], time: f32) -> Vec<Vec3> {
    let changes = json!({ "capacity": points.len(), "modifiers": [modifier] });
    let mut rig = Rig::new(json!([layer(0, changes)]));
    rig.run(1, time - 0.125);
    points.iter().for_each(|&point| rig.emitter().burst("a", point, 1).unwrap());
    rig.run(1, 0.125).read("a").iter().map(|particle| particle.velocity / 0.125).collect()
}

fn scattered(count: usize) -> Vec<Vec3> {
    (0..count)
        .map(|index| (Vec3::new(0.819, 0.671, 0.549) * index as f32).fract() * 8.0 - 4.0)
        .collect()
}

/// The mean size of the divergence, as a share of the mean size of its three terms.
fn relative_divergence(modifier: Value) -> f32 {
    let star = |center: Vec3| {
        Vec3::AXES.into_iter().flat_map(move |it| [center + it * 0.002, center - it * 0.002])
    };
    let field =
        sample(&modifier, &scattered(200).into_iter().flat_map(star).collect::<Vec<_>>(), 1.0);
    assert!(mean(field.iter().map(|it| it.length())) > 0.3);
    let terms = || {
        field.chunks(6).map(|it| Vec3::new(it[0].x - it[1].x, it[2].y - it[3].y, it[4].z - it[5].z))
    };
    mean(terms().map(|it| it.element_sum().abs())) / mean(terms().map(|it| it.abs().element_sum()))
}

#[test]
fn curl_noise_has_no_divergence_and_plain_noise_has() {
    let curl = relative_divergence(
        json!({ "type": "curl_noise", "scale": 0.7, "strength": 1, "time_scale": 1, "octaves": 3 }),
    );
    let plain = relative_divergence(
        json!({ "type": "noise", "scale": 0.7, "strength": 1, "time_scale": 1 }),
    );
    assert!(curl < 0.005 && plain > 0.3, "curl {curl}, plain {plain}");
}

#[test]
fn noise_follows_its_scale_strength_drift_and_octaves() {
    let points = scattered(30);
    let halved: Vec<_> = points.iter().map(|point| point / 2.0).collect();
    let apart = |a: &[Vec3], b: &[Vec3]| mean(a.iter().zip(b).map(|(a, b)| a.distance(*b)));
    for kind in ["noise", "curl_noise"] {
        let field = |scale, strength, drift| json!({ "type": kind, "scale": scale, "strength": strength, "time_scale": drift });
        let base = sample(&field(1, 1, 0), &points, 1.0);
        let tripled: Vec<_> = base.iter().map(|it| it * 3.0).collect();
        assert!(apart(&sample(&field(2, 3, 0), &halved, 5.0), &tripled) < 1e-4);
        assert!(apart(&sample(&field(1, 1, 1), &points, 1.0), &base) > 0.2);
    }
    let octaves = |count| {
        sample(
            &json!({ "type": "curl_noise", "scale": 1, "strength": 1, "octaves": count }),
            &points,
            1.0,
        )
    };
    assert!(apart(&octaves(1), &octaves(2)) > 0.2);
}

#[test]
fn rest_and_exact_centres_make_no_nan() {
    let modifiers = json!([
        { "type": "attractor", "strength": 5, "radius": 2 },
        { "type": "radial_force", "strength": 5 },
        { "type": "vortex", "strength": 5 },
        { "type": "speed_limit", "max": 0 },
        { "type": "color_by_velocity" },
        { "type": "size_by_speed", "speed_min": 0, "speed_max": 1, "size_min": 1, "size_max": 2 },
    ]);
    let mut effect = effect(json!([
        layer(1, json!({ "modifiers": modifiers })),
        layer(
            1,
            json!({ "name": "pushed", "modifiers": [{ "type": "sphere_collision", "radius": 1, "bounce": 1 }] })
        ),
        layer(1, json!({ "name": "pulled" })),
    ]));
    effect.sdf = Some(particles::sdf::Sphere::new(1.0).into());
    effect.layers[2].modifiers.push(particles::modifier::SdfAttractor::new(100.0).into());
    let mut rig = Rig::with(&effect, &Default::default(), crate::canvas::target());
    let still = rig.run(90, DT).only("a");
    assert_eq!(
        (still.position, still.velocity, still.color.x, still.size),
        (Vec3::ZERO, Vec3::ZERO, 1.0, 1.0)
    );
    assert_near(rig.only("pushed").position.length(), 1.0, 1e-4);
    assert_near(rig.only("pulled").position.length(), 1.0, 1e-2);
}
