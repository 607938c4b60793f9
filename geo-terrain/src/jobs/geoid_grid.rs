//! A geoid over one tile. The host's function cannot cross to a worker, so samples of it do.

use crate::geodesy::Geoid;
use crate::task::catch_panic;
use crate::{TileId, Tiling};
use glam::DVec2;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// Cells along a side. On the finest tiles one is 10 m wide, and no geoid bends within that.
const CELLS: usize = 32;

#[derive(Clone, Serialize, Deserialize)]
#[serde(into = "GeoidGrid", from = "GeoidGrid")]
pub(super) struct TileGeoid {
    pub height: Geoid,
    /// The longitude and latitude of the tile's north-west and south-east corners.
    corners: [DVec2; 2],
}

impl TileGeoid {
    pub fn new(height: Geoid, tile: TileId, tiling: Tiling) -> Self {
        Self { height, corners: [0.0, 1.0].map(|end| tiling.lon_lat(tile, end, end).into()) }
    }
}

/// Neighbours of one level have the same samples along their shared edge.
#[derive(Serialize, Deserialize)]
struct GeoidGrid {
    #[serde(with = "crate::wire::plain")]
    corners: [DVec2; 2],
    /// In rows from the north, evenly spaced in degrees. EGM96 needs none, since every worker has it.
    #[serde(with = "crate::wire::bulk")]
    heights: Vec<f64>,
}

impl From<TileGeoid> for GeoidGrid {
    /// A geoid that panics gives NaN, which the job reports.
    fn from(TileGeoid { height, corners }: TileGeoid) -> Self {
        let Geoid::Own(height) = height else { return Self { corners, heights: Vec::new() } };
        let at = |index: usize| {
            let share = DVec2::new((index % (CELLS + 1)) as f64, (index / (CELLS + 1)) as f64)
                / CELLS as f64;
            let place = corners[0] * (1.0 - share) + corners[1] * share;
            height(place.x, place.y)
        };
        let count = (CELLS + 1).pow(2);
        let heights = catch_panic("the geoid", || (0..count).map(at).collect());
        Self { corners, heights: heights.unwrap_or_else(|_| vec![f64::NAN; count]) }
    }
}

impl From<GeoidGrid> for TileGeoid {
    /// Bilinear between the samples.
    fn from(GeoidGrid { corners, heights }: GeoidGrid) -> Self {
        if heights.is_empty() {
            return Self { height: Geoid::Egm96, corners };
        }
        let [first, last] = corners;
        let height = move |lon, lat| {
            let at = (DVec2::new(lon, lat) - first) / (last - first) * CELLS as f64;
            let cell = at.floor().clamp(DVec2::ZERO, DVec2::splat((CELLS - 1) as f64));
            let (share, corner) = (at - cell, cell.y as usize * (CELLS + 1) + cell.x as usize);
            let across =
                |left: usize| heights[left] * (1.0 - share.x) + heights[left + 1] * share.x;
            across(corner) * (1.0 - share.y) + across(corner + CELLS + 1) * share.y
        };
        Self { height: Geoid::Own(Arc::new(height)), corners }
    }
}
