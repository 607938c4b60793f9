//! Whether an image holds heights, and in which encoding.

use super::raster::WHAT;
use super::{Encoding, HeightRaster, ImageTile, Limits};
use crate::Error;
use serde::{Deserialize, Serialize};

/// Whether a colour is no data in both encodings: black, white, or what a file's usual marker becomes outside
/// the Earth's heights. Encoders let Terrain-RGB wrap around below -10,000 m.
fn is_filler([r, g, b]: [u8; 3]) -> bool {
    const fn terrarium(height: i32) -> u32 {
        (height + 32_768) as u32 * 256
    }
    const fn terrain_rgb(height: i32) -> u32 {
        ((height + 10_000) * 10) as u32 & 0xff_ffff
    }
    const FILLERS: [u32; 9] = [
        0,
        0xff_ffff,
        terrarium(9999),
        terrarium(32_767),
        terrain_rgb(9999),
        terrain_rgb(32_767),
        terrain_rgb(65_535),
        terrain_rgb(-32_767),
        terrain_rgb(-32_768),
    ];
    FILLERS.contains(&u32::from_be_bytes([0, r, g, b]))
}

/// The pixels that may hold heights.
fn data(image: &ImageTile) -> impl Iterator<Item = [u8; 3]> {
    let pixels = image.pixels().iter().filter(|pixel| pixel[3] != 0);
    pixels.map(|&[r, g, b, _]| [r, g, b]).filter(|&colour| !is_filler(colour))
}

/// Refuses the images whose colours would pass for heights, and give wrong ones.
fn exact_colours(bytes: &[u8], limits: &Limits) -> Result<ImageTile, Error> {
    let (image, storage) = ImageTile::decode_with_storage(bytes, limits)?;
    // Optimisers store a tile of no data in whatever form is smallest.
    let Some(first) = data(&image).next() else { return Ok(image) };
    let cause = if storage.lossy {
        "a JPEG or a lossy WebP cannot hold heights; use PNG or lossless WebP"
    } else if !storage.colour.has_color()
        || data(&image).all(|[r, g, b]| r == g && g == b) && data(&image).any(|c| c != first)
    {
        "it is greyscale, like a hillshade or a heightmap, and not Terrarium or Terrain-RGB"
    } else if storage.colour.bytes_per_pixel() != storage.colour.channel_count() {
        "it has 16 bits a channel, and Terrarium and Terrain-RGB have 8"
    } else {
        return Ok(image);
    };
    Err(Error::unreadable(WHAT, cause))
}

/// The heights of the Earth take red values that the two encodings do not share.
/// `None` for a tile of no data or, in Terrain-RGB, of deep sea.
fn evident_in(image: &ImageTile) -> Result<Option<Encoding>, Error> {
    let (mut terrarium, mut terrain_rgb, mut neither) = (0, 0, 0);
    let (mut first_stray, mut strays_differ) = (None, false);
    for &[r, g, b, _] in image.pixels().iter().step_by(7).filter(|pixel| pixel[3] != 0) {
        match r {
            0 => {}
            1..=2 => terrain_rgb += 1,
            83..=163 => terrarium += 1,
            _ if is_filler([r, g, b]) => {}
            _ => {
                neither += 1;
                strays_differ |= *first_stray.get_or_insert([r, g, b]) != [r, g, b];
            }
        }
    }
    // One stray colour beside heights is a placeholder, however much of the tile it fills.
    if neither > terrarium + terrain_rgb && (strays_differ || terrarium + terrain_rgb == 0) {
        return Err(Error::unreadable(
            WHAT,
            "its pixels are neither Terrarium nor Terrain-RGB heights",
        ));
    }
    let likelier = if terrarium > terrain_rgb { Encoding::Terrarium } else { Encoding::TerrainRgb };
    Ok((terrarium + terrain_rgb > 0).then_some(likelier))
}

/// For a tile without red, when nothing else tells. Markers of no data are all but black, and a sea floor is not.
fn guess(image: &ImageTile) -> Encoding {
    let sea_floor = data(image).filter(|&[red, green, _]| red == 0 && green > 1).count();
    if 2 * sea_floor > data(image).count() { Encoding::TerrainRgb } else { Encoding::Terrarium }
}

/// What is known of a source's encoding before one of its tiles is looked at.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct EncodingClues {
    pub declared: Option<Encoding>,
    /// What the pixels of another tile left no doubt of.
    pub seen: Option<Encoding>,
    /// Whether other tiles could still be asked.
    pub may_search: bool,
}

/// The encoding of a tile, if its pixels leave no doubt of it.
pub(crate) fn evident_encoding(bytes: &[u8], limits: &Limits) -> Result<Option<Encoding>, Error> {
    evident_in(&exact_colours(bytes, limits)?)
}

/// Checks the declared encoding against the pixels, or finds it from them. With the heights comes the
/// [evident](evident_encoding) one. `None` if the tile could be in either, and the clues allow a search.
pub(crate) fn decode_heights(
    bytes: &[u8],
    limits: &Limits,
    clues: EncodingClues,
) -> Result<Option<(HeightRaster, Option<Encoding>)>, Error> {
    let image = exact_colours(bytes, limits)?;
    let evident = evident_in(&image)?;
    let found = match (evident, clues.declared) {
        (Some(found), _) => found,
        // Without red it is deep sea in Terrain-RGB, or no data in both. Only Terrarium could lose something.
        (None, Some(Encoding::TerrainRgb)) => Encoding::TerrainRgb,
        (None, Some(declared)) if guess(&image) == declared => declared,
        (None, _) if clues.may_search && data(&image).next().is_some() => return Ok(None),
        (None, _) => clues.seen.unwrap_or_else(|| guess(&image)),
    };
    if let Some(declared) = clues.declared.filter(|&declared| declared != found) {
        return Err(Error::WrongEncoding { what: WHAT.into(), declared, found });
    }
    let heights = image.pixels().iter().map(|&pixel| found.height(pixel)).collect();
    Ok(Some((HeightRaster::from_file(image.size, heights)?, evident)))
}
