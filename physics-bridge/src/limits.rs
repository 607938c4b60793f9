//! How much a world takes, and the checks that refuse more.

use crate::error::{Error, Result, require};

/// In one ground mesh. Its shape then takes about 1 GB.
pub(crate) const MAX_TRIANGLES: usize = 10_000_000;

/// In one ground mesh: enough for the most triangles to share none.
pub(crate) const MAX_VERTICES: usize = 3 * MAX_TRIANGLES;

/// Ground meshes in one world.
pub(crate) const MAX_MESHES: usize = 100_000;

/// In one group of them.
pub(crate) const MAX_OBSTACLES: usize = 1_000_000;
/// Balls, characters, vehicles and adopted bodies in one world.
pub(crate) const MAX_BODIES: usize = 100_000;

/// In m/s. With the lowest step rate, it bounds the work of retracing a step.
pub(crate) const MAX_SPEED: f32 = 2000.0;

pub(crate) fn count(what: &'static str, count: usize, limit: usize) -> Result<()> {
    if count > limit { Err(Error::TooMany { what, count, limit }) } else { Ok(()) }
}

pub(crate) fn speed(name: &'static str, speed: f32) -> Result<()> {
    require(speed <= MAX_SPEED, name, "at most 2000 m/s", speed)
}
