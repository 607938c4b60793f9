//! A panic on a worker, as an error.

use crate::Error;
use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// Runs `work`, which `what` names if it panics.
pub(crate) fn catch_panic<T>(what: impl Display, work: impl FnOnce() -> T) -> Result<T, Error> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|payload| {
        let formatted = payload.downcast_ref::<String>().map(String::as_str);
        let message = formatted.or(payload.downcast_ref::<&str>().copied());
        Error::Panicked { what: what.to_string(), message: message.unwrap_or("no message").into() }
    })
}
