//! What `cargo xtask web`, `demo --web` and `editor --web` do once the WebAssembly has been built.

mod link;
mod pyramid;
mod serve;
mod write;

use std::path::Path;
use std::process::ExitCode;

use anyhow::anyhow;

fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let outcome = match arguments.as_slice() {
        [command, module, picture, folder] if command == "write" => {
            write::site(Path::new(module), Path::new(picture), Path::new(folder))
        }
        [command, module, folder] if command == "write-editor" => {
            write::editor(Path::new(module), Path::new(folder))
        }
        [command, folder, flags @ ..] if command == "serve" => {
            serve::run(Path::new(folder), "", flags)
        }
        [command, folder] if command == "serve-editor" => {
            serve::run(Path::new(folder), "editor/", &[])
        }
        _ => Err(anyhow!(
            "expected `write MODULE PICTURE FOLDER`, `write-editor MODULE FOLDER`, `serve FOLDER [FLAGS]` or `serve-editor FOLDER`"
        )),
    };
    outcome.map_or_else(
        |error| {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}
