//! Sources that a host writes.

use super::{Loaded, Loader};
use crate::jobs::Runner;
use crate::net::{Patience, Pauses};
use crate::{Error, SourceInfo, TileId};
use std::time::Duration;

/// A source of your own. Wrap it in a [`TerrainSource`](crate::TerrainSource) or an [`ImagerySource`](crate::ImagerySource).
pub trait TileSource: Send + Sync + 'static {
    /// [`TerrainTile`](crate::TerrainTile) or [`ImageTile`](crate::ImageTile).
    type Tile;

    /// What the source covers. Asked once.
    fn info(&self) -> SourceInfo;

    /// Loads a tile. It runs on a worker thread and may block. Where the crate starts no threads, it runs wherever
    /// [`JobRunner::resume`](crate::JobRunner::resume) says: by default in `update` or `poll`.
    ///
    /// `Ok(None)` means that the tile does not exist, and [`Error::Transient`] that it is worth asking again.
    fn load(&self, tile: TileId) -> Result<Option<Self::Tile>, Error>;
}

/// A source of your own that waits without blocking, as it must in a browser. Wrap it with
/// [`TerrainSource::new_async`](crate::TerrainSource::new_async) or [`ImagerySource::new_async`](crate::ImagerySource::new_async).
pub trait AsyncTileSource: Send + Sync + 'static {
    /// [`TerrainTile`](crate::TerrainTile) or [`ImageTile`](crate::ImageTile).
    type Tile;

    /// What the source covers. Asked once.
    fn info(&self) -> SourceInfo;

    /// Loads a tile, with the results of [`TileSource::load`].
    ///
    /// The crate polls the future itself, outside any runtime. It may await
    /// [`RangeReader::read_async`](crate::RangeReader::read_async), or a channel that the host answers.
    fn load(&self, tile: TileId) -> impl Future<Output = Result<Option<Self::Tile>, Error>> + Send;
}

/// A source whose future is ready at its first poll.
pub(super) struct Blocking<S>(pub S);

impl<S: TileSource> AsyncTileSource for Blocking<S> {
    type Tile = S::Tile;

    fn info(&self) -> SourceInfo {
        self.0.info()
    }

    async fn load(&self, tile: TileId) -> Result<Option<S::Tile>, Error> {
        self.0.load(tile)
    }
}

/// Readies a tile for the scene.
type Prepare<From, To> = fn(&SourceInfo, TileId, From) -> Result<Option<To>, Error>;

/// A host's source, which is left alone for as long as its faults ask.
pub(super) struct Custom<S: AsyncTileSource, T> {
    source: S,
    info: SourceInfo,
    pauses: Pauses,
    prepare: Prepare<S::Tile, T>,
}

impl<S: AsyncTileSource, T> Custom<S, T> {
    pub fn new(source: S, info: SourceInfo, prepare: Prepare<S::Tile, T>) -> Self {
        Self { source, info, pauses: Pauses::new(), prepare }
    }
}

impl<S: AsyncTileSource<Tile: Send>, T: Send + 'static> Loader<T> for Custom<S, T> {
    fn load<'a>(&'a self, tile: TileId, patience: &'a Patience, _: &'a Runner) -> Loaded<'a, T> {
        Box::pin(async move {
            let name = self.info.name_of(tile);
            let load =
                self.pauses.respect(&self.info.name, &name, async { self.source.load(tile).await });
            // The host's source keeps its own time limits.
            let loaded = patience.attempt(Duration::ZERO, |_limit| load).await?;
            loaded.map_or(Ok(None), |data| (self.prepare)(&self.info, tile, data))
        })
    }
}
