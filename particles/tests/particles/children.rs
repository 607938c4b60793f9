//! Deaths, the gaps that they leave, and `on_death`.

use std::collections::BTreeSet;

use particles::glam::{Mat4, Vec3, Vec4};

use crate::rig::*;

fn nursery(name: &str, capacity: u32, changes: Value) -> Value {
    let mut nursery = layer(0, changes);
    (nursery["name"], nursery["capacity"]) = (name.into(), capacity.into());
    nursery
}

fn places(particles: &[particles::Particle]) -> Vec<[u32; 3]> {
    let mut places: Vec<_> =
        particles.iter().map(|it| it.position.to_array().map(f32::to_bits)).collect();
    places.sort_unstable();
    places
}

#[test]
fn each_of_100_000_deaths_makes_exactly_one_event_at_any_dt() {
    let parents = json!({ "shape": { "type": "sphere", "radius": 50 }, "initial": { "lifetime": [0.01, 1] }, "on_death": [{ "into": "child" }] });
    let mut rig = Rig::new(json!([layer(100_000, parents), nursery("child", 100_000, json!({}))]));
    let parents = places(&rig.run(1, 0.0).read("a"));
    assert_eq!(parents.len(), 100_000);
    for (steps, dt) in [(1, 2.0), (4, 0.3), (25, 0.041)] {
        rig.emitter().reset();
        assert!(places(&rig.run(steps, dt).read("child")) == parents, "dt {dt}");
        assert!(rig.read("a").is_empty());
    }
}

#[test]
fn closing_gaps_keeps_every_survivor_whole_at_any_death_rate() {
    // The colour is stored, so the particle has more than its two usual quads.
    let paint = json!({ "type": "color_by_position", "min": [-1, -1, -1], "max": [1, 1, 1] });
    let changes = json!({ "shape": { "type": "sphere", "radius": 1 }, "initial": { "lifetime": [0.001, 1] }, "modifiers": [paint] });
    let mut rig = Rig::new(json!([layer(20_000, changes)]));
    let mut expected = rig.run(1, 0.0).read("a");
    let mut age = 0.0;
    for dt in [0.002, 0.01, 0.5, 0.48, 0.007] {
        age += dt;
        expected.retain(|it| it.lifetime > age);
        let found = rig.run(1, dt).read("a");
        assert!(!expected.is_empty() && places(&found) == places(&expected), "at {age} s");
        found
            .iter()
            .for_each(|it| assert_close(it.color.truncate(), it.position / 2.0 + 0.5, 1e-6));
    }
}

#[test]
fn chains_run_against_the_order_of_the_layers_and_within_each_emitter() {
    let link = |name, into, count| {
        nursery(
            name,
            700,
            json!({ "initial": { "lifetime": 0.5 }, "on_death": [{ "into": into, "count": count }] }),
        )
    };
    let mut rig = Rig::new(json!([
        nursery("d", 2000, json!({})),
        link("c", "d", 2),
        link("b", "c", 300),
        link("a", "b", 1)
    ]));
    let other = rig.particles.add_emitter(rig.effect, Mat4::IDENTITY).unwrap();
    rig.emitter().burst("a", Vec3::X, 2).unwrap();
    rig.particles.emitter_mut(other).unwrap().burst("a", Vec3::Z, 3).unwrap();
    assert_eq!(rig.run(1, 0.75).read("b").len(), 2);
    // Two generations end in this one step.
    let ends = rig.run(1, 1.0).read("d");
    assert!(ends.len() == 1200 && ends.iter().all(|it| it.position == Vec3::X && it.age == 0.25));
    let overfull = rig.counters_of(other, "c", 2);
    assert_eq!(
        (overfull.born, overfull.dropped, rig.counters_of(other, "d", 2).alive),
        (700, 200, 1400)
    );
}

