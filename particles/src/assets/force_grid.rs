//! A sampled field of forces.

use glam::{UVec3, Vec3};

use super::sdf_grid::check_grid;
use crate::check::{Bounds, Check, Place};
use crate::error::Result;

/// Accelerations in m/s², sampled on a regular grid and interpolated between the samples.
#[derive(Clone, Debug)]
pub struct ForceGrid {
    pub(crate) min: Vec3,
    pub(crate) max: Vec3,
    pub(crate) samples: UVec3,
    pub(crate) vectors: Vec<Vec3>,
}

impl ForceGrid {
    /// The first sample lies at `min` and the last at `max`; x varies fastest, then y. There may
    /// be 512³ samples in all.
    pub fn new(min: Vec3, max: Vec3, samples: UVec3, vectors: Vec<Vec3>) -> Result<Self> {
        check_grid(min, max, samples, "vectors", vectors.len())?;
        for (index, vector) in vectors.iter().enumerate() {
            vector.check(Bounds::ANY, Place::argument("vectors").index(index))?;
        }
        Ok(Self { min, max, samples, vectors })
    }
}
