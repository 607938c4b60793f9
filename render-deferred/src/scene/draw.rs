//! One mesh in one place.

use glam::Mat4;

use crate::error::{Result, ensure, invalid};
use crate::{Assets, Material, Mesh};

/// A mesh, its material and its place in the world.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Draw {
    /// The triangles.
    pub mesh: Mesh,
    /// Their surface.
    pub material: Material,
    /// From the mesh's space to the world's.
    pub transform: Mat4,
    /// A skinned mesh's joint matrices, applied before `transform`.
    pub joints: Vec<Mat4>,
    /// Names a moving object from frame to frame, so that it gets motion vectors.
    ///
    /// The draws that share an id are matched with the last frame's in their order. Without an
    /// id the draw is taken to stand still in the world.
    pub motion_id: Option<u64>,
    /// Whether it casts a shadow.
    pub casts_shadow: bool,
}

impl Draw {
    /// A still draw that casts a shadow.
    pub fn new(mesh: &Mesh, material: &Material, transform: Mat4) -> Self {
        Self {
            mesh: mesh.clone(),
            material: material.clone(),
            transform,
            joints: Vec::new(),
            motion_id: None,
            casts_shadow: true,
        }
    }

    /// Sets [`Self::motion_id`].
    #[must_use]
    pub fn moving(self, id: u64) -> Self {
        Self { motion_id: Some(id), ..self }
    }

    pub(super) fn validate(&self, assets: &Assets) -> Result {
        assets.check_owner("mesh", &self.mesh.0.allocation)?;
        assets.check_owner("material", &self.material.0.allocation)?;
        ensure(self.transform.is_finite(), "transform", "is not finite")?;
        let (given, needed) = (self.joints.len(), self.mesh.0.joint_count());
        if given < needed {
            return Err(invalid("joints", format!("has {given} matrices; the mesh uses {needed}")));
        }
        ensure(self.joints.iter().all(Mat4::is_finite), "joints", "is not finite")
    }
}
