//! Shows an effect file in a window and reloads it on save, or runs it without one.

mod headless;
mod stage;
mod window;

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use particles::Effect;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// Shows an effect, with its emitter at the origin and flat ground at y = 0.
///
/// Drag to orbit, scroll to zoom, Space to pause, R to restart. A texture's name is a PNG file
/// beside the effect, and the mesh `cube` is built in.
#[derive(Parser)]
struct Arguments {
    /// The effect file.
    effect: PathBuf,
    /// Print the WGSL that simulates each layer, and stop.
    #[arg(long, conflicts_with = "headless")]
    wgsl: bool,
    /// Run without a window, and print each layer's counters.
    #[arg(long)]
    headless: bool,
    /// Steps to simulate.
    #[arg(long, default_value_t = 120, requires = "headless")]
    steps: u32,
    /// Seconds in a step.
    #[arg(long, default_value_t = 1.0 / 60.0, requires = "headless", allow_negative_numbers = true)]
    dt: f32,
    /// Write a picture of the last step, framed to fit.
    #[arg(long, value_name = "FILE.png", requires = "headless")]
    screenshot: Option<PathBuf>,
    /// Write a row for each live particle.
    #[arg(long, value_name = "FILE.csv", requires = "headless")]
    dump: Option<PathBuf>,
}

fn main() -> ExitCode {
    let Err(error) = run(&Arguments::parse()) else { return ExitCode::SUCCESS };
    eprintln!("error: {error}");
    ExitCode::FAILURE
}

fn run(arguments: &Arguments) -> Result<()> {
    // Before any GPU or window, so that a fault in the file is reported at once.
    let effect = Effect::load(&arguments.effect)?;
    if arguments.wgsl {
        for layer in &effect.layers {
            writeln!(
                std::io::stdout(),
                "// The layer {:?}\n{}",
                layer.name,
                effect.wgsl(&layer.name)?
            )?;
        }
        Ok(())
    } else if arguments.headless {
        headless::run(arguments)
    } else {
        window::run(&arguments.effect)
    }
}
