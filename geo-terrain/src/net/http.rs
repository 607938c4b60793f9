//! One HTTP request through the cache, with its reply sorted into data, absence or a kind of fault.

use super::cache::Entry;
use super::freshness::{self, Freshness};
use super::{Address, DiskCache, Outcome, Redactor};
use crate::{Error, Limits};
use reqwest::blocking::{Client, Response};
use reqwest::{Url, header, redirect};
use std::net::IpAddr;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::Duration;

/// After this many 403s in a row, and after every doubling, the key is tried on a tile that it has opened before.
const SUSPICIOUS_RUN: u32 = 4;

pub(crate) struct Http {
    pub offline: bool,
    pub timeout: Duration,
    pub limits: Limits,
    pub cache: Option<DiskCache>,
    /// Whether an expired entry may stand in when the server cannot answer.
    pub serve_stale: bool,
    pub accept: String,
    pub state: State,
}

#[derive(Default)]
pub(crate) struct State {
    /// For other hosts and for loopback, which no proxy must see.
    clients: [OnceLock<Result<Client, String>>; 2],
    saw_forbidden: AtomicBool,
    saw_not_found: AtomicBool,
    /// The latest URL that was served, and the 403s since.
    served: Mutex<Option<Url>>,
    forbidden_run: AtomicU32,
}

/// What was decoded, where it came from, and the length of its body.
pub(crate) type Fetched<T> = (Option<T>, Outcome, usize);

enum Reply {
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

impl Http {
    /// Only a body that `decode` accepts is cached.
    pub fn fetch<T>(
        &self,
        address: &Address,
        decode: &dyn Fn(&[u8]) -> Result<T, Error>,
    ) -> Result<Fetched<T>, Error> {
        let Address { url, shown, identity } = address;
        let url = Self::parse(url, shown)?;
        let cached = self.cache.as_ref().and_then(|cache| {
            let entry = cache.get(identity, self.limits.bytes)?;
            let value = decode(&entry.body).inspect_err(|_| cache.remove(identity)).ok()?;
            Some((entry, value))
        });
        let serve = |(entry, value): (Entry, T)| (Some(value), Outcome::Cached, entry.body.len());
        let usable = cached.as_ref().is_some_and(|(entry, _)| self.may_stand_in(entry));
        if self.forbids(&url)
            || cached.as_ref().is_some_and(|(entry, _)| entry.freshness.is_fresh())
        {
            return Ok(cached.filter(|_| usable).map_or((None, Outcome::Absent, 0), serve));
        }

        let reply = self.request(
            url.clone(),
            shown,
            cached.as_ref().map(|(entry, _)| &entry.freshness),
            self.timeout,
        );
        if matches!(reply, Ok(Reply::Body(..) | Reply::NotModified(_))) {
            *self.state.served.lock().unwrap_or_else(PoisonError::into_inner) = Some(url);
            self.state.forbidden_run.store(0, Ordering::Relaxed);
        }
        let fault = match (reply, cached) {
            // The entry stays: all keys share it, and this one may be wrong.
            (Ok(Reply::Forbidden), _) => {
                self.check_key(shown)?;
                return Ok((None, Outcome::Absent, 0));
            }
            (Ok(Reply::Absent), _) => {
                self.store(identity, None, &[]);
                return Ok((None, Outcome::Absent, 0));
            }
            (Ok(Reply::NotModified(renewed)), Some((entry, value))) => {
                let old = entry.freshness.clone();
                let renewed = renewed.map(|new| Freshness {
                    etag: new.etag.or(old.etag),
                    last_modified: new.last_modified.or(old.last_modified),
                    must_revalidate: new.must_revalidate || old.must_revalidate,
                    ..new
                });
                self.store(identity, renewed, &entry.body);
                return Ok(serve((entry, value)));
            }
            (Ok(Reply::NotModified(_)), None) => {
                (Error::transient(shown, "status 304 for a tile that we do not have"), None)
            }
            (Ok(Reply::Body(body, freshness)), cached) => match decode(&body) {
                Ok(value) => {
                    self.store(identity, freshness, &body);
                    return Ok((Some(value), Outcome::Loaded, body.len()));
                }
                // On a network, a broken body is more often the path's fault than the file's.
                Err(Error::Malformed { cause, .. }) => (Error::transient(shown, cause), cached),
                Err(fault) => return Err(fault.at(shown)),
            },
            (Err(fault), cached) => (fault, cached),
        };
        match fault {
            (Error::Transient { .. }, Some(cached)) if usable => Ok(serve(cached)),
            (fault, _) => Err(fault),
        }
    }

