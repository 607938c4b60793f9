//! Bevy's task pools as the library's workers.

use bevy::tasks::{AsyncComputeTaskPool, IoTaskPool};
use geo_terrain::{Completion, Continuation, Job, JobOutput, JobRunner};

pub(crate) struct TaskPools;

impl JobRunner for TaskPools {
    fn run(&self, job: Job, done: Completion<JobOutput>) {
        AsyncComputeTaskPool::get().spawn(async { done.complete(job.run()) }).detach();
    }

    /// Enough to last the threads from one frame to the next.
    fn capacity(&self) -> usize {
        8 * AsyncComputeTaskPool::get().thread_num()
    }

    fn resume(&self, continuation: Continuation) {
        IoTaskPool::get().spawn(async { continuation.run() }).detach();
    }
}
