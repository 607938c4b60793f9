//! Graphs that run once, and what any graph can read beyond a particle's attributes.

use particles::glam::{Mat4, Quat, Vec3};
use particles::*;

use crate::canvas;
use crate::geometry::four_frames;
use crate::rig::*;

fn stepped(actions: Value) -> Value {
    json!({ "type": "expression", "graph": graph(actions) })
}

#[test]
fn on_spawn_runs_once_with_the_order_and_the_time_of_the_birth() {
    let place =
        json!({ "type": "add", "attribute": "position", "value": ["vec3", "index", "time", 0] });
    let file =
        json!([layer(100, json!({ "spawn": { "rate": 90 }, "on_spawn": graph(json!([place])) }))]);
    for rate in RATES {
        let particles = Rig::new(file.clone()).play(1.0, rate).by_age("a");
        assert_eq!(particles.len(), 90);
        for (nth, particle) in particles.iter().enumerate() {
            assert_close(particle.position, [nth as f32, (nth as f32 + 0.5) / 90.0, 0.0], 1e-4);
        }
    }
}

#[test]
fn a_particle_keeps_its_index_as_others_die() {
    let short = set("lifetime", json!(["select", ["less", ["mod", "index", 2], 0.5], 0.1, 9]));
    let changes = json!({ "on_spawn": graph(json!([short])), "modifiers": [stepped(json!([set("size", json!("index"))]))] });
    let mut sizes: Vec<_> = Rig::new(json!([layer(8, changes)]))
        .play(0.5, 30)
        .read("a")
        .iter()
        .map(|it| it.size)
        .collect();
    sizes.sort_by(f32::total_cmp);
    assert_eq!(sizes, [1.0, 3.0, 5.0, 7.0]);
}

#[test]
fn a_kill_at_birth_leaves_no_particle_and_no_children() {
    let thin = graph(json!([{ "type": "kill", "when": ["greater", "index", 2.5] }]));
    let parents = layer(
        10,
        json!({ "initial": { "lifetime": 0.2 }, "on_spawn": thin, "on_death": [{ "into": "b", "count": 2 }] }),
    );
    for rate in RATES {
        let mut rig = Rig::new(json!([parents, nursery("b", 50, json!({ "on_spawn": thin }))]));
        assert_eq!((rig.play(0.5, rate).latest("b").born, rig.read("b").len()), (6, 3));
    }
}

#[test]
fn before_death_changes_what_the_children_are_handed() {
    let last = graph(json!([
        set("velocity", json!(["vec3", 0, "time", "age"])),
        set("color", json!([0, 1, 0, 1]))
    ]));
    let rule = json!({ "into": "b", "inherit_velocity": 1, "inherit_color": 1 });
    let bursts = json!({ "bursts": [{ "time": 0.11, "count": 1 }] });
    let parent = layer(
        1,
        json!({ "spawn": bursts, "initial": { "lifetime": 0.3 }, "before_death": last, "on_death": [rule] }),
    );
    for rate in RATES {
        let child = Rig::new(json!([parent, nursery("b", 1, json!({}))])).play(1.0, rate).only("b");
        assert_close(child.velocity, [0.0, 0.41, 0.3], 1e-4);
        assert_close(child.color.truncate(), Vec3::Y, 1e-6);
    }
}

#[test]
fn a_variable_keeps_the_value_that_it_was_given() {
    let swap = [
        Action::define("old", expr::position()),
        Action::set(Attribute::Position, expr::velocity()),
        Action::set(Attribute::Velocity, expr::variable("old")),
    ];
    let mut effect = effect(json!([layer(
        1,
        json!({ "offset": [1, 2, 3], "initial": { "velocity": [4, 5, 6] } })
    )]));
    effect.layers[0].on_spawn = Some(Graph::Actions(swap.into()));
    for rate in RATES {
        let particle =
            Rig::with(&effect, &Assets::default(), canvas::target()).play(1.0, rate).only("a");
        assert_close(particle.position, [5.0, 7.0, 9.0], 1e-3);
    }
}

#[test]
fn logic_reads_the_emitters_velocity_and_axes() {
    let axes =
        json!(["add", "emitter_x", ["add", ["mul", "emitter_y", 10], ["mul", "emitter_z", 100]]]);
    let actions =
        json!([set("position", axes), set("size", json!(["length", "emitter_velocity"]))]);
    let pose = |time: f32| {
        Mat4::from_scale_rotation_translation(
            Vec3::splat(2.0),
            Quat::from_rotation_x(time),
            Vec3::new(3.0, 4.0, 0.0) * time,
        )
    };
    for rate in RATES {
        let mut rig =
            Rig::new(json!([layer(1, json!({ "modifiers": [stepped(actions.clone())] }))]));
        let particle =
            rig.follow(1.0, rate, |it, time| it.set_transform(pose(time)).unwrap()).only("a");
        assert_close(
            particle.position,
            pose(1.0).transform_vector3(Vec3::new(1.0, 10.0, 100.0)),
            1e-3,
        );
        assert_near(particle.size, 5.0, 1e-3);
    }
}

