//! A future that runs in the background, and who polls it.

use super::{BoxFuture, HAS_THREADS, lock, thread, timer};
use crate::Error;
use crate::jobs::Runner;
use crossbeam_channel::{Receiver, RecvTimeoutError};
use std::fmt;
use std::sync::{Arc, Mutex, Weak};
use std::task::{Wake, Waker};
use std::time::Duration;
use web_time::Instant;

/// How often a caller who blocks polls a task that has no thread.
const BLOCKING_POLL: Duration = Duration::from_millis(1);

#[derive(Clone, Copy, PartialEq)]
enum State {
    /// Until it is woken, or until this time.
    Asleep(Option<Instant>),
    /// The host holds its [`Continuation`].
    Offered,
    /// Woken, and left to its owner's next [`Task::advance`].
    Due,
    Running {
        woken: bool,
    },
    Finished,
}

/// A task with no thread of its own.
struct Hosted {
    future: Mutex<Option<BoxFuture<'static, ()>>>,
    state: Mutex<State>,
    runner: Runner,
    waker: Waker,
}

/// Weak, so that a request which the host still holds does not keep a dropped task alive.
struct HostedWaker(Weak<Hosted>);

impl Wake for HostedWaker {
    fn wake(self: Arc<Self>) {
        self.0.upgrade().inspect(Hosted::wake);
    }
}

impl Hosted {
    fn wake(self: &Arc<Self>) {
        let mut state = lock(&self.state);
        match *state {
            State::Asleep(_) => {
                *state = State::Offered;
                drop(state);
                self.runner.resume(Continuation(Arc::downgrade(self)));
            }
            State::Running { .. } => *state = State::Running { woken: true },
            State::Offered | State::Due | State::Finished => {}
        }
    }

    /// Returns whether the state was `from`.
    fn change(&self, from: State, to: State) -> bool {
        let mut state = lock(&self.state);
        let matches = *state == from;
        if matches {
            *state = to;
        }
        matches
    }

    /// Polls once if the state is `expected`. Returns whether it was woken meanwhile, and so is in that state again.
    fn step(&self, expected: State) -> bool {
        if !self.change(expected, State::Running { woken: false }) {
            return false;
        }
        let mut slot = lock(&self.future);
        let Some(future) = slot.as_mut() else { return false };
        let (polled, deadline) = timer::poll(future.as_mut(), &self.waker);
        slot.take_if(|_| polled.is_ready());
        drop(slot);
        let mut state = lock(&self.state);
        *state = match *state {
            _ if polled.is_ready() => State::Finished,
            State::Running { woken: true } => expected,
            _ => State::Asleep(deadline),
        };
        *state == expected
    }
}

/// Loading that can go on, as passed to [`JobRunner::resume`](crate::JobRunner::resume).
///
/// If it is dropped, the next `update` or `poll` runs it.
pub struct Continuation(Weak<Hosted>);

impl Continuation {
    /// Goes on until loading waits again for a reply, a job or the clock.
    pub fn run(mut self) {
        let task = std::mem::take(&mut self.0);
        while task.upgrade().is_some_and(|task| task.step(State::Offered)) {}
    }
}

impl Drop for Continuation {
    fn drop(&mut self) {
        self.0.upgrade().map(|task| task.change(State::Offered, State::Due));
    }
}

impl fmt::Debug for Continuation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Continuation").finish_non_exhaustive()
    }
}

/// A running future. One on a thread goes on after this is dropped; any other is dropped with it.
pub(crate) struct Task {
    waker: Waker,
    hosted: Option<Arc<Hosted>>,
}

impl Task {
    /// On a thread called `name`, if the crate has threads and the host has no runner.
    pub fn spawn(
        name: &str,
        runner: &Runner,
        future: impl Future<Output = ()> + Send + 'static,
    ) -> Result<Self, Error> {
        if HAS_THREADS && !runner.is_hosts() {
            return Ok(Self { waker: thread::spawn(name, Box::pin(future))?, hosted: None });
        }
        Ok(Self::without_thread(runner, future))
    }

    pub fn without_thread(
        runner: &Runner,
        future: impl Future<Output = ()> + Send + 'static,
    ) -> Self {
        let hosted = Arc::new_cyclic(|hosted| Hosted {
            future: Mutex::new(Some(Box::pin(future))),
            state: Mutex::new(State::Asleep(None)),
            runner: runner.clone(),
            waker: Arc::new(HostedWaker(hosted.clone())).into(),
        });
        hosted.wake();
        Self { waker: hosted.waker.clone(), hosted: Some(hosted) }
    }

    pub fn wake(&self) {
        self.waker.wake_by_ref();
    }

    /// Wakes it if its time has come, and polls it once if nobody else will. The owner calls this every frame.
    pub fn advance(&self) {
        let Some(hosted) = &self.hosted else { return };
        let state = *lock(&hosted.state);
        if matches!(state, State::Asleep(Some(deadline)) if deadline <= Instant::now()) {
            hosted.wake();
        }
        hosted.step(State::Due);
    }

    /// Blocks until the task sends a result. `None` if it never will.
    pub fn wait_for<T>(&self, results: &Receiver<T>) -> Result<Option<T>, Error> {
        let Some(hosted) = &self.hosted else { return Ok(results.recv().ok()) };
        loop {
            self.advance();
            if let Ok(result) = results.try_recv() {
                return Ok(Some(result));
            }
            if *lock(&hosted.state) == State::Due {
                continue;
            }
            if !thread::CAN_BLOCK {
                return Err(thread::cannot_block());
            }
            match results.recv_timeout(BLOCKING_POLL) {
                Err(RecvTimeoutError::Timeout) => {}
                received => return Ok(received.ok()),
            }
        }
    }
}

impl fmt::Debug for Task {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Task").field("has_thread", &self.hosted.is_none()).finish()
    }
}
