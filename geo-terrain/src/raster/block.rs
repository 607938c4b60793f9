//! The job that decodes a sheet's blocks, which are its tiles or strips, into heights or colours.

use super::codec::Wanted;
use super::samples::Coding;
use crate::decode::EARTH;
use crate::jobs::Compute;
use crate::wire::Bulk;
use crate::{Error, TileId};
use glam::UVec2;
use serde::{Deserialize, Serialize};

/// A height's bits, or red, green, blue and alpha from the lowest byte up.
pub(super) type Cell = u32;

/// Numbers that producers write for no data, and often do not declare. Others lie beyond any height on Earth.
const SENTINELS: [f32; 12] = [
    -32768.0, -32767.0, -10000.0, -9999.9, -9999.0, -9998.0, -8888.0, -999.9, -999.0, -99.0,
    32767.0, 65535.0,
];
/// A sentinel is a true sample if its block has another number this close to it, as on a sea floor.
const SENTINEL_GAP: f32 = 40.0;

/// What a sheet's numbers stand for.
#[derive(Clone, Serialize, Deserialize)]
pub(super) enum Meaning {
    /// Metres are `number · scale + offset`.
    Heights {
        scale: f64,
        offset: f64,
        no_data: Option<f32>,
        has_sentinels: bool,
    },
    /// Grey, or red, green and blue. `white` is the number of full brightness.
    Colours {
        white: f32,
        no_data: Option<f32>,
    },
    Palette {
        colours: Vec<Cell>,
        no_data: Option<f32>,
    },
    /// The first band as it is.
    Numbers,
}

impl Meaning {
    pub fn is_colour(&self) -> bool {
        matches!(self, Self::Colours { .. } | Self::Palette { .. })
    }

    /// The cell for no data.
    pub fn void(&self) -> Cell {
        if self.is_colour() { 0 } else { f32::NAN.to_bits() }
    }

    fn cells(&self, bands: Vec<Vec<f32>>) -> Vec<Cell> {
        let mut bands = bands.into_iter();
        let mut first = bands.next().unwrap_or_default();
        match *self {
            Self::Numbers => {}
            Self::Heights { scale, offset, no_data, has_sentinels } => {
                if has_sentinels {
                    remove_sentinels(&mut first);
                }
                let no_data = no_data.unwrap_or(f32::NAN);
                let (low, high, is_scaled) =
                    (*EARTH.start(), *EARTH.end(), (scale, offset) != (1.0, 0.0));
                for number in &mut first {
                    let height = if is_scaled {
                        (f64::from(*number) * scale + offset) as f32
                    } else {
                        *number
                    };
                    *number = if (*number != no_data) & (low <= height) & (height <= high) {
                        height
                    } else {
                        f32::NAN
                    };
                }
            }
            Self::Palette { ref colours, no_data } => {
                let colour = |&index: &f32| {
                    colours.get(index as usize).filter(|_| Some(index) != no_data).copied()
                };
                return first.iter().map(|index| colour(index).unwrap_or(0)).collect();
            }
            Self::Colours { white, no_data } => {
                let (green, blue, gain) = (bands.next(), bands.next(), 255.0 / white);
                let pixels = first
                    .iter()
                    .zip(green.as_ref().unwrap_or(&first))
                    .zip(blue.as_ref().unwrap_or(&first));
                let cell = |((&red, &green), &blue): ((&f32, &f32), &f32)| {
                    let is_void = red.is_nan()
                        || no_data.is_some_and(|no_data| [red, green, blue] == [no_data; 3]);
                    let [red, green, blue] =
                        [red, green, blue].map(|number| (number * gain + 0.5) as u8);
                    if is_void { 0 } else { Cell::from_le_bytes([red, green, blue, 255]) }
                };
                return pixels.map(cell).collect();
            }
        }
        first.into_iter().map(f32::to_bits).collect()
    }
}

fn remove_sentinels(numbers: &mut [f32]) {
    let is_suspect = |number: f32| (number <= -99.0) | (number == 32767.0) | (number == 65535.0);
    if !numbers.iter().fold(false, |any, &number| any | is_suspect(number)) {
        return;
    }
    for sentinel in SENTINELS {
        let is_near =
            |number: &f32| (number - sentinel).abs() < SENTINEL_GAP && !SENTINELS.contains(number);
        if numbers.contains(&sentinel) && !numbers.iter().any(is_near) {
            numbers
                .iter_mut()
                .filter(|number| **number == sentinel)
                .for_each(|number| *number = f32::NAN);
        }
    }
}

/// One sample of each pixel.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Band {
    pub plane: usize,
    /// Among those of its plane.
    pub index: u16,
}

