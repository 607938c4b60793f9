//! A TIFF's directories. The `tiff` crate reads them, from as little of the file as it turns out to need.

use crate::Error;
use crate::raster::file::File;
use std::collections::HashMap;
use std::io::{self, Read, Seek, SeekFrom};
use tiff::decoder::Decoder;
use tiff::decoder::ifd::Value;
use tiff::tags::{ByteOrder, Tag};

/// A cloud-optimised file has its directories within the first bytes. A read that carries on another is twice as long.
const FIRST_READ: u64 = 32 << 10;
const LONGEST_READ: u64 = 4 << 20;
/// The most bytes that are read for a file's directories: enough for four million blocks.
const MOST_BYTES: usize = 64 << 20;
/// Enough for the overviews of any raster, and their masks.
const MOST_DIRECTORIES: usize = 64;

/// The tags that are read.
pub(super) mod tag {
    pub const SUBFILE_TYPE: u16 = 254;
    pub const WIDTH: u16 = 256;
    pub const HEIGHT: u16 = 257;
    pub const BITS: u16 = 258;
    pub const COMPRESSION: u16 = 259;
    pub const PHOTOMETRIC: u16 = 262;
    pub const STRIP_OFFSETS: u16 = 273;
    pub const BANDS: u16 = 277;
    pub const ROWS_IN_STRIP: u16 = 278;
    pub const STRIP_BYTES: u16 = 279;
    pub const PLANAR: u16 = 284;
    pub const PREDICTOR: u16 = 317;
    pub const COLOUR_MAP: u16 = 320;
    pub const TILE_WIDTH: u16 = 322;
    pub const TILE_HEIGHT: u16 = 323;
    pub const TILE_OFFSETS: u16 = 324;
    pub const TILE_BYTES: u16 = 325;
    pub const EXTRA_SAMPLES: u16 = 338;
    pub const SAMPLE_FORMAT: u16 = 339;
    pub const JPEG_TABLES: u16 = 347;
    pub const PIXEL_SCALE: u16 = 33550;
    pub const TIE_POINTS: u16 = 33922;
    pub const TRANSFORMATION: u16 = 34264;
    pub const GEO_KEYS: u16 = 34735;
    pub const GEO_DOUBLES: u16 = 34736;
    pub const GEO_TEXTS: u16 = 34737;
    pub const GDAL_METADATA: u16 = 42112;
    pub const GDAL_NO_DATA: u16 = 42113;

    pub(super) const INTEGERS: [u16; 21] = [
        SUBFILE_TYPE,
        WIDTH,
        HEIGHT,
        BITS,
        COMPRESSION,
        PHOTOMETRIC,
        STRIP_OFFSETS,
        BANDS,
        ROWS_IN_STRIP,
        STRIP_BYTES,
        PLANAR,
        PREDICTOR,
        COLOUR_MAP,
        TILE_WIDTH,
        TILE_HEIGHT,
        TILE_OFFSETS,
        TILE_BYTES,
        EXTRA_SAMPLES,
        SAMPLE_FORMAT,
        JPEG_TABLES,
        GEO_KEYS,
    ];
    pub(super) const DOUBLES: [u16; 4] = [PIXEL_SCALE, TIE_POINTS, TRANSFORMATION, GEO_DOUBLES];
    pub(super) const TEXTS: [u16; 3] = [GEO_TEXTS, GDAL_METADATA, GDAL_NO_DATA];
}

/// One image of the file. A tag that it lacks is empty.
#[derive(Default)]
pub(super) struct Directory {
    pub is_big_endian: bool,
    integers: HashMap<u16, Vec<u64>>,
    doubles: HashMap<u16, Vec<f64>>,
    texts: HashMap<u16, Vec<u8>>,
}

impl Directory {
    pub fn integers(&self, tag: u16) -> &[u64] {
        self.integers.get(&tag).map_or(&[], Vec::as_slice)
    }

    pub fn integer(&self, tag: u16) -> Option<u32> {
        self.integers(tag).first().map(|&number| number.try_into().unwrap_or(u32::MAX))
    }

