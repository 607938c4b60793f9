//! A job of any kind, and its output.

use super::mesh::Meshing;
use super::{DrapeJob, EncodingJob, GenerateJob, ImageJob, QuantizedMeshJob, RasterJob};
use crate::task::catch_panic;
use crate::wire::Checksum;
use crate::{Error, TileId, wire};
use serde::{Deserialize, Serialize};
use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering};

/// The input of one kind of job.
pub(crate) trait Compute: Send + Sync + 'static {
    type Output;
    /// What it does to its tile, as in "meshing".
    const VERB: &str;

    /// `None` for a part of a file, which serves many.
    fn tile(&self) -> Option<TileId>;
    fn run(&self) -> Result<Self::Output, Error>;
}

/// [`Compute`] that a [`Job`] can hold.
pub(crate) trait Kind: Compute {
    fn wrap(self) -> Input;
    fn unwrap(output: Output) -> Option<Self::Output>;
}

macro_rules! kinds {
    ($($(#[$only:meta])? $name:ident($input:ty)),*) => {
        #[derive(Serialize, Deserialize)]
        pub(crate) enum Input {
            $($(#[$only])? $name(Box<$input>)),*
        }

        #[derive(Serialize, Deserialize)]
        pub(crate) enum Output {
            $($(#[$only])? $name(Box<<$input as Compute>::Output>)),*
        }

        impl Input {
            fn run(&self) -> Result<Output, Error> {
                match self {
                    $($(#[$only])? Self::$name(input) => input.run().map(Box::new).map(Output::$name)),*
                }
            }

            fn subject(&self) -> (&'static str, Option<TileId>) {
                match self {
                    $($(#[$only])? Self::$name(input) => (<$input>::VERB, input.tile())),*
                }
            }
        }

        $($(#[$only])? impl Kind for $input {
            fn wrap(self) -> Input {
                Input::$name(Box::new(self))
            }

            fn unwrap(output: Output) -> Option<Self::Output> {
                if let Output::$name(output) = output { Some(*output) } else { None }
            }
        })*
    };
}

kinds!(
    Raster(RasterJob),
    Encoding(EncodingJob),
    QuantizedMesh(QuantizedMeshJob),
    Image(ImageJob),
    Generate(GenerateJob),
    Mesh(Meshing),
    Drape(DrapeJob),
    #[cfg(feature = "rasters")]
    Unpack(crate::raster::UnpackJob),
    #[cfg(feature = "rasters")]
    Block(crate::raster::BlockJob),
    #[cfg(feature = "rasters")]
    Warp(crate::raster::WarpJob)
);

const JOB: &str = "a job";
const OUTPUT: &str = "a job's output";

/// The decoding, generating, warping, meshing or draping of one tile, or the decoding of a part of a file. It reads no file, sends no request and never waits.
///
/// A thread can take it as it is. For a Web Worker or another process, it and its output cross as bytes:
///
/// ```
/// # use geo_terrain::{Error, Job, JobOutput};
/// fn in_worker(message: &[u8]) -> Result<Vec<u8>, Error> {
///     Ok(Job::from_bytes(message)?.run().to_bytes())
/// }
/// ```
pub struct Job {
    pub(super) id: u64,
    input: Input,
}

/// What a [`Job`] made, or why it failed.
pub struct JobOutput {
    pub(super) id: u64,
    result: Result<Output, Error>,
}

impl Job {
    pub(super) fn new(input: impl Kind) -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self { id: NEXT.fetch_add(1, Ordering::Relaxed), input: input.wrap() }
    }

    /// Does the work, which takes milliseconds. A failure or a panic is a part of the output.
    pub fn run(self) -> JobOutput {
        JobOutput { id: self.id, result: catch_panic(&self, || self.input.run()).flatten() }
    }

    /// All that the job needs, and no key. Only the same build of this crate can read it, so do not store it.
    /// A geoid of the host's crosses as 33 × 33 samples over the tile.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.encode(Checksum::Crc32)
    }

    /// Reads what [`Self::to_bytes`] wrote. Bytes that are damaged, or from another version, are an error.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        Self::decode(bytes, Checksum::Crc32)
    }

    pub(crate) fn encode(&self, checksum: Checksum) -> Vec<u8> {
        wire::to_bytes(JOB, &(self.id, &self.input), checksum)
    }

    pub(crate) fn decode(bytes: &[u8], checksum: Checksum) -> Result<Self, Error> {
        wire::from_bytes(JOB, bytes, checksum).map(|(id, input)| Self { id, input })
    }
}

impl JobOutput {
    /// For the way back from a worker. Only the same build of this crate can read it.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.encode(Checksum::Crc32)
    }

    /// Reads what [`Self::to_bytes`] wrote. Bytes that are damaged, or from another version, are an error.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        Self::decode(bytes, Checksum::Crc32)
    }

    pub(crate) fn encode(&self, checksum: Checksum) -> Vec<u8> {
        wire::to_bytes(OUTPUT, &(self.id, &self.result), checksum)
    }

    pub(crate) fn decode(bytes: &[u8], checksum: Checksum) -> Result<Self, Error> {
        wire::from_bytes(OUTPUT, bytes, checksum).map(|(id, result)| Self { id, result })
    }

    pub(super) fn into_result<K: Kind>(self) -> Result<K::Output, Error> {
        let mismatch = || Error::invalid("job runner", "it gave the output of another kind of job");
        K::unwrap(self.result?).ok_or_else(mismatch)
    }
}

/// As in `meshing tile 12/772/1607`.
impl fmt::Display for Job {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.input.subject() {
            (verb, Some(tile)) => write!(f, "{verb} tile {tile}"),
            (verb, None) => write!(f, "{verb} a part of a file"),
        }
    }
}

impl fmt::Debug for Job {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Job").field(&format_args!("{self}")).finish()
    }
}

impl fmt::Debug for JobOutput {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("JobOutput").field("fault", &self.result.as_ref().err()).finish()
    }
}
