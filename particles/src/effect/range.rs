//! A number that may differ from particle to particle.

use std::fmt::Display;
use std::ops::RangeInclusive;

use crate::check::Place;
use crate::description::{Described, Key, Kind, Scope};
use crate::error::{Result, require};

/// A number drawn evenly from `min` to `max`. In a file it is a number or `[min, max]`.
///
/// Builders take `2.0` or `1.0..=3.0` in its place.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Range<T = f32> {
    /// The least value.
    pub min: T,
    /// The greatest value.
    pub max: T,
}

impl<T: Copy> Range<T> {
    /// Anything from `min` to `max`.
    pub const fn new(min: T, max: T) -> Self {
        Self { min, max }
    }

    /// Always `value`.
    pub const fn exactly(value: T) -> Self {
        Self::new(value, value)
    }
}

impl<T: Copy> From<T> for Range<T> {
    fn from(value: T) -> Self {
        Self::exactly(value)
    }
}

impl<T: Copy> From<RangeInclusive<T>> for Range<T> {
    fn from(range: RangeInclusive<T>) -> Self {
        Self::new(*range.start(), *range.end())
    }
}

impl<T: Described + PartialOrd + Display> Described for Range<T> {
    fn kind() -> Kind {
        Kind::Range(Box::new(T::kind()))
    }

    fn validate(&self, key: &Key, scope: &Scope, place: Place) -> Result<()> {
        let Self { min, max } = self;
        min.validate(key, scope, place)?;
        max.validate(key, scope, place)?;
        require(min <= max, place, format_args!("is [{min}, {max}]; min must not exceed max"))
    }
}
