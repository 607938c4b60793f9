//! Square images from PNG, JPEG and WebP.

use super::Limits;
use crate::Error;
use image::{ColorType, DynamicImage, ImageDecoder, ImageFormat, ImageReader};
use std::io::Cursor;

const WHAT: &str = "the image";

/// How a file held its pixels.
pub(super) struct Storage {
    pub lossy: bool,
    pub colour: ColorType,
}

/// Whether a WebP file's picture is in a `VP8L` chunk. Near-lossless files cannot be told from exact ones.
fn is_lossless_webp(file: &[u8]) -> bool {
    let mut chunks = file.get(12..).unwrap_or_default();
    while let Some((&[a, b, c, d, length @ ..], rest)) = chunks.split_first_chunk::<8>() {
        if let name @ (b"VP8L" | b"VP8 ") = &[a, b, c, d] {
            return name == b"VP8L";
        }
        let padded = u32::from_le_bytes(length).saturating_add(1) & !1;
        chunks = rest.get(padded as usize..).unwrap_or_default();
    }
    false
}

/// A square tile of imagery: sRGB, with straight alpha, in rows from the north.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ImageTile {
    pub(crate) size: usize,
    pub(crate) rgba: Vec<u8>,
    /// Whether no pixel lets coarser imagery show through.
    pub(crate) opaque: bool,
}

impl ImageTile {
    /// From `size × size` RGBA pixels. Coarser imagery shows where alpha is under a half.
    pub fn new(size: usize, rgba: Vec<u8>) -> Result<Self, Error> {
        if size == 0
            || size.checked_mul(size).and_then(|pixels| pixels.checked_mul(4)) != Some(rgba.len())
        {
            return Err(Error::malformed(
                WHAT,
                format!("{} bytes are not {size} × {size} RGBA pixels", rgba.len()),
            ));
        }
        let opaque = rgba.chunks_exact(4).all(|pixel| pixel[3] >= 128);
        Ok(Self { size, rgba, opaque })
    }

    /// Decodes a PNG, JPEG or WebP file. No gamma or colour profile touches its numbers.
    pub fn decode(bytes: &[u8], limits: &Limits) -> Result<Self, Error> {
        Self::decode_with_storage(bytes, limits).map(|(image, _)| image)
    }

    pub(super) fn decode_with_storage(
        bytes: &[u8],
        limits: &Limits,
    ) -> Result<(Self, Storage), Error> {
        let bytes = limits.inflate(bytes)?;
        let malformed = |cause| Error::malformed(WHAT, cause);
        let format = image::guess_format(&bytes)
            .map_err(|_| Error::malformed(WHAT, "not a PNG, JPEG or WebP image"))?;
        // The JPEG decoder paints what is missing grey. Some encoders pad after the end marker.
        if format == ImageFormat::Jpeg
            && !bytes.windows(2).rev().take(256).any(|pair| pair == [0xff, 0xd9])
        {
            return Err(Error::malformed(WHAT, "the JPEG is cut off"));
        }
        let decoder = ImageReader::with_format(Cursor::new(&*bytes), format)
            .into_decoder()
            .map_err(malformed)?;
        let (width, height) = decoder.dimensions();
        if width.max(height) as usize > limits.pixels {
            return Err(Error::too_large(WHAT, limits.pixels, "pixels a side"));
        }
        if width != height {
            return Err(Error::malformed(
                WHAT,
                format!("a tile must be square, not {width} × {height}"),
            ));
        }
        let lossy =
            format == ImageFormat::Jpeg || format == ImageFormat::WebP && !is_lossless_webp(&bytes);
        let storage = Storage { lossy, colour: decoder.color_type() };
        let rgba = DynamicImage::from_decoder(decoder).map_err(malformed)?.into_rgba8().into_raw();
        Ok((Self::new(width as usize, rgba)?, storage))
    }

    /// Pixels along a side.
    pub fn size(&self) -> usize {
        self.size
    }

    /// The pixels.
    pub fn rgba(&self) -> &[u8] {
        &self.rgba
    }

    pub(crate) fn pixels(&self) -> &[[u8; 4]] {
        self.rgba.as_chunks().0
    }
}
