//! Sources of heights.

use super::layers::{self, Layers};
use super::open::{Layer, Opened, open};
use super::{Datum, Feed, Reach, SourceInfo, SourceOptions, TileSource, patient, presets};
use crate::decode::EncodingDetector;
use crate::generated::Canyon;
use crate::lattice::{Heights, Tin};
use crate::net::Patience;
use crate::{Error, HeightRaster, QuantizedMesh, Retry, TileId};
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

const DEFAULT_MAX_ZOOM: u8 = 15;
/// Where a query for the finest data starts in a source that does not say how deep it goes.
const DEEPEST_GUESS: u8 = 20;

/// Metres from the ellipsoid up to sea level, at a longitude and latitude.
pub(crate) type Geoid = Arc<dyn Fn(f64, f64) -> f64 + Send + Sync>;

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
    /// Opens `aws`, `generated`, a tile folder, a `{z}/{x}/{y}` template, or the path or URL of a TileJSON,
    /// `layer.json` or `tilemapresource.xml`. It blocks while it reads that manifest, and requests no tile.
    pub fn open(source: &str, options: &SourceOptions) -> Result<Self, Error> {
        match source {
            "generated" => {
                let mut source = Self::new(Canyon::new(options)?)?;
                source.feed.waits = false;
                Ok(source)
            }
            "aws" => Self::of_rasters(presets::aws(options)?, options),
            place => Self::from_layers(open(place, options, DEFAULT_MAX_ZOOM)?, options),
        }
    }

    /// Wraps a source of your own.
    pub fn new(source: impl TileSource<Tile = TerrainTile>) -> Result<Self, Error> {
        let info = source.info();
        Self::from_loader(info.clone(), patient(source, info))
    }

    /// Sets what happens after a passing fault.
    pub fn with_retry(mut self, retry: Retry) -> Self {
        self.feed.retry = retry;
        self
    }

    /// Places the ground at its true height above the ellipsoid. `geoid(lon, lat)` gives the metres from the
    /// ellipsoid up to sea level. Without it, sea level is drawn on the ellipsoid, up to 110 m from where it is.
    ///
    /// Heights that queries return stay in the source's datum. It has no effect on a source of [`Datum::Ellipsoid`].
    pub fn with_geoid(mut self, geoid: impl Fn(f64, f64) -> f64 + Send + Sync + 'static) -> Self {
        self.geoid = (self.info().datum == Datum::SeaLevel).then(|| Arc::new(geoid) as Geoid);
        self
    }

    /// Its name, credit, datum and extent.
    pub fn info(&self) -> &SourceInfo {
        &self.feed.info
    }

    /// Finds out within a time limit whether the source answers or, failing that, whether the cache holds a place.
    pub fn probe(&self, lon: f64, lat: f64, within: Duration) -> Result<Reach, Error> {
        self.feed.probe(lon, lat, within)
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
        let source = Self::from_loader(info, move |tile, patience| {
            Ok(layers.load(tile, patience)?.map(TerrainTile::Mesh))
        })?;
        Ok(Self { feed: source.feed.served_by(endpoints, options.retry), ..source })
    }

    fn of_rasters(layer: Layer, options: &SourceOptions) -> Result<Self, Error> {
        let Layer { endpoint, manifest, info, .. } = layer;
        let declared = options
            .encoding
            .map(Ok)
            .or_else(|| manifest.encoding.as_deref().map(str::parse))
            .transpose()?;
        let detector = EncodingDetector::new(declared);
        let (endpoint, limits, min_zoom) = (Arc::new(endpoint), options.limits, info.min_zoom);
        let tiles = endpoint.clone();
        let source = Self::from_loader(info, move |tile, patience| {
            let ask_ancestors = || {
                let study = |bytes: &[u8]| detector.study(bytes, &limits);
                for ancestor in (min_zoom..tile.zoom).rev().map(|zoom| tile.ancestor(zoom)) {
                    match tiles.load(ancestor, &study, patience) {
                        Ok(Some(true)) => break,
                        Err(fault) if fault.is_passing() => return Err(fault),
                        _ => {}
                    }
                }
                Ok(())
            };
            let decode = |bytes: &[u8]| detector.decode(bytes, &limits, &ask_ancestors);
            Ok(tiles.load(tile, &decode, patience)?.map(TerrainTile::Raster))
        })?;
        Ok(Self { feed: source.feed.served_by(vec![endpoint], options.retry), ..source })
    }

    fn from_loader(
        info: SourceInfo,
        load: impl Fn(TileId, &Patience) -> Result<Option<TerrainTile>, Error> + Send + Sync + 'static,
    ) -> Result<Self, Error> {
        let (own, tiling, meshes, deepest_zoom) =
            (info.clone(), info.tiling, info.meshes, info.max_zoom);
        let prepare = move |tile, patience: &Patience| match load(tile, patience)? {
            Some(TerrainTile::Raster(mut raster)) if !meshes => {
                raster.repair((tiling.size(tile).max_element() / raster.size as f64) as f32);
                Ok(raster
                    .heights
                    .iter()
                    .any(|height| !height.is_nan())
                    .then_some(Heights::Raster(raster)))
            }
            Some(TerrainTile::Mesh(mesh)) if meshes => {
                Ok(Tin::new(mesh, tile, tiling).map(Heights::Tin))
            }
            Some(_) => Err(Error::malformed(
                own.name_of(tile),
                "its kind is not what `SourceInfo::meshes` says",
            )),
            None => Ok(None),
        };
        Ok(Self { feed: Feed::new(info, prepare)?, geoid: None, deepest_zoom })
    }
}

impl fmt::Debug for TerrainSource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("TerrainSource").field(&self.info().name).finish()
    }
}
