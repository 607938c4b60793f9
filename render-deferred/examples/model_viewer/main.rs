//! Shows any glTF file on a patch of ground, in a window or as a PNG.

#[path = "../support/mod.rs"]
mod support;
mod viewer;
mod window;

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Parser;
use render_deferred::wgpu;

use viewer::Viewer;

type Outcome<T = ()> = Result<T, Box<dyn Error + Send + Sync>>;

/// Shows a glTF model. Drag orbits, the wheel zooms, Space fades to the next clip, the left and
/// right arrows change the time of day, and V steps through the debug views.
#[derive(Parser)]
struct Options {
    /// A .glb or .gltf file. Without one, a row of spheres.
    model: Option<PathBuf>,
    /// Part of the name of the clip to play.
    #[arg(long)]
    clip: Option<String>,
    /// Local solar time.
    #[arg(long, default_value_t = 15.5)]
    hours: f32,
    /// Write a PNG instead of opening a window.
    #[arg(long)]
    screenshot: Option<PathBuf>,
}

fn main() -> ExitCode {
    let options = Options::parse();
    let outcome = match &options.screenshot {
        Some(path) => screenshot(&options, path),
        None => window::run(options),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn screenshot(options: &Options, path: &Path) -> Outcome {
    let (width, height) = (1280, 720);
    let gpu = harness::Gpu::with_defaults();
    let mut viewer = Viewer::new(&gpu.device, &gpu.queue, options, render_deferred::Quality::High)?;
    let output = gpu.device.create_texture(&wgpu::TextureDescriptor {
        label: Some("screenshot"),
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: wgpu::TextureFormat::Rgba8UnormSrgb,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC,
        view_formats: &[],
    });
    // Enough frames for TAA to settle.
    for _ in 0..8 {
        gpu.run(|encoder| viewer.draw(encoder, &output, 1.0 / 60.0))?;
    }
    image::save_buffer(path, &gpu.read_texture(&output), width, height, image::ColorType::Rgba8)
        .map_err(|error| format!("cannot write {}: {error}", path.display()).into())
}
