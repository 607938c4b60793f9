//! Layers of imagery.

use super::layer::{Context, Layer};
use super::{TILE_BITS, TILING};
use crate::jobs::Runner;
use crate::net::Patience;
use crate::source::{Loaded, Loader};
use crate::texture::Drape;
use crate::{Error, ImageTile, ImagerySource, TileId};

const SIZE: usize = 1 << TILE_BITS;

pub(in crate::source) struct ImageStack {
    /// The top one first.
    layers: Vec<Layer<ImageTile>>,
}

impl ImageStack {
    pub fn source(sources: &[ImagerySource]) -> Result<ImagerySource, Error> {
        let feeds: Vec<_> = sources.iter().map(|source| &source.feed).collect();
        let info = super::describe(&feeds);
        let stack = Self { layers: feeds.iter().map(|&feed| Layer::new(feed.clone())).collect() };
        Ok(ImagerySource { feed: super::feed(info, stack, &feeds)? })
    }
}

impl Loader<ImageTile> for ImageStack {
    fn load<'a>(
        &'a self,
        tile: TileId,
        patience: &'a Patience,
        runner: &'a Runner,
    ) -> Loaded<'a, ImageTile> {
        Box::pin(async move {
            let mut pixels = vec![[0; 4]; SIZE * SIZE];
            let centres = (0..SIZE).map(|at| (at as f64 + 0.5) / SIZE as f64);
            let places: Vec<_> = centres.map(|at| TILING.lon_lat(tile, at, at)).collect();
            for (nth, layer) in self.layers.iter().enumerate() {
                let info = layer.info();
                let zoom =
                    tile.zoom.saturating_sub(u8::from(info.tiling != TILING)).min(info.max_zoom);
                let drape = layer
                    .gather(Context { patience, runner }, |lookup| {
                        Drape::gather(tile, TILING, info, zoom, lookup)
                    })
                    .await?;
                let mut own = vec![[0; 4]; SIZE * SIZE];
                drape.paint(&mut own, SIZE);
                // An upper layer's coarse tiles reach far beyond its bounds, and must not hide what lies there.
                let shows = |at: usize| {
                    nth + 1 == self.layers.len()
                        || info.covers(places[at % SIZE].0, places[at / SIZE].1)
                };
                for (at, (pixel, own)) in pixels.iter_mut().zip(own).enumerate() {
                    if pixel[3] == 0 && shows(at) {
                        *pixel = own;
                    }
                }
                if pixels.iter().all(|pixel| pixel[3] != 0) {
                    break;
                }
            }
            ImageTile::new(SIZE, pixels.into_flattened()).map(Some)
        })
    }
}
