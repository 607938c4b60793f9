//! The command line.

use std::path::PathBuf;

use clap::{Args, Parser, value_parser};
use effect_stage::Camera;
use particles::glam::{UVec2, Vec3};

/// The largest size of any number, as in an effect file.
const LARGEST: f32 = 1e9;
/// Pixels along a side of the picture, which any WebGPU device can render.
const LONGEST_SIDE: u32 = 8192;

/// Shows an effect, with its emitter at the origin and flat ground at y = 0.
///
/// Drag to orbit, scroll to zoom, Space to pause, R to restart. A texture's name is a PNG or JPEG
/// file beside the effect, a mesh's is a glTF file there or the built-in `cube`, and a force grid's
/// is an FGA file there.
#[derive(Parser)]
pub struct Arguments {
    #[command(flatten)]
    pub scene: Scene,
    /// The picture's size in pixels [default without a window: 960x720].
    #[arg(long, value_name = "WxH", value_parser = size, allow_hyphen_values = true)]
    pub size: Option<UVec2>,
    /// Fix the camera's eye and its target, which is the origin if left out.
    #[arg(long, value_name = "X,Y,Z[,TX,TY,TZ]", value_parser = camera, allow_hyphen_values = true)]
    pub camera: Option<Camera>,
    /// Print the WGSL that simulates each layer, and stop.
    #[arg(long, conflicts_with = "headless")]
    pub wgsl: bool,
    /// Run without a window, and print each layer's counters.
    #[arg(long)]
    pub headless: bool,
    /// Steps to simulate.
    #[arg(long, default_value_t = 120, requires = "headless")]
    pub steps: u32,
    /// Seconds in a step.
    #[arg(long, default_value_t = 1.0 / 60.0, requires = "headless", allow_negative_numbers = true)]
    pub dt: f32,
    /// Write a picture of the last step, framed to fit.
    #[arg(long, value_name = "FILE.png", requires = "headless")]
    pub screenshot: Option<PathBuf>,
    /// Make the screenshot a contact sheet of this many evenly spaced moments, each of `--size`.
    #[arg(long, value_name = "N", default_value_t = 1, requires = "screenshot")]
    #[arg(value_parser = value_parser!(u32).range(1..=256))]
    pub frames: u32,
    /// Write a row for each live particle.
    #[arg(long, value_name = "FILE.csv", requires = "headless")]
    pub dump: Option<PathBuf>,
}

/// What is shown, with a window or without.
#[derive(Args)]
pub struct Scene {
    /// The effect file.
    pub effect: PathBuf,
    /// Move the emitter from the origin, at these metres a second.
    #[arg(long, value_name = "X,Y,Z", default_value = "0,0,0")]
    #[arg(value_parser = vector, allow_hyphen_values = true)]
    pub emitter_velocity: Vec3,
    /// Bake this glTF mesh for the `grid` of the effect's distance field.
    #[arg(long, value_name = "FILE")]
    pub sdf_mesh: Option<PathBuf>,
    /// Cells along the longest side of that mesh.
    #[arg(long, value_name = "CELLS", default_value_t = 64, requires = "sdf_mesh")]
    pub sdf_resolution: u32,
    /// Draw the ground, which hides what is under it.
    #[arg(long)]
    pub ground: bool,
    /// Render in high dynamic range, with bloom and tone mapping.
    #[arg(long)]
    pub bloom: bool,
}

fn numbers(text: &str) -> Result<Vec<f32>, String> {
    let number = |part: &str| {
        let number = part.trim().parse().ok().filter(|it: &f32| it.abs() <= LARGEST);
        number.ok_or_else(|| format!("`{part}` is not a number from -{LARGEST:e} to {LARGEST:e}"))
    };
    text.split(',').map(number).collect()
}

fn vector(text: &str) -> Result<Vec3, String> {
    match numbers(text)?[..] {
        [x, y, z] => Ok(Vec3::new(x, y, z)),
        _ => Err("expected 3 numbers, as in 10,0,-2.5".into()),
    }
}

fn camera(text: &str) -> Result<Camera, String> {
    let (eye, target) = match numbers(text)?[..] {
        [x, y, z] => (Vec3::new(x, y, z), Vec3::ZERO),
        [x, y, z, tx, ty, tz] => (Vec3::new(x, y, z), Vec3::new(tx, ty, tz)),
        _ => return Err("expected 3 numbers for the eye, or 6 for the eye and its target".into()),
    };
    Camera::looking(eye, target).ok_or_else(|| "the eye is at its target".into())
}

fn size(text: &str) -> Result<UVec2, String> {
    let sides = text.split_once(['x', 'X', ',']).ok_or("expected two sides, as in 1280x720")?;
    let side = |part: &str| {
        let side = part.trim().parse().ok().filter(|it| (1..=LONGEST_SIDE).contains(it));
        side.ok_or_else(|| format!("`{part}` is not a whole number from 1 to {LONGEST_SIDE}"))
    };
    Ok(UVec2::new(side(sides.0)?, side(sides.1)?))
}
