//! Heights packed into the colours of an image.

use super::repair::{self, Doubt, PLACEHOLDER};
use super::{EncodingClues, Limits, decode_heights};
use crate::Error;
use serde::{Deserialize, Serialize};
use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

pub(super) const WHAT: &str = "the height tile";
const LEAST_SIZE: usize = 16;
const MOST_SIZE: usize = 1024;

/// How a pixel's colour spells a height.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Encoding {
    /// `256·R + G + B/256 - 32768`.
    Terrarium,
    /// `(65536·R + 256·G + B) / 10 - 10000`.
    TerrainRgb,
}

impl Encoding {
    /// NaN for no data. Black is that in both encodings, and Terrarium's R = 0 is out of the Earth's range.
    pub(super) fn height(self, [r, g, b, alpha]: [u8; 4]) -> f32 {
        let number = u32::from_be_bytes([0, r, g, b]);
        match self {
            _ if alpha == 0 => f32::NAN,
            _ if number == 0 => PLACEHOLDER,
            Self::Terrarium => number as f32 / 256.0 - 32768.0,
            Self::TerrainRgb => (number as i32 - 100_000) as f32 / 10.0,
        }
    }
}

impl fmt::Display for Encoding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Terrarium => "terrarium",
            Self::TerrainRgb => "terrain-rgb",
        })
    }
}

impl FromStr for Encoding {
    type Err = Error;

    /// `terrarium`, or `terrain-rgb`, which TileJSON calls `mapbox`.
    fn from_str(name: &str) -> Result<Self, Error> {
        match name.to_ascii_lowercase().as_str() {
            "terrarium" => Ok(Self::Terrarium),
            "terrain-rgb" | "terrainrgb" | "mapbox" => Ok(Self::TerrainRgb),
            _ => Err(Error::invalid(
                "encoding",
                format!("`{name}` is neither terrarium nor terrain-rgb"),
            )),
        }
    }
}

/// A square tile of heights at pixel centres, in metres, in rows from the north. NaN is no data.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HeightRaster {
    pub(crate) size: usize,
    /// Pixels of the neighbouring tiles on each side: 0 or 1.
    pub(crate) border: usize,
    #[serde(with = "crate::wire::shared_bulk")]
    pub(crate) heights: Arc<Vec<f32>>,
    /// Whether every pixel has data.
    pub(crate) complete: bool,
    /// The width of the widest false border that the repair filled.
    pub(super) filled_border: usize,
    /// What the repair could not decide from this tile alone.
    pub(crate) doubt: Option<Box<Doubt>>,
}

impl HeightRaster {
    /// From `size × size` heights. `size` is a power of two from 16 to 1,024, and the same for a whole source.
    /// Heights that are not found on the Earth become no data.
    pub fn new(size: usize, heights: Vec<f32>) -> Result<Self, Error> {
        Self::checked(size, 0, heights)
    }

    /// From `(size + 2)²` heights, the outermost being exactly those of the neighbouring tiles.
    /// A source that can offer these saves the loading of neighbours. Of the repairs, they get only
    /// that of values such as -9999.
    pub fn with_border(size: usize, heights: Vec<f32>) -> Result<Self, Error> {
        Self::checked(size, 1, heights)
    }

    /// Decodes a PNG or lossless WebP file. With no `encoding`, it is found from the pixels.
    ///
    /// A border, as in a tile of 260 or 514 pixels, is cut off. Values such as -9999 become no data.
    pub fn decode(
        bytes: &[u8],
        encoding: Option<Encoding>,
        limits: &Limits,
    ) -> Result<Self, Error> {
        let clues = EncodingClues { declared: encoding, seen: None, may_search: false };
        let (mut raster, _) = decode_heights(bytes, limits, clues)?.expect("no search is allowed");
        repair::remove_markers(&mut raster, 0.0);
        Ok(raster)
    }

    /// From a file's pixels. Servers send blank tiles of any size, so those are no data and not an error.
    pub(super) fn from_file(size: usize, heights: Vec<f32>) -> Result<Self, Error> {
        let is_blank = |&height: &f32| height == 0.0 || repair::may_be_placeholder(height);
        if is_valid_size(size) {
            Self::new(size, heights)
        } else if heights.iter().all(is_blank) {
            Self::new(LEAST_SIZE, vec![f32::NAN; LEAST_SIZE * LEAST_SIZE])
        } else {
            let cause = format!(
                "its side of {size} pixels is not a power of two from {LEAST_SIZE} to {MOST_SIZE}, \
                 with or without a border of whole pixels"
            );
            Err(Error::unreadable(WHAT, cause))
        }
    }

    /// Pixels along a side, without any border.
    pub fn size(&self) -> usize {
        self.size
    }

    /// The heights, with the border if there is one.
    pub fn heights(&self) -> &[f32] {
        &self.heights
    }

    fn checked(size: usize, border: usize, mut heights: Vec<f32>) -> Result<Self, Error> {
        if !is_valid_size(size) {
            return Err(Error::malformed(
                WHAT,
                format!(
                    "its side of {size} pixels is not a power of two from {LEAST_SIZE} to {MOST_SIZE}"
                ),
            ));
        }
        let side = size + 2 * border;
        if heights.len() != side * side {
            return Err(Error::malformed(
                WHAT,
                format!("{} heights are not {side} × {side}", heights.len()),
            ));
        }
        // Without a branch, the usual tile is checked several heights at a time.
        let (low, high) = (*repair::EARTH.start(), *repair::EARTH.end());
        let complete =
            heights.iter().fold(true, |all, &height| all & (low <= height) & (height <= high));
        for height in heights.iter_mut().take_while(|_| !complete) {
            let is_kept = repair::EARTH.contains(height) || height.is_nan();
            *height = if is_kept { *height } else { PLACEHOLDER };
        }
        Ok(Self {
            size,
            border,
            heights: Arc::new(heights),
            complete,
            filled_border: 0,
            doubt: None,
        })
    }

    /// Removes placeholders and lone spikes, and closes small voids. `pixel` is a pixel's width in metres.
    pub(crate) fn repair(&mut self, pixel: f32) {
        repair::remove_markers(self, pixel);
        if self.border == 0 {
            repair::repair(self, pixel);
        }
    }

    pub(crate) fn bytes(&self) -> usize {
        let alternative = self.doubt.as_ref().and_then(|doubt| doubt.alternative.as_ref());
        size_of_val(self.heights()) + alternative.map_or(0, Self::bytes)
    }

    /// Whether a pixel of this tile may owe its height to the placeholder that a finer level has there as `fine`: as a
    /// blend of it and the ground, or because the end of the data was taken for a false border.
    pub(crate) fn may_be_blended(&self, x: i64, y: i64, fine: f32) -> bool {
        let size = self.size as i64;
        let depth = x.min(y).min(size - 1 - x.max(y));
        let around = |at: i64| (at - 1).max(0)..(at + 2).min(size);
        let touches_zero = || around(y).any(|y| around(x).any(|x| self.row(y, x, 1) == [0.0]));
        repair::is_placeholder(fine)
            && depth >= 0
            && (self.filled_border > 0 && depth <= self.filled_border as i64
                || repair::is_zero_fill(fine) && touches_zero())
    }

    pub(crate) fn row(&self, y: i64, x: i64, length: usize) -> &[f32] {
        let border = self.border as i64;
        &self.heights[((y + border) * (self.size as i64 + 2 * border) + x + border) as usize..]
            [..length]
    }
}

fn is_valid_size(size: usize) -> bool {
    size.is_power_of_two() && (LEAST_SIZE..=MOST_SIZE).contains(&size)
}
