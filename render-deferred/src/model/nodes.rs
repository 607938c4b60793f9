//! The glTF node hierarchy.

use glam::{Mat4, Quat, Vec3, Vec4};

use super::document::File;
use super::extensions::VISIBILITY;
use super::schema::{Node, Scene, Visibility};
use super::{Loaded, malformed};
use crate::animation::{Skeleton, Transform};

/// Every node, drawn or not. Each that has a matrix starts out `fixed`.
pub(super) fn skeleton(file: &File) -> Loaded<Skeleton> {
    let nodes: Vec<&Node> =
        (0..file.root.nodes.len()).map(|at| file.peek(at)).collect::<Loaded<_>>()?;
    let mut parents = vec![None; nodes.len()];
    for (parent, node) in nodes.iter().enumerate().filter(|(_, node)| !node.children.is_empty()) {
        let part = format!("nodes[{parent}].children");
        for &child in node.children.iter() {
            let child = file.index::<Node>(child, &part)?;
            if parents[child].replace(parent).is_some() {
                return Err(malformed(format!("node {child}"), "it has two parents"));
            }
        }
    }
    let mut order: Vec<_> = (0..nodes.len()).filter(|&node| parents[node].is_none()).collect();
    let mut visited = 0;
    while let Some(&node) = order.get(visited) {
        order.extend(nodes[node].children.iter().map(|child| child.get()));
        visited += 1;
    }
    if order.len() < nodes.len() {
        return Err(malformed("the node hierarchy", "it has a cycle"));
    }
    Ok(Skeleton {
        fixed: nodes.iter().map(|node| node.matrix.as_deref().map(Mat4::from_cols_array)).collect(),
        names: nodes.iter().map(|node| node.name.clone().unwrap_or_default()).collect(),
        parents,
        rest: nodes.into_iter().enumerate().map(transform).collect::<Loaded<_>>()?,
        order,
        morph_weights: Default::default(),
    })
}

fn transform((index, node): (usize, &Node)) -> Loaded<Transform> {
    let (translation, rotation, scale) = match node.matrix.as_deref() {
        Some(matrix) => decompose(Mat4::from_cols_array(matrix)),
        None => (
            node.translation.map_or(Vec3::ZERO, Vec3::from),
            node.rotation.map_or(Vec4::W, Vec4::from),
            node.scale.map_or(Vec3::ONE, Vec3::from),
        ),
    };
    if !(translation.is_finite() && scale.is_finite()) {
        return Err(malformed(format!("node {index}"), "its transform is not finite"));
    }
    Ok(Transform { translation, rotation: Quat::from_vec4(rotation.normalize_or(Vec4::W)), scale })
}

/// glam's own would assert, in a host that has asked it to, on a matrix that shears or flattens.
fn decompose(matrix: Mat4) -> (Vec3, Vec4, Vec3) {
    let [x, y, z, translation] = [0, 1, 2, 3].map(|column| matrix.col(column).truncate());
    let right = x.normalize_or(Vec3::X);
    let back = right.cross(y).normalize_or(right.any_orthonormal_vector());
    let scale = Vec3::new(x.length(), y.length(), z.length().copysign(z.dot(back)));
    let rotation =
        Quat::from_mat3(&glam::Mat3::from_cols(right, back.cross(right).normalize(), back));
    (translation, rotation.into(), scale)
}

/// The visible nodes of the default scene; of the first, if none is named; or all, if there is none.
pub(super) fn shown<'f>(file: &'f File, skeleton: &Skeleton) -> Loaded<Vec<(usize, &'f Node)>> {
    let first = (!file.root.scenes.is_empty()).then(Default::default);
    let scene =
        file.root.scene.or(first).map(|index| file.get::<Scene>(index, "`scene`")).transpose()?;
    let mut is_in_scene = vec![scene.is_none(); skeleton.order.len()];
    for &root in scene.iter().flat_map(|scene| scene.nodes.iter()) {
        is_in_scene[file.index::<Node>(root, "the scene")?] = true;
    }
    let (mut is_hidden, mut shown) = (vec![false; is_in_scene.len()], Vec::new());
    for &index in &skeleton.order {
        if let Some(parent) = skeleton.parents[index] {
            is_in_scene[index] |= is_in_scene[parent];
            is_hidden[index] = is_hidden[parent];
        }
        let node: &Node = file.peek(index)?;
        let visibility = node.extensions.get::<Visibility>(VISIBILITY, &format!("node {index}"))?;
        is_hidden[index] |= visibility.is_some_and(|node| node.visible == Some(false));
        if is_in_scene[index] && !is_hidden[index] {
            file.check_extensions(&node.extensions)?;
            shown.push((index, node));
        }
    }
    shown.sort_by_key(|(index, _)| *index);
    Ok(shown)
}
