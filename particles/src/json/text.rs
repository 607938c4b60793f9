//! From a file's bytes to its text.

use crate::error::{Result, invalid};

/// Decodes UTF-8 or UTF-16, which Windows tools write when asked for "Unicode".
pub(crate) fn decode(bytes: &[u8]) -> Result<String> {
    // Without a byte-order mark, UTF-16 shows in the zero half of the opening ASCII character.
    let unit = match bytes {
        [0xff, 0xfe, ..] | [_, 0, ..] => u16::from_le_bytes,
        [0xfe, 0xff, ..] | [0, _, ..] => u16::from_be_bytes,
        _ => return decode_utf8(bytes),
    };
    let (pairs, odd) = bytes.as_chunks();
    let units: Vec<u16> = pairs.iter().copied().map(unit).collect();
    match String::from_utf16(&units) {
        Ok(text) if odd.is_empty() => Ok(text),
        _ => invalid("the file", "is neither UTF-8 nor UTF-16; save it as UTF-8"),
    }
}

fn decode_utf8(bytes: &[u8]) -> Result<String> {
    str::from_utf8(bytes).map(str::to_owned).or_else(|error| {
        let line = 1 + bytes[..error.valid_up_to()].iter().filter(|&&byte| byte == b'\n').count();
        invalid(format_args!("line {line}"), "is not UTF-8; save the file as UTF-8")
    })
}
