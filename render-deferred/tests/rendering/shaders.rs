//! The shaders in a browser.
//!
//! A module is compiled whole, whatever its overridable constants. A pipeline then evaluates the
//! expressions made of them, so each constant is tried at both ends of its range.

use harness::wgsl::{Constants, Shader, assert_compile_in_chromium, assert_use_every_file};
use render_deferred::{DebugView, Quality, Settings, shader_sources};

/// A constant's least and greatest values, and then its value in each preset.
fn values(name: &str) -> [u32; 5] {
    let presets = [Quality::Low, Quality::Medium, Quality::High].map(Settings::preset);
    let setting = |least: u32, most, read: fn(&Settings) -> u32| {
        let [low, medium, high] = presets.each_ref().map(|preset| read(preset).max(least));
        [least, most, low, medium, high]
    };
    match name {
        "CASCADES" => setting(0, 6, |it| it.shadow_cascades),
        "SHADOW_TAPS" => setting(1, 32, |it| it.shadow_taps),
        "FOG_STEPS" => setting(0, 32, |it| it.fog_steps),
        "REFLECTION_STEPS" => setting(0, 64, |it| it.reflection_steps),
        // With none, the pass does not run.
        "SLICES" => setting(1, 8, |it| it.occlusion_slices),
        "BEAM_STEPS" => setting(6, 32, |it| it.fog_steps),
        "CLOUD_STEPS" => [28, 80, 28, 28, 80],
        "PATTERN" => [0, 7, 2, 3, 6],
        "VIEW" => [0, DebugView::ALL.len() as u32 - 1, 1, 2, 3],
        _ => panic!("the range of {name} is not listed"),
    }
}

/// Switches are all off, all on, and then mixed in three ways.
fn constants(source: &str, turn: usize) -> Constants {
    let declarations = source.lines().filter_map(|line| line.strip_prefix("override "));
    let constant = |(nth, declaration): (usize, &str)| {
        let (name, kind) = declaration.split_once(": ").unwrap();
        let switch = [0, 1, nth & 1, (nth >> 1) & 1, (nth >> 2) & 1][turn] as u32;
        (
            name.to_owned(),
            f64::from(if kind.starts_with("bool") { switch } else { values(name)[turn] }),
        )
    };
    declarations.enumerate().map(constant).collect()
}

fn variants() -> Vec<Shader> {
    let shader = |(label, source): (&str, String)| {
        let mut pipelines: Vec<_> = (0..5).map(|turn| constants(&source, turn)).collect();
        pipelines.dedup();
        Shader { pipelines, ..Shader::new(label, source) }
    };
    shader_sources().into_iter().map(shader).collect()
}

#[test]
fn the_list_of_shaders_leaves_out_no_file() {
    assert_use_every_file(&variants(), "src");
}

#[test]
#[ignore = "needs Chromium"]
fn every_shader_compiles_in_chromium() {
    assert_compile_in_chromium(&variants());
}
