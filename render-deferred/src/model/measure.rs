//! Where a model's vertices are, on the CPU.

use glam::Vec3;

use super::{Model, Part};
use crate::error::{Error, invalid};
use crate::{Bounds, Pose};

/// Bounds are exact while the vertices shown number at most this, plus some for each one stored.
const EXACT_VERTICES: u64 = 1 << 24;
const EXACT_COPIES: u64 = 8;
/// 1.6 GB of them.
const MAX_POSED_VERTICES: u64 = 1 << 27;

impl Model {
    /// Every vertex that is drawn, in a pose, morphed and skinned on the CPU, for measuring the model.
    ///
    /// It refuses a model whose nodes and instances together show over 134 million.
    pub fn posed_vertices(&self, pose: &Pose) -> Result<Vec<Vec3>, Error> {
        pose.check_node_count(self.skeleton.rest.len())?;
        let count = self.shown_vertex_count();
        if count > MAX_POSED_VERTICES {
            let problem = format!("shows {count} vertices, over the limit of {MAX_POSED_VERTICES}");
            return Err(invalid("the model", problem));
        }
        let mut vertices = Vec::with_capacity(count as usize);
        self.for_each_vertex(pose, |vertex| vertices.push(vertex));
        Ok(vertices)
    }

    /// `None` if some vertex is not finite.
    pub(super) fn rest_bounds(&self) -> Option<Bounds> {
        let (pose, mut bounds, mut is_finite) = (self.rest_pose(), Bounds::EMPTY, true);
        let mut include = |point: Vec3| {
            bounds = bounds.with(point);
            is_finite &= point.is_finite();
        };
        let stored: u64 = self.meshes.iter().map(|mesh| mesh.positions.len() as u64).sum();
        if self.shown_vertex_count() <= EXACT_VERTICES + EXACT_COPIES * stored {
            self.for_each_vertex(&pose, include);
        } else {
            self.for_each_box(&pose, |around| {
                [around.min, around.max].into_iter().for_each(&mut include)
            });
        }
        let bounds = if bounds.is_empty() { Bounds::around([Vec3::ZERO]) } else { bounds };
        (is_finite && bounds.size().is_finite()).then_some(bounds)
    }

    /// Morph targets count as a quarter of the vertices that they move.
    fn shown_vertex_count(&self) -> u64 {
        let work = |mesh: &crate::MeshData| {
            (mesh.positions.len()
                + mesh.morph_targets.iter().map(|it| it.positions.len()).sum::<usize>() / 4)
                as u64
        };
        let works: Vec<_> = self.meshes.iter().map(work).collect();
        let count = |part: &Part| works[part.mesh] * part.copy_count() as u64;
        self.parts.iter().map(count).sum()
    }

    fn for_each_vertex(&self, pose: &Pose, mut visit: impl FnMut(Vec3)) {
        for part in &self.parts {
            let (mesh, joints) = (&self.meshes[part.mesh], part.joints(pose));
            let mut positions = std::borrow::Cow::from(&mesh.positions);
            for (target, &weight) in mesh
                .morph_targets
                .iter()
                .zip(pose.morph_weights(part.node))
                .filter(|it| *it.1 != 0.0)
            {
                for (vertex, [offset, ..]) in target.offsets() {
                    let position = &mut positions.to_mut()[vertex];
                    *position = (Vec3::from(*position) + Vec3::from(offset) * weight).into();
                }
            }
            for transform in part.transforms(pose) {
                for (vertex, &position) in positions.iter().enumerate() {
                    let mut position = Vec3::from(position);
                    if !joints.is_empty() {
                        let moved = |(joint, weight): (usize, f32)| {
                            joints[joint].transform_point3(position) * weight
                        };
                        position = mesh.influences(vertex).map(moved).sum();
                    }
                    visit(transform.transform_point3(position));
                }
            }
        }
    }

    /// Visits a box around each copy of each part.
    fn for_each_box(&self, pose: &Pose, mut visit: impl FnMut(Bounds)) {
        let around =
            |mesh: &crate::MeshData| Bounds::around(mesh.positions.iter().copied().map(Vec3::from));
        let boxes: Vec<_> = self.meshes.iter().map(around).collect();
        let targets: Vec<Vec<_>> = self
            .meshes
            .iter()
            .map(|mesh| mesh.morph_targets.iter().map(crate::MorphTarget::bounds).collect())
            .collect();
        for part in &self.parts {
            let morphed =
                crate::assets::morph_reach(&targets[part.mesh], pose.morph_weights(part.node));
            let (rigid, joints) = (morphed(&boxes[part.mesh]), part.joints(pose));
            let skinned = joints.iter().map(|joint| rigid.transformed(joint)).reduce(Bounds::union);
            part.transforms(pose)
                .for_each(|transform| visit(skinned.unwrap_or(rigid).transformed(&transform)));
        }
    }
}
