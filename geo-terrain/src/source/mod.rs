//! Where tiles come from.

mod availability;
mod endpoint;
mod folder;
mod imagery;
mod info;
mod json;
mod manifest;
mod open;
mod options;
mod presets;
mod terrain;

pub use imagery::ImagerySource;
pub use info::{Datum, SourceInfo};
pub use options::SourceOptions;
pub(crate) use terrain::Geoid;
pub use terrain::{TerrainSource, TerrainTile};

use crate::net::Pauses;
use crate::{Error, Retry, TileId};
use endpoint::Endpoint;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Duration;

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
) -> impl Fn(TileId) -> Result<Option<S::Tile>, Error> {
    let pauses = Pauses::new();
    move |tile| pauses.respect(&info.name, &info.name_of(tile), || source.load(tile))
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

/// What terrain and imagery sources have in common.
pub(crate) struct Feed<T> {
    pub info: SourceInfo,
    pub retry: Retry,
    load: Arc<dyn Fn(TileId) -> Result<Option<T>, Error> + Send + Sync>,
    endpoint: Option<Arc<Endpoint>>,
    /// Whether loading mostly waits, so that more threads than cores pay off.
    pub waits: bool,
}

impl<T> Clone for Feed<T> {
    fn clone(&self) -> Self {
        Self {
            info: self.info.clone(),
            load: self.load.clone(),
            endpoint: self.endpoint.clone(),
            ..*self
        }
    }
}

impl<T> Feed<T> {
    fn new(
        info: SourceInfo,
        load: impl Fn(TileId) -> Result<Option<T>, Error> + Send + Sync + 'static,
    ) -> Result<Self, Error> {
        info.validate()?;
        Ok(Self {
            info,
            retry: Retry::default(),
            load: Arc::new(load),
            endpoint: None,
            waits: true,
        })
    }

    fn served_by(self, endpoint: Arc<Endpoint>, retry: Retry) -> Self {
        Self { waits: endpoint.is_remote(), endpoint: Some(endpoint), retry, ..self }
    }

    pub fn load(&self, tile: TileId) -> Result<Option<T>, Error> {
        let _span = tracing::debug_span!("load_tile", source = self.info.name, %tile).entered();
        catch_unwind(AssertUnwindSafe(|| (self.load)(tile))).unwrap_or_else(|_| {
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
        match &self.endpoint {
            Some(endpoint) if endpoint.key_was_refused() => {
                Error::KeyRejected { what, status: 403 }
            }
            _ => self.cut_off().unwrap_or(Error::NoTiles {
                what,
                cause: format!("all {asked} that were asked for are absent or hold no data"),
            }),
        }
    }

    /// Why a place has no tile, if the source may not be asked.
    pub fn cut_off(&self) -> Option<Error> {
        self.endpoint.as_ref().filter(|endpoint| endpoint.is_cut_off()).map(|_| Error::NoTiles {
            what: self.info.name.clone(),
            cause: "offline, and the cache lacks this place".into(),
        })
    }

    fn probe(&self, lon: f64, lat: f64, within: Duration) -> Result<Reach, Error> {
        let Some(endpoint) = &self.endpoint else { return Ok(Reach::Live) };
        let tile_at = |zoom| {
            let tile = self.info.tiling.tile_at(lon, lat, zoom);
            tile.ok_or_else(|| {
                Error::invalid(
                    "place",
                    format!("{lon}, {lat} is outside the tiling of {}", self.info.name),
                )
            })
        };
        let Err(fault) = endpoint.ping(tile_at(self.info.min_zoom)?, within) else {
            return Ok(Reach::Live);
        };
        // Any visit anywhere leaves the coarse levels in the cache; zoom 12 is only there for 10 km around one.
        for zoom in self.info.max_zoom.min(12)..=self.info.max_zoom {
            if endpoint.is_cached(tile_at(zoom)?) {
                return Ok(Reach::Cached);
            }
        }
        Err(fault)
    }
}
