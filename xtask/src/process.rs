//! Running other programs, and how that fails.

use std::fmt::Display;
use std::path::Path;
use std::process::Command;

/// Why a command of ours ends badly.
#[derive(Debug)]
pub enum Failure {
    /// A child has already said what went wrong; this is its exit code.
    Reported(u8),
    /// Nobody has said it yet.
    Message(String),
}

impl From<String> for Failure {
    fn from(message: String) -> Self {
        Self::Message(message)
    }
}

/// For `map_err`: an error about a file, with its path.
pub fn at<E: Display>(path: &Path) -> impl FnOnce(E) -> Failure {
    move |error| format!("{}: {error}", path.display()).into()
}

/// Fails with a line for each fault, if there is any.
pub fn refuse(faults: Vec<String>) -> Result<(), Failure> {
    if faults.is_empty() { Ok(()) } else { Err(faults.join("\n").into()) }
}

/// The workspace's top folder.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask lies inside the workspace")
}

/// The cargo that started us. It runs in the caller's folder, so relative paths in flags hold.
pub fn cargo(arguments: &[&str]) -> Command {
    let mut command = Command::new(std::env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    on_its_own(command.args(arguments));
    command
}

/// Gives `command` the environment that it would have if the user had started it.
pub fn on_its_own(command: &mut Command) -> &mut Command {
    // `cargo run` describes xtask's own package in these. Build scripts that watch them would
    // otherwise run again whenever the user switches between `cargo xtask` and plain cargo.
    for (name, _) in std::env::vars_os() {
        let text = name.to_string_lossy();
        if text.starts_with("CARGO_PKG_") || text.starts_with("CARGO_MANIFEST_") {
            command.env_remove(&name);
        }
    }
    // Without this variable, Mesa's search for a Wayland display prints a harmless "error".
    if cfg!(target_os = "linux") && std::env::var_os("XDG_RUNTIME_DIR").is_none() {
        command.env("XDG_RUNTIME_DIR", std::env::temp_dir());
    }
    command
}

/// Runs `command` on our terminal and waits for it.
pub fn run(command: &mut Command) -> Result<(), Failure> {
    let program = command.get_program().display().to_string();
    let status = command.status().map_err(|error| format!("cannot run {program}: {error}"))?;
    match status.code() {
        Some(0) => Ok(()),
        Some(code) => Err(Failure::Reported(u8::try_from(code).unwrap_or(1))),
        None => Err(format!("{program} was stopped ({status})").into()),
    }
}

/// Runs `command` and gives what it printed.
pub fn output(command: &mut Command) -> Result<String, Failure> {
    let program = command.get_program().display().to_string();
    let output = command.output().map_err(|error| format!("cannot run {program}: {error}"))?;
    if !output.status.success() {
        let cause = String::from_utf8_lossy(output.stderr.trim_ascii());
        return Err(format!("{program} failed: {cause}").into());
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
