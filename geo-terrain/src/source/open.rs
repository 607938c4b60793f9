//! From what the user typed to an endpoint and its description.

use super::endpoint::{Endpoint, is_url};
use super::manifest::{Manifest, local_template, without_file_scheme};
use super::{Datum, SourceInfo, SourceOptions, folder};
use crate::Error;
use std::path::Path;

const MANIFEST_NAMES: [&str; 2] = ["tiles.json", "layer.json"];
/// A manifest is fetched while the caller waits, so a dead server is reported soon.
const MANIFEST_ATTEMPTS: u32 = 6;

pub(super) struct Opened {
    pub endpoint: Endpoint,
    pub manifest: Manifest,
    pub info: SourceInfo,
    /// Whether `info.max_zoom` is only a guess.
    pub open_ended: bool,
}

/// `place` is a template, a manifest or a folder, on disk or on a server.
pub(super) fn open(
    place: &str,
    options: &SourceOptions,
    default_max_zoom: u8,
) -> Result<Opened, Error> {
    let place = &*without_file_scheme(place);
    let mut endpoint = Endpoint::new(options)?;
    let name = endpoint.redactor.redact(place);
    endpoint.prepare(place, options)?;
    let is_template = ["{z}", "{x}", "{y}"].iter().any(|part| place.contains(part));
    let mut manifest = if is_template {
        Manifest::of(&if is_url(place) { place.into() } else { local_template(place) })
    } else {
        find_manifest(&endpoint, place, &name, options)?
    };
    manifest.validate().map_err(|fault| fault.at(&name))?;
    for template in &manifest.tiles {
        // The key may be meant for another service, so a server cannot just ask for it.
        if is_url(place) && template.contains("{key}") && !place.contains("{key}") {
            return Err(Error::invalid(
                "api_key",
                format!("{name} asks for it; put {{key}} in that URL to allow this"),
            ));
        }
        endpoint.prepare(template, options)?;
    }

    if let Some((root, _)) = manifest.tiles[0].split_once("{z}").filter(|(root, _)| !is_url(root)) {
        let folder = Path::new(if root.is_empty() { "." } else { root });
        if root.ends_with(std::path::is_separator) && !root.contains('{') {
            std::fs::read_dir(folder).map_err(|cause| Error::unreadable(root, cause))?;
        }
        if let Some((least, greatest)) = folder::zooms(folder) {
            manifest.minzoom.get_or_insert(least);
            manifest.maxzoom.get_or_insert(greatest);
        }
    }
    let listed = manifest.available.as_ref().filter(|_| manifest.metadata_availability.is_none());
    let declared = manifest
        .maxzoom
        .or(listed.and_then(|levels| u8::try_from(levels.len().checked_sub(1)?).ok()));
    let max_zoom = declared.into_iter().chain(options.max_zoom).min();

    let min_zoom = manifest.minzoom.unwrap_or(0);
    let mut info = SourceInfo::new(
        name,
        max_zoom.unwrap_or(default_max_zoom.max(min_zoom)).min(crate::tiling::MAX_ZOOM),
    );
    info.min_zoom = min_zoom;
    info.credit = manifest.credit();
    // Some manifests of quantized meshes carry the name of the format before it.
    let mislabelled = manifest.format.as_deref() == Some("heightmap-1.0");
    info.notice = mislabelled
        .then(|| "heightmap-1.0 is not supported; the tiles are read as quantized meshes".into());
    info.tiling = manifest.tiling();
    info.meshes = manifest.holds_meshes();
    info.bounds = manifest.bounds.unwrap_or(info.bounds);
    info.datum =
        options.datum.unwrap_or(if info.meshes { Datum::Ellipsoid } else { Datum::SeaLevel });
    endpoint.tms = manifest.rows_from_south();
    endpoint.templates = manifest.tiles.clone();
    Ok(Opened { endpoint, manifest, info, open_ended: max_zoom.is_none() })
}

fn find_manifest(
    endpoint: &Endpoint,
    place: &str,
    name: &str,
    options: &SourceOptions,
) -> Result<Manifest, Error> {
    let mut retry = options.retry;
    retry.attempts = retry.attempts.min(MANIFEST_ATTEMPTS);
    let read = |place: &str| {
        let manifest = retry.run(options.timeout, || {
            endpoint.read(place, &|bytes| Manifest::parse(bytes, &options.limits))
        })?;
        Ok(manifest.map(|mut manifest| {
            manifest.resolve(place);
            manifest
        }))
    };
    let first_of =
        |places: &[String]| places.iter().find_map(|place| read(place).transpose()).transpose();

    if !is_url(place) {
        let path = Path::new(place);
        if path.is_dir() {
            let found: Option<Manifest> = first_of(
                &MANIFEST_NAMES.map(|file| path.join(file).to_string_lossy().into_owned()),
            )?;
            return found.map_or_else(|| folder::survey(path), Ok);
        }
        return read(place)?
            .ok_or_else(|| Error::unreadable(name, "no such preset, file or folder"));
    }
    let (path, query) = place.split_at(place.find('?').unwrap_or(place.len()));
    let mut candidates = Vec::new();
    if !path.ends_with(".json") {
        candidates.extend(
            MANIFEST_NAMES.map(|file| format!("{}/{file}{query}", path.trim_end_matches('/'))),
        );
    }
    if !path.ends_with('/') && path.matches('/').count() > 2 {
        candidates.push(place.into());
    }
    first_of(&candidates)?.ok_or_else(|| match () {
        _ if endpoint.http.is_cut_off(place) => {
            Error::unreadable(name, "offline, and not in the cache")
        }
        _ if endpoint.was_refused(place) => Error::KeyRejected { what: name.into(), status: 403 },
        _ => Error::unreadable(
            name,
            "no TileJSON or layer.json is there; a template needs {z}, {x} and {y}",
        ),
    })
}
