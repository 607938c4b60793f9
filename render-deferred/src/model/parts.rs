//! The places where a glTF scene shows its primitives: nodes, skins and instances.

use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;
use std::sync::Arc;

use glam::{Mat4, Quat, Vec3, Vec4};

use super::accessor::Accessor;
use super::document::File;
use super::extensions::INSTANCING;
use super::json::Whole;
use super::materials::Materials;
use super::primitive::{Primitive, PrimitiveKey, Triangles, Usage};
use super::schema::{self, Instancing, Node};
use super::{Loaded, malformed};
use crate::{MeshData, Pose};

const NUMBERS_A_MATRIX: u64 = 16;

/// Each joint's node and inverse bind matrix.
type Skin = Arc<[(usize, Mat4)]>;

/// A mesh at a node.
#[derive(Clone, Debug)]
pub(super) struct Part {
    pub node: usize,
    pub mesh: usize,
    pub material: usize,
    /// Empty for a rigid part.
    pub skin: Skin,
    /// Where its copies are in the node's space, if it is instanced.
    instances: Option<Arc<[Mat4]>>,
}

impl Part {
    pub fn copy_count(&self) -> usize {
        self.instances.as_ref().map_or(1, |instances| instances.len())
    }

    /// Each copy's transform. A skinned part ignores its node's.
    pub fn transforms(&self, pose: &Pose) -> impl Iterator<Item = Mat4> {
        let node = if self.skin.is_empty() { pose.matrices[self.node] } else { Mat4::IDENTITY };
        let instances = self.instances.iter().flat_map(|instances| instances.iter());
        instances
            .map(move |instance| node * *instance)
            .chain(self.instances.is_none().then_some(node))
    }

    pub fn joints(&self, pose: &Pose) -> Vec<Mat4> {
        self.skin.iter().map(|(node, unbind)| pose.matrices[*node] * *unbind).collect()
    }
}

/// The scene's parts, and their primitives, which are counted but not decoded.
#[derive(Default)]
pub(super) struct Parts<'f> {
    /// The default weights of each node that shows morph targets.
    pub morph_weights: BTreeMap<usize, Vec<f32>>,
    parts: Vec<Part>,
    primitives: Vec<Primitive<'f>>,
    known_primitives: HashMap<PrimitiveKey, usize>,
    /// Each drawn primitive and its material.
    known_meshes: HashMap<MeshKey, Rc<[(usize, usize)]>>,
    known_skins: HashMap<usize, Skin>,
}

/// A mesh, whether it is skinned, and the bits of the node's own morph weights.
type MeshKey = (usize, bool, Option<Vec<u32>>);

impl<'f> Parts<'f> {
    pub fn plan(
        file: &'f File,
        nodes: &[(usize, &Node)],
        materials: &mut Materials<'f>,
    ) -> Loaded<Self> {
        let mut plan = Self::default();
        for &(index, node) in nodes {
            let Some(mesh) = node.mesh else { continue };
            let drawn = plan.mesh(file, (index, node), mesh, materials)?;
            if drawn.is_empty() {
                continue;
            }
            let instances = instances(file, index, node)?;
            let copies = instances.as_ref().map_or(1, |instances| instances.len()) as u64;
            file.budget.add_draws(copies.max(1) * drawn.len() as u64)?;
            let targets = drawn
                .iter()
                .map(|&(mesh, _)| plan.primitives[mesh].target_count())
                .fold(0, usize::max);
            if targets > 0 {
                file.budget.add_numbers(targets as u64 * (1 + copies * drawn.len() as u64))?;
                let given = node
                    .weights
                    .as_deref()
                    .unwrap_or(&file.item::<schema::Mesh>(mesh.get())?.weights);
                plan.morph_weights.insert(
                    index,
                    given.iter().copied().chain(std::iter::repeat(0.0)).take(targets).collect(),
                );
            }
            for &(mesh, material) in &*drawn {
                let skin = match node.skin.filter(|_| plan.primitives[mesh].is_skinned()) {
                    Some(skin) => plan.skin(file, skin, &format!("nodes[{index}].skin"))?,
                    None => Skin::default(),
                };
                file.budget.add_numbers(NUMBERS_A_MATRIX + copies * skin.len() as u64)?;
                plan.parts.push(Part {
                    node: index,
                    mesh,
                    material,
                    skin,
                    instances: instances.clone(),
                });
            }
        }
        Ok(plan)
    }

    pub fn decode(self) -> Loaded<(Vec<MeshData>, Vec<Part>)> {
        let meshes: Vec<_> =
            self.primitives.iter().map(Primitive::decode).collect::<Loaded<_>>()?;
        let last_joint = |mesh: &MeshData| {
            let influences = (0..mesh.joints.len()).flat_map(|vertex| mesh.influences(vertex));
            influences.map(|(joint, _)| joint).max()
        };
        let last_joints: Vec<_> = meshes.iter().map(last_joint).collect();
        for part in &self.parts {
            if let Some(joint) = last_joints[part.mesh].filter(|&joint| joint >= part.skin.len()) {
                let problem = format!("its mesh uses joint {joint}, which its skin lacks");
                return Err(malformed(format!("node {}", part.node), problem));
            }
        }
        Ok((meshes, self.parts))
    }

