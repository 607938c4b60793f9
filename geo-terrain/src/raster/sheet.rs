//! One raster: how its pixels are stored, and where they lie.

use super::block::{Band, Cell, Meaning};
use super::crs::Crs;
use super::file::File;
use super::samples::Coding;
use crate::{Datum, Error, Tiling};
use glam::{DAffine2, DVec2, UVec2};
use std::ops::Range;
use std::sync::Arc;

/// The most pixels along a side.
const LONGEST_SIDE: u32 = 1 << 24;
/// The most pixels in a block, which for some formats is the whole file.
const LARGEST_BLOCK: u64 = 1 << 27;
/// Web Mercator ends here.
const LAST_LATITUDE: f64 = 85.051;

/// Where a plane's blocks lie in the file.
#[derive(Clone)]
pub(super) enum Blocks {
    Listed(Vec<Range<u64>>),
    /// Rows that are not compressed are each a block, however the file groups them.
    Rows {
        strips: Vec<u64>,
        rows_in_strip: u32,
        row_bytes: u64,
    },
}

impl Blocks {
    /// Empty if the block has no data.
    pub fn range(&self, index: usize) -> Range<u64> {
        match *self {
            Self::Listed(ref ranges) => ranges[index].clone(),
            Self::Rows { ref strips, rows_in_strip, row_bytes } => {
                let (strip, row) = (
                    strips[index / rows_in_strip as usize],
                    index as u64 % u64::from(rows_in_strip),
                );
                if strip == u64::MAX {
                    0..0
                } else {
                    strip + row * row_bytes..strip + (row + 1) * row_bytes
                }
            }
        }
    }
}

/// Bands that are stored together.
#[derive(Clone)]
pub(super) struct Plane {
    pub coding: Coding,
    pub blocks: Blocks,
}

/// The whole raster, or an overview of it.
#[derive(Clone)]
pub(super) struct Level {
    pub file: File,
    pub size: UVec2,
    pub block: UVec2,
    pub planes: Vec<Plane>,
    /// One, or red, green and blue.
    pub bands: Vec<Band>,
    /// Where this is 0, there is no data.
    pub mask: Option<Band>,
}

impl Level {
    /// For a file that is nothing but its rows.
    pub fn of_rows(file: File, size: UVec2, coding: Coding) -> Self {
        let blocks = Blocks::Rows {
            strips: vec![0],
            rows_in_strip: size.y,
            row_bytes: coding.row_bytes(size.x),
        };
        Self::of_one_plane(file, size, size.with_y(1), Plane { coding, blocks })
    }

    /// For a file that is decoded whole.
    pub fn of_whole_file(file: File, length: u64, size: UVec2, coding: Coding) -> Self {
        let blocks = Blocks::Listed(std::iter::once(0..length).collect());
        Self::of_one_plane(file, size, size, Plane { coding, blocks })
    }

    /// The bands are grey or red, green and blue, and perhaps alpha.
    fn of_one_plane(file: File, size: UVec2, block: UVec2, plane: Plane) -> Self {
        let (band, count) = (|index| Band { plane: 0, index }, plane.coding.bands);
        let bands = (0..if count < 3 { 1 } else { 3 }).map(band).collect();
        Self {
            file,
            size,
            block,
            planes: vec![plane],
            bands,
            mask: count.is_multiple_of(2).then(|| band(count - 1)),
        }
    }

    pub fn check(&self) -> Result<(), Error> {
        let shown = &self.file.shown;
        if self.size.min(self.block).min_element() == 0 {
            return Err(Error::malformed(shown, "it has no pixels"));
        }
        if self.size.max(self.block).max_element() > LONGEST_SIDE {
            return Err(Error::too_large(shown, LONGEST_SIDE as usize, "pixels a side"));
        }
        let bytes = |plane: &Plane| {
            plane.coding.row_bytes(self.block.x).saturating_mul(self.block.y.into())
        };
        if u64::from(self.block.x) * u64::from(self.block.y) > LARGEST_BLOCK
            || self.planes.iter().any(|it| bytes(it) > 4 * LARGEST_BLOCK)
        {
            return Err(Error::too_large(
                shown,
                LARGEST_BLOCK as usize,
                "pixels in one piece; save it as a tiled GeoTIFF",
            ));
        }
        Ok(())
    }

    /// Across and down.
    pub fn block_count(&self) -> UVec2 {
        (self.size + self.block - 1) / self.block
    }
}

