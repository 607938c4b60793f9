//! URL templates as text. A URL parser would escape their braces, and change what the cache hashes.

use crate::Error;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use std::borrow::Cow;
use std::net::IpAddr;
use url::{Host, Url};

/// The most bytes in a URL or a template.
pub(crate) const LONGEST_URL: usize = 16 << 10;

/// Starts the URL of a file that the user has given to a web page. No server has port 0.
pub(crate) const BLOB_ROOT: &str = "http://localhost:0/";

pub(crate) fn is_url(place: &str) -> bool {
    place
        .split_once("://")
        .is_some_and(|(scheme, _)| matches!(&*scheme.to_ascii_lowercase(), "http" | "https"))
}

pub(crate) fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

pub(crate) fn escape(text: &str) -> String {
    const RESERVED: &AsciiSet =
        &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');
    utf8_percent_encode(text, RESERVED).to_string()
}

pub(crate) fn unescape(text: &str) -> Cow<'_, str> {
    percent_decode_str(text).decode_utf8_lossy()
}

fn cut(text: &str, at: char) -> (&str, Option<&str>) {
    text.split_once(at).map_or((text, None), |(before, after)| (before, Some(after)))
}

/// A URL or a relative reference, in pieces.
#[derive(Clone, Copy)]
pub(crate) struct Parts<'a> {
    /// `https://`, `//` or nothing.
    pub scheme: &'a str,
    /// The user's name and password.
    pub user: Option<&'a str>,
    /// With its port.
    pub host: &'a str,
    pub path: &'a str,
    pub query: Option<&'a str>,
    pub fragment: Option<&'a str>,
}

impl<'a> Parts<'a> {
    pub fn of(reference: &'a str) -> Self {
        let (rest, fragment) = cut(reference, '#');
        let (rest, query) = cut(rest, '?');
        let Some(slashes) = rest.find("//").filter(|&at| at == 0 || is_url(rest)) else {
            return Self { scheme: "", user: None, host: "", path: rest, query, fragment };
        };
        let (scheme, rest) =
            rest.split_at(rest.len() - rest[slashes..].trim_start_matches('/').len());
        let (authority, path) = rest.split_at(rest.find(['/', '\\']).unwrap_or(rest.len()));
        let (user, host) =
            authority.rsplit_once('@').map_or((None, authority), |(user, host)| (Some(user), host));
        Self { scheme, user, host, path, query, fragment }
    }

    /// The reference again, without its fragment, which no server sees.
    pub fn join(&self) -> String {
        let user = self.user.map(|user| format!("{user}@")).unwrap_or_default();
        let query = self.query.map(|query| format!("?{query}")).unwrap_or_default();
        format!("{}{user}{}{}{query}", self.scheme, self.host, self.path)
    }

    /// The query's names and values. A parameter that is only a value has the empty name.
    pub fn parameters(&self) -> impl Iterator<Item = (&'a str, &'a str)> + use<'a> {
        let pairs = self.query.into_iter().flat_map(|query| query.split('&'));
        pairs.map(|pair| pair.split_once('=').unwrap_or(("", pair)))
    }

    pub fn is_secure(&self) -> bool {
        self.scheme.to_ascii_lowercase().starts_with("https:")
    }

    /// The host without its port, and the port.
    pub fn name_and_port(&self) -> (&'a str, Option<&'a str>) {
        match self.host.rsplit_once(':') {
            Some((name, port)) if !self.host.ends_with(']') => (name, Some(port)),
            _ => (self.host, None),
        }
    }

    /// The path's last extension, in lower case.
    pub fn extension(&self) -> String {
        self.path.rsplit_once('.').map_or(String::new(), |(_, end)| end.to_ascii_lowercase())
    }
}

/// Refuses a URL whose host is in doubt. The error quotes none of it: what seems to be the host may be a password.
pub(crate) fn check(url: &str) -> Result<(), Error> {
    if url.len() > LONGEST_URL {
        return Err(Error::too_large("the URL", LONGEST_URL, "bytes"));
    }
    let parts = Parts::of(url);
    if has_split_password(url, &parts) {
        let cause = "it has an @ past what reads as its host. In a user's name or password, write \
                     / as %2F, ? as %3F, # as %23 and \\ as %5C; in a path, write @ as %40";
        return Err(Error::invalid("URL", cause));
    }
    Url::parse(url).map_err(|cause| Error::invalid("URL", cause))?;
    if !parts.host.chars().all(|c| c.is_alphanumeric() || ".-_:[]{}~".contains(c)) {
        return Err(Error::invalid("URL", "its host has a character that no host name can have"));
    }
    Ok(())
}

/// Whether `https://name:pass/word@host/` was meant, which a parser reads as the host `name:pass`.
fn has_split_password(url: &str, parts: &Parts) -> bool {
    let (name, port) = parts.name_and_port();
    let is_address = name == "localhost" || name.trim_matches(['[', ']']).parse::<IpAddr>().is_ok();
    if parts.user.is_none() && (is_address || name.contains('.') && port.is_none()) {
        return false;
    }
    let authority = parts.user.map_or(0, |user| user.len() + 1) + parts.host.len();
    let rest = &url[parts.scheme.len() + authority..];
    let before_tile = rest.split("{z}").next().unwrap_or_default();
    before_tile.match_indices('@').any(|(at, _)| {
        let (host, path) = cut(&rest[at + 1..], '/');
        let scale = host.split('.').next().and_then(|word| word.strip_suffix('x'));
        let is_scale = scale.is_some_and(|scale| scale.parse::<u8>().is_ok());
        !is_scale && (path.is_some() || !rest[..at].contains('?'))
    })
}

/// Makes a reference absolute. A relative one takes on the base's query, since that is where its key is.
pub(crate) fn resolve(base: &str, reference: &str) -> String {
    let base = Parts::of(base);
    let root = Parts { path: "", query: None, ..base }.join();
    let mut url = match reference.as_bytes() {
        _ if is_url(reference) => return reference.into(),
        [b'/', b'/', ..] => return format!("{}{reference}", base.scheme.trim_end_matches('/')),
        [b'/', ..] => format!("{root}{reference}"),
        _ => format!("{root}{}/{reference}", base.path.rsplit_once('/').unwrap_or_default().0),
    };
    if let Some(query) = base.query.filter(|query| !query.is_empty()) {
        url.extend([if url.contains('?') { "&" } else { "?" }, query]);
    }
    url
}

/// The URL of a file in the folder that `folder` names, with or without its last slash.
pub(crate) fn inside(folder: &str, file: &str) -> String {
    let parts = Parts::of(folder);
    Parts { path: &format!("{}/{file}", parts.path.trim_end_matches('/')), ..parts }.join()
}
