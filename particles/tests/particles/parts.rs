//! Layers that span several buffers, beside the same layers in one.

use std::sync::OnceLock;

use harness::Gpu;
use particles::glam::{DAffine3, DVec3, Mat4, Vec3};
use particles::*;

use crate::canvas::{self, Canvas};
use crate::editing::update;
use crate::rig::*;

/// Plain particles in the largest buffer of [`cramped`].
const IN_BUFFER: u32 = 16384;

fn cramped() -> &'static Gpu {
    static GPU: OnceLock<Gpu> = OnceLock::new();
    let max_storage_buffer_binding_size = 32 * u64::from(IN_BUFFER);
    GPU.get_or_init(|| {
        Gpu::with_limits(wgpu::Limits { max_storage_buffer_binding_size, ..Default::default() })
    })
}

fn split(layers: Value) -> Rig {
    Rig::on(cramped(), &effect(layers), &Assets::default(), canvas::target())
}

/// In an order that does not depend on their places in memory.
fn in_order(rig: &mut Rig, layer: &str) -> Vec<Particle> {
    let mut particles = rig.read(layer);
    particles.sort_by(|a, b| a.lifetime.total_cmp(&b.lifetime).then(a.size.total_cmp(&b.size)));
    particles
}

#[track_caller]
fn assert_same(found: &[Particle], expected: &[Particle]) {
    assert_eq!(found.len(), expected.len());
    for (found, expected) in found.iter().zip(expected) {
        assert_close(found.position, expected.position, 1e-3);
        assert_near(found.age, expected.age, 1e-4);
    }
}

fn spray(capacity: u32) -> Value {
    let initial = json!({ "lifetime": [0.5, 2], "speed": [1, 3], "size": [0.01, 0.03] });
    let spawn = json!({ "rate": 20_011, "bursts": [{ "time": 0.1, "count": 1001 }, { "time": 0.11, "count": 2 }] });
    let shape = json!({ "type": "sphere", "radius": 1 });
    layer(0, json!({ "capacity": capacity, "spawn": spawn, "shape": shape, "initial": initial }))
}

#[test]
fn a_split_layer_has_the_particles_counters_and_picture_of_a_whole_one() {
    let mut parents = spray(50_000);
    parents["modifiers"] = json!([{ "type": "plane_collision", "kill": true }]);
    parents["on_death"] = json!([{ "into": "b", "count": 2, "only_on_contact": true }]);
    let initial = json!({ "lifetime": [5, 6], "speed": 1, "size": [0.01, 0.03] });
    let children = nursery("b", 40_000, json!({ "initial": initial }));
    let apart =
        layer(7, json!({ "name": "c", "initial": initial, "render": { "geometry": "ribbon" } }));
    let layers = json!([parents, children, apart]);
    let [mut whole, mut split] = [Rig::new(layers.clone()), split(layers)];
    for rig in [&mut whole, &mut split] {
        rig.follow(0.5, 30, |emitter, time| emitter.set_transform(at(time, 1.5, 0.0)).unwrap());
        rig.emitter().burst("a", Vec3::Y * 3.0, 20_000).unwrap();
        rig.particles.rebase(DAffine3::from_translation(DVec3::X)).unwrap();
        rig.play(0.6, 30);
    }
    assert!(whole.latest("a").alive > IN_BUFFER.into() && whole.latest("b").alive > 1000);
    for name in ["a", "b", "c"] {
        assert_eq!(split.latest(name), whole.latest(name));
        assert_same(&in_order(&mut split, name), &in_order(&mut whole, name));
    }
    let [expected, found] = [&mut whole, &mut split].map(|rig| Canvas::new().draw(rig));
    assert!(expected.sum().x > 100.0 && expected.difference(&found) < 1e-3);
}

#[test]
fn a_split_layer_fills_to_its_capacity_and_counts_the_rest_as_dropped() {
    let mut rig = split(json!([layer(60_000, json!({ "capacity": 50_001 }))]));
    let Counters { alive, born, dropped, .. } = rig.run(2, DT).latest("a");
    assert_eq!((alive, born, dropped), (50_001, 50_001, 9999));
    rig.particles.remove_emitter(rig.id).unwrap();
    assert_eq!(rig.particles.emitter_memory(), 0);
}

