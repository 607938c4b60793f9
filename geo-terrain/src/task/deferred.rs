//! The result of a call that does not wait.

use super::{Completion, Task, catch_async_panic, completion};
use crate::Error;
use crate::jobs::Runner;
use crossbeam_channel::{Receiver, TryRecvError};
use std::future::poll_fn;
use std::pin::pin;
use std::task::Poll;

/// A result that comes later, as from [`TerrainSource::start_open`](crate::TerrainSource::start_open).
///
/// Poll it once a frame: where the crate has no thread for the work, that is what moves it on. Dropping it cancels the work.
#[derive(Debug)]
#[must_use = "dropping it cancels the work"]
pub struct Deferred<T> {
    task: Result<Task, Error>,
    receiver: Receiver<Result<T, Error>>,
    result: Option<Result<T, Error>>,
    /// Dropping it ends the work, on a thread too.
    _interest: Completion<()>,
}

fn abandoned() -> Error {
    Error::unreadable("the result", "its task has ended")
}

impl<T: Send + 'static> Deferred<T> {
    pub(crate) fn start(
        runner: &Runner,
        work: impl Future<Output = Result<T, Error>> + Send + 'static,
    ) -> Self {
        let ((sender, receiver), (interest, dropped)) =
            (crossbeam_channel::bounded(1), completion());
        let task = Task::spawn("terrain-call", runner, async move {
            let (mut work, mut dropped) =
                (pin!(catch_async_panic("a deferred call", work)), pin!(dropped));
            poll_fn(|context| match dropped.as_mut().poll(context) {
                Poll::Ready(_) => Poll::Ready(()),
                Poll::Pending => {
                    work.as_mut().poll(context).map(|result| drop(sender.send(result.flatten())))
                }
            })
            .await
        });
        let result = task.as_ref().err().map(|fault| Err(fault.clone()));
        Self { task, receiver, result, _interest: interest }
    }

    /// The result, if it has come. [`Self::wait`] then gives it by value, at once.
    pub fn poll(&mut self) -> Option<&Result<T, Error>> {
        if let (None, Ok(task)) = (&self.result, &self.task) {
            task.advance();
            self.result = match self.receiver.try_recv() {
                Err(TryRecvError::Empty) => None,
                received => Some(received.unwrap_or_else(|_| Err(abandoned()))),
            };
        }
        self.result.as_ref()
    }

    /// Blocks until the result comes, so a host's fetcher must answer from another thread.
    /// On WebAssembly it is an error unless the result is there.
    pub fn wait(self) -> Result<T, Error> {
        match self.result {
            Some(result) => result,
            None => self.task?.wait_for(&self.receiver)?.ok_or_else(abandoned)?,
        }
    }
}
