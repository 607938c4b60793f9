//! One URL in its forms: to request, to show, and to name a cache entry.

use super::Seal;
use super::secrets::{HIDDEN, is_plain, looks_random};
use super::url::{Parts, escape};
use std::ops::Range;

/// A parameter of one of these names is a key, and does not change which tile is served.
/// The names of cache entries depend on this list.
const KEY_NAMES: [&str; 6] = ["key", "apikey", "api_key", "api-key", "token", "access_token"];

/// A URL or a path, or a template of them.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Place {
    pub text: String,
    /// The same as far as a cached manifest can tell it: the keys that a server handed out are [sealed](Seal).
    pub cached: String,
}

impl Place {
    /// One that no server had a hand in.
    pub fn new(text: impl Into<String>) -> Self {
        let text = text.into();
        Self { cached: text.clone(), text }
    }

    pub fn map(&self, change: impl Fn(&str) -> String) -> Self {
        Self { text: change(&self.text), cached: change(&self.cached) }
    }
}

pub(crate) struct Address {
    /// What is requested.
    pub url: String,
    /// What logs and errors say.
    pub shown: String,
    /// What the cache hashes. It stays the same when the key changes.
    pub identity: String,
    /// The identity of the URL with nothing sealed, under which the cache may hold it too.
    pub unsealed_identity: String,
    /// The bytes to read, if not all. It is never empty.
    pub range: Option<Range<u64>>,
    /// Whether it is a web page. Any other reply that is one is a gateway's report of trouble.
    pub is_page: bool,
}

impl Address {
    /// A file is not cached, and so has no identity.
    pub fn of_file(shown: String, path: String) -> Self {
        Self {
            url: path,
            shown,
            identity: String::new(),
            unsealed_identity: String::new(),
            range: None,
            is_page: false,
        }
    }

    /// Whether a key is missing from the URL, so that only the cache can answer.
    pub fn lacks_key(&self) -> bool {
        Seal::is_in(&self.url)
    }
}

/// `SourceOptions::api_key`, as it goes into a URL.
#[derive(Clone, Default)]
pub(crate) struct ApiKey(Option<String>);

impl ApiKey {
    pub fn new(key: Option<&str>) -> Self {
        Self(key.filter(|key| !key.is_empty()).map(escape))
    }

    pub fn escaped(&self) -> Option<&str> {
        self.0.as_deref()
    }

    /// Puts the key in for `{key}`.
    pub fn fill(&self, url: &str) -> String {
        url.replace("{key}", self.escaped().unwrap_or_default())
    }

    pub fn address(&self, place: &Place, shown: String) -> Address {
        let url = self.fill(&place.text);
        Address {
            identity: self.identity(&self.fill(&place.cached)),
            unsealed_identity: self.identity(&url),
            url,
            shown,
            range: None,
            is_page: false,
        }
    }

    /// Whether a 403 for this URL may be about a key.
    pub fn may_be_in(&self, url: &str) -> bool {
        let parts = Parts::of(url);
        url.contains("{key}")
            || self.escaped().is_some_and(|key| url.contains(key))
            || parts.user.is_some()
            || parts.path.split('/').any(looks_random)
            || parts.parameters().any(|(name, value)| !is_plain(name) && !value.is_empty())
    }

    fn identity(&self, url: &str) -> String {
        let (path, query) =
            url.split_once('?').map_or((url, None), |(path, query)| (path, Some(query)));
        let mut identity = path.to_owned();
        if let Some((scheme, rest)) = path.split_once("://")
            && let Some(at) = rest.split('/').next().and_then(|authority| authority.rfind('@'))
        {
            identity = format!("{scheme}://{HIDDEN}{}", &rest[at..]);
        }
        for (index, pair) in query.into_iter().flat_map(|query| query.split('&')).enumerate() {
            identity.push(if index == 0 { '?' } else { '&' });
            match pair.split_once('=') {
                Some((name, _)) if KEY_NAMES.contains(&&*name.to_ascii_lowercase()) => {
                    identity.extend([name, "=", HIDDEN]);
                }
                _ => identity.push_str(pair),
            }
        }
        self.0.iter().fold(identity, |identity, key| identity.replace(key, HIDDEN))
    }
}
