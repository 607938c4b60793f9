//! Building small glTF files.

use base64::Engine;
use render_deferred::glam::{Mat4, Vec3};
use render_deferred::{MeshData, Model, ModelError};
use serde_json::{Value, json};

/// A PNG of one row.
pub fn png(texels: &[[u8; 4]]) -> Vec<u8> {
    encode(texels.len() as u32, texels, image::ImageFormat::Png)
}

pub fn encode(width: u32, texels: &[[u8; 4]], format: image::ImageFormat) -> Vec<u8> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    let image = image::RgbaImage::from_raw(width, texels.len() as u32 / width, texels.concat());
    image.unwrap().write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

#[derive(Clone)]
pub struct Gltf {
    pub json: Value,
    pub binary: Vec<u8>,
}

impl Gltf {
    /// One node with one triangle that faces +Y, with no indices and no normals.
    pub fn triangle() -> Self {
        let json = json!({ "asset": { "version": "2.0" }, "accessors": [], "bufferViews": [], "animations": [] });
        let mut file = Self { json, binary: Vec::new() };
        let positions = file.floats("VEC3", &[0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 1.0, 0.0, 0.0]);
        file.json["meshes"] =
            json!([{ "primitives": [{ "attributes": { "POSITION": positions } }] }]);
        file.json["nodes"] = json!([{ "mesh": 0 }]);
        file
    }

    /// [`MeshData::plane`] of side 2, with a dielectric material.
    pub fn square() -> Self {
        let (mut file, plane) = (Self::triangle(), MeshData::plane(2.0));
        let attributes = json!({
            "POSITION": file.floats("VEC3", plane.positions.as_flattened()),
            "NORMAL": file.floats("VEC3", plane.normals.as_flattened()),
            "TEXCOORD_0": file.floats("VEC2", plane.uvs.as_flattened()),
        });
        let indices = file.indices(&plane.indices);
        *file.primitive() = json!({ "attributes": attributes, "indices": indices, "material": 0 });
        file.push("materials", json!({ "pbrMetallicRoughness": { "metallicFactor": 0 } }));
        file
    }

    /// Embeds an image, and returns a material's reference to it.
    pub fn map(&mut self, image: &[u8], sampler: Value) -> Value {
        let view = self.view(image);
        let source = self.push("images", json!({ "bufferView": view, "mimeType": "image/png" }));
        let sampler = self.push("samplers", sampler);
        json!({ "index": self.push("textures", json!({ "source": source, "sampler": sampler })) })
    }

    pub fn material(&mut self) -> &mut Value {
        &mut self.json["materials"][0]
    }

    /// Lists an extension as used and as required.
    pub fn require(&mut self, extension: &str) {
        self.push("extensionsUsed", json!(extension));
        self.push("extensionsRequired", json!(extension));
    }

    pub fn push(&mut self, list: &str, item: Value) -> usize {
        if self.json[list].is_null() {
            self.json[list] = json!([]);
        }
        let items = self.json[list].as_array_mut().unwrap();
        items.push(item);
        items.len() - 1
    }

    pub fn view(&mut self, bytes: &[u8]) -> usize {
        let view =
            json!({ "buffer": 0, "byteOffset": self.binary.len(), "byteLength": bytes.len() });
        self.binary.extend(bytes);
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        self.push("bufferViews", view)
    }

    fn accessor(&mut self, shape: &str, component: u32, count: usize, bytes: &[u8]) -> usize {
        let width = [("SCALAR", 1), ("VEC2", 2), ("VEC3", 3), ("VEC4", 4), ("MAT4", 16)];
        let count = count / width.iter().find(|(name, _)| *name == shape).unwrap().1;
        let view = self.view(bytes);
        let accessor = json!({ "bufferView": view, "componentType": component, "count": count, "type": shape });
        self.push("accessors", accessor)
    }

    pub fn floats(&mut self, shape: &str, values: &[f32]) -> usize {
        self.accessor(shape, 5126, values.len(), bytemuck::cast_slice(values))
    }

    pub fn bytes(&mut self, shape: &str, values: &[u8]) -> usize {
        self.accessor(shape, 5121, values.len(), values)
    }

    pub fn indices(&mut self, values: &[u32]) -> usize {
        self.accessor("SCALAR", 5125, values.len(), bytemuck::cast_slice(values))
    }

    pub fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    /// A clip with a channel for each node, property and list of values.
    pub fn animate(
        &mut self,
        name: &str,
        interpolation: &str,
        times: &[f32],
        tracks: &[(usize, &str, Vec<f32>)],
    ) {
        let input = self.floats("SCALAR", times);
        let (mut channels, mut samplers) = (Vec::new(), Vec::new());
        for (node, path, values) in tracks {
            let output = self.floats(
                match *path {
                    "rotation" => "VEC4",
                    "weights" => "SCALAR",
                    _ => "VEC3",
                },
                values,
            );
            channels.push(
                json!({ "sampler": samplers.len(), "target": { "node": node, "path": path } }),
            );
            samplers
                .push(json!({ "input": input, "output": output, "interpolation": interpolation }));
        }
        self.push(
            "animations",
            json!({ "name": name, "channels": channels, "samplers": samplers }),
        );
    }

    /// Binds the triangle's vertices to these nodes, which rest at these places.
    pub fn skin(&mut self, joints: &[(usize, Vec3)], indices: &[u8; 12], weights: &[f32; 12]) {
        let unbind =
            joints.iter().flat_map(|joint| Mat4::from_translation(-joint.1).to_cols_array());
        let matrices = self.floats("MAT4", &unbind.collect::<Vec<_>>());
        let nodes: Vec<_> = joints.iter().map(|joint| joint.0).collect();
        self.json["skins"] = json!([{ "joints": nodes, "inverseBindMatrices": matrices }]);
        self.json["nodes"][0]["skin"] = json!(0);
        self.primitive()["attributes"]["JOINTS_0"] = self.bytes("VEC4", indices).into();
        self.primitive()["attributes"]["WEIGHTS_0"] = self.floats("VEC4", weights).into();
    }

    /// As `.gltf`, with the buffer at `uri`, or embedded.
    pub fn text(&self, uri: Option<&str>) -> Vec<u8> {
        let encoded = base64::engine::general_purpose::STANDARD.encode(&self.binary);
        let uri =
            uri.map_or(format!("data:application/octet-stream;base64,{encoded}"), String::from);
        let mut json = self.json.clone();
        json["buffers"] = json!([{ "byteLength": self.binary.len(), "uri": uri }]);
        json.to_string().into_bytes()
    }

    pub fn glb(&self) -> Vec<u8> {
        let mut json = self.json.clone();
        json["buffers"] = json!([{ "byteLength": self.binary.len() }]);
        let mut text = json.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let word = |value: usize| (value as u32).to_le_bytes();
        let header = [
            *b"glTF",
            word(2),
            word(28 + text.len() + self.binary.len()),
            word(text.len()),
            *b"JSON",
        ];
        [header.as_flattened(), &text, &word(self.binary.len()), b"BIN\0", &self.binary].concat()
    }

    pub fn load(&self) -> Result<Model, ModelError> {
        Model::from_bytes(&self.glb())
    }
}