/// The pixels of a block whose column and row in the sheet are multiples of `step`.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Selection {
    /// The block's corner in the sheet.
    #[serde(with = "crate::wire::plain")]
    pub corner: UVec2,
    #[serde(with = "crate::wire::plain")]
    pub step: UVec2,
    /// The first pixel in the sheet, divided by `step`.
    #[serde(with = "crate::wire::plain")]
    pub first: UVec2,
    /// Neither is 0.
    #[serde(with = "crate::wire::plain")]
    pub count: UVec2,
}

impl Selection {
    /// For the block from `corner` up to `end`.
    pub fn new(corner: UVec2, end: UVec2, step: UVec2) -> Self {
        let first = (corner + step - 1) / step;
        Self { corner, step, first, count: (end + step - 1) / step - first }
    }

    /// The first pixel in the block.
    fn start(&self) -> UVec2 {
        self.first * self.step - self.corner
    }

    /// How many of the block's rows have to be decoded.
    pub fn rows(&self) -> u32 {
        self.start().y + (self.count.y - 1) * self.step.y + 1
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct Encoded {
    pub selection: Selection,
    /// Where each plane lies in the job's bytes. A sparse file has none for a block without data.
    pub planes: Vec<std::ops::Range<usize>>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct BlockJob {
    pub(super) meaning: Meaning,
    pub(super) planes: Vec<Coding>,
    /// One or three.
    pub(super) bands: Vec<Band>,
    /// Where this is 0, there is no data.
    pub(super) mask: Option<Band>,
    /// Of every block, with any padding.
    #[serde(with = "crate::wire::plain")]
    pub(super) size: UVec2,
    pub(super) blocks: Vec<Encoded>,
    #[serde(with = "crate::wire::bulk")]
    pub(super) bytes: Vec<u8>,
}

impl BlockJob {
    fn decode(
        &self,
        Encoded { selection, planes }: &Encoded,
        scratch: &mut Vec<u8>,
    ) -> Result<Vec<Cell>, String> {
        let (columns, count) =
            (selection.count.x as usize, selection.count.element_product() as usize);
        if planes.iter().any(|plane| plane.is_empty()) {
            return Ok(vec![self.meaning.void(); count]);
        }
        let bands: Vec<_> = self.bands.iter().chain(&self.mask).collect();
        let mut numbers = vec![Vec::new(); bands.len()];
        for (plane, (coding, range)) in self.planes.iter().zip(planes).enumerate() {
            let row_bytes = coding.row_bytes(self.size.x) as usize;
            let [width, height] = self.size.to_array().map(|side| side as usize);
            let wanted = Wanted {
                width,
                height,
                row_bytes,
                bands: coding.bands.into(),
                rows: selection.rows() as usize,
            };
            let decoded = coding.codec.decode(&self.bytes[range.clone()], wanted)?;
            let (start, step) = (selection.start(), selection.step);
            let rows = decoded
                .chunks_exact(row_bytes)
                .take(wanted.rows)
                .skip(start.y as usize)
                .step_by(step.y as usize);
            for (nth, row) in rows.enumerate() {
                let row = coding.restore(row, scratch);
                for (band, numbers) in
                    bands.iter().zip(&mut numbers).filter(|(band, _)| band.plane == plane)
                {
                    numbers.resize(count, 0.0);
                    coding.read(
                        row,
                        band.index,
                        start.x as usize,
                        step.x as usize,
                        &mut numbers[nth * columns..][..columns],
                    );
                }
            }
        }
        let mask = self.mask.and_then(|_| numbers.pop()).unwrap_or_default();
        let mut cells = self.meaning.cells(numbers);
        cells
            .iter_mut()
            .zip(mask)
            .filter(|(_, mask)| *mask == 0.0)
            .for_each(|(cell, _)| *cell = self.meaning.void());
        Ok(cells)
    }
}

impl Compute for BlockJob {
    /// The selected cells of each block, in rows.
    type Output = Vec<Bulk<Cell>>;
    const VERB: &str = "decoding";

    fn tile(&self) -> Option<TileId> {
        None
    }

    fn run(&self) -> Result<Self::Output, Error> {
        let mut scratch = Vec::new();
        let decode = |block: &Encoded| {
            self.decode(block, &mut scratch).map(Bulk).map_err(|cause| {
                match block.selection.corner {
                    UVec2::ZERO => Error::malformed("", cause),
                    UVec2 { x, y } => {
                        Error::malformed("", format!("at column {x} and row {y}: {cause}"))
                    }
                }
            })
        };
        self.blocks.iter().map(decode).collect()
    }
}
