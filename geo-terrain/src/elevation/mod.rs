//! Heights from the finest data that a source has, whatever any scene has loaded.

mod kept;
mod sampler;
mod tiles;
mod worker;

use crate::task::Task;
use crate::{Error, TerrainSource};
use crossbeam_channel::{Receiver, Sender, TryRecvError};
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::{Arc, Weak};
use tiles::{Tally, Tiles};
use web_time::Instant;
use worker::Worker;

/// A height from the source's own samples.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Elevation {
    /// Metres, in the source's datum.
    pub height: f64,
    /// Metres above the WGS84 ellipsoid, as a [`Geodetic`](crate::Geodetic) and a satellite receiver have them.
    pub ellipsoidal_height: f64,
    /// The zoom of the tile that it came from.
    pub zoom: u8,
    /// Why a tile that might have given a finer answer could not be had. `None` if this is the best that the source has.
    pub fault: Option<Error>,
}

type Answer = Result<Option<Elevation>, Error>;

struct Query {
    lon: f64,
    lat: f64,
    asked: Instant,
    reply: Sender<Answer>,
    /// Lives as long as the [`PendingElevation`].
    interest: Weak<()>,
}

/// Answers queries for the finest data on a thread of its own, in order. Once this is dropped, the thread ends
/// with the last answer that is still awaited. If the source has a [`JobRunner`](crate::JobRunner), or the crate has no
/// threads, none is started, and [`PendingElevation::poll`] moves the work on.
///
/// It keeps up to 256 MiB of decoded tiles. For a list that spans more, make the requests before you wait for any:
/// queries that wait together share their tiles.
#[derive(Debug)]
pub struct ElevationService {
    queries: Sender<Query>,
    /// Dropped after `queries`, so that the task wakes to find them closed.
    task: WakeOnDrop,
    source: TerrainSource,
    tally: Arc<Tally>,
}

#[derive(Debug)]
struct WakeOnDrop(Arc<Task>);

impl Drop for WakeOnDrop {
    fn drop(&mut self) {
        self.0.wake();
    }
}

impl ElevationService {
    /// Starts the thread, if there is to be one.
    pub fn new(source: TerrainSource) -> Result<Self, Error> {
        let (queries, inbox) = crossbeam_channel::unbounded::<Query>();
        let tally = Arc::<Tally>::default();
        let worker = Worker::new(Tiles::new(source.clone(), tally.clone()));
        let task =
            Arc::new(Task::spawn("terrain-elevation", &source.feed.runner, worker.serve(inbox))?);
        Ok(Self { queries, task: WakeOnDrop(task), source, tally })
    }

    /// Asks for the height at a longitude and latitude, interpolated between the finest samples there. It returns at once.
    ///
    /// Where a tile fails for good, its ancestor answers, as in a scene, and [`Elevation::fault`] says so.
    /// Faults hold the answer back for at most [`Retry::patience`](crate::Retry::patience).
    pub fn request(&self, lon: f64, lat: f64) -> PendingElevation {
        let (reply, answer) = crossbeam_channel::bounded(1);
        let interest = Arc::new(());
        // If the task is gone, the reply's end is dropped, and the answer says so.
        let _ = self.queries.send(Query {
            lon,
            lat,
            asked: Instant::now(),
            reply,
            interest: Arc::downgrade(&interest),
        });
        self.task.0.wake();
        PendingElevation {
            receiver: answer,
            answer: None,
            task: self.task.0.clone(),
            _interest: interest,
        }
    }

    /// Says so if every tile that has been asked for was absent. Either the source is empty, or all places lay outside it.
    pub fn error(&self) -> Option<Error> {
        self.tally.emptiness(&self.source)
    }
}

/// The answer to [`ElevationService::request`]: a height, `None` where the source has no data, or why it cannot be known:
/// a tile failed and no ancestor has data, the key or the encoding is wrong, or the source is offline and the cache lacks the place.
///
/// Dropping it cancels the query: no further tile is requested for it.
#[derive(Debug)]
pub struct PendingElevation {
    receiver: Receiver<Answer>,
    answer: Option<Answer>,
    task: Arc<Task>,
    _interest: Arc<()>,
}

// The task catches its own panics.
impl UnwindSafe for PendingElevation {}
impl RefUnwindSafe for PendingElevation {}

fn abandoned() -> Answer {
    Err(Error::unreadable("the elevation", "its task has ended"))
}

impl PendingElevation {
    /// The answer, if it has come.
    pub fn poll(&mut self) -> Option<&Result<Option<Elevation>, Error>> {
        if self.answer.is_none() {
            if self.receiver.is_empty() {
                self.task.advance();
            }
            self.answer = match self.receiver.try_recv() {
                Err(TryRecvError::Empty) => None,
                received => Some(received.unwrap_or_else(|_| abandoned())),
            };
        }
        self.answer.as_ref()
    }

    /// Blocks until the answer comes, so a host's fetcher and runner must answer from another thread.
    /// On WebAssembly it is an error if it would have to sleep.
    pub fn wait(self) -> Result<Option<Elevation>, Error> {
        self.answer.unwrap_or_else(|| self.task.wait_for(&self.receiver)?.unwrap_or_else(abandoned))
    }
}
