//! The bytes of one file: on disk, on a server, in memory, or packed in another.

use crate::fetch::files;
use crate::jobs::{Compute, Runner};
use crate::task::{BoxFuture, SharedCache};
use crate::{Error, Limits, RangeReader};
use flate2::bufread::{DeflateDecoder, MultiGzDecoder};
use serde::{Deserialize, Serialize};
use std::io::Read;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

/// The most bytes that are read or unpacked in one piece.
pub(super) const LARGEST_PIECE: usize = 512 << 20;
/// A request is short enough to finish within the time limit on a slow line.
const LONGEST_REQUEST: u64 = 2 << 20;
/// So much of a packed file can be read without unpacking the rest, which is enough for a header.
const PACKED_START: u64 = 128 << 10;

/// The packed files that were read last.
pub(super) type Unpacked = SharedCache<u64, Vec<u8>>;

#[derive(Clone)]
pub(super) struct File {
    /// For errors. It holds no key.
    pub shown: String,
    /// The last step of its path, in lower case.
    pub name: String,
    store: Store,
}

#[derive(Clone)]
enum Store {
    Disk(String),
    Server(RangeReader),
    Memory(Arc<Vec<u8>>),
    Packed(Arc<Packed>),
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) enum Packing {
    Stored,
    Deflate,
    Gzip,
}

pub(super) struct Packed {
    pub outer: File,
    pub range: Range<u64>,
    pub packing: Packing,
    /// Once it is unpacked.
    pub length: u64,
    pub unpacked: Arc<Unpacked>,
    pub runner: Runner,
    pub id: u64,
}

impl Packed {
    pub fn next_id() -> u64 {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        NEXT.fetch_add(1, Ordering::Relaxed)
    }

    async fn read(&self, range: Range<u64>) -> Result<Vec<u8>, Error> {
        let (start, end) = (range.start.min(self.length), range.end.min(self.length));
        let Range { start: first, end: last } = self.range;
        if self.packing == Packing::Stored {
            return self.outer.read(first + start..first + end).await;
        }
        if end <= PACKED_START {
            let bytes = self.outer.read(first..last.min(first + 2 * end + 4096)).await?;
            return Ok(slice(
                &UnpackJob { bytes, packing: self.packing, length: end, is_whole: false }.run()?.0,
                start..end,
            ));
        }
        let load = async {
            check_size(self.length)?;
            let bytes = self.outer.read(first..last).await?;
            let job =
                UnpackJob { bytes, packing: self.packing, length: self.length, is_whole: true };
            Ok::<_, Error>((self.runner.run(job).await?.0, self.length as usize))
        };
        Ok(slice(&self.unpacked.get_or_load(self.id, load).await?, start..end))
    }
}

fn slice(bytes: &[u8], range: Range<u64>) -> Vec<u8> {
    let [start, end] = [range.start, range.end].map(|at| at.min(bytes.len() as u64) as usize);
    bytes[start..end].to_vec()
}

fn check_size(bytes: u64) -> Result<(), Error> {
    if bytes > LARGEST_PIECE as u64 {
        return Err(Error::too_large(
            "",
            LARGEST_PIECE,
            "bytes in one piece, which a tiled GeoTIFF never needs",
        ));
    }
    Ok(())
}

fn last_step(path: &str) -> String {
    path.rsplit(['/', '\\']).next().unwrap_or_default().to_lowercase()
}

impl File {
    pub fn on_disk(path: String) -> Self {
        Self { shown: path.clone(), name: last_step(&path), store: Store::Disk(path) }
    }

    pub fn on_server(reader: RangeReader) -> Self {
        let name = last_step(crate::net::url::Parts::of(reader.place()).path);
        Self { shown: reader.name(), name, store: Store::Server(reader) }
    }

    /// `path` is the one within the outer file.
    pub fn packed(path: &str, shown: String, packed: Packed) -> Self {
        Self { shown, name: last_step(path), store: Store::Packed(Arc::new(packed)) }
    }

