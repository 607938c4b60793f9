//! What in a URL may be a key, and keeping that out of what a server says back.
//!
//! Names of sources and tiles do not rely on this: they are built from the host and the tile's address alone.

use super::ApiKey;
use super::url::{Parts, unescape};
use crate::Error;
use crate::tiling::MAX_ZOOM;
use std::borrow::Cow;

pub(super) const HIDDEN: &str = "***";
/// Anything shorter turns up in any text by chance.
pub(super) const SHORTEST_SECRET: usize = 4;
/// Every reply is searched for each, so a manifest cannot add them without end. The caller's own come first.
const MOST_SECRETS: usize = 256;

/// The query parameters that say which tile is meant. Any other may be a key.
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
/// Those of them whose values a service names freely, so that one may be all that opens a private map.
const FREELY_NAMED: [&str; 2] = ["layer", "style"];
/// Parts of the names that services give to their keys.
const CREDENTIAL_WORDS: [&str; 12] = [
    "key",
    "token",
    "signature",
    "auth",
    "secret",
    "passw",
    "session",
    "credential",
    "jwt",
    "appid",
    "app_id",
    "appcode",
];
/// Whole names of that kind. A parameter that is only a value has the empty name.
const CREDENTIAL_NAMES: [&str; 12] =
    ["", "k", "tk", "ak", "sk", "sig", "code", "app_code", "pass", "pw", "pwd", "policy"];
/// Folders that many tile servers have, and that are no one's key.
const COMMON_FOLDERS: [&str; 10] = [
    "data",
    "tile",
    "tiles",
    "tileset",
    "tilesets",
    "terrain",
    "elevation",
    "imagery",
    "maps",
    "styles",
];

pub(super) fn is_plain(name: &str) -> bool {
    PLAIN.iter().any(|plain| plain.eq_ignore_ascii_case(name))
}

fn is_freely_named(name: &str) -> bool {
    FREELY_NAMED.iter().any(|free| free.eq_ignore_ascii_case(name))
}

/// Whether a query parameter's name says that its value is a key.
pub(super) fn names_credential(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    CREDENTIAL_NAMES.contains(&&*name) || CREDENTIAL_WORDS.iter().any(|word| name.contains(word))
}

/// Generated keys are long, and switch between digits, capitals and small letters more often than names do.
pub(super) fn looks_random(text: &str) -> bool {
    let switches = |pair: &&[u8]| {
        pair.iter().all(u8::is_ascii_alphanumeric)
            && (pair[0].is_ascii_digit() != pair[1].is_ascii_digit()
                || pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase())
    };
    text.len() >= 16 && text.as_bytes().windows(2).filter(switches).count() >= 5
}

/// Whether the text has a long run that is neither a word nor a number, so that no sentence holds it by chance.
fn is_distinctive(text: &str) -> bool {
    let is_odd = |run: &str| {
        run.len() >= 8
            && !run.bytes().all(|byte| byte.is_ascii_digit())
            && !run.bytes().skip(1).all(|byte| byte.is_ascii_lowercase())
    };
    looks_random(text) || text.split(|c: char| !c.is_ascii_alphanumeric()).any(is_odd)
}

/// Every piece of a URL that may be a key, and whether its place says that it is one.
pub(super) fn pieces(url: &str) -> Vec<(&str, bool)> {
    let parts = Parts::of(url);
    let mut pieces = Vec::new();
    match parts.user.map(|user| user.split_once(':').unwrap_or((user, ""))) {
        Some((token, "")) => pieces.push((token, true)),
        Some((name, password)) => pieces.extend([(name, false), (password, true)]),
        None => {}
    }
    // A segment may be a list, such as `tiles;id=KEY`.
    let segments = parts.path.split(['/', '{', '}']);
    for segment in segments.chain(parts.path.split(['/', '{', '}', ';', '=', ',', ':'])) {
        let stem = segment.rsplit_once('.').map(|(stem, _)| stem);
        pieces.extend([segment].into_iter().chain(stem).map(|piece| (piece, false)));
    }
    let fragment = Parts { query: parts.fragment, ..parts };
    let parameters = parts.parameters().chain(fragment.parameters());
    pieces.extend(
        parameters
            .filter(|&(name, value)| {
                !is_plain(name) || is_freely_named(name) || looks_random(value)
            })
            .map(|(name, value)| (value, names_credential(name))),
    );
    pieces.retain(|(piece, _)| !piece.is_empty() && !piece.contains('{'));
    pieces
}

