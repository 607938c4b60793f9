//! `cargo xtask package`: the libraries and the demo, tried as a stranger gets them.

mod archive;
mod install;
mod program;
mod repository;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use program::Origin;

use crate::independence::LIBRARIES;
use crate::process::{Failure, at, cargo, root};
use crate::{driver, workspace};

pub fn run(install_driver: bool) -> Result<(), Failure> {
    let start = Instant::now();
    let url = repository::committed_url()?;
    driver::ensure(install_driver)?;
    let outside = Outside::new()?;
    if let Err(failure) = try_everything(&outside, &url) {
        eprintln!("What was tried is still in {}", outside.folder.display());
        return Err(failure);
    }
    fs::remove_dir_all(&outside.folder).map_err(at(&outside.folder))?;
    let packages = outside.target.join("package");
    println!(
        "All passed in {} s. The packages are in {}",
        start.elapsed().as_secs(),
        packages.display()
    );
    Ok(())
}

fn try_everything(outside: &Outside, url: &str) -> Result<(), Failure> {
    let metadata = workspace::metadata()?;
    // All of them first, so that a fault in the last shows before the long builds.
    let mut unpacked = Vec::new();
    for library in LIBRARIES {
        unpacked.push(archive::pack_and_unpack(outside, &metadata, library)?);
    }
    for (library, folder) in LIBRARIES.into_iter().zip(&unpacked) {
        println!("{library}, from its package:");
        archive::build_examples(outside, library, folder)?;
        let program = program::build(outside, &metadata, library, Origin::Package(folder))?;
        // A library that read a shader from its own folder would now miss it.
        fs::remove_dir_all(folder).map_err(at(folder))?;
        outside.run(&mut Command::new(program))?;

        println!("{library}, from {url}:");
        let program = program::build(outside, &metadata, library, Origin::Git(url))?;
        outside.run(&mut Command::new(program))?;
    }
    println!("demo, installed from {url}:");
    install::demo(outside, url)?;
    ["particles/bevy", "geo-terrain/bevy"].into_iter().try_for_each(test_plugin)
}

fn test_plugin(folder: &str) -> Result<(), Failure> {
    println!("{folder}:");
    // Bevy declares a newer Rust than it needs.
    let mut test = cargo(&["test", "--locked", "--ignore-rust-version", "--target-dir"]);
    crate::process::run(test.arg(root().join("target/bevy")).current_dir(root().join(folder)))
}

/// Where the trials take place.
struct Outside {
    /// Not in the checkout, whose workspace and cargo settings a stranger does not have.
    folder: PathBuf,
    /// Shared by every build and kept between runs, so that a dependency compiles once for each
    /// set of features that it is asked for.
    target: PathBuf,
}

impl Outside {
    fn new() -> Result<Self, Failure> {
        let folder = std::env::temp_dir().join(format!("foxrain-package-{}", std::process::id()));
        if folder.starts_with(root()) {
            return Err(
                format!("the temporary folder {} is in the checkout", folder.display()).into()
            );
        }
        fs::create_dir(&folder).map_err(at(&folder))?;
        let outside = Self { folder, target: root().join("target").join("outside") };
        outside.subfolder("elsewhere")?;
        Ok(outside)
    }

    fn subfolder(&self, name: impl AsRef<Path>) -> Result<PathBuf, Failure> {
        let folder = self.folder.join(name);
        fs::create_dir_all(&folder).map_err(at(&folder))?;
        Ok(folder)
    }

    /// A cargo that builds into the shared folder, in the one profile that compiles quickest.
    fn cargo(&self, arguments: &[&str]) -> Command {
        let mut command = cargo(arguments);
        command.current_dir(&self.folder).arg("--target-dir").arg(&self.target);
        for setting in ["opt-level=0", "debug=false", "incremental=false"] {
            command.arg("--config").arg(format!("profile.dev.{setting}"));
        }
        command
    }

    /// Runs a program in a folder that holds nothing of the project's.
    fn run(&self, program: &mut Command) -> Result<(), Failure> {
        crate::process::run(
            crate::process::on_its_own(program).current_dir(self.folder.join("elsewhere")),
        )
    }
}
