//! One HTTP request through a [`Fetcher`], with its redirects followed.

use super::freshness::Freshness;
use super::reply::Reply;
use super::url::is_loopback;
use super::{ApiKey, Pauses, exposes_key};
use crate::task::{catch_panic, completion, timeout};
use crate::{Error, FetchError, FetchRequest, FetchResponse, Fetcher, Limits, fetch};
use base64::prelude::{BASE64_STANDARD, Engine};
use percent_encoding::percent_decode_str;
use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;
use url::Url;
use web_time::Instant;

const MOST_REDIRECTS: usize = 5;

/// A server's pause holds for every source in the process that uses it.
static PAUSES: Pauses = Pauses::new();

pub(crate) struct Client {
    pub limits: Limits,
    pub accept: String,
    pub key: ApiKey,
    pub offline: bool,
    pub fetcher: Option<Arc<dyn Fetcher>>,
}

/// What to ask for.
#[derive(Clone)]
pub(super) struct Target {
    pub url: Url,
    pub range: Option<Range<u64>>,
    pub is_page: bool,
}

/// Takes the user's name and password out of a URL, as the value of an `authorization` header.
fn take_credentials(url: &mut Url) -> Option<String> {
    let pair = format!("{}:{}", url.username(), url.password().unwrap_or_default());
    url.set_username("").and(url.set_password(None)).ok().filter(|()| pair != ":")?;
    Some(format!("Basic {}", BASE64_STANDARD.encode(Cow::from(percent_decode_str(&pair)))))
}

/// A fetcher's words may quote the request, and any part of that may be a key.
fn without_urls(cause: &str, url: &Url) -> String {
    let quotes = |word: &str| {
        word.contains("://")
            || url.path().len() > 1 && word.contains(&url.path()[1..])
            || url.query().is_some_and(|query| !query.is_empty() && word.contains(query))
    };
    let words = cause.split(' ').map(|word| if quotes(word) { "(the URL)" } else { word });
    words.collect::<Vec<_>>().join(" ")
}

impl Client {
    pub(super) fn forbids(&self, url: &Url) -> bool {
        self.offline && !is_loopback(url)
    }

    /// `held` makes the request conditional.
    pub(super) async fn request(
        &self,
        target: &Target,
        shown: &str,
        held: Option<&Freshness>,
        limit: Duration,
    ) -> Result<Reply, Error> {
        let send = async {
            let timed_out = || {
                Error::transient(
                    shown,
                    format!("timed out: no reply, or not all of it, within {limit:.1?}"),
                )
            };
            let response = timeout(limit, self.follow(target, shown, held, limit)).await;
            let response = response.transpose()?.flatten().ok_or_else(timed_out)?;
            Reply::of(response, target, shown)
        };
        PAUSES.respect(&target.url.origin().ascii_serialization(), shown, send).await
    }

    /// The reply at the end of the redirects. `None` if the fetcher ran out of time.
    async fn follow(
        &self,
        target: &Target,
        shown: &str,
        held: Option<&Freshness>,
        limit: Duration,
    ) -> Result<Option<FetchResponse>, Error> {
        let (start, mut url) = (Instant::now(), target.url.clone());
        let (mut visited, mut credentials) = (Vec::new(), None);
        loop {
            credentials = take_credentials(&mut url).or(credentials);
            url.set_fragment(None);
            let mut headers = self.headers(target, held);
            headers.extend(credentials.clone().map(|value| ("authorization", value)));
            let request = FetchRequest {
                url: url.to_string(),
                headers,
                range: target.range.clone(),
                timeout: limit.saturating_sub(start.elapsed()),
                max_bytes: self.limits.bytes,
            };
            let Some(response) = self.exchange(request, &url, shown).await? else {
                return Ok(None);
            };
            let is_redirect = matches!(response.status, 301..=303 | 307 | 308);
            let next = response.header("location").filter(|_| is_redirect);
            let Some(next) = next.and_then(|location| url.join(location).ok()) else {
                return Ok(Some(response));
            };
            credentials = credentials.filter(|_| next.origin() == url.origin());
            visited.push(std::mem::replace(&mut url, next));
            self.check_redirect(&visited, &url).map_err(|cause| Error::unreadable(shown, cause))?;
        }
    }

    fn headers(&self, target: &Target, held: Option<&Freshness>) -> Vec<(&'static str, String)> {
        let mut headers = vec![("accept", self.accept.clone())];
        if let Some(etag) = held.and_then(|held| held.etag.clone()) {
            headers.push(("if-none-match", etag));
        } else if let Some(date) = held.and_then(|held| held.last_modified.clone()) {
            headers.push(("if-modified-since", date));
        }
        if let Some(range) = &target.range {
            headers.push(("range", format!("bytes={}-{}", range.start, range.end - 1)));
        }
        headers
    }

    fn check_redirect(&self, visited: &[Url], next: &Url) -> Result<(), &'static str> {
        let exposes = |from: &Url| exposes_key(from.as_str(), next.as_str(), &self.key);
        match next.scheme() {
            _ if self.forbids(next) => Err("offline, and redirected to another host"),
            _ if visited.len() > MOST_REDIRECTS => Err("too many redirects"),
            "http" if visited.iter().any(exposes) => {
                Err("it redirects from HTTPS to HTTP, which would send a key in clear")
            }
            "http" | "https" => Ok(()),
            _ => Err("it redirects to a URL that is neither HTTP nor HTTPS"),
        }
    }

    async fn exchange(
        &self,
        request: FetchRequest,
        url: &Url,
        shown: &str,
    ) -> Result<Option<FetchResponse>, Error> {
        let fetcher = self.fetcher.as_ref().ok_or_else(|| fetch::no_fetcher(shown))?;
        let (done, result) = completion();
        // What a panic says may quote the request.
        catch_panic("the fetcher", || fetcher.fetch(request, done))
            .map_err(|_| Error::unreadable(shown, "the fetcher panicked"))?;
        match result.await {
            Some(Ok(response)) if response.body.len() <= self.limits.bytes => Ok(Some(response)),
            Some(Ok(_) | Err(FetchError::TooLarge)) => {
                Err(Error::too_large(shown, self.limits.bytes, "bytes"))
            }
            Some(Err(FetchError::TimedOut)) => Ok(None),
            Some(Err(FetchError::Transient(cause))) => {
                Err(Error::transient(shown, without_urls(&cause, url)))
            }
            Some(Err(FetchError::Permanent(cause))) => {
                Err(Error::unreadable(shown, without_urls(&cause, url)))
            }
            None => Err(Error::transient(shown, "the fetcher dropped the request")),
        }
    }
}
