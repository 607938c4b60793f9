//! How a folder's tiles are numbered, from the notes that tile cutters leave beside them and from the files themselves.

use super::endpoint::Endpoint;
use super::folder::Sample;
use super::json::{self, Fields};
use super::manifest::{self, Bounds, Manifest, WHAT};
use super::tilejson::are_degrees;
use super::{local, tile_map, viewer};
use crate::Error;
use crate::net::Body;
use std::future::ready;
use std::path::Path;

/// What mb-util and MapTiler write.
const METADATA_NAME: &str = "metadata.json";

/// Completes the manifest of a bare folder, or of a template that starts with one. Returns whether a note told the row order.
pub(super) async fn read_notes(
    endpoint: &Endpoint,
    folder: &Path,
    manifest: &mut Manifest,
) -> Result<bool, Error> {
    let find = |name| local::find(folder, name).map(|path| path.to_string_lossy().into_owned());
    if let Some(path) = find(tile_map::FILE_NAME)
        && let Some(noted) = endpoint.read_local_manifest(&path).await?
    {
        adopt(manifest, noted);
        return Ok(true);
    }
    if manifest.meshes {
        return Ok(true);
    }
    for name in viewer::FILE_NAMES {
        let parse = |bytes: Body| ready(viewer::parse(&manifest::text(&bytes)));
        if let Some(path) = find(name)
            && let Some(noted) = endpoint.read_file(&path, &parse).await?.flatten()
        {
            adopt(manifest, noted);
            return Ok(true);
        }
    }
    let Some(path) = find(METADATA_NAME) else { return Ok(false) };
    // It has no specification, so one that cannot be read may be anything else.
    let parse = |bytes: Body| ready(Ok(Fields::parse(&manifest::text(&bytes)).ok()));
    let Some(mut fields) = endpoint.read_file(&path, &parse).await?.flatten() else {
        return Ok(false);
    };
    let scheme = fields.read("scheme", json::name);
    manifest.rows_from_south = scheme.as_deref() == Some("tms");
    let bounds = fields.read("bounds", json::numeric).filter(are_degrees);
    if let Some((bounds, sample)) = bounds.zip(Sample::of(folder)) {
        check_rows(&sample, bounds, manifest);
    }
    Ok(scheme.is_some() || manifest.rows_from_south)
}

/// Takes the numbering from a note. The files themselves tell the rest.
fn adopt(manifest: &mut Manifest, noted: Manifest) {
    (manifest.geographic, manifest.zoom_offset) = (noted.geographic, noted.zoom_offset);
    (manifest.rows_from_south, manifest.tile_map) = (noted.rows_from_south, noted.tile_map);
    manifest.rows_from_above_pole = noted.rows_from_above_pole;
}

/// Settles what a TMS document leaves open. `folder` is where the tiles are, if that is on disk.
pub(super) fn settle(manifest: &mut Manifest, folder: Option<&Path>) -> Result<(), Error> {
    let Some(tile_map) = manifest.tile_map else { return Ok(()) };
    if folder.is_some() {
        // A second run of the cutter into one folder lists only its own zooms.
        (manifest.minzoom, manifest.maxzoom) = (None, None);
    }
    let evidence = tile_map.bounds.zip(folder.and_then(Sample::of));
    if let Some((bounds, sample)) = &evidence {
        if tile_map.roots_unknown {
            // One root tile puts the two of our zoom 0 at level 1.
            let misfit =
                |zoom_offset| sample.misfit(*bounds, &Manifest { zoom_offset, ..manifest.clone() });
            manifest.zoom_offset = (misfit(1) < misfit(0)).into();
        }
        check_rows(sample, *bounds, manifest);
    }
    let fits = evidence.is_some_and(|(bounds, sample)| sample.touches(bounds, manifest));
    if tile_map.roots_unknown && !fits {
        let cause = "it does not tell whether its geodetic profile has one root tile or two; open \
                     a copy on disk with true bounds, or cut the tiles with `gdal2tiles -p mercator`";
        return Err(Error::unreadable(WHAT, cause));
    }
    Ok(())
}

/// Notes outlive a change of row order. They are overruled if only the other order puts the files within their bounds.
fn check_rows(sample: &Sample, bounds: Bounds, manifest: &mut Manifest) {
    let flipped = Manifest { rows_from_south: !manifest.rows_from_south, ..manifest.clone() };
    if !sample.touches(bounds, manifest) && sample.touches(bounds, &flipped) {
        *manifest = flipped;
    }
}