/// Whether a piece of a path is a column or a row, with or without an extension.
fn is_tile_number(piece: &str) -> bool {
    let number = piece.split(['.', '@']).next().unwrap_or_default();
    piece.len() - number.len() <= "@2x.terrain".len()
        && number.parse::<u32>().is_ok_and(|number| number < 2 << MAX_ZOOM)
}

/// The pieces of a URL that another would not have by chance, unescaped.
fn telling_pieces(url: &str) -> impl Iterator<Item = Cow<'_, str>> {
    let is_telling = |piece: &&str| {
        piece.len() >= SHORTEST_SECRET && !is_tile_number(piece) && !COMMON_FOLDERS.contains(piece)
    };
    pieces(url).into_iter().map(|(piece, _)| piece).filter(is_telling).map(unescape)
}

/// Cuts each address in `text` down to its host, if the rest of it repeats a piece of `url`. Others stay whole, since a
/// licence may require its link.
pub(crate) fn without_quoted_paths(text: &str, url: &str) -> String {
    let pieces: Vec<_> = telling_pieces(url).take(MOST_SECRETS).collect();
    let words = text.split(' ').map(|word| {
        let host = word.find("//").map_or(0, |at| at + 2);
        let (kept, rest) =
            word.split_at(word[host..].find(['/', '?', '#']).map_or(word.len(), |at| host + at));
        let rest = unescape(rest);
        if pieces.iter().any(|piece| rest.contains(&**piece)) { kept } else { word }
    });
    words.collect::<Vec<_>>().join(" ")
}

/// Whether going on from the HTTPS URL `from` to `to` may send a key in clear.
pub(crate) fn exposes_key(from: &str, to: &str, key: &ApiKey) -> bool {
    if !Parts::of(from).is_secure() || Parts::of(to).is_secure() {
        return false;
    }
    let plain = unescape(to);
    key.may_be_in(to)
        || key.escaped().is_some_and(|key| plain.contains(&*unescape(key)))
        || telling_pieces(from).any(|piece| plain.contains(&*piece))
}

/// The keys that a source knows of, escaped and not, in lower case and longest first.
#[derive(Default)]
pub(crate) struct Secrets(Vec<String>);

impl Secrets {
    pub fn new(key: &ApiKey) -> Self {
        let mut secrets = Self::default();
        secrets.add(key.escaped());
        secrets
    }

    pub fn learn_from(&mut self, url: &str) {
        let keys = pieces(url).into_iter().filter(|&(piece, sure)| sure || is_distinctive(piece));
        self.add(keys.map(|(piece, _)| piece));
    }

    fn add<'a>(&mut self, keys: impl IntoIterator<Item = &'a str>) {
        let forms = keys.into_iter().flat_map(|key| [key.into(), unescape(key)]);
        let forms = forms.filter(|form| form.len() >= SHORTEST_SECRET);
        let room = MOST_SECRETS - self.0.len();
        self.0.extend(forms.map(|form| form.to_ascii_lowercase()).take(room));
        self.0.sort_unstable_by(|a, b| b.len().cmp(&a.len()).then_with(|| a.cmp(b)));
        self.0.dedup();
    }

    pub fn appear_in(&self, bytes: &[u8]) -> bool {
        self.0.iter().any(|secret| {
            bytes.windows(secret.len()).any(|text| text.eq_ignore_ascii_case(secret.as_bytes()))
        })
    }

    pub fn hide(&self, text: &str) -> String {
        self.0.iter().fold(text.to_owned(), |text, secret| {
            let (mut hidden, mut done) = (String::new(), 0);
            for (at, _) in text.to_ascii_lowercase().match_indices(secret) {
                hidden.extend([&text[done..at], HIDDEN]);
                done = at + secret.len();
            }
            hidden + &text[done..]
        })
    }

    /// A cause may quote a reply, and a reply may quote the request.
    pub fn hide_in(&self, mut fault: Error) -> Error {
        if let Error::Invalid { cause, .. }
        | Error::Unreadable { cause, .. }
        | Error::Malformed { cause, .. }
        | Error::Transient { cause, .. } = &mut fault
        {
            *cause = self.hide(cause);
        }
        fault
    }

    /// For a path that does not exist, and may be anything that the user had at hand.
    pub fn hide_in_name(&self, mut fault: Error) -> Error {
        if let Error::Unreadable { what, .. } = &mut fault {
            *what = self.hide(what);
        }
        fault
    }

    /// The scheme, host and port of a URL that has passed [`check`](super::url::check).
    pub fn origin(&self, url: &str) -> String {
        let parts = Parts::of(url);
        let host = self.hide(&parts.host.replace("{key}", HIDDEN));
        format!("{}{host}", parts.scheme.to_ascii_lowercase())
    }
}
