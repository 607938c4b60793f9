//! TileJSON and `layer.json`, which is a dialect of it.

use super::endpoint::is_url;
use crate::decode::TileRange;
use crate::{Error, Limits, Tiling};
use serde::Deserialize;
use std::path::Path;

const WHAT: &str = "the manifest";

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Manifest {
    pub tiles: Vec<String>,
    pub format: Option<String>,
    pub version: Option<String>,
    pub projection: Option<String>,
    pub scheme: Option<String>,
    pub minzoom: Option<u8>,
    pub maxzoom: Option<u8>,
    pub bounds: Option<[f64; 4]>,
    pub encoding: Option<String>,
    pub attribution: Option<String>,
    pub extensions: Vec<String>,
    pub available: Option<Vec<Vec<TileRange>>>,
    pub metadata_availability: Option<u8>,
}

impl Manifest {
    /// One that says nothing but where the tiles are.
    pub fn of(template: &str) -> Self {
        Self { tiles: vec![template.into()], ..Self::default() }
    }

    pub fn parse(bytes: &[u8], limits: &Limits) -> Result<Self, Error> {
        let bytes = limits.inflate(bytes)?;
        let json = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
        serde_json::from_slice(json).map_err(|cause| Error::malformed(WHAT, cause))
    }

    pub fn validate(&self) -> Result<(), Error> {
        let refuse = |cause: String| Err(Error::malformed(WHAT, cause));
        let has_all = |t: &String| {
            t.contains("{z}") && t.contains("{x}") && (t.contains("{y}") || t.contains("{-y}"))
        };
        if self.tiles.is_empty() {
            return refuse("`tiles` is missing or empty".into());
        }
        if !self.tiles.iter().all(has_all) {
            return refuse("a tile template needs {z}, {x} and {y}".into());
        }
        match (self.format.as_deref(), self.projection.as_deref(), self.scheme.as_deref()) {
            (Some(format @ ("pbf" | "mvt")), ..) => {
                refuse(format!("the format `{format}` is not supported"))
            }
            (_, Some(projection), _)
                if !matches!(projection, "EPSG:4326" | "EPSG:3857" | "EPSG:900913") =>
            {
                refuse(format!("the projection `{projection}` is neither EPSG:4326 nor EPSG:3857"))
            }
            (.., Some(scheme)) if !matches!(scheme, "xyz" | "tms" | "slippyMap") => {
                refuse(format!("the scheme `{scheme}` is none of xyz, tms and slippyMap"))
            }
            _ => Ok(()),
        }
    }

    pub fn holds_meshes(&self) -> bool {
        let ends_in_terrain = |template: &String| {
            template.split('?').next().is_some_and(|path| path.ends_with(".terrain"))
        };
        self.format.as_ref().is_some_and(|format| format.starts_with("quantized-mesh"))
            || self.tiles.iter().any(ends_in_terrain)
    }

    pub fn tiling(&self) -> Tiling {
        match self.projection.as_deref() {
            Some("EPSG:4326") => Tiling::Geographic,
            None if self.holds_meshes() => Tiling::Geographic,
            _ => Tiling::WebMercator,
        }
    }

    pub fn rows_from_south(&self) -> bool {
        self.scheme.as_ref().map_or(self.holds_meshes(), |scheme| scheme == "tms")
    }

    /// The attribution as plain text: it is often a link.
    pub fn credit(&self) -> String {
        let mut parts = self.attribution.as_deref().unwrap_or_default().split('<');
        let mut text = parts.next().unwrap_or_default().to_owned();
        text.extend(parts.map(|part| part.split_once('>').map_or(part, |(_tag, after)| after)));
        text.replace("&copy;", "©").replace("&nbsp;", " ").replace("&amp;", "&").trim().to_owned()
    }

    /// Makes the templates absolute, given the manifest's own URL or path.
    pub fn resolve(&mut self, own_place: &str) {
        for template in &mut self.tiles {
            let relative =
                template.replace("{version}", self.version.as_deref().unwrap_or("1.0.0"));
            *template = if is_url(&relative) {
                relative
            } else if is_url(own_place) {
                join_url(own_place, &relative)
            } else {
                let file = relative.split('?').next().unwrap_or_default();
                Path::new(own_place).with_file_name(file).to_string_lossy().into_owned()
            };
        }
    }
}

/// A URL parser would escape the braces. The base's query is passed on, since that is where its key is.
fn join_url(base: &str, relative: &str) -> String {
    let (path, query) = base.split_once('?').unwrap_or((base, ""));
    let (scheme, rest) = path.split_once("://").unwrap_or_default();
    let mut url = match relative.as_bytes() {
        [b'/', b'/', ..] => return format!("{scheme}:{relative}"),
        [b'/', ..] => {
            format!("{scheme}://{}{relative}", rest.split('/').next().unwrap_or_default())
        }
        _ => format!(
            "{scheme}://{}/{relative}",
            rest.rsplit_once('/').map_or(rest, |(folder, _)| folder)
        ),
    };
    if !query.is_empty() {
        url.extend([if url.contains('?') { "&" } else { "?" }, query]);
    }
    url
}
