//! One HTTP resource through the cache, and what a run of refusals says about the key.

use super::cache::Entry;
use super::client::{Client, Target};
use super::damage::BadReplies;
use super::freshness::Freshness;
use super::reply::Reply;
use super::{Address, DiskCache, Outcome, Patience, Secrets};
use crate::Error;
use crate::task::lock;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;
use url::Url;

/// After this many 403s in a row, and after every doubling, the key is tried on a tile that it has opened before.
const SUSPICIOUS_RUN: u32 = 4;

/// A reply's or a file's bytes. A job that decodes them shares them with the cache.
pub(crate) type Body = Arc<Vec<u8>>;

/// How a kind of reply is decoded and stored. A decoding function is one that stores the body as it came.
pub(crate) trait Format: Sync {
    type Value: Send;

    fn decode(&self, body: Body) -> impl Future<Output = Result<Self::Value, Error>> + Send;

    /// What the cache keeps in place of the body. It must hold no key.
    fn stand_in(&self, _value: &Self::Value) -> Option<Vec<u8>> {
        None
    }

    /// Decodes what the cache kept.
    fn restore(
        &self,
        stored: Body,
    ) -> impl Future<Output = Result<Restored<Self::Value>, Error>> + Send {
        async { self.decode(stored).await.map(|value| Restored { value, complete: true }) }
    }
}

impl<T: Send, Decoding, F> Format for F
where
    F: Fn(Body) -> Decoding + Sync,
    Decoding: Future<Output = Result<T, Error>> + Send,
{
    type Value = T;

    fn decode(&self, body: Body) -> impl Future<Output = Result<T, Error>> + Send {
        self(body)
    }
}

pub(crate) struct Restored<T> {
    pub value: T,
    /// Whether it is as good as the reply. If not, it serves only when the server cannot.
    pub complete: bool,
}

type Cached<T> = (Entry, Restored<T>);

pub(crate) struct Http {
    pub client: Client,
    pub cache: Option<DiskCache>,
    pub secrets: Secrets,
    /// Whether an expired entry may stand in when the server cannot answer.
    pub serve_stale: bool,
    pub timeout: Duration,
    bad_replies: BadReplies,
    state: State,
}

#[derive(Default)]
struct State {
    saw_forbidden: AtomicBool,
    saw_not_found: AtomicBool,
    /// The latest URL that was served, and the 403s since.
    served: Mutex<Option<Target>>,
    forbidden_run: AtomicU32,
}

/// What was decoded, where it came from, and the length of its body.
pub(crate) type Fetched<T> = (Option<T>, Outcome, usize);

impl Http {
    pub fn new(client: Client, timeout: Duration) -> Self {
        Self {
            secrets: Secrets::new(&client.key),
            client,
            cache: None,
            serve_stale: true,
            timeout,
            bad_replies: BadReplies::new(),
            state: State::default(),
        }
    }

    /// Only a body that decodes is cached, and one that never can is asked for once.
    pub async fn fetch<F: Format>(
        &self,
        address: &Address,
        format: &F,
        patience: &Patience,
    ) -> Result<Fetched<F::Value>, Error> {
        let cached = self.restore(address, format).await?;
        let serve = |(entry, restored): Cached<F::Value>| {
            (Some(restored.value), Outcome::Cached, entry.body.len())
        };
        let usable = cached.as_ref().is_some_and(|(entry, _)| self.may_stand_in(entry));
        let held = cached.as_ref().filter(|(_, restored)| restored.complete);
        let held = held.map(|(entry, _)| entry.freshness.clone());
        if self.is_cut_off(&address.url) || held.as_ref().is_some_and(Freshness::is_fresh) {
            return Ok(cached.filter(|_| usable).map_or((None, Outcome::Absent, 0), serve));
        }

        let Address { shown, identity, .. } = address;
        let fault = match self.request(address, held.as_ref(), patience).await {
            // The entry stays: all keys share it, and this one may be wrong.
            Ok(Reply::Forbidden) => {
                self.state.saw_forbidden.store(true, Ordering::Relaxed);
                self.check_key(address, patience).await?;
                return Ok((None, Outcome::Absent, 0));
            }
            Ok(Reply::Absent) => {
                self.state.saw_not_found.store(true, Ordering::Relaxed);
                self.store(identity, None, &[]);
                return Ok((None, Outcome::Absent, 0));
            }
            Ok(Reply::NotModified(renewed)) => {
                let (Some(held), Some(cached)) = (held, cached) else {
                    return Err(Error::transient(shown, "status 304 for what we do not have"));
                };
                self.store(identity, renewed.map(|renewed| held.renewed(renewed)), &cached.0.body);
                return Ok(serve(cached));
            }
            Ok(Reply::Body(body, freshness)) => match format.decode(body.clone()).await {
                Ok(value) => {
                    match format.stand_in(&value) {
                        Some(stored) => self.store(identity, freshness, &stored),
                        None => self.store_as_it_came(identity, freshness, &body),
                    }
                    return Ok((Some(value), Outcome::Loaded, body.len()));
                }
                Err(fault) => self.bad_replies.classify(identity, &body, fault.at(shown)),
            },
            Err(fault) => fault,
        };
        let is_outage =
            fault.is_passing() || address.lacks_key() || matches!(fault, Error::Malformed { .. });
        cached.filter(|_| usable && is_outage).map(serve).ok_or(fault)
    }