#[test]
fn a_layer_that_feeds_itself_doubles_once_a_lifetime_up_to_its_capacity() {
    let changes = json!({ "capacity": 100, "initial": { "lifetime": 1, "speed": 1 }, "on_death": [{ "into": "a", "count": 2 }] });
    let mut rig = Rig::new(json!([layer(1, changes)]));
    let alive: Vec<_> = (1..=8).map(|step| rig.run(1, 1.0).counters("a", step).alive).collect();
    assert_eq!(alive, [2, 4, 8, 16, 32, 64, 100, 100]);
    assert_eq!(rig.counters("a", 8).dropped, 28 + 100);
    let headings: BTreeSet<_> =
        rig.read("a").iter().map(|it| it.velocity.to_array().map(f32::to_bits)).collect();
    assert_eq!(headings.len(), 100);
}

#[test]
fn a_loop_of_lives_that_take_no_time_ends_each_step() {
    let kill = json!([{ "type": "expression", "graph": { "actions": [{ "type": "kill" }] } }]);
    let mut rig =
        Rig::new(json!([layer(1, json!({ "modifiers": kill, "on_death": [{ "into": "a" }] }))]));
    assert_eq!(rig.run(1, 3600.0).only("a").age, 0.0);
    // The burst, then one generation for the layer, 64 more, and the one that waits.
    assert_eq!(rig.counters("a", 1).born, 67);
}

#[test]
fn counts_vary_over_their_whole_range() {
    let parents = json!({ "shape": { "type": "sphere", "radius": 9 }, "initial": { "lifetime": 0.1 }, "on_death": [{ "into": "child", "count": [0, 3] }] });
    let mut rig = Rig::new(json!([layer(2000, parents), nursery("child", 6000, json!({}))]));
    let children = places(&rig.run(1, 1.0).read("child"));
    for size in 1..=3 {
        let families =
            children.chunk_by(|a, b| a == b).filter(|family| family.len() == size).count();
        assert_near(families as f32, 500.0, 80.0);
    }
}

#[test]
fn children_inherit_shares_of_velocity_and_colour_and_have_their_looks_at_once() {
    let parent = json!({
        "initial": { "lifetime": 1, "velocity": [8, 0, 0] },
        "modifiers": [{ "type": "color_over_lifetime", "start_color": [0, 0, 0, 0], "end_color": [4, 0, 0, 1] }],
        "on_death": [{ "into": "child", "inherit_velocity": 0.25, "inherit_color": 0.5 }],
    });
    let actions = json!([{ "type": "set", "attribute": "size", "value": ["x", "velocity"] }]);
    let modifiers = json!([{ "type": "alpha_over_lifetime", "start": 0.25, "end": 0 }, { "type": "expression", "graph": { "actions": actions } }]);
    let child = json!({ "initial": { "velocity": [0, 1, 0], "color": [0, 2, 0, 1] }, "modifiers": modifiers });
    let child =
        Rig::new(json!([layer(1, parent), nursery("child", 1, child)])).run(2, 0.5).only("child");
    assert_eq!((child.position, child.velocity), (Vec3::X * 8.0, Vec3::new(2.0, 1.0, 0.0)));
    assert_eq!((child.color, child.size), (Vec4::new(2.0, 1.0, 0.0, 0.25), 2.0));
}

#[test]
fn a_stuck_parent_hands_on_no_velocity() {
    let parent = json!({
        "initial": { "lifetime": 1, "velocity": [0, -1, 0] },
        "modifiers": [{ "type": "heightmap_collision", "stick": true }],
        "on_death": [{ "into": "child", "inherit_velocity": 1 }],
    });
    let mut rig = Rig::new(json!([layer(1, parent), nursery("child", 1, json!({}))]));
    rig.particles.set_heightmap(&heightmap(4, 1.0, |_| Some(0.0))).unwrap();
    assert_eq!(rig.run(3, 0.5).only("child").velocity, Vec3::ZERO);
}
