//! Where tiles come from.

mod availability;
mod discover;
mod endpoint;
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
mod stored;
mod terrain;
mod tile_map;
mod tilejson;

pub use imagery::ImagerySource;
pub use info::{Datum, SourceInfo};
pub use options::SourceOptions;
pub(crate) use terrain::Geoid;
pub use terrain::{TerrainSource, TerrainTile};

use crate::jobs::Runner;
use crate::net::{Patience, Pauses};
use crate::{Error, Retry, TileId};
use endpoint::Endpoint;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::{Duration, Instant};

/// A source of your own. Wrap it in a [`TerrainSource`] or an [`ImagerySource`].
pub trait TileSource: Send + Sync + 'static {
    /// [`TerrainTile`] or [`ImageTile`](crate::ImageTile).
    type Tile;

    /// What the source covers. Asked once.
    fn info(&self) -> SourceInfo;

    /// Loads a tile. It runs on a worker thread and may block.
    ///
    /// `Ok(None)` means that the tile does not exist, and [`Error::Transient`] that it is worth asking again.
    fn load(&self, tile: TileId) -> Result<Option<Self::Tile>, Error>;
}

/// The loader of a host's source, which leaves it alone for as long as its faults ask.
fn patient<S: TileSource>(
    source: S,
    info: SourceInfo,
) -> impl Fn(TileId, &Patience) -> Result<Option<S::Tile>, Error> {
    let pauses = Pauses::new();
    move |tile, patience| {
        // The host's source keeps its own time limits.
        let load = |_limit| pauses.respect(&info.name, &info.name_of(tile), || source.load(tile));
        patience.attempt(Duration::ZERO, load)
    }
}

/// How a source can be had, as found by [`TerrainSource::probe`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reach {
    /// It answers, or needs no network.
    Live,
    /// It does not answer, but the disk cache holds the place. Open it offline to spare the retries.
    Cached,
}

type Loader<T> = dyn Fn(TileId, &Patience) -> Result<Option<T>, Error> + Send + Sync;

/// What terrain and imagery sources have in common.
pub(crate) struct Feed<T> {
    pub info: SourceInfo,
    pub retry: Retry,
    pub runner: Runner,
    load: Arc<Loader<T>>,
    /// One for each layer, and none for a source of the host's.
    endpoints: Vec<Arc<Endpoint>>,
    /// Whether loading mostly waits, so that more threads than cores pay off.
    pub waits: bool,
}

impl<T> Clone for Feed<T> {
    fn clone(&self) -> Self {
        Self {
            info: self.info.clone(),
            runner: self.runner.clone(),
            load: self.load.clone(),
            endpoints: self.endpoints.clone(),
            ..*self
        }
    }
}

impl<T> Feed<T> {
    fn new(
        info: SourceInfo,
        load: impl Fn(TileId, &Patience) -> Result<Option<T>, Error> + Send + Sync + 'static,
    ) -> Result<Self, Error> {
        info.validate()?;
        Ok(Self {
            info,
            retry: Retry::default(),
            runner: Runner::default(),
            load: Arc::new(load),
            endpoints: Vec::new(),
            waits: true,
        })
    }

    fn served_by(self, endpoints: Vec<Arc<Endpoint>>, retry: Retry) -> Self {
        Self {
            waits: endpoints.iter().any(|endpoint| endpoint.is_remote()),
            endpoints,
            retry,
            ..self
        }
    }

    /// How much time faults may cost before their cause is reported.
    pub fn patience(&self) -> Duration {
        let timeout = self.endpoints.first().map_or(Duration::ZERO, |first| first.http.timeout);
        self.retry.outlasting(timeout).patience
    }

    pub fn load(&self, tile: TileId) -> Result<Option<T>, Error> {
        self.load_within(tile, &Patience::endless())
    }

    /// For a caller who waits. Once the patience is spent, only files and the cache answer.
    pub fn load_within(&self, tile: TileId, patience: &Patience) -> Result<Option<T>, Error> {
        let _span = tracing::debug_span!("load_tile", source = self.info.name, %tile).entered();
        catch_unwind(AssertUnwindSafe(|| (self.load)(tile, patience))).unwrap_or_else(|_| {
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

    fn probe(&self, lon: f64, lat: f64, within: Duration) -> Result<Reach, Error> {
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
        let ping =
            |endpoint: &Arc<Endpoint>| endpoint.ping(root, within.saturating_sub(start.elapsed()));
        let Err(fault) = self.endpoints.iter().try_for_each(ping) else {
            return Ok(Reach::Live);
        };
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
