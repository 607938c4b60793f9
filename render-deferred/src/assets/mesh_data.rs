//! Triangle meshes on the CPU.

use super::MorphTarget;
use crate::error::{Result, ensure, invalid};

/// An indexed triangle list, counter-clockwise seen from the front.
///
/// Every attribute but the positions may be left empty; otherwise it has one item a vertex.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct MeshData {
    /// Positions.
    pub positions: Vec<[f32; 3]>,
    /// Three indices a triangle.
    pub indices: Vec<u32>,
    /// Normals. Without them each triangle is flat.
    pub normals: Vec<[f32; 3]>,
    /// The directions of a normal map's X, as in glTF: its Y is `normal × xyz`, times `w`, which
    /// is 1 or -1. Without them, or without normals, they follow from the map's coordinates.
    pub tangents: Vec<[f32; 4]>,
    /// Texture coordinates, with the origin at the image's top left.
    pub uvs: Vec<[f32; 2]>,
    /// Coordinates for the maps that set [`second_uvs`](crate::TextureMap::second_uvs).
    pub second_uvs: Vec<[f32; 2]>,
    /// Three more sets, for a glTF material whose maps use more than two.
    pub(crate) extra_uvs: [Vec<[f32; 2]>; 3],
    /// Linear colour and alpha from 0 to 1, which multiply the base colour.
    pub colors: Vec<[f32; 4]>,
    /// Indices into [`Draw::joints`](crate::Draw::joints), for a skinned mesh.
    pub joints: Vec<[u16; 4]>,
    /// The weights of those joints. They are scaled to sum to 1.
    pub weights: Vec<[f32; 4]>,
    /// Further sets of joints, where a vertex has more than four.
    pub extra_joints: Vec<Vec<[u16; 4]>>,
    /// The weights of each of those sets, which count in the same sum.
    pub extra_weights: Vec<Vec<[f32; 4]>>,
    /// What [`Draw::morph_weights`](crate::Draw::morph_weights) blend in, before any skinning.
    pub morph_targets: Vec<MorphTarget>,
    /// How many indices at the end cast no shadow, as a terrain tile's skirts should not.
    pub shadowless_indices: u32,
    /// Whether it bounds a solid, as a closed surface or terrain does. Its shadow is then drawn
    /// from the faces turned away from the light alone, which for open ground is almost free.
    pub solid: bool,
}

impl MeshData {
    /// A mesh of positions alone.
    pub fn new(positions: Vec<[f32; 3]>, indices: Vec<u32>) -> Self {
        Self { positions, indices, ..Self::default() }
    }

    pub(crate) fn validate(&self) -> Result {
        let count = self.positions.len();
        ensure(!self.indices.is_empty(), "mesh.indices", "is empty")?;
        let whole = "is not a whole number of triangles";
        ensure(self.indices.len().is_multiple_of(3), "mesh.indices", whole)?;
        ensure(self.shadowless_indices.is_multiple_of(3), "mesh.shadowless_indices", whole)?;
        let inside = self.shadowless_indices as usize <= self.indices.len();
        ensure(inside, "mesh.shadowless_indices", "exceeds the number of indices")?;
        let highest = self.indices.iter().copied().fold(0, u32::max);
        if highest as usize >= count {
            let problem = format!("holds {highest}, but there are {count} vertices");
            return Err(invalid("mesh.indices", problem));
        }
        check_attribute("positions", &self.positions, count)?;
        check_attribute("normals", &self.normals, count)?;
        check_attribute("tangents", &self.tangents, count)?;
        check_attribute("uvs", &self.uvs, count)?;
        check_attribute("second_uvs", &self.second_uvs, count)?;
        check_attribute("colors", &self.colors, count)?;
        check_attribute("weights", &self.weights, count)?;
        let paired = self.joints.len() == self.weights.len();
        ensure(paired, "mesh.joints", "and mesh.weights differ in length")?;
        let is_whole = self.extra_joints.len() == self.extra_weights.len()
            && (self
                .extra_joints
                .iter()
                .map(Vec::len)
                .chain(self.extra_weights.iter().map(Vec::len)))
            .all(|length| length == self.joints.len());
        ensure(
            is_whole,
            "mesh.extra_joints",
            "and mesh.extra_weights must be sets as long as mesh.joints",
        )?;
        self.extra_weights
            .iter()
            .try_for_each(|set| check_attribute("extra_weights", set, count))?;
        for (index, target) in self.morph_targets.iter().enumerate() {
            target.validate(count).map_err(|error| error.in_item("mesh.morph_targets", index))?;
        }
        let weights = |vertex| self.raw_influences(vertex).map(|(_, weight)| weight);
        let is_usable =
            |vertex| weights(vertex).all(|it| it >= 0.0) && weights(vertex).sum::<f32>() > 1e-6;
        match (0..self.weights.len()).find(|&vertex| !is_usable(vertex)) {
            Some(at) => Err(invalid(format!("mesh.weights[{at}]"), "is negative or all zero")),
            None => Ok(()),
        }
    }

