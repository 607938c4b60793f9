//! Finding the JSON in a `.gltf` or `.glb` file, and the binary chunk in the latter.

use super::{Loaded, malformed};

const HEADER_BYTES: usize = 12;

/// The JSON, and the binary chunk if there is one.
pub(super) fn split(bytes: &[u8]) -> Loaded<(&[u8], Option<&[u8]>)> {
    let (json, binary) = if bytes.starts_with(b"glTF") { chunks(bytes)? } else { (bytes, None) };
    // Some exporters pad the JSON with zeros, and some editors put a byte order mark before it.
    let padding = json.iter().rev().take(8).take_while(|&&byte| byte == 0).count();
    let json = &json[..json.len() - padding];
    Ok((json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json), binary))
}

fn word(bytes: &[u8], at: usize) -> usize {
    bytes.get(at..at + 4).map_or(0, |word| u32::from_le(bytemuck::pod_read_unaligned(word)))
        as usize
}

fn chunks(glb: &[u8]) -> Loaded<(&[u8], Option<&[u8]>)> {
    let fault = |problem: &str| malformed("the file", problem);
    let (version, length) = (word(glb, 4), word(glb, 8));
    if length < HEADER_BYTES {
        return Err(fault("its length is less than its header's"));
    }
    if version != 2 {
        return Err(fault(&format!("it is binary glTF {version}; only 2 is supported")));
    }
    if length > glb.len() {
        return Err(fault(&format!("it is cut short, at {} of {length} bytes", glb.len())));
    }
    let (mut rest, mut json, mut binary) = (&glb[HEADER_BYTES..length], None, None);
    while let Some((header, body)) = rest.split_first_chunk::<8>() {
        let chunk = body.split_at_checked(word(header, 0));
        let (data, after) = chunk.ok_or_else(|| fault("a chunk runs past its end"))?;
        match &header[4..] {
            b"JSON" => json = json.or(Some(data)),
            b"BIN\0" => binary = binary.or(Some(data)),
            // It belongs to an extension.
            _ => {}
        }
        rest = after;
    }
    Ok((json.ok_or_else(|| fault("it has no JSON chunk"))?, binary))
}
