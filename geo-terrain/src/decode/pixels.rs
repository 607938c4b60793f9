//! Square images from PNG, JPEG and WebP.

use super::{Limits, formats, webp};
use crate::Error;
use image::error::LimitErrorKind;
use image::{
    ColorType, DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader, RgbaImage,
};
use serde::{Deserialize, Serialize};
use std::io::Cursor;

const WHAT: &str = "the image";
const WIDEST_BORDER: usize = 4;
/// What a decoder may need for its own rows and tables, beside the pixels.
const DECODER_BYTES: u64 = 4 << 20;

/// How a file held its pixels.
pub(super) struct Storage {
    pub lossy: bool,
    pub colour: ColorType,
}

/// The pixels on each side of a tile that repeat its neighbours', as in tiles of 258, 260, 514 and 516 pixels.
fn border_of(side: usize) -> usize {
    let inner = 1 << side.max(1).ilog2();
    (1..=WIDEST_BORDER.min(inner / 16)).find(|border| inner + 2 * border == side).unwrap_or(0)
}

/// The pixels of a file, of any shape within the limits.
fn read(bytes: &[u8], limits: &Limits) -> Result<(RgbaImage, Storage), Error> {
    let format = match image::guess_format(bytes) {
        Ok(format @ (ImageFormat::Png | ImageFormat::Jpeg | ImageFormat::WebP)) => format,
        _ => {
            return Err(formats::refusal(WHAT, bytes, "PNG, JPEG or WebP")
                .unwrap_or_else(|| Error::malformed(WHAT, "not a PNG, JPEG or WebP image")));
        }
    };
    // The JPEG decoder paints what is missing grey. Some encoders pad after the end marker.
    if format == ImageFormat::Jpeg
        && !bytes.windows(2).rev().take(256).any(|pair| pair == [0xff, 0xd9])
    {
        return Err(Error::malformed(WHAT, "the JPEG is cut off"));
    }
    let too_large = || Error::too_large(WHAT, limits.pixels, "pixels a side");
    let check = |side: usize| match side - 2 * border_of(side) {
        inner if inner > limits.pixels => Err(too_large()),
        _ => Ok(()),
    };
    let refusal = |fault| match fault {
        ImageError::Limits(limit) if limit.kind() == LimitErrorKind::DimensionError => too_large(),
        ImageError::Limits(_) => {
            Error::too_large(WHAT, DECODER_BYTES as usize, "bytes of metadata")
        }
        ImageError::Unsupported(cause) => Error::unreadable(WHAT, cause),
        cause => Error::malformed(WHAT, cause),
    };
    let frames = (format == ImageFormat::WebP).then(|| webp::Frames::of(bytes));
    check(frames.as_ref().map_or(0, |frames| frames.longest_side))?;

    let mut bounds = image::Limits::default();
    let longest = u32::try_from(limits.pixels.saturating_add(2 * WIDEST_BORDER)).ok();
    (bounds.max_image_width, bounds.max_image_height) = (longest, longest);
    // It bounds what a PNG's profile and texts may inflate to.
    bounds.max_alloc = Some(2 * bytes.len() as u64 + DECODER_BYTES);
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    reader.limits(bounds);
    let decoder = reader.into_decoder().map_err(refusal)?;
    let (width, height) = decoder.dimensions();
    check(width.max(height) as usize)?;
    let lossy = format == ImageFormat::Jpeg || frames.is_some_and(|frames| frames.lossy);
    let storage = Storage { lossy, colour: decoder.color_type() };
    Ok((DynamicImage::from_decoder(decoder).map_err(refusal)?.into_rgba8(), storage))
}

/// A square tile of imagery: sRGB, with straight alpha, in rows from the north.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ImageTile {
    pub(crate) size: usize,
    #[serde(with = "crate::wire::bulk")]
    pub(crate) rgba: Vec<u8>,
    /// Whether no pixel lets coarser imagery show through.
    pub(crate) opaque: bool,
    /// Whether every pixel does.
    pub(crate) clear: bool,
    /// Whether it is all one colour.
    pub(crate) uniform: bool,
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
        let clear = rgba.chunks_exact(4).all(|pixel| pixel[3] < 128);
        let uniform = rgba[4..] == rgba[..rgba.len() - 4];
        Ok(Self { size, rgba, opaque, clear, uniform })
    }

    /// Decodes a PNG, JPEG or WebP file. No gamma or colour profile touches its numbers.
    ///
    /// A side of 2, 4, 6 or 8 pixels more than a power of two, such as 260 or 514, includes a border, which is cut off.
    pub fn decode(bytes: &[u8], limits: &Limits) -> Result<Self, Error> {
        Self::decode_with_storage(bytes, limits).map(|(image, _)| image)
    }

    pub(super) fn decode_with_storage(
        bytes: &[u8],
        limits: &Limits,
    ) -> Result<(Self, Storage), Error> {
        let (image, storage) = read(&limits.inflate(bytes)?, limits)?;
        let [width, height] = [image.width(), image.height()].map(|side| side as usize);
        let mut rgba = image.into_raw();
        if width != height {
            // A server's blank tile need not be square.
            let is_blank = |&[r, g, b, alpha]: &[u8; 4]| alpha == 0 || [r, g, b] == [0; 3];
            if rgba.as_chunks().0.iter().all(is_blank) {
                return Ok((Self::new(1, vec![0; 4])?, storage));
            }
            let cause = format!("a tile must be square, not {width} × {height}");
            return Err(Error::unreadable(WHAT, cause));
        }
        let border = border_of(width);
        let size = width - 2 * border;
        if border > 0 {
            let rows = rgba.chunks_exact(4 * width).skip(border).take(size);
            rgba = rows.map(|row| &row[4 * border..][..4 * size]).collect::<Vec<_>>().concat();
        }
        Ok((Self::new(size, rgba)?, storage))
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