    pub fn doubles(&self, tag: u16) -> &[f64] {
        self.doubles.get(&tag).map_or(&[], Vec::as_slice)
    }

    pub fn text(&self, tag: u16) -> String {
        let bytes = self.texts.get(&tag).map_or(&[][..], Vec::as_slice);
        String::from_utf8_lossy(bytes).trim_end_matches('\0').to_owned()
    }
}

/// The parts of a file that have been fetched. Reading any other fails, and notes where.
#[derive(Default)]
struct Parts {
    parts: Vec<(u64, Vec<u8>)>,
    position: u64,
    missing: Option<u64>,
}

impl Read for Parts {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let rest = self.parts.iter().find_map(|(start, bytes)| {
            bytes
                .get(usize::try_from(self.position.checked_sub(*start)?).ok()?..)
                .filter(|rest| !rest.is_empty())
        });
        let Some(mut rest) = rest else {
            self.missing.get_or_insert(self.position);
            return Err(io::ErrorKind::UnexpectedEof.into());
        };
        rest.read(buffer).inspect(|&count| self.position += count as u64)
    }
}

impl Seek for Parts {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::Current(step) => self.position.checked_add_signed(step),
            SeekFrom::End(_) => None,
        };
        self.position =
            position.filter(|&position| position < 1 << 60).ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}

pub(super) async fn read(file: &File) -> Result<Vec<Directory>, Error> {
    let (mut parts, mut next, mut length, mut total) = (Parts::default(), 0, FIRST_READ, 0);
    loop {
        let bytes = file.read(next..next + length).await?;
        if bytes.is_empty() {
            return Err(Error::malformed(
                &file.shown,
                format!("it is cut off: its TIFF directory goes on at byte {next}"),
            ));
        }
        // Short parts count in full, which bounds the number of tries.
        total += bytes.len().max(FIRST_READ as usize * 8);
        if total > MOST_BYTES {
            return Err(Error::too_large(&file.shown, MOST_BYTES, "bytes of TIFF directories"));
        }
        parts.parts.push((next, bytes));
        parts.position = 0;
        let directories = parse(&mut parts);
        match parts.missing.take() {
            Some(position) if position == next + length => {
                (next, length) = (position, LONGEST_READ.min(2 * length))
            }
            Some(position) => (next, length) = (position, FIRST_READ),
            None => {
                return directories
                    .map_err(|cause| Error::malformed(&file.shown, format!("as a TIFF: {cause}")));
            }
        }
    }
}

fn parse(parts: &mut Parts) -> tiff::TiffResult<Vec<Directory>> {
    let mut decoder = Decoder::new(parts)?;
    let (mut directories, mut next) = (Vec::new(), decoder.ifd_pointer());
    while let Some(pointer) = next.filter(|_| directories.len() < MOST_DIRECTORIES) {
        let entries = decoder.read_directory(pointer)?;
        let mut directory = Directory {
            is_big_endian: decoder.byte_order() == ByteOrder::BigEndian,
            ..Directory::default()
        };
        let mut tags = decoder.read_directory_tags(&entries);
        for tag in tag::INTEGERS {
            let numbers = tags.find_tag(Tag::from_u16_exhaustive(tag))?.map(Value::into_u64_vec);
            directory.integers.extend(numbers.transpose()?.map(|numbers| (tag, numbers)));
        }
        for tag in tag::DOUBLES {
            let numbers = tags.find_tag(Tag::from_u16_exhaustive(tag))?.map(Value::into_f64_vec);
            directory.doubles.extend(numbers.transpose()?.map(|numbers| (tag, numbers)));
        }
        // As bytes, since many are in neither ASCII nor UTF-8.
        for tag in tag::TEXTS {
            let Some(entry) = tags.find_entry(Tag::from_u16_exhaustive(tag)) else { continue };
            let mut bytes = vec![0; entry.count().min(1 << 20) as usize];
            tags.find_tag_bytes(Tag::from_u16_exhaustive(tag), &mut bytes, 0)?;
            directory.texts.insert(tag, bytes);
        }
        directories.push(directory);
        next = entries.next();
    }
    Ok(directories)
}
