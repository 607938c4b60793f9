//! One query: the finest level that has data at a place, and the height between its samples.

use super::tiles::{Fate, Tiles};
use super::{Answer, Elevation, Query};
use crate::decode::shares_placeholder;
use crate::lattice::{Gathered, Heights, Rect, resolve};
use crate::stream::{Lookup, Stored};
use crate::task::{catch_panic, yield_now};
use crate::{Error, SourceInfo, TileId};
use glam::DVec2;
use std::time::Duration;
use web_time::Instant;

/// A server that takes this long to say that a tile is absent is not asked level by level: there may be twenty.
const SLOW: Duration = Duration::from_millis(500);

/// Samples with the tiles at hand. If it needs another, it loads that and starts again.
pub(super) async fn sample(tiles: &mut Tiles, query: &Query) -> Answer {
    let mut fetched = Vec::new();
    loop {
        let mut sampler =
            Sampler { tiles, fetched: &fetched, missing: None, fault: None, gaps: Vec::new() };
        let answer = sampler.sample(query.lon, query.lat);
        let Some(tile) = sampler.missing else { return answer };
        let start = Instant::now();
        let fate = tiles.load(tile, &query.interest).await;
        if matches!(fate, Ok(None)) && start.elapsed() > SLOW && query.interest.strong_count() > 0 {
            tiles.load_ancestors(tile, 3 * start.elapsed()).await;
        }
        fetched.push((tile, fate));
        yield_now().await;
    }
}

struct Sampler<'a> {
    tiles: &'a mut Tiles,
    /// What was loaded for this query. It is not asked for twice, whatever `tiles` keeps.
    fetched: &'a [(TileId, Fate)],
    /// The first tile that has yet to be loaded. The answer is then void.
    missing: Option<TileId>,
    /// The first that this query met, or a later one that ends it.
    fault: Option<Error>,
    /// What the finer levels hold at the place, which has no data in them: each NaN says whether it was a placeholder.
    gaps: Vec<f32>,
}

impl Sampler<'_> {
    fn sample(&mut self, lon: f64, lat: f64) -> Answer {
        if !(lon.is_finite() && lat.abs() <= 90.0) {
            return Err(Error::invalid(
                "place",
                format!("{lon}, {lat} is not a longitude and a latitude"),
            ));
        }
        let info = self.tiles.source.info().clone();
        let (tiling, min_zoom) = (info.tiling, info.min_zoom);
        let Some(map) = tiling.to_map(lon, lat) else { return Ok(None) };
        let mut in_bounds = false;
        for tile in (min_zoom..=self.tiles.source.deepest_zoom)
            .rev()
            .filter_map(|zoom| tiling.tile_at(lon, lat, zoom))
        {
            if self.missing.is_some() {
                return Ok(None);
            }
            // A coarser level of such a source can stand in for a tile that failed, but not for a void.
            if info.has_exact_voids
                && tile.zoom < self.tiles.source.deepest_zoom
                && self.fault.is_none()
            {
                break;
            }
            in_bounds |= info.overlaps(tile);
            let Lookup::Ready(heights) = resolve(&info, tile, &mut |tile| self.load(tile, None))
            else {
                continue;
            };
            let height = match &*heights {
                Heights::Tin(tin) => tin.height_at(tile.within(map)).map(f64::from),
                Heights::Raster(raster) => {
                    let pixel = (tile.within(map) * raster.size as f64)
                        .min(DVec2::splat(raster.size as f64 - 1.0));
                    let (x, y) = (pixel.x as i64, pixel.y as i64);
                    let own = raster.row(y, x, 1)[0];
                    if own.is_nan() {
                        self.gaps.push(own);
                        continue;
                    }
                    if self.gaps.iter().any(|&gap| raster.may_be_blended(x, y, gap)) {
                        continue;
                    }
                    self.between_pixels(&info, map, tile.zoom, raster.size)
                }
            };
            if let Some(height) =
                height.filter(|_| !self.fault.as_ref().is_some_and(Error::is_fatal))
            {
                let ellipsoidal_height =
                    height + catch_panic("the geoid", || self.tiles.source.datum_height(lon, lat))?;
                return Ok(Some(Elevation {
                    height,
                    ellipsoidal_height,
                    zoom: tile.zoom,
                    fault: self.fault.take(),
                }));
            }
        }
        self.fault.take().map_or(Ok(()), Err)?;
        match self.tiles.tally.emptiness(&self.tiles.source) {
            Some(refusal @ Error::KeyRejected { .. }) => Err(refusal),
            _ => self.tiles.source.feed.cut_off().filter(|_| in_bounds).map_or(Ok(None), Err),
        }
    }

    /// Bilinear between the four nearest pixel centres, which may lie in four tiles.
    /// `None` if one of them is the placeholder that a finer level has here.
    fn between_pixels(
        &mut self,
        info: &SourceInfo,
        map: DVec2,
        zoom: u8,
        size: usize,
    ) -> Option<f64> {
        let bits = zoom + size.ilog2() as u8;
        let at = map * (1u64 << bits) as f64 - 0.5;
        let (corner, DVec2 { x, y }) = (at.floor(), at - at.floor());
        let mut lookup = |tile| self.load(tile, Some(size));
        let rect = Rect { x: corner.x as i64, y: corner.y as i64, width: 2, height: 2 };
        let window = Gathered::new(info, rect, bits, zoom, &mut lookup)?.window()?;
        let is_shared = |&gap: &f32| window.heights.iter().any(|&own| shares_placeholder(gap, own));
        if self.gaps.iter().any(is_shared) {
            return None;
        }
        let weights = [(1.0 - x) * (1.0 - y), x * (1.0 - y), (1.0 - x) * y, x * y];
        let known = window.heights.iter().zip(weights).filter(|(height, _)| !height.is_nan());
        // Summing differences keeps level ground exactly level.
        let base = known.clone().next().map_or(0.0, |(&height, _)| f64::from(height));
        let (sum, weight) = known.fold((0.0, 0.0), |(sum, total), (&height, weight)| {
            (sum + (f64::from(height) - base) * weight, total + weight)
        });
        (weight > 0.0).then(|| base + sum / weight)
    }

    /// A tile that fails, or is not `size` wide, counts as absent, and its fault is kept.
    fn load(&mut self, tile: TileId, size: Option<usize>) -> Lookup<Heights> {
        if self.fault.as_ref().is_some_and(Error::is_fatal) {
            return Lookup::Absent;
        }
        let fetched =
            self.fetched.iter().find(|entry| entry.0 == tile).map(|entry| entry.1.clone());
        let Some(fate) = fetched.or_else(|| self.tiles.known(tile)) else {
            self.missing.get_or_insert(tile);
            return Lookup::Pending;
        };
        let checked = fate.and_then(|heights| {
            if let (Some(heights), Some(size)) = (&heights, size) {
                self.tiles.source.feed.check_size(tile, heights.size(), size)?;
            }
            Ok(heights.map_or(Lookup::Absent, Lookup::Ready))
        });
        checked.unwrap_or_else(|fault| {
            if self.fault.is_none() || fault.is_fatal() {
                self.fault = Some(fault);
            }
            Lookup::Absent
        })
    }
}
