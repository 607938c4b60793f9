//! Heights from the finest data that a source has, whatever any scene has loaded.

use crate::lattice::{Gathered, Heights, Rect};
use crate::stream::{Lookup, Stored};
use crate::{Error, TerrainSource, TileId};
use crossbeam_channel::{Receiver, Sender, TryRecvError};
use glam::DVec2;
use lru::LruCache;
use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

const TILES_KEPT: NonZeroUsize = NonZeroUsize::new(64).unwrap();
const ABSENCES_KEPT: NonZeroUsize = NonZeroUsize::new(16_384).unwrap();

/// A height from the source's own samples.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Elevation {
    /// Metres, in the source's datum.
    pub height: f64,
    /// The zoom of the tile that it came from.
    pub zoom: u8,
}

type Answer = Result<Option<Elevation>, Error>;

/// Answers queries for the finest data on a thread of its own, in order. The thread ends when this is dropped.
#[derive(Debug)]
pub struct ElevationService {
    queries: Sender<(f64, f64, Sender<Answer>)>,
    source: TerrainSource,
    tally: Arc<Tally>,
}

/// Source tiles so far.
#[derive(Debug, Default)]
struct Tally {
    loaded: AtomicU64,
    absent: AtomicU64,
}

impl Tally {
    fn emptiness(&self, source: &TerrainSource) -> Option<Error> {
        let [loaded, absent] =
            [&self.loaded, &self.absent].map(|count| count.load(Ordering::Relaxed));
        (loaded == 0 && absent > 0).then(|| source.feed.explain_emptiness(absent))
    }
}

impl ElevationService {
    /// Starts the thread.
    pub fn new(source: TerrainSource) -> Result<Self, Error> {
        let (queries, inbox) = crossbeam_channel::unbounded::<(f64, f64, Sender<Answer>)>();
        let tally = Arc::<Tally>::default();
        let mut sampler = Sampler {
            source: source.clone(),
            tally: tally.clone(),
            tiles: LruCache::new(TILES_KEPT),
            absent: LruCache::sparse(ABSENCES_KEPT),
        };
        // Whoever asked may have stopped caring.
        let serve = move || {
            inbox.iter().for_each(|(lon, lat, reply)| drop(reply.send(sampler.sample(lon, lat))))
        };
        let thread = std::thread::Builder::new().name("terrain-elevation".into()).spawn(serve);
        thread
            .map(|_| Self { queries, source, tally })
            .map_err(|cause| Error::invalid("workers", format!("cannot start a thread: {cause}")))
    }

    /// Asks for the height at a longitude and latitude, interpolated between the finest samples there. It returns at once.
    pub fn request(&self, lon: f64, lat: f64) -> PendingElevation {
        let (reply, answer) = crossbeam_channel::bounded(1);
        // If the thread is gone, the reply's end is dropped, and the answer says so.
        let _ = self.queries.send((lon, lat, reply));
        PendingElevation { receiver: answer, answer: None }
    }

    /// Says so if every tile that has been asked for was absent. Either the source is empty, or all places lay outside it.
    pub fn error(&self) -> Option<Error> {
        self.tally.emptiness(&self.source)
    }
}

/// The answer to [`ElevationService::request`]: a height, `None` where the source has no data, or why it cannot be known:
/// a tile failed, the key was refused, or the source is offline and the cache lacks the place.
#[derive(Debug)]
pub struct PendingElevation {
    receiver: Receiver<Answer>,
    answer: Option<Answer>,
}

fn abandoned() -> Answer {
    Err(Error::unreadable("the elevation", "its thread has ended"))
}

impl PendingElevation {
    /// The answer, if it has come.
    pub fn poll(&mut self) -> Option<&Result<Option<Elevation>, Error>> {
        if self.answer.is_none() {
            self.answer = match self.receiver.try_recv() {
                Err(TryRecvError::Empty) => None,
                received => Some(received.unwrap_or_else(|_| abandoned())),
            };
        }
        self.answer.as_ref()
    }

    /// Blocks until the answer comes.
    pub fn wait(self) -> Result<Option<Elevation>, Error> {
        self.answer.unwrap_or_else(|| self.receiver.recv().unwrap_or_else(|_| abandoned()))
    }
}

struct Sampler {
    source: TerrainSource,
    tally: Arc<Tally>,
    tiles: LruCache<TileId, Arc<Heights>>,
    absent: LruCache<TileId, ()>,
}

