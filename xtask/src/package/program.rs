//! Building one of `xtask/programs` as a project of its own, with one library.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::Outside;
use crate::independence::{self, WITHOUT_GPU};
use crate::process::{Failure, at, refuse, root, run};
use crate::workspace;

/// Where a program gets its library.
pub enum Origin<'a> {
    Package(&'a Path),
    Git(&'a str),
}

/// Gives the executable. It fails if the library brings a crate that it promises not to.
pub fn build(
    outside: &Outside,
    metadata: &Value,
    library: &str,
    origin: Origin,
) -> Result<PathBuf, Failure> {
    // A JSON string is a TOML string too, so this escapes the backslashes of a Windows path.
    let (name, source) = match origin {
        Origin::Package(folder) => {
            ("package", format!("path = {}", json!(folder.to_string_lossy())))
        }
        Origin::Git(url) => ("git", format!("git = {}", json!(url))),
    };
    let name = format!("{library}-from-{name}");
    let mut manifest = format!(
        "[package]\nname = \"{name}\"\nedition = \"2024\"\n\n[workspace]\n\n\
         [dependencies]\n{library} = {{ {source} }}\n"
    );
    let programs = root().join("xtask/programs/src");
    let mut files = vec![
        (programs.join(library.replace('-', "_") + ".rs"), "src/main.rs"),
        // The versions that the project tests. Cargo drops the entries that are not needed.
        (root().join("Cargo.lock"), "Cargo.lock"),
    ];
    if !WITHOUT_GPU.contains(&library) {
        manifest += &gpu_dependencies(metadata);
        files.push((programs.join("gpu.rs"), "src/gpu.rs"));
    }

    let project = outside.subfolder(&name)?;
    outside.subfolder(project.join("src"))?;
    fs::write(project.join("Cargo.toml"), manifest).map_err(at(&project))?;
    for (from, to) in files {
        fs::copy(&from, project.join(to)).map_err(at(&from))?;
    }
    run(outside.cargo(&["build"]).current_dir(&project))?;

    let lock = project.join("Cargo.lock");
    refuse(faults(library, &fs::read_to_string(&lock).map_err(at(&lock))?))?;
    Ok(outside.target.join("debug").join(name + std::env::consts::EXE_SUFFIX))
}

/// What `gpu.rs` needs: the programs' dependencies that are not of this workspace, as TOML.
fn gpu_dependencies(metadata: &Value) -> String {
    let foreign = workspace::dependencies(metadata, "programs").filter(|it| it["path"].is_null());
    let line = |it: &Value| {
        let [name, version, defaults, features] =
            ["name", "req", "uses_default_features", "features"].map(|key| &it[key]);
        format!(
            "{name} = {{ version = {version}, default-features = {defaults}, features = {features} }}\n"
        )
    };
    foreign.map(line).collect()
}

/// A lock file lists all that a program needs on any platform, however indirectly.
fn faults(library: &str, lock: &str) -> Vec<String> {
    let names = lock.lines().filter_map(|line| line.strip_prefix("name = "));
    names.filter_map(|name| independence::unwelcome(library, name.trim_matches('"'))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_whole_workspaces_lock_file_has_everything_that_a_library_must_not_bring() {
        let lock = fs::read_to_string(root().join("Cargo.lock")).unwrap();
        let brings = |library, name| {
            faults(library, &lock).contains(&format!("{library} brings {name} to its users"))
        };
        for name in ["wgpu", "wgpu-types", "winit", "egui", "particles"] {
            assert!(brings("physics-bridge", name), "{name}");
        }
        assert!(
            brings("decals", "winit") && !brings("decals", "wgpu") && !brings("decals", "decals")
        );
    }
}
