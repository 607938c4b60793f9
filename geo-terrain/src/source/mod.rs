//! Where tiles come from.

mod archive;
mod availability;
mod custom;
mod discover;
mod endpoint;
mod extent;
mod file_kind;
mod folder;
mod imagery;
mod info;
mod json;
mod layers;
mod local;
mod manifest;
mod numbering;
mod open;
mod options;
mod presets;
mod range_reader;
mod rasters;
mod seams;
mod stack;
mod stored;
mod target;
mod terrain;
mod tile_map;
mod tilejson;
mod viewer;

pub use custom::{AsyncTileSource, TileSource};
pub use imagery::ImagerySource;
pub use info::{Datum, SourceInfo};
pub use options::{Placement, SourceOptions};
pub use range_reader::RangeReader;
pub use terrain::{TerrainSource, TerrainTile};
#[cfg(feature = "rasters")]
pub(crate) use {
    file_kind::{FileKind, SIGNATURE_BYTES},
    target::Role,
};

use crate::jobs::Runner;
use crate::net::Patience;
use crate::task::{BoxFuture, catch_async_panic};
use crate::{Error, Retry, TileId};
use endpoint::Endpoint;
use std::sync::Arc;
use std::time::Duration;
use tracing::Instrument;
use web_time::Instant;

/// How a source can be had, as found by [`TerrainSource::probe`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reach {
    /// It answers, or needs no network.
    Live,
    /// It does not answer, but the disk cache holds the place. Open it offline to spare the retries.
    Cached,
}

/// A tile on its way. `None` if it does not exist.
pub(crate) type Loaded<'a, T> = BoxFuture<'a, Result<Option<T>, Error>>;

/// One kind of source. It gets bytes from an [`Endpoint`], and leaves the heavy work to jobs.
pub(crate) trait Loader<T>: Send + Sync + 'static {
    fn load<'a>(
        &'a self,
        tile: TileId,
        patience: &'a Patience,
        runner: &'a Runner,
    ) -> Loaded<'a, T>;
}

/// What terrain and imagery sources have in common.
pub(crate) struct Feed<T> {
    pub info: SourceInfo,
    pub retry: Retry,
    pub runner: Runner,
    loader: Arc<dyn Loader<T>>,
    /// One for each layer, and none for a source of the host's.
    endpoints: Vec<Arc<Endpoint>>,
    /// Whether loading mostly waits, so that more threads than cores pay off.
    pub waits: bool,
    /// Whether a thread may sleep until a tile has loaded. A host's fetcher may need that very thread to answer.
    pub may_block: bool,
}

impl<T> Clone for Feed<T> {
    fn clone(&self) -> Self {
        Self {
            info: self.info.clone(),
            runner: self.runner.clone(),
            loader: self.loader.clone(),
            endpoints: self.endpoints.clone(),
            ..*self
        }
    }
}

