//! A guess at what covers the ground, from the place alone.

use crate::Palette;

/// What covers the ground.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Landscape {
    /// Bare ground and scrub.
    Desert,
    /// Steppe, prairie and savanna.
    Grassland,
    /// Woods and meadows.
    Forest,
    /// Rock and turf above the trees.
    Alpine,
    /// Snow, with rock where it is steep.
    Snow,
}

/// The landscapes of one place, from low to high.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Climate {
    /// Below the tree line.
    pub lowland: Landscape,
    /// Metres above sea level at which it is [`Landscape::Alpine`].
    pub tree_line: f32,
    /// And at which it is [`Landscape::Snow`].
    pub snow_line: f32,
}

/// Lines that lie above and below all land.
const ABOVE_ALL: f32 = 10_000.0;
const BELOW_ALL: f32 = -10_000.0;

/// The tree line at degrees from the equator, in the north. It is below the sea where tundra reaches the coast.
const TREE_LINES: [(f32, f32); 9] = [
    (0.0, 3900.0),
    (30.0, 3900.0),
    (37.0, 3400.0),
    (43.0, 2550.0),
    (47.0, 2150.0),
    (61.0, 950.0),
    (71.0, 100.0),
    (80.0, -900.0),
    (100.0, -2000.0),
];
const TREES_TO_SNOW: f32 = 800.0;

/// The great deserts: west, south, east and north.
const DESERTS: [[i16; 4]; 13] = [
    [-118, 24, -108, 42],
    [-108, 24, -102, 36], // the American Southwest
    [-72, -30, -66, -16],
    [-82, -16, -76, -5],
    [-71, -50, -65, -38], // the Atacama and Patagonia
    [-17, 15, 36, 33],
    [36, 12, 60, 35],
    [40, 2, 52, 12],    // the Sahara, Arabia and the Horn
    [12, -31, 23, -18], // the Namib and the Kalahari
    [52, 35, 68, 46],
    [60, 24, 74, 35],
    [76, 36, 112, 45],    // from the Caspian to the Gobi
    [114, -31, 143, -19], // Australia
];
/// The great grasslands, which reach in under the deserts.
const GRASSLANDS: [[i16; 4]; 11] = [
    [-113, 26, -96, 52],
    [-120, 41, -113, 47], // the Great Plains and the Columbia Plateau
    [-70, -52, -54, -29],
    [-58, -22, -40, -6], // the pampas and the cerrado
    [-17, 8, 40, 15],
    [29, -12, 41, 8],
    [13, -35, 33, -12], // the savannas
    [30, 44, 120, 53],
    [30, 30, 102, 41], // the steppe, and the high plateaus of Asia
    [113, -36, 149, -14],
    [-7, 33, 10, 41], // Australia; the Meseta and the Maghreb
];

impl Climate {
    /// The tree line follows latitude, and the lowland a coarse list of the Earth's dry regions. It is forest elsewhere.
    pub fn at(lon: f64, lat: f64) -> Self {
        let lon = crate::geodesy::wrap_longitude(lon);
        let is_in = |regions: &[[i16; 4]]| {
            regions.iter().map(|it| it.map(f64::from)).any(|[west, south, east, north]| {
                (west..=east).contains(&lon) && (south..=north).contains(&lat)
            })
        };
        let lowland = match (is_in(&DESERTS), is_in(&GRASSLANDS)) {
            (true, _) => Landscape::Desert,
            (false, true) => Landscape::Grassland,
            (false, false) => Landscape::Forest,
        };
        // Among its oceans, the south has the summers of places further from the equator.
        let degrees = (if lat < 0.0 { -1.27 * lat } else { lat } as f32).clamp(0.0, 99.0);
        let above = TREE_LINES.partition_point(|line| line.0 <= degrees).max(1);
        let [(from, low), (to, high)] = [TREE_LINES[above - 1], TREE_LINES[above]];
        let tree_line = low + (high - low) * (degrees - from) / (to - from);
        Self { lowland, tree_line, snow_line: tree_line + TREES_TO_SNOW }
    }

    /// One landscape at every height.
    pub fn only(landscape: Landscape) -> Self {
        match landscape {
            Landscape::Snow => Self {
                lowland: Landscape::Forest,
                tree_line: BELOW_ALL,
                snow_line: BELOW_ALL + TREES_TO_SNOW,
            },
            Landscape::Alpine => {
                Self { lowland: Landscape::Forest, tree_line: BELOW_ALL, snow_line: ABOVE_ALL }
            }
            lowland => Self { lowland, tree_line: ABOVE_ALL, snow_line: ABOVE_ALL + TREES_TO_SNOW },
        }
    }

    /// The landscape at a height in metres.
    pub fn landscape(&self, height: f32) -> Landscape {
        match height {
            _ if height >= self.snow_line => Landscape::Snow,
            _ if height >= self.tree_line => Landscape::Alpine,
            _ => self.lowland,
        }
    }

    /// Colours for its ground, for [`SceneSettings::palette`](crate::SceneSettings::palette).
    pub fn palette(&self) -> Palette {
        const SEA_FLOOR: [u8; 3] = [182, 154, 134];
        const SCREE: [u8; 3] = [128, 124, 116];
        const GRANITE: [u8; 3] = [108, 108, 110];
        let line = |height: f32| {
            if height.is_nan() { 0.0 } else { height.clamp(BELOW_ALL, ABOVE_ALL + TREES_TO_SNOW) }
        };
        let (trees, snow) = (line(self.tree_line), line(self.snow_line));
        // Sand lies only about sea level: what is lower is a polder, or too deep to see.
        let coast = |land| vec![(-5.0, land), (-3.0, SEA_FLOOR), (1.0, SEA_FLOOR), (3.0, land)];
        let (mut flat, mut steep) = match self.lowland {
            Landscape::Desert => (
                vec![
                    (0.0, [186, 168, 138]),
                    (900.0, [160, 136, 104]),
                    (1500.0, [152, 118, 86]),
                    (2100.0, [150, 128, 96]),
                    (2600.0, [120, 116, 82]),
                ],
                Palette::RED_BEDS.to_vec(),
            ),
            Landscape::Grassland => (coast([128, 134, 78]), vec![(0.0, [146, 130, 110])]),
            _ => (coast([94, 114, 62]), vec![(0.0, [112, 108, 102])]),
        };
        // Each colour lasts until the next line.
        let change = |ramp: &mut Vec<(f32, [u8; 3])>, height: f32, colour| {
            let below = ramp[ramp.partition_point(|stop| stop.0 < height - 120.0).max(1) - 1].1;
            ramp.retain(|stop| stop.0 < height - 120.0);
            ramp.extend([(height - 120.0, below), (height + 60.0, colour)]);
        };
        change(
            &mut flat,
            trees,
            if self.lowland == Landscape::Desert { SCREE } else { [118, 128, 80] },
        );
        change(&mut flat, (snow - 300.0).max(trees), SCREE);
        change(&mut flat, snow.max(trees), [236, 240, 246]);
        change(&mut steep, trees, GRANITE);
        let mut palette = Palette::of_stops(&flat, &steep);
        if self.lowland != Landscape::Desert {
            palette.bedding = 0.04;
        }
        palette
    }
}
