//! Checking the numbers in arguments and effects, with errors that give their place.

use std::fmt;
use std::ops::RangeInclusive;

use glam::{Vec2, Vec3, Vec4};

use crate::error::{Result, require};

/// No number is larger, so that products of a few stay finite in `f32`.
pub(crate) const LARGEST: f64 = 1e9;

/// A path from the top of an effect or from an argument, formatted only when an error needs it.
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

/// The range allowed to every number within a value.
#[derive(Clone, Copy)]
pub(crate) struct Bounds(f64, f64);

impl Bounds {
    pub const ANY: Self = Self(-LARGEST, LARGEST);

    pub fn of<T: Into<f64>>(range: RangeInclusive<T>) -> Self {
        let (least, most) = range.into_inner();
        Self(least.into(), most.into())
    }
}

/// A value made of numbers.
pub(crate) trait Check {
    /// Refuses a number outside `bounds`, and NaN.
    fn check(&self, bounds: Bounds, place: Place) -> Result<()>;
}

impl Check for f32 {
    fn check(&self, Bounds(least, most): Bounds, place: Place) -> Result<()> {
        let (least, most) = (least as f32, most as f32);
        let problem = format_args!("is {self:?}; allowed: {least} to {most}");
        require((least..=most).contains(self), place, problem)
    }
}

impl Check for u32 {
    fn check(&self, Bounds(least, most): Bounds, place: Place) -> Result<()> {
        let problem = format_args!("is {self}; allowed: {} to {most}", least.max(0.0));
        require((least..=most).contains(&f64::from(*self)), place, problem)
    }
}

impl Check for [f32] {
    fn check(&self, bounds: Bounds, place: Place) -> Result<()> {
        self.iter().enumerate().try_for_each(|(index, item)| item.check(bounds, place.index(index)))
    }
}

macro_rules! check_vectors {
    ($($vector:ty),*) => {$(
        impl Check for $vector {
            fn check(&self, bounds: Bounds, place: Place) -> Result<()> {
                self.to_array().check(bounds, place)
            }
        }
    )*};
}

check_vectors!(Vec2, Vec3, Vec4);
