//! The crate under a host that owns all I/O and has one thread, as in a browser. It needs no Cargo feature.
//!
//! No test here lets the crate start a thread, so each can check that the process has none of the crate's.

#[path = "../terrain/fixtures.rs"]
#[allow(dead_code, reason = "the other suite uses the rest")]
mod fixtures;
#[path = "../terrain/host.rs"]
#[allow(dead_code, reason = "the other suite uses the rest")]
mod host;

mod features;
mod fetcher;
mod jobs;
mod page;
mod ranges;
mod streaming;
