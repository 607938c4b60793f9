//! Constants in expressions.

use glam::{Vec2, Vec3, Vec4};

use crate::check::{Bounds, Check, Place};
use crate::description::{Described, Key, Kind, Scope, Type};
use crate::error::Result;

/// A number, or a vector of 2 to 4 numbers.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Constant {
    /// One number.
    Scalar(f32),
    /// Two numbers.
    Vec2(Vec2),
    /// Three numbers.
    Vec3(Vec3),
    /// Four numbers.
    Vec4(Vec4),
}

impl Constant {
    pub(crate) fn numbers(&self) -> &[f32] {
        match self {
            Self::Scalar(number) => std::slice::from_ref(number),
            Self::Vec2(vector) => vector.as_ref(),
            Self::Vec3(vector) => vector.as_ref(),
            Self::Vec4(vector) => vector.as_ref(),
        }
    }

    pub(crate) fn kind(&self) -> Type {
        Type::Float(self.numbers().len())
    }

    pub(crate) fn padded(&self) -> Vec4 {
        Vec4::from_array(std::array::from_fn(|at| self.numbers().get(at).copied().unwrap_or(0.0)))
    }
}

macro_rules! constants_from {
    ($($type:ty => $variant:ident),*) => {$(
        impl From<$type> for Constant {
            fn from(value: $type) -> Self {
                Self::$variant(value)
            }
        }
    )*};
}

constants_from!(f32 => Scalar, Vec2 => Vec2, Vec3 => Vec3, Vec4 => Vec4);

impl Check for Constant {
    fn check(&self, bounds: Bounds, place: Place) -> Result<()> {
        self.numbers().iter().try_for_each(|number| number.check(bounds, place))
    }
}

impl Described for Constant {
    fn kind() -> Kind {
        Kind::Constant
    }

    fn validate(&self, key: &Key, _: &Scope, place: Place) -> Result<()> {
        self.check(key.bounds(), place)
    }
}
