//! What surrounds the game: sources, the GPU, a window or none, the HUD, pictures and the report.

mod app;
mod canvas;
mod gpu;
mod gpu_clock;
mod headless;
mod health;
mod hud;
mod input;
mod opening;
mod outputs;
mod profile;
mod report;
mod sources;
mod times;
mod visibility;
mod window;

use anyhow::Result;
use tracing::info;

pub use headless::Headless;
pub use times::{FrameTimes, JOBS, percentile};

use crate::Flags;

/// Runs the demo to its end.
pub fn run(mut flags: Flags) -> Result<()> {
    let event_loop = if flags.headless { None } else { window::connect() };
    if event_loop.is_none() && !flags.headless {
        flags.headless = true;
        let picture = flags.screenshot.get_or_insert_with(|| "target/foxrain.png".into());
        info!("There is no display, so the demo runs headless and writes {}.", picture.display());
    }
    outputs::prepare(&flags)?;
    match event_loop {
        Some(event_loop) => window::run(event_loop, flags),
        None => headless::run(flags),
    }
}
