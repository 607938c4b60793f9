//! Effects as JSON files.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::Effect;
use super::validate::check_layer_count;
use crate::error::{Error, Result, require};
use crate::json::{self, Field, Object, Place, Record, Value};

const VERSION: u32 = 1;

impl Effect {
    /// Reads and validates the text of an effect file.
    pub fn from_json(text: &str) -> Result<Self> {
        let value = Value::parse(text)?;
        let top = Object::new(&value, Place::Top)?;
        let version: u32 = top.need("version")?;
        let problem = format_args!("is {version}; this release reads version {VERSION}");
        require(version == VERSION, "version", problem)?;
        // Before they are read, which for a file of nothing else would take a second.
        check_layer_count(top.length("layers"))?;
        let effect = Self::from_object(&top, &["version"])?;
        effect.validate()?;
        Ok(effect)
    }

    /// As [`Self::from_json`], from UTF-8 or UTF-16 with or without a byte-order mark.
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
