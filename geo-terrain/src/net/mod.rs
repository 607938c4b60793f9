//! Bytes from files and HTTP, with the disk cache and the log.

mod cache;
mod freshness;
mod http;
mod log;
mod redact;
mod retry;

pub(crate) use cache::DiskCache;
pub(crate) use http::{Fetched, Http};
pub use log::{LogEntry, NetworkLog, Outcome};
use redact::Address;
pub(crate) use redact::Redactor;
pub use retry::Retry;
