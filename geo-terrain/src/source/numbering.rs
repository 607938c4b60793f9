//! How a folder's tiles are numbered, from the notes that tile cutters leave beside them and from the files themselves.

use super::endpoint::Endpoint;
use super::folder::Sample;
use super::json::{self, Fields};
use super::manifest::{self, Bounds, Manifest, WHAT};
use super::tilejson::are_degrees;
use super::{local, tile_map};
use crate::Error;
use crate::net::Body;
use std::future::ready;
use std::path::Path;

/// What mb-util and MapTiler write.
const METADATA_NAME: &str = "metadata.json";

/// Completes the manifest of a bare folder, or of a template that starts with one.
pub(super) async fn read_notes(
    endpoint: &Endpoint,
    folder: &Path,
    manifest: &mut Manifest,
) -> Result<(), Error> {
    let find = |name| local::find(folder, name).map(|path| path.to_string_lossy().into_owned());
    if let Some(path) = find(tile_map::FILE_NAME)
        && let Some(noted) = endpoint.read_local_manifest(&path).await?
    {
        (manifest.geographic, manifest.rows_from_south) = (noted.geographic, true);
        (manifest.zoom_offset, manifest.tile_map) = (noted.zoom_offset, noted.tile_map);
    } else if let Some(path) = find(METADATA_NAME).filter(|_| !manifest.meshes) {
        // It has no specification, so one that cannot be read may be anything else.
        let parse = |bytes: Body| ready(Ok(Fields::parse(&manifest::text(&bytes)).ok()));
        if let Some(mut fields) = endpoint.read_file(&path, &parse).await?.flatten() {
            manifest.rows_from_south =
                fields.read("scheme", json::name).is_some_and(|s| s == "tms");
            let bounds = fields.read("bounds", json::numeric).filter(are_degrees);
            if let Some((bounds, sample)) = bounds.zip(Sample::of(folder)) {
                check_rows(&sample, bounds, manifest);
            }
        }
    }
    Ok(())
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
