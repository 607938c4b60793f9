//! The faults of real height tiles: placeholders, false borders, spikes and voids.
//!
//! A placeholder is a number that a producer wrote where it had no data. -9999 is easy to know. Zero is not, since it is
//! also the sea: it is taken for a placeholder only where no coast could have that shape, or other tiles disagree.

mod borders;
mod cut;
mod level_area;
mod placeholders;
mod voids;

pub(super) use placeholders::{
    PLACEHOLDER, is_mesh_placeholder, is_placeholder, is_zero_fill, may_be_placeholder,
};
pub(crate) use placeholders::{contradicts_sea_level, shares_placeholder};

use super::HeightRaster;
use borders::Doubtful;
use serde::{Deserialize, Serialize};
use std::ops::RangeInclusive;
use std::sync::Arc;

/// From below the Challenger Deep to above Everest, in metres.
pub(crate) const EARTH: RangeInclusive<f32> = -11_500.0..=9_000.0;

// Rises from one pixel to the next, in metres.
/// More than a beach or a bank has.
const BLUFF: f32 = 10.0;
/// More than a rock needle has on every side, or a pit.
const CLIFF: f32 = 50.0;
/// More than a coast keeps up along a whole tile.
const SEA_CLIFF: f32 = 400.0;

/// The gradient of 63°, beyond which a rise counts as a wall.
const SHEER: f32 = 2.0;

/// Another way to read a tile, which holds if the answer to a question is yes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Doubt {
    pub question: Question,
    /// `None` if the tile then has no data at all.
    pub alternative: Option<HeightRaster>,
}

/// Pixels are counted from the tile's corner.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Question {
    /// Is this pixel of the neighbour sea, or no data? Then what was taken for a false border is where the ground ends.
    NoGroundBeyond { x: i64, y: i64, if_absent: bool },
    /// Does the coarser level have no sea level in this square? Then what was taken for sea is a placeholder.
    GroundUnder { x: i64, y: i64, side: i64 },
}

/// Turns values such as -9999 into no data. `pixel` is a pixel's width in metres, or 0 if that is unknown.
pub(super) fn remove_markers(raster: &mut HeightRaster, pixel: f32) {
    if !raster.complete || placeholders::has_markers(&raster.heights) {
        let heights = Arc::make_mut(&mut raster.heights);
        placeholders::remove_markers(heights, raster.size + 2 * raster.border, pixel);
        raster.complete = !heights.iter().any(|height| height.is_nan());
    }
}

/// All the other repairs, for a raster without a border.
pub(super) fn repair(raster: &mut HeightRaster, pixel: f32) {
    voids::remove_spikes(Arc::make_mut(&mut raster.heights).as_mut_slice(), raster.size, pixel);
    let border = borders::question(&raster.heights, raster.size).map(|question| {
        let mut alternative = raster.clone();
        mend(&mut alternative, pixel, Doubtful::Keep);
        Doubt { question, alternative: Some(alternative) }
    });
    let seas = mend(raster, pixel, Doubtful::Fill);
    let sea = placeholders::widest_square(&seas, raster.size).map(|question| {
        let mut alternative = raster.clone();
        let heights = Arc::make_mut(&mut alternative.heights);
        placeholders::remove_zeros(heights, raster.size, pixel, &seas);
        alternative.complete = false;
        let has_data = alternative.heights.iter().any(|height| !height.is_nan());
        Doubt { question, alternative: has_data.then_some(alternative) }
    });
    raster.doubt = sea.or(border).map(Box::new);
}

/// Returns the pixels of zero that were kept, and yet have no gentle shore to show that they are sea.
fn mend(raster: &mut HeightRaster, pixel: f32, strips: Doubtful) -> Vec<usize> {
    let (heights, size) = (Arc::make_mut(&mut raster.heights), raster.size);
    raster.filled_border = borders::fill(heights, size, strips);
    let seas = placeholders::remove_walled_areas(heights, size, pixel);
    raster.complete =
        !heights.iter().any(|height| height.is_nan()) || voids::close_small_voids(heights, size);
    seas
}
