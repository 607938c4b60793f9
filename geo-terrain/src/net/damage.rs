//! Whether a body that does not decode may decode next time.

use crate::Error;
use crate::crc::crc32;
use lru::LruCache;
use std::num::NonZeroUsize;
use std::sync::{Mutex, MutexGuard, PoisonError};

const REMEMBERED: NonZeroUsize = NonZeroUsize::new(16_384).unwrap();
/// A file that comes cut off at the same byte this often is cut off on the server.
const SAME_CUTS: u32 = 5;
/// A body shorter than this has lost even its signature.
const SIGNATURE: usize = 4;

/// Whether a body is only the start of a file. `cause` is the decoder's word on formats with no end marker.
fn is_cut_off(body: &[u8], cause: &str) -> bool {
    let ends_with = |marker: &[u8]| body.windows(marker.len()).rev().take(256).any(|w| w == marker);
    match body {
        _ if body.len() < SIGNATURE => true,
        [0x89, b'P', b'N', b'G', ..] => !ends_with(b"IEND\xae\x42\x60\x82"),
        [0xff, 0xd8, ..] => !ends_with(&[0xff, 0xd9]),
        [b'R', b'I', b'F', b'F', rest @ ..] => rest
            .split_first_chunk()
            .is_none_or(|(length, rest)| rest.len() < u32::from_le_bytes(*length) as usize),
        // The decoder has already held this stream to the limit of size.
        [0x1f, 0x8b, ..] => {
            std::io::copy(&mut flate2::bufread::GzDecoder::new(body), &mut std::io::sink()).is_err()
        }
        _ => cause.contains("cut off"),
    }
}

/// Whether a body is a gateway's or a service's report of its own trouble, sent under status 200.
fn is_error_page(body: &[u8]) -> bool {
    let json = || serde_json::from_slice::<serde_json::Value>(body).ok();
    match body.trim_ascii_start().first() {
        Some(b'<') => !body.windows(8).any(|tag| tag == b"<TileMap"),
        Some(b'{') => json().is_some_and(|json| json.get("error").is_some()),
        _ => false,
    }
}

enum Record {
    /// The checksum of the body, and how often it has come.
    CutOff(u32, u32),
    Undecodable(Error),
}

/// The replies that did not decode, by their identity.
pub(super) struct BadReplies(Mutex<LruCache<String, Record>>);

impl BadReplies {
    pub fn new() -> Self {
        Self(Mutex::new(LruCache::sparse(REMEMBERED)))
    }

    /// Why asking again is of no use, if it is not.
    pub fn known_fault(&self, identity: &str) -> Option<Error> {
        match self.records().get(identity)? {
            Record::Undecodable(fault) => Some(fault.clone()),
            Record::CutOff(..) => None,
        }
    }

    /// Makes a decoder's fault a passing one if the network may be to blame, and else remembers it.
    pub fn classify(&self, identity: &str, body: &[u8], fault: Error) -> Error {
        match &fault {
            _ if fault.is_passing() => return fault,
            Error::Malformed { what, cause } if is_error_page(body) => {
                return Error::transient(what, cause);
            }
            Error::Malformed { what, cause } if is_cut_off(body, cause) => {
                let (sum, mut records) = (crc32(body), self.records());
                let times = match records.get(identity) {
                    Some(&Record::CutOff(earlier, times)) if earlier == sum => times + 1,
                    _ => 1,
                };
                if times < SAME_CUTS {
                    records.put(identity.into(), Record::CutOff(sum, times));
                    return Error::transient(what, cause);
                }
            }
            _ => {}
        }
        self.remember(identity, fault)
    }

    pub fn remember(&self, identity: &str, fault: Error) -> Error {
        self.records().put(identity.into(), Record::Undecodable(fault.clone()));
        fault
    }

    fn records(&self) -> MutexGuard<'_, LruCache<String, Record>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
