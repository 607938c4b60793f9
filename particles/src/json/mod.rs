//! Reading and writing plain data as JSON, with errors that give their place.
//!
//! Serde's derived readers lose the place inside a tagged enum, so values are read from a tree.

mod field;
mod object;
mod text;
mod value;

pub(crate) use field::Field;
pub(crate) use object::Object;
pub(crate) use text::{MAX_FILE_BYTES, decode};
pub(crate) use value::Value;
