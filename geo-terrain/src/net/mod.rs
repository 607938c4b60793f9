//! What surrounds a request, whoever sends it: keys, redirects, retries, the disk cache and the log.

mod address;
mod cache;
mod client;
mod damage;
mod freshness;
mod http;
mod log;
mod patience;
mod pause;
mod reply;
mod retry;
mod seal;
mod secrets;
pub(crate) mod url;

pub(crate) use address::{Address, ApiKey, Place};
pub(crate) use cache::{DiskCache, Revision};
pub(crate) use client::Client;
pub(crate) use http::{Body, Fetched, Format, Http, Restored};
pub use log::{LogEntry, NetworkLog, Outcome};
pub(crate) use patience::Patience;
pub(crate) use pause::Pauses;
pub(crate) use reply::is_web_page;
pub use retry::Retry;
pub(crate) use seal::Seal;
pub(crate) use secrets::{Secrets, exposes_key, without_quoted_paths};
