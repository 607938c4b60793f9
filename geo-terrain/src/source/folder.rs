//! What a bare `{z}/{x}/{y}.EXT` folder holds.

use super::manifest::Manifest;
use crate::Error;
use crate::tiling::MAX_ZOOM;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

const EXTENSIONS: [&str; 5] = ["png", "webp", "jpg", "jpeg", "terrain"];
/// How many columns of a zoom, and files of a column, are looked at.
const SAMPLE: usize = 64;

/// The entries whose names are numbers, with or without an extension.
fn numbered(folder: &Path) -> impl Iterator<Item = (u32, PathBuf)> + use<> {
    let paths = std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    paths.filter_map(|path| Some((path.file_stem()?.to_str()?.parse().ok()?, path)))
}

/// The least and greatest zoom among a folder's sub-folders.
pub(super) fn zooms(folder: &Path) -> Option<(u8, u8)> {
    let zooms: BTreeSet<u32> = numbered(folder)
        .filter(|(zoom, path)| *zoom <= MAX_ZOOM.into() && path.is_dir())
        .map(|z| z.0)
        .collect();
    Some((*zooms.first()? as u8, *zooms.last()? as u8))
}

/// The manifest that the folder lacks, from a sample of its files at every zoom.
pub(super) fn survey(folder: &Path) -> Result<Manifest, Error> {
    std::fs::read_dir(folder).map_err(|cause| Error::unreadable(folder.display(), cause))?;
    let files = numbered(folder)
        .flat_map(|(_, zoom)| numbered(&zoom).take(SAMPLE))
        .flat_map(|(_, column)| numbered(&column).take(SAMPLE));
    let extensions: BTreeSet<String> = files
        .filter_map(|(_, file)| Some(file.extension()?.to_str()?.to_owned()))
        .filter(|extension| EXTENSIONS.contains(&&*extension.to_ascii_lowercase()))
        .collect();
    if extensions.is_empty() {
        let cause = format!(
            "it holds no tiles.json, layer.json or {{z}}/{{x}}/{{y}}.{}",
            EXTENSIONS.join(", .")
        );
        return Err(Error::NoTiles { what: folder.display().to_string(), cause });
    }
    let template = |extension| {
        folder.join(format!("{{z}}/{{x}}/{{y}}.{extension}")).to_string_lossy().into_owned()
    };
    Ok(Manifest { tiles: extensions.iter().map(template).collect(), ..Manifest::default() })
}
