//! Reading, writing and checking plain data as JSON, with errors that give their place.
//!
//! Serde's derived readers lose the place inside a tagged enum and do not check values built in
//! Rust, so each type declares its keys, defaults and ranges once, with the macros in `declare`.

mod declare;
mod field;
mod object;
mod place;
mod text;
mod value;

pub(crate) use declare::{argument, choice, constructor, default_or_missing, record, tagged};
pub(crate) use field::{Bounds, Field, LARGEST};
pub(crate) use object::{Object, Record};
pub(crate) use place::Place;
pub(crate) use text::{MAX_FILE_BYTES, decode};
pub(crate) use value::Value;
