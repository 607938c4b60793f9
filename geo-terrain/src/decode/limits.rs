//! How large a tile may be.

use crate::Error;
use serde::{Deserialize, Serialize};
use std::borrow::Cow;
use std::io::{self, Read};

/// Sizes past which data is refused, before memory is allocated for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Limits {
    /// Bytes in a reply or file, before and after gzip. Default: 16 MiB.
    pub bytes: usize,
    /// Pixels along an image's side, not counting a border. Default: 1,024.
    pub pixels: usize,
    /// Vertices in a quantized mesh, which may have twice as many triangles. Default: 500,000.
    pub vertices: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self { bytes: 16 << 20, pixels: 1024, vertices: 500_000 }
    }
}

impl Limits {
    /// Reads to the end, and stops as soon as the limit is passed.
    pub(crate) fn read(
        &self,
        what: &str,
        reader: impl Read,
        declared_length: Option<u64>,
        on_fault: impl FnOnce(io::Error) -> Error,
    ) -> Result<Vec<u8>, Error> {
        let too_large = || Error::too_large(what, self.bytes, "bytes");
        if declared_length.is_some_and(|length| length > self.bytes as u64) {
            return Err(too_large());
        }
        let mut bytes = Vec::with_capacity(declared_length.unwrap_or(0) as usize);
        reader
            .take((self.bytes as u64).saturating_add(1))
            .read_to_end(&mut bytes)
            .map_err(on_fault)?;
        if bytes.len() > self.bytes { Err(too_large()) } else { Ok(bytes) }
    }

    /// Checks the length, and undoes gzip if the bytes start like it: servers often leave out `Content-Encoding`.
    pub(crate) fn inflate<'a>(&self, bytes: &'a [u8]) -> Result<Cow<'a, [u8]>, Error> {
        if bytes.len() > self.bytes {
            return Err(Error::too_large("the file", self.bytes, "bytes"));
        }
        if !bytes.starts_with(&[0x1f, 0x8b, 8]) {
            return Ok(Cow::Borrowed(bytes));
        }
        let what = "the gzip stream";
        let stream = || flate2::bufread::GzDecoder::new(bytes);
        let malformed = |fault| Error::malformed(what, fault);
        // The trailer's length cannot be trusted, since a stream that was cut off ends in other bytes.
        // Counting first tells a bomb from a passing fault, and stores neither.
        let counted =
            io::copy(&mut stream().take((self.bytes as u64).saturating_add(1)), &mut io::sink());
        self.read(what, stream(), Some(counted.map_err(malformed)?), malformed).map(Cow::Owned)
    }
}
