//! GeoTIFF, BigTIFF and cloud-optimised GeoTIFF: how their pixels are stored.

use super::tiff_tags::{self, Directory, tag};
use super::{geokeys, number, sidecar};
use crate::Error;
use crate::raster::block::{Band, Cell};
use crate::raster::codec::Codec;
use crate::raster::file::File;
use crate::raster::folder::Folder;
use crate::raster::samples::{Coding, Number, Predictor};
use crate::raster::sheet::{Blocks, Facts, Level, Plane, Raster};
use glam::UVec2;

// Bits of the subfile type.
const OVERVIEW: u32 = 1;
const MASK: u32 = 4;

// Photometric interpretations.
const GREY: u32 = 1;
const RGB: u32 = 2;
const PALETTE: u32 = 3;
const YCBCR: u32 = 6;

const RECOMPRESS: &str =
    "save it with deflate, as with `gdal_translate -of COG -co COMPRESS=DEFLATE IN OUT.tif`";

pub(in crate::raster) async fn read(
    file: File,
    path: &str,
    folder: &Folder<'_>,
) -> Result<Raster, Error> {
    let directories = tiff_tags::read(&file).await?;
    let main = &directories[0];
    let mut levels = vec![level(&file, main, &directories)?];
    levels.extend(overviews(&file, &directories[1..]));
    let beside = |ending: &str| {
        folder
            .beside(path, |path| format!("{path}.{ending}"))
            .filter(|_| matches!(folder, Folder::Listed(_)))
    };
    if beside("msk").is_some() {
        return Err(Error::unreadable(
            &file.shown,
            format!("its mask is in a .msk file, which is not read; {RECOMPRESS}"),
        ));
    }
    // `gdaladdo -ro` and QGIS put overviews in a file of their own.
    if let Some(external) = beside("ovr") {
        levels.extend(overviews(&external, &tiff_tags::read(&external).await.unwrap_or_default()));
    }
    let (size, bands) = (levels[0].size, levels[0].bands.len());
    levels[1..].sort_by_key(|level| std::cmp::Reverse(level.size.x));
    levels.retain(|level| level.size.cmple(size).all() && level.bands.len() == bands);
    levels.dedup_by_key(|level| level.size.x);

    let map = main.integers(tag::COLOUR_MAP);
    let colour = |index: usize| {
        let [red, green, blue] =
            [0, 1, 2].map(|channel| (map[channel * (map.len() / 3) + index] >> 8) as u8);
        Cell::from_le_bytes([red, green, blue, 255])
    };
    let palette = (main.integer(tag::PHOTOMETRIC) == Some(PALETTE))
        .then(|| (0..map.len() / 3).map(colour).collect());
    let gdal = Facts {
        no_data: number(&main.text(tag::GDAL_NO_DATA)),
        ..sidecar::gdal_facts(&main.text(tag::GDAL_METADATA))
    };
    let own = geokeys::facts(main).map_err(|cause| Error::unreadable(&file.shown, cause))?;
    Ok(Raster { levels, palette, facts: gdal.or(own) })
}

/// One that cannot be read only costs time.
fn overviews<'a>(file: &'a File, directories: &'a [Directory]) -> impl Iterator<Item = Level> {
    let marked = directories.iter().filter(|it| {
        it.integer(tag::SUBFILE_TYPE).is_some_and(|kind| kind & (OVERVIEW | MASK) == OVERVIEW)
    });
    marked.filter_map(move |directory| level(file, directory, directories).ok())
}

/// Its mask is among `all`.
fn level(file: &File, directory: &Directory, all: &[Directory]) -> Result<Level, Error> {
    let image = Image::of(directory).map_err(|fault| fault.at(&file.shown))?;
    let Image { size, block, count, .. } = image;
    let colours = match directory.integer(tag::PHOTOMETRIC).unwrap_or(GREY) {
        RGB if count >= 3 => 3,
        YCBCR if count >= 3 && matches!(image.coding.codec, Codec::Jpeg { .. }) => 3,
        // GDAL marks only bytes as red, green and blue.
        GREY if count >= 3 && image.coding.number == Number::Unsigned => 3,
        0 | GREY | PALETTE => 1,
        other => {
            return Err(Error::unreadable(
                &file.shown,
                format!("its colours are neither grey nor RGB (photometric {other}); {RECOMPRESS}"),
            ));
        }
    };
    let extras = directory.integers(tag::EXTRA_SAMPLES);
    let alpha = extras
        .iter()
        .position(|kind| matches!(kind, 1 | 2))
        .and_then(|nth| (usize::from(count) + nth).checked_sub(extras.len()));
    let mut planes = Vec::new();
    let mut band = |index: u16| {
        if image.coding.bands == 1 || planes.is_empty() {
            planes.push(image.plane(if image.coding.bands == 1 { index.into() } else { 0 })?);
        }
        Ok(Band { plane: planes.len() - 1, index: index % image.coding.bands })
    };
    let bands = (0..colours)
        .map(&mut band)
        .collect::<Result<_, Error>>()
        .map_err(|fault| fault.at(&file.shown))?;
    let mut mask =
        alpha.map(|index| band(index as u16)).transpose().map_err(|fault| fault.at(&file.shown))?;

    let masks =
        all.iter().filter(|it| it.integer(tag::SUBFILE_TYPE).is_some_and(|kind| kind & MASK != 0));
    if let Some(image) =
        masks.filter_map(|it| Image::of(it).ok()).find(|it| it.size == size && it.block == block)
    {
        planes.push(image.plane(0).map_err(|fault| fault.at(&file.shown))?);
        mask = Some(Band { plane: planes.len() - 1, index: 0 });
    }
    Ok(Level { file: file.clone(), size, block, planes, bands, mask })
}

