//! A program of its own: a command line, files, and a window or none.

mod device;
mod headless;
mod outputs;
mod pictures;
mod visibility;
mod window;

use std::process::ExitCode;

use anyhow::Result;
use geo_terrain::SourceOptions;
use tracing::info;

pub use headless::Headless;

use crate::{Flags, Game, log, place};

/// Runs a game to its end, with its log and any error on the terminal. `split` takes the command line apart.
pub fn main<G: Game, Line: clap::Parser>(split: fn(Line) -> (Flags, G::Flags)) -> ExitCode {
    let (flags, own_flags) = split(Line::parse_from(place::rejoin(std::env::args_os())));
    let asked = std::env::var("FOXRAIN_LOG").ok().and_then(|text| text.parse().ok());
    log::start::<G>(asked, std::io::stderr);
    match run::<G>(flags, &own_flags) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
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
    headless::run::<G>(flags, own_flags)
}

/// The user's cache and key.
fn source_options(flags: &Flags) -> SourceOptions {
    // geo-terrain's own TLS needs a recent processor, and `ring` runs on any. It is no fault if
    // a provider is installed already.
    #[allow(deprecated, reason = "it lacks post-quantum key exchange, which tiles can do without")]
    let provider = rustls::crypto::ring::default_provider();
    _ = provider.install_default();
    let default = directories::ProjectDirs::from("", "", "foxrain");
    let mut options = SourceOptions::default();
    options.cache_dir = flags.cache.clone().or(default.map(|dirs| dirs.cache_dir().to_owned()));
    options.api_key = std::env::var("ARCGIS_API_KEY").ok().filter(|key| !key.is_empty());
    options
}
