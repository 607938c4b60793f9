//! An open effect, and all that goes with it.

use std::path::{Path as FilePath, PathBuf};

use particles::Effect;
use particles::description::Role;
use serde_json::Value;

use crate::document::format::{FILE, slot_at, text as text_of, visit};
use crate::document::{self, Document, Path, Problem, edits, text};
use crate::files::{AssetFiles, AssetKind, DraftKeeper, System, Watch, name_of};
use crate::graph::Canvas;
use crate::inspector::Fields;
use crate::stack::{self, Stack};

pub struct Session {
    pub document: Document,
    pub files: AssetFiles,
    pub draft: DraftKeeper,
    pub selected: Path,
    /// The graph on the canvas: the last that was selected.
    pub graph: Option<Path>,
    pub stack: Stack,
    pub canvas: Canvas,
    pub fields: Fields,
    /// The last effect that had no problems.
    pub last_good: Option<Effect>,
    /// What the file has become, while there are changes here that loading it would replace.
    pub outside_change: Option<Value>,
    /// The effect and the files' revision, as they were last checked, and what was found.
    checked: Option<(Value, u64)>,
    pub problems: Vec<Problem>,
    watch: Watch,
}

impl Session {
    pub fn new(document: Document) -> Self {
        let files = AssetFiles {
            folder: document.file.as_ref().map(|it| it.with_file_name("")),
            ..Default::default()
        };
        let mut watch = Watch::default();
        document.file.iter().for_each(|file| _ = watch.has_changed(file));
        let mut session = Self {
            selected: stack::owner(&document.effect, &Path::layer(0)),
            document,
            files,
            draft: DraftKeeper::new(),
            graph: None,
            stack: Stack::default(),
            canvas: Canvas::default(),
            fields: Fields::default(),
            last_good: None,
            outside_change: None,
            checked: None,
            problems: Vec::new(),
            watch,
        };
        session.list_assets();
        session
    }

    /// Selects what holds a place, and scrolls to its field.
    pub fn reveal(&mut self, path: Path) {
        self.selected = stack::owner(&self.document.effect, &path);
        if self.selected.parent().last_key() == Some("nodes") {
            self.canvas.reveal(&self.document.effect, &self.selected);
        }
        self.fields.revealed = Some(path);
    }

    /// Keeps the selection on something that is there.
    pub fn settle_selection(&mut self) {
        let effect = &self.document.effect;
        let sibling = self
            .selected
            .last_index()
            .filter(|_| self.selected.get(effect).is_none() && self.selected.0.len() <= 4);
        let earlier = sibling
            .and_then(|index| index.checked_sub(1))
            .map(|index| self.selected.parent().index(index));
        self.selected = stack::owner(effect, earlier.as_ref().unwrap_or(&self.selected));
        self.graph = stack::graph_of(effect, &self.selected)
            .or_else(|| stack::graph_of(effect, self.graph.as_ref()?));
        self.fields.learn_names(effect, self.graph.as_ref().and_then(|it| it.get(effect)));
    }

    pub fn apply_rename(&mut self) {
        let Some((path, name)) = self.fields.renamed.take() else { return };
        let effect = &mut self.document.effect;
        let old = path.get(effect).map(|it| text_of(it).to_owned()).unwrap_or_default();
        edits::rename(effect, &path, &name);
        if path.0.len() == 3 && path.layer_index().is_some() {
            self.stack.follow_rename(&old, path.get(effect).map_or("", text_of));
        }
    }

    /// The files that the effect names, valid or not.
    pub fn used_assets(&self) -> Vec<String> {
        fn in_expression(expression: &Value, names: &mut Vec<String>) {
            names.extend(expression["texture"].as_str().map(str::to_owned));
            let parts = expression.as_array().into_iter().flatten().chain(expression.get("at"));
            parts.for_each(|part| in_expression(part, names));
        }
        let mut names = Vec::new();
        visit(&FILE, &mut self.document.effect.clone(), &mut |slot, value| match slot.key.role {
            Role::Texture | Role::Mesh | Role::ForceGrid => {
                names.extend(value.as_str().map(str::to_owned))
            }
            Role::Port(_) => in_expression(value, &mut names),
            _ => {}
        });
        names.retain(|name| name != effect_stage::CUBE);
        names.sort();
        names.dedup();
        names
    }

    /// Checks the effect if it or its files have changed. Gives it if it is then fit to play.
    pub fn check(&mut self) -> Option<Effect> {
        if self
            .checked
            .as_ref()
            .is_some_and(|it| it.0 == self.document.effect && it.1 == self.files.revision)
        {
            return None;
        }
        self.checked = Some((self.document.effect.clone(), self.files.revision));
        let checked = document::check(&self.document.effect);
        let missing =
            self.used_assets().into_iter().filter(|name| !self.files.has(name)).map(|name| {
                Problem {
                    path: self.place_of(&name),
                    message: format!(
                        "there is no file `{name}`; drop it on the window, or choose another"
                    ),
                }
            });
        self.problems =
            checked.as_ref().err().into_iter().flatten().cloned().chain(missing).collect();
        let good = checked.ok().filter(|_| self.problems.is_empty())?;
        Some(self.last_good.insert(good).clone())
    }

