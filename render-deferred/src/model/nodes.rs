//! The glTF node hierarchy.

use glam::{Mat4, Quat, Vec3, Vec4};

use super::document::File;
use super::{Loaded, malformed};
use crate::animation::{Skeleton, Transform};

pub(super) fn skeleton(file: &File) -> Loaded<Skeleton> {
    let nodes: Vec<_> = file.document.nodes().collect();
    let mut parents = vec![None; nodes.len()];
    for node in &nodes {
        for child in node.children() {
            if parents[child.index()].replace(node.index()).is_some() {
                return Err(malformed(format!("node {}", child.index()), "it has two parents"));
            }
        }
    }
    let mut order: Vec<_> = (0..nodes.len()).filter(|&node| parents[node].is_none()).collect();
    let mut visited = 0;
    while let Some(&node) = order.get(visited) {
        order.extend(nodes[node].children().map(|child| child.index()));
        visited += 1;
    }
    if order.len() < nodes.len() {
        return Err(malformed("the node hierarchy", "it has a cycle"));
    }
    let names = nodes.iter().map(|node| node.name().unwrap_or_default().into()).collect();
    let matrix = |node: &gltf::Node| match node.transform() {
        gltf::scene::Transform::Matrix { matrix } => Some(Mat4::from_cols_array_2d(&matrix)),
        gltf::scene::Transform::Decomposed { .. } => None,
    };
    let mut fixed: Vec<_> = nodes.iter().map(matrix).collect();
    for channel in file.document.animations().flat_map(|animation| animation.channels()) {
        fixed[channel.target().node().index()] = None;
    }
    Ok(Skeleton {
        fixed,
        names,
        parents,
        rest: nodes.iter().map(transform).collect::<Loaded<_>>()?,
        order,
    })
}

fn transform(node: &gltf::Node) -> Loaded<Transform> {
    let (translation, rotation, scale) = node.transform().decomposed();
    let (translation, scale) = (Vec3::from(translation), Vec3::from(scale));
    if !(translation.is_finite() && scale.is_finite()) {
        return Err(malformed(format!("node {}", node.index()), "its transform is not finite"));
    }
    // A matrix that flattens its node has no rotation to find.
    let rotation = Quat::from_vec4(Vec4::from(rotation).normalize_or(Vec4::W));
    Ok(Transform { translation, rotation, scale })
}

/// The nodes of the default scene; of the first, if none is named; or all, if there is none.
pub(super) fn in_scene<'a>(file: &'a File, skeleton: &Skeleton) -> Vec<gltf::Node<'a>> {
    let scene = file.document.default_scene().or_else(|| file.document.scenes().next());
    let mut shown = vec![scene.is_none(); skeleton.order.len()];
    for root in scene.iter().flat_map(gltf::Scene::nodes) {
        shown[root.index()] = true;
    }
    for &node in &skeleton.order {
        shown[node] |= skeleton.parents[node].is_some_and(|parent| shown[parent]);
    }
    file.document.nodes().filter(|node| shown[node.index()]).collect()
}
