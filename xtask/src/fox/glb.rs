//! Writing a skinned, animated surface as binary glTF 2.0.

use glam::Mat4;
use serde_json::{Value, json};

use super::clips::Clip;
use super::loft::Surface;
use super::skeleton::Skeleton;

const UNSIGNED_BYTE: u32 = 5121;
const UNSIGNED_SHORT: u32 = 5123;
const FLOAT: u32 = 5126;

/// The binary chunk, with one view for each accessor.
#[derive(Default)]
struct Buffer {
    bytes: Vec<u8>,
    views: Vec<Value>,
    accessors: Vec<Value>,
}

impl Buffer {
    fn push(&mut self, bytes: Vec<u8>, component: u32, kind: &str, count: usize) -> usize {
        let index = self.accessors.len();
        self.views
            .push(json!({"buffer": 0, "byteOffset": self.bytes.len(), "byteLength": bytes.len()}));
        self.accessors.push(
            json!({"bufferView": index, "componentType": component, "type": kind, "count": count}),
        );
        self.bytes.extend(bytes);
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
        index
    }

    fn quartets(&mut self, items: impl Iterator<Item = [u8; 4]>, are_fractions: bool) -> usize {
        let bytes: Vec<_> = items.flatten().collect();
        let count = bytes.len() / 4;
        let index = self.push(bytes, UNSIGNED_BYTE, "VEC4", count);
        self.accessors[index]["normalized"] = are_fractions.into();
        index
    }

    fn floats<const N: usize>(&mut self, items: impl Iterator<Item = [f32; N]>) -> usize {
        let bytes: Vec<u8> = items.flatten().flat_map(f32::to_le_bytes).collect();
        let kind = match N {
            1 => "SCALAR",
            3 => "VEC3",
            4 => "VEC4",
            _ => "MAT4",
        };
        let count = bytes.len() / (4 * N);
        self.push(bytes, FLOAT, kind, count)
    }

    /// As [`Self::floats`], with the bounds that glTF requires of positions and times.
    fn bounded<const N: usize>(&mut self, items: impl Iterator<Item = [f32; N]> + Clone) -> usize {
        let index = self.floats(items.clone());
        for (key, pick) in [("min", f32::min as fn(f32, f32) -> f32), ("max", f32::max)] {
            let bound = items.clone().reduce(|a, b| std::array::from_fn(|i| pick(a[i], b[i])));
            self.accessors[index][key] = json!(bound.map(Vec::from));
        }
        index
    }
}

pub fn write(skeleton: &Skeleton, surfaces: &[Surface; 2], clips: &[Clip]) -> Vec<u8> {
    let mut buffer = Buffer::default();
    let count = skeleton.joints.len();
    let mut nodes: Vec<Value> = (0..count).map(|joint| node(skeleton, joint)).collect();
    nodes.push(json!({"name": "fox", "mesh": 0, "skin": 0}));
    let primitives: Vec<_> = surfaces
        .iter()
        .enumerate()
        .map(|(material, it)| primitive(&mut buffer, it, material))
        .collect();
    let unbind = skeleton.joints.iter().map(|j| Mat4::from_translation(-j.rest).to_cols_array());
    let unbind = buffer.floats(unbind);
    let animations: Vec<Value> =
        clips.iter().map(|c| animation(&mut buffer, skeleton, c)).collect();
    let document = json!({
        "asset": {"version": "2.0", "generator": "cargo xtask assets", "copyright": "MIT OR Apache-2.0"},
        "scene": 0,
        "scenes": [{"nodes": [skeleton.hips, count]}],
        "nodes": nodes,
        "meshes": [{"name": "fox", "primitives": primitives}],
        "materials": [
            {"name": "fur", "pbrMetallicRoughness": {"metallicFactor": 0, "roughnessFactor": 0.8}},
            {"name": "eyes", "pbrMetallicRoughness": {"metallicFactor": 0, "roughnessFactor": 0.2}},
        ],
        "skins": [{"joints": (0..count).collect::<Vec<_>>(), "inverseBindMatrices": unbind}],
        "animations": animations,
        "buffers": [{"byteLength": buffer.bytes.len()}],
        "bufferViews": buffer.views,
        "accessors": buffer.accessors,
    });
    container(document.to_string().into_bytes(), &buffer.bytes)
}

/// With only 12 bits of fraction, which keeps the file small when it is compressed.
fn coarse<const N: usize>(values: [f32; N]) -> [f32; N] {
    values.map(|value| (value * 4096.0).round() / 4096.0)
}

fn node(skeleton: &Skeleton, joint: usize) -> Value {
    let joints = &skeleton.joints;
    let mut node =
        json!({"name": joints[joint].name, "translation": skeleton.offset(joint).to_array()});
    let children: Vec<_> = (0..joints.len()).filter(|&j| joints[j].parent == Some(joint)).collect();
    if !children.is_empty() {
        node["children"] = json!(children);
    }
    node
}

fn primitive(buffer: &mut Buffer, surface: &Surface, material: usize) -> Value {
    let vertices = surface.vertices.iter();
    let indices = surface.triangles.as_flattened();
    let attributes = json!({
        "POSITION": buffer.bounded(vertices.clone().map(|vertex| coarse(vertex.position.into()))),
        "NORMAL": buffer.floats(surface.normals().into_iter().map(|normal| coarse(normal.into()))),
        "COLOR_0": buffer.floats(vertices.clone().map(|vertex| coarse(vertex.coat.into()))),
        "JOINTS_0": buffer.quartets(vertices.clone().map(|vertex| vertex.skin.map(|it| it.0)), false),
        "WEIGHTS_0": buffer.quartets(vertices.map(|vertex| vertex.skin.map(|it| it.1)), true),
    });
    let bytes = indices.iter().flat_map(|index| index.to_le_bytes()).collect();
    let indices = buffer.push(bytes, UNSIGNED_SHORT, "SCALAR", indices.len());
    json!({"attributes": attributes, "indices": indices, "material": material})
}

fn animation(buffer: &mut Buffer, skeleton: &Skeleton, clip: &Clip) -> Value {
    let last = clip.poses.len() - 1;
    let times = buffer.bounded((0..=last).map(|key| [clip.seconds * key as f32 / last as f32]));
    let hips = buffer.floats(clip.poses.iter().map(|pose| pose.hips.to_array()));
    let mut tracks = vec![(skeleton.hips, "translation", hips)];
    for joint in 0..skeleton.joints.len() {
        let rotations = clip.poses.iter().map(|pose| pose.rotations[joint].to_array());
        tracks.push((joint, "rotation", buffer.floats(rotations.map(coarse))));
    }
    let (samplers, channels): (Vec<_>, Vec<_>) = (tracks.into_iter().enumerate())
        .map(|(sampler, (node, path, output))| {
            (
                json!({"input": times, "output": output}),
                json!({"sampler": sampler, "target": {"node": node, "path": path}}),
            )
        })
        .unzip();
    json!({"name": clip.name, "samplers": samplers, "channels": channels})
}

fn container(mut text: Vec<u8>, binary: &[u8]) -> Vec<u8> {
    text.resize(text.len().next_multiple_of(4), b' ');
    let word = |value: usize| (value as u32).to_le_bytes();
    let total = 28 + text.len() + binary.len();
    [
        b"glTF",
        &word(2)[..],
        &word(total),
        &word(text.len()),
        b"JSON",
        &text,
        &word(binary.len()),
        b"BIN\0",
        binary,
    ]
    .concat()
}
