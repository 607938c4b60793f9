//! The node hierarchy, and poses of it.

use std::collections::BTreeMap;

use glam::{Mat4, Quat, Vec3, Vec4};

use super::clip::unit_rotation;
use super::{Clip, ClipSample};
use crate::error::{Result, invalid, within};

/// By node.
pub(super) type MorphWeights = BTreeMap<usize, Vec<f32>>;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Transform {
    pub translation: Vec3,
    pub rotation: Quat,
    pub scale: Vec3,
}

#[derive(Clone, Debug)]
pub(crate) struct Skeleton {
    pub names: Vec<String>,
    pub parents: Vec<Option<usize>>,
    pub rest: Vec<Transform>,
    /// The matrix of a node that no clip moves. It may shear or flatten, which `rest` loses.
    pub fixed: Vec<Option<Mat4>>,
    /// Every node, each after its parent.
    pub order: Vec<usize>,
    pub morph_weights: MorphWeights,
}

/// Where each of a model's nodes is, in the model's space, and how it is morphed.
#[derive(Clone, Debug, PartialEq)]
pub struct Pose {
    pub(crate) matrices: Vec<Mat4>,
    morph_weights: MorphWeights,
}

impl Pose {
    /// A node's transform, by its index in [`Model::node_names`](crate::Model::node_names).
    pub fn matrix(&self, node: usize) -> Option<Mat4> {
        self.matrices.get(node).copied()
    }

    /// A node's origin.
    pub fn position(&self, node: usize) -> Option<Vec3> {
        Some(self.matrix(node)?.w_axis.truncate())
    }

    /// The weight of each morph target of a node's mesh.
    pub fn morph_weights(&self, node: usize) -> &[f32] {
        self.morph_weights.get(&node).map_or(&[], |weights| weights)
    }

    /// The same, for the host to set.
    pub fn morph_weights_mut(&mut self, node: usize) -> &mut [f32] {
        self.morph_weights.get_mut(&node).map_or(&mut [], |weights| weights)
    }

    pub(crate) fn check_node_count(&self, count: usize) -> Result {
        if self.matrices.len() == count {
            return Ok(());
        }
        Err(invalid("pose", format!("has {} nodes; the model has {count}", self.matrices.len())))
    }
}

impl Skeleton {
    pub fn rest_pose(&self) -> Pose {
        self.pose(&self.rest, self.morph_weights.clone())
    }

    fn pose(&self, locals: &[Transform], morph_weights: MorphWeights) -> Pose {
        let mut matrices = vec![Mat4::IDENTITY; locals.len()];
        for &node in &self.order {
            let Transform { translation, rotation, scale } = locals[node];
            let local = self.fixed[node].unwrap_or_else(|| {
                Mat4::from_scale_rotation_translation(scale, rotation, translation)
            });
            matrices[node] = self.parents[node].map_or(local, |parent| matrices[parent] * local);
        }
        Pose { matrices, morph_weights }
    }

    /// The weighted mean of the samples' local transforms; the rest pose if they weigh nothing.
    pub fn blend(&self, clips: &[Clip], samples: &[ClipSample]) -> Result<Pose> {
        for (index, sample) in samples.iter().enumerate() {
            check_clip("clip", sample.clip, clips.len())
                .and(within("time", sample.time, -1e9, 1e9))
                .and(within("weight", sample.weight, 0.0, 1e9))
                .map_err(|error| error.in_item("samples", index))?;
        }
        let total: f32 = samples.iter().map(|sample| sample.weight).sum();
        if total == 0.0 {
            return Ok(self.rest_pose());
        }
        let mut sums = vec![(Vec3::ZERO, Vec4::ZERO, Vec3::ZERO); self.rest.len()];
        let mut mean_weights = self.morph_weights.clone();
        mean_weights.values_mut().for_each(|weights| weights.fill(0.0));
        for sample in samples.iter().filter(|sample| sample.weight > 0.0) {
            let (mut locals, mut weights) = (self.rest.clone(), self.morph_weights.clone());
            clips[sample.clip].apply(sample.time, &mut locals, &mut weights);
            let share = sample.weight / total;
            mean_weights
                .values_mut()
                .flatten()
                .zip(weights.values().flatten())
                .for_each(|(sum, weight)| *sum += weight * share);
            for (sum, local) in sums.iter_mut().zip(locals) {
                // A rotation and its negative are the same; add the one on the sum's side.
                let rotation = Vec4::from(local.rotation);
                sum.0 += local.translation * share;
                sum.1 += rotation * share.copysign(rotation.dot(sum.1));
                sum.2 += local.scale * share;
            }
        }
        let mean = |(translation, sum, scale)| Transform {
            translation,
            rotation: unit_rotation(sum),
            scale,
        };
        Ok(self.pose(&sums.into_iter().map(mean).collect::<Vec<_>>(), mean_weights))
    }

    pub fn ancestors(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.parents[node], |&parent| self.parents[parent])
    }
}

pub(super) fn check_clip(field: &str, clip: usize, count: usize) -> Result {
    if clip < count {
        return Ok(());
    }
    Err(invalid(field, format!("is {clip}, but the model has {count} clips")))
}
