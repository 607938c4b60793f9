//! Layers of heights.

use super::feather::{self, MARGIN, Pair};
use super::layer::{Context, Layer};
use super::{TILE_BITS, TILING, stack_zoom};
use crate::geodesy::{Geoid, wrap_longitude};
use crate::jobs::Runner;
use crate::lattice::{Gathered, Heights, Rect};
use crate::net::Patience;
use crate::source::{Feed, Loaded, Loader};
use crate::stream::{Lookup, Stored};
use crate::task::BoxFuture;
use crate::{Datum, Error, HeightRaster, TerrainSource, TileId, Tiling};
use std::sync::OnceLock;

/// The finest lattice on which feathering starts. Its pixels are about 30 m wide, so it reaches 100 m or more.
const FEATHER_BITS: u8 = 20;
/// A coarse layer's feathering starts this many levels above its finest.
const FEATHER_LEVELS: u8 = 4;

/// A layer that gives its heights on any lattice of Web Mercator.
pub(super) struct HeightLayer {
    pub layer: Layer<Heights>,
    /// Pixels along its tiles' sides, once one has come.
    size: OnceLock<usize>,
    /// What is taken off its heights, if they are above the ellipsoid and the stack's are not.
    geoid: Option<Geoid>,
}

fn lon_lat(x: i64, y: i64, bits: u8) -> (f64, f64) {
    let map = |at: i64| (at as f64 + 0.5) / (1u64 << bits) as f64;
    (wrap_longitude(TILING.lon(map(x))), TILING.lat(map(y)))
}

impl HeightLayer {
    pub fn new(feed: Feed<Heights>, geoid: Option<Geoid>) -> Self {
        Self { layer: Layer::new(feed), size: OnceLock::new(), geoid }
    }

    fn tile_bits(&self) -> u8 {
        self.size.get().map_or(TILE_BITS, |size| size.ilog2() as u8)
    }

    /// Those of its finest lattice.
    fn finest_bits(&self) -> u8 {
        stack_zoom(self.layer.info(), self.layer.info().max_zoom) + self.tile_bits()
    }

    fn feather_bits(&self) -> u8 {
        FEATHER_BITS.min(self.finest_bits().saturating_sub(FEATHER_LEVELS)).max(TILE_BITS)
    }

    /// Whether its bounds reach a rectangle.
    fn touches(&self, rect: Rect, bits: u8) -> bool {
        let map = |at: i64| at as f64 / (1u64 << bits) as f64;
        let [right, bottom] = [rect.x + rect.width as i64, rect.y + rect.height as i64];
        let area = [
            TILING.lon(map(rect.x)),
            TILING.lat(map(bottom)),
            TILING.lon(map(right)),
            TILING.lat(map(rect.y)),
        ];
        self.layer.info().overlaps_area(area)
    }

    /// Whether it may bend the layers under it there.
    fn is_near(&self, rect: Rect, bits: u8) -> bool {
        // The levels' reaches add up to twice that of the coarsest.
        self.touches(rect.grown((3 * MARGIN) << bits.saturating_sub(self.feather_bits())), bits)
    }

    pub async fn heights(
        &self,
        rect: Rect,
        bits: u8,
        context: Context<'_>,
    ) -> Result<Vec<f32>, Error> {
        let mut heights = match self.layer.info().tiling {
            Tiling::WebMercator => self.on_own_lattice(rect, bits, context).await?,
            Tiling::Geographic => self.resampled(rect, bits, context).await?,
        };
        if let Some(geoid) = &self.geoid {
            for_each_place(&mut heights, rect, bits, |height, lon, lat| {
                *height -= geoid.height(lon, lat) as f32
            });
        }
        Ok(heights)
    }

    /// As an upper layer. Its coarse tiles reach far beyond its bounds, and must not hide what lies there.
    async fn heights_within_bounds(
        &self,
        rect: Rect,
        bits: u8,
        context: Context<'_>,
    ) -> Result<Vec<f32>, Error> {
        let (mut heights, info) = (self.heights(rect, bits, context).await?, self.layer.info());
        if !info.has_exact_voids {
            for_each_place(&mut heights, rect, bits, |height, lon, lat| {
                *height = if info.covers(lon, lat) { *height } else { f32::NAN }
            });
        }
        Ok(heights)
    }

    /// The geographic lattice of one bit less has the same columns.
    async fn resampled(
        &self,
        rect: Rect,
        bits: u8,
        context: Context<'_>,
    ) -> Result<Vec<f32>, Error> {
        let row = |y: i64| {
            Tiling::Geographic.y(lon_lat(0, y, bits).1) * (1u64 << (bits - 1)) as f64 - 0.5
        };
        let [first, last] =
            [rect.y, rect.y + rect.height as i64 - 1].map(|y| row(y).floor() as i64);
        let own = self
            .on_own_lattice(
                Rect { y: first, height: (last - first + 2) as usize, ..rect },
                bits - 1,
                context,
            )
            .await?;
        let rows = (rect.y..).take(rect.height).flat_map(|y| {
            let (above, share) = (
                (row(y).floor() as i64 - first) as usize * rect.width,
                (row(y) - row(y).floor()) as f32,
            );
            own[above..][..rect.width]
                .iter()
                .zip(&own[above + rect.width..])
                .map(move |(a, b)| a + (b - a) * share)
        });
        Ok(rows.collect())
    }

