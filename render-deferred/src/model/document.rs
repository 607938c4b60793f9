//! Parsing and checking a glTF document, and loading its buffers.

use gltf::json::validation::Checked;

use super::uri::{self, Reader};
use super::{Loaded, ModelError, malformed};

const EXTENSIONS: &[&str] = &[
    "KHR_materials_emissive_strength",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_texture_transform",
];

pub(super) struct File {
    pub document: gltf::Document,
    buffers: Vec<Vec<u8>>,
}

impl File {
    pub fn parse(bytes: &[u8], read: &mut Reader) -> Loaded<Self> {
        let in_file = |error: gltf::Error| malformed("the file", error);
        let declared = bytes.strip_prefix(b"glTF").and_then(|rest| rest.get(4..8));
        if declared.is_some_and(|length| bytemuck::pod_read_unaligned::<u32>(length) < 12) {
            return Err(malformed("the file", "its length is less than its header's"));
        }
        let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
        let gltf::Gltf { document, mut blob } =
            gltf::Gltf::from_slice_without_validation(bytes).map_err(in_file)?;
        let mut root = document.into_json();
        let mut required = root.extensions_required.drain(..);
        if let Some(name) = required.find(|name| !EXTENSIONS.contains(&name.as_str())) {
            return Err(ModelError::UnsupportedExtension(name));
        }
        drop(required);
        check_references(&mut root)?;
        // Bounds are computed from the vertices, so a file need not have its own right.
        for accessor in &mut root.accessors {
            let unused = Some(gltf::json::Value::from(vec![0.0; 3]));
            (accessor.min, accessor.max) = (unused.clone(), unused);
        }
        let document = gltf::Document::from_json(root).map_err(in_file)?;

        let load = |buffer: gltf::Buffer| {
            let part = format!("buffer {}", buffer.index());
            match buffer.source() {
                gltf::buffer::Source::Uri(uri) => uri::fetch(&part, uri, read),
                gltf::buffer::Source::Bin => {
                    blob.take().ok_or_else(|| malformed(part, "it has no data"))
                }
            }
        };
        let buffers = document.buffers().map(load).collect::<Loaded<_>>()?;
        Ok(Self { document, buffers })
    }

    pub fn view(&self, view: &gltf::buffer::View) -> Loaded<&[u8]> {
        let rest = self.buffers[view.buffer().index()].get(view.offset()..);
        rest.and_then(|rest| rest.get(..view.length())).ok_or_else(|| {
            malformed(format!("buffer view {}", view.index()), "it runs past its buffer's end")
        })
    }
}

/// Covers what the `gltf` crate's validation skips, or would itself panic on.
fn check_references(root: &mut gltf::json::Root) -> Loaded<()> {
    for (index, mesh) in root.meshes.iter().enumerate() {
        let mut accessors = mesh.primitives.iter().flat_map(|part| part.attributes.values());
        if accessors.any(|accessor| accessor.value() >= root.accessors.len()) {
            return Err(malformed(format!("mesh {index}"), "it names a missing accessor"));
        }
    }
    for (index, animation) in root.animations.iter_mut().enumerate() {
        // An unknown path belongs to an extension, and may be ignored.
        animation.channels.retain(|channel| matches!(channel.target.path, Checked::Valid(_)));
        if animation.channels.iter().any(|channel| channel.target.node.value() >= root.nodes.len())
        {
            return Err(malformed(format!("animation {index}"), "it names a missing node"));
        }
    }
    Ok(())
}
