//! Sources of heights.

use super::custom::{AsyncTileSource, Blocking, Custom};
use super::layers::{self, Layers};
use super::open::{Layer, Opened};
use super::rasters::Rasters;
use super::stack::{self, HeightStack, SeaFloor};
use super::target::{self, Role, Target};
use super::{Datum, Feed, Loaded, Loader, Reach, SourceInfo, SourceOptions, TileSource, presets};
use crate::generated::{Generated, Kind};
use crate::geodesy::{Geoid, wrap_longitude};
use crate::jobs::{GenerateJob, Runner, prepare_raster};
use crate::lattice::{Heights, Tin};
use crate::net::Patience;
use crate::task::block_on;
use crate::{Deferred, Error, HeightRaster, JobRunner, QuantizedMesh, Retry, TileId};
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

/// Where a query for the finest data starts in a source that does not say how deep it goes.
const DEEPEST_GUESS: u8 = 20;

/// One tile of a terrain source.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum TerrainTile {
    /// Heights on a grid.
    Raster(HeightRaster),
    /// Irregular triangles.
    Mesh(QuantizedMesh),
}

/// An open source of heights. Clones share its connections and cache.
#[derive(Clone)]
pub struct TerrainSource {
    pub(crate) feed: Feed<Heights>,
    pub(crate) geoid: Option<Geoid>,
    /// The finest zoom at which there may be data.
    pub(crate) deepest_zoom: u8,
}

