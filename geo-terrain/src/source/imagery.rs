//! Sources of pictures to drape over the ground.

use super::open::{Layer, open};
use super::{Feed, Reach, SourceInfo, SourceOptions, TileSource, patient, presets};
use crate::net::Patience;
use crate::{Error, ImageTile, Retry};
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

const DEFAULT_MAX_ZOOM: u8 = 19;

/// An open source of imagery. Clones share its connections and cache.
#[derive(Clone)]
pub struct ImagerySource {
    pub(crate) feed: Feed<ImageTile>,
}

impl ImagerySource {
    /// Opens `usgs`, `esri`, a tile folder, a `{z}/{x}/{y}` template, or the path or URL of a TileJSON or `tilemapresource.xml`.
    /// It blocks while it reads that manifest, and requests no tile.
    pub fn open(source: &str, options: &SourceOptions) -> Result<Self, Error> {
        match source {
            // Outside the United States its deeper tiles are white.
            "usgs" => Self::from_endpoint(presets::usgs(options)?, options, is_white),
            "esri" => Self::from_endpoint(presets::esri(options)?, options, |_| false),
            place => {
                Self::from_endpoint(open(place, options, DEFAULT_MAX_ZOOM)?.top, options, |_| false)
            }
        }
    }

    /// Wraps a source of your own.
    pub fn new(source: impl TileSource<Tile = ImageTile>) -> Result<Self, Error> {
        let info = source.info();
        Ok(Self { feed: Feed::new(info.clone(), patient(source, info))? })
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
        layer: Layer,
        options: &SourceOptions,
        is_blank: fn(&ImageTile) -> bool,
    ) -> Result<Self, Error> {
        if layer.info.meshes {
            return Err(Error::invalid(
                "imagery",
                format!("{} holds quantized meshes, not pictures", layer.info.name),
            ));
        }
        let (endpoint, limits) = (Arc::new(layer.endpoint), options.limits);
        let tiles = endpoint.clone();
        let load = move |tile, patience: &Patience| {
            Ok(tiles
                .load(tile, &|bytes: &[u8]| ImageTile::decode(bytes, &limits), patience)?
                .filter(|image| !is_blank(image)))
        };
        Ok(Self { feed: Feed::new(layer.info, load)?.served_by(vec![endpoint], options.retry) })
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
