//! Heights packed into the colours of an image.

use super::{EncodingDetector, Limits, repair};
use crate::Error;
use std::fmt;
use std::str::FromStr;

pub(super) const WHAT: &str = "the height tile";

/// How a pixel's colour spells a height.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
            _ if alpha == 0 || number == 0 => f32::NAN,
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
#[derive(Clone, Debug, PartialEq)]
pub struct HeightRaster {
    pub(crate) size: usize,
    /// Pixels of the neighbouring tiles on each side: 0 or 1.
    pub(crate) border: usize,
    pub(crate) heights: Vec<f32>,
    /// Whether every pixel has data.
    pub(crate) complete: bool,
}

impl HeightRaster {
    /// From `size × size` heights. `size` is a power of two from 16 to 1,024, and the same for a whole source.
    /// Heights that are not found on the Earth become no data.
    pub fn new(size: usize, heights: Vec<f32>) -> Result<Self, Error> {
        Self::checked(size, 0, heights)
    }

    /// From `(size + 2)²` heights, the outermost being exactly those of the neighbouring tiles.
    /// A source that can offer these saves the loading of neighbours. They are taken as they are, with no repair.
    pub fn with_border(size: usize, heights: Vec<f32>) -> Result<Self, Error> {
        Self::checked(size, 1, heights)
    }

    /// Decodes a PNG or lossless WebP file. With no `encoding`, it is found from the pixels.
    pub fn decode(
        bytes: &[u8],
        encoding: Option<Encoding>,
        limits: &Limits,
    ) -> Result<Self, Error> {
        EncodingDetector::new(encoding).decode(bytes, limits, &|| Ok(()))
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
        if !size.is_power_of_two() || !(16..=1024).contains(&size) {
            return Err(Error::malformed(
                WHAT,
                format!("its side of {size} pixels is not a power of two from 16 to 1024"),
            ));
        }
        let side = size + 2 * border;
        if heights.len() != side * side {
            return Err(Error::malformed(
                WHAT,
                format!("{} heights are not {side} × {side}", heights.len()),
            ));
        }
        for height in &mut heights {
            *height = if repair::EARTH.contains(height) { *height } else { f32::NAN };
        }
        Ok(Self { size, border, complete: !heights.iter().any(|height| height.is_nan()), heights })
    }

    /// Removes lone spikes and closes small voids. `pixel` is a pixel's width in metres.
    pub(crate) fn repair(&mut self, pixel: f32) {
        if self.border == 0 {
            let spikes = repair::remove_spikes(&mut self.heights, self.size, pixel);
            if spikes > 0 || !self.complete {
                self.complete = repair::close_small_voids(&mut self.heights, self.size);
            }
        }
    }

    pub(crate) fn row(&self, y: i64, x: i64, length: usize) -> &[f32] {
        let border = self.border as i64;
        &self.heights[((y + border) * (self.size as i64 + 2 * border) + x + border) as usize..]
            [..length]
    }
}
