//! Loading is written as futures, and this drives them: on a thread of the crate's, or wherever the host says.
//!
//! A future here waits for only two things: a [`Completion`] that the host holds, and the clock.

mod completion;
mod deferred;
mod driver;
mod join;
mod panic;
mod shared_cache;
mod thread;
mod timer;

pub use completion::Completion;
pub(crate) use completion::completion;
pub use deferred::Deferred;
pub use driver::Continuation;
pub(crate) use driver::Task;
pub(crate) use join::try_join;
pub(crate) use panic::{catch_async_panic, catch_panic};
pub(crate) use shared_cache::SharedCache;
#[cfg(feature = "rasters")]
pub(crate) use shared_cache::{Claim, Ticket};
pub(crate) use thread::{HAS_THREADS, block_on};
pub(crate) use timer::{sleep, timeout, yield_now};

use std::pin::Pin;
use std::sync::{Mutex, MutexGuard, PoisonError};

pub(crate) type BoxFuture<'a, T> = Pin<Box<dyn Future<Output = T> + Send + 'a>>;

/// For state that is whole between any two statements, so that a panic cannot spoil it.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
