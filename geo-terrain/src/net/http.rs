//! One HTTP resource through the cache, and what a run of refusals says about the key.

use super::cache::Entry;
use super::client::{Client, Reply};
use super::freshness::Freshness;
use super::{Address, DiskCache, Outcome, Redactor};
use crate::Error;
use reqwest::Url;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

/// After this many 403s in a row, and after every doubling, the key is tried on a tile that it has opened before.
const SUSPICIOUS_RUN: u32 = 4;

pub(crate) struct Http {
    pub client: Client,
    pub cache: Option<DiskCache>,
    /// Whether an expired entry may stand in when the server cannot answer.
    pub serve_stale: bool,
    timeout: Duration,
    state: State,
}

#[derive(Default)]
struct State {
    saw_forbidden: AtomicBool,
    saw_not_found: AtomicBool,
    /// The latest URL that was served, and the 403s since.
    served: Mutex<Option<Url>>,
    forbidden_run: AtomicU32,
}

/// What was decoded, where it came from, and the length of its body.
pub(crate) type Fetched<T> = (Option<T>, Outcome, usize);

impl Http {
    pub fn new(client: Client, timeout: Duration) -> Self {
        Self { client, cache: None, serve_stale: true, timeout, state: State::default() }
    }

    /// Only a body that `decode` accepts is cached.
    pub fn fetch<T>(
        &self,
        address: &Address,
        decode: &dyn Fn(&[u8]) -> Result<T, Error>,
    ) -> Result<Fetched<T>, Error> {
        let Address { url, shown, identity } = address;
        let url = Self::parse(url, shown)?;
        let cached = self.cache.as_ref().and_then(|cache| {
            let entry = cache.get(identity, self.client.limits.bytes)?;
            let value = decode(&entry.body).inspect_err(|_| cache.remove(identity)).ok()?;
            Some((entry, value))
        });
        let serve = |(entry, value): (Entry, T)| (Some(value), Outcome::Cached, entry.body.len());
        let usable = cached.as_ref().is_some_and(|(entry, _)| self.may_stand_in(entry));
        if self.client.forbids(&url)
            || cached.as_ref().is_some_and(|(entry, _)| entry.freshness.is_fresh())
        {
            return Ok(cached.filter(|_| usable).map_or((None, Outcome::Absent, 0), serve));
        }

        let reply = self.client.request(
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
                self.state.saw_forbidden.store(true, Ordering::Relaxed);
                self.check_key(shown)?;
                return Ok((None, Outcome::Absent, 0));
            }
            (Ok(Reply::Absent), _) => {
                self.state.saw_not_found.store(true, Ordering::Relaxed);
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
            (fault, Some(cached)) if usable && fault.is_passing() => Ok(serve(cached)),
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
        match served.map(|url| self.client.request(url, shown, None, self.timeout)) {
            Some(Ok(Reply::Forbidden)) => {
                Err(Error::KeyRejected { what: shown.into(), status: 403 })
            }
            _ => Ok(()),
        }
    }

    /// Whether the server answers at all, with a tile or without.
    pub fn ping(&self, url: &str, shown: &str, timeout: Duration) -> Result<(), Error> {
        let url = Self::parse(url, shown)?;
        if self.client.forbids(&url) {
            return Err(Error::unreadable(shown, "offline, and not in the cache"));
        }
        self.client.request(url, shown, None, timeout).map(drop)
    }

    pub fn is_cached(&self, identity: &str) -> bool {
        self.cache
            .as_ref()
            .and_then(|cache| cache.get(identity, self.client.limits.bytes))
            .is_some_and(|entry| self.may_stand_in(&entry))
    }

    /// Whether every absent tile so far was a 403, which is also how some services refuse a key.
    pub fn only_forbidden(&self) -> bool {
        self.state.saw_forbidden.load(Ordering::Relaxed)
            && !self.state.saw_not_found.load(Ordering::Relaxed)
    }

    pub fn is_cut_off(&self, url: &str) -> bool {
        Url::parse(url).is_ok_and(|url| self.client.forbids(&url))
    }

    pub fn parse(url: &str, shown: &str) -> Result<Url, Error> {
        Url::parse(url).map_err(|cause| Error::invalid("URL", format!("{shown}: {cause}")))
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
}
