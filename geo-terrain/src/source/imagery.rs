//! Sources of pictures to drape over the ground.

use super::open::{Opened, open};
use super::{Feed, Reach, SourceInfo, SourceOptions, TileSource};
use crate::{Error, ImageTile, Retry};
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

const USGS_TEMPLATE: &str = "https://basemap.nationalmap.gov/arcgis/rest/services/USGSImageryOnly/MapServer/tile/{z}/{y}/{x}";
const USGS_CREDIT: &str = "Imagery: USDA, USGS The National Map";
/// `blankTile=false` turns the grey placeholder into a 404.
const ESRI_PATH: &str =
    "arcgis/rest/services/World_Imagery/MapServer/tile/{z}/{y}/{x}?blankTile=false";
const ESRI_CREDIT: &str =
    "Powered by Esri. Imagery: Esri, Vantor, Earthstar Geographics and the GIS User Community";
const ESRI_NOTICE: &str = "Esri's terms require an ArcGIS account, and no API key was given";
const DEFAULT_MAX_ZOOM: u8 = 19;

/// An open source of imagery. Clones share its connections and cache.
#[derive(Clone)]
pub struct ImagerySource {
    pub(crate) feed: Feed<ImageTile>,
}

impl ImagerySource {
    /// Opens `usgs`, `esri`, a tile folder, a `{z}/{x}/{y}` template, or the path or URL of a TileJSON.
    /// It blocks while it reads that manifest, and requests no tile.
    pub fn open(source: &str, options: &SourceOptions) -> Result<Self, Error> {
        let preset = |template: &str, credit: &str, max_zoom: u8| {
            let mut opened = open(template, options, max_zoom)?;
            opened.info.max_zoom = opened.info.max_zoom.min(max_zoom);
            (opened.info.name, opened.info.credit) = (source.into(), credit.into());
            Ok::<_, Error>(opened)
        };
        match source {
            // Outside the United States its deeper tiles are white.
            "usgs" => {
                Self::from_endpoint(preset(USGS_TEMPLATE, USGS_CREDIT, 16)?, options, is_white)
            }
            "esri" => {
                let keyed = options.api_key.as_ref().is_some_and(|key| !key.is_empty());
                let (host, token) = if keyed {
                    ("ibasemaps-api.arcgis.com", "&token={key}")
                } else {
                    ("server.arcgisonline.com", "")
                };
                let mut opened =
                    preset(&format!("https://{host}/{ESRI_PATH}{token}"), ESRI_CREDIT, 19)?;
                opened.info.notice = (!keyed).then(|| ESRI_NOTICE.into());
                // Its terms do not allow use offline beyond what its headers do.
                opened.endpoint.http.serve_stale = false;
                Self::from_endpoint(opened, options, |_| false)
            }
            place => {
                Self::from_endpoint(open(place, options, DEFAULT_MAX_ZOOM)?, options, |_| false)
            }
        }
    }

    /// Wraps a source of your own.
    pub fn new(source: impl TileSource<Tile = ImageTile>) -> Result<Self, Error> {
        Ok(Self { feed: Feed::new(source.info(), move |tile| source.load(tile))? })
    }

    /// Sets what happens after a passing fault.
    pub fn with_retry(mut self, retry: Retry) -> Self {
        self.feed.retry = retry;
        self
    }

    /// Its name, credit and extent.
    pub fn info(&self) -> &SourceInfo {
        &self.feed.info
    }

    /// Finds out within a time limit whether the source answers or, failing that, whether the cache holds a place.
    pub fn probe(&self, lon: f64, lat: f64, within: Duration) -> Result<Reach, Error> {
        self.feed.probe(lon, lat, within)
    }

    fn from_endpoint(
        opened: Opened,
        options: &SourceOptions,
        is_blank: fn(&ImageTile) -> bool,
    ) -> Result<Self, Error> {
        if opened.info.meshes {
            return Err(Error::invalid(
                "imagery",
                format!("{} holds quantized meshes, not pictures", opened.info.name),
            ));
        }
        let (endpoint, limits) = (Arc::new(opened.endpoint), options.limits);
        let tiles = endpoint.clone();
        let load = move |tile| {
            Ok(tiles
                .load(tile, &|bytes| ImageTile::decode(bytes, &limits))?
                .filter(|image| !is_blank(image)))
        };
        Ok(Self { feed: Feed::new(opened.info, load)?.served_by(endpoint, options.retry) })
    }
}

fn is_white(image: &ImageTile) -> bool {
    image.rgba.iter().all(|&channel| channel >= 252)
}

impl fmt::Debug for ImagerySource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("ImagerySource").field(&self.info().name).finish()
    }
}
