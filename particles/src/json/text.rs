//! A file's text: decoding it, and saying where it is not JSON.

use crate::error::{Error, Result, invalid, within_limit};

/// Thousands of times the size of a large effect. Its tree of values takes up to 32 times as much.
pub(crate) const MAX_FILE_BYTES: u64 = 32 << 20;

pub(crate) fn check_size(bytes: usize) -> Result<()> {
    within_limit("the file", bytes as u64, MAX_FILE_BYTES, "bytes", "")
}

/// Decodes UTF-8 or UTF-16, which Windows tools write when asked for "Unicode".
pub(crate) fn decode(bytes: &[u8]) -> Result<String> {
    check_size(bytes.len())?;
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

/// Adds what stands at the error's place, where that is a usual mistake or cannot be seen.
pub(super) fn syntax_error(text: &str, error: &serde_json::Error) -> Error {
    let message = error.to_string();
    let message = message.rsplit_once(" at line ").map_or(&*message, |cut| cut.0);
    let line = text.split('\n').nth(error.line().saturating_sub(1)).unwrap_or("");
    // serde_json counts bytes.
    let (before, rest) = line.split_at(line.floor_char_boundary(error.column().saturating_sub(1)));
    let not_a_number =
        ["NaN", "nan", "Infinity", "inf"].into_iter().find(|it| rest.starts_with(it));
    let problem = match (message, not_a_number, rest.chars().next()) {
        ("recursion limit exceeded", ..) => "nested more than 127 deep".to_owned(),
        (_, Some(word), _) => format!("found {word}; a number must be finite"),
        (.., Some('/' | '#')) => "found a comment, which JSON does not allow".to_owned(),
        (.., Some(quote @ ('\'' | '“' | '”' | '„' | '‘' | '’'))) => {
            format!("found {quote}; JSON needs straight double quotes")
        }
        (.., Some(odd)) if !odd.is_ascii() => {
            format!("{message}; found the character U+{:04X}", u32::from(odd))
        }
        _ => message.to_owned(),
    };
    Error::Syntax { line: error.line(), column: before.chars().count() + 1, problem }
}
