//! Effects as JSON files.

use std::path::Path;

use super::Effect;
use crate::error::{Error, Result, require};
use crate::json::{self, Field, Object, Place, Value};

const VERSION: u32 = 1;

impl Effect {
    /// Reads and validates the text of an effect file.
    pub fn from_json(text: &str) -> Result<Self> {
        let mut value = Value::parse(text)?;
        let top = Object::new(&value, Place::Top)?;
        let version: u32 = top.need("version")?;
        let problem = format_args!("is {version}; this release reads version {VERSION}");
        require(version == VERSION, "version", problem)?;
        top.allow(&["version", "layers", "properties", "sdf", "sdf_space"])?;
        if let Value::Object(entries) = &mut value {
            entries.retain(|(key, _)| key != "version");
        }
        let effect = Self::read(&value, Place::Top)?;
        effect.validate()?;
        Ok(effect)
    }

    /// As [`Self::from_json`], from UTF-8 or UTF-16 with or without a byte-order mark.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Self::from_json(&json::decode(bytes)?)
    }

    /// Reads and validates an effect file. Its errors name the file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let bytes =
            std::fs::read(path).map_err(|cause| Error::Read { path: path.into(), cause })?;
        Self::from_bytes(&bytes)
            .map_err(|cause| Error::InFile { path: path.into(), cause: Box::new(cause) })
    }

    /// Validates the effect and gives the text of its file. Keys at their defaults are left out.
    pub fn to_json(&self) -> Result<String> {
        self.validate()?;
        let mut value = self.write();
        if let Value::Object(entries) = &mut value {
            entries.insert(0, ("version".to_owned(), VERSION.write()));
        }
        Ok(value.pretty(0) + "\n")
    }
}
