//! Worker threads whose queue is replaced every frame, so that stale work is dropped and order follows the camera.

use crate::Error;
use crossbeam_channel::{Receiver, Sender};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

pub(crate) type Job<R> = Box<dyn FnOnce() -> R + Send>;

/// Jobs that one call of [`Pool::assign`] runs when there are no threads.
const INLINE_JOBS: usize = 16;

struct Queue<K, R> {
    /// The most urgent is last.
    waiting: Vec<(K, Job<R>)>,
    /// Begun, with a result that the owner has not yet acknowledged.
    taken: Vec<K>,
    closed: bool,
}

struct Shared<K, R> {
    queue: Mutex<Queue<K, R>>,
    wake: Condvar,
    results: Sender<(K, R)>,
}

impl<K: Copy, R> Shared<K, R> {
    fn lock(&self) -> MutexGuard<'_, Queue<K, R>> {
        self.queue.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn work(&self) {
        loop {
            let idle = |queue: &mut Queue<K, R>| queue.waiting.is_empty() && !queue.closed;
            let mut queue =
                self.wake.wait_while(self.lock(), idle).unwrap_or_else(PoisonError::into_inner);
            let Some((key, job)) = queue.waiting.pop() else { return };
            queue.taken.push(key);
            drop(queue);
            if self.results.send((key, job())).is_err() {
                return;
            }
        }
    }
}

pub(crate) struct Pool<K: Copy, R> {
    shared: Arc<Shared<K, R>>,
    results: Receiver<(K, R)>,
    received: Vec<K>,
    inline: bool,
}

impl<K: Copy + PartialEq + Send + 'static, R: Send + 'static> Pool<K, R> {
    pub fn new(name: &str, threads: usize) -> Result<Self, Error> {
        let (sender, results) = crossbeam_channel::unbounded();
        let queue = Mutex::new(Queue { waiting: Vec::new(), taken: Vec::new(), closed: false });
        let shared = Arc::new(Shared { queue, wake: Condvar::new(), results: sender });
        let pool = Self { shared, results, received: Vec::new(), inline: threads == 0 };
        for _ in 0..threads {
            let shared = pool.shared.clone();
            let spawned =
                std::thread::Builder::new().name(name.into()).spawn(move || shared.work());
            spawned.map_err(Error::no_thread)?;
        }
        Ok(pool)
    }

    /// Replaces the jobs that have not begun with `jobs`, most urgent first. One whose key is under way is skipped.
    pub fn assign(&mut self, mut jobs: Vec<(K, Job<R>)>) {
        if self.inline {
            for (key, job) in jobs.into_iter().take(INLINE_JOBS) {
                // The receiver is ours, so it is still there.
                let _ = self.shared.results.send((key, job()));
            }
            return self.received.clear();
        }
        // A worker may have been preempted with the lock held. The old queue serves for one more frame.
        let Ok(mut queue) = self.shared.queue.try_lock() else { return };
        queue.taken.retain(|key| !self.received.contains(key));
        self.received.clear();
        jobs.retain(|(key, _)| !queue.taken.contains(key));
        jobs.reverse();
        std::mem::swap(&mut queue.waiting, &mut jobs);
        let any = !queue.waiting.is_empty();
        drop(queue);
        if any {
            self.shared.wake.notify_all();
        }
    }

    pub fn finished(&mut self) -> Option<(K, R)> {
        self.results.try_recv().ok().inspect(|(key, _)| self.received.push(*key))
    }
}

impl<K: Copy, R> Drop for Pool<K, R> {
    /// Workers end after their present job. Nobody waits for them: one may be stuck on a dead connection.
    fn drop(&mut self) {
        let mut queue = self.shared.lock();
        queue.waiting.clear();
        queue.closed = true;
        self.shared.wake.notify_all();
    }
}
