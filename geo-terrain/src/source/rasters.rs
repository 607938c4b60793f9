//! Height rasters from a server or a folder, and the search for their encoding.

use super::endpoint::Endpoint;
use super::{Loaded, Loader};
use crate::decode::EncodingClues;
use crate::jobs::{EncodingJob, RasterJob, Runner};
use crate::lattice::Heights;
use crate::net::{Body, Patience};
use crate::{Encoding, Error, SourceInfo, TileId, Tiling};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

pub(super) struct Rasters {
    endpoint: Arc<Endpoint>,
    tiling: Tiling,
    min_zoom: u8,
    declared: Option<Encoding>,
    /// The first encoding that a tile's pixels left no doubt of.
    seen: OnceLock<Encoding>,
    /// Whether one tile's ancestors have been asked for it.
    searched: AtomicBool,
}

impl Rasters {
    pub fn new(endpoint: Arc<Endpoint>, info: &SourceInfo, declared: Option<Encoding>) -> Self {
        let (tiling, min_zoom) = (info.tiling, info.min_zoom);
        Self { endpoint, tiling, min_zoom, declared, seen: OnceLock::new(), searched: false.into() }
    }

    fn clues(&self) -> EncodingClues {
        let seen = self.seen.get().copied();
        let may_search = seen.is_none() && !self.searched.load(Ordering::Acquire);
        EncodingClues { declared: self.declared, seen, may_search }
    }

    /// The outer `None` says that the tile could be in either encoding.
    async fn run(
        &self,
        tile: TileId,
        bytes: Body,
        runner: &Runner,
    ) -> Result<Option<Option<Heights>>, Error> {
        let (file, clues) = (self.endpoint.file(tile, self.tiling, bytes), self.clues());
        let Some(decoded) = runner.run(RasterJob { file, clues }).await? else { return Ok(None) };
        if let Some(evident) = decoded.evident {
            self.seen.get_or_init(|| evident);
        }
        Ok(Some(decoded.heights))
    }

    async fn decode(
        &self,
        tile: TileId,
        bytes: Body,
        patience: &Patience,
        runner: &Runner,
    ) -> Result<Option<Heights>, Error> {
        if let Some(heights) = self.run(tile, bytes.clone(), runner).await? {
            return Ok(heights);
        }
        for zoom in (self.min_zoom..tile.zoom).rev() {
            if !self.clues().may_search {
                break;
            }
            let ancestor = tile.ancestor(zoom);
            let study = |bytes| {
                runner.run(EncodingJob { file: self.endpoint.file(ancestor, self.tiling, bytes) })
            };
            match self.endpoint.load(ancestor, &study, patience).await {
                Ok(Some(Some(evident))) => _ = self.seen.get_or_init(|| evident),
                Err(fault) if fault.is_passing() => return Err(fault),
                _ => {}
            }
        }
        self.searched.store(true, Ordering::Release);
        Ok(self.run(tile, bytes, runner).await?.flatten())
    }
}

impl Loader<Heights> for Rasters {
    fn load<'a>(
        &'a self,
        tile: TileId,
        patience: &'a Patience,
        runner: &'a Runner,
    ) -> Loaded<'a, Heights> {
        Box::pin(async move {
            let decode = |bytes: Body| self.decode(tile, bytes, patience, runner);
            Ok(self.endpoint.load(tile, &decode, patience).await?.flatten())
        })
    }
}
