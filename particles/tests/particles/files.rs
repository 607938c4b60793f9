//! Effect files.

use particles::glam::{Vec3, Vec4};
use particles::*;

use crate::rig::*;

pub const VERSION_1: &str = include_str!("../fixtures/version-1.json");
/// The keys of the simulation that the other fixture lacks.
pub const STAPLES: &str = include_str!("../fixtures/staples.json");

/// Every entry of `part` is in `whole`, with numbers compared as `f32`.
fn contained(part: &Value, whole: &Value) -> bool {
    match (part, whole) {
        (Value::Object(part), _) => part.iter().all(|(key, value)| contained(value, &whole[key])),
        (Value::Array(part), Value::Array(whole)) => {
            part.len() == whole.len() && part.iter().zip(whole).all(|(a, b)| contained(a, b))
        }
        _ => part == whole,
    }
}

#[test]
fn the_version_1_fixture_loads_and_saves_to_the_same_effect() {
    let effect = Effect::from_json(VERSION_1).unwrap();
    let kinds = effect.layers.iter().flat_map(|layer| &layer.modifiers).map(std::mem::discriminant);
    assert_eq!(kinds.collect::<std::collections::HashSet<_>>().len(), 28);
    let saved = effect.to_json().unwrap();
    assert_eq!(Effect::from_json(&saved).unwrap(), effect);
    let original = VERSION_1.replace("block_collision", "heightmap_collision");
    assert!(contained(
        &serde_json::from_str(&saved).unwrap(),
        &serde_json::from_str(&original).unwrap()
    ));
}

#[test]
fn builders_and_files_agree_on_names_and_defaults() {
    let built = Layer::new("a", 9, Initial::new(1.0..=2.0).rotation(0.5).velocity(Vec3::Y))
        .spawn(Spawn::default().rate(5.0).bursts(vec![Burst::new(0.5, 3)]))
        .modifier(modifier::Gravity::new(9.8))
        .modifier(modifier::Wind::new(Vec3::X, 2.0).turbulence(0.25))
        .modifier(modifier::PlaneCollision::new().bounce(0.5))
        .shape(shape::Cone::new(0.4))
        .on_death(vec![OnDeath::new("a")])
        .render(Render::default().texture(Some("t".into())).flipbook(Some(Flipbook::new(2, 3))));
    let read = effect(json!([{
        "name": "a", "capacity": 9.0,
        "initial": { "lifetime": [1, 2], "rotation": 0.5, "velocity": [0, 1, 0] },
        "spawn": { "rate": 5, "bursts": [{ "time": 0.5, "count": 3 }] },
        "modifiers": [
            { "strength": 9.8, "type": "gravity" },
            { "type": "wind", "direction": [1, 0, 0], "strength": 2, "turbulence": 0.25 },
            { "type": "plane_collision", "bounce": 0.5 },
        ],
        "shape": { "type": "cone", "angle": 0.4 },
        "on_death": [{ "into": "a" }],
        "render": { "texture": "t", "flipbook": { "columns": 2, "rows": 3 } },
    }]));
    assert_eq!(read, Effect::new([built]));
    let Layer { initial, shape, .. } = &Layer::new("b", 1, Initial::new(1.0));
    assert_eq!(
        (shape, initial.size.max, initial.speed.max, initial.color),
        (&shape::Point::new().into(), 0.1, 0.0, Vec4::ONE)
    );
}

