//! Parsing and checking a glTF document, and loading its buffers.

use gltf::json::validation::Checked;

use super::uri::{self, Reader};
use super::{Loaded, json, malformed};

pub(super) struct File {
    pub document: gltf::Document,
    buffers: Vec<Vec<u8>>,
}

impl File {
    pub fn parse(bytes: &[u8], read: &mut Reader) -> Loaded<Self> {
        let in_file = |error: gltf::Error| malformed("the file", error);
        let (text, mut blob) = if bytes.starts_with(b"glTF") {
            check_length(bytes)?;
            let gltf::Glb { json, bin, .. } = gltf::Glb::from_slice(bytes).map_err(in_file)?;
            (json, bin.map(Vec::from))
        } else {
            (bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes).into(), None)
        };
        let mut root = json::parse(&text)?;
        root.extensions_required.clear();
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

fn check_length(glb: &[u8]) -> Loaded<()> {
    let declared = glb.get(8..12).map_or(0, bytemuck::pod_read_unaligned::<u32>) as usize;
    if declared < 12 {
        return Err(malformed("the file", "its length is less than its header's"));
    }
    if declared > glb.len() {
        let problem = format!("it is cut short, at {} of {declared} bytes", glb.len());
        return Err(malformed("the file", problem));
    }
    Ok(())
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
