//! glTF models.

mod accessor;
mod clips;
mod container;
mod document;
#[cfg(feature = "draco")]
mod draco;
mod extensions;
mod fixtures;
mod ignored;
mod images;
mod json;
mod limits;
mod maps;
mod materials;
mod measure;
#[cfg(feature = "meshopt")]
mod meshopt;
mod morphs;
mod nodes;
mod parts;
mod primitive;
mod schema;
mod upload;
mod uri;

use std::collections::{BTreeSet, HashSet};
use std::path::Path;
use std::sync::Arc;

pub use ignored::Ignored;
use limits::Budget;
use parts::Part;
pub use upload::ModelMeshes;

use crate::animation::Skeleton;
use crate::{Bounds, Clip, ClipSample, Error, MeshData, Pose, TextureData};

/// Why a glTF file could not be loaded.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ModelError {
    /// The file, or a buffer or image that it names, could not be read.
    #[error("cannot read {name}: {reason}")]
    #[non_exhaustive]
    Unreadable {
        /// The path or URI.
        name: String,
        /// What reading it gave.
        reason: std::io::Error,
    },
    /// The file breaks the specification.
    #[error("{part} is malformed: {problem}")]
    #[non_exhaustive]
    Malformed {
        /// The part at fault, such as `accessor 3`.
        part: String,
        /// What is wrong with it.
        problem: String,
    },
    /// The file is past one of the loader's limits of size, which the README lists.
    #[error("{what} reaches {size}, over the limit of {limit}")]
    #[non_exhaustive]
    TooLarge {
        /// What was measured.
        what: String,
        /// Its size, as far as it was counted.
        size: u64,
        /// The most that is loaded.
        limit: u64,
    },
    /// What is to be drawn requires an extension that is not implemented.
    #[error("the required extension {0} is not supported{remedy}", remedy = extensions::remedy(.0))]
    UnsupportedExtension(String),
    /// One of the above, in a file that was loaded by path.
    #[error("{}: {error}", path.display())]
    #[non_exhaustive]
    InFile {
        /// The model's path.
        path: std::path::PathBuf,
        /// What went wrong in it.
        error: Box<ModelError>,
    },
}

type Loaded<T> = Result<T, ModelError>;

fn malformed(part: impl Into<String>, problem: impl ToString) -> ModelError {
    ModelError::Malformed { part: part.into(), problem: problem.to_string() }
}

/// A glTF file's default scene, decoded on the CPU. [`Assets::model`](crate::Assets::model)
/// uploads it.
#[derive(Clone, Debug)]
pub struct Model {
    pub(crate) skeleton: Skeleton,
    parts: Vec<Part>,
    meshes: Vec<MeshData>,
    materials: Vec<materials::MaterialSource>,
    textures: Vec<Arc<TextureData>>,
    clips: Vec<Clip>,
    fixtures: fixtures::Fixtures,
    bounds: Bounds,
    ignored: Vec<Ignored>,
}

impl Model {
    /// Loads a `.glb` or `.gltf` file, and the files that it names.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, ModelError> {
        let path = path.as_ref();
        let in_file = |error| match error {
            ModelError::Unreadable { ref name, .. } if Path::new(name) == path => error,
            _ => ModelError::InFile { path: path.into(), error: error.into() },
        };
        let bytes = uri::read_file(path, &path.display().to_string(), &Budget::default());
        let mut read = |name: &str, budget: &Budget| {
            uri::read_file(&path.with_file_name("").join(name), name, budget)
        };
        bytes.and_then(|bytes| Self::decode(&bytes, &mut read)).map_err(in_file)
    }

    /// Decodes a `.glb` or `.gltf` that holds all its own data.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, ModelError> {
        Self::from_bytes_with(bytes, |_| Err(std::io::Error::other("it is not part of the bytes")))
    }

    /// Decodes a `.glb` or `.gltf`, calling `read` with the relative path of each file that
    /// it names and needs.
    pub fn from_bytes_with(
        bytes: &[u8],
        mut read: impl FnMut(&str) -> std::io::Result<Vec<u8>>,
    ) -> Result<Self, ModelError> {
        Self::decode(bytes, &mut |name, _| {
            read(name).map_err(|reason| ModelError::Unreadable { name: name.into(), reason })
        })
    }

    fn decode<'a>(bytes: &'a [u8], read: &'a mut uri::Reader<'a>) -> Loaded<Self> {
        let file = document::File::parse(bytes, read)?;
        let mut skeleton = nodes::skeleton(&file)?;
        // Everything is checked and counted before anything large is decoded.
        let mut materials = materials::Materials::default();
        let shown = nodes::shown(&file, &skeleton)?;
        let mut parts = parts::Parts::plan(&file, &shown, &mut materials)?;
        skeleton.morph_weights = std::mem::take(&mut parts.morph_weights);
        let clips = clips::Clips::plan(&file)?;
        file.budget.admit_images()?;

        clips.animated_nodes().for_each(|node| skeleton.fixed[node] = None);
        let (meshes, parts) = parts.decode()?;
        let mut model = Self {
            skeleton,
            parts,
            meshes,
            materials: materials.sources,
            fixtures: fixtures::Fixtures::read(&file, &shown)?,
            clips: clips.decode()?,
            textures: materials.images.decode()?,
            bounds: Bounds::EMPTY,
            ignored: file.ignored(),
        };
        if model.parts.is_empty()
            && model.clips.is_empty()
            && model.fixtures.is_empty()
            && model.ignored.is_empty()
        {
            return Err(malformed("the scene", "it has no triangles, nor anything else"));
        }
        model.bounds =
            model.rest_bounds().ok_or_else(|| malformed("the scene", "it has no finite size"))?;
        model.ignored.iter().for_each(|what| tracing::warn!("the model is drawn without {what}"));
        Ok(model)
    }

    /// What the file holds that is not drawn, or not as its author meant. Each kind is listed once.
    pub fn ignored(&self) -> &[Ignored] {
        &self.ignored
    }

    /// The box around the rest pose, or a point at the origin if nothing is drawn.
    ///
    /// It is the tightest box, unless copies of meshes make up over 16 million vertices. It is then
    /// the box around the copies' own boxes.
    pub fn bounds(&self) -> Bounds {
        self.bounds
    }

    /// The animations, in the file's order.
    pub fn clips(&self) -> &[Clip] {
        &self.clips
    }

    /// The clip with the shortest name that contains `name`, in any case.
    pub fn find_clip(&self, name: &str) -> Option<usize> {
        let name = name.to_lowercase();
        let matches = |&index: &usize| self.clips[index].name().to_lowercase().contains(&name);
        (0..self.clips.len()).filter(matches).min_by_key(|&index| self.clips[index].name().len())
    }

    /// Each node's name, which may be empty, in the file's order.
    pub fn node_names(&self) -> &[String] {
        &self.skeleton.names
    }

    /// The nodes that are joints of a skin, in order.
    pub fn joints(&self) -> Vec<usize> {
        let mut seen = HashSet::new();
        let skins =
            self.parts.iter().map(|part| &*part.skin).filter(|skin| seen.insert(skin.as_ptr()));
        skins.flatten().map(|joint| joint.0).collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// The pose that the file's nodes have without animation.
    pub fn rest_pose(&self) -> Pose {
        self.skeleton.rest_pose()
    }

    /// A weighted blend of clips. With no weight at all it is the rest pose.
    pub fn pose(&self, samples: &[ClipSample]) -> Result<Pose, Error> {
        self.skeleton.blend(&self.clips, samples)
    }
}
