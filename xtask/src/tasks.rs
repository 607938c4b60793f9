//! What each command does.

use std::ffi::{OsStr, OsString};

use crate::independence::{self, LIBRARIES};
use crate::process::{Failure, cargo, root, run};
use crate::{driver, fox};

/// The features that no package of the workspace turns on.
const CODECS: &str =
    "--features=render-deferred/draco,render-deferred/ktx2,render-deferred/meshopt";

pub fn run_program(
    [package, program]: [&str; 2],
    flags: &[OsString],
    install: bool,
) -> Result<(), Failure> {
    if !flags.iter().any(|flag| flag == "--help" || flag == "-h") {
        driver::ensure(install)?;
    }
    run(cargo(&["run", "--release", "--package", package, "--bin", program, "--"]).args(flags))
}

pub fn test(arguments: &[OsString], install: bool) -> Result<(), Failure> {
    driver::ensure(install)?;
    let names_package = arguments
        .iter()
        .map(|word| word.to_string_lossy())
        .take_while(|word| word != "--")
        .any(|word| word.starts_with("-p") || word.starts_with("--package"));
    run(cargo(&["test"])
        .args(["--workspace", CODECS].iter().filter(|_| !names_package))
        .args(arguments))
}

pub fn bench(arguments: &[OsString], install: bool) -> Result<(), Failure> {
    driver::ensure(install)?;
    match arguments.split_first().map(|(first, rest)| (first.to_string_lossy(), rest)) {
        Some((name, rest)) if name == "peers" => {
            let manifest = root().join("benches/peers/Cargo.toml");
            // Bevy declares a newer Rust than it needs.
            run(cargo(&["run", "--release", "--ignore-rust-version", "--manifest-path"])
                .arg(manifest)
                .arg("--")
                .args(rest))
        }
        Some((name, rest)) if name == "benches" || LIBRARIES.contains(&name.as_ref()) => {
            run(cargo(&["bench", "--package", &name, "--bench", "*", "--"]).args(rest))
        }
        _ => run(cargo(&["bench", "--workspace", "--bench", "*", "--"]).args(arguments)),
    }
}

pub fn soak(data: &OsStr) -> Result<(), Failure> {
    let data =
        std::fs::canonicalize(data).map_err(|error| format!("{}: {error}", data.display()))?;
    // One test at a time, because the roam watches the size of its process.
    run(cargo(&["test", "--release", "--package", "demo", "--test", "demo", "soak::", "--"])
        .args(["--ignored", "--nocapture", "--test-threads=1"])
        .env("FOXRAIN_SOAK", "long")
        .env("FOXRAIN_TEST_DATA", data))
}

pub fn ci() -> Result<(), Failure> {
    run(&mut cargo(&["fmt", "--all", "--check"]))?;
    independence::check()?;
    run(&mut cargo(&[
        "clippy",
        "--workspace",
        CODECS,
        "--all-targets",
        "--locked",
        "--",
        "-Dwarnings",
    ]))?;
    // As `cargo bench -p` builds it: in the whole workspace, another package's features can hide a lack.
    for library in LIBRARIES {
        run(&mut cargo(&["check", "--all-targets", "--locked", "--package", library]))?;
    }
    run(cargo(&["doc", "--workspace", "--no-deps"]).env("RUSTDOCFLAGS", "-Dwarnings"))
}

pub fn assets() -> Result<(), Failure> {
    let path = root().join(fox::PATH);
    std::fs::write(&path, fox::glb())
        .map_err(|error| format!("cannot write {}: {error}", path.display()))?;
    println!("wrote {}", fox::PATH);
    Ok(())
}
