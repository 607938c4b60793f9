//! Building and freeing shapes away from the frame thread. No other module starts a thread.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use crossbeam_channel::{Receiver, Sender, TryRecvError};

use super::{GroundMesh, GroundShape};
use crate::error::{Error, Result, require};

pub(super) type Job = Box<dyn FnOnce() + Send>;

/// Worker threads that turn meshes into shapes, in the order asked.
///
/// The threads end once the builder, its clones and every shape from it have been dropped.
#[derive(Clone, Debug)]
pub struct GroundBuilder {
    jobs: Sender<Job>,
}

impl GroundBuilder {
    /// Starts `threads` workers.
    pub fn new(threads: usize) -> Result<Self> {
        require((1..=256).contains(&threads), "threads", "from 1 to 256", threads)?;
        let (jobs, queue) = crossbeam_channel::unbounded::<Job>();
        for index in 0..threads {
            let queue = queue.clone();
            std::thread::Builder::new()
                .name(format!("ground-builder-{index}"))
                .spawn(move || queue.iter().for_each(|job| job()))
                .map_err(Error::Thread)?;
        }
        Ok(Self { jobs })
    }

    /// Queues a build and returns at once. `mesh` runs on the worker too, so it is the place to
    /// copy, clip or convert the triangles.
    pub fn build(&self, mesh: impl FnOnce() -> GroundMesh + Send + 'static) -> PendingGround {
        let (done, result) = crossbeam_channel::bounded(1);
        let wanted = Arc::new(());
        let interest = Arc::downgrade(&wanted);
        let disposal = self.jobs.clone();
        // A job that is refused or unwanted drops `done`, which a waiting host sees as an error.
        let _ = self.jobs.send(Box::new(move || {
            if interest.strong_count() > 0 {
                let build = AssertUnwindSafe(|| GroundShape::build(mesh(), Some(disposal)));
                let _ = done.send(catch_unwind(build).unwrap_or_else(|panic| Err(cause(&*panic))));
            }
        }));
        PendingGround { result, _wanted: wanted }
    }
}

fn cause(panic: &(dyn std::any::Any + Send)) -> Error {
    let text = panic.downcast_ref::<String>().map(String::as_str);
    let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message");
    Error::BuildFailed(format!("making its mesh panicked: {text}"))
}

/// A shape that is being built. Dropping it cancels a build that has not begun.
#[derive(Debug)]
#[must_use = "dropping it cancels the build"]
pub struct PendingGround {
    result: Receiver<Result<GroundShape>>,
    _wanted: Arc<()>,
}

impl PendingGround {
    /// The result, if it is ready. It is handed out once; to ask again is an error.
    pub fn poll(&mut self) -> Option<Result<GroundShape>> {
        match self.result.try_recv() {
            Ok(result) => Some(result),
            Err(TryRecvError::Empty) => None,
            Err(TryRecvError::Disconnected) => Some(Err(already_taken())),
        }
    }

    /// Blocks until the result is ready, for a host that has no frames to keep up.
    pub fn wait(self) -> Result<GroundShape> {
        self.result.recv().map_err(|_| already_taken())?
    }
}

fn already_taken() -> Error {
    Error::BuildFailed("its result was already taken by `poll`".into())
}
