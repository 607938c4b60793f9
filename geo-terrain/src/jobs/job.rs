//! A job of any kind, and its output.

use super::{DrapeJob, MeshJob};
use crate::task::catch_panic;
use crate::{Error, TileId};
use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering};

/// The input of one kind of job.
pub(crate) trait Compute: Send + Sync + 'static {
    type Output;
    /// What it does to its tile, as in "meshing".
    const VERB: &str;

    fn tile(&self) -> TileId;
    fn run(&self) -> Result<Self::Output, Error>;
}

/// [`Compute`] that a [`Job`] can hold.
pub(crate) trait Kind: Compute {
    fn wrap(self) -> Input;
    fn unwrap(output: Output) -> Option<Self::Output>;
}

macro_rules! kinds {
    ($($name:ident($input:ty)),*) => {
        pub(crate) enum Input {
            $($name(Box<$input>)),*
        }

        pub(crate) enum Output {
            $($name(Box<<$input as Compute>::Output>)),*
        }

        impl Input {
            fn run(&self) -> Result<Output, Error> {
                match self {
                    $(Self::$name(input) => input.run().map(Box::new).map(Output::$name)),*
                }
            }

            fn subject(&self) -> (&'static str, TileId) {
                match self {
                    $(Self::$name(input) => (<$input>::VERB, input.tile())),*
                }
            }
        }

        $(impl Kind for $input {
            fn wrap(self) -> Input {
                Input::$name(Box::new(self))
            }

            fn unwrap(output: Output) -> Option<Self::Output> {
                if let Output::$name(output) = output { Some(*output) } else { None }
            }
        })*
    };
}

kinds!(Mesh(MeshJob), Drape(DrapeJob));

/// The decoding, generating, meshing or draping of one tile. It reads no file, sends no request and never waits.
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
}

impl JobOutput {
    pub(super) fn into_result<K: Kind>(self) -> Result<K::Output, Error> {
        let mismatch = || Error::invalid("job runner", "it gave the output of another kind of job");
        K::unwrap(self.result?).ok_or_else(mismatch)
    }
}

/// As in `meshing tile 12/772/1607`.
impl fmt::Display for Job {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (verb, tile) = self.input.subject();
        write!(f, "{verb} tile {tile}")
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
