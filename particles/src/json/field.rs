//! What a type must do to be a value in an effect file.

use glam::{Vec2, Vec3, Vec4};

use super::Value;
use crate::check::Place;
use crate::error::{Result, invalid};

pub(crate) trait Field: Sized {
    /// Checks the form alone: ranges are left to validation.
    fn read(value: &Value, place: Place) -> Result<Self>;

    fn write(&self) -> Value;
}

impl Field for f32 {
    fn read(value: &Value, place: Place) -> Result<Self> {
        value.number().map_or_else(|| place.expected("a number", value), |number| Ok(number as f32))
    }

    fn write(&self) -> Value {
        // Through the shortest decimal, so that 0.1 is not written as 0.10000000149011612.
        match self.to_string().parse::<f64>() {
            Ok(number) if number.is_finite() => number.into(),
            _ => Value::Text(self.to_string()),
        }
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
}

impl<T: Field> Field for Vec<T> {
    fn read(value: &Value, place: Place) -> Result<Self> {
        let Value::List(items) = value else { return place.expected("a list", value) };
        items.iter().enumerate().map(|(index, item)| T::read(item, place.index(index))).collect()
    }

    fn write(&self) -> Value {
        Value::List(self.iter().map(T::write).collect())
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
        }
    )*};
}

vector_fields!(Vec2, 2; Vec3, 3; Vec4, 4;);