    /// A vertex's joints, with weights that sum to 1. Those of no weight are left out.
    pub(crate) fn influences(&self, vertex: usize) -> impl Iterator<Item = (usize, f32)> {
        let total: f32 = self.raw_influences(vertex).map(|(_, weight)| weight).sum();
        self.raw_influences(vertex)
            .filter(|pair| pair.1 > 0.0)
            .map(move |(joint, w)| (joint.into(), w / total))
    }

    fn raw_influences(&self, vertex: usize) -> impl Iterator<Item = (u16, f32)> {
        let extra = self.extra_joints.iter().zip(&self.extra_weights);
        let sets = std::iter::once((&self.joints, &self.weights)).chain(extra);
        sets.flat_map(move |(joints, weights)| joints[vertex].into_iter().zip(weights[vertex]))
    }
}

/// Renumbers `indices` to count only the vertices that they use, and returns those, in order.
/// The work follows the number of indices, however many vertices they skip.
pub(crate) fn compact_indices(indices: &mut [u32]) -> Vec<u32> {
    let (Some(&low), Some(&high)) = (indices.iter().min(), indices.iter().max()) else {
        return Vec::new();
    };
    if (high - low) as usize / 4 > indices.len() {
        let mut used = indices.to_vec();
        used.sort_unstable();
        used.dedup();
        for index in indices {
            *index = used.partition_point(|vertex| vertex < index) as u32;
        }
        return used;
    }
    let (mut used, mut numbers) = (Vec::new(), vec![None; (high - low) as usize + 1]);
    indices.iter().for_each(|index| numbers[(index - low) as usize] = Some(0));
    for (vertex, number) in (low..=high).zip(&mut numbers) {
        if let Some(number) = number {
            *number = used.len() as u32;
            used.push(vertex);
        }
    }
    indices.iter_mut().for_each(|index| *index = numbers[(*index - low) as usize].unwrap_or(0));
    used
}

fn check_attribute<const N: usize>(name: &str, items: &[[f32; N]], count: usize) -> Result {
    if !items.is_empty() && items.len() != count {
        let problem = format!("has {} items for {count} vertices", items.len());
        return Err(invalid(format!("mesh.{name}"), problem));
    }
    match items.as_flattened().iter().position(|value| !value.is_finite()) {
        Some(at) => Err(invalid(format!("mesh.{name}[{}]", at / N), "is not finite")),
        None => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn compacting_keeps_each_corner_whether_indices_are_dense_or_scattered() {
        for before in [[7, 5, 9, 9, 5, 8], [u32::MAX, 5, 900, 900, 5, 0]] {
            let mut indices = before;
            let used = compact_indices(&mut indices);
            assert!(used.len() == 4 && used.is_sorted());
            assert_eq!(indices.map(|index| used[index as usize]), before);
        }
    }
}
