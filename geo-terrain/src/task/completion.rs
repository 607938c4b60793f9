//! One result, on its way from the host to the future that waits for it.

use super::lock;
use std::fmt;
use std::pin::Pin;
use std::sync::{Arc, Mutex, Weak};
use std::task::{Context, Poll, Waker};

struct Slot<T> {
    value: Option<T>,
    closed: bool,
    waker: Option<Waker>,
}

/// Takes the result of a request or a job back to the crate, at any time and from any thread.
///
/// Dropping it unused counts as a failure of that request or job.
pub struct Completion<T>(Weak<Mutex<Slot<T>>>);

impl<T> Completion<T> {
    /// Hands the result over. It never waits, and calls nothing of the host's but
    /// [`JobRunner::resume`](crate::JobRunner::resume).
    pub fn complete(self, value: T) {
        if let Some(slot) = self.0.upgrade() {
            lock(&slot).value = Some(value);
        }
    }

    /// Whether nothing waits for the result any more, so that the host may drop the work.
    pub fn is_cancelled(&self) -> bool {
        self.0.strong_count() == 0
    }
}

impl<T> Drop for Completion<T> {
    fn drop(&mut self) {
        let waker = self.0.upgrade().and_then(|slot| {
            let mut slot = lock(&slot);
            slot.closed = true;
            slot.waker.take()
        });
        waker.into_iter().for_each(Waker::wake);
    }
}

impl<T> fmt::Debug for Completion<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Completion").field("cancelled", &self.is_cancelled()).finish()
    }
}

/// Gives `None` if its [`Completion`] was dropped unused. Dropping this cancels that.
pub(crate) struct Completed<T>(Arc<Mutex<Slot<T>>>);

impl<T> Future for Completed<T> {
    type Output = Option<T>;

    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<T>> {
        let mut slot = lock(&self.0);
        if slot.closed {
            return Poll::Ready(slot.value.take());
        }
        slot.waker = Some(context.waker().clone());
        Poll::Pending
    }
}

pub(crate) fn completion<T>() -> (Completion<T>, Completed<T>) {
    let slot = Arc::new(Mutex::new(Slot { value: None, closed: false, waker: None }));
    (Completion(Arc::downgrade(&slot)), Completed(slot))
}
