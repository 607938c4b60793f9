//! Making a library's package, and checking what is in it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

use super::Outside;
use crate::process::{Failure, at, cargo, refuse, root, run};
use crate::workspace;

const LICENCES: [&str; 2] = ["LICENSE-APACHE", "LICENSE-MIT"];

/// Gives the folder into which the package was unpacked.
pub fn pack_and_unpack(
    outside: &Outside,
    metadata: &Value,
    library: &str,
) -> Result<PathBuf, Failure> {
    // The programs do more than cargo's own verification, which would compile everything again.
    let mut pack = cargo(&["package", "--quiet", "--no-verify", "--locked", "--package", library]);
    run(pack.arg("--target-dir").arg(&outside.target).current_dir(root()))?;
    let version = workspace::package(metadata, library).and_then(|it| it["version"].as_str());
    let name = format!("{library}-{}", version.ok_or(format!("{library} has no version"))?);
    let path = outside.target.join("package").join(format!("{name}.crate"));
    let archive = fs::File::open(&path).map_err(at(&path))?;
    println!("{name}.crate: {} kB", archive.metadata().map_err(at(&path))?.len() / 1000);

    // Windows and macOS have tar too. Without -m the files keep the package's one fixed date, and
    // cargo could take an earlier build of them for fresh.
    let packages = outside.subfolder("packages")?;
    run(Command::new("tar").args(["-xzmf", "-"]).stdin(archive).current_dir(&packages))?;
    let folder = packages.join(name);
    refuse(faults(&folder).iter().map(|fault| format!("{library}'s package: {fault}")).collect())?;
    Ok(folder)
}

/// Builds the examples in an unpacked package, which must have one.
pub fn build_examples(outside: &Outside, library: &str, folder: &Path) -> Result<(), Failure> {
    // Cargo lists every target that it packed in the manifest that it writes.
    let manifest = folder.join("Cargo.toml");
    if !fs::read_to_string(&manifest).map_err(at(&manifest))?.contains("[[example]]") {
        return Err(format!("{library}'s package has no example").into());
    }
    run(outside.cargo(&["build", "--examples"]).current_dir(folder))
}

/// What a stranger who has only this folder would miss.
fn faults(folder: &Path) -> Vec<String> {
    let read = |folder: &Path, name| fs::read_to_string(folder.join(name)).ok();
    let wrong = |name: &&'static str| {
        read(folder, *name).is_none_or(|text| Some(text) != read(root(), name))
    };
    let mut faults: Vec<_> = LICENCES
        .into_iter()
        .filter(wrong)
        .map(|name| format!("{name} is not a copy of the project's"))
        .collect();
    let Some(readme) = read(folder, "README.md") else {
        faults.push("there is no README.md".to_owned());
        return faults;
    };
    let broken =
        |link: &&str| link.starts_with(['/']) || link.contains("..") || !folder.join(link).exists();
    faults.extend(
        local_links(&readme)
            .filter(broken)
            .map(|link| format!("README.md links to {link}, which is not in it")),
    );
    faults
}

/// The files that a Markdown page links to or shows.
fn local_links(page: &str) -> impl Iterator<Item = &str> {
    let prose = page.split("```").step_by(2);
    let targets = prose.flat_map(|text| text.split("](").skip(1));
    let files = targets.filter_map(|target| target.split([')', '#', ' ']).next());
    files.filter(|file| !file.is_empty() && !file.contains("://"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::independence::LIBRARIES;

    #[test]
    fn only_links_to_files_count() {
        let page = "![a](a.jpg) [b](../b.md#c) [d](#d) [e](https://e.example)\n```\nf[0](g)\n```\n[h](h \"H\")";
        assert_eq!(local_links(page).collect::<Vec<_>>(), ["a.jpg", "../b.md", "h"]);
    }

    #[test]
    fn every_library_has_the_licences_and_a_readme_that_stands_alone() {
        for library in LIBRARIES {
            assert_eq!(faults(&root().join(library)), [""; 0], "{library}");
        }
    }

    #[test]
    fn a_changed_or_missing_licence_and_a_link_that_leads_nowhere_are_faults() {
        let folder = std::env::temp_dir().join(format!("foxrain-archive-{}", std::process::id()));
        fs::create_dir(&folder).unwrap();
        fs::write(folder.join("LICENSE-MIT"), "All rights reserved").unwrap();
        fs::write(folder.join("README.md"), "[a](LICENSE-MIT) [b](..) ![c](c.jpg)").unwrap();
        let found = faults(&folder);
        fs::remove_dir_all(&folder).unwrap();
        let expected = ["LICENSE-APACHE is not", "LICENSE-MIT is not", "to ..,", "to c.jpg,"];
        assert_eq!(found.len(), expected.len(), "{found:?}");
        assert!(
            found.iter().zip(expected).all(|(fault, words)| fault.contains(words)),
            "{found:?}"
        );
    }
}
