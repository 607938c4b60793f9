//! The `TileMap` document of OSGeo's Tile Map Service, which gdal2tiles writes as `tilemapresource.xml`.

use super::manifest::{Bounds, Manifest, WHAT};
use super::tilejson::are_degrees;
use crate::Error;
use crate::geodesy::EQUATORIAL_RADIUS;
use crate::tiling::MAX_ZOOM;
use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};
use serde::{Deserialize, Serialize};
use std::collections::HashMap;
use std::f64::consts::TAU;

pub(super) const FILE_NAME: &str = "tilemapresource.xml";
pub(super) const OWN_GRID: &str = "its profile is neither mercator nor geodetic, so its tiles are on a grid \
                                   of their own; cut them with `gdal2tiles -p mercator`";

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct TileMap {
    /// Only a hint: old tools swap the axes, and a second run into one folder states only its own part.
    pub bounds: Option<Bounds>,
    /// gdal2tiles' geodetic profile has one root tile or, with `--tmscompatible`, two. It writes the same document for both.
    pub roots_unknown: bool,
}

/// An element's attributes, by their names in lower case.
type Attributes = HashMap<String, String>;

#[derive(Default)]
struct Document {
    srs: String,
    bounding_box: Attributes,
    tile_format: Attributes,
    profile: String,
    /// Each level's folder number and units per pixel.
    levels: Vec<(u8, Option<f64>)>,
}

fn lower_case(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).trim().to_ascii_lowercase()
}

fn attributes(element: &BytesStart) -> Attributes {
    let mut all = element.attributes();
    all.with_checks(false);
    let entries = all.map_while(Result::ok);
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).trim().to_owned();
    entries.map(|entry| (lower_case(entry.key.as_ref()), text(&entry.value))).collect()
}

fn number(attributes: &Attributes, name: &str) -> Option<f64> {
    attributes.get(name)?.parse().ok()
}

impl Document {
    fn read(text: &str) -> Result<Self, String> {
        let (mut reader, mut document) = (Reader::from_str(text), Self::default());
        // gdal2tiles has not always escaped the title, which is a file's name.
        reader.config_mut().allow_dangling_amp = true;
        let mut open = String::new();
        loop {
            let event = reader.read_event();
            match event
                .map_err(|_| format!("its XML is broken at byte {}", reader.error_position()))?
            {
                Event::Start(element) | Event::Empty(element) => {
                    let is_root = open.is_empty();
                    open = lower_case(element.local_name().as_ref());
                    if is_root && open != "tilemap" {
                        return Err("it is XML, but not a TMS `TileMap`".into());
                    }
                    document.note(&open, attributes(&element));
                }
                Event::Text(text) if open == "srs" => document.srs += &lower_case(&text),
                Event::End(element) if lower_case(element.local_name().as_ref()) == "tilemap" => {
                    return Ok(document);
                }
                Event::Eof => return Err("it is cut off".into()),
                _ => {}
            }
        }
    }

    fn note(&mut self, element: &str, attributes: Attributes) {
        match element {
            "boundingbox" => self.bounding_box = attributes,
            "tileformat" => self.tile_format = attributes,
            "tilesets" => {
                self.profile = attributes.get("profile").cloned().unwrap_or_default().to_lowercase()
            }
            "tileset" => {
                let href = attributes
                    .get("href")
                    .and_then(|href| href.trim_end_matches('/').rsplit('/').next());
                let names = href.into_iter().chain(attributes.get("order").map(String::as_str));
                let folder = names.filter_map(|name| name.parse().ok()).next();
                self.levels.extend(folder.map(|z| (z, number(&attributes, "units-per-pixel"))));
            }
            _ => {}
        }
    }

    fn is_geographic(&self) -> Result<bool, String> {
        let code = self.srs.rsplit(':').next().unwrap_or_default();
        match (&*self.profile, code) {
            ("geodetic" | "global-geodetic", _) | ("", "4326") => Ok(true),
            ("mercator" | "global-mercator", _) | ("", "3857" | "900913" | "3785" | "41001") => {
                Ok(false)
            }
            _ => Err(OWN_GRID.into()),
        }
    }

    /// The specification's Mercator profile starts with four tiles, and most servers with one. The size of a pixel tells.
    fn zoom_offset(&self, geographic: bool) -> Option<i8> {
        let (folder, units_per_pixel) = *self.levels.first()?;
        let root_width = if geographic { 180.0 } else { TAU * EQUATORIAL_RADIUS };
        let tile_width = units_per_pixel? * number(&self.tile_format, "width")?;
        let offset = f64::from(folder) - (root_width / tile_width).log2().round();
        // gdal2tiles states the size for 256 pixels, whatever its tiles have.
        (self.profile.starts_with("global-") && offset.abs() <= 1.0).then_some(offset as i8)
    }
}

pub(super) fn is_extension(text: &str) -> bool {
    text.len() <= 8 && text.bytes().all(|byte| byte.is_ascii_alphanumeric())
}

pub(super) fn parse(text: &str) -> Result<Manifest, Error> {
    let malformed = |cause| Error::malformed(WHAT, cause);
    let document = Document::read(text).map_err(malformed)?;
    let geographic = document.is_geographic().map_err(malformed)?;
    let extension = document.tile_format.get("extension").map_or("png", String::as_str);
    if !is_extension(extension) {
        return Err(malformed("the `extension` of its `TileFormat` is not a file's".into()));
    }
    let zoom_offset = document.zoom_offset(geographic).unwrap_or(0);
    let zooms = document.levels.iter().filter_map(|level| level.0.checked_add_signed(-zoom_offset));
    let zooms = zooms.filter(|&zoom| zoom <= MAX_ZOOM);
    let bounds = ["minx", "miny", "maxx", "maxy"]
        .map(|side| number(&document.bounding_box, side).unwrap_or(f64::NAN));
    Ok(Manifest {
        geographic,
        rows_from_south: true,
        zoom_offset,
        minzoom: zooms.clone().min(),
        maxzoom: zooms.max(),
        tile_map: Some(TileMap {
            bounds: Some(bounds)
                .filter(|b| b.iter().all(|side| side.is_finite()) && are_degrees(b)),
            roots_unknown: document.profile == "geodetic",
        }),
        ..Manifest::of(vec![format!("{{z}}/{{x}}/{{y}}.{extension}")])
    })
}
