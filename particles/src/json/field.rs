//! What a type must do to be a value in an effect file.

use std::ops::RangeInclusive;

use glam::{Vec2, Vec3, Vec4};

use super::{Place, Value};
use crate::error::{Result, invalid, require};

/// No number is larger, so that products of a few stay finite in `f32`.
pub(crate) const LARGEST: f64 = 1e9;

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

pub(crate) trait Field: Sized {
    /// Checks the form alone; [`Self::check`] checks the numbers.
    fn read(value: &Value, place: Place) -> Result<Self>;

    fn write(&self) -> Value;

    fn check(&self, _bounds: Bounds, _place: Place) -> Result<()> {
        Ok(())
    }
}

impl Field for f32 {
    fn read(value: &Value, place: Place) -> Result<Self> {
        value.number().map_or_else(|| place.expected("a number", value), |number| Ok(number as f32))
    }

    fn write(&self) -> Value {
        // Through the shortest decimal, so that 0.1 is not written as 0.10000000149011612.
        match self.to_string().parse::<f64>() {
            Ok(whole) if whole.fract() == 0.0 && whole.abs() <= LARGEST => {
                Value::Integer(whole as i128)
            }
            Ok(number) if number.is_finite() => Value::Number(number),
            _ => Value::Text(self.to_string()),
        }
    }

    fn check(&self, Bounds(least, most): Bounds, place: Place) -> Result<()> {
        let (least, most) = (least as f32, most as f32);
        let problem = format_args!("is {self:?}; allowed: {least} to {most}");
        require((least..=most).contains(self), place, problem)
    }
}

impl Field for u32 {
    fn read(value: &Value, place: Place) -> Result<Self> {
        match value.number() {
            Some(number) if f64::from(number as u32) == number => Ok(number as u32),
            Some(number) if number > f64::from(u32::MAX) => {
                invalid(place, format_args!("is {value}, which is too large"))
            }
            _ => place.expected("a whole number that is not negative", value),
        }
    }

    fn write(&self) -> Value {
        Value::Integer((*self).into())
    }

    fn check(&self, Bounds(least, most): Bounds, place: Place) -> Result<()> {
        let problem = format_args!("is {self}; allowed: {} to {most}", least.max(0.0));
        require((least..=most).contains(&f64::from(*self)), place, problem)
    }
}

impl Field for bool {
    fn read(value: &Value, place: Place) -> Result<Self> {
        match value {
            Value::Bool(flag) => Ok(*flag),
            other => place.expected("true or false", other),
        }
    }

    fn write(&self) -> Value {
        Value::Bool(*self)
    }
}

impl Field for String {
    fn read(value: &Value, place: Place) -> Result<Self> {
        match value {
            Value::Text(text) => Ok(text.clone()),
            other => place.expected("a string", other),
        }
    }

    fn write(&self) -> Value {
        Value::Text(self.clone())
    }
}

impl<T: Field> Field for Option<T> {
    fn read(value: &Value, place: Place) -> Result<Self> {
        (*value != Value::Null).then(|| T::read(value, place)).transpose()
    }

    fn write(&self) -> Value {
        self.as_ref().map_or(Value::Null, T::write)
    }

    fn check(&self, bounds: Bounds, place: Place) -> Result<()> {
        self.as_ref().map_or(Ok(()), |inner| inner.check(bounds, place))
    }
}

impl<T: Field> Field for Vec<T> {
    fn read(value: &Value, place: Place) -> Result<Self> {
        let Value::List(items) = value else { return place.expected("a list", value) };
        items.iter().enumerate().map(|(index, item)| T::read(item, place.index(index))).collect()
    }

    fn write(&self) -> Value {
        Value::List(self.iter().map(T::write).collect())
    }

    fn check(&self, bounds: Bounds, place: Place) -> Result<()> {
        self.iter().enumerate().try_for_each(|(index, item)| item.check(bounds, place.index(index)))
    }
}

macro_rules! vector_fields {
    ($($vector:ty, $length:literal;)*) => {$(
        impl Field for $vector {
            fn read(value: &Value, place: Place) -> Result<Self> {
                match value {
                    Value::List(items) if items.len() == $length => {
                        Ok(Self::from_slice(&Vec::read(value, place)?))
                    }
                    other => place.expected(concat!("a list of ", $length, " numbers"), other),
                }
            }

            fn write(&self) -> Value {
                self.to_array().to_vec().write()
            }

            fn check(&self, bounds: Bounds, place: Place) -> Result<()> {
                (0..$length).try_for_each(|index| self[index].check(bounds, place.index(index)))
            }
        }
    )*};
}

vector_fields!(Vec2, 2; Vec3, 3; Vec4, 4;);