    async fn on_own_lattice(
        &self,
        rect: Rect,
        bits: u8,
        context: Context<'_>,
    ) -> Result<Vec<f32>, Error> {
        let (info, mut fault) = (self.layer.info(), None);
        let gather = |lookup: &mut dyn FnMut(TileId) -> Lookup<Heights>| loop {
            // The first tile to come tells their size, and with it which tiles are needed.
            let tile_bits = self.tile_bits();
            let Some(zoom) = bits.checked_sub(tile_bits) else { break Some(None) };
            let zoom = if info.meshes { zoom.min(info.max_zoom) } else { zoom };
            let gathered = Gathered::new(info, rect, bits, zoom, &mut |tile| match lookup(tile) {
                Lookup::Ready(heights) => {
                    let checked = self.layer.feed.check_size(
                        tile,
                        heights.size(),
                        *self.size.get_or_init(|| heights.size()),
                    );
                    fault = fault.take().or(checked.err());
                    Lookup::Ready(heights)
                }
                other => other,
            });
            if self.tile_bits() == tile_bits {
                break gathered.map(Some);
            }
        };
        let gathered = self.layer.gather(context, gather).await?;
        fault.map_or(Ok(()), Err)?;
        let window = gathered.and_then(|gathered| gathered.window());
        Ok(window.map_or_else(|| vec![f32::NAN; rect.width * rect.height], |window| window.heights))
    }
}

fn for_each_place(heights: &mut [f32], rect: Rect, bits: u8, change: impl Fn(&mut f32, f64, f64)) {
    let lons: Vec<_> = (rect.x..).take(rect.width).map(|x| lon_lat(x, 0, bits).0).collect();
    for (row, y) in heights.chunks_mut(rect.width).zip(rect.y..) {
        let lat = lon_lat(0, y, bits).1;
        row.iter_mut().zip(&lons).for_each(|(height, &lon)| change(height, lon, lat));
    }
}

pub(in crate::source) struct HeightStack {
    /// The top one first.
    layers: Vec<HeightLayer>,
    has_exact_voids: bool,
}

impl HeightStack {
    pub fn source(sources: &[TerrainSource]) -> Result<TerrainSource, Error> {
        let feeds: Vec<_> = sources.iter().map(|source| &source.feed).collect();
        let mut info = super::describe(&feeds);
        let at_sea_level = sources.iter().find(|source| source.info().datum == Datum::SeaLevel);
        let geoid = at_sea_level.map(|source| source.geoid.clone().unwrap_or(Geoid::Egm96));
        (info.datum, info.bordered) =
            (if geoid.is_some() { Datum::SeaLevel } else { Datum::Ellipsoid }, true);
        let layer = |source: &TerrainSource| {
            let mut feed = source.feed.clone();
            if feed.info.has_exact_voids {
                feed.info.max_zoom = source.deepest_zoom;
            }
            HeightLayer::new(
                feed,
                geoid.clone().filter(|_| source.info().datum == Datum::Ellipsoid),
            )
        };
        let stack = Self {
            layers: sources.iter().map(layer).collect(),
            has_exact_voids: info.has_exact_voids,
        };
        // One more, for tiles of 512 pixels.
        let deepest_zoom = (info.max_zoom + 1).min(crate::tiling::MAX_ZOOM);
        Ok(TerrainSource { feed: super::feed(info, stack, &feeds)?, geoid, deepest_zoom })
    }
}

fn composite<'a>(
    layers: &'a [HeightLayer],
    rect: Rect,
    bits: u8,
    context: Context<'a>,
) -> BoxFuture<'a, Result<Vec<f32>, Error>> {
    Box::pin(async move {
        let (top, under) = layers.split_first().expect("a stack has a layer");
        if under.is_empty() {
            return top.heights(rect, bits, context).await;
        }
        if !top.is_near(rect, bits) {
            return composite(under, rect, bits, context).await;
        }
        let own = top.heights_within_bounds(rect, bits, context).await?;
        if !own.iter().any(|height| height.is_nan()) {
            return Ok(own);
        }
        let (mut levels, mut rect) = (Vec::new(), rect.grown(MARGIN));
        for bits in (top.feather_bits().min(bits)..=bits).rev() {
            let upper = top.heights_within_bounds(rect, bits, context).await?;
            levels.push(Pair { rect, upper, lower: composite(under, rect, bits, context).await? });
            rect = feather::coarser(rect);
        }
        Ok(feather::join(&levels))
    })
}

impl Loader<Heights> for HeightStack {
    fn load<'a>(
        &'a self,
        tile: TileId,
        patience: &'a Patience,
        runner: &'a Runner,
    ) -> Loaded<'a, Heights> {
        Box::pin(async move {
            let (size, bits) = (1 << TILE_BITS, tile.zoom + TILE_BITS);
            let rect = Rect::of_tile(tile, size).grown(1);
            // Where no layer is this fine, an ancestor stands in, as in any ragged pyramid.
            let adds_detail =
                |layer: &HeightLayer| layer.finest_bits() >= bits && layer.is_near(rect, bits);
            if !self.has_exact_voids && !self.layers.iter().any(adds_detail) {
                return Ok(None);
            }
            let heights = composite(&self.layers, rect, bits, Context { patience, runner }).await?;
            if heights.iter().all(|height| height.is_nan()) {
                return Ok(None);
            }
            HeightRaster::with_border(size, heights).map(|raster| Some(Heights::Raster(raster)))
        })
    }
}
