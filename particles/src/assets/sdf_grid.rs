//! A sampled distance field.

use glam::{UVec3, Vec3};

use crate::check::{Bounds, Check, Place};
use crate::error::{Result, require, within_limit};

pub(super) const MAX_SAMPLES: u64 = 512 * 512 * 512;

/// Signed distances sampled on a regular grid, and interpolated between the samples.
#[derive(Clone, Debug)]
pub struct SdfGrid {
    pub(crate) min: Vec3,
    pub(crate) max: Vec3,
    pub(crate) samples: UVec3,
    pub(crate) distances: Vec<f32>,
}

impl SdfGrid {
    /// The first sample lies at `min` and the last at `max`; x varies fastest, then y. There may
    /// be 512³ samples in all.
    pub fn new(min: Vec3, max: Vec3, samples: UVec3, distances: Vec<f32>) -> Result<Self> {
        check_grid(min, max, samples, "distances", distances.len())?;
        distances.check(Bounds::ANY, Place::argument("distances"))?;
        Ok(Self { min, max, samples, distances })
    }
}

/// Checks a grid's box, and that the argument `values` has an entry for each sample.
pub(super) fn check_grid(
    min: Vec3,
    max: Vec3,
    samples: UVec3,
    values: &str,
    entries: usize,
) -> Result<()> {
    min.check(Bounds::ANY, Place::argument("min"))?;
    max.check(Bounds::ANY, Place::argument("max"))?;
    require(min.cmplt(max).all(), "max", "must exceed `min` on every axis")?;
    require(samples.min_element() >= 2, "samples", "must be at least 2 on every axis")?;
    let expected: u128 = samples.to_array().map(u128::from).iter().product();
    within_limit("the grid", expected.try_into().unwrap_or(u64::MAX), MAX_SAMPLES, "samples", "")?;
    require(
        entries as u128 == expected,
        values,
        format_args!("has {entries} entries; expected {expected}"),
    )
}
