//! Size, rotation and colour.

use particles::glam::{Vec3, Vec4};

use crate::rig::*;

/// An expression that reads every look, and so makes the layer store them all.
fn stores_looks() -> Value {
    let value = json!(["mul", "color", ["add", "size", "rotation"]]);
    json!({ "type": "expression", "graph": { "actions": [{ "type": "set", "attribute": "custom", "value": value }] } })
}

#[test]
fn looks_are_linear_in_life_whether_stored_or_derived() {
    let mut modifiers = vec![
        json!({ "type": "size_over_lifetime", "start": 1, "end": 3 }),
        json!({ "type": "rotation_over_lifetime", "start": -1, "end": 2 }),
        json!({ "type": "color_over_lifetime", "start_color": [1, 0, 4, 1], "end_color": [0, 1, 0, 0.5] }),
    ];
    let looks = |name, modifiers: &[Value]| {
        layer(
            40,
            json!({ "name": name, "initial": { "lifetime": [1, 2] }, "modifiers": modifiers }),
        )
    };
    let derived = looks("derived", &modifiers);
    modifiers.push(stores_looks());
    let mut rig = Rig::new(json!([derived, looks("stored", &modifiers)]));
    rig.run(30, DT);
    let all = [rig.read("derived"), rig.read("stored")].concat();
    assert_eq!(all.len(), 80);
    for particle in all {
        let life = 0.5 / particle.lifetime;
        assert_near(particle.age, 0.5, 1e-5);
        assert_near(particle.size, 1.0 + 2.0 * life, 1e-4);
        assert_near(particle.rotation, -1.0 + 3.0 * life, 1e-4);
        assert!(
            particle
                .color
                .abs_diff_eq(Vec4::new(1.0 - life, life, 4.0 - 4.0 * life, 1.0 - 0.5 * life), 1e-4)
        );
    }
}

#[test]
fn random_sizes_keep_spins_add_up_and_alpha_leaves_rgb() {
    let modifiers = json!([
        { "type": "size_random", "min": 2, "max": 4 },
        { "type": "rotation_rate", "speed": 3 },
        { "type": "alpha_over_lifetime", "start": 0.8, "end": 0 },
    ]);
    let initial = json!({ "lifetime": 2, "rotation": 1, "color": [0.1, 0.2, 0.3, 1] });
    let set_then_spin = json!([{ "type": "rotation_over_lifetime", "start": 0, "end": 2 }, { "type": "rotation_rate", "speed": 6 }]);
    let mut rig = Rig::new(json!([
        layer(500, json!({ "initial": initial, "modifiers": modifiers })),
        layer(1, json!({ "name": "both", "initial": initial, "modifiers": set_then_spin })),
    ]));
    let early = rig.run(1, DT).read("a");
    let late = rig.run(59, DT).read("a");
    assert_near(mean(late.iter().map(|it| it.size)), 3.0, 0.1);
    assert_near(mean(late.iter().map(|it| (it.size - 3.0).abs())), 0.5, 0.05);
    for (early, late) in early.iter().zip(&late) {
        assert_eq!(early.size, late.size);
        assert_near(late.rotation, 4.0, 1e-4);
        assert!(late.color.abs_diff_eq(Vec4::new(0.1, 0.2, 0.3, 0.4), 1e-5));
    }
    assert_near(rig.only("both").rotation, 1.0 + 6.0 * DT, 1e-4);
}

#[test]
fn looks_by_motion_see_the_velocity_at_their_place_in_the_list() {
    let modifiers = json!([
        { "type": "size_by_speed", "speed_min": 2, "speed_max": 6, "size_min": 1, "size_max": 5 },
        { "type": "color_by_velocity" },
        { "type": "speed_limit", "max": 0 },
    ]);
    let initial = json!({ "speed": [0.5, 8], "color": [1, 1, 1, 0.25] });
    let mut rig =
        Rig::new(json!([layer(100, json!({ "initial": initial, "modifiers": modifiers }))]));
    let born = rig.run(1, 0.0).read("a");
    let stopped = rig.run(1, DT).read("a");
    let at_rest = rig.run(1, DT).read("a");
    for index in 0..100 {
        let velocity = born[index].velocity;
        assert_near(stopped[index].size, (velocity.length() - 1.0).clamp(1.0, 5.0), 1e-4);
        assert!(at_rest[index].color.abs_diff_eq(velocity.abs().normalize().extend(0.25), 1e-5));
        assert_eq!(at_rest[index].size, 1.0);
    }
}

#[test]
fn color_by_position_paints_inside_its_box_and_keeps_the_last_colour_outside() {
    let painted = |space| {
        let modifier = json!({ "type": "color_by_position", "min": [0, -1, -3], "max": [4, 1, 1], "space": space });
        let initial = json!({ "velocity": [1, 0, 0], "color": [9, 9, 9, 0.5] });
        layer(1, json!({ "name": space, "initial": initial, "modifiers": [modifier] }))
    };
    let mut rig =
        Rig::new(json!([painted("world"), painted("emitter")])).placed(at(-2.25, 0.0, 0.0));
    rig.run(2, 1.0);
    assert_eq!(rig.only("world").color, Vec4::new(9.0, 9.0, 9.0, 0.5));
    assert_eq!(rig.only("emitter").color, Vec4::new(0.25, 0.5, 0.75, 0.5));
    assert_close(
        rig.run(10, 1.0).only("world").color.truncate(),
        Vec3::new(3.75 / 4.0, 0.5, 0.75),
        1e-5,
    );
}

#[test]
fn curves_multiply_between_their_keys_and_hold_beyond_them() {
    let render = json!({
        "size_curve": [{ "at": 0.2, "value": 1 }, { "at": 0.4, "value": 5 }, { "at": 0.8, "value": 3 }],
        "color_curve": [{ "at": 0, "value": [1, 1, 1, 0] }, { "at": 0.5, "value": [0, 1, 1, 1] }, { "at": 0.5, "value": [2, 1, 1, 1] }],
    });
    let initial = json!({ "lifetime": 10, "size": 2, "color": [0.5, 1, 1, 1] });
    let mut rig = Rig::new(json!([layer(1, json!({ "initial": initial, "render": render }))]));
    for (dt, size, red, alpha) in
        [(1.0, 2.0, 0.4, 0.2), (2.0, 6.0, 0.2, 0.6), (3.0, 8.0, 1.0, 1.0), (3.0, 6.0, 1.0, 1.0)]
    {
        let particle = rig.run(1, dt).only("a");
        assert_close(
            Vec3::new(particle.size, particle.color.x, particle.color.w),
            [size, red, alpha],
            1e-4,
        );
    }
}
