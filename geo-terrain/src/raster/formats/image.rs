//! PNG, JPEG and WebP: a grey heightmap, or a picture.

use crate::Error;
use crate::raster::codec::Codec;
use crate::raster::file::File;
use crate::raster::samples::{Coding, Number};
use crate::raster::sheet::{Facts, Level, Raster};
use image::ImageDecoder;

/// A header lies within this many bytes, with any thumbnail and colour profile.
const HEADER_BYTES: u64 = 1 << 20;

pub(in crate::raster) async fn read(file: File) -> Result<Raster, Error> {
    let (file, length) = file.measured_whole().await?;
    let start = file.read(0..HEADER_BYTES).await?;
    let reader = image::ImageReader::new(std::io::Cursor::new(&*start))
        .with_guessed_format()
        .map_err(|cause| Error::malformed(&file.shown, cause))?;
    let decoder = reader.into_decoder().map_err(|cause| Error::malformed(&file.shown, cause))?;
    let bands = decoder.color_type().channel_count().into();
    let bits = (decoder.color_type().bits_per_pixel() / bands) as u8;
    let coding = Coding {
        bands,
        is_big_endian: cfg!(target_endian = "big"),
        ..Coding::plain(Codec::Image, Number::Unsigned, bits)
    };
    Ok(Raster::new(
        Level::of_whole_file(file, length, decoder.dimensions().into(), coding),
        Facts::default(),
    ))
}
