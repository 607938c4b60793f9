//! The effect that is open, as JSON, so that it can hold what the library would refuse.

pub mod edits;
pub mod format;
mod history;
mod path;
mod problems;
pub mod text;

use std::path::PathBuf;

use serde_json::Value;

pub use self::history::History;
pub use self::path::{Path, Step};
pub use self::problems::{Problem, check};

pub struct Document {
    /// The panels change it in place.
    pub effect: Value,
    pub history: History,
    /// What a save suggests, without a folder.
    pub name: String,
    pub file: Option<PathBuf>,
    /// As it was opened or last saved.
    pub saved: Value,
}

impl Document {
    pub fn new(effect: Value, name: String, file: Option<PathBuf>) -> Self {
        Self { history: History::new(&effect), saved: effect.clone(), effect, name, file }
    }

    pub fn is_changed(&self) -> bool {
        self.effect != self.saved
    }
}
