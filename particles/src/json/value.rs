//! A JSON tree that keeps the order of keys and refuses a repeated one.

use std::collections::HashSet;
use std::fmt::{self, Write};

use serde::de::{self, Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};

use super::text::{MAX_FILE_BYTES, check_size, syntax_error};
use crate::check::{LARGEST, Place};
use crate::error::{Result, invalid};

/// A container that fits in this many characters is written on one line.
const LINE_WIDTH: usize = 110;
const FEW_KEYS: usize = 16;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) enum Value {
    #[default]
    Null,
    Bool(bool),
    /// Apart from `Number` so that an editor's 64-bit ids keep every digit.
    Integer(i128),
    Number(f64),
    Text(String),
    List(Vec<Value>),
    Object(Vec<(String, Value)>),
}

impl Value {
    pub fn parse(text: &str) -> Result<Self> {
        check_size(text.len())?;
        let text = text.trim_start_matches('\u{feff}');
        serde_json::from_str(text).map_err(|error| syntax_error(text, &error))
    }

    pub fn object<'a>(entries: impl IntoIterator<Item = (&'a str, Self)>) -> Self {
        Self::Object(entries.into_iter().map(|(key, value)| (key.to_owned(), value)).collect())
    }

    pub fn number(&self) -> Option<f64> {
        match *self {
            Self::Integer(integer) => Some(integer as f64),
            Self::Number(number) => Some(number),
            _ => None,
        }
    }

    /// A few words for an error message.
    pub fn describe(&self) -> String {
        match self {
            Self::List(items) => format!("a list of {}", items.len()),
            Self::Object(_) => "an object".to_owned(),
            plain => plain.to_string(),
        }
    }

    /// The text of a file that holds this value, unless that is too large to be read again.
    pub fn to_file(&self) -> Result<String> {
        let mut file = Bounded { text: String::new(), room: MAX_FILE_BYTES as usize };
        if self.pretty(&mut file, 0).and_then(|()| file.write_char('\n')).is_err() {
            check_size(usize::MAX)?;
        }
        Ok(file.text)
    }

    /// Writes this value at a place that is already indented by `indent` spaces.
    fn pretty(&self, out: &mut Bounded, indent: usize) -> fmt::Result {
        let mut line = Bounded { text: String::new(), room: LINE_WIDTH.saturating_sub(indent) };
        if write!(line, "{self}").is_ok() {
            return out.write_str(&line.text);
        }
        let (open, close, items): (_, _, Vec<_>) = match self {
            Self::List(items) => ('[', ']', items.iter().map(|item| (None, item)).collect()),
            Self::Object(entries) => {
                ('{', '}', entries.iter().map(|(key, it)| (Some(key), it)).collect())
            }
            _ => return write!(out, "{self}"),
        };
        let inner = indent + 2;
        out.write_char(open)?;
        for (index, (key, item)) in items.into_iter().enumerate() {
            write!(out, "{}\n{:inner$}", if index == 0 { "" } else { "," }, "")?;
            key.map_or(Ok(()), |key| write!(out, "{}: ", quoted(key)))?;
            item.pretty(out, inner)?;
        }
        write!(out, "\n{:indent$}{close}", "")
    }
}

impl Place<'_> {
    /// Fails because the value here has the wrong form.
    pub fn expected<T>(self, wanted: &str, found: &Value) -> Result<T> {
        invalid(self, format_args!("expected {wanted}, found {}", found.describe()))
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl From<usize> for Value {
    fn from(count: usize) -> Self {
        Self::Integer(count as i128)
    }
}

impl From<f64> for Value {
    /// A whole number is written without a point.
    fn from(number: f64) -> Self {
        let is_whole = number.fract() == 0.0 && number.abs() <= LARGEST;
        if is_whole { Self::Integer(number as i128) } else { Self::Number(number) }
    }
}

impl<T: Into<Value>> FromIterator<T> for Value {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }
}

/// Text that takes no more once it is full.
struct Bounded {
    text: String,
    room: usize,
}

impl Write for Bounded {
    fn write_str(&mut self, more: &str) -> fmt::Result {
        self.room = self.room.checked_sub(more.len()).ok_or(fmt::Error)?;
        self.text.push_str(more);
        Ok(())
    }
}

fn quoted(text: &str) -> serde_json::Value {
    text.into()
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let comma = |index| if index == 0 { "" } else { ", " };
        match self {
            Self::Null => f.write_str("null"),
            Self::Bool(flag) => write!(f, "{flag}"),
            Self::Integer(integer) => write!(f, "{integer}"),
            Self::Number(number) => write!(f, "{number:?}"),
            Self::Text(text) => write!(f, "{}", quoted(text)),
            Self::List(items) => {
                f.write_char('[')?;
                for (index, item) in items.iter().enumerate() {
                    write!(f, "{}{item}", comma(index))?;
                }
                f.write_char(']')
            }
            Self::Object(entries) if entries.is_empty() => f.write_str("{}"),
            Self::Object(entries) => {
                f.write_str("{ ")?;
                for (index, (key, value)) in entries.iter().enumerate() {
                    write!(f, "{}{}: {value}", comma(index), quoted(key))?;
                }
                f.write_str(" }")
            }
        }
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(AnyValue)
    }
}

struct AnyValue;

impl<'de> Visitor<'de> for AnyValue {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a JSON value")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, flag: bool) -> Result<Value, E> {
        Ok(Value::Bool(flag))
    }

    fn visit_i64<E>(self, integer: i64) -> Result<Value, E> {
        Ok(Value::Integer(integer.into()))
    }

    fn visit_u64<E>(self, integer: u64) -> Result<Value, E> {
        Ok(Value::Integer(integer.into()))
    }

    fn visit_f64<E>(self, number: f64) -> Result<Value, E> {
        Ok(Value::Number(number))
    }

    fn visit_str<E>(self, text: &str) -> Result<Value, E> {
        Ok(Value::Text(text.to_owned()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Value, A::Error> {
        let items = std::iter::from_fn(|| list.next_element().transpose());
        let mut items = items.collect::<Result<Vec<_>, _>>()?;
        // A short list would otherwise hold room for four.
        items.shrink_to_fit();
        Ok(Value::List(items))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Result<Value, A::Error> {
        let (mut entries, mut later) = (Vec::<(String, Value)>::new(), HashSet::new());
        while let Some(key) = object.next_key::<String>()? {
            // The few keys of a usual object are quicker to search than to hash.
            let among_first = entries.iter().take(FEW_KEYS).any(|entry| entry.0 == key);
            if among_first || (entries.len() >= FEW_KEYS && !later.insert(key.clone())) {
                return Err(de::Error::custom(format_args!("the key `{key}` appears twice")));
            }
            entries.push((key, object.next_value()?));
        }
        entries.shrink_to_fit();
        Ok(Value::Object(entries))
    }
}
