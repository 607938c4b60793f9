//! A `.glb` or `.gltf` file, its buffers, and the numbers in them.

use base64::prelude::{BASE64_STANDARD, Engine};

use super::document::{Document, entry};
use crate::{Files, Result, in_file};

/// Of the file and its buffers together.
const MAX_BYTES: u64 = 1 << 30;
/// Required extensions that begin so leave geometry as it is read here.
const HARMLESS: [&str; 5] =
    ["KHR_materials_", "KHR_texture_", "EXT_texture_", "KHR_lights_", "KHR_mesh_quantization"];

pub struct File {
    pub document: Document,
    buffers: Vec<Vec<u8>>,
}

impl File {
    pub fn open(files: &dyn Files, name: &str) -> Result<Self> {
        let mut room = MAX_BYTES;
        let bytes = read(files, name, &mut room)?;
        let (json, binary) = match bytes.starts_with(b"glTF") {
            true => chunks(&bytes).ok_or("is a binary glTF file that has been cut short")?,
            false => (bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes), None),
        };
        let document: Document =
            serde_json::from_slice(json).map_err(|error| format!("is not glTF: {error}"))?;
        if !document.asset.version.starts_with("2.") {
            return Err("is not glTF of version 2".into());
        }
        let is_harmless = |name: &str| HARMLESS.iter().any(|start| name.starts_with(start));
        if let Some(name) = document.extensions_required.iter().find(|it| !is_harmless(it)) {
            return Err(format!("needs the extension {name}; export it without that").into());
        }
        let mut buffers = Vec::new();
        for (index, buffer) in document.buffers.iter().enumerate() {
            let bytes = match (&buffer.uri, binary) {
                (Some(uri), _) => fetch(uri, files, name, &mut room),
                (None, Some(binary)) if index == 0 => Ok(binary.to_vec()),
                (None, _) => Err("has no data".into()),
            };
            buffers.push(bytes.map_err(|error| format!("buffers[{index}]: {error}"))?);
        }
        Ok(Self { document, buffers })
    }

    /// The elements of an accessor that has `N` numbers in each.
    pub fn elements<const N: usize>(&self, accessor: usize) -> Result<Elements<'_, N>> {
        let fault = |problem: &str| format!("accessors[{accessor}] {problem}");
        let accessor = entry(&self.document.accessors, "accessors", accessor)?;
        let kind = if N == 1 { "SCALAR".into() } else { format!("VEC{N}") };
        if accessor.kind != kind {
            return Err(fault(&format!("is a {}; expected a {kind}", accessor.kind)).into());
        }
        let view = accessor.buffer_view.filter(|_| accessor.sparse.is_none());
        let view = view.ok_or_else(|| fault("is sparse; export it with plain accessors"))?;
        let view = entry(&self.document.buffer_views, "bufferViews", view)?;
        let (width, largest, decode): (usize, f64, Decode) = match accessor.component_type {
            5120 => (1, 127.0, |it| it[0].cast_signed().into()),
            5121 => (1, 255.0, |it| it[0].into()),
            5122 => (2, 32767.0, |it| i16::from_le_bytes([it[0], it[1]]).into()),
            5123 => (2, 65535.0, |it| u16::from_le_bytes([it[0], it[1]]).into()),
            5125 => (4, 1.0, |it| u32::from_le_bytes([it[0], it[1], it[2], it[3]]).into()),
            5126 => (4, 1.0, |it| f32::from_le_bytes([it[0], it[1], it[2], it[3]]).into()),
            other => return Err(fault(&format!("has the unknown componentType {other}")).into()),
        };
        let count = accessor.count as usize;
        let stride = view.byte_stride.map_or(0, usize::from).max(N * width);
        let length = count.saturating_sub(1).saturating_mul(stride).saturating_add(N * width);
        let buffer = entry(&self.buffers, "buffers", view.buffer)?;
        let bytes = part(buffer, view.byte_offset as usize, view.byte_length as usize)
            .and_then(|view| part(view, accessor.byte_offset as usize, length))
            .ok_or_else(|| fault("reaches past the end of its data"))?;
        let unit = if accessor.normalized { largest } else { 1.0 };
        Ok(Elements { count, bytes, stride, width, unit, decode })
    }
}

type Decode = fn(&[u8]) -> f64;

pub struct Elements<'a, const N: usize> {
    pub count: usize,
    bytes: &'a [u8],
    stride: usize,
    /// Bytes in a number.
    width: usize,
    /// The stored number that stands for 1.
    unit: f64,
    decode: Decode,
}

impl<const N: usize> Elements<'_, N> {
    pub fn get(&self, index: usize) -> Result<[f64; N]> {
        if index >= self.count {
            return Err(format!("uses vertex {index}, and there are {}", self.count).into());
        }
        let element = &self.bytes[index * self.stride..];
        Ok(std::array::from_fn(|nth| (self.decode)(&element[nth * self.width..]) / self.unit))
    }
}

fn part(bytes: &[u8], start: usize, length: usize) -> Option<&[u8]> {
    bytes.get(start..)?.get(..length)
}

/// Reads a file if it fits in the `room` that is left.
fn read(files: &dyn Files, name: &str, room: &mut u64) -> Result<Vec<u8>> {
    files.read(name, *room).inspect(|bytes| *room = room.saturating_sub(bytes.len() as u64))
}

/// The JSON of a `.glb` file, and its buffer if it has one.
fn chunks(bytes: &[u8]) -> Option<(&[u8], Option<&[u8]>)> {
    const FILE_HEADER: usize = 12;
    const CHUNK_HEADER: usize = 8;
    let chunk = |start: usize| {
        let length = u32::from_le_bytes(*bytes.get(start..)?.first_chunk()?);
        part(bytes, start + CHUNK_HEADER, length as usize)
    };
    let json = chunk(FILE_HEADER)?;
    let next = FILE_HEADER + CHUNK_HEADER + json.len();
    let has_buffer = part(bytes, next + 4, 4) == Some(b"BIN\0");
    Some((json, if has_buffer { Some(chunk(next)?) } else { None }))
}

/// The bytes in a data URI, or in the file that a relative one names.
fn fetch(uri: &str, files: &dyn Files, gltf: &str, room: &mut u64) -> Result<Vec<u8>> {
    if uri.starts_with("data:") {
        let (_, text) = uri.split_once(";base64,").ok_or("its data is not in base64")?;
        return Ok(BASE64_STANDARD.decode(text)?);
    }
    let name = percent_encoding::percent_decode_str(uri).decode_utf8()?;
    let name = gltf[..gltf.rfind(['/', '\\']).map_or(0, |at| at + 1)].to_owned() + &name;
    in_file(&name, read(files, &name, room))
}