#[test]
fn logic_reads_the_normal_of_a_contact() {
    let paint = json!({ "type": "set", "attribute": "color", "value": ["vec4", ["x", "contact_normal"], ["y", "contact_normal"], 0, 1], "when": "in_contact" });
    let modifiers = json!([{ "type": "plane_collision", "normal": [3, 4, 0], "bounce": 1 }, stepped(json!([paint]))]);
    let ball = json!({ "offset": [0, 1, 0], "initial": { "velocity": [0, -2.1, 0] }, "modifiers": modifiers, "on_contact": [{ "into": "b" }] });
    for rate in RATES {
        let mut rig = Rig::new(json!([
            layer(1, ball.clone()),
            nursery("b", 1, json!({ "on_spawn": graph(json!([paint])) }))
        ]));
        assert_close(rig.play(0.4, rate).only("a").color.truncate(), Vec3::ONE, 1e-6);
        rig.play(0.6, rate);
        ["a", "b"].into_iter().for_each(|layer| {
            assert_close(rig.only(layer).color.truncate(), [0.6, 0.8, 0.0], 1e-3)
        });
    }
}

#[test]
fn a_curve_is_linear_between_its_keys_and_level_beyond() {
    let curves = json!([{ "name": "path", "keys": [{ "at": 0.2, "value": [1, 0, 0] }, { "at": 0.6, "value": [3, 8, 0] }] }]);
    let follow = stepped(json!([set("position", json!({ "curve": "path", "at": "age" }))]));
    for rate in RATES {
        let mut rig = Rig::new(
            json!({ "curves": curves, "layers": [layer(1, json!({ "modifiers": [follow] }))] }),
        );
        for (seconds, place) in
            [(0.1, [1.0, 0.0, 0.0]), (0.2, [1.5, 2.0, 0.0]), (0.7, [3.0, 8.0, 0.0])]
        {
            assert_close(rig.play(seconds, rate).only("a").position, place, 1e-3);
        }
    }
}

#[test]
fn a_texture_is_sampled_between_its_texels() {
    let color_at = |at: [f32; 2]| {
        let paint = graph(json!([set("color", json!({ "texture": "frames", "at": at }))]));
        let effect = effect(json!([layer(1, json!({ "on_spawn": paint }))]));
        let assets = Assets::default().texture("frames", four_frames());
        Rig::with(&effect, &assets, canvas::target()).run(1, DT).only("a").color.truncate()
    };
    let [left, right, between] = [[0.25, 0.25], [0.75, 0.25], [0.5, 0.25]].map(color_at);
    assert!(left.distance(right) > 0.5);
    assert_close(between, (left + right) / 2.0, 0.01);
}

#[test]
fn ranges_of_colour_spin_and_aspect_are_drawn_evenly() {
    let initial = json!({ "color": [1, 0, 0, 1], "second_color": [0, 0, 3, 1], "spin": [1, 3], "aspect": [2, 4] });
    for rate in RATES {
        let particles =
            Rig::new(json!([layer(2000, json!({ "initial": initial }))])).play(0.5, rate).read("a");
        particles.iter().for_each(|it| assert_near(it.color.x + it.color.z / 3.0, 1.0, 1e-5));
        let shares: [fn(&Particle) -> f32; 3] =
            [|it| it.color.x, |it| it.rotation - 0.5, |it| it.aspect / 2.0 - 1.0];
        for share in shares {
            assert_near(mean(particles.iter().map(share)), 0.5, 0.03);
            assert_near(
                mean(particles.iter().map(|it| (share(it) - 0.5).powi(2))),
                1.0 / 12.0,
                0.01,
            );
        }
    }
}

#[test]
fn logic_that_reads_what_is_not_there_is_refused_with_its_place() {
    let reading = |value: Value| {
        parse(json!([layer(1, json!({ "on_spawn": graph(json!([set("size", value)])) }))]))
    };
    assert_refused(reading(json!("dt")), &["layers[0].on_spawn", "runs once"]);
    assert_refused(reading(json!(["x", "contact_normal"])), &["layers[0].on_spawn", "no contact"]);
    assert_refused(reading(json!({ "variable": "lost" })), &["on_spawn.actions[0]", "`lost`"]);
    assert_refused(
        reading(json!({ "curve": "lost", "at": 0 })),
        &["on_spawn.actions[0]", "`lost`"],
    );
    let sampled = reading(json!(["x", { "texture": "lost", "at": [0, 0] }])).unwrap();
    let mut rig = Rig::new(json!([layer(1, json!({}))]));
    assert_refused(
        rig.particles.add_effect(&sampled, &Assets::default()),
        &["layers[0]", "texture", "`lost`"],
    );
    assert_refused(
        parse(json!([layer(1, json!({ "before_death": graph(json!([])) }))])),
        &["before_death", "on_death"],
    );
}

#[test]
fn an_emitters_particles_share_one_random_number() {
    let mut rig = Rig::new(json!([layer(
        5,
        json!({ "on_spawn": graph(json!([set("size", json!("emitter_random"))])) })
    )]));
    let others: Vec<_> =
        (0..40).map(|_| rig.particles.add_emitter(rig.effect, Mat4::IDENTITY).unwrap()).collect();
    rig.run(1, DT);
    let shared = others.into_iter().map(|emitter| {
        let particles = rig.read_of(emitter, "a");
        assert!(particles.iter().all(|it| it.size == particles[0].size));
        particles[0].size
    });
    assert_near(mean(shared.map(|it| (it - 0.5).abs())), 0.25, 0.07);
}
