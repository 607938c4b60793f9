//! A mesh as a binary glTF file.

use particles::glam::Vec3;
use serde_json::json;

use crate::meshes::Mesh;

const UNSIGNED_SHORT: u32 = 5123;
const FLOAT: u32 = 5126;

pub fn encode(Mesh { positions, normals, indices }: &Mesh) -> Vec<u8> {
    let (mut buffer, mut views, mut accessors) = (Vec::<u8>::new(), Vec::new(), Vec::new());
    let mut add = |bytes: &[u8], mut accessor: serde_json::Value| {
        accessor["bufferView"] = views.len().into();
        views.push(json!({ "buffer": 0, "byteOffset": buffer.len(), "byteLength": bytes.len() }));
        buffer.extend(bytes);
        accessors.push(accessor);
        accessors.len() - 1
    };
    let vectors = json!({ "componentType": FLOAT, "type": "VEC3", "count": positions.len() });
    let mut bounded = vectors.clone();
    bounded["min"] = json!(positions.iter().fold(Vec3::MAX, |a, &b| a.min(b)).to_array());
    bounded["max"] = json!(positions.iter().fold(Vec3::MIN, |a, &b| a.max(b)).to_array());
    let mut attributes = json!({ "POSITION": add(bytemuck::cast_slice(positions), bounded) });
    if !normals.is_empty() {
        attributes["NORMAL"] = add(bytemuck::cast_slice(normals), vectors).into();
    }
    let shorts =
        json!({ "componentType": UNSIGNED_SHORT, "type": "SCALAR", "count": indices.len() });
    let indices = add(bytemuck::cast_slice(indices), shorts);
    let document = json!({
        "asset": { "version": "2.0" },
        "scene": 0,
        "scenes": [{ "nodes": [0] }],
        "nodes": [{ "mesh": 0 }],
        "meshes": [{ "primitives": [{ "attributes": attributes, "indices": indices }] }],
        "accessors": accessors,
        "bufferViews": views,
        "buffers": [{ "byteLength": buffer.len() }],
    });
    let chunks = [chunk(b"JSON", document.to_string().into(), b' '), chunk(b"BIN\0", buffer, 0)];
    let chunks = chunks.concat();
    let (version, length) = (2u32, 12 + chunks.len() as u32);
    [b"glTF", &version.to_le_bytes(), &length.to_le_bytes(), &chunks[..]].concat()
}

fn chunk(kind: &[u8; 4], mut bytes: Vec<u8>, padding: u8) -> Vec<u8> {
    bytes.resize(bytes.len().next_multiple_of(4), padding);
    [&(bytes.len() as u32).to_le_bytes(), kind, &bytes[..]].concat()
}
