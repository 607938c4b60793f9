//! The canyon's section, after the rock layers of the Grand Canyon: hard ones stand as cliffs, soft ones lie as slopes.

use crate::{Error, Palette};

pub(super) const RIM_HEIGHT: f32 = 2170.0;
pub(super) const RIVER_HEIGHT: f32 = 770.0;
/// The run at the rim's edge.
pub(super) const RIM_RUN: f32 = 2600.0;

/// From the river up: the run and height at the top of each layer, and its colour as a cliff and as level ground.
const LAYERS: [(f32, f32, [u8; 3], [u8; 3]); 26] = [
    (85.0, RIVER_HEIGHT, [62, 112, 122], [62, 112, 122]), // the river
    (110.0, 778.0, [150, 132, 108], [170, 152, 120]),     // beaches
    (400.0, 1040.0, [92, 78, 76], [110, 94, 84]),         // Vishnu Schist
    (432.0, 1105.0, [132, 100, 80], [130, 108, 88]),      // Tapeats Sandstone
    (900.0, 1165.0, [142, 124, 100], [142, 130, 104]),    // the Tonto Platform
    (1160.0, 1270.0, [146, 132, 108], [150, 132, 106]),   // Bright Angel Shale
    (1270.0, 1350.0, [164, 134, 106], [160, 126, 100]),   // Muav Limestone
    (1300.0, 1445.0, [168, 110, 84], [164, 114, 88]),     // Redwall Limestone, with a ledge
    (1316.0, 1455.0, [150, 96, 74], [158, 110, 86]),
    (1340.0, 1520.0, [178, 116, 86], [164, 114, 88]),
    (1520.0, 1550.0, [154, 100, 78], [154, 112, 88]), // its bench
    (1606.0, 1600.0, [146, 90, 70], [154, 104, 82]),  // the Supai Group, in three steps
    (1620.0, 1635.0, [182, 126, 94], [160, 110, 84]),
    (1726.0, 1685.0, [148, 88, 68], [154, 102, 80]),
    (1742.0, 1725.0, [188, 136, 102], [162, 112, 86]),
    (1846.0, 1770.0, [150, 90, 70], [156, 104, 80]),
    (1864.0, 1815.0, [178, 116, 86], [164, 110, 84]),
    (2070.0, 1835.0, [160, 100, 76], [162, 114, 86]), // the Esplanade
    (2286.0, 1915.0, [152, 86, 66], [156, 98, 76]),   // Hermit Shale
    (2320.0, 2015.0, [212, 184, 146], [188, 158, 122]), // Coconino Sandstone
    (2490.0, 2035.0, [180, 152, 120], [160, 140, 108]), // Toroweap Formation
    (2562.0, 2060.0, [170, 144, 116], [158, 138, 108]),
    (2576.0, 2112.0, [196, 168, 134], [176, 152, 120]), // Kaibab Limestone, with a ledge
    (2584.0, 2119.0, [168, 142, 114], [170, 146, 116]),
    (2597.0, 2168.5, [206, 182, 148], [178, 154, 122]),
    (RIM_RUN, RIM_HEIGHT, [198, 174, 140], [172, 144, 112]),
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

    #[inline]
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
