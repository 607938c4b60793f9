//! The triangles of a glTF file's default scene, at rest: no skin, morph or material is read.

mod document;
mod file;

use particles::Vertex;
use particles::glam::{DVec2, DVec3, Mat3, Mat4, Quat, Vec2, Vec3};

use self::document::{Document, Node, Primitive, entry};
use self::file::File;
use crate::{Files, Result};

/// As many as a `Mesh` may have.
const MAX_TRIANGLES: usize = 1 << 22;

// A primitive's modes. Those below are points and lines.
const LIST: u32 = 4;
const STRIP: u32 = 5;
const FAN: u32 = 6;

/// Three corners for each triangle of a glTF file.
pub fn load_corners(files: &dyn Files, name: &str) -> Result<Vec<Vertex>> {
    let file = File::open(files, name)?;
    // Counted before any is read, since many nodes can share one mesh.
    let (mut parts, mut total) = (Vec::new(), 0);
    for (mesh, transform) in instances(&file.document)? {
        for primitive in &entry(&file.document.meshes, "meshes", mesh)?.primitives {
            let count = count_triangles(&file.document, primitive)?;
            total += count;
            if total > MAX_TRIANGLES {
                return Err(format!("is over the limit of {MAX_TRIANGLES} triangles").into());
            }
            parts.extend((count > 0).then_some((mesh, primitive, transform)));
        }
    }
    if total == 0 {
        return Err("has no triangles in its scene".into());
    }
    let mut corners = Vec::with_capacity(3 * total);
    for (mesh, primitive, transform) in parts {
        add_triangles(&file, primitive, transform, &mut corners)
            .map_err(|error| format!("meshes[{mesh}]: {error}"))?;
    }
    Ok(corners)
}

/// Each mesh in the scene and its place. A file with no scene shows each of its meshes once.
fn instances(document: &Document) -> Result<Vec<(usize, Mat4)>> {
    if document.scenes.is_empty() {
        return Ok((0..document.meshes.len()).map(|mesh| (mesh, Mat4::IDENTITY)).collect());
    }
    let roots = &entry(&document.scenes, "scenes", document.scene)?.nodes;
    let mut waiting: Vec<_> = roots.iter().rev().map(|&node| (node, Mat4::IDENTITY)).collect();
    let (mut instances, mut seen) = (Vec::new(), vec![false; document.nodes.len()]);
    while let Some((index, parent)) = waiting.pop() {
        let node = entry(&document.nodes, "nodes", index)?;
        if std::mem::replace(&mut seen[index], true) {
            return Err(format!("nodes[{index}] has two parents, or is its own ancestor").into());
        }
        let transform = parent * local_transform(node);
        instances.extend(node.mesh.map(|mesh| (mesh, transform)));
        waiting.extend(node.children.iter().rev().map(|&child| (child, transform)));
    }
    Ok(instances)
}

fn local_transform(node: &Node) -> Mat4 {
    node.matrix.as_ref().map(Mat4::from_cols_array).unwrap_or_else(|| {
        Mat4::from_scale_rotation_translation(
            node.scale.map_or(Vec3::ONE, Vec3::from),
            node.rotation.map_or(Quat::IDENTITY, |it| Quat::from_array(it).normalize()),
            node.translation.map_or(Vec3::ZERO, Vec3::from),
        )
    })
}

fn count_triangles(document: &Document, primitive: &Primitive) -> Result<usize> {
    let Some(positions) = primitive.attributes.position else { return Ok(0) };
    let corners = entry(&document.accessors, "accessors", primitive.indices.unwrap_or(positions))?;
    Ok(match primitive.mode.unwrap_or(LIST) {
        LIST => corners.count as usize / 3,
        STRIP | FAN => corners.count.saturating_sub(2) as usize,
        _ => 0,
    })
}

/// Without normals a triangle is flat, and without texture coordinates it takes the texture's middle.
fn add_triangles(
    file: &File,
    primitive: &Primitive,
    transform: Mat4,
    corners: &mut Vec<Vertex>,
) -> Result<()> {
    let attributes = &primitive.attributes;
    let positions = file.elements::<3>(attributes.position.ok_or("has no positions")?)?;
    let normals = attributes.normal.map(|it| file.elements::<3>(it)).transpose()?;
    let uvs = attributes.texcoord_0.map(|it| file.elements::<2>(it)).transpose()?;
    let indices = primitive.indices.map(|it| file.elements::<1>(it)).transpose()?;
    let turn_normal = Mat3::from_mat4(transform).inverse().transpose();
    let vertex = |nth: usize| -> Result<Vertex> {
        let index = indices.as_ref().map_or(Ok(nth), |it| it.get(nth).map(|[it]| it as usize))?;
        let position = DVec3::from(positions.get(index)?).as_vec3();
        let normal = normals.as_ref().map(|it| it.get(index)).transpose()?;
        let uv = uvs.as_ref().map(|it| it.get(index)).transpose()?;
        Ok(Vertex::new(
            transform.transform_point3(position),
            normal.map_or(Vec3::ZERO, |it| turn_normal * DVec3::from(it).as_vec3()),
            uv.map_or(Vec2::splat(0.5), |it| DVec2::from(it).as_vec2()),
        ))
    };
    let is_mirrored = transform.determinant() < 0.0;
    for nth in 0..count_triangles(&file.document, primitive)? {
        let [a, b, c] = match primitive.mode {
            Some(STRIP) => [nth, nth + 1 + nth % 2, nth + 2 - nth % 2],
            Some(FAN) => [nth + 1, nth + 2, 0],
            _ => [3 * nth, 3 * nth + 1, 3 * nth + 2],
        };
        let [b, c] = if is_mirrored { [c, b] } else { [b, c] };
        let [a, b, c] = [vertex(a)?, vertex(b)?, vertex(c)?];
        let flat = (b.position - a.position).cross(c.position - a.position).normalize_or(Vec3::Y);
        corners.extend(
            [a, b, c].map(|it| Vertex::new(it.position, it.normal.normalize_or(flat), it.uv)),
        );
    }
    Ok(())
}
