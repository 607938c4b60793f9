//! The types of values in expressions, and constants of them.

use std::fmt;

use glam::{Vec2, Vec3, Vec4};

use crate::error::Result;
use crate::json::{Bounds, Field, Place, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Type {
    Bool,
    /// A scalar, or a vector of 2 to 4.
    Float(usize),
}

impl Type {
    pub const SCALAR: Self = Self::Float(1);
    pub const VEC3: Self = Self::Float(3);
    pub const VEC4: Self = Self::Float(4);
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool => f.write_str("condition"),
            Self::Float(1) => f.write_str("scalar"),
            Self::Float(width) => write!(f, "vec{width}"),
        }
    }
}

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

impl Field for Constant {
    fn read(value: &Value, place: Place) -> Result<Self> {
        match value {
            Value::List(items) if items.len() == 2 => Vec2::read(value, place).map(Self::Vec2),
            Value::List(items) if items.len() == 3 => Vec3::read(value, place).map(Self::Vec3),
            Value::List(items) if items.len() == 4 => Vec4::read(value, place).map(Self::Vec4),
            _ if value.number().is_some() => f32::read(value, place).map(Self::Scalar),
            other => place.expected("a number or a list of 2 to 4 numbers", other),
        }
    }

    fn write(&self) -> Value {
        match self {
            Self::Scalar(number) => number.write(),
            vector => vector.numbers().to_vec().write(),
        }
    }

    fn check(&self, bounds: Bounds, place: Place) -> Result<()> {
        self.numbers().iter().try_for_each(|number| number.check(bounds, place))
    }
}
