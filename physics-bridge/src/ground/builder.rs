//! Building and freeing shapes away from the frame thread. No other module starts a thread.

use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, PoisonError};

use crossbeam_channel::{Receiver, Sender, TryRecvError};

use super::{GroundMesh, GroundShape};
use crate::error::{Error, Result, require};

pub(super) type Job = Box<dyn FnOnce() + Send>;

/// Worker threads that turn meshes into shapes, in the order asked, or [no threads](Self::without_threads).
///
/// The threads end once the builder, its clones and every shape from it have been dropped.
#[derive(Clone, Debug)]
pub struct GroundBuilder {
    /// `None` if it has no threads.
    jobs: Option<Sender<Job>>,
}

impl GroundBuilder {
    /// Starts `threads` workers. WebAssembly has none, so there it is [`Self::without_threads`].
    pub fn new(threads: usize) -> Result<Self> {
        require((1..=256).contains(&threads), "threads", "from 1 to 256", threads)?;
        if cfg!(target_family = "wasm") {
            return Ok(Self::without_threads());
        }
        let (jobs, queue) = crossbeam_channel::unbounded::<Job>();
        for index in 0..threads {
            let queue = queue.clone();
            std::thread::Builder::new()
                .name(format!("ground-builder-{index}"))
                .spawn(move || queue.iter().for_each(|job| job()))
                .map_err(Error::Thread)?;
        }
        Ok(Self { jobs: Some(jobs) })
    }

    /// A builder that starts no thread. Each shape is built by the first `poll` or `wait` of its
    /// [`PendingGround`]: poll as many a frame as there is time for, or wait on a task pool.
    pub fn without_threads() -> Self {
        Self { jobs: None }
    }

    /// Queues a build and returns at once. `mesh` runs on the worker too, so it is the place to
    /// copy, clip or convert the triangles.
    pub fn build(&self, mesh: impl FnOnce() -> GroundMesh + Send + 'static) -> PendingGround {
        let (done, result) = crossbeam_channel::bounded(1);
        let wanted = Arc::new(());
        let interest = Arc::downgrade(&wanted);
        let disposal = self.jobs.clone();
        // A job that is refused or unwanted drops `done`, which a waiting host sees as an error.
        let job: Job = Box::new(move || {
            if interest.strong_count() > 0 {
                let build = AssertUnwindSafe(|| GroundShape::build(mesh(), disposal));
                let _ = done.send(catch_unwind(build).unwrap_or_else(|panic| Err(cause(&*panic))));
            }
        });
        let own_job = match &self.jobs {
            Some(jobs) => {
                let _ = jobs.send(job);
                None
            }
            None => Some(job),
        };
        PendingGround { result, own_job: Mutex::new(own_job), _wanted: wanted }
    }
}

fn cause(panic: &(dyn std::any::Any + Send)) -> Error {
    let text = panic.downcast_ref::<String>().map(String::as_str);
    let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message");
    Error::BuildFailed(format!("making its mesh panicked: {text}"))
}

/// A shape that is being built. Dropping it cancels a build that has not begun.
#[must_use = "dropping it cancels the build"]
pub struct PendingGround {
    result: Receiver<Result<GroundShape>>,
    /// The build itself, if no worker has it. The lock only keeps this type `Sync`.
    own_job: Mutex<Option<Job>>,
    _wanted: Arc<()>,
}

impl fmt::Debug for PendingGround {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PendingGround").field("ready", &!self.result.is_empty()).finish()
    }
}

impl PendingGround {
    /// The result, if it is ready. It is handed out once; to ask again is an error.
    pub fn poll(&mut self) -> Option<Result<GroundShape>> {
        self.run_own_job();
        match self.result.try_recv() {
            Ok(result) => Some(result),
            Err(TryRecvError::Empty) => None,
            Err(TryRecvError::Disconnected) => Some(Err(already_taken())),
        }
    }

    /// Blocks until the result is ready, for a host that has no frames to keep up.
    pub fn wait(mut self) -> Result<GroundShape> {
        self.run_own_job();
        self.result.recv().map_err(|_| already_taken())?
    }

    fn run_own_job(&mut self) {
        if let Some(job) = self.own_job.get_mut().unwrap_or_else(PoisonError::into_inner).take() {
            job();
        }
    }
}

fn already_taken() -> Error {
    Error::BuildFailed("its result was already taken by `poll`".into())
}
