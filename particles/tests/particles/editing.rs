//! Changing an effect while it plays.

use particles::glam::{Mat4, UVec3, Vec3};
use particles::*;

use crate::canvas::{self, Canvas};
use crate::files::{STAPLES, VERSION_1};
use crate::geometry::four_frames;
use crate::rig::*;
use crate::variants;

fn editable(effect: &Effect, assets: &Assets) -> Rig {
    let gpu = harness::Gpu::shared();
    let mut particles = Particles::new(&gpu.device, canvas::target()).unwrap();
    let effect = particles.add_editable_effect(effect, assets).unwrap();
    let id = particles.add_emitter(effect, Mat4::IDENTITY).unwrap();
    Rig { gpu, particles, effect, id }
}

/// Gives whether it had to be rebuilt.
pub fn update(rig: &mut Rig, file: Value) -> bool {
    let rebuild =
        rig.particles.update_effect(rig.effect, &effect(file), &Assets::default()).unwrap();
    let rebuilt = rebuild.map(|it| std::thread::spawn(|| it.compile()).join().unwrap().unwrap());
    rebuilt
        .map(|it| rig.gpu.run(|encoder| rig.particles.finish_update(encoder, it).unwrap()))
        .is_some()
}

fn fixtures_assets() -> Assets {
    let (low, high, samples) = (-Vec3::ONE, Vec3::ONE, UVec3::splat(2));
    Assets::default()
        .texture("frames", four_frames())
        .mesh("cube", Mesh::cube())
        .force_grid("breeze", ForceGrid::new(low, high, samples, vec![Vec3::X; 8]).unwrap())
        .sdf_grid(SdfGrid::new(low, high, samples, vec![1.0; 8]).unwrap())
}

#[test]
fn no_number_but_a_size_of_memory_needs_a_rebuild() {
    let assets = fixtures_assets();
    for fixture in [VERSION_1, STAPLES] {
        let file: Value = serde_json::from_str(fixture).unwrap();
        let mut rig = editable(&effect(file.clone()), &assets);
        let mut tried = 0;
        for place in variants::numbers(&file, "")
            .iter()
            .filter(|it| !it.ends_with("/capacity") && !it.ends_with("/segments"))
        {
            let usual = file.pointer(place).and_then(Value::as_f64).unwrap();
            let mut changed = file.clone();
            *changed.pointer_mut(place).unwrap() =
                if usual == 0.0 || tried % 2 == 0 { usual + 1.0 } else { 0.0 }.into();
            let Ok(changed) = parse(changed) else { continue };
            assert!(
                rig.particles.update_effect(rig.effect, &changed, &assets).unwrap().is_none(),
                "{place}"
            );
            tried += 1;
        }
        assert!(tried > 100, "{tried}");
    }
}

#[test]
fn an_editable_effect_that_is_given_another_s_numbers_does_what_that_does_baked() {
    let fountain = |shade: f32, drag: f32| {
        let modifiers = json!([
            { "type": "gravity", "strength": 9.0 * shade }, { "type": "drag", "coefficient": drag },
            { "type": "radial_force", "strength": drag - 0.5 }, { "type": "plane_collision", "center": [0, -shade, 0], "bounce": 0.5 },
            { "type": "expression", "graph": graph(json!([set("size", json!(["add", 0.2, ["mul", 0.2 * shade, "life"]]))])) },
        ]);
        let initial = json!({ "lifetime": [0.5, 0.5 + drag], "speed": 4, "spin": drag, "color": [1, shade, 0.5, 1] });
        let jet = layer(
            200,
            json!({
                "spawn": { "rate": 100.0 * shade }, "rotation": [0, 0, drag], "shape": { "type": "cone", "angle": shade },
                "initial": initial, "modifiers": modifiers, "on_death": [{ "into": "b", "count": 1.0 + drag, "inherit_color": drag }],
                "render": { "blend": "additive", "pivot": [drag, 0], "near_fade": [0, 1.0 + 20.0 * drag] },
            }),
        );
        json!([jet, nursery("b", 400, json!({ "render": { "blend": "additive" } }))])
    };
    let mut edited = editable(&effect(fountain(1.0, 0.0)), &Assets::default());
    let before = Canvas::new().draw(edited.play(1.2, 30));
    assert!(
        before.difference(&Canvas::new().draw(Rig::new(fountain(1.0, 0.0)).play(1.2, 30))) < 0.01
    );
    assert!(!update(&mut edited, fountain(0.6, 1.0)));
    edited.emitter().reset();
    let (after, mut baked) =
        (Canvas::new().draw(edited.play(1.2, 30)), Rig::new(fountain(0.6, 1.0)));
    assert!(
        after.difference(&Canvas::new().draw(baked.play(1.2, 30))) < 0.01
            && after.difference(&before) > 0.5
    );
    assert_eq!(edited.latest("b").born, baked.latest("b").born);
}

#[test]
fn a_number_shows_in_the_next_view_with_no_step() {
    let dot = |size: f32| json!([layer(1, json!({ "initial": { "size": size } }))]);
    let mut rig = editable(&effect(dot(1.0)), &Assets::default());
    let small = Canvas::new().draw(rig.run(1, DT)).sum().x;
    assert!(!update(&mut rig, dot(2.0)));
    assert_near(Canvas::new().draw(&mut rig).sum().x / small, 4.0, 0.05);
    assert_eq!(rig.only("a").size, 2.0);
}

