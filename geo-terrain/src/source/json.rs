//! The fields of a JSON object, in the loose spellings that tile tools write.

use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

/// Each reader gives `None` for a field that is missing or null. As TileJSON requires, so it does for an invalid one,
/// whose name it notes. No error quotes a value, which may hold a key.
pub(super) struct Fields {
    values: Map<String, Value>,
    pub invalid: Vec<String>,
}

impl Fields {
    pub fn parse(text: &str) -> Result<Self, String> {
        match serde_json::from_str(text) {
            Ok(Value::Object(values)) => Ok(Self { values, invalid: Vec::new() }),
            Ok(_) => Err("it is not a JSON object".into()),
            Err(cause) if cause.is_eof() => Err(format!("it is cut off: {cause}")),
            Err(cause) => Err(cause.to_string()),
        }
    }

    /// Reads a field through `check`, which gives `None` for an invalid value.
    pub fn read<T>(&mut self, name: &str, check: impl FnOnce(Value) -> Option<T>) -> Option<T> {
        let value = check(self.values.remove(name).filter(|value| !value.is_null())?);
        if value.is_none() {
            self.invalid.push(name.into());
        }
        value
    }
}

/// A string, which may be written as a number.
pub(super) fn text(value: Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text),
        Value::Number(number) => Some(number.to_string()),
        _ => None,
    }
}

/// A name, in lower case and without the space around it.
pub(super) fn name(value: Value) -> Option<String> {
    text(value).map(|name| name.trim().to_ascii_lowercase())
}

/// A list, or a single item that stands for one.
pub(super) fn list<T>(value: Value, item: impl Fn(Value) -> Option<T>) -> Option<Vec<T>> {
    match value {
        Value::Array(items) => items.into_iter().map(item).collect(),
        Value::Null => Some(Vec::new()),
        value => Some(vec![item(value)?]),
    }
}

/// A number or a list of them, which may be written as text.
pub(super) fn numeric<T: DeserializeOwned>(value: Value) -> Option<T> {
    let tidy = match value {
        Value::String(list) if list.contains(',') => {
            list.split(',').map(|item| number(item.into())).collect()
        }
        Value::Array(items) => items.into_iter().map(number).collect(),
        value => number(value),
    };
    serde_json::from_value(tidy).ok()
}

/// `"12"` and `12.0` become `12`. What is no number stays as it is.
fn number(value: Value) -> Value {
    match value.as_f64().or_else(|| value.as_str()?.trim().parse().ok()) {
        Some(number) if number.fract() == 0.0 => (number as i64).into(),
        Some(number) if number.is_finite() => number.into(),
        _ => value,
    }
}
