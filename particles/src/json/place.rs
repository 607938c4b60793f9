//! Where in an effect a fault is.

use std::fmt;

use super::Value;
use crate::error::{Result, invalid};

/// A path from the top of an effect, formatted only when an error needs it.
#[derive(Clone, Copy)]
pub(crate) enum Place<'a> {
    Top,
    Key(&'a Place<'a>, &'a str),
    Index(&'a Place<'a>, usize),
}

impl<'a> Place<'a> {
    /// The place of a function's argument.
    pub const fn argument(name: &'a str) -> Self {
        Place::Key(&Place::Top, name)
    }

    pub fn key(&'a self, key: &'a str) -> Self {
        Self::Key(self, key)
    }

    pub fn index(&'a self, index: usize) -> Self {
        Self::Index(self, index)
    }

    pub fn expected<T>(self, wanted: &str, found: &Value) -> Result<T> {
        invalid(self, format_args!("expected {wanted}, found {}", found.describe()))
    }
}

impl fmt::Display for Place<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Top => f.write_str("the effect"),
            Self::Key(Self::Top, key) => f.write_str(key),
            Self::Key(parent, key) => write!(f, "{parent}.{key}"),
            Self::Index(parent, index) => write!(f, "{parent}[{index}]"),
        }
    }
}