impl Sampler {
    fn sample(&mut self, lon: f64, lat: f64) -> Answer {
        if !(lon.is_finite() && lat.abs() <= 90.0) {
            return Err(Error::invalid(
                "place",
                format!("{lon}, {lat} is not a longitude and a latitude"),
            ));
        }
        let (tiling, min_zoom) = (self.source.info().tiling, self.source.info().min_zoom);
        let Some(map) = tiling.to_map(lon, lat) else { return Ok(None) };
        let mut in_bounds = false;
        for tile in (min_zoom..=self.source.deepest_zoom)
            .rev()
            .filter_map(|zoom| tiling.tile_at(lon, lat, zoom))
        {
            in_bounds |= self.source.info().overlaps(tile);
            let height = match self.load(tile)?.as_deref() {
                None => None,
                Some(Heights::Tin(tin)) => tin.height_at(tile.within(map)).map(f64::from),
                Some(Heights::Raster(raster)) => {
                    let pixel = (tile.within(map) * raster.size as f64)
                        .min(DVec2::splat(raster.size as f64 - 1.0));
                    let has_data = !raster.row(pixel.y as i64, pixel.x as i64, 1)[0].is_nan();
                    if has_data { self.between_pixels(map, tile.zoom, raster.size)? } else { None }
                }
            };
            if let Some(height) = height {
                return Ok(Some(Elevation { height, zoom: tile.zoom }));
            }
        }
        match self.tally.emptiness(&self.source) {
            Some(refusal @ Error::KeyRejected { .. }) => Err(refusal),
            _ => self.source.feed.cut_off().filter(|_| in_bounds).map_or(Ok(None), Err),
        }
    }

    /// Bilinear between the four nearest pixel centres, which may lie in four tiles.
    fn between_pixels(&mut self, map: DVec2, zoom: u8, size: usize) -> Result<Option<f64>, Error> {
        let bits = zoom + size.ilog2() as u8;
        let at = map * (1u64 << bits) as f64 - 0.5;
        let (corner, DVec2 { x, y }) = (at.floor(), at - at.floor());
        let (info, mut fault) = (self.source.info().clone(), None);
        let mut lookup = |tile| match self.load(tile) {
            Ok(Some(heights)) if heights.size() == size => Lookup::Ready(heights),
            Ok(None) => Lookup::Absent,
            other => {
                fault = Some(other.map_or_else(
                    |fault| fault,
                    |heights| {
                        self.source.feed.wrong_size(tile, heights.map_or(0, |h| h.size()), size)
                    },
                ));
                Lookup::Pending
            }
        };
        let tiles = Gathered::new(
            &info,
            Rect { x: corner.x as i64, y: corner.y as i64, width: 2, height: 2 },
            bits,
            zoom,
            &mut lookup,
        );
        let Some(window) = tiles.and_then(|tiles| tiles.window()) else {
            return fault.map_or(Ok(None), Err);
        };
        let weights = [(1.0 - x) * (1.0 - y), x * (1.0 - y), (1.0 - x) * y, x * y];
        let known = window.heights.iter().zip(weights).filter(|(height, _)| !height.is_nan());
        // Summing differences keeps level ground exactly level.
        let base = known.clone().next().map_or(0.0, |(&height, _)| f64::from(height));
        let (sum, weight) = known.fold((0.0, 0.0), |(sum, total), (&height, weight)| {
            (sum + (f64::from(height) - base) * weight, total + weight)
        });
        Ok((weight > 0.0).then(|| base + sum / weight))
    }

    fn load(&mut self, tile: TileId) -> Result<Option<Arc<Heights>>, Error> {
        if let Some(heights) = self.tiles.get(&tile) {
            return Ok(Some(heights.clone()));
        }
        let feed = &self.source.feed;
        if !feed.info.overlaps(tile) || self.absent.get(&tile).is_some() {
            return Ok(None);
        }
        let heights = feed.retry.run(|| feed.load(tile))?.map(Arc::new);
        let count = if heights.is_some() { &self.tally.loaded } else { &self.tally.absent };
        count.fetch_add(1, Ordering::Relaxed);
        match &heights {
            Some(heights) => drop(self.tiles.put(tile, heights.clone())),
            None => drop(self.absent.put(tile, ())),
        }
        Ok(heights)
    }
}
