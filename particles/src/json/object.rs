//! Reading the keys of a JSON object.

use super::{Field, Value};
use crate::check::Place;
use crate::error::{Result, invalid, unknown};

/// A JSON object whose keys are all known. Their letter case does not matter.
pub(crate) struct Object<'a> {
    entries: &'a [(String, Value)],
    pub place: Place<'a>,
}

impl<'a> Object<'a> {
    pub fn new(value: &'a Value, place: Place<'a>) -> Result<Self> {
        match value {
            Value::Object(entries) => Ok(Self { entries, place }),
            other => place.expected("an object", other),
        }
    }

    pub fn allow(&self, keys: &[&str]) -> Result<()> {
        match self
            .entries
            .iter()
            .find(|(key, _)| !keys.iter().any(|known| known.eq_ignore_ascii_case(key)))
        {
            Some((key, _)) => unknown(self.place.key(key), "key", key, keys),
            None => Ok(()),
        }
    }

    pub fn get<T: Field>(&self, key: &str) -> Result<Option<T>> {
        let mut matches = self.entries.iter().filter(|entry| entry.0.eq_ignore_ascii_case(key));
        let entry = matches.next();
        if let Some(((first, _), (second, _))) = entry.zip(matches.next()) {
            return invalid(
                self.place.key(key),
                format_args!("appears twice, as `{first}` and `{second}`"),
            );
        }
        entry.map(|(_, value)| T::read(value, self.place.key(key))).transpose()
    }

    /// The entries of the list under `key`, or 0 if there is no list.
    pub fn length(&self, key: &str) -> usize {
        match self.entries.iter().find(|entry| entry.0.eq_ignore_ascii_case(key)) {
            Some((_, Value::List(items))) => items.len(),
            _ => 0,
        }
    }

    pub fn missing<T>(&self, key: &str) -> Result<T> {
        let given: Vec<_> = self.entries.iter().map(|(key, _)| format!("`{key}`")).collect();
        let given = if given.is_empty() { "none".to_owned() } else { given.join(", ") };
        invalid(self.place.key(key), format_args!("is required; the keys given are {given}"))
    }

    pub fn need<T: Field>(&self, key: &str) -> Result<T> {
        self.get(key)?.map_or_else(|| self.missing(key), Ok)
    }
}
