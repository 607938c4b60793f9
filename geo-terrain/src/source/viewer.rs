//! The web pages that gdal2tiles leaves beside its tiles. GDAL 3.13 writes no other note of how they are numbered.

use super::manifest::{Manifest, WHAT};
use super::tile_map;
use crate::Error;
use crate::geodesy::EQUATORIAL_RADIUS;
use std::f64::consts::PI;

/// The first is written for every profile, and the second only for Mercator.
pub(super) const FILE_NAMES: [&str; 2] = ["openlayers.html", "leaflet.html"];

/// The numbers in the first list that follows `start`.
fn numbers_after(script: &str, start: &str) -> Option<Vec<f64>> {
    let list = script.split_once(start)?.1.split_once(']')?.0;
    list.split(',').map(|number| number.parse().ok()).collect()
}

fn is_all_mercator(extent: &[f64]) -> bool {
    extent.len() == 4 && extent.iter().all(|side| (side.abs() - PI * EQUATORIAL_RADIUS).abs() < 1.0)
}

/// `None` if the page shows no tiles of its own folder.
pub(super) fn parse(page: &str) -> Result<Option<Manifest>, Error> {
    let script: String = page.split_whitespace().collect::<String>().replace('"', "'");
    let Some((before, after)) = script.split_once("'./{z}/{x}/") else { return Ok(None) };
    let file = after.split_once('\'').and_then(|(file, _)| file.split_once('.'));
    let Some((row @ ("{y}" | "{-y}"), extension)) =
        file.filter(|file| tile_map::is_extension(file.1))
    else {
        return Ok(None);
    };
    let layer = after.split_once(';').map_or(after, |(statement, _)| statement);
    let mut manifest = Manifest::of(vec![format!("{{z}}/{{x}}/{{y}}.{extension}")]);
    manifest.rows_from_south = row == "{-y}"
        || ["tms:1", "tms:true", "-1-tileCoord[2]"].iter().any(|sign| layer.contains(sign));

    let zoom = |name| -> Option<u8> {
        let (_, rest) = layer.split_once(name).or_else(|| before.rsplit_once(name))?;
        rest.split([',', '}']).next()?.parse().ok()
    };
    // Mercator needs no grid, though a page may spell it out.
    let extent = before
        .rsplit_once("TileGrid(")
        .map(|(_, grid)| numbers_after(grid, "extent:[").unwrap_or_default());
    if let Some(extent) = extent.filter(|extent| !is_all_mercator(extent)) {
        let roots = match extent[..] {
            [-180.0, -90.0, 180.0, 90.0] => 2,
            [-180.0, -90.0, 180.0, 270.0] => 1,
            _ => return Err(Error::unreadable(WHAT, tile_map::OWN_GRID)),
        };
        // One root tile puts the two of our zoom 0 at level 1, and has as many rows again north of the pole.
        (manifest.geographic, manifest.zoom_offset) = (true, (roots == 1).into());
        manifest.rows_from_above_pole = roots == 1 && !manifest.rows_from_south;
    }
    let own = |level: u8| level.saturating_add_signed(-manifest.zoom_offset);
    (manifest.minzoom, manifest.maxzoom) = (zoom("minZoom:").map(own), zoom("maxZoom:").map(own));
    Ok(Some(manifest))
}
