//! Effects as JSON files.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::LazyLock;

use super::{Effect, Range};
use crate::check::Place;
use crate::description::{Declared, Description, Key, Kind, Record};
use crate::error::{Error, Result, require};
use crate::json::{self, Field, Object, Value};
use crate::logic::{Action, INPUTS, Node, OPERATIONS};

const VERSION: u32 = 1;

/// A file has its version, and then the effect's keys.
static FILE_KEYS: LazyLock<Vec<Key>> = LazyLock::new(|| {
    let version = Key::new("version", Kind::Integer, "The version of the format.");
    [&[version.within(VERSION..=VERSION)], Effect::record().keys()].concat()
});

impl Effect {
    /// Every key, operation, input and action that an effect can hold, as data.
    pub fn description() -> Description {
        let Record { name, help, .. } = Self::record();
        Description {
            file: Record::new(name, &help, || &FILE_KEYS),
            operations: OPERATIONS,
            inputs: INPUTS,
            actions: Action::union(),
            nodes: Node::union(),
        }
    }

    /// Reads and validates the text of an effect file.
    pub fn from_json(text: &str) -> Result<Self> {
        let value = Value::parse(text)?;
        let top = Object::new(&value, Place::Top)?;
        let version: u32 = top.need("version")?;
        let problem = format_args!("is {version}; this release reads version {VERSION}");
        require(version == VERSION, "version", problem)?;
        let effect = Self::from_object(&top, &["version"])?;
        effect.validate()?;
        Ok(effect)
    }

    /// As [`Self::from_json`], from UTF-8, or from UTF-16 with a byte-order mark.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Self::from_json(&json::decode(bytes)?)
    }

    /// Reads and validates an effect file of at most 32 MiB. Its errors name the file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let mut bytes = Vec::new();
        // One byte more tells a file that is too large, without reading the rest.
        File::open(path)
            .and_then(|file| file.take(json::MAX_FILE_BYTES + 1).read_to_end(&mut bytes))
            .map_err(|cause| Error::Read { path: path.into(), cause })?;
        Self::from_bytes(&bytes)
            .map_err(|cause| Error::InFile { path: path.into(), cause: Box::new(cause) })
    }

    /// Validates the effect and gives the text of its file. Keys at their defaults are left out.
    pub fn to_json(&self) -> Result<String> {
        self.validate()?;
        self.to_object(Some(("version", VERSION.write()))).to_file()
    }
}

impl<T: Field + Copy + PartialEq> Field for Range<T> {
    fn read(value: &Value, place: Place) -> Result<Self> {
        match value {
            Value::List(ends) if ends.len() == 2 => Ok(Self::new(
                T::read(&ends[0], place.index(0))?,
                T::read(&ends[1], place.index(1))?,
            )),
            single if single.number().is_some() => T::read(single, place).map(Self::exactly),
            other => place.expected("a number or [min, max]", other),
        }
    }

    fn write(&self) -> Value {
        if self.min == self.max { self.min.write() } else { vec![self.min, self.max].write() }
    }
}
