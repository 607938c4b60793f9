//! Shows an effect file in a window and reloads it on save, or runs it without one.

mod arguments;
mod headless;
mod stage;
#[cfg(test)]
mod tests;
mod window;

use std::io::Write;
use std::process::ExitCode;

use clap::Parser;
use effect_stage::Result;
use harness::Gpu;
use particles::Effect;

use crate::arguments::Arguments;

fn main() -> ExitCode {
    let Err(error) = run(&Arguments::parse()) else { return ExitCode::SUCCESS };
    eprintln!("error: {error}");
    ExitCode::FAILURE
}

fn run(arguments: &Arguments) -> Result<()> {
    // Before any GPU or window, so that a fault in the file is reported at once.
    let effect = Effect::load(&arguments.scene.effect)?;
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
        headless::run(&Gpu::with_everything(), arguments)
    } else {
        window::run(arguments)
    }
}
