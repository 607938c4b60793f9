//! glTF images: measured by their headers first, and decoded once all are known to fit.

use std::collections::HashMap;
use std::io::Cursor;
use std::rc::Rc;
use std::sync::Arc;

use image::{ImageReader, ImageResult};

use super::document::File;
use super::json::Whole;
use super::schema::Image;
use super::{Loaded, malformed};
use crate::{ColorSpace, TextureData};

/// Sixteen bits for each of four channels.
const MOST_BYTES_A_TEXEL: u64 = 8;
/// What a decoder may allocate besides the image, for rows, profiles and text.
const DECODER_BYTES: u64 = 256 << 20;

#[derive(Clone)]
enum Encoded<'f> {
    InBuffer(&'f [u8]),
    Fetched(Rc<Vec<u8>>),
}

impl Encoded<'_> {
    fn bytes(&self) -> &[u8] {
        match self {
            Self::InBuffer(bytes) => bytes,
            Self::Fetched(bytes) => bytes,
        }
    }

    fn size(&self) -> Result<(u32, u32), String> {
        #[cfg(feature = "ktx2")]
        if let Some(transcoder) = self.transcoder() {
            return Ok(transcoder?.base_dimensions());
        }
        self.reader(0).and_then(ImageReader::into_dimensions).map_err(|error| error.to_string())
    }

    fn rgba(&self, texels: u64) -> Result<image::RgbaImage, String> {
        #[cfg(feature = "ktx2")]
        if let Some(transcoder) = self.transcoder().transpose()? {
            let (width, height) = transcoder.base_dimensions();
            let bytes =
                transcoder.transcode(0, basisu::TargetFormat::Rgba32, basisu::DecodeFlags::NONE);
            let bytes =
                bytes.map_err(|error| format!("its KTX2 data cannot be transcoded ({error:?})"))?;
            return image::RgbaImage::from_raw(width, height, bytes)
                .ok_or_else(|| "it is cut short".into());
        }
        Ok(self
            .reader(texels)
            .and_then(ImageReader::decode)
            .map_err(|error| error.to_string())?
            .into_rgba8())
    }

    /// `None` unless it is KTX2.
    #[cfg(feature = "ktx2")]
    fn transcoder(&self) -> Option<Result<basisu::Transcoder<'_>, String>> {
        let open = || {
            basisu::Transcoder::new(self.bytes()).map_err(|error| {
                format!("it is KTX2, but no sound Basis Universal image ({error:?})")
            })
        };
        self.bytes().starts_with(b"\xabKTX 20").then(open)
    }

    fn reader(&self, texels: u64) -> ImageResult<ImageReader<Cursor<&[u8]>>> {
        let mut reader = ImageReader::new(Cursor::new(self.bytes())).with_guessed_format()?;
        let mut limits = image::Limits::default();
        limits.max_alloc = Some(texels * MOST_BYTES_A_TEXEL + DECODER_BYTES);
        reader.limits(limits);
        Ok(reader)
    }
}

struct Planned<'f> {
    part: String,
    encoded: Encoded<'f>,
    space: ColorSpace,
    texels: u64,
}

/// The images that drawn materials use, each once for each colour space.
#[derive(Default)]
pub(super) struct Images<'f> {
    planned: Vec<Planned<'f>>,
    by_index: HashMap<usize, (String, Encoded<'f>)>,
    by_bytes: HashMap<(*const [u8], ColorSpace), usize>,
}

impl<'f> Images<'f> {
    /// The image's place in what [`Self::decode`] returns.
    pub fn add(
        &mut self,
        file: &'f File,
        image: Whole,
        space: ColorSpace,
        referrer: &str,
    ) -> Loaded<usize> {
        let (part, encoded) = match self.by_index.get(&image.get()) {
            Some(known) => known.clone(),
            None => {
                self.by_index.entry(image.get()).or_insert(read(file, image, referrer)?).clone()
            }
        };
        let key = (std::ptr::from_ref(encoded.bytes()), space);
        let index = *self.by_bytes.entry(key).or_insert(self.planned.len());
        if index == self.planned.len() {
            let (width, height) = encoded.size().map_err(|error| malformed(&part, error))?;
            file.budget.add_image(&part, [width, height])?;
            let texels = u64::from(width) * u64::from(height);
            self.planned.push(Planned { part, encoded, space, texels });
        }
        Ok(index)
    }

    pub fn decode(self) -> Loaded<Vec<Arc<TextureData>>> {
        let decode = |Planned { part, encoded, space, texels }| {
            let rgba = encoded.rgba(texels).map_err(|error| malformed(&part, error))?;
            if rgba.is_empty() {
                return Err(malformed(part, "it has no texels"));
            }
            let data = TextureData::new(rgba.width(), rgba.height(), space, rgba.into_raw());
            Ok(Arc::new(data.with_generated_mips()))
        };
        self.planned.into_iter().map(decode).collect()
    }
}

/// The image's name in messages, and its bytes.
fn read<'f>(file: &'f File, index: Whole, referrer: &str) -> Loaded<(String, Encoded<'f>)> {
    let image: &Image = file.get(index, referrer)?;
    let part = match image.uri.as_ref().filter(|uri| !uri.starts_with("data:")) {
        Some(name) => format!("image {} ({name})", index.get()),
        None => format!("image {}", index.get()),
    };
    let encoded = match (image.buffer_view, &image.uri) {
        (Some(view), _) => Encoded::InBuffer(file.view(view, &part)?.0),
        (None, Some(uri)) => Encoded::Fetched(file.fetch(&part, uri)?),
        (None, None) => return Err(malformed(part, "it has no data")),
    };
    Ok((part, encoded))
}
