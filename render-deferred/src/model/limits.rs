//! The loader's limits of size, which the README states.
//!
//! A small file can ask for any amount of memory: by accessors without data, by many views of the
//! same data, by instances, and by images that compress well. What it decodes to is therefore added
//! up beforehand, and held to a fixed allowance plus a multiple of the bytes that it brought.

use std::cell::Cell;

use super::{Loaded, ModelError};

/// Of a model and the files that it names, together.
pub(super) const MAX_FILE_BYTES: u64 = 2 << 30;
/// Of any array in the JSON.
pub(super) const MAX_LIST_ITEMS: usize = 1 << 21;
/// Primitives, times the nodes and instances that show them.
const MAX_DRAWS: u64 = 1 << 22;
const MAX_IMAGE_TEXELS: u64 = 16_384 * 16_384;

/// Four-byte numbers. Quantised data that shares nothing decodes to about one for each byte.
const FREE_NUMBERS: u64 = 8_000_000;
const NUMBERS_A_BYTE: u64 = 8;
/// Two dozen blank 4K maps. A photograph has 2 to 20 texels for each byte.
const FREE_TEXELS: u64 = 400_000_000;
const TEXELS_A_BYTE: u64 = 32;

/// Of compressed meshes and buffer views. Quantised data packs to about a fifth.
#[cfg(any(feature = "draco", feature = "meshopt"))]
const FREE_INFLATED_BYTES: u64 = 32_000_000;
#[cfg(any(feature = "draco", feature = "meshopt"))]
const INFLATED_BYTES_A_BYTE: u64 = 64;

/// What one model has asked for so far.
#[derive(Default)]
pub(super) struct Budget {
    bytes: Cell<u64>,
    numbers: Cell<u64>,
    draws: Cell<u64>,
    texels: Cell<u64>,
    #[cfg(any(feature = "draco", feature = "meshopt"))]
    inflated: Cell<u64>,
}

impl Budget {
    /// Refuses a file of this length, if it is too much on top of those already read.
    pub fn admit_file(&self, length: u64) -> Loaded<()> {
        let total = self.bytes.get().saturating_add(length);
        check("the size in bytes of the model's files", total, MAX_FILE_BYTES)
    }

    pub fn add_file(&self, length: usize) -> Loaded<()> {
        self.admit_file(length as u64)?;
        add(&self.bytes, length as u64);
        Ok(())
    }

    pub fn add_numbers(&self, count: u64) -> Loaded<()> {
        let limit = FREE_NUMBERS + NUMBERS_A_BYTE * self.bytes.get();
        let what = "for a file of this size, the count of numbers in its meshes and animations";
        check(what, add(&self.numbers, count), limit)
    }

    /// Returns how many more bytes may be decompressed.
    #[cfg(any(feature = "draco", feature = "meshopt"))]
    pub fn add_inflated(&self, bytes: u64) -> Loaded<u64> {
        let (total, limit) = (
            add(&self.inflated, bytes),
            FREE_INFLATED_BYTES + INFLATED_BYTES_A_BYTE * self.bytes.get(),
        );
        check("for a file of this size, the count of bytes that it decompresses to", total, limit)
            .map(|()| limit - total)
    }

    pub fn add_draws(&self, count: u64) -> Loaded<()> {
        check("the number of draws", add(&self.draws, count), MAX_DRAWS)
    }

    pub fn add_image(&self, part: &str, [width, height]: [u32; 2]) -> Loaded<()> {
        let texels = u64::from(width) * u64::from(height);
        add(&self.texels, texels);
        check(
            &format!("the number of texels in {part}, {width}x{height},"),
            texels,
            MAX_IMAGE_TEXELS,
        )
    }

    /// To be called once every image has been read, since each raises the limit.
    pub fn admit_images(&self) -> Loaded<()> {
        let limit = FREE_TEXELS + TEXELS_A_BYTE * self.bytes.get();
        check(
            "for a file of this size, the number of texels in all images",
            self.texels.get(),
            limit,
        )
    }
}

fn add(total: &Cell<u64>, more: u64) -> u64 {
    total.update(|total| total.saturating_add(more));
    total.get()
}

fn check(what: &str, size: u64, limit: u64) -> Loaded<()> {
    if size <= limit {
        Ok(())
    } else {
        Err(ModelError::TooLarge { what: what.into(), size, limit })
    }
}
