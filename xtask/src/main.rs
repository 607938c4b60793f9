//! The project's commands: `cargo xtask help` lists them.

mod driver;
mod fox;
mod independence;
mod package;
mod process;
mod tasks;
mod web;
mod workspace;

use std::process::ExitCode;

use process::Failure;

const USAGE: &str = "\
Usage: cargo xtask COMMAND [--no-install] [ARGUMENTS]

Commands:
  demo [FLAGS]         Build the demo in release mode and run it (`demo --help` lists the flags)
  demo --web [FLAGS]   Build the demo for the browser, serve it on loopback and open it
  rover [FLAGS]        The same for the second game, with or without --web
  editor [FILE]        Build the effect editor in release mode and run it
  editor --web         Build the editor for the browser, serve it on loopback and open it
  web                  Write the demo and the editor as a static site, to target/web
  test [ARGUMENTS]     Run every test; the arguments go to `cargo test`
  ci                   Check formatting, lints, docs and that no library depends on another
  bench [CRATE] [ARGS] Run the benchmarks of one crate or all; the arguments go to criterion
  bench peers [ARGS]   Compare the particles with bevy_hanabi (builds Bevy)
  soak DATA            Play 200 reckless runs on DATA/mather-point/terrain, and roam 50 km
  package              Package the libraries, try them and the demo from outside, and test the Bevy plugins
  assets               Write the built-in fox, demo/assets/fox.glb

demo, rover, editor, test, bench and package need a GPU driver. Where Linux has none, they install the software
one. The builds for the web add their target through rustup. --no-install prints the command instead.";

fn main() -> ExitCode {
    let mut arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let install = !arguments.iter().any(|argument| argument == "--no-install");
    arguments.retain(|argument| argument != "--no-install");
    let Some((command, rest)) = arguments.split_first() else {
        eprintln!("{USAGE}");
        return ExitCode::from(2);
    };
    let outcome = match (command.to_string_lossy().as_ref(), rest) {
        ("demo", _) if rest.iter().any(|flag| flag == "--web") => {
            web::serve(web::DEMO, rest, install)
        }
        ("rover", _) if rest.iter().any(|flag| flag == "--web") => {
            web::serve(web::ROVER, rest, install)
        }
        ("web", []) => web::build(&[web::DEMO, web::EDITOR], install).map(drop),
        ("editor", [flag]) if flag == "--web" => web::serve_editor(install),
        ("editor", _) if rest.iter().any(|flag| flag == "--web") => {
            Err("`editor --web` takes no file: drop one on the page".to_owned().into())
        }
        ("editor", _) => tasks::run_program(web::EDITOR, rest, install),
        ("demo", _) => tasks::run_program(web::DEMO, rest, install),
        ("rover", _) => tasks::run_program(web::ROVER, rest, install),
        ("test", _) => tasks::test(rest, install),
        ("bench", _) => tasks::bench(rest, install),
        ("soak", [data]) => tasks::soak(data),
        ("soak", _) => Err("`soak` takes one argument, the test data's folder".to_owned().into()),
        ("ci", []) => tasks::ci(),
        ("package", []) => package::run(install),
        ("assets", []) => tasks::assets(),
        ("help" | "--help" | "-h", _) => {
            println!("{USAGE}");
            Ok(())
        }
        (name @ ("ci" | "web" | "package" | "assets"), _) => {
            Err(format!("`{name}` takes no arguments").into())
        }
        (name, _) => Err(format!("there is no command `{name}`\n\n{USAGE}").into()),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(Failure::Reported(code)) => ExitCode::from(code),
        Err(Failure::Message(message)) => {
            eprintln!("error: {message}");
            ExitCode::FAILURE
        }
    }
}