/// What a file, or a note beside it, says about a raster.
#[derive(Default)]
pub(super) struct Facts {
    pub crs: Option<super::crs::Definition>,
    /// From columns and rows, counted from the first pixel's outer corner.
    pub crs_from_pixel: Option<DAffine2>,
    pub no_data: Option<f64>,
    pub scale: Option<f64>,
    pub offset: Option<f64>,
    /// Of heights, in metres.
    pub unit: Option<f64>,
    pub datum: Option<Datum>,
}

impl Facts {
    pub fn or(self, other: Self) -> Self {
        Self {
            crs: self.crs.or(other.crs),
            crs_from_pixel: self.crs_from_pixel.or(other.crs_from_pixel),
            no_data: self.no_data.or(other.no_data),
            scale: self.scale.or(other.scale),
            offset: self.offset.or(other.offset),
            unit: self.unit.or(other.unit),
            datum: self.datum.or(other.datum),
        }
    }

    pub fn is_placed(&self) -> bool {
        self.crs.is_some() && self.crs_from_pixel.is_some()
    }
}

/// A file as its format tells it.
pub(super) struct Raster {
    /// The finest first.
    pub levels: Vec<Level>,
    pub palette: Option<Vec<Cell>>,
    pub facts: Facts,
}

impl Raster {
    pub fn new(level: Level, facts: Facts) -> Self {
        Self { levels: vec![level], palette: None, facts }
    }

    pub fn coding(&self) -> &Coding {
        &self.levels[0].planes[0].coding
    }
}

/// A raster in its place on Earth.
pub(super) struct Sheet {
    pub levels: Vec<Level>,
    pub meaning: Meaning,
    pub datum: Datum,
    pub crs: Arc<Crs>,
    pub crs_from_pixel: DAffine2,
    /// West, south, east and north. West is less than east, and either may lie beyond ±180°.
    pub bounds: [f64; 4],
    /// The shorter and the longer side of a pixel, in Web Mercator's map coordinates.
    pub pixel: [f64; 2],
}

impl Sheet {
    /// `None` if it does not lie on the map.
    pub fn new(
        levels: Vec<Level>,
        meaning: Meaning,
        datum: Datum,
        crs: Arc<Crs>,
        crs_from_pixel: DAffine2,
    ) -> Option<Self> {
        const STEPS: u32 = 8;
        let size = levels[0].size.as_dvec2();
        let place = |pixel: DVec2| crs.unproject(crs_from_pixel.transform_point2(pixel));
        let middle = place(size / 2.0);
        let beside = |place: DVec2, other: DVec2| match crs.is_geographic {
            true => place,
            false => place - DVec2::X * ((place.x - other.x) / 360.0).round() * 360.0,
        };
        let (mut low, mut high, mut pixels) = (DVec2::INFINITY, DVec2::NEG_INFINITY, Vec::new());
        for share in (0..=STEPS)
            .flat_map(|y| (0..=STEPS).map(move |x| UVec2::new(x, y).as_dvec2() / f64::from(STEPS)))
        {
            let here = beside(place(share * size), middle);
            if !here.is_finite() {
                continue;
            }
            (low, high) = (low.min(here), high.max(here));
            let on_map = |place: DVec2| DVec2::new(place.x / 360.0, Tiling::WebMercator.y(place.y));
            let side =
                |axis| on_map(beside(place(share * size + axis), here)).distance(on_map(here));
            let [across, down] = [DVec2::X, DVec2::Y].map(side);
            if here.y.abs() < LAST_LATITUDE
                && across > 0.0
                && down > 0.0
                && (across + down).is_finite()
            {
                pixels.push([across.min(down), across.max(down)]);
            }
        }
        pixels.sort_by(|a, b| a[1].total_cmp(&b[1]));
        let pixel = *pixels.get(pixels.len() / 2)?;
        // One that holds a pole has every longitude, and its edge is not its furthest point.
        if !crs.is_geographic && high.x - low.x > 270.0 {
            (low.x, high.x) = (-180.0, 180.0);
            if middle.y > 60.0 {
                high.y = 90.0
            } else if middle.y < -60.0 {
                low.y = -90.0
            }
        }
        let is_on_earth = low.x >= -540.0 && high.x <= 540.0 && high.x - low.x < 400.0;
        is_on_earth.then(|| Self {
            levels,
            meaning,
            datum,
            crs,
            crs_from_pixel,
            bounds: [low.x, low.y, high.x, high.y],
            pixel,
        })
    }

    pub fn shown(&self) -> &str {
        &self.levels[0].file.shown
    }

    pub fn middle(&self) -> DVec2 {
        let [west, south, east, north] = self.bounds;
        DVec2::new(west + east, south + north) / 2.0
    }
}
