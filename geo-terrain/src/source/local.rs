//! Paths on disk. One that does not exist may be a mistyped URL, key and all, so little of it is shown.

use crate::Error;
use std::path::{Path, PathBuf, is_separator};

/// A tile's extent, for WMS, under MapLibre's name.
pub(super) const BBOX: &str = "{bbox-epsg-3857}";
const TILE_PLACEHOLDERS: [&str; 5] = ["{z}", "{x}", "{y}", "{-y}", BBOX];

/// Where a template's first `{z}`, `{x}` or `{y}` is, if it has one.
pub(super) fn first_placeholder(template: &str) -> Option<usize> {
    TILE_PLACEHOLDERS.iter().filter_map(|placeholder| template.find(placeholder)).min()
}

/// The path that a `file://` URL names, with its escapes undone and its drive letter in place. Anything else stays as it is.
pub(super) fn without_file_scheme(place: &str) -> String {
    let Some(rest) = place.strip_prefix("file://") else { return place.into() };
    #[cfg(not(target_family = "wasm"))]
    if let Some(path) = url::Url::parse(place).ok().and_then(|url| url.to_file_path().ok()) {
        return path.to_string_lossy().into_owned();
    }
    rest.into()
}

/// A template on disk as a path, whichever system it was written for.
pub(super) fn template(template: &str) -> String {
    let path = without_file_scheme(template);
    if cfg!(windows) { path } else { path.replace('\\', "/") }
}

/// What a manifest on disk means by a reference.
pub(super) fn resolve(manifest: &str, reference: &str) -> String {
    let file = template(reference.split('?').next().unwrap_or_default());
    Path::new(manifest).with_file_name(file).to_string_lossy().into_owned()
}

/// A path that exists, or a template in a folder that does, without anything like a query.
pub(super) fn shown(path: &str) -> &str {
    // Windows' verbatim paths start with `\\?\`.
    let query = path.match_indices('?').map(|(at, _)| at).find(|&at| &path[..at] != r"\\");
    &path[..query.unwrap_or(path.len())]
}

/// The folder that all of a template's tiles are under.
pub(super) fn root(template: &str) -> Result<&Path, Error> {
    let fixed = &template[..first_placeholder(template).unwrap_or(template.len())];
    let (root, name) = fixed.split_at(fixed.rfind(is_separator).map_or(0, |at| at + 1));
    let folder = Path::new(if root.is_empty() { "." } else { root });
    if !folder.exists() || root.is_empty() && name.contains([':', '@', '?', '#']) {
        return Err(missing(fixed));
    }
    std::fs::read_dir(folder).map_err(|cause| Error::unreadable(shown(root), cause))?;
    Ok(folder)
}

/// Names the path as far as it exists, and the first name that does not.
pub(super) fn missing(path: &str) -> Error {
    let ends = path.match_indices(is_separator).map(|(at, _)| at + 1);
    let start = ends.take_while(|&end| Path::new(&path[..end]).exists()).last().unwrap_or(0);
    let (existing, rest) = path.split_at(start);
    let name = rest.split(['/', '\\', '?', '#', '&', '=', ';']).next().unwrap_or_default();
    let cause = "no such preset, file or folder";
    if name.contains(':') || rest.contains('@') {
        let what = if existing.trim_matches('/').is_empty() {
            "the source".into()
        } else {
            format!("{existing}...")
        };
        return Error::unreadable(
            what,
            format!("{cause}, and a URL starts with http:// or https://"),
        );
    }
    let more = if rest[name.len()..].trim_matches(is_separator).is_empty() { "" } else { "/..." };
    let hint = if start == 0 && !more.is_empty() {
        ", and a URL starts with http:// or https://"
    } else {
        ""
    };
    Error::unreadable(format!("{existing}{name}{more}"), format!("{cause}{hint}"))
}

/// The file of this name in a folder, in whichever letter case.
pub(super) fn find(folder: &Path, name: &str) -> Option<PathBuf> {
    let any_case = || {
        let entries = std::fs::read_dir(folder).ok()?.flatten();
        entries
            .filter(|entry| entry.file_name().eq_ignore_ascii_case(name))
            .map(|entry| entry.path())
            .min()
    };
    Some(folder.join(name)).filter(|path| path.exists()).or_else(any_case)
}

/// Whether the names in a template's [`root`] are zooms.
pub(super) fn starts_with_zooms(template: &str) -> bool {
    let (fixed, rest) = template.split_at(first_placeholder(template).unwrap_or(0));
    rest.starts_with("{z}") && (fixed.is_empty() || fixed.ends_with(is_separator))
}
