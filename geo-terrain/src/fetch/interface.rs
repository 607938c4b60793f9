//! One HTTP request and its reply, as they pass between the crate and a host.

use crate::Completion;
use std::fmt;
use std::ops::Range;
use std::time::Duration;

/// Sends HTTP requests in place of the crate's own client. A closure with the arguments of [`Self::fetch`] is one.
///
/// It only moves bytes. Keys, time limits, retries, redirects, the disk cache and the log stay with the crate.
pub trait Fetcher: Send + Sync + 'static {
    /// Starts a `GET` and returns at once. Give `done` the reply, whatever its status, or why there is none.
    ///
    /// Leave redirects unfollowed where you can: the crate then follows them, and refuses one that would expose a key.
    fn fetch(&self, request: FetchRequest, done: Completion<FetchResult>);
}

impl<F: Fn(FetchRequest, Completion<FetchResult>) + Send + Sync + 'static> Fetcher for F {
    fn fetch(&self, request: FetchRequest, done: Completion<FetchResult>) {
        self(request, done)
    }
}

/// How a [`FetchRequest`] ended.
pub type FetchResult = Result<FetchResponse, FetchError>;

/// A `GET` for a [`Fetcher`] to send. Its URL and headers may hold a key, so `Debug` leaves them out.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct FetchRequest {
    /// Absolute, and `http` or `https`. A user's name and password have moved to the `authorization` header.
    pub url: String,
    /// Every header to send, with its name in lower case.
    pub headers: Vec<(&'static str, String)>,
    /// The bytes that the `range` header asks for, if there is one. Answer with status 206, or with 200 and the whole file.
    pub range: Option<Range<u64>>,
    /// How long the crate waits for the whole reply.
    pub timeout: Duration,
    /// The longest body that the crate accepts. Stop reading there, and answer [`FetchError::TooLarge`].
    pub max_bytes: usize,
}

impl fmt::Debug for FetchRequest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("FetchRequest")
            .field("range", &self.range)
            .field("timeout", &self.timeout)
            .finish_non_exhaustive()
    }
}

/// A server's reply. It may quote a key, so `Debug` shows only its status and length.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct FetchResponse {
    /// The HTTP status.
    pub status: u16,
    /// Names, in any letter case, and values. Those of caching, `location`, `retry-after` and `content-range` are read.
    pub headers: Vec<(String, String)>,
    /// Read only under status 200, 203 and 206.
    pub body: Vec<u8>,
}

impl FetchResponse {
    /// A reply with no headers.
    pub fn new(status: u16, body: Vec<u8>) -> Self {
        Self { status, headers: Vec::new(), body }
    }

    /// Adds a header.
    pub fn with_header(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.headers.push((name.into(), value.into()));
        self
    }

    pub(crate) fn header_lines(&self, name: &'static str) -> impl Iterator<Item = &str> {
        let named = self.headers.iter().filter(move |header| header.0.eq_ignore_ascii_case(name));
        named.map(|header| header.1.trim())
    }

    pub(crate) fn header(&self, name: &'static str) -> Option<&str> {
        self.header_lines(name).next()
    }
}

impl fmt::Debug for FetchResponse {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("FetchResponse")
            .field("status", &self.status)
            .field("bytes", &self.body.len())
            .finish_non_exhaustive()
    }
}

/// Why a request has no reply. The crate takes URLs and keys out of the text before it shows it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FetchError {
    /// Asking again may help, as after a refused connection or a body that was cut off.
    Transient(String),
    /// Asking again will not help.
    Permanent(String),
    /// [`FetchRequest::timeout`] has passed.
    TimedOut,
    /// The body is longer than [`FetchRequest::max_bytes`].
    TooLarge,
}
