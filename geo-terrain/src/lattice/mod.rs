//! One height for every pixel of every level, whatever tiles exist.
//!
//! A *lattice* is a worldwide grid of pixels, `2^bits` across a root tile. A pixel's height comes from the finest
//! tile that has data for it, and depends on nothing else. So two meshes that sample the same pixels agree
//! exactly, even where one stands on a real tile and its neighbour on an ancestor.

mod box_tree;
mod doubt;
mod patch;
mod samples;
mod surroundings;
mod tin;
mod window;

pub(crate) use doubt::resolve;
pub(crate) use patch::Patch;
pub(crate) use samples::Samples;
pub(crate) use surroundings::{Area, Surroundings, Tap};
pub(crate) use tin::Tin;
pub(crate) use window::{Gathered, Rect, Window};

use crate::HeightRaster;
use crate::stream::Stored;
use serde::{Deserialize, Serialize};

/// A terrain tile, ready to be sampled.
#[derive(Serialize, Deserialize)]
pub(crate) enum Heights {
    Raster(HeightRaster),
    Tin(Tin),
}

impl Heights {
    /// Whether it has data everywhere.
    fn is_complete(&self) -> bool {
        match self {
            Self::Raster(raster) => raster.complete,
            Self::Tin(tin) => tin.complete,
        }
    }
}

impl Stored for Heights {
    fn bytes(&self) -> usize {
        match self {
            Self::Raster(raster) => raster.bytes(),
            Self::Tin(tin) => tin.bytes(),
        }
    }

    fn size(&self) -> usize {
        match self {
            Self::Raster(raster) => raster.size,
            Self::Tin(_) => 256,
        }
    }
}
