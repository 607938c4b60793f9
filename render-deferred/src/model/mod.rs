//! glTF models.

mod accessor;
mod clips;
mod document;
mod json;
mod materials;
mod meshes;
mod nodes;
mod upload;
mod uri;

use std::path::Path;

use glam::{Mat4, Vec3};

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
    /// The file requires an extension that is not implemented.
    #[error("the required extension {0} is not supported")]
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

/// A mesh at a node.
#[derive(Clone, Debug)]
struct Part {
    node: usize,
    mesh: usize,
    material: usize,
    /// Each joint's node and inverse bind matrix. Empty for a rigid part.
    skin: Vec<(usize, Mat4)>,
}

impl Part {
    /// The part's own transform and its joint matrices. A skinned part ignores its node's.
    fn placement(&self, pose: &Pose) -> (Mat4, Vec<Mat4>) {
        let joints = self.skin.iter().map(|(node, unbind)| pose.matrices[*node] * *unbind);
        let transform =
            if self.skin.is_empty() { pose.matrices[self.node] } else { Mat4::IDENTITY };
        (transform, joints.collect())
    }
}

/// A glTF file's default scene, decoded on the CPU. [`Assets::model`](crate::Assets::model)
/// uploads it.
#[derive(Clone, Debug)]
pub struct Model {
    pub(crate) skeleton: Skeleton,
    parts: Vec<Part>,
    meshes: Vec<MeshData>,
    materials: Vec<materials::MaterialSource>,
    textures: Vec<TextureData>,
    clips: Vec<Clip>,
    bounds: Bounds,
}

impl Model {
    /// Loads a `.glb` or `.gltf` file, and the files that it names.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, ModelError> {
        let path = path.as_ref();
        let unreadable =
            |reason| ModelError::Unreadable { name: path.display().to_string(), reason };
        let bytes = std::fs::read(path).map_err(unreadable)?;
        Self::from_bytes_with(&bytes, |name| std::fs::read(path.with_file_name("").join(name)))
            .map_err(|error| ModelError::InFile { path: path.into(), error: error.into() })
    }

    /// Decodes a `.glb` or `.gltf` that holds all its own data.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, ModelError> {
        Self::from_bytes_with(bytes, |_| Err(std::io::Error::other("it is not part of the bytes")))
    }

    /// Decodes a `.glb` or `.gltf`, calling `read` with the relative path of each file it names.
    pub fn from_bytes_with(
        bytes: &[u8],
        mut read: impl FnMut(&str) -> std::io::Result<Vec<u8>>,
    ) -> Result<Self, ModelError> {
        let file = document::File::parse(bytes, &mut read)?;
        let skeleton = nodes::skeleton(&file)?;
        let (materials, textures) = materials::load(&file, &mut read)?;
        let (meshes, parts) = meshes::load(&file, &skeleton)?;
        let clips = clips::load(&file)?;
        let mut model =
            Self { skeleton, parts, meshes, materials, textures, clips, bounds: Bounds::EMPTY };
        model.bounds = Bounds::around(model.vertices(&model.rest_pose()));
        if !model.bounds.size().is_finite() {
            return Err(malformed("the scene", "it has no triangles, or no finite size"));
        }
        Ok(model)
    }

    /// The box around the rest pose.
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
        let joints = self.parts.iter().flat_map(|part| &part.skin).map(|joint| joint.0);
        joints.collect::<std::collections::BTreeSet<_>>().into_iter().collect()
    }

    /// The pose that the file's nodes have without animation.
    pub fn rest_pose(&self) -> Pose {
        self.skeleton.pose(&self.skeleton.rest)
    }

    /// A weighted blend of clips. With no weight at all it is the rest pose.
    pub fn pose(&self, samples: &[ClipSample]) -> Result<Pose, Error> {
        self.skeleton.blend(&self.clips, samples)
    }

    /// Every vertex in a pose, skinned on the CPU, for measuring the model.
    pub fn posed_vertices(&self, pose: &Pose) -> Result<Vec<Vec3>, Error> {
        pose.check_node_count(self.skeleton.rest.len())?;
        Ok(self.vertices(pose).collect())
    }

    fn vertices(&self, pose: &Pose) -> impl Iterator<Item = Vec3> {
        self.parts.iter().flat_map(|part| {
            let (mesh, (transform, joints)) = (&self.meshes[part.mesh], part.placement(pose));
            mesh.positions.iter().enumerate().map(move |(vertex, &position)| {
                if joints.is_empty() {
                    return transform.transform_point3(position.into());
                }
                let moved = |(joint, weight): (usize, f32)| {
                    joints[joint].transform_point3(position.into()) * weight
                };
                mesh.influences(vertex).map(moved).sum()
            })
        })
    }
}