    /// Tells a key that has stopped working from tiles that are absent, after a 403.
    fn check_key(&self, shown: &str) -> Result<(), Error> {
        let run = self.state.forbidden_run.fetch_add(1, Ordering::Relaxed).wrapping_add(1);
        if run < SUSPICIOUS_RUN || !run.is_power_of_two() || !Redactor::hid_something(shown) {
            return Ok(());
        }
        let served = self.state.served.lock().unwrap_or_else(PoisonError::into_inner).clone();
        match served.map(|url| self.request(url, shown, None, self.timeout)) {
            Some(Ok(Reply::Forbidden)) => {
                Err(Error::KeyRejected { what: shown.into(), status: 403 })
            }
            _ => Ok(()),
        }
    }

    /// Whether the server answers at all, with a tile or without.
    pub fn ping(&self, url: &str, shown: &str, timeout: Duration) -> Result<(), Error> {
        let url = Self::parse(url, shown)?;
        if self.forbids(&url) {
            return Err(Error::unreadable(shown, "offline, and not in the cache"));
        }
        self.request(url, shown, None, timeout).map(drop)
    }

    pub fn is_cached(&self, identity: &str) -> bool {
        self.cache
            .as_ref()
            .and_then(|cache| cache.get(identity, self.limits.bytes))
            .is_some_and(|entry| self.may_stand_in(&entry))
    }

    /// Whether every absent tile so far was a 403, which is also how some services refuse a key.
    pub fn only_forbidden(&self) -> bool {
        self.state.saw_forbidden.load(Ordering::Relaxed)
            && !self.state.saw_not_found.load(Ordering::Relaxed)
    }

    pub fn is_cut_off(&self, url: &str) -> bool {
        Url::parse(url).is_ok_and(|url| self.forbids(&url))
    }

    pub fn parse(url: &str, shown: &str) -> Result<Url, Error> {
        Url::parse(url).map_err(|cause| Error::invalid("URL", format!("{shown}: {cause}")))
    }

    fn forbids(&self, url: &Url) -> bool {
        self.offline && !is_loopback(url)
    }

    fn may_stand_in(&self, entry: &Entry) -> bool {
        entry.freshness.is_fresh() || self.serve_stale && !entry.freshness.must_revalidate
    }

    fn store(&self, identity: &str, freshness: Option<Freshness>, body: &[u8]) {
        match (&self.cache, freshness) {
            (Some(cache), Some(freshness)) => cache.put(identity, &freshness, body),
            (Some(cache), None) => cache.remove(identity),
            (None, _) => {}
        }
    }

    fn request(
        &self,
        url: Url,
        shown: &str,
        held: Option<&Freshness>,
        timeout: Duration,
    ) -> Result<Reply, Error> {
        let client =
            self.client(is_loopback(&url)).map_err(|cause| Error::unreadable(shown, cause))?;
        let mut request = client.get(url).timeout(timeout).header(header::ACCEPT, &self.accept);
        if let Some(etag) = held.and_then(|held| held.etag.as_ref()) {
            request = request.header(header::IF_NONE_MATCH, etag);
        } else if let Some(date) = held.and_then(|held| held.last_modified.as_ref()) {
            request = request.header(header::IF_MODIFIED_SINCE, date);
        }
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
            200 | 203 => self.body(response, shown),
            304 => Ok(Reply::NotModified(Freshness::of(response.headers()))),
            403 => {
                self.state.saw_forbidden.store(true, Ordering::Relaxed);
                Ok(Reply::Forbidden)
            }
            204 | 404 | 410 => {
                self.state.saw_not_found.store(true, Ordering::Relaxed);
                Ok(Reply::Absent)
            }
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

    fn client(&self, loopback: bool) -> Result<&Client, &String> {
        let offline = self.offline;
        let build = || {
            let roots = rustls::RootCertStore { roots: webpki_roots::TLS_SERVER_ROOTS.to_vec() };
            // Naming the provider here leaves the process-wide default to the host.
            #[allow(
                deprecated,
                reason = "ring lacks post-quantum key exchange, but is far quicker to build"
            )]
            let tls = rustls::ClientConfig::builder_with_provider(Arc::new(
                rustls::crypto::ring::default_provider(),
            ))
            .with_safe_default_protocol_versions()
            .map_err(|fault| fault.to_string())?
            .with_root_certificates(roots)
            .with_no_client_auth();
            let redirects =
                redirect::Policy::custom(move |attempt| match attempt.previous().len() {
                    _ if offline && !is_loopback(attempt.url()) => {
                        attempt.error("offline, and redirected to another host")
                    }
                    0..=5 => attempt.follow(),
                    _ => attempt.error("too many redirects"),
                });
            let builder = Client::builder()
                .tls_backend_preconfigured(tls)
                .user_agent(concat!("geo-terrain/", env!("CARGO_PKG_VERSION")))
                .referer(false)
                .redirect(redirects);
            if loopback { builder.no_proxy() } else { builder }
                .build()
                .map_err(|fault| root_cause(&fault))
        };
        self.state.clients[usize::from(loopback)].get_or_init(build).as_ref()
    }
}
