//! The textures, meshes and force grids that an effect can name.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use effect_stage::Files;

use super::{System, name_of};
use crate::shipped;

/// The most that is compared or copied.
const MAX_BYTES: u64 = 1 << 30;

#[derive(Clone, Copy, PartialEq)]
pub enum AssetKind {
    Texture,
    Mesh,
    ForceGrid,
    /// What a `.gltf` file refers to.
    Buffer,
}

impl AssetKind {
    pub fn of(name: impl AsRef<Path>) -> Option<Self> {
        match &*name.as_ref().extension()?.to_ascii_lowercase().to_string_lossy() {
            "png" | "jpg" | "jpeg" => Some(Self::Texture),
            "glb" | "gltf" => Some(Self::Mesh),
            "fga" => Some(Self::ForceGrid),
            "bin" => Some(Self::Buffer),
            _ => None,
        }
    }
}

/// A name means a file that was dropped, or else one in the effect's folder, or else a shipped one.
#[derive(Clone, Default)]
pub struct AssetFiles {
    pub folder: Option<PathBuf>,
    /// Those that are not in the folder yet.
    pub held: BTreeMap<String, Arc<[u8]>>,
    /// It grows when a name may have come to mean something else.
    pub revision: u64,
}

impl Files for AssetFiles {
    fn read(&self, name: &str, most: u64) -> effect_stage::Result<Vec<u8>> {
        let shipped = shipped::ASSETS.iter().find(|it| it.0 == name).map(|it| it.1);
        match (
            self.held.get(name),
            self.folder.as_ref().filter(|folder| folder.join(name).exists()),
        ) {
            (None, Some(folder)) => folder.read(name, most),
            (held, _) => Ok(held
                .map(|it| &**it)
                .or(shipped)
                .ok_or("there is no such file; drop it on the window")?
                .to_vec()),
        }
    }
}

impl AssetFiles {
    pub fn has(&self, name: &str) -> bool {
        self.held.contains_key(name)
            || shipped::ASSETS.iter().any(|it| it.0 == name)
            || self.folder.as_ref().is_some_and(|folder| folder.join(name).exists())
    }

    /// Those to choose from, with the files in the effect's folder and in its `assets`.
    pub fn names(&self) -> Vec<String> {
        let listed = |within: &'static str| {
            let entries = self
                .folder
                .iter()
                .flat_map(move |folder| folder.join(within).read_dir())
                .flatten()
                .flatten();
            entries.map(move |entry| format!("{within}{}", entry.file_name().to_string_lossy()))
        };
        let shipped = shipped::ASSETS.iter().map(|it| it.0.to_owned());
        let mut names: Vec<_> = self
            .held
            .keys()
            .cloned()
            .chain(listed(""))
            .chain(listed("assets/"))
            .chain(shipped)
            .collect();
        names.sort();
        names.dedup();
        names
    }

    /// Gives the name by which the effect can use it. It hides no other file in the folder.
    pub fn add(&mut self, path: &Path, bytes: Vec<u8>) -> String {
        self.revision += 1;
        if let Some(within) = self.folder.as_ref().and_then(|folder| path.strip_prefix(folder).ok())
        {
            return within.to_string_lossy().replace('\\', "/");
        }
        let (stem, ending) = (
            path.file_stem().unwrap_or_default().to_string_lossy(),
            path.extension().unwrap_or_default().to_string_lossy(),
        );
        let is_free = |name: &String| {
            self.folder.iter().all(|folder| {
                !folder.join(name).exists()
                    || folder.read(name, MAX_BYTES).is_ok_and(|it| it == bytes)
            })
        };
        let name = [name_of(path)]
            .into_iter()
            .chain((2..).map(|number| format!("{stem}-{number}.{ending}")))
            .find(is_free)
            .unwrap_or_default();
        self.held.insert(name.clone(), bytes.into());
        name
    }

    /// The files that are `used`, with the buffers that their meshes refer to.
    pub fn closure(&self, used: &[String]) -> BTreeMap<String, Vec<u8>> {
        struct Noting<'a>(&'a AssetFiles, std::cell::RefCell<BTreeMap<String, Vec<u8>>>);
        impl Files for Noting<'_> {
            fn read(&self, name: &str, most: u64) -> effect_stage::Result<Vec<u8>> {
                self.0
                    .read(name, most)
                    .inspect(|bytes| drop(self.1.borrow_mut().insert(name.into(), bytes.clone())))
            }
        }
        let noting = Noting(self, Default::default());
        // What cannot be read is among the effect's problems.
        for name in used {
            match AssetKind::of(name) {
                Some(AssetKind::Mesh) => drop(effect_stage::load_corners(&noting, name)),
                _ => drop(noting.read(name, MAX_BYTES)),
            }
        }
        noting.1.into_inner()
    }

    /// Copies to `folder` the `used` files that it lacks, so that an effect saved there is whole.
    pub fn copy_to(
        &self,
        system: &dyn System,
        folder: &Path,
        used: &[String],
    ) -> Result<(), String> {
        let is_home = self.folder.as_deref() == Some(folder);
        let needed: Vec<_> = used
            .iter()
            .filter(|name| !is_home || self.held.contains_key(*name) || !folder.join(name).exists())
            .cloned()
            .collect();
        let mut missing = Vec::new();
        for (name, bytes) in self.closure(&needed) {
            let stays_inside = Path::new(&name)
                .components()
                .all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
            match folder.to_owned().read(&name, MAX_BYTES) {
                Ok(there) if there == bytes => {}
                _ if folder.join(&name).exists() => {
                    return Err(format!(
                        "the folder has another `{name}`, which the effect would show in place of its own"
                    ));
                }
                _ if !stays_inside => {
                    return Err(format!(
                        "`{name}` would lie outside that folder, where there is none"
                    ));
                }
                _ => missing.push((folder.join(name), bytes)),
            }
        }
        missing.iter().try_for_each(|(path, bytes)| system.store(path, bytes))
    }
}
