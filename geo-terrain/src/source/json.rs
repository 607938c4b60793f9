//! The fields of a JSON object, in the loose spellings that tile tools write.

use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

/// Each reader gives `None` for a field that is missing or null, and names the field in its error.
pub(super) struct Fields(Map<String, Value>);

impl Fields {
    /// From UTF-8, or from UTF-16 with a byte-order mark.
    pub fn parse(bytes: &[u8]) -> Result<Self, String> {
        let wide = |text: &[u8], unit: fn([u8; 2]) -> u16| {
            let units: Vec<_> = text.as_chunks().0.iter().copied().map(unit).collect();
            serde_json::from_str(&String::from_utf16_lossy(&units))
        };
        let object = match bytes {
            [0xff, 0xfe, text @ ..] => wide(text, u16::from_le_bytes),
            [0xfe, 0xff, text @ ..] => wide(text, u16::from_be_bytes),
            [0xef, 0xbb, 0xbf, text @ ..] | text => serde_json::from_slice(text),
        };
        object.map(Self).map_err(|cause| cause.to_string())
    }

    pub fn take<T: DeserializeOwned>(&mut self, name: &str) -> Result<Option<T>, String> {
        self.read(name, |value| value)
    }

    /// A string, which may be written as a number.
    pub fn text(&mut self, name: &str) -> Result<Option<String>, String> {
        self.read(name, |value| if value.is_number() { value.to_string().into() } else { value })
    }

    /// A number or a list of them, which may be written as text.
    pub fn numeric<T: DeserializeOwned>(&mut self, name: &str) -> Result<Option<T>, String> {
        self.read(name, |value| match value {
            Value::String(list) if list.contains(',') => {
                list.split(',').map(|item| number(item.into())).collect()
            }
            Value::Array(items) => items.into_iter().map(number).collect(),
            value => number(value),
        })
    }

    fn read<T: DeserializeOwned>(
        &mut self,
        name: &str,
        tidy: fn(Value) -> Value,
    ) -> Result<Option<T>, String> {
        let value = self.0.remove(name).map_or(Value::Null, tidy);
        serde_json::from_value(value).map_err(|cause| format!("`{name}`: {cause}"))
    }
}

/// `"12"` and `12.0` become `12`. What is no number stays as it is.
fn number(value: Value) -> Value {
    match value.as_f64().or_else(|| value.as_str()?.trim().parse().ok()) {
        Some(number) if number.fract() == 0.0 => (number as i64).into(),
        Some(number) if number.is_finite() => number.into(),
        _ => value,
    }
}
