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

/// The error for bytes of a known format that is not `expected`. Asking again cannot help with those.
pub(super) fn refusal(what: &str, bytes: &[u8], expected: &str) -> Option<Error> {
    let cause = format!("its format is {}, and not {expected}", name(bytes)?);
    Some(Error::unreadable(what, cause))
}
