//! A folder that any file host can serve.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write;
use std::num::NonZeroU64;
use std::path::Path;

use anyhow::{Context, Result};
use flate2::Compression;
use flate2::write::GzEncoder;
use wasm_bindgen_cli_support::Bindgen;

const PAGE: &str = include_str!("../../../demo/shell/page/index.html");
const SCRIPTS: [(&str, &str); 3] = [
    ("page.js", include_str!("../../../demo/shell/page/page.js")),
    ("start.js", include_str!("../../../demo/shell/page/start.js")),
    ("worker.js", include_str!("../../../demo/shell/page/worker.js")),
];
const EDITOR_PAGE: &str = include_str!("../../../particles/editor/page/index.html");
const EDITOR_SCRIPT: &str = include_str!("../../../particles/editor/page/start.js");
/// All but the page goes in a folder named by this and its content, so that no cache can mix two builds.
const BUILD: &str = "build-";

/// Replaces an earlier build in `folder`, and leaves whatever else is there, such as tiles.
pub fn site(module: &Path, picture: &Path, folder: &Path) -> Result<()> {
    let (module, script) = bind(module)?;
    // This takes some 20 s, and saves a twenty-fifth of a download that has a limit.
    let (mut packed, options) =
        (Vec::new(), zopfli::Options { iteration_count: NonZeroU64::MIN, ..Default::default() });
    zopfli::compress(options, zopfli::Format::Gzip, &*module, &mut packed)?;
    let picture =
        fs::read(picture).with_context(|| format!("cannot read {}", picture.display()))?;
    let mut files =
        vec![("game.bin", &*packed), ("game.js", script.as_bytes()), ("picture.jpg", &picture)];
    files.extend(SCRIPTS.map(|(name, script)| (name, script.as_bytes())));
    publish(folder, &PAGE.replace("{{bytes}}", &packed.len().to_string()), &files)
}

/// As [`site`], for the effect editor.
pub fn editor(module: &Path, folder: &Path) -> Result<()> {
    let ((module, script), mut packed) =
        (bind(module)?, GzEncoder::new(Vec::new(), Compression::best()));
    packed.write_all(&module)?;
    publish(
        folder,
        EDITOR_PAGE,
        &[
            ("editor.bin", &packed.finish()?),
            ("editor.js", script.as_bytes()),
            ("start.js", EDITOR_SCRIPT.as_bytes()),
        ],
    )
}

/// The module, and the script that starts it. The page inflates the module, since not every host compresses.
/// A name in .gz would make some inflate it first.
fn bind(module: &Path) -> Result<(Vec<u8>, String)> {
    let mut bindgen = Bindgen::new();
    bindgen.input_path(module).web(true)?.remove_name_section(true).remove_producers_section(true);
    let mut bound = bindgen.omit_default_module_path(true).generate_output()?;
    Ok((bound.wasm_mut().emit_wasm(), bound.js().to_owned()))
}

fn publish(folder: &Path, page: &str, files: &[(&str, &[u8])]) -> Result<()> {
    let mut hasher = DefaultHasher::new();
    files.hash(&mut hasher);
    let build = format!("{BUILD}{:08x}", hasher.finish() as u32);
    let page = page.replace("{{build}}", &build);
    store(folder, &build, files, &page)
        .with_context(|| format!("cannot write {}", folder.display()))?;
    let bytes = page.len() + files.iter().map(|(_, content)| content.len()).sum::<usize>();
    println!("Wrote {}: a download of {:.2} MB.", folder.display(), bytes as f64 / 1e6);
    Ok(())
}

/// The first of the `files` tells an earlier build from any other folder.
fn store(folder: &Path, build: &str, files: &[(&str, &[u8])], page: &str) -> std::io::Result<()> {
    fs::create_dir_all(folder.join(build))?;
    for (name, content) in files {
        fs::write(folder.join(build).join(name), content)?;
    }
    fs::write(folder.join("index.html"), page)?;
    for entry in fs::read_dir(folder)? {
        let (name, path) = entry.map(|entry| (entry.file_name(), entry.path()))?;
        if name != build
            && name.to_string_lossy().starts_with(BUILD)
            && path.join(files[0].0).is_file()
        {
            fs::remove_dir_all(path)?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_build_replaces_the_last_and_nothing_else() {
        let folder = tempfile::tempdir().unwrap();
        let path = |name: &str| folder.path().join(name);
        fs::create_dir(path("build-notes")).unwrap();
        for build in ["build-1", "build-2", "build-2"] {
            store(folder.path(), build, &[("game.bin", b"game")], build).unwrap();
        }
        assert!(!path("build-1").exists() && path("build-notes").exists());
        assert_eq!(fs::read(path("build-2/game.bin")).unwrap(), b"game");
        assert_eq!(fs::read(path("index.html")).unwrap(), b"build-2");
    }
}
