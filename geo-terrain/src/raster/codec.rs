//! From a block's bytes to its rows of samples.

use super::formats::ascii_grid;
use serde::{Deserialize, Serialize};
use std::borrow::Cow;
use std::io::{Cursor, Read};

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) enum Codec {
    None,
    Deflate,
    Lzw,
    PackBits,
    Zstd,
    /// As in a TIFF, whose blocks may share their tables.
    Jpeg {
        tables: Vec<u8>,
        is_ycbcr: bool,
    },
    /// A whole PNG, JPEG or WebP file.
    Image,
    /// A whole ESRI ASCII grid, which gives little-endian `f32`.
    AsciiGrid,
}

/// How much of a block is wanted.
#[derive(Clone, Copy)]
pub(super) struct Wanted {
    pub width: usize,
    pub bands: usize,
    pub row_bytes: usize,
    /// The first ones.
    pub rows: usize,
    /// In the whole block.
    pub height: usize,
}

const CUT_OFF: &str = "it is cut off";

impl Codec {
    /// The most bytes that it takes to decode a block's first `bytes`. `None` if it takes them all.
    pub fn input_for(&self, bytes: u64) -> Option<u64> {
        match self {
            Self::None => Some(bytes),
            Self::Deflate | Self::Lzw | Self::PackBits => Some(2 * bytes + 4096),
            _ => None,
        }
    }

    /// At least the wanted rows.
    pub fn decode<'a>(&self, input: &'a [u8], wanted: Wanted) -> Result<Cow<'a, [u8]>, String> {
        let length = wanted.row_bytes * wanted.rows;
        let output = match self {
            Self::None => input.into(),
            Self::Deflate => inflate(input, length)?.into(),
            Self::Lzw => unpack_lzw(input, length)?.into(),
            Self::PackBits => unpack_bits(input, length).into(),
            Self::Zstd => {
                let (mut output, stream) =
                    (Vec::new(), ruzstd::decoding::StreamingDecoder::new(input));
                let mut stream =
                    stream.map_err(|cause| format!("zstd: {cause}"))?.take(length as u64);
                stream.read_to_end(&mut output).map_err(|cause| format!("zstd: {cause}"))?;
                output.into()
            }
            #[cfg(not(target_family = "wasm"))]
            Self::Jpeg { tables, .. } if wanted.bands == 4 => {
                decode_four_bands(&whole_jpeg(input, tables, true), wanted)?.into()
            }
            Self::Jpeg { tables, is_ycbcr } => {
                decode_image(&whole_jpeg(input, tables, wanted.bands == 3 && !is_ycbcr), wanted)?
                    .into()
            }
            Self::Image => decode_image(input, wanted)?.into(),
            Self::AsciiGrid => Cow::Owned(ascii_grid::values(input, wanted.width * wanted.height)?),
        };
        if output.len() < length { Err(CUT_OFF.into()) } else { Ok(output) }
    }
}

fn inflate(input: &[u8], length: usize) -> Result<Vec<u8>, String> {
    // No stream grows by more than this, so a small file cannot ask for much memory.
    let mut output = vec![0; length.min(1032 * input.len())];
    let read = fdeflate::Decompressor::new().read(input, &mut output, 0, false);
    let (_, written) = read.map_err(|cause| format!("deflate: {cause:?}"))?;
    output.truncate(written);
    Ok(output)
}

fn unpack_lzw(mut input: &[u8], length: usize) -> Result<Vec<u8>, String> {
    let settings = weezl::decode::Configuration::with_tiff_size_switch(weezl::BitOrder::Msb, 8);
    let mut decoder = settings.with_yield_on_full_buffer(true).build();
    let (mut output, mut written) = (vec![0; length.min(4096 * input.len())], 0);
    while written < output.len() {
        let step = decoder.decode_bytes(input, &mut output[written..]);
        (input, written) = (&input[step.consumed_in..], written + step.consumed_out);
        let status = step.status.map_err(|cause| format!("LZW: {cause}"))?;
        if matches!(status, weezl::LzwStatus::Done) || step.consumed_in + step.consumed_out == 0 {
            break;
        }
    }
    output.truncate(written);
    Ok(output)
}

/// TIFF 6.0, section 9.
fn unpack_bits(mut input: &[u8], length: usize) -> Vec<u8> {
    let mut output = Vec::new();
    while let ([header, rest @ ..], true) = (input, output.len() < length) {
        let (copied, repeats) = match *header {
            count @ 0..128 => (usize::from(count) + 1, 1),
            128 => (0, 0),
            count => (1, 257 - usize::from(count)),
        };
        let (run, rest) = rest.split_at(copied.min(rest.len()));
        (0..repeats).for_each(|_| output.extend_from_slice(run));
        input = rest;
    }
    output
}

/// A block of a TIFF as a whole JPEG file.
fn whole_jpeg(block: &[u8], tables: &[u8], is_rgb: bool) -> Vec<u8> {
    // Only the TIFF knows that three components are not YCbCr. Adobe's marker says so to a decoder.
    let marker = if is_rgb { &b"\xff\xee\0\x0eAdobe\0\x64\0\0\0\0\0"[..] } else { &[] };
    // Both have a start marker, and the tables an end marker too.
    let tables = tables.get(2..tables.len().saturating_sub(2)).unwrap_or_default();
    [&b"\xff\xd8"[..], marker, tables, block.get(2..).unwrap_or_default()].concat()
}

/// `image` would take them for CMYK. A web page does without, since this is a second copy of the decoder: 0.1 MB.
#[cfg(not(target_family = "wasm"))]
fn decode_four_bands(file: &[u8], wanted: Wanted) -> Result<Vec<u8>, String> {
    use zune_jpeg::zune_core::{
        bytestream::ZCursor, colorspace::ColorSpace, options::DecoderOptions,
    };
    let options = DecoderOptions::default()
        .set_max_width(wanted.width)
        .set_max_height(wanted.height.next_multiple_of(16));
    let mut decoder = zune_jpeg::JpegDecoder::new_with_options(
        ZCursor::new(file),
        options.jpeg_set_out_colorspace(ColorSpace::CMYK),
    );
    let pixels = decoder.decode().map_err(|cause| format!("JPEG: {cause}"))?;
    let fits = decoder
        .info()
        .is_some_and(|info| usize::from(info.width) == wanted.width && info.components == 4);
    if fits {
        Ok(pixels)
    } else {
        Err("its JPEG has another size or other bands than the file states".into())
    }
}

fn decode_image(input: &[u8], wanted: Wanted) -> Result<Vec<u8>, String> {
    let mut limits = image::Limits::no_limits();
    (limits.max_image_width, limits.max_image_height) =
        (Some(wanted.width as u32), Some(wanted.height.next_multiple_of(16) as u32));
    limits.max_alloc =
        Some(2 * (wanted.row_bytes * wanted.height + input.len()) as u64 + (4 << 20));
    let mut reader = image::ImageReader::new(Cursor::new(input))
        .with_guessed_format()
        .map_err(|cause| cause.to_string())?;
    reader.limits(limits);
    let image = reader.decode().map_err(|cause| cause.to_string())?;
    match (image.width() as usize, usize::from(image.color().bytes_per_pixel())) {
        (width, bytes) if width * bytes == wanted.row_bytes && width == wanted.width => {
            Ok(image.into_bytes())
        }
        // WebP leaves out the alpha of a block that is opaque.
        (width, 3) if 4 * width == wanted.row_bytes && width == wanted.width => {
            Ok(image.into_rgba8().into_raw())
        }
        _ => Err("its image has another size or other bands than the file states".into()),
    }
}
