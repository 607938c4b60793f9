//! TileJSON and `layer.json`, which is a dialect of it.

use super::endpoint::is_url;
use super::json::Fields;
use crate::decode::TileRange;
use crate::{Error, Limits, Tiling};
use std::path::Path;

const WHAT: &str = "the manifest";

#[derive(Default)]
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
        Self::from_json(&limits.inflate(bytes)?).map_err(|cause| Error::malformed(WHAT, cause))
    }

    fn from_json(bytes: &[u8]) -> Result<Self, String> {
        let mut fields = Fields::parse(bytes)?;
        Ok(Self {
            tiles: fields.take("tiles")?.unwrap_or_default(),
            format: fields.text("format")?.map(|format| format.to_ascii_lowercase()),
            version: fields.text("version")?,
            projection: fields.text("projection")?.map(|name| name.to_ascii_uppercase()),
            scheme: fields.text("scheme")?.map(|scheme| scheme.to_ascii_lowercase()),
            minzoom: fields.numeric("minzoom")?,
            maxzoom: fields.numeric("maxzoom")?,
            bounds: fields.numeric("bounds")?,
            encoding: fields.text("encoding")?,
            attribution: fields.text("attribution")?,
            extensions: fields.take("extensions")?.unwrap_or_default(),
            available: fields.take("available")?,
            metadata_availability: fields.numeric("metadataAvailability")?,
        })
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
            (.., Some(scheme)) if !matches!(scheme, "xyz" | "tms" | "slippymap") => {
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
                Path::new(own_place)
                    .with_file_name(local_template(file))
                    .to_string_lossy()
                    .into_owned()
            };
        }
    }
}

/// The path that a `file://` URL names, with its escapes undone and its drive letter in place. Anything else stays as it is.
pub(super) fn without_file_scheme(place: &str) -> String {
    let Some(rest) = place.strip_prefix("file://") else { return place.into() };
    let path = reqwest::Url::parse(place).ok().and_then(|url| url.to_file_path().ok());
    path.map_or_else(|| rest.into(), |path| path.to_string_lossy().into_owned())
}

/// A template on disk as a path, whichever system it was written for.
pub(super) fn local_template(template: &str) -> String {
    let path = without_file_scheme(template);
    if cfg!(windows) { path } else { path.replace('\\', "/") }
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
