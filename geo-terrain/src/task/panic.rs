//! A panic on a worker, as an error.

use crate::Error;
use std::fmt::Display;
use std::future::poll_fn;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::pin;
use std::task::Poll;

/// Runs `work`, which `what` names if it panics.
pub(crate) fn catch_panic<T>(what: impl Display, work: impl FnOnce() -> T) -> Result<T, Error> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|payload| {
        let formatted = payload.downcast_ref::<String>().map(String::as_str);
        let message = formatted.or(payload.downcast_ref::<&str>().copied());
        Error::Panicked { what: what.to_string(), message: message.unwrap_or("no message").into() }
    })
}

/// [`catch_panic`] for a future.
pub(crate) async fn catch_async_panic<F: Future>(
    what: impl Display,
    work: F,
) -> Result<F::Output, Error> {
    let mut work = pin!(work);
    poll_fn(move |context| match catch_panic(&what, || work.as_mut().poll(context)) {
        Ok(polled) => polled.map(Ok),
        Err(panic) => Poll::Ready(Err(panic)),
    })
    .await
}
