//! One HTTP request, with its reply sorted into data, absence or a kind of fault.

use super::freshness::{self, Freshness};
use super::{ApiKey, Pauses, Trust, exposes_key};
use crate::{Error, Limits};
use reqwest::blocking::Response;
use reqwest::{Url, header, redirect};
use std::net::IpAddr;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

/// A server's pause holds for every source in the process that uses it.
static PAUSES: Pauses = Pauses::new();

pub(crate) struct Client {
    pub limits: Limits,
    pub accept: String,
    pub key: ApiKey,
    offline: bool,
    trust: Trust,
    /// For other hosts and for loopback, which no proxy must see.
    pools: [OnceLock<Result<reqwest::blocking::Client, String>>; 2],
}

pub(super) enum Reply {
    Body(Vec<u8>, Option<Freshness>),
    NotModified(Option<Freshness>),
    Absent,
    /// Either an absent tile or a refused key.
    Forbidden,
}

fn is_loopback(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost" || host.parse().is_ok_and(|address: IpAddr| address.is_loopback())
}

/// The innermost cause: the outer ones only repeat the URL, key and all.
fn root_cause(mut fault: &dyn std::error::Error) -> String {
    while let Some(inner) = fault.source() {
        fault = inner;
    }
    let text = fault.to_string();
    text.split(" for url").next().unwrap_or_default().to_owned()
}

impl Client {
    pub fn new(offline: bool, limits: Limits, trust: Trust, key: ApiKey) -> Self {
        Self { limits, accept: "*/*".into(), key, offline, trust, pools: Default::default() }
    }

    pub(super) fn forbids(&self, url: &Url) -> bool {
        self.offline && !is_loopback(url)
    }

    /// `held` makes the request conditional.
    pub(super) fn request(
        &self,
        url: Url,
        shown: &str,
        held: Option<&Freshness>,
        timeout: Duration,
    ) -> Result<Reply, Error> {
        PAUSES.respect(&url.origin().ascii_serialization(), shown, || {
            self.send(url, shown, held, timeout)
        })
    }

    fn send(
        &self,
        url: Url,
        shown: &str,
        held: Option<&Freshness>,
        timeout: Duration,
    ) -> Result<Reply, Error> {
        let client =
            self.pool(is_loopback(&url)).map_err(|cause| Error::unreadable(shown, cause))?;
        let mut request = client.get(url).timeout(timeout).header(header::ACCEPT, &self.accept);
        if let Some(etag) = held.and_then(|held| held.etag.as_ref()) {
            request = request.header(header::IF_NONE_MATCH, etag);
        } else if let Some(date) = held.and_then(|held| held.last_modified.as_ref()) {
            request = request.header(header::IF_MODIFIED_SINCE, date);
        }
        let start = Instant::now();
        let response = request.send().map_err(|fault| match fault {
            _ if fault.is_timeout() => {
                Error::transient(shown, format!("no reply within {timeout:.1?}"))
            }
            _ if fault.is_redirect() || fault.is_builder() => {
                Error::unreadable(shown, root_cause(&fault))
            }
            _ => Error::transient(shown, root_cause(&fault)),
        })?;
        match response.status().as_u16() {
            200 | 203 => self.body(response, shown).map_err(|fault| match fault {
                Error::Transient { .. } if start.elapsed() >= timeout => Error::transient(
                    shown,
                    format!("the reply timed out, unfinished after {timeout:.1?}"),
                ),
                fault => fault,
            }),
            304 => Ok(Reply::NotModified(Freshness::of(response.headers()))),
            403 => Ok(Reply::Forbidden),
            204 | 404 | 410 => Ok(Reply::Absent),
            // 498 and 499 are ArcGIS's invalid and missing token.
            status @ (401 | 498 | 499) => Err(Error::KeyRejected { what: shown.into(), status }),
            status @ (408 | 425 | 429 | 500..) => Err(Error::Transient {
                what: shown.into(),
                cause: format!("status {status}"),
                retry_after: freshness::retry_after(response.headers()),
            }),
            status => Err(Error::unreadable(shown, format!("status {status}"))),
        }
    }

    fn body(&self, response: Response, shown: &str) -> Result<Reply, Error> {
        let (freshness, length) = (Freshness::of(response.headers()), response.content_length());
        let cut_off = |fault| {
            Error::transient(shown, format!("the body was cut off: {}", root_cause(&fault)))
        };
        let body = self.limits.read(shown, response, length, cut_off)?;
        let start = body.trim_ascii_start();
        let starts_with = |tag: &[u8]| {
            start.get(..tag.len()).is_some_and(|start| start.eq_ignore_ascii_case(tag))
        };
        if starts_with(b"<html") || starts_with(b"<!doctype") {
            return Err(Error::transient(shown, "the reply is an HTML page"));
        }
        // ArcGIS also reports a bad token as JSON under status 200.
        if starts_with(b"{")
            && let Ok(json) = serde_json::from_slice::<serde_json::Value>(start)
            && let Some(code @ (401 | 498 | 499)) = json["error"]["code"].as_u64()
        {
            return Err(Error::KeyRejected { what: shown.into(), status: code as u16 });
        }
        Ok(Reply::Body(body, freshness))
    }

    fn pool(&self, loopback: bool) -> Result<&reqwest::blocking::Client, &String> {
        let (offline, key) = (self.offline, self.key.clone());
        let build = || {
            let tls = self.trust.config().map_err(|fault| fault.to_string())?;
            let redirects =
                redirect::Policy::custom(move |attempt| match attempt.previous().len() {
                    _ if offline && !is_loopback(attempt.url()) => {
                        attempt.error("offline, and redirected to another host")
                    }
                    _ if attempt
                        .previous()
                        .iter()
                        .any(|from| exposes_key(from.as_str(), attempt.url().as_str(), &key)) =>
                    {
                        attempt.error(
                            "it redirects from HTTPS to HTTP, which would send a key in clear",
                        )
                    }
                    0..=5 => attempt.follow(),
                    _ => attempt.error("too many redirects"),
                });
            let builder = reqwest::blocking::Client::builder()
                .tls_backend_preconfigured(tls)
                .user_agent(concat!("geo-terrain/", env!("CARGO_PKG_VERSION")))
                .referer(false)
                .redirect(redirects);
            if loopback { builder.no_proxy() } else { builder }
                .build()
                .map_err(|fault| root_cause(&fault))
        };
        self.pools[usize::from(loopback)].get_or_init(build).as_ref()
    }
}
