//! A queue of work that is replaced every frame, so that stale work is dropped and order follows the camera.
//!
//! A few *lanes* serve it. Each is a task that takes the most urgent piece of work, finishes it and takes the next.

use crate::Error;
use crate::jobs::Runner;
use crate::task::{BoxFuture, Task, block_on, lock, yield_now};
use crossbeam_channel::{Receiver, Sender};
use std::future::poll_fn;
use std::sync::{Arc, Mutex};
use std::task::Poll;

pub(crate) type Work<R> = BoxFuture<'static, R>;

/// Pieces of work that one call of [`Pool::assign`] finishes when there are no lanes.
const INLINE_WORK: usize = 16;

struct Queue<K, R> {
    /// The most urgent is last.
    waiting: Vec<(K, Work<R>)>,
    /// Begun, with a result that the owner has not yet acknowledged.
    taken: Vec<K>,
    closed: bool,
}

struct Shared<K, R> {
    queue: Mutex<Queue<K, R>>,
    results: Sender<(K, R)>,
}

impl<K: Copy, R> Shared<K, R> {
    /// The pool wakes every lane when it fills the queue or closes it.
    fn take(&self) -> Poll<Option<(K, Work<R>)>> {
        let mut queue = lock(&self.queue);
        match queue.waiting.pop() {
            Some((key, work)) => {
                queue.taken.push(key);
                Poll::Ready(Some((key, work)))
            }
            None if queue.closed => Poll::Ready(None),
            None => Poll::Pending,
        }
    }

    async fn serve(self: Arc<Self>) {
        while let Some((key, mut work)) = poll_fn(|_| self.take()).await {
            let mut polls = 0;
            let result = poll_fn(|context| {
                polls += 1;
                work.as_mut().poll(context)
            });
            if self.results.send((key, result.await)).is_err() {
                return;
            }
            // Work that never waits would empty the whole queue in one frame.
            if polls == 1 {
                yield_now().await;
            }
        }
    }
}

pub(crate) struct Pool<K: Copy, R> {
    shared: Arc<Shared<K, R>>,
    results: Receiver<(K, R)>,
    received: Vec<K>,
    lanes: Vec<Task>,
}

impl<K: Copy + PartialEq + Send + 'static, R: Send + 'static> Pool<K, R> {
    /// For jobs: as many at once as the host's runner takes or, without one, as there are `workers`.
    /// With neither, [`Self::assign`] does the work.
    pub fn new(name: &str, runner: &Runner, workers: usize) -> Result<Self, Error> {
        Self::with_lanes(runner.capacity().unwrap_or(workers), |lane| {
            Task::spawn(name, runner, lane)
        })
    }

    pub fn with_lanes(
        lanes: usize,
        spawn: impl Fn(Work<()>) -> Result<Task, Error>,
    ) -> Result<Self, Error> {
        let (sender, results) = crossbeam_channel::unbounded();
        let queue = Mutex::new(Queue { waiting: Vec::new(), taken: Vec::new(), closed: false });
        let shared = Arc::new(Shared { queue, results: sender });
        let mut pool = Self { shared, results, received: Vec::new(), lanes: Vec::new() };
        for _ in 0..lanes {
            pool.lanes.push(spawn(Box::pin(pool.shared.clone().serve()))?);
        }
        Ok(pool)
    }

    /// Replaces the work that has not begun with `work`, most urgent first. A piece whose key is under way is skipped.
    pub fn assign(&mut self, mut work: Vec<(K, Work<R>)>) {
        if self.lanes.is_empty() {
            for (key, work) in work.into_iter().take(INLINE_WORK) {
                // The receiver is ours, so it is still there. And only work that can finish here is given no lane.
                let _ = block_on(work).map(|result| self.shared.results.send((key, result)));
            }
            return self.received.clear();
        }
        // A lane may have been preempted with the lock held. The old queue then serves for one more frame.
        if let Ok(mut queue) = self.shared.queue.try_lock() {
            queue.taken.retain(|key| !self.received.contains(key));
            self.received.clear();
            work.retain(|(key, _)| !queue.taken.contains(key));
            work.reverse();
            std::mem::swap(&mut queue.waiting, &mut work);
            let any = !queue.waiting.is_empty();
            drop(queue);
            if any {
                self.lanes.iter().for_each(Task::wake);
            }
        }
        self.lanes.iter().for_each(Task::advance);
    }

    pub fn finished(&mut self) -> Option<(K, R)> {
        self.results.try_recv().ok().inspect(|(key, _)| self.received.push(*key))
    }
}

impl<K: Copy, R> Drop for Pool<K, R> {
    /// Threads end after their present work. Nobody waits for them: one may be stuck on a dead connection.
    fn drop(&mut self) {
        let mut queue = lock(&self.shared.queue);
        queue.waiting.clear();
        queue.closed = true;
        drop(queue);
        self.lanes.iter().for_each(Task::wake);
    }
}
