//! A number that may differ from particle to particle.

use std::fmt::Display;
use std::ops::RangeInclusive;

use crate::error::{Result, require};
use crate::json::{Bounds, Field, Place, Value};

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

impl<T: Field + Copy + PartialOrd + Display> Field for Range<T> {
    fn read(value: &Value, place: Place) -> Result<Self> {
        match value {
            Value::List(ends) if ends.len() == 2 => Ok(Self::new(
                T::read(&ends[0], place.index(0))?,
                T::read(&ends[1], place.index(1))?,
            )),
            single if single.number().is_some() => T::read(single, place).map(Self::exactly),
            other => place.expected("a number or [min, max]", other),
        }
    }

    fn write(&self) -> Value {
        if self.min == self.max { self.min.write() } else { vec![self.min, self.max].write() }
    }

    fn check(&self, bounds: Bounds, place: Place) -> Result<()> {
        let Self { min, max } = self;
        min.check(bounds, place)?;
        max.check(bounds, place)?;
        require(min <= max, place, format_args!("is [{min}, {max}]; min must not exceed max"))
    }
}