#[test]
fn a_change_of_structure_keeps_each_emitters_particles() {
    let tint = json!({ "type": "expression", "graph": graph(json!([{ "type": "add", "attribute": "color", "value": [0.25, 0, 0, 0] }])) });
    let first = layer(
        8,
        json!({ "initial": { "velocity": [1, 0, 0], "size": [1, 2] }, "modifiers": [tint] }),
    );
    let mut rig = Rig::new(json!([first, layer(3, json!({ "name": "gone" }))]));
    let other = rig.particles.add_emitter(rig.effect, at(0.0, 5.0, 0.0)).unwrap();
    let before = rig.run(2, 0.5).read("a");

    let mut second = first.clone();
    second["capacity"] = 6.into();
    second["modifiers"] = json!([tint, { "type": "expression", "graph": graph(json!([set("size", json!(["mul", "size", 2]))])) }]);
    assert!(update(
        &mut rig,
        json!([nursery("new", 3, json!({})), nursery("newer", 3, json!({})), second])
    ));
    assert_eq!(rig.read("a"), before[..6]);
    assert!(rig.read("new").is_empty());
    for (after, before) in rig.run(1, 0.5).read("a").iter().zip(&before) {
        assert_eq!((after.position.x, after.size, after.color.x), (1.5, 2.0 * before.size, 1.75));
    }
    assert!(rig.read_of(other, "a").iter().map(|it| it.position).eq([Vec3::new(1.5, 5.0, 0.0); 6]));
    assert_eq!((rig.latest("a").alive, rig.latest("a").born), (6, 8));
}

#[test]
fn a_trail_outlasts_a_rebuild() {
    let comet = |modifiers: Value| {
        let render = json!({ "geometry": "trail", "trail": { "lifetime": 2 } });
        json!([layer(
            1,
            json!({ "initial": { "lifetime": 0.5, "velocity": [4, 0, 0], "size": 0.5 }, "modifiers": modifiers, "render": render })
        )])
    };
    let mut rig = Rig::new(comet(json!([])));
    let before = Canvas::new().draw(rig.play(1.0, 30));
    assert!(update(
        &mut rig,
        comet(
            json!([{ "type": "expression", "graph": graph(json!([set("custom", json!([1, 1, 1, 1]))])) }])
        )
    ));
    assert!(before.at(1.0, 0.0).x > 0.1 && Canvas::new().draw(&mut rig) == before);
    assert_eq!(rig.run(1, DT).latest("a").alive, 0);
}

#[test]
fn an_emitter_keeps_what_the_host_set_and_follows_the_rest() {
    let file = |first: f32, duration: f32, name: &str| {
        let sum = json!(["add", { "property": "set" }, { "property": "unset" }]);
        let sized = json!({ "name": name, "spawn": { "rate": 10 }, "modifiers": [{ "type": "expression", "graph": graph(json!([set("size", sum)])) }] });
        json!({ "duration": duration, "properties": [{ "name": "set", "value": first }, { "name": "unset", "value": first }], "layers": [layer(50, sized)] })
    };
    let mut rig = Rig::new(file(1.0, 1.0, "a"));
    rig.emitter().set_property("set", 10.0).unwrap();
    rig.particles.set_layer_shown(rig.effect, "a", false).unwrap();
    assert!(!update(rig.play(0.5, 30), file(2.0, 2.0, "renamed")));
    let particles = rig.play(3.0, 30).read("renamed");
    assert_eq!((particles.len(), particles[0].size), (20, 12.0));
    assert_eq!(Canvas::new().draw(&mut rig).sum().x, 0.0);
    rig.particles.set_layer_shown(rig.effect, "renamed", true).unwrap();
    assert!(Canvas::new().draw(&mut rig).sum().x > 0.0);
}

#[test]
fn a_change_that_fails_or_is_stale_leaves_the_effect_playing() {
    let sized = |capacity: u32| effect(json!([layer(capacity, json!({}))]));
    let (mut rig, assets) = (Rig::new(json!([layer(2, json!({}))])), Assets::default());
    rig.run(1, DT).particles.set_memory_limit(100_000);
    let mut broken = sized(2);
    broken.layers[0].capacity = 0;
    assert_refused(
        rig.particles.update_effect(rig.effect, &broken, &assets),
        &["layers[0].capacity"],
    );
    let [stale, huge] = [3, 10_000].map(|it| {
        rig.particles
            .update_effect(rig.effect, &sized(it), &assets)
            .unwrap()
            .unwrap()
            .compile()
            .unwrap()
    });
    rig.gpu.run(|encoder| {
        assert_refused(rig.particles.finish_update(encoder, stale), &["updated again"]);
        assert_refused(rig.particles.finish_update(encoder, huge), &["GPU memory"]);
    });
    assert_eq!(rig.run(1, DT).read("a").len(), 2);
}

#[test]
fn the_layers_memory_adds_up_to_an_emitters() {
    let parent =
        layer(50_000, json!({ "on_death": [{ "into": "b" }], "render": { "sort": true } }));
    let file = json!([parent, nursery("b", 20_000, json!({}))]);
    let mut rig = Rig::new(file.clone());
    Canvas::new().draw(rig.run(1, DT));
    let stated: u64 = effect(file).layer_memory().unwrap().iter().sum();
    assert_near(stated as f32 / rig.particles.emitter_memory() as f32, 1.0, 0.02);
}
