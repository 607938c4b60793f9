//! Morph targets, and joints past the fourth: lists of any length for each vertex, which `deform.wgsl` walks.

use glam::Vec3;

use super::MeshData;
use crate::Bounds;
use crate::error::{Result, ensure};

/// The target's number, and three offsets.
const MORPH_WORDS: usize = 10;
/// The joint and its weight.
const JOINT_WORDS: usize = 2;

/// Offsets that a weight scales and adds to a mesh's vertices. Each list is empty, or has an item for each vertex that is moved.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct MorphTarget {
    /// The vertices that it moves, or `None` for all.
    pub vertices: Option<Vec<u32>>,
    /// Of their positions.
    pub positions: Vec<[f32; 3]>,
    /// Of their normals.
    pub normals: Vec<[f32; 3]>,
    /// Of their tangents.
    pub tangents: Vec<[f32; 3]>,
}

impl MorphTarget {
    /// One that moves every vertex, and leaves the normals alone.
    pub fn new(positions: Vec<[f32; 3]>) -> Self {
        Self { positions, ..Self::default() }
    }

    pub(super) fn validate(&self, vertex_count: usize) -> Result {
        let is_known = |&vertex: &u32| (vertex as usize) < vertex_count;
        ensure(
            self.vertices.iter().flatten().all(is_known),
            "vertices",
            "names one that the mesh lacks",
        )?;
        let count = self.vertices.as_ref().map_or(vertex_count, Vec::len);
        for (name, list) in ["positions", "normals", "tangents"].into_iter().zip(self.lists()) {
            ensure(
                list.is_empty() || list.len() == count,
                name,
                "must have an item for each vertex that is moved",
            )?;
            ensure(list.as_flattened().iter().all(|it| it.is_finite()), name, "is not finite")?;
        }
        Ok(())
    }

    /// Each vertex that it changes, with the three offsets.
    pub(crate) fn offsets(&self) -> impl Iterator<Item = (usize, [[f32; 3]; 3])> {
        let lists = self.lists();
        let row = move |row: usize| {
            let vertex = self.vertices.as_ref().map_or(row, |vertices| vertices[row] as usize);
            (vertex, lists.map(|list| list.get(row).copied().unwrap_or_default()))
        };
        (0..lists.map(Vec::len).into_iter().fold(0, usize::max))
            .map(row)
            .filter(|(_, offsets)| *offsets != [[0.0; 3]; 3])
    }

    /// The box around its offsets to positions, and zero.
    pub(crate) fn bounds(&self) -> Bounds {
        Bounds::around(self.positions.iter().copied().map(Vec3::from)).with(Vec3::ZERO)
    }

    fn lists(&self) -> [&Vec<[f32; 3]>; 3] {
        [&self.positions, &self.normals, &self.tangents]
    }
}

/// Widens a box by all that targets with these bounds can add to a vertex, at these weights.
pub(crate) fn morph_reach(
    targets: &[Bounds],
    weights: &[f32],
) -> impl Fn(&Bounds) -> Bounds + use<> {
    let (mut low, mut high) = (Vec3::ZERO, Vec3::ZERO);
    for (target, weight) in targets.iter().zip(weights) {
        let (a, b) = (target.min * weight, target.max * weight);
        (low, high) = (low + a.min(b), high + a.max(b));
    }
    move |bounds| Bounds { min: bounds.min + low, max: bounds.max + high }
}

/// One word that is left for the mesh's first vertex, where each vertex's morphs and its joints begin, where the last
/// end, and then the records. Empty for a mesh that needs none.
pub(super) fn pack(data: &MeshData) -> Vec<u32> {
    if data.morph_targets.is_empty() && data.extra_joints.is_empty() {
        return Vec::new();
    }
    let mut morphs = Vec::new();
    for (index, target) in (0u32..).zip(&data.morph_targets) {
        morphs.extend(target.offsets().map(|(vertex, offsets)| (vertex, index, offsets)));
    }
    morphs.sort_by_key(|morph| morph.0);
    let (count, mut morphs) = (data.positions.len(), morphs.into_iter().peekable());
    let mut words = vec![0; 2 * count + 2];
    for vertex in 0..count {
        words[2 * vertex + 1] = words.len() as u32;
        while let Some((_, index, offsets)) = morphs.next_if(|morph| morph.0 == vertex) {
            words.push(index);
            words.extend(bytemuck::cast::<_, [u32; MORPH_WORDS - 1]>(offsets));
        }
        words[2 * vertex + 2] = words.len() as u32;
        if !data.joints.is_empty() {
            let record = |(joint, weight): (usize, f32)| -> [u32; JOINT_WORDS] {
                [joint as u32, weight.to_bits()]
            };
            words.extend(data.influences(vertex).skip(4).flat_map(record));
        }
    }
    words[2 * count + 1] = words.len() as u32;
    words
}