struct Image<'a> {
    size: UVec2,
    block: UVec2,
    /// Of its bands, in all planes.
    count: u16,
    coding: Coding,
    /// What the file lists, which is more than `block` for strips that are not compressed.
    stored_block: UVec2,
    offsets: &'a [u64],
    lengths: &'a [u64],
}

impl<'a> Image<'a> {
    fn of(directory: &'a Directory) -> Result<Self, Error> {
        let pair = |x, y| Some(UVec2::new(directory.integer(x)?, directory.integer(y)?));
        let size = pair(tag::WIDTH, tag::HEIGHT).unwrap_or_default();
        let count = directory.integer(tag::BANDS).unwrap_or(1).clamp(1, u16::MAX.into()) as u16;
        let coding =
            coding(directory, if directory.integer(tag::PLANAR) == Some(2) { 1 } else { count })?;
        let strip =
            size.with_y(directory.integer(tag::ROWS_IN_STRIP).unwrap_or(u32::MAX).min(size.y));
        let (stored_block, block, offsets, lengths) = match pair(tag::TILE_WIDTH, tag::TILE_HEIGHT)
        {
            Some(tile) => (tile, tile, tag::TILE_OFFSETS, tag::TILE_BYTES),
            None => (
                strip,
                if coding.codec == Codec::None { strip.with_y(1) } else { strip },
                tag::STRIP_OFFSETS,
                tag::STRIP_BYTES,
            ),
        };
        if size.min(stored_block).min_element() == 0 {
            return Err(Error::malformed("", "it has no pixels"));
        }
        let (offsets, lengths) = (directory.integers(offsets), directory.integers(lengths));
        Ok(Self { size, block, count, coding, stored_block, offsets, lengths })
    }

    fn plane(&self, nth: usize) -> Result<Plane, Error> {
        let [across, down] =
            [0, 1].map(|axis| self.size[axis].div_ceil(self.stored_block[axis]) as usize);
        let count = across.saturating_mul(down);
        // No file is that long, and sums of such numbers cannot overflow.
        let ranges = self
            .offsets
            .iter()
            .zip(self.lengths)
            .map(|(&start, &length)| (start.min(1 << 60), length.min(1 << 60)));
        let ranges: Vec<_> = ranges
            .skip(nth.saturating_mul(count))
            .take(count)
            .map(|(start, length)| start..start + length)
            .collect();
        if ranges.len() != count {
            return Err(Error::malformed("", "it lists fewer tiles or strips than its size needs"));
        }
        let blocks = if self.block == self.stored_block {
            Blocks::Listed(ranges)
        } else {
            let strips = ranges
                .iter()
                .map(|range| if range.is_empty() { u64::MAX } else { range.start })
                .collect();
            Blocks::Rows {
                strips,
                rows_in_strip: self.stored_block.y,
                row_bytes: self.coding.row_bytes(self.size.x),
            }
        };
        Ok(Plane { coding: self.coding.clone(), blocks })
    }
}

fn coding(directory: &Directory, bands: u16) -> Result<Coding, Error> {
    let refuse =
        |what: &str| Err(Error::unreadable("", format!("{what} is not read; {RECOMPRESS}")));
    let codec = match directory.integer(tag::COMPRESSION).unwrap_or(1) {
        1 => Codec::None,
        5 => Codec::Lzw,
        7 => Codec::Jpeg {
            tables: directory.integers(tag::JPEG_TABLES).iter().map(|&byte| byte as u8).collect(),
            is_ycbcr: directory.integer(tag::PHOTOMETRIC) == Some(YCBCR),
        },
        8 | 32946 => Codec::Deflate,
        32773 => Codec::PackBits,
        50000 => Codec::Zstd,
        50001 => Codec::Image,
        34887 => return refuse("its compression, LERC,"),
        34925 => return refuse("its compression, LZMA,"),
        50002 | 52546 => return refuse("its compression, JPEG XL,"),
        other => return refuse(&format!("its compression, number {other},")),
    };
    let predictor = match directory.integer(tag::PREDICTOR) {
        // As in libtiff, only these compressions have one.
        _ if !matches!(codec, Codec::Lzw | Codec::Deflate | Codec::Zstd) => Predictor::None,
        None | Some(1) => Predictor::None,
        Some(2) => Predictor::Horizontal,
        Some(3) => Predictor::FloatingPoint,
        Some(other) => return refuse(&format!("its predictor, number {other},")),
    };
    let number = match directory.integer(tag::SAMPLE_FORMAT) {
        None | Some(1 | 4) => Number::Unsigned,
        Some(2) => Number::Signed,
        Some(3) => Number::Float,
        Some(_) => {
            return Err(Error::unreadable("", "it holds complex numbers, not heights or colours"));
        }
    };
    let bits = directory.integer(tag::BITS).unwrap_or(1).min(255) as u8;
    if matches!(codec, Codec::Jpeg { .. })
        && !matches!(bands, 1 | 3)
        && (bands != 4 || cfg!(target_family = "wasm"))
    {
        return refuse(&format!("JPEG with {bands} bands"));
    }
    let is_image = matches!(codec, Codec::Jpeg { .. } | Codec::Image);
    let coding =
        Coding { codec, predictor, number, bits, bands, is_big_endian: directory.is_big_endian };
    if !coding.is_readable() || is_image && bits != 8 {
        return refuse(&format!("its kind of {bits}-bit numbers"));
    }
    Ok(coding)
}
