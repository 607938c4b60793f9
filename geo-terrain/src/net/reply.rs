//! A server's reply, sorted into data, absence or a kind of fault.

use super::Body;
use super::client::Target;
use super::freshness::{self, Freshness};
use crate::{Error, FetchResponse};
use std::ops::Range;

pub(super) enum Reply {
    Body(Body, Option<Freshness>),
    NotModified(Option<Freshness>),
    Absent,
    /// Either an absent tile or a refused key.
    Forbidden,
}

impl Reply {
    /// For a request of a range, the body is as much of that range as the file holds.
    pub fn of(response: FetchResponse, target: &Target, shown: &str) -> Result<Self, Error> {
        let freshness = Freshness::of(&response);
        match (response.status, &target.range) {
            (200 | 203, None) if target.is_page => Ok(Self::Body(response.body.into(), freshness)),
            (200 | 203, None) => {
                check_for_error_page(&response.body, shown)?;
                Ok(Self::Body(response.body.into(), freshness))
            }
            // A server may ignore a range, and send the whole file.
            (200 | 203, Some(range)) => {
                check_for_error_page(&response.body, shown)?;
                let [start, end] =
                    [range.start, range.end].map(|at| at.min(response.body.len() as u64) as usize);
                Ok(Self::Body(response.body[start..end].to_vec().into(), freshness))
            }
            (206, Some(range)) => {
                check_part(&response, range, shown)?;
                Ok(Self::Body(response.body.into(), freshness))
            }
            // The range starts past the end.
            (416, Some(_)) => Ok(Self::Body(Body::default(), None)),
            (304, _) => Ok(Self::NotModified(freshness)),
            (403, _) => Ok(Self::Forbidden),
            (204 | 404 | 410, _) => Ok(Self::Absent),
            // 498 and 499 are ArcGIS's invalid and missing token.
            (status @ (401 | 498 | 499), _) => {
                Err(Error::KeyRejected { what: shown.into(), status })
            }
            (status @ (408 | 425 | 429 | 500..), _) => Err(Error::Transient {
                what: shown.into(),
                cause: format!("status {status}"),
                retry_after: freshness::retry_after(&response),
            }),
            (status, _) => Err(Error::unreadable(shown, format!("status {status}"))),
        }
    }
}

pub(crate) fn is_web_page(body: &[u8]) -> bool {
    let start = body.trim_ascii_start();
    let starts_with =
        |tag: &[u8]| start.get(..tag.len()).is_some_and(|start| start.eq_ignore_ascii_case(tag));
    starts_with(b"<html") || starts_with(b"<!doctype") && !starts_with(b"<!doctype tilemap")
}

fn check_for_error_page(body: &[u8], shown: &str) -> Result<(), Error> {
    let start = body.trim_ascii_start();
    if is_web_page(body) {
        return Err(Error::transient(shown, "the reply is an HTML page"));
    }
    // ArcGIS also reports a bad token as JSON under status 200.
    if start.starts_with(b"{")
        && let Ok(json) = serde_json::from_slice::<serde_json::Value>(start)
        && let Some(code @ (401 | 498 | 499)) = json["error"]["code"].as_u64()
    {
        return Err(Error::KeyRejected { what: shown.into(), status: code as u16 });
    }
    Ok(())
}

/// `bytes FIRST-LAST/LENGTH`, where the file's length may be `*`.
fn content_range(text: &str) -> Option<(Range<u64>, Option<u64>)> {
    let (span, length) = text.split_once(' ')?.1.trim().split_once('/')?;
    let (first, last) = span.split_once('-')?;
    Some((first.parse().ok()?..last.parse::<u64>().ok()?.checked_add(1)?, length.parse().ok()))
}

/// Whether a part is the one that was asked for. A browser hides `content-range` unless the server exposes it.
fn check_part(response: &FetchResponse, asked: &Range<u64>, shown: &str) -> Result<(), Error> {
    let other = || Error::unreadable(shown, "the server sent another range than was asked for");
    let (count, mut least, mut end) = (response.body.len() as u64, 1, asked.end);
    if let Some(text) = response.header("content-range") {
        let (sent, length) = content_range(text).ok_or_else(other)?;
        end = end.min(length.unwrap_or(sent.end));
        if sent != (asked.start..end) || sent.is_empty() {
            return Err(other());
        }
        least = end - asked.start;
    }
    match count {
        _ if count > end - asked.start => Err(other()),
        _ if count < least => Err(Error::transient(shown, "the body was cut off")),
        _ => Ok(()),
    }
}
