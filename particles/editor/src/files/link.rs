//! An effect in the fragment of an address, which no server sees.

use std::io::{Read, Write};

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use flate2::Compression;
use flate2::read::DeflateDecoder;
use flate2::write::DeflateEncoder;
use serde_json::Value;

/// One more than an effect file may have, so that the library names the limit.
const MAX_BYTES: u64 = (32 << 20) + 1;

pub fn pack(effect: &Value) -> String {
    let mut packed = DeflateEncoder::new(Vec::new(), Compression::best());
    let packed = packed.write_all(effect.to_string().as_bytes()).and_then(|()| packed.finish());
    BASE64_URL_SAFE_NO_PAD.encode(packed.unwrap_or_default())
}

/// The bytes of the effect's file.
pub fn unpack(text: &str) -> Result<Vec<u8>, String> {
    let (packed, mut bytes) = (BASE64_URL_SAFE_NO_PAD.decode(text.trim()).ok(), Vec::new());
    let read = packed.and_then(|packed| {
        DeflateDecoder::new(&*packed).take(MAX_BYTES).read_to_end(&mut bytes).ok()
    });
    read.map(|_| bytes).ok_or_else(|| "it has been cut short or changed".into())
}