#[test]
fn fields_and_logic_built_in_rust_save_as_the_manual_says() {
    let mut two = node::Constant::new("two", 2.0);
    two.editor = Some(EditorData::from_json(r#"{"x": 40}"#).unwrap());
    assert_eq!(two.editor.as_ref().unwrap().to_json(), r#"{ "x": 40 }"#);
    let layer = Layer::new("a", 1, Initial::new(2.0..=3.0).size(0.01))
        .modifier(modifier::Expression::new(Graph::Actions(vec![
            Action::kill().when(expr::stuck()),
        ])))
        .modifier(modifier::Expression::new(Graph::Nodes {
            nodes: vec![two.into()],
            editor: None,
        }));
    let saved = Effect::new([layer]).sdf(Some(sdf::Torus::new(2.0, 0.3).into())).to_json().unwrap();
    let nodes = json!([{ "type": "constant", "id": "two", "value": 2, "editor": { "x": 40 } }]);
    let expected = json!({
        "version": 1,
        "sdf": { "type": "torus", "major_radius": 2, "minor_radius": 0.3 },
        "layers": [{
            "name": "a", "capacity": 1, "initial": { "lifetime": [2, 3], "size": 0.01 },
            "modifiers": [
                { "type": "expression", "graph": { "actions": [{ "type": "kill", "when": "stuck" }] } },
                { "type": "expression", "graph": { "nodes": nodes } },
            ],
        }],
    });
    assert_eq!(serde_json::from_str::<Value>(&saved).unwrap(), expected);
}

#[test]
fn a_file_loads_the_same_however_an_editor_saved_it() {
    let clean = Effect::from_json(VERSION_1).unwrap();
    let texts = [
        format!("\u{feff}{VERSION_1}"),
        VERSION_1.replace('\n', "\r\n"),
        VERSION_1.replace('\n', "\r").replace("  ", "\t"),
        format!("\n\n{}", VERSION_1.trim_end()),
        ["version", "type", "gravity", "additive", "velocity", "half_extents"].iter().fold(
            VERSION_1.to_owned(),
            |text, word| {
                let quoted = format!("\"{word}\"");
                assert!(text.contains(&quoted), "{word}");
                text.replace(&quoted, &quoted.to_uppercase())
            },
        ),
        VERSION_1.replace("\"capacity\": 100", "\"capacity\": 1.0E+2").replace('ö', "\\u00f6"),
    ];
    for text in texts {
        assert_eq!(Effect::from_bytes(text.as_bytes()).unwrap(), clean);
        for order in [u16::to_le_bytes, u16::to_be_bytes] {
            let marked = "\u{feff}".encode_utf16().chain(text.encode_utf16());
            let bytes: Vec<_> = marked.flat_map(order).collect();
            assert_eq!(Effect::from_bytes(&bytes).unwrap(), clean);
        }
    }
}

#[test]
fn bytes_of_no_certain_encoding_are_refused_with_the_remedy() {
    for order in [u16::to_le_bytes, u16::to_be_bytes] {
        // With and without a letter that is not ASCII.
        for text in [VERSION_1, r#"{ "version": 1 }"#] {
            let unmarked: Vec<_> = text.encode_utf16().flat_map(order).collect();
            assert_refused(Effect::from_bytes(&unmarked), &["line", "save the file as UTF-8"]);
        }
    }
    assert_refused(Effect::from_bytes(b"\xff\xfe{\0}"), &["line 1", "is not UTF-16LE"]);
    assert_refused(Effect::from_bytes(b"{\n\"Gr\xf6\xdfe\": 1}"), &["line 2", "UTF-8"]);
}

#[test]
fn a_fault_is_named_with_its_place_and_what_is_allowed() {
    let modifier = |it: Value| json!({ "modifiers": [{ "type": "color_by_velocity" }, it] });
    let cases = [
        (
            modifier(json!({ "type": "plane_collision", "bounce": 2 })),
            ["layers[0].modifiers[1].bounce", "0 to 1"],
        ),
        (
            modifier(json!({ "type": "gravity", "strenght": 1 })),
            ["modifiers[1].strenght", "`strength`"],
        ),
        (modifier(json!({ "type": "gravity" })), ["modifiers[1].strength", "required"]),
        (
            modifier(json!({ "type": "gravity", "strength": "9.8" })),
            ["modifiers[1].strength", "a number"],
        ),
        (
            modifier(json!({ "type": "gravity", "strength": 1e39 })),
            ["modifiers[1].strength", "allowed"],
        ),
        (modifier(json!({ "type": "gravty" })), ["modifiers[1].type", "`gravity`"]),
        (
            modifier(json!({ "type": "color_by_velocity", "gain": 1 })),
            ["modifiers[1].gain", "unknown key"],
        ),
        (
            modifier(json!({ "type": "force", "direction": [0, 0, 0], "strength": 1 })),
            ["direction", "no direction"],
        ),
        (
            modifier(json!({ "type": "curl_noise", "scale": 1, "strength": 1, "octaves": 0 })),
            ["octaves", "1 to 16"],
        ),
        (
            modifier(json!({ "type": "bounds", "min": [0, 2, 0], "max": [1, 1, 1] })),
            ["modifiers[1].max", "`min`"],
        ),
        (modifier(json!({ "type": "sdf_stick" })), ["modifiers[1]", "`sdf`"]),
        (modifier(json!({ "type": "expression", "graph": {} })), ["graph", "`actions` or `nodes`"]),
        (json!({ "capacity": 0 }), ["layers[0].capacity", "1 to"]),
        (json!({ "capacity": 1.5 }), ["layers[0].capacity", "whole number"]),
        (json!({ "initial": { "lifetime": [3, 2] } }), ["initial.lifetime", "min"]),
        (json!({ "initial": { "lifetime": 0 } }), ["initial.lifetime", "allowed"]),
        (json!({ "initial": { "color": [1, 1, 1] } }), ["initial.color", "4 numbers"]),
        (json!({ "initial": { "color": [1, 1, 1, 255] } }), ["initial.color[3]", "0 to 1"]),
        (
            modifier(
                json!({ "type": "color_over_lifetime", "start_color": [1, 1, 1, 1], "end_color": [1, 1, 1, 9] }),
            ),
            ["end_color[3]", "0 to 1"],
        ),
        (json!({ "on_death": [{ "into": "b" }] }), ["on_death[0].into", "`a`"]),
        (
            json!({ "capacity": 1_000_000, "on_death": [{ "into": "a", "count": 65_535 }] }),
            ["layers[0]", "children"],
        ),
        (json!({ "render": { "blend": "add" } }), ["render.blend", "`additive`"]),
        (json!({ "render": { "geometry": "mesh" } }), ["render.mesh", "must be given"]),
        (
            json!({ "render": { "size_curve": [{ "at": 1, "value": 1 }, { "at": 0, "value": 1 }] } }),
            ["size_curve[1].at", "before"],
        ),
    ];
    cases
        .into_iter()
        .for_each(|(changes, words)| assert_refused(parse(json!([layer(1, changes)])), &words));
    assert_refused(
        parse(json!([layer(1, json!({})), layer(1, json!({}))])),
        &["layers[1].name", "already"],
    );
    assert_refused(parse(json!([])), &["layers", "at least one"]);
    assert_refused(
        Effect::from_json(r#"{ "version": 2, "new": 1 }"#),
        &["version", "reads version 1"],
    );
    assert_refused(Effect::from_json("{\n\"version\": NaN }"), &["line 2, column 12", "NaN"]);
    let slips = [
        ("-Infinity", "finite"),
        ("// one", "comment"),
        ("“1”", "straight"),
        ("\u{a0}1", "U+00A0"),
        ("1,", "trailing comma"),
        ("```json", "Markdown fence"),
    ];
    assert_refused(Effect::from_bytes(b"\r\n"), &["the file is empty"]);
    for (slip, words) in slips {
        assert_refused(Effect::from_json(&format!("{{ \"ü\": {slip} }}")), &["line 1", words]);
    }
    assert_refused(
        Effect::from_json(r#"{ "version": 1, "layer": [] }"#),
        &["`layer`", "`version`, `$schema`, `layers`"],
    );
    assert_refused(
        parse(json!([layer(1, modifier(json!({ "typ": "gravity" })))])),
        &["type: is required", "`typ`"],
    );
    assert_refused(
        Effect::from_json(r#"{ "version": 1, "version": 1 }"#),
        &["`version` appears twice"],
    );
    assert_refused(
        Effect::from_json(r#"{ "version": 1, "Version": 1 }"#),
        &["appears twice, as `version` and `Version`"],
    );
    let many: String = (0..40).map(|key| format!(r#""{key}": 0, "#)).collect();
    for again in [3, 15, 16, 39] {
        assert_refused(EditorData::from_json(&format!(r#"{{ {many}"{again}": 1 }}"#)), &["twice"]);
    }
    assert_refused(Effect::load("no/such.json"), &["no/such.json"]);
    assert_refused(Effect::load("README.md"), &["README.md: line 1"]);
}

#[test]
fn effects_built_in_rust_are_checked_as_files_are() {
    let mut effect = Effect::from_json(VERSION_1).unwrap();
    effect.layers[0].modifiers[1] = modifier::Drag::new(f32::NAN).into();
    assert_refused(effect.validate(), &["layers[0].modifiers[1].coefficient", "NaN"]);
    effect.sdf = Some(
        (0..1000).fold(sdf::Grid::new().into(), |inner, _| sdf::Union::new(vec![inner]).into()),
    );
    assert_refused(effect.validate(), &["sdf", "more than 32 deep"]);
}

#[test]
fn a_file_keeps_its_schema_and_the_gallery_names_the_shipped_one() {
    let paths = std::fs::read_dir("effects").unwrap().map(|entry| entry.unwrap().path());
    for file in paths.filter(|path| path.is_file()) {
        let effect = Effect::load(file).unwrap();
        let saved: Value = serde_json::from_str(&effect.to_json().unwrap()).unwrap();
        assert_eq!(saved["$schema"], "../effect.schema.json");
    }
    assert_refused(parse(json!({ "$schema": 7, "layers": [] })), &["$schema", "a string"]);
}

#[test]
fn every_gallery_effect_loads() {
    let files = std::fs::read_dir("effects").unwrap().map(|entry| entry.unwrap().path());
    let loaded: Vec<_> =
        files.filter(|it| it.is_file()).map(|it| Effect::load(it).unwrap()).collect();
    assert!(loaded.len() >= 6);
}

/// One effect made of all the manual's examples.
pub fn manuals_effect() -> Effect {
    let manual = std::fs::read_to_string("../docs/effect-files.md").unwrap();
    let blocks = manual.split("```").filter_map(|block| block.strip_prefix("json"));
    let blocks: Vec<Value> = blocks.map(|block| serde_json::from_str(block).unwrap()).collect();
    let [file, actions, nodes] = &blocks[..] else { panic!("it has {} examples", blocks.len()) };
    let mut file = file.clone();
    file["properties"] = json!([{ "name": "ceiling", "value": 30 }]);
    let modifiers = file["layers"][0]["modifiers"].as_array_mut().unwrap();
    modifiers.extend([actions, nodes].map(|graph| json!({ "type": "expression", "graph": graph })));
    Effect::from_json(&file.to_string()).unwrap()
}

#[test]
fn the_manuals_examples_load() {
    assert_eq!(manuals_effect().layers[0].modifiers.len(), 5);
}