    pub fn path(&self) -> Option<&str> {
        if let Store::Disk(path) = &self.store { Some(path) } else { None }
    }

    /// Fewer bytes than asked for only at the end of the file.
    pub fn read(&self, range: Range<u64>) -> BoxFuture<'_, Result<Vec<u8>, Error>> {
        Box::pin(async move { self.read_range(range).await.map_err(|fault| fault.at(&self.shown)) })
    }

    async fn read_range(&self, range: Range<u64>) -> Result<Vec<u8>, Error> {
        match &self.store {
            Store::Disk(path) => {
                let limits = Limits { bytes: LARGEST_PIECE, ..Limits::default() };
                let bytes = files::read(path, Some(&range), &self.shown, &limits)?;
                bytes.ok_or_else(|| Error::unreadable(&self.shown, "there is no such file"))
            }
            Store::Memory(bytes) => Ok(slice(bytes, range)),
            Store::Packed(packed) => packed.read(range).await,
            Store::Server(reader) => {
                let (mut bytes, longest) =
                    (Vec::new(), LONGEST_REQUEST.min(reader.longest_range()));
                for start in range.clone().step_by(longest.max(1) as usize) {
                    let end = range.end.min(start + longest);
                    bytes.extend(reader.read_async(start..end).await?);
                    check_size(bytes.len() as u64)?;
                    if range.start + (bytes.len() as u64) < end {
                        break;
                    }
                }
                Ok(bytes)
            }
        }
    }

    /// For a format that has to know where it ends. A file on a server is downloaded.
    pub async fn measured(self) -> Result<(Self, u64), Error> {
        let length = match &self.store {
            Store::Disk(path) => std::fs::metadata(path)
                .map_err(|cause| Error::unreadable(&self.shown, cause))?
                .len(),
            Store::Memory(bytes) => bytes.len() as u64,
            Store::Packed(packed) => packed.length,
            Store::Server(_) => {
                let bytes = self.read(0..LARGEST_PIECE as u64 + 1).await?;
                let length = bytes.len() as u64;
                return Ok((Self { store: Store::Memory(bytes.into()), ..self }, length));
            }
        };
        Ok((self, length))
    }

    /// [`Self::measured`], for a format that is decoded whole.
    pub async fn measured_whole(self) -> Result<(Self, u64), Error> {
        let (file, length) = self.measured().await?;
        check_size(length).map_err(|fault| fault.at(&file.shown))?;
        Ok((file, length))
    }
}

/// Inflates a packed file, or its start.
#[derive(Serialize, Deserialize)]
pub(crate) struct UnpackJob {
    #[serde(with = "crate::wire::bulk")]
    bytes: Vec<u8>,
    packing: Packing,
    length: u64,
    is_whole: bool,
}

impl Compute for UnpackJob {
    type Output = crate::wire::Bulk<u8>;
    const VERB: &str = "unpacking";

    fn tile(&self) -> Option<crate::TileId> {
        None
    }

    fn run(&self) -> Result<Self::Output, Error> {
        // Reading on to the end has gzip's checksum checked.
        let (mut bytes, most) = (Vec::new(), self.length + u64::from(self.is_whole));
        let read = match self.packing {
            Packing::Gzip => MultiGzDecoder::new(&*self.bytes).take(most).read_to_end(&mut bytes),
            _ => DeflateDecoder::new(&*self.bytes).take(most).read_to_end(&mut bytes),
        };
        match read {
            Ok(length) if length as u64 == self.length => Ok(crate::wire::Bulk(bytes)),
            Ok(_) => Err(Error::malformed(
                "",
                "it does not unpack to the length that it states, so it may be cut off",
            )),
            Err(cause) => Err(Error::malformed("", format!("it cannot be unpacked: {cause}"))),
        }
    }
}
