//! Generated shaders.

use std::collections::HashSet;

use harness::wgsl::{Shader, assert_compile_in_chromium, assert_use_every_file};
use naga::valid::{Capabilities, Validator};
use particles::glam::{UVec3, Vec3};
use particles::*;

use crate::canvas::{self, Canvas};
use crate::files::{STAPLES, VERSION_1};
use crate::geometry::four_frames;
use crate::rig::*;
use crate::variants;

fn validate(shaders: &[Shader], capabilities: Capabilities) {
    for wgsl in shaders.iter().map(|shader| &shader.source).collect::<HashSet<_>>() {
        let module = naga::front::wgsl::parse_str(wgsl)
            .unwrap_or_else(|error| panic!("{}", error.emit_to_string(wgsl)));
        let mut validator = Validator::new(Default::default(), capabilities);
        validator.validate(&module).unwrap_or_else(|it| panic!("{}", it.emit_to_string(wgsl)));
    }
}

/// Drawing packs half floats, which is core WebGPU, though naga lists it apart.
fn validate_with_drawing(shaders: &[Shader]) {
    validate(shaders, Capabilities::default() | Capabilities::SHADER_FLOAT16_IN_FLOAT32);
}

#[test]
fn seeded_random_modifier_lists_give_valid_shaders() {
    validate(&variants::random_modifiers(), Capabilities::default());
}

#[test]
fn every_operation_and_every_way_to_draw_gives_valid_shaders() {
    validate_with_drawing(&[variants::operations(), variants::renders()].concat());
}

#[test]
fn extreme_numbers_give_valid_shaders() {
    validate_with_drawing(&variants::extremes());
}

#[test]
fn the_shipped_effects_give_valid_shaders_that_use_every_file() {
    let shaders = variants::shipped();
    validate_with_drawing(&shaders);
    assert_use_every_file(&[shaders, variants::operations(), variants::renders()].concat(), "src");
}

#[test]
#[ignore = "needs Chromium"]
fn the_shipped_effects_compile_in_chromium() {
    assert_compile_in_chromium(&variants::shipped());
}

#[test]
#[ignore = "needs Chromium"]
fn every_modifier_operation_and_way_to_draw_compiles_in_chromium() {
    let all = [
        variants::random_modifiers(),
        variants::extremes(),
        variants::operations(),
        variants::renders(),
    ];
    assert_compile_in_chromium(&all.concat());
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

#[test]
fn the_fixture_of_staples_runs_and_draws() {
    let (low, high, samples) = (-Vec3::ONE, Vec3::ONE, UVec3::splat(2));
    let assets = Assets::default()
        .texture("frames", four_frames())
        .mesh("cube", Mesh::cube())
        .force_grid("breeze", ForceGrid::new(low, high, samples, vec![Vec3::X; 8]).unwrap())
        .sdf_grid(SdfGrid::new(low, high, samples, vec![1.0; 8]).unwrap());
    let effect = Effect::from_json(STAPLES).unwrap();
    assert_eq!(Effect::from_json(&effect.to_json().unwrap()).unwrap(), effect);
    let mut rig = Rig::with(&effect, &assets, canvas::target());
    let picture = Canvas::new().draw(rig.run(30, DT));
    assert_eq!(rig.latest("crust").alive, 20);
    assert!(rig.latest("wake").alive > 20);
    assert!(picture.sum().x > 1.0 && picture.sum().is_finite());
}
