//! What a manifest says about its tiles, whichever format it is in.

use super::{tile_map, tilejson, viewer};
use crate::net::is_web_page;
use crate::net::url::Parts;
use crate::{Error, Limits, Tiling};
use serde::{Deserialize, Serialize};

pub(super) const WHAT: &str = "the manifest";

/// West, south, east and north in degrees.
pub(super) type Bounds = [f64; 4];
/// The first column and row of a rectangle of tiles, and the last.
pub(super) type Range = [u32; 4];

/// The disk cache stores this as JSON, so a field keeps its name and its meaning.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Manifest {
    /// As written, so perhaps relative to the manifest.
    pub templates: Vec<String>,
    /// The `layer.json` that has the tiles which this one lacks, or its folder.
    pub parent: Option<String>,
    pub meshes: bool,
    /// Whether its format is given as heightmap-1.0.
    pub heightmap: bool,
    pub geographic: bool,
    pub rows_from_south: bool,
    /// Whether rows count from 270° north, as in a geographic grid whose one root tile is square.
    pub rows_from_above_pole: bool,
    /// What `{z}` is greater than the zoom by.
    pub zoom_offset: i8,
    pub minzoom: Option<u8>,
    pub maxzoom: Option<u8>,
    pub bounds: Option<Bounds>,
    pub encoding: Option<String>,
    /// Plain text.
    pub credit: String,
    /// The extensions of quantized meshes to ask for.
    pub extensions: Vec<String>,
    pub available: Option<Vec<Vec<Range>>>,
    pub metadata_availability: Option<u8>,
    /// What a TMS document adds.
    pub tile_map: Option<tile_map::TileMap>,
    /// The optional fields whose values were invalid.
    pub ignored: Vec<String>,
    /// The fingerprint of the request that it answered, key included.
    pub request: Option<u32>,
}

/// UTF-8, or what its byte-order mark says.
pub(super) fn text(bytes: &[u8]) -> std::borrow::Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

impl Manifest {
    /// One that says nothing but where the tiles are.
    pub fn of(templates: Vec<String>) -> Self {
        let meshes = templates.iter().any(|template| names_meshes(template));
        Self { templates, meshes, geographic: meshes, rows_from_south: meshes, ..Self::default() }
    }

    /// TileJSON, `layer.json`, `tilemapresource.xml` or a page of gdal2tiles', gzipped or not.
    pub fn parse(bytes: &[u8], limits: &Limits) -> Result<Self, Error> {
        let bytes = limits.inflate(bytes)?;
        let text = text(&bytes);
        if is_web_page(text.as_bytes()) {
            viewer::parse(&text)?.ok_or_else(|| {
                Error::malformed(WHAT, "it is a web page that shows no tiles of its folder")
            })
        } else if text.trim_start().starts_with('<') {
            tile_map::parse(&text)
        } else {
            tilejson::parse(&text)
        }
    }

    pub fn check_templates(&self) -> Result<(), Error> {
        let has_all = |t: &String| {
            t.contains("{z}") && t.contains("{x}") && (t.contains("{y}") || t.contains("{-y}"))
                || t.contains(super::local::BBOX)
        };
        if self.templates.iter().all(has_all) {
            return Ok(());
        }
        Err(Error::malformed(
            WHAT,
            "a tile template needs {z}, {x} and {y}, or for WMS {bbox-epsg-3857}",
        ))
    }

    /// Its templates, and its parent's URL.
    pub fn references(&mut self) -> impl Iterator<Item = &mut String> {
        self.templates.iter_mut().chain(&mut self.parent)
    }

    pub fn tiling(&self) -> Tiling {
        if self.geographic { Tiling::Geographic } else { Tiling::WebMercator }
    }
}

fn names_meshes(template: &str) -> bool {
    let path = template.split('?').next().unwrap_or_default();
    Parts { path, ..Parts::of("") }.extension() == "terrain"
}
