//! What surrounds a game on streamed terrain: flags, sources, the GPU, a window or none, the HUD,
//! pictures and the report.
//!
//! A program implements [`Game`] and calls [`main`]. Its Rust interface is not stable.

mod app;
mod canvas;
mod flags;
mod game;
mod gpu;
mod gpu_clock;
mod headless;
mod hud;
mod input;
mod outputs;
mod profile;
mod report;
mod sources;
mod times;
mod visibility;
mod window;

use std::process::ExitCode;

use anyhow::Result;
use tracing::{Level, info};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

pub use flags::{Flags, Place, Quality, numbers};
pub use game::{Game, Opening};
pub use gpu::Gpu;
pub use headless::{Headless, STEP};
pub use input::Controls;
pub use profile::Profile;
pub use times::{FrameTimes, JOBS, percentile};

/// Runs a game to its end, with its log and any error on the terminal.
pub fn main<G: Game>(flags: Flags, own_flags: &G::Flags) -> ExitCode {
    start_log::<G>();
    match run::<G>(flags, own_flags) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

/// Plain lines of the shell's and the game's own, unless the user asks to hear the libraries too.
fn start_log<G: Game>() {
    let asked: Option<Targets> =
        std::env::var("FOXRAIN_LOG").ok().and_then(|text| text.parse().ok());
    let lines = tracing_subscriber::fmt::layer()
        .with_writer(std::io::stderr)
        .with_level(asked.is_some())
        .with_target(asked.is_some())
        .without_time();
    let ours = [env!("CARGO_CRATE_NAME"), G::CRATE].map(|name| (name, Level::INFO));
    let filter = asked.unwrap_or_else(|| Targets::new().with_targets(ours));
    tracing_subscriber::registry().with(lines).with(filter).init();
}

fn run<G: Game>(mut flags: Flags, own_flags: &G::Flags) -> Result<()> {
    if !flags.headless {
        outputs::prepare(&flags)?;
        if let Some(outcome) = window::run::<G>(&flags, own_flags) {
            return outcome;
        }
        flags.headless = true;
        let picture = flags.screenshot.get_or_insert_with(|| "target/foxrain.png".into());
        info!("There is no display, so the game runs headless and writes {}.", picture.display());
    }
    outputs::prepare(&flags)?;
    headless::run::<G>(flags, own_flags)
}
