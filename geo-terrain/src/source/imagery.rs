//! Sources of pictures to drape over the ground.

use super::custom::{AsyncTileSource, Blocking, Custom};
use super::endpoint::Endpoint;
use super::stack::{self, ImageStack};
use super::target::{self, Role, Target};
use super::{Feed, Loaded, Loader, Reach, SourceInfo, SourceOptions, TileSource, presets};
use crate::jobs::{ImageJob, Runner};
use crate::net::Patience;
use crate::task::block_on;
use crate::{Deferred, Error, ImageTile, JobRunner, Retry, TileId, Tiling};
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

/// An open source of imagery. Clones share its connections and cache.
#[derive(Clone)]
pub struct ImagerySource {
    pub(crate) feed: Feed<ImageTile>,
}

impl ImagerySource {
    /// Opens `usgs`, `esri`, a `{z}/{x}/{y}` or WMS template, a folder of tiles or of sheets, or the path or URL of a GeoTIFF
    /// or another raster, a PMTiles or MBTiles archive, a TileJSON or a `tilemapresource.xml`.
    /// It blocks while it reads headers and manifests, and requests no tile.
    pub fn open(source: &str, options: &SourceOptions) -> Result<Self, Error> {
        block_on(Self::opening(source, options))?
    }

    /// [`Self::open`] without blocking.
    pub fn start_open(source: &str, options: &SourceOptions) -> Deferred<Self> {
        let (source, own) = (source.to_owned(), options.clone());
        Deferred::start(&options.runner(), async move { Self::opening(&source, &own).await })
    }

    pub(crate) async fn opening(source: &str, options: &SourceOptions) -> Result<Self, Error> {
        let layer = match source {
            "usgs" => presets::usgs(options).await?,
            "esri" => presets::esri(options).await?,
            place => match target::open(place, Role::Imagery, options).await? {
                Target::Tiles(opened) => opened.top,
                #[cfg(feature = "rasters")]
                Target::Rasters(mosaic) => {
                    return Ok(Self { feed: Feed::of_mosaic(*mosaic, options)? });
                }
            },
        };
        if layer.info.meshes {
            let cause = format!("{} holds quantized meshes, not pictures", layer.info.name);
            return Err(Error::invalid("imagery", cause));
        }
        let endpoint = Arc::new(layer.endpoint);
        let pictures = Pictures {
            endpoint: endpoint.clone(),
            tiling: layer.info.tiling,
            // Outside the United States its deeper tiles are white.
            white_is_absent: source == "usgs",
        };
        Ok(Self { feed: Feed::new(layer.info, pictures)?.served_by(vec![endpoint], options) })
    }

    /// Up to eight sources as one, in the order of [`TerrainSource::layered`](crate::TerrainSource::layered).
    /// Each shows where those above it have no imagery.
    pub fn layered(layers: impl IntoIterator<Item = Self>) -> Result<Self, Error> {
        match &*stack::arrange(layers, Self::info)? {
            [only] => Ok(only.clone()),
            layers => ImageStack::source(layers),
        }
    }

    /// Wraps a source of your own.
    pub fn new(source: impl TileSource<Tile = ImageTile>) -> Result<Self, Error> {
        Self::new_async(Blocking(source))
    }

    /// Wraps a source of your own that does not block.
    pub fn new_async(source: impl AsyncTileSource<Tile = ImageTile>) -> Result<Self, Error> {
        let info = source.info();
        Ok(Self {
            feed: Feed::new(
                info.clone(),
                Custom::new(source, info, |_, _, image| Ok(Some(image))),
            )?,
        })
    }

    /// Sets who decodes and meshes, as [`SourceOptions::job_runner`] does.
    pub fn with_job_runner(mut self, runner: Arc<dyn JobRunner>) -> Self {
        self.feed.runner = Runner(Some(runner));
        self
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
        block_on(self.feed.probe(lon, lat, within))?
    }

    /// [`Self::probe`] without blocking.
    pub fn start_probe(&self, lon: f64, lat: f64, within: Duration) -> Deferred<Reach> {
        let feed = self.feed.clone();
        Deferred::start(&self.feed.runner, async move { feed.probe(lon, lat, within).await })
    }
}

/// Images from a server or a folder.
struct Pictures {
    endpoint: Arc<Endpoint>,
    tiling: Tiling,
    white_is_absent: bool,
}

impl Loader<ImageTile> for Pictures {
    fn load<'a>(
        &'a self,
        tile: TileId,
        patience: &'a Patience,
        runner: &'a Runner,
    ) -> Loaded<'a, ImageTile> {
        let Self { ref endpoint, tiling, white_is_absent } = *self;
        let decode = move |bytes| {
            runner.run(ImageJob { file: endpoint.file(tile, tiling, bytes), white_is_absent })
        };
        Box::pin(async move { Ok(endpoint.load(tile, &decode, patience).await?.flatten()) })
    }
}

impl fmt::Debug for ImagerySource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("ImagerySource").field(&self.info().name).finish()
    }
}
