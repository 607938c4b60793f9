//! The bytes behind a glTF URI.

use std::collections::HashMap;
use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::rc::Rc;

use base64::Engine;

use super::limits::{Budget, MAX_FILE_BYTES};
use super::{Loaded, ModelError, malformed};

/// Reads a file by its path relative to the model. The budget can tell it not to begin.
pub(super) type Reader<'a> = dyn FnMut(&str, &Budget) -> Loaded<Vec<u8>> + 'a;

/// Reads each file once, however many objects name it.
pub(super) struct Fetcher<'a> {
    read: &'a mut Reader<'a>,
    files: HashMap<String, Rc<Vec<u8>>>,
}

impl<'a> Fetcher<'a> {
    pub fn new(read: &'a mut Reader<'a>) -> Self {
        Self { read, files: HashMap::new() }
    }

    pub fn fetch(&mut self, part: &str, uri: &str, budget: &Budget) -> Loaded<Rc<Vec<u8>>> {
        if let Some(data) = uri.strip_prefix("data:") {
            let (_, encoded) = data
                .split_once(";base64,")
                .ok_or_else(|| malformed(part, "its data is not base64"))?;
            let engine = base64::engine::general_purpose::STANDARD_NO_PAD;
            let bytes = engine.decode(encoded.trim_end_matches('='));
            return bytes.map(Rc::new).map_err(|error| malformed(part, error));
        }
        // Exporters on Windows leave their own separator in.
        let name = unescape(uri).replace('\\', "/");
        if let Some(bytes) = self.files.get(&name) {
            return Ok(bytes.clone());
        }
        let bytes = (self.read)(&name, budget)?;
        budget.add_file(bytes.len())?;
        Ok(self.files.entry(name).or_insert(Rc::new(bytes)).clone())
    }
}

/// Reads the file at `path`, unless its length is over the budget. Messages call it `name`.
pub(super) fn read_file(path: &Path, name: &str, budget: &Budget) -> Loaded<Vec<u8>> {
    let unreadable = |reason| ModelError::Unreadable { name: name.into(), reason };
    let file = File::open(path).map_err(unreadable)?;
    let length = file.metadata().map_err(unreadable)?.len();
    budget.admit_file(length)?;
    // A pipe or a device states no length, and may have no end.
    let mut bytes = Vec::with_capacity(length as usize);
    file.take(MAX_FILE_BYTES).read_to_end(&mut bytes).map_err(unreadable)?;
    Ok(bytes)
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
