//! The canyon's section, after the rock layers of the Grand Canyon: hard ones stand as cliffs, soft ones lie as slopes.

use crate::{Error, Palette};

pub(super) const RIM_HEIGHT: f32 = 2170.0;
pub(super) const RIVER_HEIGHT: f32 = 770.0;
/// The run at the rim's edge.
pub(super) const RIM_RUN: f32 = 2600.0;

/// From the river up: the run and height at the top of each layer, and its colour as a cliff and as level ground.
const LAYERS: [(f32, f32, [u8; 3], [u8; 3]); 22] = [
    (70.0, RIVER_HEIGHT, [58, 104, 108], [58, 104, 108]), // the river
    (95.0, 778.0, [150, 132, 108], [170, 152, 120]),      // beaches
    (330.0, 1040.0, [84, 70, 72], [104, 88, 82]),         // Vishnu Schist
    (352.0, 1110.0, [132, 94, 72], [128, 106, 84]),       // Tapeats Sandstone
    (900.0, 1165.0, [142, 126, 98], [140, 134, 102]),     // the Tonto Platform
    (1180.0, 1270.0, [146, 136, 110], [150, 136, 106]),   // Bright Angel Shale
    (1290.0, 1350.0, [172, 138, 104], [166, 126, 96]),    // Muav Limestone
    (1322.0, 1520.0, [186, 102, 70], [172, 108, 78]),     // Redwall Limestone
    (1520.0, 1550.0, [164, 94, 68], [160, 106, 78]),      // its bench
    (1610.0, 1600.0, [156, 84, 62], [162, 100, 74]),      // the Supai Group, in three steps
    (1620.0, 1635.0, [194, 120, 84], [168, 104, 76]),
    (1730.0, 1685.0, [158, 82, 60], [162, 98, 72]),
    (1741.0, 1725.0, [198, 128, 92], [170, 106, 78]),
    (1850.0, 1770.0, [160, 84, 62], [164, 98, 72]),
    (1862.0, 1815.0, [190, 110, 76], [172, 104, 74]),
    (2090.0, 1835.0, [170, 92, 64], [170, 104, 74]), // the Esplanade
    (2300.0, 1915.0, [164, 76, 54], [166, 92, 66]),  // Hermit Shale
    (2320.0, 2015.0, [226, 202, 160], [196, 168, 128]), // Coconino Sandstone
    (2510.0, 2035.0, [186, 160, 124], [160, 144, 108]), // Toroweap Formation
    (2574.0, 2060.0, [178, 152, 120], [156, 142, 108]),
    (2597.0, 2168.5, [214, 194, 158], [178, 158, 122]), // Kaibab Limestone
    (RIM_RUN, RIM_HEIGHT, [204, 184, 148], [174, 150, 112]),
];

/// The height at each whole metre of run, up to the rim.
pub(super) struct Section(Vec<f32>);

impl Section {
    pub fn new() -> Self {
        let height = |run: f32| {
            let layer = LAYERS.partition_point(|layer| layer.0 < run).min(LAYERS.len() - 1);
            let (from, low) = layer
                .checked_sub(1)
                .map_or((0.0, RIVER_HEIGHT), |below| (LAYERS[below].0, LAYERS[below].1));
            let share = ((run - from) / (LAYERS[layer].0 - from)).min(1.0);
            // A slope is scree from the cliff above it, and steepens towards that.
            let hollow = if LAYERS[layer].1 - low < LAYERS[layer].0 - from { 0.45 } else { 0.0 };
            low + (LAYERS[layer].1 - low) * share * (1.0 - hollow + hollow * share)
        };
        Self((0..=RIM_RUN as usize + 1).map(|run| height(run as f32)).collect())
    }

    pub fn height(&self, run: f32) -> f32 {
        let run = run.clamp(0.0, RIM_RUN);
        let index = run as i32;
        let (low, high) = (self.0[index as usize], self.0[index as usize + 1]);
        low + (high - low) * (run - index as f32)
    }
}

pub(super) fn palette() -> Result<Palette, Error> {
    let (mut flat, mut steep, mut bottom) = (Vec::new(), Vec::new(), RIVER_HEIGHT);
    for (_, top, cliff, ground) in LAYERS {
        let blend = ((top - bottom) / 3.0).min(6.0);
        steep.extend([(bottom + blend, cliff), (top - blend, cliff)]);
        flat.push(((bottom + top) / 2.0, ground));
        bottom = top;
    }
    // Higher on the plateau there is forest.
    flat.extend([(2215.0, [160, 142, 104]), (2330.0, [116, 118, 84])]);
    Palette::new(&flat, &steep)
}
