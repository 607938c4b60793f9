//! Copies of changes that are not saved, which outlast a crash or a reload.

use std::hash::{BuildHasher, RandomState};
use std::path::PathBuf;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::{AssetFiles, System};
use crate::document::Document;

/// Ends the key of a draft's dropped files, which are large and seldom change.
const ASSETS: &str = ".assets";

pub struct Draft {
    pub id: String,
    pub name: String,
    pub file: Option<PathBuf>,
    pub effect: Value,
    /// As it was opened or last saved.
    pub saved: Value,
}

impl Draft {
    pub fn all(system: &dyn System) -> Vec<Self> {
        system
            .kept_keys()
            .iter()
            .filter(|key| !key.ends_with(ASSETS))
            .filter_map(|id| Self::read(system, id))
            .collect()
    }

    pub fn read(system: &dyn System, id: &str) -> Option<Self> {
        let kept: Value = serde_json::from_str(&system.kept(id)?).ok()?;
        let [effect, saved] = ["effect", "saved"].map(|key| {
            serde_json::from_str::<Value>(kept[key].as_str()?).ok().filter(Value::is_object)
        });
        Some(Self {
            id: id.into(),
            name: kept["name"].as_str()?.into(),
            file: kept["file"].as_str().map(Into::into),
            effect: effect?,
            saved: saved?,
        })
    }

    pub fn discard(system: &dyn System, id: &str) {
        // One that stays is only offered again.
        for key in [id, &format!("{id}{ASSETS}")] {
            drop(system.keep(key, None));
        }
    }

    pub fn label(&self) -> String {
        self.file.as_ref().map_or_else(|| self.name.clone(), |file| file.display().to_string())
    }

    pub fn restore_assets(&self, system: &dyn System, files: &mut AssetFiles) {
        let kept = system
            .kept(&format!("{}{ASSETS}", self.id))
            .and_then(|it| serde_json::from_str::<Value>(&it).ok());
        for (name, text) in kept.iter().filter_map(Value::as_object).flatten() {
            files.held.extend(
                text.as_str()
                    .and_then(|it| BASE64_STANDARD.decode(it).ok())
                    .map(|bytes| (name.clone(), bytes.into())),
            );
        }
    }
}

/// Keeps one document's draft up to date.
pub struct DraftKeeper {
    pub id: String,
    /// The effect that the draft holds, if there is a draft.
    kept: Option<Value>,
    /// Whether writing that succeeded.
    is_written: bool,
    assets_revision: Option<u64>,
    /// The draft that it was recovered from, which goes once this one is written.
    origin: Option<String>,
}

impl DraftKeeper {
    pub fn new() -> Self {
        // A browser's `RandomState` is the same in every page.
        let unique = RandomState::new().hash_one(web_time::SystemTime::now());
        Self {
            id: format!("{unique:016x}"),
            kept: None,
            is_written: false,
            assets_revision: None,
            origin: None,
        }
    }

    /// It takes an id of its own, since the draft's editor may still be running.
    pub fn adopt(draft: &Draft) -> Self {
        Self { origin: Some(draft.id.clone()), ..Self::new() }
    }

    pub fn has_draft(&self) -> bool {
        self.kept.is_some()
    }

    pub fn discard(&mut self, system: &dyn System) {
        self.origin.take().iter().for_each(|origin| Draft::discard(system, origin));
        if self.kept.take().is_some() {
            Draft::discard(system, &self.id);
            self.assets_revision = None;
        }
    }

    /// It fails once for each change that cannot be kept.
    pub fn update(
        &mut self,
        system: &dyn System,
        document: &Document,
        files: &AssetFiles,
    ) -> Result<(), String> {
        if !document.is_changed() {
            self.discard(system);
            return Ok(());
        }
        // Another editor has taken it for the remains of a crash.
        if self.is_written && !system.kept_keys().contains(&self.id) {
            (self.kept, self.assets_revision) = (None, None);
        }
        if self.kept.as_ref() != Some(&document.effect) {
            (self.kept, self.is_written) = (Some(document.effect.clone()), false);
            // As text within the text, so that a draft nests no deeper than its effect.
            let (effect, saved, file) = (
                document.effect.to_string(),
                document.saved.to_string(),
                document.file.as_ref().map(|it| it.to_string_lossy()),
            );
            system.keep(&self.id, Some(&json!({ "name": document.name, "file": file, "effect": effect, "saved": saved }).to_string()))?;
            self.is_written = true;
        }
        if self.assets_revision.replace(files.revision) != Some(files.revision)
            && !files.held.is_empty()
        {
            let held = Value::from_iter(
                files
                    .held
                    .iter()
                    .map(|(name, bytes)| (name.clone(), BASE64_STANDARD.encode(bytes))),
            );
            system.keep(&format!("{}{ASSETS}", self.id), Some(&held.to_string()))?;
        }
        self.origin
            .take_if(|_| self.is_written)
            .iter()
            .for_each(|origin| Draft::discard(system, origin));
        Ok(())
    }
}
