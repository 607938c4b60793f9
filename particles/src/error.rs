//! The crate's one error type.

use std::fmt::Display;
use std::path::PathBuf;

use crate::{EffectHandle, EmitterHandle};

/// Why a call failed. A call that fails changes nothing.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The text is not JSON.
    #[error("line {line}, column {column}: {problem}")]
    #[non_exhaustive]
    Syntax {
        /// Counted from 1.
        line: usize,
        /// Counted from 1.
        column: usize,
        /// What is wrong there.
        problem: String,
    },
    /// A value in an effect, or an argument, is not allowed.
    #[error("{place}: {problem}")]
    #[non_exhaustive]
    InvalidValue {
        /// A path such as `layers[0].modifiers[2].bounce`, or the argument's name.
        place: String,
        /// What is wrong, and what is allowed.
        problem: String,
    },
    /// Something needs a larger buffer than the device allows.
    #[error(
        "{place}: needs a buffer of {needed} bytes, and the device's limits allow {limit} \
         (max_storage_buffer_binding_size, max_buffer_size)"
    )]
    #[non_exhaustive]
    TooLarge {
        /// What asks for the memory.
        place: String,
        /// In bytes.
        needed: u64,
        /// In bytes.
        limit: u64,
    },
    /// An input is past one of the crate's stated limits of size.
    #[error("{what} is over the limit of {limit} {unit}{}{remedy}", if remedy.is_empty() { "" } else { ". " })]
    #[non_exhaustive]
    OverLimit {
        /// What is too large.
        what: String,
        /// The most that is allowed.
        limit: u64,
        /// What the limit counts.
        unit: &'static str,
        /// What to do about it, unless that is plain.
        remedy: &'static str,
    },
    /// The effect has been removed, or is another [`Particles`](crate::Particles)'s.
    #[error("{0:?} has been removed, or belongs to another `Particles`")]
    StaleEffect(EffectHandle),
    /// The emitter or its effect has been removed, or is another [`Particles`](crate::Particles)'s.
    #[error("{0:?} has been removed, or belongs to another `Particles`")]
    StaleEmitter(EmitterHandle),
    /// A call came at a point in the frame at which it cannot give the right result.
    #[error("`{call}` is out of order: {problem}")]
    #[non_exhaustive]
    OutOfOrder {
        /// The method's name.
        call: &'static str,
        /// What came before it, and what to do.
        problem: &'static str,
    },
    /// An effect file could not be read.
    #[error("{}: {cause}", path.display())]
    #[non_exhaustive]
    Read {
        /// The file.
        path: PathBuf,
        /// What the operating system said.
        cause: std::io::Error,
    },
    /// An effect file was read, and its content is wrong.
    #[error("{}: {cause}", path.display())]
    #[non_exhaustive]
    InFile {
        /// The file.
        path: PathBuf,
        /// What is wrong in it.
        cause: Box<Error>,
    },
}

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// Fails with [`Error::InvalidValue`].
pub(crate) fn invalid<T>(place: impl Display, problem: impl Display) -> Result<T> {
    Err(Error::InvalidValue { place: place.to_string(), problem: problem.to_string() })
}

/// Fails with [`Error::InvalidValue`] unless `holds`.
pub(crate) fn require(holds: bool, place: impl Display, problem: impl Display) -> Result<()> {
    if holds { Ok(()) } else { invalid(place, problem) }
}

/// Fails with [`Error::OverLimit`] if `amount` is past `limit`.
pub(crate) fn within_limit(
    what: impl Display,
    amount: u64,
    limit: u64,
    unit: &'static str,
    remedy: &'static str,
) -> Result<()> {
    if amount > limit {
        return Err(Error::OverLimit { what: what.to_string(), limit, unit, remedy });
    }
    Ok(())
}

/// Fails because `found` is none of the `known` names of a `kind` of thing.
pub(crate) fn unknown<T>(
    place: impl Display,
    kind: &str,
    found: &str,
    known: impl IntoIterator<Item = impl Display>,
) -> Result<T> {
    let known: Vec<_> = known.into_iter().map(|name| format!("`{name}`")).collect();
    let known = if known.is_empty() { "none".to_owned() } else { known.join(", ") };
    invalid(place, format_args!("unknown {kind} `{found}`; allowed: {known}"))
}
