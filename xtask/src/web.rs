//! The demo and the editor for the browser. The `site` package does the part that needs other crates.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::json;

use crate::process::{Failure, cargo, output, root, run};
use crate::workspace;

const TARGET: &str = "wasm32-unknown-unknown";

/// A package, and its program.
pub type Page = [&'static str; 2];
pub const DEMO: Page = ["demo", "demo"];
pub const ROVER: Page = ["demo", "rover"];
pub const EDITOR: Page = ["effect-editor", "editor"];

/// Writes these pages of the site, and returns its folder.
pub fn build(pages: &[Page], install: bool) -> Result<PathBuf, Failure> {
    ensure_target(install)?;
    // Every browser with WebGPU has SIMD. And a site that is published should not name its builder's home.
    let home = std::env::home_dir().map(|home| format!("--remap-path-prefix={}=~", home.display()));
    let flags: Vec<_> = ["-Ctarget-feature=+simd128".to_owned()].into_iter().chain(home).collect();
    // In one build, so that they share wgpu and egui.
    run(cargo(&["build", "--profile", "browser", "--target", TARGET])
        .args(pages.iter().flat_map(|&[package, program]| ["--package", package, "--bin", program]))
        .args(["--config", &format!("target.{TARGET}.rustflags={}", json!(flags))]))?;

    let metadata = workspace::metadata()?;
    let builds = Path::new(metadata["target_directory"].as_str().unwrap_or("target"));
    let folder = builds.join(if pages.contains(&ROVER) { "web-rover" } else { "web" });
    let modules = builds.join(TARGET).join("browser");
    for [_, game] in pages.iter().filter(|&page| *page != EDITOR) {
        run(site("write").args([
            &modules.join(format!("{game}.wasm")),
            &root().join("demo/shell/page/picture.jpg"),
            &folder,
        ]))?;
    }
    if pages.contains(&EDITOR) {
        run(site("write-editor").args([modules.join("editor.wasm"), folder.join("editor")]))?;
    }
    Ok(folder)
}

pub fn serve(game: Page, flags: &[OsString], install: bool) -> Result<(), Failure> {
    if flags.iter().any(|flag| flag == "--help" || flag == "-h") {
        println!(
            "The flags are those of `cargo xtask {}`, and become the page's query: see docs/web.md.",
            game[1]
        );
        return Ok(());
    }
    let folder = build(&[game], install)?;
    run(site("serve").arg(folder).args(flags.iter().filter(|flag| *flag != "--web")))
}

pub fn serve_editor(install: bool) -> Result<(), Failure> {
    run(site("serve-editor").arg(build(&[EDITOR], install)?))
}

fn site(command: &str) -> Command {
    cargo(&["run", "--quiet", "--package", "site", "--", command])
}

fn ensure_target(install: bool) -> Result<(), Failure> {
    let rustc = std::env::var_os("RUSTC").unwrap_or_else(|| "rustc".into());
    let library =
        output(Command::new(rustc).args(["--print", "target-libdir", "--target", TARGET]))?;
    let is_there = || Path::new(library.trim()).is_dir();
    if !is_there() && install {
        eprintln!("Rust's target for the browser is being added:\n  rustup target add {TARGET}");
        // It fails where there is no rustup, and this Rust may not be one of its own.
        drop(run(Command::new("rustup").args(["target", "add", TARGET])));
    }
    if is_there() {
        return Ok(());
    }
    Err(format!(
        "this Rust lacks the target {TARGET}. With rustup, add it:\n  rustup target add {TARGET}\n\
         Otherwise install it from where Rust came (Debian: libstd-rust-dev-wasm32; Fedora: \
         rust-std-static-{TARGET}; Arch: rust-wasm; conda-forge: rust-std-{TARGET})."
    )
    .into())
}
