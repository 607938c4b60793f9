//! The stated limits of size.

use std::io::Write;

use particles::glam::{Mat4, UVec2, UVec3, Vec2, Vec3};
use particles::*;

use crate::canvas;
use crate::rig::*;

const MIB: usize = 1 << 20;

fn fire() -> Effect {
    Effect::from_json(include_str!("../../effects/fire.json")).unwrap()
}

#[test]
fn a_file_past_32_mib_is_refused_unread_and_one_at_the_limit_loads() {
    let path = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("vast-effect.json");
    let mut file = std::fs::File::create(&path).unwrap();
    file.write_all(b"{ \"version\": 1, ").unwrap();
    // A sparse file, which takes no room on disk.
    file.set_len(500 << 20).unwrap();
    let loaded = Effect::load(&path);
    std::fs::remove_file(&path).unwrap();
    assert_refused(loaded, &["vast-effect.json", "33554432 bytes"]);

    let mut text = fire().to_json().unwrap();
    text += &" ".repeat(32 * MIB - text.len());
    assert_eq!(Effect::from_json(&text).unwrap(), fire());
    text.push(' ');
    assert_refused(Effect::from_json(&text), &["33554432 bytes"]);
    assert_refused(Effect::from_bytes(text.as_bytes()), &["33554432 bytes"]);
    assert_refused(EditorData::from_json(&text), &["33554432 bytes"]);
}

#[test]
fn what_could_not_be_loaded_again_is_not_saved() {
    let mut effect = fire();
    effect.layers[0].name = "n".repeat(32 * MIB);
    assert_refused(effect.to_json(), &["33554432 bytes"]);
}

#[test]
fn logic_is_limited_over_a_layer_and_an_effect_too() {
    let graph = Graph::Actions(vec![Action::add(Attribute::Size, 1.0); 2048]);
    let with = |layers: usize, graphs: usize| {
        let layer = |index: usize| {
            Layer::new(index.to_string(), 1, Initial::new(1.0))
                .modifiers(vec![modifier::Expression::new(graph.clone()).into(); graphs])
        };
        Effect::new((0..layers).map(layer).collect::<Vec<_>>()).validate()
    };
    with(8, 2).unwrap();
    assert_refused(with(1, 3), &["layers[0]", "8192 values"]);
    assert_refused(with(17, 1), &["65536 values"]);
}

#[test]
fn ten_thousand_fires_are_refused_before_any_memory_is_taken() {
    let mut rig = Rig::with(&fire(), &Assets::default(), canvas::target());
    let mut emitters = (1..10_000).map(|_| rig.particles.add_emitter(rig.effect, Mat4::IDENTITY));
    assert!(emitters.by_ref().take(2000).all(|emitter| emitter.is_ok()));
    assert_refused(
        emitters.collect::<Result<Vec<_>, _>>(),
        &["2147483648 bytes", "set_memory_limit"],
    );
    assert_eq!(rig.particles.emitter_memory(), 0);
}

#[test]
fn the_memory_limit_holds_over_all_effects_and_frees_with_them() {
    let limit = 8 * MIB as u64;
    let mut rig = Rig::with(&fire(), &Assets::default(), canvas::target());
    rig.particles.set_memory_limit(limit);
    let fill = |rig: &mut Rig, effect| {
        let add = || {
            let emitter = rig.particles.add_emitter(effect, Mat4::IDENTITY).ok();
            // Steps between the additions make the buffers grow ahead of need.
            rig.run(1, 0.0);
            emitter
        };
        std::iter::from_fn(add).collect::<Vec<_>>()
    };
    let first = rig.effect;
    let emitters = fill(&mut rig, first);
    canvas::Canvas::new().draw(rig.run(1, DT));
    assert!((limit * 9 / 10..=limit).contains(&rig.particles.emitter_memory()));

    let second = rig.particles.add_effect(&fire(), &Assets::default()).unwrap();
    let refusal = rig.particles.add_emitter(second, Mat4::IDENTITY);
    assert!(matches!(refusal, Err(Error::OverLimit { limit: named, .. }) if named == limit));
    rig.particles.remove_emitter(emitters[0]).unwrap();
    assert_eq!(fill(&mut rig, first).len(), 1);
    rig.particles.remove_effect(first).unwrap();
    let again = fill(&mut rig, second);
    assert_eq!(again.len(), emitters.len() + 1);
    again.iter().for_each(|&it| rig.particles.remove_emitter(it).unwrap());
    assert_eq!(fill(&mut rig, second).len(), again.len());
}

#[test]
fn a_million_emitters_is_the_most_and_vast_prewarming_is_refused_before_it_is_recorded() {
    let mut rig = Rig::new(json!([layer(1, json!({}))]));
    let add = |_| rig.particles.add_emitter(rig.effect, Mat4::IDENTITY);
    assert_refused((0..2 << 20).map(add).collect::<Result<Vec<_>, _>>(), &["1048576 emitters"]);
    rig.emitter().prewarm(600.0).unwrap();
    let refusal = rig.gpu.run(|encoder| rig.particles.simulate(encoder, DT));
    assert_refused(refusal, &["pre-warming", "1073741824 bytes"]);
    assert_eq!(rig.particles.emitter_memory(), 0);
}

#[test]
fn layers_that_name_one_mesh_hold_one_copy() {
    let gpu = harness::Gpu::with_defaults();
    let mut particles = Particles::new(&gpu.device, canvas::target()).unwrap();
    let assets = Assets::default().mesh("cube", Mesh::cube());
    let mut buffers_for = |layers: u32| {
        let render = json!({ "geometry": "mesh", "mesh": "cube" });
        let layer = |name: u32| layer(1, json!({ "name": name.to_string(), "render": render }));
        let buffers = || gpu.device.get_internal_counters().hal.buffers.read();
        let before = buffers();
        particles.add_effect(&effect((0..layers).map(layer).collect()), &assets).unwrap();
        buffers() - before
    };
    let one = buffers_for(1);
    assert!(one > 0, "wgpu counts nothing");
    assert_eq!(buffers_for(4), one);
}

#[test]
fn meshes_grids_and_heightmaps_past_their_limits_are_refused() {
    let vertex = Vertex::new(Vec3::ZERO, Vec3::Y, Vec2::ZERO);
    assert_refused(Mesh::new(&[vertex], &vec![0; 3 * (4 << 20) + 3]), &["4194304 triangles"]);
    let samples = UVec3::new(513, 512, 512);
    let grid = SdfGrid::new(Vec3::ZERO, Vec3::ONE, samples, vec![0.0; 513 << 18]);
    assert_refused(grid, &["134217728 samples"]);
    assert_refused(Heightmap::new(UVec2::splat(100_000), 1.0), &["4096"]);
}