impl<T: 'static> Feed<T> {
    fn new(info: SourceInfo, loader: impl Loader<T>) -> Result<Self, Error> {
        info.validate()?;
        Ok(Self {
            info,
            retry: Retry::default(),
            runner: Runner::default(),
            loader: Arc::new(loader),
            endpoints: Vec::new(),
            waits: true,
            may_block: true,
        })
    }

    fn served_by(self, endpoints: Vec<Arc<Endpoint>>, options: &SourceOptions) -> Self {
        let is_remote = endpoints.iter().any(|endpoint| endpoint.is_remote());
        Self { endpoints, ..self.opened_with(options, is_remote) }
    }

    #[cfg(feature = "rasters")]
    fn of_mosaic(mosaic: crate::raster::Mosaic, options: &SourceOptions) -> Result<Self, Error>
    where
        crate::raster::Mosaic: Loader<T>,
    {
        let is_remote = mosaic.is_remote;
        Ok(Self::new(mosaic.info.clone(), mosaic)?.opened_with(options, is_remote))
    }

    fn opened_with(self, options: &SourceOptions, is_remote: bool) -> Self {
        Self {
            waits: is_remote,
            may_block: !is_remote || options.fetcher.is_none(),
            retry: options.retry,
            runner: options.runner(),
            ..self
        }
    }

    pub fn is_remote(&self) -> bool {
        self.endpoints.iter().any(|endpoint| endpoint.is_remote())
    }

    /// How much time faults may cost before their cause is reported.
    pub fn patience(&self) -> Duration {
        let timeout = self.endpoints.first().map_or(Duration::ZERO, |first| first.http.timeout);
        self.retry.outlasting(timeout).patience
    }

    pub async fn load(&self, tile: TileId) -> Result<Option<T>, Error> {
        self.load_within(tile, &Patience::endless()).await
    }

    /// For a caller who waits. Once the patience is spent, only files and the cache answer.
    pub async fn load_within(&self, tile: TileId, patience: &Patience) -> Result<Option<T>, Error> {
        let span = tracing::debug_span!("load_tile", source = self.info.name, %tile);
        let load = self.loader.load(tile, patience, &self.runner).instrument(span);
        catch_async_panic("the source", load).await.unwrap_or_else(|_| {
            Err(Error::unreadable(self.info.name_of(tile), "the source panicked"))
        })
    }

    /// All tiles of a source must be equally wide.
    pub fn check_size(&self, tile: TileId, size: usize, expected: usize) -> Result<(), Error> {
        if size == expected {
            return Ok(());
        }
        let cause = format!("it is {size} pixels wide, and others are {expected}");
        Err(Error::malformed(self.info.name_of(tile), cause))
    }

    /// Why all of `asked` tiles were absent.
    pub fn explain_emptiness(&self, asked: u64) -> Error {
        let what = self.info.name.clone();
        if self.endpoints.iter().any(|endpoint| endpoint.key_was_refused()) {
            return Error::KeyRejected { what, status: 403 };
        }
        let mut cause = format!("all {asked} that were asked for are absent or hold no data");
        if self.endpoints.first().is_some_and(|endpoint| endpoint.may_count_rows_wrongly()) {
            cause += "; if its rows count from the south, open it as {z}/{x}/{-y}";
        }
        self.cut_off().unwrap_or(Error::NoTiles { what, cause })
    }

    /// Why a place has no tile, if the source may not be asked.
    pub fn cut_off(&self) -> Option<Error> {
        self.endpoints.iter().find(|endpoint| endpoint.is_cut_off()).map(|_| Error::NoTiles {
            what: self.info.name.clone(),
            cause: "offline, and the cache lacks this place".into(),
        })
    }

    pub async fn probe(&self, lon: f64, lat: f64, within: Duration) -> Result<Reach, Error> {
        if self.endpoints.is_empty() {
            return Ok(Reach::Live);
        }
        let tile_at = |zoom| {
            let tile = self.info.tiling.tile_at(lon, lat, zoom);
            tile.ok_or_else(|| {
                Error::invalid(
                    "place",
                    format!("{lon}, {lat} is outside the tiling of {}", self.info.name),
                )
            })
        };
        let (root, start) = (tile_at(self.info.min_zoom)?, Instant::now());
        let ping_all = async {
            for endpoint in &self.endpoints {
                endpoint.ping(root, within.saturating_sub(start.elapsed())).await?;
            }
            Ok(())
        };
        let Err(fault) = ping_all.await else { return Ok(Reach::Live) };
        // Any visit anywhere leaves the coarse levels in the cache; zoom 12 is only there for 10 km around one.
        for zoom in self.info.max_zoom.min(12)..=self.info.max_zoom {
            let tile = tile_at(zoom)?;
            if self.endpoints.iter().any(|endpoint| endpoint.is_cached(tile)) {
                return Ok(Reach::Cached);
            }
        }
        Err(fault)
    }
}