impl TerrainSource {
    /// Opens `aws`, `generated`, `generated-mountains`, `generated-coast`, a `{z}/{x}/{y}` or WMS template, a folder of tiles or of sheets, or the path or URL of
    /// a GeoTIFF or another raster, a PMTiles or MBTiles archive, a TileJSON, a `layer.json` or a `tilemapresource.xml`.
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
        if let Some(kind) = Kind::named(source) {
            let land = Arc::new(Generated::new(kind, options)?);
            let mut source = Self::from_loader(land.info()?, land)?;
            (source.feed.waits, source.feed.runner) = (false, options.runner());
            return Ok(source);
        }
        match source {
            "aws" => {
                let source = Self::of_rasters(presets::aws(options).await?, options)?;
                Ok(Self { feed: SeaFloor::restore(source.feed), ..source })
            }
            place => match target::open(place, Role::Terrain, options).await? {
                Target::Tiles(opened) => Self::from_layers(*opened, options),
                #[cfg(feature = "rasters")]
                Target::Rasters(mosaic) => Ok(Self {
                    deepest_zoom: mosaic.deepest_zoom,
                    ..Self::of(Feed::of_mosaic(*mosaic, options)?)
                }),
            },
        }
    }

    /// Up to eight sources as one, the top one first: a lidar patch, say, over a national model, over `aws`.
    ///
    /// Each shows, unchanged, where those above it have no data, except that within about 200 m of their edge it is bent
    /// to meet them. A source that would lie hidden within a wider and coarser one, or a worldwide one, is put over it.
    /// Heights are above sea level, unless all are above the ellipsoid.
    pub fn layered(layers: impl IntoIterator<Item = Self>) -> Result<Self, Error> {
        match &*stack::arrange(layers, Self::info)? {
            [only] => Ok(only.clone()),
            layers => HeightStack::source(layers),
        }
    }

    /// Wraps a source of your own.
    pub fn new(source: impl TileSource<Tile = TerrainTile>) -> Result<Self, Error> {
        Self::new_async(Blocking(source))
    }

    /// Wraps a source of your own that does not block.
    pub fn new_async(source: impl AsyncTileSource<Tile = TerrainTile>) -> Result<Self, Error> {
        let info = source.info();
        Self::from_loader(info.clone(), Custom::new(source, info, prepare))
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

    /// Sets another geoid than EGM96. `geoid(lon, lat)` gives the metres from the ellipsoid up to sea level,
    /// so `|_, _| 0.0` draws sea level on the ellipsoid.
    ///
    /// Heights that queries return stay in the source's datum. It has no effect on a source of [`Datum::Ellipsoid`].
    pub fn with_geoid(mut self, geoid: impl Fn(f64, f64) -> f64 + Send + Sync + 'static) -> Self {
        self.geoid = (self.info().datum == Datum::SeaLevel).then(|| Geoid::Own(Arc::new(geoid)));
        self
    }

    /// Metres from the ellipsoid up to where the source's heights are 0. Add it to one of them for a [`Geodetic`](crate::Geodetic).
    pub fn datum_height(&self, lon: f64, lat: f64) -> f64 {
        self.geoid.as_ref().map_or(0.0, |geoid| geoid.height(wrap_longitude(lon), lat))
    }

    /// Its name, credit, datum and extent.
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

    fn from_layers(
        Opened { top, parents }: Opened,
        options: &SourceOptions,
    ) -> Result<Self, Error> {
        let open_ended = top.open_ended || parents.iter().any(|parent| parent.open_ended);
        let mut source = if top.info.meshes {
            let mut info = top.info.clone();
            parents.iter().for_each(|parent| layers::merge(&mut info, &parent.info));
            Self::of_meshes(info, Layers::new([top].into_iter().chain(parents)), options)?
        } else {
            Self::of_rasters(top, options)?
        };
        if open_ended {
            source.deepest_zoom = source.deepest_zoom.max(DEEPEST_GUESS);
        }
        Ok(source)
    }

    fn of_meshes(info: SourceInfo, layers: Layers, options: &SourceOptions) -> Result<Self, Error> {
        let endpoints = layers.endpoints();
        let source = Self::from_loader(info, layers)?;
        Ok(Self { feed: source.feed.served_by(endpoints, options), ..source })
    }

    fn of_rasters(layer: Layer, options: &SourceOptions) -> Result<Self, Error> {
        let Layer { endpoint, manifest, info, .. } = layer;
        let declared = options
            .encoding
            .map(Ok)
            .or_else(|| manifest.encoding.as_deref().map(str::parse))
            .transpose()?;
        let endpoint = Arc::new(endpoint);
        let rasters = Rasters::new(endpoint.clone(), &info, declared);
        let source = Self::from_loader(info, rasters)?;
        Ok(Self { feed: source.feed.served_by(vec![endpoint], options), ..source })
    }

    fn from_loader(info: SourceInfo, loader: impl Loader<Heights>) -> Result<Self, Error> {
        Feed::new(info, loader).map(Self::of)
    }

    fn of(feed: Feed<Heights>) -> Self {
        let geoid = (feed.info.datum == Datum::SeaLevel).then_some(Geoid::Egm96);
        Self { deepest_zoom: feed.info.max_zoom, feed, geoid }
    }
}

/// Readies a tile of the host's for sampling. `None` if it has no data.
fn prepare(info: &SourceInfo, tile: TileId, data: TerrainTile) -> Result<Option<Heights>, Error> {
    match data {
        TerrainTile::Raster(raster) if !info.meshes => {
            Ok(prepare_raster(raster, tile, info.tiling))
        }
        TerrainTile::Mesh(mesh) if info.meshes => {
            Ok(Tin::new(mesh, tile, info.tiling).map(Heights::Tin))
        }
        _ => Err(Error::malformed(
            info.name_of(tile),
            "its kind is not what `SourceInfo::meshes` says",
        )),
    }
}

impl Loader<Heights> for Arc<Generated> {
    fn load<'a>(
        &'a self,
        tile: TileId,
        _: &'a Patience,
        runner: &'a Runner,
    ) -> Loaded<'a, Heights> {
        Box::pin(runner.run(GenerateJob { land: self.clone(), tile }))
    }
}

impl fmt::Debug for TerrainSource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("TerrainSource").field(&self.info().name).finish()
    }
}
