//! A file's text: decoding it, and saying where it is not JSON.

use std::borrow::Cow;

use crate::error::{Error, Result, invalid, within_limit};

/// Thousands of times the size of a large effect. Its tree of values takes up to 32 times as much.
pub(crate) const MAX_FILE_BYTES: u64 = 32 << 20;

pub(crate) fn check_size(bytes: usize) -> Result<()> {
    within_limit("the file", bytes as u64, MAX_FILE_BYTES, "bytes", "")
}

/// Decodes UTF-8, or what a byte-order mark says: Windows tools write UTF-16 for "Unicode".
pub(crate) fn decode(bytes: &[u8]) -> Result<Cow<'_, str>> {
    check_size(bytes.len())?;
    let (text, encoding, malformed) = encoding_rs::UTF_8.decode(bytes);
    if malformed {
        let before = text.chars().take_while(|&it| it != char::REPLACEMENT_CHARACTER);
        let line = 1 + before.filter(|&it| it == '\n').count();
        let problem = format_args!("is not {}; save the file as UTF-8", encoding.name());
        return invalid(format_args!("line {line}"), problem);
    }
    Ok(text)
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
        _ if text.trim().is_empty() => "the file is empty".to_owned(),
        ("recursion limit exceeded", ..) => "nested more than 127 deep".to_owned(),
        (_, Some(word), _) => format!("found {word}; a number must be finite"),
        (.., Some('\0')) => {
            "found a zero byte, as in UTF-16 with no byte-order mark; save the file as UTF-8".into()
        }
        (.., Some('`')) => "found a Markdown fence; remove the lines of backticks".to_owned(),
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
