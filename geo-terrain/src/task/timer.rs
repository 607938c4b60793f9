//! Waiting for the clock with no timer thread: a future leaves its deadline with whoever polls it.

use std::cell::Cell;
use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::task::{Context, Poll, Waker};
use std::time::Duration;
use web_time::Instant;

thread_local! {
    /// The earliest that the future now being polled has asked for.
    static DEADLINE: Cell<Option<Instant>> = const { Cell::new(None) };
}

/// Polls once, and gives the time at which to poll again even if nothing has woken the future.
pub(super) fn poll<F: Future + ?Sized>(
    future: Pin<&mut F>,
    waker: &Waker,
) -> (Poll<F::Output>, Option<Instant>) {
    // A host's source may itself wait for another.
    let outer = DEADLINE.take();
    let polled = future.poll(&mut Context::from_waker(waker));
    (polled, DEADLINE.replace(outer))
}

pub(crate) async fn sleep(delay: Duration) {
    timeout(delay, std::future::pending::<()>()).await;
}

/// `None` once `limit` has passed. A result that is there by the next poll counts, however late that poll is.
pub(crate) async fn timeout<F: Future>(limit: Duration, future: F) -> Option<F::Output> {
    let (deadline, mut future) = (Instant::now().checked_add(limit), pin!(future));
    poll_fn(|context| match (future.as_mut().poll(context), deadline) {
        (Poll::Ready(value), _) => Poll::Ready(Some(value)),
        (_, Some(deadline)) if Instant::now() >= deadline => Poll::Ready(None),
        _ => {
            DEADLINE.set(DEADLINE.get().into_iter().chain(deadline).min());
            Poll::Pending
        }
    })
    .await
}

/// Ends this poll, so that one which runs in a frame does a bounded share of the work.
pub(crate) async fn yield_now() {
    let mut yielded = false;
    poll_fn(|context| {
        if std::mem::replace(&mut yielded, true) {
            return Poll::Ready(());
        }
        context.waker().wake_by_ref();
        Poll::Pending
    })
    .await
}
