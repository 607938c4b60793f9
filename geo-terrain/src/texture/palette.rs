//! The colours of ground that has no imagery.

use crate::Error;
use glam::Vec3A;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// Metres of height between the entries of a ramp.
const RAMP_STEP: f32 = 2.0;
/// No stop lies outside the heights of the Earth.
const HEIGHTS: std::ops::RangeInclusive<f32> = -12_000.0..=12_000.0;

/// Colours by height: one ramp for flat ground, and one for cliffs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Palette {
    pub(super) flat: Ramp,
    pub(super) steep: Ramp,
    /// How much lighter or darker the beds of a cliff are.
    pub(crate) bedding: f32,
}

impl Palette {
    /// The cliffs of dry uplands.
    pub(crate) const RED_BEDS: [(f32, [u8; 3]); 12] = [
        (-450.0, [48, 66, 86]),
        (0.0, [122, 114, 104]),
        (750.0, [98, 86, 84]),
        (1100.0, [134, 106, 86]),
        (1300.0, [150, 134, 108]),
        (1450.0, [170, 100, 72]),
        (1700.0, [178, 112, 80]),
        (1880.0, [160, 88, 64]),
        (1980.0, [208, 184, 148]),
        (2200.0, [190, 172, 142]),
        (2700.0, [128, 120, 114]),
        (5000.0, [104, 102, 106]),
    ];

    /// Each list holds heights in metres, in rising order, with their sRGB colours. Colours blend between the stops.
    pub fn new(flat: &[(f32, [u8; 3])], steep: &[(f32, [u8; 3])]) -> Result<Self, Error> {
        for stops in [flat, steep] {
            if stops.is_empty()
                || !stops.is_sorted_by_key(|stop| stop.0)
                || !stops.iter().all(|stop| HEIGHTS.contains(&stop.0))
            {
                return Err(Error::invalid(
                    "palette",
                    "each ramp needs stops in rising order, within 12,000 m of sea level",
                ));
            }
        }
        Ok(Self::of_stops(flat, steep))
    }

    /// From stops that are known to be in order.
    pub(crate) fn of_stops(flat: &[(f32, [u8; 3])], steep: &[(f32, [u8; 3])]) -> Self {
        Self { flat: Ramp::new(flat), steep: Ramp::new(steep), bedding: 0.28 }
    }
}

impl Default for Palette {
    /// Sea floor, green lowland, dry upland with banded red rock, and snow.
    fn default() -> Self {
        let flat = [
            (-4000.0, [22, 44, 78]),
            (-450.0, [52, 92, 120]),
            (-2.0, [128, 140, 128]),
            (4.0, [92, 118, 70]),
            (450.0, [104, 120, 72]),
            (900.0, [138, 128, 94]),
            (1500.0, [152, 118, 86]),
            (2100.0, [134, 124, 90]),
            (2600.0, [92, 104, 72]),
            (3300.0, [132, 126, 114]),
            (4200.0, [238, 241, 246]),
        ];
        Self::of_stops(&flat, &Self::RED_BEDS)
    }
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Ramp {
    lowest: f32,
    #[serde(with = "crate::wire::bulk")]
    colours: Arc<[Vec3A]>,
}

impl Ramp {
    fn new(stops: &[(f32, [u8; 3])]) -> Self {
        let (lowest, highest) = (stops[0].0, stops[stops.len() - 1].0);
        let colour = |height: f32| {
            let above = stops.partition_point(|stop| stop.0 <= height);
            let [(from, low), (to, high)] =
                [above - 1, above.min(stops.len() - 1)].map(|index| stops[index]);
            let [low, high] = [low, high].map(|colour| Vec3A::from(colour.map(f32::from)));
            low.lerp(high, if to > from { (height - from) / (to - from) } else { 0.0 })
        };
        let entries = ((highest - lowest) / RAMP_STEP).ceil() as usize;
        Self {
            lowest,
            colours: (0..=entries).map(|entry| colour(lowest + entry as f32 * RAMP_STEP)).collect(),
        }
    }

    #[inline]
    pub fn at(&self, height: f32) -> Vec3A {
        self.colours[(((height - self.lowest) * (1.0 / RAMP_STEP) + 0.5) as u32 as usize)
            .min(self.colours.len() - 1)]
    }
}

impl std::fmt::Debug for Ramp {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} colours from {} m", self.colours.len(), self.lowest)
    }
}
