//! The JSON types that a glTF document is built of.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::marker::PhantomData;

use serde::de::{DeserializeOwned, Error as _, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use super::limits::MAX_LIST_ITEMS;
use super::{Loaded, ModelError, malformed};

/// How a [`List`] tells its limit from other errors, since serde's carry only text.
const LIST_TOO_LONG: &str = "a list is too long";

/// Turns an error in the JSON of `part` into the loader's.
pub(super) fn fault(part: &str, error: &serde_json::Error) -> ModelError {
    let message = error.to_string();
    if message.starts_with(LIST_TOO_LONG) {
        let (what, limit) = (format!("the length of a list in {part}"), MAX_LIST_ITEMS as u64);
        return ModelError::TooLarge { what, size: limit + 1, limit };
    }
    // Lines are counted from the part's start, and would mislead.
    malformed(part, message.rsplit_once(" at line ").map_or(&*message, |(problem, _)| problem))
}

/// An index, a count or a code. JSON lets it be written as `4.0`.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(try_from = "f64")]
pub(super) struct Whole(u32);

impl Whole {
    pub fn get(self) -> usize {
        self.0 as usize
    }
}

impl TryFrom<f64> for Whole {
    type Error = String;

    fn try_from(number: f64) -> Result<Self, String> {
        if f64::from(number as u32) == number {
            return Ok(Self(number as u32));
        }
        Err(format!("{number} is not a whole number from 0 to {}", u32::MAX))
    }
}

/// An array that stops the parser as soon as it passes [`MAX_LIST_ITEMS`].
pub(super) struct List<T>(Vec<T>);

impl<T> Default for List<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> std::ops::Deref for List<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for List<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Items<T>(PhantomData<T>);

        impl<'de, T: Deserialize<'de>> Visitor<'de> for Items<T> {
            type Value = List<T>;

            fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
                formatter.write_str("an array")
            }

            fn visit_seq<A: SeqAccess<'de>>(self, mut source: A) -> Result<List<T>, A::Error> {
                let mut items = Vec::new();
                while let Some(item) = source.next_element()? {
                    if items.len() == MAX_LIST_ITEMS {
                        return Err(A::Error::custom(LIST_TOO_LONG));
                    }
                    items.push(item);
                }
                Ok(List(items))
            }
        }
        deserializer.deserialize_seq(Items(PhantomData))
    }
}

/// An item of a top-level list. It is parsed when first used, so one that is never used can hold
/// anything.
#[derive(Deserialize)]
#[serde(from = "&'a RawValue", bound(deserialize = "'de: 'a"))]
pub(super) struct Lazy<'a, T> {
    text: &'a RawValue,
    parsed: OnceCell<Box<T>>,
}

impl<'a, T> From<&'a RawValue> for Lazy<'a, T> {
    fn from(text: &'a RawValue) -> Self {
        Self { text, parsed: OnceCell::new() }
    }
}

impl<'a, T: DeserializeOwned> Lazy<'a, T> {
    pub fn text(&self) -> &'a str {
        self.text.get()
    }

    /// `check` sees the item once, when it is parsed.
    pub fn get(&self, part: impl Fn() -> String, check: impl Fn(&T) -> Loaded<()>) -> Loaded<&T> {
        if let Some(item) = self.parsed.get() {
            return Ok(item);
        }
        let item = serde_json::from_str(self.text()).map_err(|error| fault(&part(), &error))?;
        check(&item)?;
        Ok(self.parsed.get_or_init(|| Box::new(item)))
    }
}

/// An object's extensions, by name.
#[derive(Default, Deserialize)]
pub(super) struct Extensions(Option<BTreeMap<String, Box<RawValue>>>);

impl Extensions {
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().flat_map(BTreeMap::keys).map(String::as_str)
    }

    /// The extension of this name, on the object that `part` names.
    pub fn get<T: DeserializeOwned>(&self, name: &str, part: &str) -> Loaded<Option<T>> {
        let text = self.0.as_ref().and_then(|all| all.get(name));
        let parsed = text.map(|text| serde_json::from_str(text.get())).transpose();
        parsed.map_err(|error| fault(&format!("{name} of {part}"), &error))
    }
}