    /// Where the effect first names a file.
    pub fn place_of(&self, name: &str) -> Path {
        fn search(value: &Value, name: &str, path: Path) -> Option<Path> {
            match value {
                Value::Array(list) => list
                    .iter()
                    .enumerate()
                    .find_map(|(index, it)| search(it, name, path.index(index))),
                Value::Object(object) => {
                    object.iter().find_map(|(key, it)| search(it, name, path.key(key)))
                }
                _ => (value == name && path.0.len() > 3).then_some(path),
            }
        }
        search(&self.document.effect, name, Path::default()).unwrap_or_default()
    }

    fn list_assets(&mut self) {
        let (all, Fields { textures, meshes, force_grids, .. }) =
            (self.files.names(), &mut self.fields);
        for (kind, names) in [
            (AssetKind::Texture, textures),
            (AssetKind::Mesh, meshes),
            (AssetKind::ForceGrid, force_grids),
        ] {
            *names = all.iter().filter(|name| AssetKind::of(name) == Some(kind)).cloned().collect();
        }
    }

    /// Takes in a dropped file. One that the effect lacks mends it, and another goes to what is selected. Says what it did.
    pub fn add_asset(&mut self, file: &FilePath, kind: AssetKind, bytes: Vec<u8>) -> String {
        let used = self.used_assets();
        let lacking = used
            .iter()
            .find(|name| !self.files.has(name) && name_of(FilePath::new(name)) == name_of(file));
        let name = match lacking {
            Some(name) => {
                self.files.held.insert(name.clone(), bytes.into());
                self.files.revision += 1;
                name.clone()
            }
            None => self.files.add(file, bytes),
        };
        self.list_assets();
        let (effect, selected) = (&mut self.document.effect, &self.selected);
        let role = match kind {
            _ if used.contains(&name) => return format!("Loaded {name}."),
            AssetKind::Texture => Role::Texture,
            AssetKind::Mesh => Role::Mesh,
            AssetKind::ForceGrid => Role::ForceGrid,
            AssetKind::Buffer => return format!("Loaded {name}."),
        };
        let render = selected.prefix(2).key("render");
        if kind != AssetKind::ForceGrid
            && selected.layer_index().is_some()
            && render.get(effect).is_none()
        {
            render.set(effect, serde_json::json!({}));
        }
        let place = [selected, &render].into_iter().find_map(|object| {
            let record =
                document::format::record_of(slot_at(effect, object)?.kind, object.get(effect)?)?;
            Some(object.key(record.keys().iter().find(|key| key.role == role)?.name))
        });
        let Some(place) = place else {
            return format!("Added {name} to the files that can be chosen.");
        };
        place.set(effect, name.as_str().into());
        if place == render.key("mesh") {
            render.key("geometry").set(effect, "mesh".into());
        }
        self.reveal(place.clone());
        format!(
            "{name} is now the {} of {}.",
            place.last_key().unwrap_or(""),
            stack::label(&self.document.effect, &place.prefix(2))
        )
    }

    /// With the files that it names and that its folder lacks.
    pub fn save_to(&mut self, system: &dyn System, file: PathBuf) -> Result<(), String> {
        let folder = file.with_file_name("");
        if system.has_paths() {
            self.files.copy_to(system, &folder, &self.used_assets())?;
        }
        system.store(&file, text::write(&self.document.effect).as_bytes())?;
        (self.document.saved, self.document.name, self.outside_change) =
            (self.document.effect.clone(), name_of(&file), None);
        if system.has_paths() {
            self.files.held.retain(|name, _| !folder.join(name).exists());
            self.watch.has_changed(&file);
            (self.files.folder, self.document.file) = (Some(folder), Some(file));
        }
        Ok(())
    }

    /// Follows changes to the effect's file and its assets, at this time in seconds. Gives what is to be said of them.
    pub fn follow_files(&mut self, now: f64) -> Option<Result<String, String>> {
        let file = self.document.file.clone().filter(|_| self.watch.is_due(now))?;
        for name in self.used_assets() {
            self.files.revision +=
                u64::from(self.watch.has_changed(&file.with_file_name("").join(name)));
        }
        self.list_assets();
        if !self.watch.has_changed(&file) || !file.exists() {
            return None;
        }
        let name = name_of(&file);
        let effect = match std::fs::read(&file)
            .map_err(|it| it.to_string())
            .and_then(|bytes| text::read(&bytes))
        {
            Ok(effect) => effect,
            Err(cause) => {
                return Some(Err(format!(
                    "{name} has changed and cannot be read, so the effect stays as it is here: {cause}"
                )));
            }
        };
        if text::write(&effect) == text::write(&self.document.saved) {
            self.outside_change = None;
            return None;
        }
        if self.document.is_changed() {
            self.outside_change = Some(effect);
            return None;
        }
        (self.document.saved, self.document.effect) = (effect.clone(), effect);
        Some(Ok(format!("Reloaded {name}, which had changed.")))
    }
}