    fn mesh(
        &mut self,
        file: &'f File,
        (node_index, node): (usize, &Node),
        index: Whole,
        materials: &mut Materials<'f>,
    ) -> Loaded<Rc<[(usize, usize)]>> {
        let own_weights = node.weights.as_deref();
        let bits =
            own_weights.map(|weights| weights.iter().map(|weight| weight.to_bits()).collect());
        let key = (index.get(), node.skin.is_some(), bits);
        if let Some(drawn) = self.known_meshes.get(&key) {
            return Ok(drawn.clone());
        }
        let mesh: &schema::Mesh = file.get(index, &format!("nodes[{node_index}].mesh"))?;
        let morph_weights = own_weights.unwrap_or(&mesh.weights);
        // Nodes with weights of their own each have the mesh planned again.
        file.budget.add_numbers(
            mesh.primitives.len() as u64 * (NUMBERS_A_MATRIX + morph_weights.len() as u64),
        )?;
        let mut drawn = Vec::new();
        for (at, source) in mesh.primitives.iter().enumerate() {
            let part = &format!("mesh {}, primitive {at}", index.get());
            let Some(triangles) = Triangles::of(file, source, part)? else { continue };
            let material = materials.add(file, source.material, part)?;
            let usage = Usage {
                material: &materials.sources[material],
                morph_weights,
                is_skinned: node.skin.is_some(),
            };
            let primitive = Primitive::plan(file, source, triangles, usage, part)?;
            let place =
                *self.known_primitives.entry(primitive.key()).or_insert(self.primitives.len());
            if place == self.primitives.len() {
                file.budget.add_numbers(primitive.cost())?;
                self.primitives.push(primitive);
            }
            drawn.push((place, material));
        }
        Ok(self.known_meshes.entry(key).or_insert(drawn.into()).clone())
    }

    fn skin(&mut self, file: &File, index: Whole, referrer: &str) -> Loaded<Skin> {
        if let Some(skin) = self.known_skins.get(&index.get()) {
            return Ok(skin.clone());
        }
        let source: &schema::Skin = file.get(index, referrer)?;
        let (part, count) = (&format!("skin {}", index.get()), source.joints.len());
        file.budget.add_numbers(count as u64 * NUMBERS_A_MATRIX)?;
        let accessor = source.inverse_bind_matrices.map(|at| Accessor::new(file, at, &[16], part));
        let matrices = match accessor.transpose()? {
            Some(accessor) if accessor.count < count => {
                return Err(malformed(part, "it has fewer matrices than joints"));
            }
            Some(accessor) => {
                accessor.floats(0..count)?.iter().map(Mat4::from_cols_array).collect()
            }
            None => vec![Mat4::IDENTITY; count],
        };
        let joint = |(&node, matrix)| Ok((file.index::<Node>(node, part)?, matrix));
        let skin = source.joints.iter().zip(matrices).map(joint).collect::<Loaded<_>>()?;
        Ok(self.known_skins.entry(index.get()).or_insert(skin).clone())
    }
}

fn instances(file: &File, index: usize, node: &Node) -> Loaded<Option<Arc<[Mat4]>>> {
    let part = &format!("node {index}");
    let Some(Instancing { attributes }) = node.extensions.get(INSTANCING, part)? else {
        return Ok(None);
    };
    let accessor = |name, width| {
        attributes.get(name).map(|&at| Accessor::new(file, at, &[width], part)).transpose()
    };
    let sources = [accessor("TRANSLATION", 3)?, accessor("ROTATION", 4)?, accessor("SCALE", 3)?];
    // Copies without any of the three would all lie in one place.
    let Some(count) = sources.iter().flatten().map(|each| each.count).next() else {
        return Ok(None);
    };
    if sources.iter().flatten().any(|each| each.count != count) {
        return Err(malformed(part, "its instances' attributes differ in length"));
    }
    file.budget.add_numbers(count as u64 * NUMBERS_A_MATRIX)?;
    let [translations, rotations, scales] = &sources;
    let instance = |row| {
        let translation = translations.as_ref().map_or(Vec3::ZERO, |all| all.float(row).into());
        let rotation = rotations.as_ref().map_or(Vec4::W, |all| all.float(row).into());
        let scale = scales.as_ref().map_or(Vec3::ONE, |all| all.float(row).into());
        if !(translation.is_finite() && rotation.is_finite() && scale.is_finite()) {
            return Err(malformed(part, format!("its instance {row} is not finite")));
        }
        let rotation = Quat::from_vec4(rotation.normalize_or(Vec4::W));
        Ok(Mat4::from_scale_rotation_translation(scale, rotation, translation))
    };
    (0..count).map(instance).collect::<Loaded<_>>().map(Some)
}
