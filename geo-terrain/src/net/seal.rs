//! Takes the keys out of a manifest's URLs before they are stored, and puts back those that the caller has.
//!
//! Servers repeat the caller's key in their templates, and some add keys of their own. In the cache, `{~key}` stands
//! for `api_key`, `{~}` for a user's name and password, and `{~CRC}` for any other piece, by its CRC-32. That tells the
//! caller's pieces apart, and is far too short to give a key away.

use super::ApiKey;
use super::secrets::{SHORTEST_SECRET, is_plain, looks_random, names_credential, pieces};
use super::url::{Parts, escape, unescape};
use crate::crc::crc32;

const MARK: &str = "{~";
const KEY_MARK: &str = "{~key}";
const USER_MARK: &str = "{~}";

/// What a piece's place in a URL says about it.
#[derive(Clone, Copy, PartialEq)]
enum Suspicion {
    /// A host, or a parameter such as `v`: it is a key only if the caller's URL has it.
    None,
    /// It is a key if it looks like one.
    Some,
    Certain,
}

fn mark(piece: &str) -> String {
    format!("{MARK}{:08x}}}", crc32(piece.as_bytes()))
}

/// What the caller knows. The default knows nothing, and seals by names and looks alone.
#[derive(Default)]
pub(crate) struct Seal {
    /// Each piece of the caller's URL that may be a key, with its mark, longest first.
    known: Vec<(String, String)>,
    key: ApiKey,
}

impl Seal {
    pub fn new(url: &str, key: &ApiKey) -> Self {
        // A server may repeat a piece with other escapes than it was typed with.
        let spellings = |(piece, _): (&str, bool)| {
            [piece.to_owned(), unescape(piece).into_owned(), escape(&unescape(piece))]
        };
        let mut pieces: Vec<_> = pieces(url).into_iter().flat_map(spellings).collect();
        pieces.sort_unstable_by(|a, b| b.len().cmp(&a.len()).then_with(|| a.cmp(b)));
        pieces.dedup();
        let own = key.escaped().map(|key| (key.to_owned(), KEY_MARK.to_owned()));
        let others = pieces.into_iter().map(|piece| (piece.clone(), mark(&piece)));
        Self { known: own.into_iter().chain(others).collect(), key: key.clone() }
    }

    /// Whether a URL has a piece that is still sealed.
    pub fn is_in(url: &str) -> bool {
        url.contains(MARK)
    }

    /// A server's reference without its fragment, and with nothing that could pass for a mark and so be given a key.
    pub fn disarm(reference: &str) -> String {
        Parts::of(reference).join().replace(MARK, "%7B~")
    }

    /// Tells one request from the same with another key. A password may be guessable, so it has no part in this.
    pub fn fingerprint(&self, url: &str) -> u32 {
        crc32(self.key.fill(&Parts { user: None, ..Parts::of(url) }.join()).as_bytes())
    }

    pub fn seal(&self, reference: &str) -> String {
        let parts = Parts::of(reference);
        let segments =
            parts.path.split('/').map(|segment| self.seal_text(segment, Suspicion::Some));
        let seal_pair = |pair: &str| {
            let Some((name, value)) = pair.split_once('=') else {
                return self.seal_text(pair, Suspicion::Certain);
            };
            let suspicion = match name {
                _ if is_plain(name) => Suspicion::None,
                _ if names_credential(name) => Suspicion::Certain,
                _ => Suspicion::Some,
            };
            format!(
                "{}={}",
                self.seal_text(name, Suspicion::Some),
                self.seal_text(value, suspicion)
            )
        };
        let query =
            parts.query.map(|query| query.split('&').map(seal_pair).collect::<Vec<_>>().join("&"));
        Parts {
            user: parts.user.map(|_| USER_MARK),
            host: &self.seal_text(parts.host, Suspicion::None),
            path: &segments.collect::<Vec<_>>().join("/"),
            query: query.as_deref(),
            ..parts
        }
        .join()
    }

    /// Puts back the pieces that the caller has. The others stay sealed.
    pub fn unseal(&self, sealed: &str) -> String {
        let key = self.key.escaped().map(|key| (key.to_owned(), mark(key)));
        let known = self.known.iter().chain(&key);
        known.fold(sealed.to_owned(), |text, (piece, mark)| text.replace(mark, piece))
    }

    /// Seals what lies between the placeholders, such as `{z}`, and the marks.
    fn seal_text(&self, mut text: &str, suspicion: Suspicion) -> String {
        let mut sealed = String::new();
        while let Some((before, rest)) = text.split_once('{')
            && let Some((name, after)) = rest.split_once('}')
        {
            sealed += &self.seal_piece(before, suspicion);
            match name {
                _ if name.starts_with('~') => sealed.extend(["{", name, "}"]),
                "z" | "x" | "y" | "-y" | "key" => sealed.extend(["{", name, "}"]),
                _ => sealed.extend(["{", &self.seal_piece(name, suspicion), "}"]),
            }
            text = after;
        }
        sealed + &self.seal_piece(text, suspicion)
    }

    fn seal_piece(&self, piece: &str, suspicion: Suspicion) -> String {
        if piece.is_empty() {
            return String::new();
        }
        let plain = unescape(piece);
        if self.key.escaped().is_some_and(|key| unescape(key) == plain) {
            return KEY_MARK.into();
        }
        if let Some((_, mark)) = self.known.iter().find(|(known, _)| known == piece) {
            return mark.clone();
        }
        if suspicion == Suspicion::Certain {
            return mark(piece);
        }
        let mut long = self.known.iter().filter(|(known, _)| known.len() >= SHORTEST_SECRET);
        let is_random = suspicion == Suspicion::Some && looks_random(piece);
        if let Some((known, mark)) = long.clone().find(|(known, _)| piece.contains(known)) {
            let around = piece.split(known).map(|rest| self.seal_piece(rest, suspicion));
            around.collect::<Vec<_>>().join(mark)
        } else if is_random || long.any(|(known, _)| plain.contains(&*unescape(known))) {
            mark(piece)
        } else {
            piece.into()
        }
    }
}
