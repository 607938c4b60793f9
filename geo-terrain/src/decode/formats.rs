//! Names the format of a tile that is not the one expected.

use crate::Error;
use image::ImageFormat;

/// heightmap-1.0 has no signature. It is a grid of 16-bit heights, a byte of flags, and a water mask of 1 or 256² bytes.
/// The grid is 65 samples wide unless its producer was told otherwise.
fn is_heightmap(bytes: &[u8]) -> bool {
    let tails = [0, 1, 2, 1 + 256 * 256];
    [33, 65, 129, 257, 513]
        .iter()
        .any(|side| tails.iter().any(|tail| 2 * side * side + tail == bytes.len()))
}

fn name(bytes: &[u8]) -> Option<&'static str> {
    Some(match image::guess_format(bytes) {
        Ok(ImageFormat::Png) => "PNG",
        Ok(ImageFormat::Jpeg) => "JPEG",
        Ok(ImageFormat::WebP) => "WebP",
        _ if is_heightmap(bytes) && !bytes.trim_ascii_start().starts_with(b"<") => "heightmap-1.0",
        Ok(ImageFormat::Tiff) => "TIFF",
        Ok(ImageFormat::Gif) => "GIF",
        Ok(ImageFormat::Avif) => "AVIF",
        _ if bytes.starts_with(b"Lerc2 ") || bytes.starts_with(b"CntZImage ") => "LERC",
        _ => return None,
    })
}

/// A WMS server sends its errors as XML, with the status of success. A word that may be a URL or a key is left out.
fn wms_complaint(bytes: &[u8]) -> Option<String> {
    let text = String::from_utf8_lossy(&bytes[..bytes.len().min(4096)])
        .replace("<![CDATA[", "")
        .replace("]]>", "");
    let (_, complaint) = text.split_once("</ServiceException>")?.0.rsplit_once('>')?;
    let is_plain = |word: &&str| word.len() <= 20 && !word.contains(['/', '=']);
    Some(complaint.split_whitespace().filter(is_plain).take(40).collect::<Vec<_>>().join(" "))
}

/// The error for bytes of a known format that is not `expected`. Asking again cannot help with those.
pub(super) fn refusal(what: &str, bytes: &[u8], expected: &str) -> Option<Error> {
    if let Some(complaint) = wms_complaint(bytes) {
        return Some(Error::unreadable(what, format!("the WMS server says: {complaint}")));
    }
    let cause = format!("its format is {}, and not {expected}", name(bytes)?);
    Some(Error::unreadable(what, cause))
}
