//! Installing the demo from a git URL, and running it away from its sources.

use std::fs;
use std::process::Command;

use serde_json::Value;

use super::Outside;
use crate::independence::LIBRARIES;
use crate::process::{Failure, at, root, run};

pub fn demo(outside: &Outside, url: &str) -> Result<(), Failure> {
    // `cargo install` takes its builds of an earlier commit for fresh, and would install that demo.
    let ours = LIBRARIES.into_iter().chain(["demo"]).flat_map(|name| ["--package", name]);
    run(outside.cargo(&["clean", "--quiet"]).args(ours).current_dir(root()))?;

    let home = outside.subfolder("installed")?;
    let mut install = outside.cargo(&["install", "--debug", "--locked", "--git", url, "demo"]);
    // Making the canyon is most of the run, and many times slower without this.
    install.args(["--config", "profile.dev.package.geo-terrain.opt-level=1"]);
    run(install.arg("--root").arg(&home))?;

    let [report, picture, cache] =
        ["report.json", "picture.png", "cache"].map(|name| home.join(name));
    let mut demo =
        Command::new(home.join("bin").join(format!("demo{}", std::env::consts::EXE_SUFFIX)));
    demo.args([
        "--offline",
        "--headless",
        "--seconds",
        "1",
        "--quality",
        "low",
        "--size",
        "320x180",
    ]);
    demo.arg("--report").arg(&report).arg("--screenshot").arg(&picture).arg("--cache").arg(cache);
    outside.run(&mut demo)?;

    if !fs::read(&picture).map_err(at(&picture))?.starts_with(b"\x89PNG") {
        return Err(format!("{} is not a PNG file", picture.display()).into());
    }
    let numbers: Value =
        serde_json::from_slice(&fs::read(&report).map_err(at(&report))?).map_err(at(&report))?;
    for key in ["/frames_drawn", "/triangles/view", "/rain/alive"] {
        match numbers.pointer(key).and_then(Value::as_u64) {
            Some(count @ 1..) => println!("{key}: {count}"),
            _ => return Err(format!("{}: {key} is missing or 0", report.display()).into()),
        }
    }
    Ok(())
}
