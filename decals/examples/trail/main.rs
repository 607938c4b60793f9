//! Decals in a small deferred renderer of the example's own, as a PNG.
//!
//! `cargo run -p decals --example trail [FILE] [MOON_AZIMUTH_DEGREES]` writes `target/trail.png`.

mod renderer;
mod scene;

use std::error::Error;
use std::path::PathBuf;
use std::process::ExitCode;

fn main() -> ExitCode {
    let Err(error) = run() else { return ExitCode::SUCCESS };
    eprintln!("error: {error}");
    ExitCode::FAILURE
}

fn run() -> Result<(), Box<dyn Error>> {
    let mut arguments = std::env::args_os().skip(1);
    let path = PathBuf::from(arguments.next().unwrap_or("target/trail.png".into()));
    let degrees = arguments.next().unwrap_or("8".into());
    let azimuth = degrees.to_string_lossy().parse::<f32>().ok().filter(|it| it.is_finite());
    let azimuth = azimuth.ok_or(format!("the moon's azimuth is {degrees:?}; expected degrees"))?;

    let gpu = harness::Gpu::shared();
    let mut decals = scene::decals(&gpu.device, &gpu.queue)?;
    let picture = gpu.run(|encoder| scene::draw(&gpu.device, encoder, &mut decals, azimuth))?;
    let (pixels, [width, height]) = (gpu.read_texture(&picture), scene::SIZE.to_array());
    let save = || -> Result<(), Box<dyn Error>> {
        path.parent().map(std::fs::create_dir_all).transpose()?;
        Ok(image::save_buffer(&path, &pixels, width, height, image::ColorType::Rgba8)?)
    };
    save().map_err(|error| format!("{}: {error}", path.display()))?;
    println!("{} decals drawn to {}", decals.stats().alive, path.display());
    Ok(())
}
