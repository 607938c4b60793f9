//! The viewer, from a command line to a picture.

mod assets;
mod options;

use std::path::Path;

use clap::Parser;
use harness::Gpu;
use image::RgbaImage;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::Result;
use crate::arguments::Arguments;
use crate::headless::film;
use crate::stage::Stage;

/// Runs an effect file without a window.
fn view(effect: &Path, flags: &str) -> Result<(Stage, RgbaImage)> {
    let words = ["viewer", effect.to_str().unwrap(), "--headless", "--screenshot", "unused.png"];
    let arguments = Arguments::try_parse_from(words.into_iter().chain(flags.split_whitespace()))?;
    // On a shared device, another test's thread could still be delivering this one's readback.
    let gpu = &Gpu::with_defaults();
    let mut stage = Stage::load(&gpu.device, &gpu.queue, &arguments.scene)?;
    let picture = film(gpu, &mut stage, &arguments)?;
    Ok((stage, picture))
}

/// A folder for an effect and what it names.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> std::path::PathBuf {
        let file = self.0.path().join(name);
        std::fs::write(&file, bytes).unwrap();
        file
    }

    /// One white square of 1 m at the emitter, with `changes` to its layer.
    fn view(&self, changes: Value, flags: &str) -> Result<(Stage, RgbaImage)> {
        let mut layer = json!({
            "name": "a",
            "capacity": 1000,
            "spawn": { "bursts": [{ "time": 0, "count": 1 }] },
            "initial": { "lifetime": 100, "size": 1 },
            "render": { "profile": "square" },
        });
        layer.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
        let effect = json!({ "version": 1, "layers": [layer] });
        view(&self.write("effect.json", effect.to_string()), flags)
    }
}

#[track_caller]
fn assert_refused<T>(result: Result<T>, words: &[&str]) {
    let message = result.err().expect("it was accepted").to_string();
    assert!(words.iter().all(|word| message.contains(word)), "{message}");
}

/// The pixels that are clearly brighter than the night.
fn lit_pixels(picture: &RgbaImage) -> Vec<(u32, u32)> {
    let lit = picture.enumerate_pixels().filter(|it| it.2.0[..3].iter().any(|&code| code > 64));
    lit.map(|(x, y, _)| (x, y)).collect()
}

#[test]
fn every_shipped_effect_is_drawn_and_has_room_for_its_particles() {
    let files = std::fs::read_dir("effects").unwrap().map(|entry| entry.unwrap().path());
    let files: Vec<_> = files.filter(|file| file.is_file()).collect();
    assert!(files.len() >= 16);
    for file in files {
        let (stage, picture) =
            view(&file, "--size 160x120 --steps 90 --dt 0.0333 --frames 9").unwrap();
        let (name, lit) = (file.display(), lit_pixels(&picture).len());
        assert!(lit >= 200, "{name} lights {lit} pixels");
        for layer in &stage.effect.layers {
            let counters = stage.particles.counters(stage.emitter, &layer.name).unwrap();
            assert!(
                counters.born > 0 && counters.dropped == 0,
                "{name}: {}: {counters:?}",
                layer.name
            );
        }
    }
}
