//! The demo's entry point.

use std::process::ExitCode;

use clap::Parser;
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

fn main() -> ExitCode {
    let flags = demo::Flags::parse();
    // Plain lines of our own, unless the user asks to hear the libraries too.
    let asked: Option<Targets> =
        std::env::var("FOXRAIN_LOG").ok().and_then(|text| text.parse().ok());
    let lines = tracing_subscriber::fmt::layer()
        .with_writer(std::io::stderr)
        .with_level(asked.is_some())
        .with_target(asked.is_some())
        .without_time();
    let filter = asked.unwrap_or_else(|| Targets::new().with_target("demo", Level::INFO));
    tracing_subscriber::registry().with(lines).with(filter).init();
    match demo::run(flags) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
