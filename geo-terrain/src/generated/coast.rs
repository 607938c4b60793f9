//! Headlands with cliffs and stacks, bays with beaches, and downs behind them.

use super::{SETBACK, from_viewpoint};
use crate::noise::{NoiseGrid, smoothstep};
use glam::DVec2;

/// Wavelengths and amplitudes of the shoreline's bends, in metres.
const BENDS: [(f64, f32); 6] =
    [(5200.0, 900.0), (1700.0, 480.0), (520.0, 190.0), (170.0, 60.0), (53.0, 17.0), (17.0, 4.0)];
const DOWNS: [(f64, f32); 5] =
    [(4100.0, 190.0), (1500.0, 80.0), (520.0, 24.0), (170.0, 6.0), (50.0, 1.0)];
/// In metres: the highest cliffs, and how far inland their tops are.
const CLIFF: f32 = 112.0;
const CLIFF_WIDTH: f32 = 75.0;

pub(super) struct Coast {
    seed: u64,
}

impl Coast {
    pub fn new(seed: u64) -> Self {
        Self { seed }
    }

    pub fn heights(&self, grid: &NoiseGrid, pixel: f64) -> Vec<f32> {
        let noise = |octaves: &[(f64, f32)], seed| {
            grid.octaves(octaves, 2.0 * pixel, self.seed.wrapping_add(seed), |noise| noise)
        };
        let (broad, fine) = (noise(&BENDS[..3], 90), noise(&BENDS[3..], 95));
        let (downs, hardness) = (noise(&DOWNS, 100), noise(&[(1300.0, 1.0), (400.0, 0.3)], 110));
        let height = |(index, place): (usize, DVec2)| {
            let (right, ahead) = place.as_vec2().into();
            let away = smoothstep(60.0, 700.0, right.hypot(ahead));
            // The viewpoint is a headland in a gulf, whose arms reach forwards on both sides.
            let aside = right.hypot(50.0) - 50.0;
            let gulf =
                2600.0 * smoothstep(350.0, 2600.0, aside) - 260.0 * smoothstep(0.0, 420.0, aside);
            let inland = SETBACK as f32 + CLIFF_WIDTH - ahead
                + gulf
                + broad[index] * away
                + fine[index] * (0.25 + 0.75 * away);
            let hardness = 1.0 + (smoothstep(-0.35, 0.15, hardness[index]) - 1.0) * away;
            // A shelf and a beach, then a cliff where the rock is hard and a long slope where it is soft.
            let shore = (0.035 * inland).clamp(-60.0, 3.0);
            let cliff = smoothstep(4.0, CLIFF_WIDTH, inland).powf(1.3) * hardness
                + smoothstep(50.0, 900.0, inland) * (1.0 - hardness);
            shore
                + CLIFF * cliff
                + (downs[index] + 110.0).max(-60.0) * smoothstep(130.0, 1800.0, inland)
        };
        from_viewpoint(grid).enumerate().map(height).collect()
    }
}
