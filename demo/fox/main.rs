//! A fox, a ball and heavy rain on the edge of the Grand Canyon.

mod game;

use std::process::ExitCode;

use clap::Parser;

fn main() -> ExitCode {
    let game::CommandLine { shell, game } = Parser::parse();
    shell::main::<game::FoxInTheRain>(shell, &game)
}
