//! Where jobs run.

use super::mesh::Meshing;
use super::{DrapeJob, Job, JobOutput, Kind, MeshJob, Surface};
use crate::net::Patience;
use crate::task::completion;
use crate::{Completion, Continuation, Error, Retry, Texture};
use std::sync::Arc;

/// The most jobs of one kind that are out at once, whatever a runner says.
const MOST_CAPACITY: usize = 256;

/// Runs the crate's decoding and meshing in place of its own threads: on a task pool, in Web Workers, or between frames.
///
/// Give it to a scene's terrain and to its imagery, in [`SourceOptions::job_runner`](crate::SourceOptions::job_runner) or
/// with `with_job_runner`. Neither the scene nor an [`ElevationService`](crate::ElevationService) then starts a thread.
/// A closure with the arguments of [`Self::run`] is one.
pub trait JobRunner: Send + Sync + 'static {
    /// Has [`Job::run`] called somewhere, and gives its output to `done`. It should return at once.
    ///
    /// If `done` is dropped unused, the job is offered again, with back-off, until its tile counts as failed.
    fn run(&self, job: Job, done: Completion<JobOutput>);

    /// How many jobs a scene hands out at once for meshing, and for decoding each local source: from 1 to 256. The rest
    /// wait in the scene, which reorders or drops them as the camera moves. Default: 8.
    fn capacity(&self) -> usize {
        8
    }

    /// Offers the steps between requests and jobs. They cannot leave the process, and block only on files, the disk
    /// cache, a [`TileSource`](crate::TileSource) or the hook of [`on_built`](crate::GeoScene::on_built).
    ///
    /// A host with threads should have one of them call [`Continuation::run`]. By default the next `update` or `poll` does.
    fn resume(&self, continuation: Continuation) {
        drop(continuation);
    }
}

impl<F: Fn(Job, Completion<JobOutput>) + Send + Sync + 'static> JobRunner for F {
    fn run(&self, job: Job, done: Completion<JobOutput>) {
        self(job, done)
    }
}

/// The host's runner. Without one, a job runs on the thread that asks for it.
#[derive(Clone, Default)]
pub(crate) struct Runner(pub Option<Arc<dyn JobRunner>>);

impl Runner {
    pub fn is_hosts(&self) -> bool {
        self.0.is_some()
    }

    pub fn capacity(&self) -> Option<usize> {
        self.0.as_ref().map(|runner| runner.capacity().clamp(1, MOST_CAPACITY))
    }

    pub fn resume(&self, continuation: Continuation) {
        self.0.as_ref().inspect(|runner| runner.resume(continuation));
    }

    pub async fn run<K: Kind>(&self, input: K) -> Result<K::Output, Error> {
        let job = Job::new(input);
        let Some(runner) = &self.0 else { return job.run().into_result::<K>() };
        let (id, name, (done, output)) = (job.id, job.to_string(), completion());
        crate::task::catch_panic("the job runner", || runner.run(job, done))?;
        match output.await {
            Some(output) if output.id == id => output.into_result::<K>(),
            Some(_) => Err(Error::invalid(
                "job runner",
                format!("it answered {name} with another job's output"),
            )),
            None => Err(Error::transient(name, "the job runner dropped it")),
        }
    }

    /// Offers a job again if the runner drops it, as when a worker is restarted. Decoding is repeated with its request,
    /// but a scene asks for each mesh and texture once. The tries are bounded, since the job may be what ends the worker.
    async fn run_with_retries<K: Kind>(&self, input: impl Fn() -> K) -> Result<K::Output, Error> {
        let retry = Retry::default();
        retry.run(&Patience::new(retry.patience), || self.run(input())).await
    }

    /// `None` where no level has data.
    pub async fn mesh(&self, job: MeshJob) -> Result<Option<Surface>, Error> {
        self.run_with_retries(|| Meshing::from(job.clone())).await
    }

    /// `None` where there is no imagery.
    pub async fn drape(&self, job: DrapeJob) -> Result<Option<Arc<Texture>>, Error> {
        Ok(self.run_with_retries(|| job.clone()).await?.map(Arc::new))
    }
}
