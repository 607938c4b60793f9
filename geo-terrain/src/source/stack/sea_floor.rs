//! Terrain Tiles' sea floor. From zoom 11 on, its tiles along coasts are made from surveys of the land, whose sea is 0 m.
//! Those zeros are voids in an upper layer, and zoom 10 is the layer under it.

use super::feather::{self, MARGIN, Pair};
use super::heights::HeightLayer;
use super::layer::Context;
use crate::jobs::Runner;
use crate::lattice::{Heights, Rect};
use crate::net::Patience;
use crate::source::{Feed, Loaded, Loader};
use crate::{Error, HeightRaster, TileId};
use std::future::ready;
use std::sync::Arc;

/// The finest zoom that has the sea floor everywhere.
const WHOLE_ZOOM: u8 = 10;
/// Metres. Ground that is less deep than this at that zoom may truly be at 0 m.
const SHALLOW: f32 = -2.0;

pub(in crate::source) struct SeaFloor {
    fine: HeightLayer,
    whole: HeightLayer,
}

impl SeaFloor {
    pub fn restore(feed: Feed<Heights>) -> Feed<Heights> {
        let mut whole = feed.clone();
        whole.info.max_zoom = whole.info.max_zoom.min(WHOLE_ZOOM);
        let loader = Self {
            fine: HeightLayer::new(feed.clone(), None),
            whole: HeightLayer::new(whole, None),
        };
        Feed { loader: Arc::new(loader), ..feed }
    }

    async fn restored(
        &self,
        tile: TileId,
        raster: HeightRaster,
        context: Context<'_>,
    ) -> Result<HeightRaster, Error> {
        let is_lost = |(&own, &floor): (&f32, &f32)| own == 0.0 && floor < SHALLOW;
        let (size, tile_bits) = (raster.size, raster.size.ilog2() as u8);
        let rect = Rect::of_tile(tile, size);
        let floor = self.whole.heights(rect, tile.zoom + tile_bits, context).await?;
        if !raster.heights.iter().zip(&floor).any(is_lost) {
            return Ok(raster);
        }
        self.fine.layer.keep(tile, ready(Ok(Some(Heights::Raster(raster.clone()))))).await?;
        let (mut levels, mut rect) = (Vec::new(), rect.grown(MARGIN));
        for bits in (WHOLE_ZOOM + 1..=tile.zoom).rev().map(|zoom| zoom + tile_bits) {
            let (fine, lower) = (
                self.fine.heights(rect, bits, context).await?,
                self.whole.heights(rect, bits, context).await?,
            );
            let upper = fine
                .iter()
                .zip(&lower)
                .map(|pair| if is_lost(pair) { f32::NAN } else { *pair.0 })
                .collect();
            levels.push(Pair { rect, upper, lower });
            rect = feather::coarser(rect);
        }
        // However high the shore, the sea stays under water.
        let heights = feather::join(&levels).into_iter().zip(raster.heights.iter().zip(&floor));
        HeightRaster::new(
            size,
            heights
                .map(|(height, pair)| if is_lost(pair) { height.min(0.0) } else { height })
                .collect(),
        )
    }
}

impl Loader<Heights> for SeaFloor {
    fn load<'a>(
        &'a self,
        tile: TileId,
        patience: &'a Patience,
        runner: &'a Runner,
    ) -> Loaded<'a, Heights> {
        Box::pin(async move {
            match self.fine.layer.feed.loader.load(tile, patience, runner).await? {
                Some(Heights::Raster(raster))
                    if tile.zoom > WHOLE_ZOOM && raster.heights.contains(&0.0) =>
                {
                    match self.restored(tile, raster.clone(), Context { patience, runner }).await {
                        Err(fault) if fault.is_passing() => Err(fault),
                        // A neighbour that can never be read must not cost this tile too.
                        restored => Ok(Some(Heights::Raster(restored.unwrap_or(raster)))),
                    }
                }
                other => Ok(other),
            }
        })
    }
}
