//! A model on the GPU.

use glam::Mat4;

use super::{Model, Part};
use crate::{Assets, Draw, Error, Fur, Material, MaterialData, Mesh, Pose};

/// A [`Model`]'s uploaded meshes and materials, which any number of posed copies can share.
#[derive(Clone, Debug)]
pub struct ModelMeshes {
    parts: Vec<Part>,
    meshes: Vec<Mesh>,
    materials: Vec<Material>,
    node_count: usize,
}

impl ModelMeshes {
    /// The draws of one copy, each with this [`Draw::motion_id`]: its own if it moves or is animated.
    pub fn draws(
        &self,
        pose: &Pose,
        transform: Mat4,
        motion_id: Option<u64>,
    ) -> Result<Vec<Draw>, Error> {
        pose.check_node_count(self.node_count)?;
        let mut draws = Vec::with_capacity(self.parts.len());
        for part in &self.parts {
            let (mesh, material) = (&self.meshes[part.mesh], &self.materials[part.material]);
            let joints = std::iter::repeat_n(part.joints(pose), part.copy_count());
            draws.extend(part.transforms(pose).zip(joints).map(|(local, joints)| Draw {
                joints,
                morph_weights: pose.morph_weights(part.node).to_vec(),
                motion_id,
                ..Draw::new(mesh, material, transform * local)
            }));
        }
        Ok(draws)
    }
}

impl Model {
    /// [`MeshData::grow_fur`](crate::MeshData::grow_fur) on each of its meshes. Its bounds stay as they were.
    pub fn grow_fur(&mut self, fur: &Fur) -> Result<(), Error> {
        self.meshes.iter_mut().try_for_each(|mesh| mesh.grow_fur(fur))
    }
}

impl Assets {
    /// Uploads a model. An image too large for the device is halved until it fits.
    pub fn model(&self, model: &Model) -> Result<ModelMeshes, Error> {
        self.model_with(model, |_| {})
    }

    /// Uploads a model, letting `adjust` change each material that is drawn first.
    pub fn model_with(
        &self,
        model: &Model,
        mut adjust: impl FnMut(&mut MaterialData),
    ) -> Result<ModelMeshes, Error> {
        let textures: Vec<_> =
            model.textures.iter().map(|data| self.deferred_texture(data.clone())).collect();
        let materials = model.materials.iter().map(|source| {
            let mut data = source.with_textures(&textures);
            adjust(&mut data);
            self.material(&data)
        });
        Ok(ModelMeshes {
            parts: model.parts.clone(),
            meshes: model.meshes.iter().map(|data| self.mesh(data)).collect::<Result<_, _>>()?,
            materials: materials.collect::<Result<_, _>>()?,
            node_count: model.node_names().len(),
        })
    }
}
