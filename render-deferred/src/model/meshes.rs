//! glTF primitives and skins.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use glam::Mat4;
use gltf::Semantic;
use gltf::mesh::Mode;

use super::document::File;
use super::{Loaded, Part, malformed, nodes};
use crate::MeshData;
use crate::animation::Skeleton;

/// The scene's triangle primitives, each decoded once, and the places where they appear.
pub(super) fn load(file: &File, skeleton: &Skeleton) -> Loaded<(Vec<MeshData>, Vec<Part>)> {
    let (mut meshes, mut parts, mut known) = (Vec::new(), Vec::new(), HashMap::new());
    for node in nodes::in_scene(file, skeleton) {
        let Some(source) = node.mesh() else { continue };
        for primitive in source.primitives() {
            let part = format!("mesh {}, primitive {}", source.index(), primitive.index());
            if !matches!(
                primitive.mode(),
                Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan
            ) {
                tracing::warn!("{part} is points or lines, which are not drawn");
                continue;
            }
            let skin = node.skin().filter(|_| primitive.get(&Semantic::Joints(0)).is_some());
            let mesh = match known.entry((source.index(), primitive.index(), skin.is_some())) {
                Entry::Occupied(entry) => *entry.get(),
                Entry::Vacant(entry) => {
                    meshes.push(decode(file, &part, &primitive, skin.is_some())?);
                    *entry.insert(meshes.len() - 1)
                }
            };
            let skin = skin.map_or(Ok(Vec::new()), |skin| joints(file, &skin))?;
            let data = &meshes[mesh];
            let mut used = (0..data.joints.len()).flat_map(|vertex| data.influences(vertex));
            if let Some((joint, _)) = used.find(|(joint, _)| *joint >= skin.len()) {
                return Err(malformed(
                    part,
                    format!("it uses joint {joint}, which its skin lacks"),
                ));
            }
            // The default material follows the file's own.
            let material = primitive.material().index().unwrap_or(file.document.materials().len());
            parts.push(Part { node: node.index(), mesh, material, skin });
        }
    }
    Ok((meshes, parts))
}

fn decode(
    file: &File,
    part: &str,
    primitive: &gltf::Primitive,
    is_skinned: bool,
) -> Loaded<MeshData> {
    fn attribute<const N: usize>(
        file: &File,
        from: Option<gltf::Accessor>,
    ) -> Loaded<Vec<[f32; N]>> {
        from.map_or(Ok(Vec::new()), |accessor| file.floats(&accessor))
    }
    if primitive.morph_targets().len() > 0 {
        tracing::warn!("{part} has morph targets, which are not applied");
    }
    let positions = attribute(file, primitive.get(&Semantic::Positions))?;
    let indices = match primitive.indices() {
        Some(accessor) => file.integers::<1>(&accessor)?.into_flattened(),
        None => (0..positions.len() as u32).collect(),
    };
    let mut mesh = MeshData::new(positions, triangle_list(primitive.mode(), indices));
    mesh.normals = attribute(file, primitive.get(&Semantic::Normals))?;
    mesh.uvs = attribute(file, primitive.get(&Semantic::TexCoords(0)))?;
    mesh.second_uvs = attribute(file, primitive.get(&Semantic::TexCoords(1)))?;
    mesh.colors = match primitive.get(&Semantic::Colors(0)) {
        Some(rgb) if rgb.dimensions().multiplicity() == 3 => {
            file.floats(&rgb)?.into_iter().map(|[r, g, b]| [r, g, b, 1.0]).collect()
        }
        rgba => attribute(file, rgba)?,
    };
    if let Some(joints) = primitive.get(&Semantic::Joints(0)).filter(|_| is_skinned) {
        let narrow = |joints: [u32; 4]| joints.map(|joint| joint.try_into().unwrap_or(u16::MAX));
        mesh.joints = file.integers(&joints)?.into_iter().map(narrow).collect();
        mesh.weights = attribute(file, primitive.get(&Semantic::Weights(0)))?;
        // Exporters leave vertices that nobody painted without weight; they follow a joint.
        for weights in mesh.weights.iter_mut().filter(|weights| **weights == [0.0; 4]) {
            weights[0] = 1.0;
        }
    }
    mesh.validate().map_err(|error| malformed(part, error))?;
    Ok(mesh)
}

fn triangle_list(mode: Mode, indices: Vec<u32>) -> Vec<u32> {
    let triangles = 0..indices.len().saturating_sub(2);
    let corners = |at: usize| match mode {
        Mode::TriangleFan => [0, at + 1, at + 2],
        _ => [at, at + 1 + at % 2, at + 2 - at % 2],
    };
    match mode {
        Mode::Triangles => indices,
        _ => triangles.flat_map(corners).map(|corner| indices[corner]).collect(),
    }
}

fn joints(file: &File, skin: &gltf::Skin) -> Loaded<Vec<(usize, Mat4)>> {
    let nodes: Vec<_> = skin.joints().map(|node| node.index()).collect();
    let matrices = match skin.inverse_bind_matrices() {
        Some(accessor) => file.floats(&accessor)?.iter().map(Mat4::from_cols_array).collect(),
        None => vec![Mat4::IDENTITY; nodes.len()],
    };
    if matrices.len() < nodes.len() {
        return Err(malformed(
            format!("skin {}", skin.index()),
            "it has fewer matrices than joints",
        ));
    }
    Ok(nodes.into_iter().zip(matrices).collect())
}