#[test]
fn single_births_are_dealt_to_the_parts_in_turn() {
    let numbered = graph(json!([set("size", json!(["add", "index", 1]))]));
    let mut changes = json!({ "capacity": 40_000, "spawn": { "rate": 60 }, "on_spawn": numbered });
    let mut rig = split(json!([layer(0, changes.clone())]));
    let sizes = Vec::from_iter(rig.run(7, DT).by_age("a").iter().map(|it| it.size));
    assert_eq!(sizes, [1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]);
    for capacity in [41_000, 90_000, 100, 40_000] {
        changes["capacity"] = capacity.into();
        assert!(update(&mut rig, json!([layer(0, changes.clone())])));
        rig.run(5, DT);
    }
    assert!(rig.by_age("a").iter().map(|it| it.size).eq((1..=27).map(|it| it as f32)));
}

#[test]
fn particles_outlast_a_change_in_the_number_of_parts() {
    let mut rig = split(json!([spray(15_000)]));
    let (expected, born) = (in_order(rig.play(0.4, 30), "a"), rig.latest("a").born);
    for capacity in [40_000, 41_000, 20_000, 15_000] {
        assert!(update(&mut rig, json!([spray(capacity)])));
        assert_same(&in_order(&mut rig, "a"), &expected);
        assert_eq!(rig.run(1, 0.0).latest("a").born, born);
    }
}

#[test]
fn a_sorted_layer_that_a_split_one_feeds_is_drawn_in_one_order() {
    let mut parents = spray(40_000);
    parents["on_death"] = json!([{ "into": "b", "count": 1 }]);
    parents["render"] = json!({ "geometry": "none" });
    let initial = json!({ "size": 0.5, "color": [1, 0, 0, 0.9], "second_color": [0, 1, 0, 0.9] });
    let children = nursery("b", 4001, json!({ "initial": initial, "render": { "sort": true } }));
    let layers = json!([parents, children]);
    let [expected, found] = [Rig::new(layers.clone()), split(layers)]
        .map(|mut rig| Canvas::new().draw(rig.play(0.8, 30)));
    assert!(expected.sum().x > 100.0 && expected.difference(&found) < 1e-3);
}

#[test]
fn what_cannot_be_split_is_refused_with_the_reason() {
    let add = |layers: Value| {
        let mut particles = Particles::new(&cramped().device, canvas::target()).unwrap();
        let effect = particles.add_effect(&effect(layers), &Assets::default())?;
        particles.add_emitter(effect, Mat4::IDENTITY)
    };
    let large = |render: Value| json!([layer(IN_BUFFER + 1, json!({ "render": render }))]);
    let sorted = ["layers[0].capacity", "at most 16384", "`a` is sorted", "524288"];
    assert_refused(add(large(json!({ "sort": true }))), &sorted);
    assert_refused(add(large(json!({ "geometry": "ribbon" }))), &["`a` is a ribbon"]);
    let rocket = layer(1, json!({ "capacity": 10, "on_alive": [{ "into": "b", "rate": 50_000 }] }));
    let refusal = add(json!([rocket, nursery("b", 50_000, json!({}))]));
    assert_refused(refusal, &["layers[1].capacity", "`a` has too few parents"]);
    for into in [
        json!({ "on_alive": [{ "into": "b", "rate": 500 }] }),
        json!({ "on_death": [{ "into": "b", "count": 300 }] }),
    ] {
        let refusal = add(json!([layer(1000, into), nursery("b", 50_000, json!({}))]));
        assert_refused(refusal, &["`b` gets too many children from one parent"]);
    }
    let breeding = layer(50_000, json!({ "on_death": [{ "into": "a", "count": 2 }] }));
    assert_refused(add(json!([breeding])), &["`a` gets too many children from one parent"]);
}

#[test]
fn a_layer_spans_buffers_at_the_default_limits() {
    let mut rig = Rig::new(json!([layer(1000, json!({ "capacity": (4 << 20) + 1 }))]));
    assert_eq!(rig.run(1, DT).latest("a").alive, 1000);
    assert_near(rig.particles.emitter_memory() as f32 / (4 << 20) as f32, 36.0, 0.1);
}

#[test]
fn large_sprites_are_left_to_the_hardware_where_a_stack_would_not_fit_a_buffer() {
    let puffs = effect(json!([layer(200, json!({ "initial": { "size": 4 } }))]));
    let mut rig = Rig::on(cramped(), &puffs, &Assets::default(), canvas::target().as_on_a_card());
    assert_eq!(Canvas::new().draw(rig.run(1, DT)).at(0.0, 0.0), particles::glam::Vec4::ONE);
}
