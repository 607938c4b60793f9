//! What a reply's headers allow a private cache to do (RFC 9111).

use super::Secrets;
use crate::FetchResponse;
use serde::{Deserialize, Serialize};
use std::time::Duration;
use web_time::SystemTime;

/// The longest that a reply with no stated lifetime is taken to be fresh.
const LONGEST_GUESS_S: u64 = 24 * 3600;
/// A longer `ETag` or `Last-Modified` is not kept.
const LONGEST_VALIDATOR: usize = 512;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Freshness {
    /// Seconds since 1970.
    pub expires: u64,
    /// Whether the server forbade use after that, even when it cannot be reached.
    pub must_revalidate: bool,
    pub etag: Option<String>,
    pub last_modified: Option<String>,
}

/// Seconds since 1970.
fn now() -> u64 {
    SystemTime::now().duration_since(SystemTime::UNIX_EPOCH).map_or(0, |since| since.as_secs())
}

fn date(reply: &FetchResponse, name: &'static str) -> Option<u64> {
    let time = httpdate::parse_http_date(reply.header(name)?).ok()?;
    Some(time.duration_since(std::time::UNIX_EPOCH).map_or(0, |since| since.as_secs()))
}

/// Only one that can be sent back as it came.
fn validator(reply: &FetchResponse, name: &'static str) -> Option<String> {
    let is_printable = |text: &&str| text.bytes().all(|byte| (b' '..=b'~').contains(&byte));
    reply.header(name).filter(is_printable).map(Into::into)
}

impl Freshness {
    /// `None` if the reply must not be stored.
    pub fn of(reply: &FetchResponse) -> Option<Self> {
        let lines = reply.header_lines("cache-control");
        let directives: Vec<_> =
            lines.flat_map(|line| line.split(',')).map(|d| d.trim().to_ascii_lowercase()).collect();
        let has = |name: &str| directives.iter().any(|directive| directive == name);
        if has("no-store") {
            return None;
        }
        let now = now();
        let sent = date(reply, "date").unwrap_or(now);
        let max_age = directives
            .iter()
            .find_map(|d| d.strip_prefix("max-age=")?.trim_matches('"').parse().ok());
        let lifetime = match max_age {
            _ if has("no-cache") => 0,
            Some(max_age) => max_age,
            None if reply.header("expires").is_some() => {
                date(reply, "expires").unwrap_or(0).saturating_sub(sent)
            }
            // Section 4.2.2 suggests a tenth of the time for which it has not changed.
            None => date(reply, "last-modified")
                .map_or(0, |then| sent.saturating_sub(then) / 10)
                .min(LONGEST_GUESS_S),
        };
        let age = reply.header("age").and_then(|age| age.parse().ok()).unwrap_or(0);
        Some(Self {
            expires: now.saturating_add(lifetime.saturating_sub(age)),
            must_revalidate: has("must-revalidate") || has("no-cache"),
            etag: validator(reply, "etag"),
            last_modified: validator(reply, "last-modified"),
        })
    }

    /// After a 304, which need not repeat every header.
    pub fn renewed(self, new: Self) -> Self {
        Self {
            expires: new.expires,
            must_revalidate: new.must_revalidate || self.must_revalidate,
            etag: new.etag.or(self.etag),
            last_modified: new.last_modified.or(self.last_modified),
        }
    }

    /// Without the validators that are unfit to store. Some servers make them from the request.
    pub fn without(self, secrets: &Secrets) -> Self {
        let is_fit =
            |text: &String| text.len() <= LONGEST_VALIDATOR && !secrets.appear_in(text.as_bytes());
        Self {
            etag: self.etag.filter(is_fit),
            last_modified: self.last_modified.filter(is_fit),
            ..self
        }
    }

    pub fn without_validators(self) -> Self {
        Self { etag: None, last_modified: None, ..self }
    }

    pub fn is_fresh(&self) -> bool {
        now() < self.expires
    }
}

/// `Retry-After`, as seconds or as a date.
pub(super) fn retry_after(reply: &FetchResponse) -> Option<Duration> {
    let until = || Some(date(reply, "retry-after")?.saturating_sub(now()));
    reply.header("retry-after")?.parse().ok().or_else(until).map(Duration::from_secs)
}
