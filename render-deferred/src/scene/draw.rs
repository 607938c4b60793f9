//! One mesh, or one set of instances, in one place.

use std::ops::Range;

use glam::{Mat3, Mat4, Vec3};

use crate::error::{Result, ensure, invalid, within};
use crate::{Assets, InstanceSet, Material, Mesh};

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
    /// The weight of each of the mesh's morph targets. Those that it lacks are 0.
    pub morph_weights: Vec<f32>,
    /// Names a moving object from frame to frame, so that it gets motion vectors.
    ///
    /// The draws that share an id are matched with the last frame's in their order. Without an
    /// id the draw is taken to stand still in the world.
    pub motion_id: Option<u64>,
    /// Whether it casts a shadow.
    pub casts_shadow: bool,
    /// The part of a dither from 0 to 1 in which an opaque draw shows. Draws that share that span out cover each pixel
    /// once, so with TAA one level of detail can fade into another. Its shadow stays whole.
    pub dither: Range<f32>,
}

impl Draw {
    /// A still draw that casts a shadow.
    pub fn new(mesh: &Mesh, material: &Material, transform: Mat4) -> Self {
        Self {
            mesh: mesh.clone(),
            material: material.clone(),
            transform,
            joints: Vec::new(),
            morph_weights: Vec::new(),
            motion_id: None,
            casts_shadow: true,
            dither: 0.0..1.0,
        }
    }

    /// A copy in another place.
    #[must_use]
    pub fn at(&self, transform: Mat4) -> Self {
        Self { transform, ..self.clone() }
    }

    /// Sets [`Self::motion_id`].
    #[must_use]
    pub fn moving(self, id: u64) -> Self {
        Self { motion_id: Some(id), ..self }
    }

    pub(crate) fn validate(&self, assets: &Assets) -> Result {
        assets.check_owner("mesh", &self.mesh.0.allocation)?;
        assets.check_owner("material", &self.material.0.allocation)?;
        ensure(self.transform.is_finite(), "transform", "is not finite")?;
        ensure(
            self.dither.start.is_finite() && self.dither.end.is_finite(),
            "dither",
            "is not finite",
        )?;
        let (given, needed) = (self.joints.len(), self.mesh.0.joint_count());
        if given < needed {
            return Err(invalid("joints", format!("has {given} matrices; the mesh uses {needed}")));
        }
        ensure(
            self.morph_weights.iter().all(|weight| weight.is_finite()),
            "morph_weights",
            "is not finite",
        )?;
        ensure(self.joints.iter().all(Mat4::is_finite), "joints", "is not finite")
    }
}

/// A set of instances, and its place in the world.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct InstanceDraw {
    /// The instances.
    pub set: InstanceSet,
    /// A rotation and a translation, from the set's space to the world's. It is taken to stand still.
    pub transform: Mat4,
}

impl InstanceDraw {
    /// The set in this place.
    pub fn new(set: &InstanceSet, transform: Mat4) -> Self {
        Self { set: set.clone(), transform }
    }

    pub(super) fn validate(&self, assets: &Assets) -> Result {
        assets.check_owner("set", &self.set.0.allocation)?;
        let axes = Mat3::from_mat4(self.transform);
        let is_rigid = self.transform.is_finite()
            && (axes.transpose() * axes).abs_diff_eq(Mat3::IDENTITY, 1e-3)
            && axes.determinant() > 0.0;
        ensure(is_rigid, "transform", "must be a rotation and a translation")
    }
}

/// A sphere that grass parts for.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Bender {
    /// In the world.
    pub center: Vec3,
    /// In metres.
    pub radius: f32,
}

impl Bender {
    /// Of this place and size.
    pub fn new(center: Vec3, radius: f32) -> Self {
        Self { center, radius }
    }

    pub(super) fn validate(&self) -> Result {
        ensure(self.center.is_finite(), "center", "is not finite")?;
        within("radius", self.radius, 0.0, 1e4)
    }
}
