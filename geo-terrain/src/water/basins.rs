//! Land below sea level. Heights alone cannot tell it from the sea's floor, so the larger basins are listed.

use crate::{TileId, Tiling};

pub(super) struct Basin {
    /// West, south, east and north.
    bounds: [f32; 4],
    /// In metres. Where the box takes in some sea, what lies deeper than this is water.
    lowest: f32,
    /// Whether a level floor is a lake, and not a salt flat.
    has_lakes: bool,
}

const fn dry(bounds: [f32; 4]) -> Basin {
    Basin { bounds, lowest: f32::NEG_INFINITY, has_lakes: false }
}

const fn down_to(lowest: f32, bounds: [f32; 4]) -> Basin {
    Basin { bounds, lowest, has_lakes: true }
}

const BASINS: [Basin; 23] = [
    dry([-117.6, 35.5, -116.2, 37.2]),            // Death Valley
    down_to(-90.0, [-116.5, 32.1, -114.9, 33.9]), // the Salton Sink and Laguna Salada
    down_to(-9.0, [-121.85, 37.7, -121.2, 38.5]), // the Sacramento's delta
    down_to(-4.0, [-90.3, 29.85, -89.9, 30.03]),  // New Orleans
    down_to(-50.0, [-72.0, 18.3, -71.3, 18.65]),  // Lake Enriquillo
    dry([-68.9, -49.8, -68.0, -49.3]),            // Laguna del Carbón
    down_to(-7.0, [4.3, 51.75, 6.2, 52.1]),       // the polders of Holland
    down_to(-7.0, [4.6, 52.1, 6.2, 52.55]),
    down_to(-6.0, [4.7, 52.55, 5.1, 52.9]),
    down_to(-6.0, [5.55, 52.55, 7.0, 53.25]),
    down_to(-4.0, [-0.4, 52.2, 0.6, 52.75]),     // the Fens
    down_to(-4.0, [11.7, 44.5, 12.25, 45.3]),    // the Po's delta
    dry([5.5, 33.5, 9.5, 34.8]),                 // the chotts
    dry([24.0, 28.5, 29.3, 30.6]),               // Qattara and Siwa
    down_to(-55.0, [30.0, 28.9, 31.2, 30.6]),    // the Faiyum and Wadi El Natrun
    down_to(-800.0, [35.1, 30.4, 35.8, 33.1]),   // the Jordan's rift
    dry([39.8, 13.0, 41.0, 14.6]),               // the Danakil
    down_to(-200.0, [42.2, 11.55, 42.49, 11.8]), // Lake Assal
    down_to(-28.0, [44.5, 36.3, 55.5, 50.5]),    // around the Caspian
    dry([51.55, 43.2, 52.1, 43.7]),              // Karagiye
    down_to(-140.0, [55.5, 39.5, 60.0, 44.0]),   // Sarygamysh and Akjagaýa
    dry([88.0, 42.2, 90.5, 43.1]),               // Turpan
    dry([136.0, -30.0, 140.0, -27.3]),           // Kati Thanda
];

/// Those that may reach a tile or its margin.
pub(super) fn near(tile: TileId, tiling: Tiling) -> Vec<&'static Basin> {
    let [(west, north), (east, south)] = [-1.0, 2.0].map(|at| tiling.lon_lat(tile, at, at));
    let reaches = |basin: &&Basin| {
        let [left, bottom, right, top] = basin.bounds.map(f64::from);
        left <= east && right >= west && bottom <= north && top >= south
    };
    BASINS.iter().filter(reaches).collect()
}

impl Basin {
    /// Whether ground this far above sea level is land here.
    pub fn has_land(&self, lon: f64, lat: f64, height: f32) -> bool {
        let [west, south, east, north] = self.bounds.map(f64::from);
        (west..=east).contains(&lon) && (south..=north).contains(&lat) && height >= self.lowest
    }

    pub fn has_no_lakes(&self, lon: f64, lat: f64, height: f32) -> bool {
        !self.has_lakes && self.has_land(lon, lat, height)
    }
}
