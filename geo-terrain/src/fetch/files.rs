//! Bytes from the file system.

use crate::{Error, Limits};
use std::fs::File;
use std::io::{ErrorKind, Read, Seek, SeekFrom};
use std::ops::Range;

pub(crate) const HAS_FILES: bool = cfg!(all(feature = "fs", not(target_family = "wasm")));

/// Refuses the setting `field` if the crate may not touch files. A source checks this before it looks at any path.
pub(crate) fn require(field: &str) -> Result<(), Error> {
    let cause =
        "it names a path, and files need the `fs` feature on a target other than WebAssembly";
    if HAS_FILES { Ok(()) } else { Err(Error::invalid(field, cause)) }
}

/// A whole file, or as much of a range as it holds. `None` if it does not exist.
pub(crate) fn read(
    path: &str,
    range: Option<&Range<u64>>,
    shown: &str,
    limits: &Limits,
) -> Result<Option<Vec<u8>>, Error> {
    let unreadable = |fault| Error::unreadable(shown, fault);
    let mut file = match File::open(path) {
        Err(fault) if fault.kind() == ErrorKind::NotFound => return Ok(None),
        file => file.map_err(unreadable)?,
    };
    let length = file.metadata().ok().map(|facts| facts.len());
    let Some(range) = range else { return limits.read(shown, file, length, unreadable).map(Some) };
    let end = length.map_or(range.end, |length| length.min(range.end));
    let count = end.saturating_sub(range.start);
    file.seek(SeekFrom::Start(range.start.min(end))).map_err(unreadable)?;
    limits.read(shown, file.take(count), Some(count), unreadable).map(Some)
}
