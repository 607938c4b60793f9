//! Primitives that Draco has compressed.

use std::collections::HashMap;

use draco_core::{
    DataType, DecodeLimits, DecoderBuffer, Mesh, MeshDecoder, PointAttribute, PointIndex,
};
use serde::Deserialize;

use super::accessor::Accessor;
use super::document::File;
use super::extensions::DRACO;
use super::json::Whole;
use super::{Loaded, malformed, schema};

/// glTF's code for the type of the decoded indices.
const UNSIGNED_INT: usize = 5125;
/// The least that a point or a face decodes to.
const BYTES_AN_ITEM: u64 = 12;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Compression {
    buffer_view: Whole,
    attributes: schema::Attributes,
}

/// A mesh, laid out as accessors expect.
pub(super) struct Decoded {
    indices: Vec<u8>,
    /// By Draco's id: the items, glTF's code for their components' type, and how many components each has.
    attributes: HashMap<usize, (Vec<u8>, usize, usize)>,
}

/// The indices of a primitive's triangles, if it is compressed.
pub(super) fn indices<'f>(
    file: &'f File,
    source: &schema::Primitive,
    part: &str,
) -> Loaded<Option<Accessor<'f>>> {
    let Some((_, mesh)) = decoded(file, source, part)? else { return Ok(None) };
    let index =
        source.indices.ok_or_else(|| malformed(part, "it is compressed, and has no indices"))?;
    Accessor::new(file, index, &[1], part)?.over(&mesh.indices, UNSIGNED_INT, 1).map(Some)
}

/// The accessor of an attribute, over its decompressed items if it has any.
pub(super) fn attribute<'f>(
    file: &'f File,
    source: &schema::Primitive,
    name: &str,
    accessor: Accessor<'f>,
    part: &str,
) -> Loaded<Accessor<'f>> {
    let Some((compression, mesh)) = decoded(file, source, part)? else { return Ok(accessor) };
    let Some(id) = compression.attributes.get(name) else { return Ok(accessor) };
    let items = mesh.attributes.get(&id.get());
    let (bytes, code, width) = items
        .ok_or_else(|| malformed(part, format!("its compressed data has no usable {name}")))?;
    accessor.over(bytes, *code, *width)
}

fn decoded<'f>(
    file: &'f File,
    source: &schema::Primitive,
    part: &str,
) -> Loaded<Option<(Compression, &'f Decoded)>> {
    let Some(compression) = source.extensions.get::<Compression>(DRACO, part)? else {
        return Ok(None);
    };
    let packed = file.view(compression.buffer_view, part)?.0;
    let cell = &file.draco_meshes[compression.buffer_view.get()];
    if cell.get().is_none() {
        let mesh = decode(file, packed, part)?;
        cell.get_or_init(|| Box::new(mesh));
    }
    Ok(cell.get().map(|mesh| (compression, &**mesh)))
}

fn decode(file: &File, packed: &[u8], part: &str) -> Loaded<Decoded> {
    let (room, mut limits, mut mesh) =
        (file.budget.add_inflated(0)?, DecodeLimits::default(), Mesh::new());
    (limits.max_decoded_bytes, limits.max_points, limits.max_faces) =
        (room, room / BYTES_AN_ITEM, room / BYTES_AN_ITEM);
    let outcome =
        MeshDecoder::new().decode(&mut DecoderBuffer::new(packed).with_limits(limits), &mut mesh);
    outcome
        .map_err(|error| malformed(part, format!("its {DRACO} data cannot be decoded: {error}")))?;
    file.budget.add_inflated(mesh.num_faces() as u64 * BYTES_AN_ITEM)?;
    let indices = mesh.faces().iter().flatten().flat_map(|corner| corner.0.to_le_bytes()).collect();
    let mut attributes = HashMap::new();
    for attribute in (0..mesh.num_attributes()).map(|at| mesh.attribute(at)) {
        file.budget
            .add_inflated(mesh.num_points() as u64 * attribute.byte_stride().unsigned_abs())?;
        attributes.extend(
            by_point(attribute, mesh.num_points())
                .map(|items| (attribute.unique_id() as usize, items)),
        );
    }
    Ok(Decoded { indices, attributes })
}

/// Draco's points share values, and glTF's vertices do not.
fn by_point(attribute: &PointAttribute, count: usize) -> Option<(Vec<u8>, usize, usize)> {
    let (code, size) = match attribute.data_type() {
        DataType::Int8 => (5120, 1),
        DataType::Uint8 => (5121, 1),
        DataType::Int16 => (5122, 2),
        DataType::Uint16 => (5123, 2),
        DataType::Uint32 => (UNSIGNED_INT, 4),
        DataType::Float32 => (5126, 4),
        _ => return None,
    };
    let (width, stride) =
        (usize::from(attribute.num_components()), usize::try_from(attribute.byte_stride()).ok()?);
    let mut bytes = Vec::with_capacity(count * width * size);
    for point in 0..count as u32 {
        let start = (attribute.mapped_index(PointIndex(point)).0 as usize).checked_mul(stride)?;
        bytes.extend_from_slice(attribute.buffer().data().get(start..)?.get(..width * size)?);
    }
    Some((bytes, code, width))
}
