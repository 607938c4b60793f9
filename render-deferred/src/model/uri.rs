//! The bytes behind a glTF URI.

use base64::Engine;

use super::{Loaded, ModelError, malformed};

/// Reads a file by its path relative to the model.
pub(super) type Reader<'a> = dyn FnMut(&str) -> std::io::Result<Vec<u8>> + 'a;

pub(super) fn fetch(part: &str, uri: &str, read: &mut Reader) -> Loaded<Vec<u8>> {
    if let Some(data) = uri.strip_prefix("data:") {
        let (_, encoded) =
            data.split_once(";base64,").ok_or_else(|| malformed(part, "its data is not base64"))?;
        let engine = base64::engine::general_purpose::STANDARD_NO_PAD;
        return engine
            .decode(encoded.trim_end_matches('='))
            .map_err(|error| malformed(part, error));
    }
    // Exporters on Windows leave their own separator in.
    let name = unescape(uri).replace('\\', "/");
    read(&name).map_err(|reason| ModelError::Unreadable { name, reason })
}

/// Decodes `%20` and its kind. A `%` that starts no escape stays, as some exporters intend.
fn unescape(uri: &str) -> String {
    let mut pieces = uri.split('%');
    let mut bytes = pieces.next().unwrap_or_default().as_bytes().to_vec();
    for piece in pieces {
        let byte = piece.get(..2).and_then(|hex| u8::from_str_radix(hex, 16).ok());
        bytes.push(byte.unwrap_or(b'%'));
        bytes.extend(&piece.as_bytes()[if byte.is_some() { 2 } else { 0 }..]);
    }
    String::from_utf8_lossy(&bytes).into_owned()
}
