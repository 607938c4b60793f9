//! Generated shaders.

use particles::glam::{UVec3, Vec3};
use particles::*;

use crate::canvas::{self, Canvas};
use crate::files::VERSION_1;
use crate::geometry::four_frames;
use crate::rig::*;

fn validate(wgsl: &str) {
    let module = naga::front::wgsl::parse_str(wgsl)
        .unwrap_or_else(|error| panic!("{}", error.emit_to_string(wgsl)));
    let mut validator = naga::valid::Validator::new(Default::default(), Default::default());
    validator.validate(&module).unwrap_or_else(|error| panic!("{}", error.emit_to_string(wgsl)));
}

/// Sets about one number in four to a value at the edge of what is allowed anywhere.
fn strain(value: &mut Value, dice: &mut Dice) {
    match value {
        Value::Number(_) if dice.below(4) == 0 => {
            *value = [0.0, 1e-6, 1e-38, 1.0, 1e9, -1e9][dice.below(6)].into()
        }
        Value::Array(items) => items.iter_mut().for_each(|item| strain(item, dice)),
        Value::Object(entries) => entries.values_mut().for_each(|item| strain(item, dice)),
        _ => {}
    }
}

#[test]
fn seeded_random_modifier_lists_give_valid_shaders() {
    let mut file: Value = serde_json::from_str(VERSION_1).unwrap();
    let layers = file["layers"].as_array().unwrap().clone();
    let all: Vec<_> =
        layers.iter().flat_map(|layer| layer["modifiers"].as_array().unwrap()).collect();
    let mut dice = Dice(2);
    for _ in 0..150 {
        let mut own = layers[dice.below(layers.len())].clone();
        own["name"] = "looks".into();
        own["modifiers"] = json!([]);
        for _ in 0..dice.below(12) {
            // A strained modifier may be refused, but never accepted and then miscompiled.
            let mut modifier = all[dice.below(all.len())].clone();
            if dice.below(2) == 0 {
                strain(&mut modifier, &mut dice);
            }
            file["layers"] = json!([layer(1, json!({ "modifiers": [modifier] }))]);
            if parse(file.clone()).is_ok() {
                own["modifiers"].as_array_mut().unwrap().push(modifier);
            }
        }
        file["layers"] = json!([own]);
        validate(&effect(file.clone()).wgsl("looks").unwrap());
    }
}

#[test]
fn a_shader_holds_only_what_its_layer_uses_and_no_text_from_the_file() {
    let effect = Effect::from_json(&VERSION_1.replace("\"looks\"", "\"*/ fn intruder\"")).unwrap();
    let (forces, contacts) = (effect.wgsl("forces").unwrap(), effect.wgsl("contacts").unwrap());
    assert!(
        forces.contains("fn curl_noise")
            && !forces.contains("fn sweep_")
            && !forces.contains("intruder")
    );
    assert!(contacts.contains("fn sweep_heightmap") && !contacts.contains("fn curl_noise"));
}

#[test]
fn the_fixture_that_uses_every_key_runs_and_draws() {
    let grid = SdfGrid::new(-Vec3::ONE, Vec3::ONE, UVec3::splat(2), vec![1.0; 8]).unwrap();
    let assets = Assets::default()
        .texture("frames", four_frames())
        .mesh("cube", Mesh::cube())
        .sdf_grid(grid);
    let mut rig = Rig::with(&Effect::from_json(VERSION_1).unwrap(), &assets, canvas::target());
    let picture = Canvas::new().draw(rig.run(30, DT));
    assert_eq!(rig.counters("forces", 30).alive, 20);
    assert!(picture.sum().x > 1.0 && picture.sum().is_finite());
}
