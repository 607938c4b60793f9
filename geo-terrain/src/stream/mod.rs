//! Work off the frame thread, and the tiles that it has loaded.

mod pool;
mod stall;
mod store;

pub(crate) use crate::task::catch_panic;
pub(crate) use pool::{Pool, Work};
pub(crate) use store::{Lookup, Store, Stored};
