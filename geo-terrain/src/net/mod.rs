//! Bytes from files and HTTP, with the disk cache and the log.

mod cache;
mod client;
mod freshness;
mod http;
mod log;
mod pause;
mod redact;
mod retry;
mod trust;

pub(crate) use cache::DiskCache;
pub(crate) use client::Client;
pub(crate) use http::{Fetched, Http};
pub use log::{LogEntry, NetworkLog, Outcome};
pub(crate) use pause::Pauses;
use redact::Address;
pub(crate) use redact::Redactor;
pub use retry::Retry;
pub(crate) use trust::Trust;
