//! Keeps keys out of everything that is shown or stored.

const HIDDEN: &str = "***";
/// The query parameters that say which tile is meant. Any other may be a secret, and its value is not shown.
const PLAIN: [&str; 18] = [
    "x",
    "y",
    "z",
    "zoom",
    "v",
    "version",
    "f",
    "format",
    "extensions",
    "blanktile",
    "service",
    "request",
    "layer",
    "style",
    "tilematrixset",
    "tilematrix",
    "tilerow",
    "tilecol",
];
/// One of these names is a key, and does not change which tile is served.
const KEYS: [&str; 6] = ["key", "apikey", "api_key", "api-key", "token", "access_token"];

/// A URL in its three forms.
pub(crate) struct Address {
    /// What is requested.
    pub url: String,
    /// What logs and errors say.
    pub shown: String,
    /// What the cache hashes. It stays the same when the key changes.
    pub identity: String,
}

/// Hides the API key wherever it stands, and whatever else in a URL may be a secret.
#[derive(Clone, Default)]
pub(crate) struct Redactor {
    key: Option<String>,
}

impl Redactor {
    pub fn new(key: Option<&str>) -> Self {
        Self { key: key.filter(|key| !key.is_empty()).map(Self::escape) }
    }

    /// The key as it goes into a URL.
    pub fn key(&self) -> Option<&str> {
        self.key.as_deref()
    }

    fn escape(key: &str) -> String {
        let escape = |byte: u8| match byte {
            b'0'..=b'9' | b'A'..=b'Z' | b'a'..=b'z' | b'-' | b'.' | b'_' | b'~' => {
                char::from(byte).to_string()
            }
            _ => format!("%{byte:02X}"),
        };
        key.bytes().map(escape).collect()
    }

    /// Puts the key in for `{key}`.
    pub fn address(&self, place: &str) -> Address {
        let url = place.replace("{key}", self.key().unwrap_or_default());
        Address {
            shown: self.redact(&url),
            identity: self.hide(&url, |name| KEYS.contains(&name)),
            url,
        }
    }

    pub fn redact(&self, url: &str) -> String {
        self.hide(url, |name| !PLAIN.contains(&name))
    }

    /// A parameter that is only a value has the empty name.
    fn hide(&self, url: &str, is_secret: impl Fn(&str) -> bool) -> String {
        let (path, query) =
            url.split_once('?').map_or((url, None), |(path, query)| (path, Some(query)));
        let mut shown = path.to_owned();
        if let Some((scheme, rest)) = path.split_once("://")
            && let Some(at) = rest.split('/').next().and_then(|authority| authority.rfind('@'))
        {
            shown = format!("{scheme}://{HIDDEN}{}", &rest[at..]);
        }
        for (index, pair) in query.into_iter().flat_map(|query| query.split('&')).enumerate() {
            shown.push(if index == 0 { '?' } else { '&' });
            match pair.split_once('=') {
                Some((name, _)) if is_secret(&name.to_ascii_lowercase()) => {
                    shown.extend([name, "=", HIDDEN]);
                }
                None if !pair.is_empty() && is_secret("") => shown.push_str(HIDDEN),
                _ => shown.push_str(pair),
            }
        }
        self.key.iter().fold(shown, |shown, key| shown.replace(key, HIDDEN))
    }

    /// Whether a name that went through [`Self::redact`] had a secret in it.
    pub fn hid_something(shown: &str) -> bool {
        shown.contains(HIDDEN)
    }
}
