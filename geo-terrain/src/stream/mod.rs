//! Work off the frame thread, and the tiles that it has loaded.

mod panic;
mod pool;
mod stall;
mod store;

pub(crate) use panic::catch_panic;
pub(crate) use pool::{Job, Pool};
pub(crate) use store::{Lookup, Store, Stored};