    /// The cache's entry, decoded. One that this source cannot decode stays, since another's options may suit it.
    async fn restore<F: Format>(
        &self,
        address: &Address,
        format: &F,
    ) -> Result<Option<Cached<F::Value>>, Error> {
        let Some(mut entry) = self.entry(address) else { return Ok(None) };
        let is_last_word = entry.freshness.is_fresh() || self.is_cut_off(&address.url);
        let restored = match format.restore(entry.body.clone()).await {
            Ok(restored) => restored,
            Err(Error::Malformed { .. }) => return Ok(None),
            Err(fault) if is_last_word || fault.is_passing() => {
                return Err(fault.at(&address.shown));
            }
            Err(_) => return Ok(None),
        };
        // This source knows keys that whoever stored the entry, or searched it since, may have missed.
        let freshness = entry.freshness.clone().without(&self.secrets);
        let body =
            format.stand_in(&restored.value).map(Body::new).filter(|body| *body != entry.body);
        if body.is_some() || freshness != entry.freshness {
            entry = Entry { freshness, body: body.unwrap_or(entry.body) };
            self.store(&address.identity, Some(entry.freshness.clone()), &entry.body);
        }
        Ok(Some((entry, restored)))
    }

    fn entry(&self, address: &Address) -> Option<Entry> {
        let Address { identity, unsealed_identity, .. } = address;
        let (cache, limit) = (self.cache.as_ref()?, self.client.limits.bytes);
        cache.get(identity, limit).or_else(|| {
            let entry =
                (identity != unsealed_identity).then(|| cache.get(unsealed_identity, limit));
            entry.flatten().inspect(|_| cache.rename(unsealed_identity, identity))
        })
    }

    async fn request(
        &self,
        address: &Address,
        held: Option<&Freshness>,
        patience: &Patience,
    ) -> Result<Reply, Error> {
        if let Some(fault) = self.bad_replies.known_fault(&address.identity) {
            return Err(fault);
        }
        let target = Self::parse(address)?;
        let send = |limit| self.client.request(&target, &address.shown, held, limit);
        let reply = patience.attempt(self.timeout, send).await;
        match reply {
            Ok(Reply::Body(..) | Reply::NotModified(_)) => {
                *lock(&self.state.served) = Some(target);
                self.state.forbidden_run.store(0, Ordering::Relaxed);
                reply
            }
            Err(fault @ Error::TooLarge { .. }) => {
                Err(self.bad_replies.remember(&address.identity, fault))
            }
            _ => reply,
        }
    }

    /// Tells a key that has stopped working from tiles that are absent, after a 403.
    async fn check_key(&self, address: &Address, patience: &Patience) -> Result<(), Error> {
        let run = self.state.forbidden_run.fetch_add(1, Ordering::Relaxed).wrapping_add(1);
        if run < SUSPICIOUS_RUN
            || !run.is_power_of_two()
            || !self.client.key.may_be_in(&address.url)
        {
            return Ok(());
        }
        let Some(served) = lock(&self.state.served).clone() else { return Ok(()) };
        let ask_again = |limit| self.client.request(&served, &address.shown, None, limit);
        match patience.attempt(self.timeout, ask_again).await {
            Ok(Reply::Forbidden) => {
                Err(Error::KeyRejected { what: address.shown.clone(), status: 403 })
            }
            _ => Ok(()),
        }
    }

    /// Whether the server answers at all, with a tile or without.
    pub async fn ping(&self, address: &Address, timeout: Duration) -> Result<(), Error> {
        if self.is_cut_off(&address.url) {
            return Err(Error::unreadable(&address.shown, "offline, and not in the cache"));
        }
        self.client.request(&Self::parse(address)?, &address.shown, None, timeout).await.map(drop)
    }

    pub fn is_cached(&self, address: &Address) -> bool {
        self.entry(address).is_some_and(|entry| self.may_stand_in(&entry))
    }

    /// Whether every absent tile so far was a 403, which is also how some services refuse a key.
    pub fn only_forbidden(&self) -> bool {
        self.state.saw_forbidden.load(Ordering::Relaxed)
            && !self.state.saw_not_found.load(Ordering::Relaxed)
    }

    pub fn is_cut_off(&self, url: &str) -> bool {
        Url::parse(url).is_ok_and(|url| self.client.forbids(&url))
    }

    fn parse(address: &Address) -> Result<Target, Error> {
        if address.lacks_key() {
            let cause =
                "its key is in a manifest whose server did not answer; open the source again";
            return Err(Error::unreadable(&address.shown, cause));
        }
        let url = Url::parse(&address.url).map_err(|cause| Error::invalid("URL", cause))?;
        Ok(Target { url, range: address.range.clone(), is_page: address.is_page })
    }

    fn may_stand_in(&self, entry: &Entry) -> bool {
        entry.freshness.is_fresh() || self.serve_stale && !entry.freshness.must_revalidate
    }

    /// A tile that quotes its own URL, as in a PNG's text chunk, is not kept.
    fn store_as_it_came(&self, identity: &str, freshness: Option<Freshness>, body: &[u8]) {
        let is_clean = |_: &Freshness| self.cache.is_some() && !self.secrets.appear_in(body);
        self.store(identity, freshness.filter(is_clean), body);
    }

    fn store(&self, identity: &str, freshness: Option<Freshness>, body: &[u8]) {
        match (&self.cache, freshness) {
            (Some(cache), Some(freshness)) => {
                cache.put(identity, &freshness.without(&self.secrets), body)
            }
            (Some(cache), None) => cache.remove(identity),
            (None, _) => {}
        }
    }
}
