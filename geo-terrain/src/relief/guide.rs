//! What relief needs to know of the ground around each place.

use crate::lattice::{Area, Tap};
use crate::noise::smoothstep;

/// Second differences over one pixel, as a share of those over three. It is a ninth for ground that was upsampled,
/// however steep or curved, and over a fifth for measured ground, which is rough at every scale.
const ROUGHNESS: [f32; 2] = [0.15, 0.22];
/// Metres of second difference that rounding alone can give.
const ROUNDING: f32 = 0.02;
/// Pixels each way over which those are averaged.
const AVERAGING: usize = 5;

/// The gradient under which ground is a plateau, and that with which its cap rock is carried on over a shoulder.
const PLATEAU: f32 = 0.13;
const CAP_DIP: f32 = 0.035;
/// Pixels for which it is carried on.
const CAP_REACH: usize = 11;
/// The cap breaks off where the data lies this many metres below it.
const RIM_HEIGHT: f32 = 3.6;

/// Fields of an [`Area`].
pub(super) struct Guide {
    /// 1 where the data has no detail of its own at this scale, and 0 where it has.
    pub lack: Vec<f32>,
    pub gradients: Vec<f32>,
    /// The least of a pixel's and its four neighbours'.
    pub least_gradients: Vec<f32>,
    /// 1 where the ground falls east or west, and 0 where north or south.
    pub eastness: Vec<f32>,
    /// Metres under the cap of a nearby plateau, and how near that is, from 1 down to 0. Empty in a coarse guide.
    under_cap: Vec<f32>,
    nearness: Vec<f32>,
}

impl Guide {
    pub fn new(area: &Area, has_rims: bool) -> Self {
        let (heights, width) = (&area.heights, area.rect.width);
        let gradients = area.field(1, 0.0, |at, pixel| area.gradient(at, pixel).length());
        let [fine, broad] = [1, 3].map(|reach| {
            let bend = |at: usize, step: usize| {
                (heights[at + step] + heights[at - step] - 2.0 * heights[at]).abs()
            };
            area.blurred(
                &area.field(3, 0.0, |at, _| bend(at, reach) + bend(at, reach * width)),
                AVERAGING,
            )
        });
        let lack = |(fine, broad): (&f32, &f32)| {
            smoothstep(ROUGHNESS[1], ROUGHNESS[0], (fine - ROUNDING) / broad.max(ROUNDING))
        };
        let (under_cap, nearness) =
            if has_rims { caps(area, &gradients) } else { Default::default() };
        Self {
            lack: fine.iter().zip(&broad).map(lack).collect(),
            least_gradients: area.field(1, 0.0, |at, _| {
                [at - 1, at + 1, at - width, at + width]
                    .iter()
                    .fold(gradients[at], |least, &it| least.min(gradients[it]))
            }),
            eastness: area.field(1, 0.0, |at, pixel| {
                smoothstep(0.25, 0.75, area.gradient(at, pixel).normalize_or_zero().x.powi(2))
            }),
            gradients,
            under_cap,
            nearness,
        }
    }

    /// The offset that turns a rounded shoulder into a level top, a cliff and a hollow at its foot, and how much of a
    /// rim the place is on. `jut` moves the cliff by that many metres of height.
    #[inline]
    pub fn rim(&self, tap: Tap, jut: f32, cell: f32) -> (f32, f32) {
        if self.under_cap.is_empty() {
            return (0.0, 0.0);
        }
        let (under, nearness) =
            (tap.of(&self.under_cap), smoothstep(0.0, 0.3, tap.of(&self.nearness)));
        let (edge, width) = ((RIM_HEIGHT + jut).clamp(1.5, 7.0), 0.3 * cell);
        let foot = smoothstep(5.0 * RIM_HEIGHT, edge, under);
        let fallen = smoothstep(edge - width, edge + width, under);
        (
            nearness * (under * (1.0 - fallen) - 1.2 * RIM_HEIGHT * foot * fallen),
            nearness * foot * smoothstep(0.0, 0.3, under),
        )
    }
}

/// Carries each plateau on, a pixel at a time, over the ground that falls away from it.
fn caps(area: &Area, gradients: &[f32]) -> (Vec<f32>, Vec<f32>) {
    const NONE: (f32, f32) = (f32::NEG_INFINITY, 0.0);
    let heights = &area.heights;
    let mut caps = area
        .field(1, NONE, |at, _| if gradients[at] < PLATEAU { (heights[at], 1.0) } else { NONE });
    for _ in 0..CAP_REACH {
        caps = area.field(1, NONE, |at, pixel| {
            if caps[at].1 == 1.0 {
                return caps[at];
            }
            area.steps(pixel).iter().fold(caps[at], |best, &(step, metres)| {
                let (cap, nearness) = caps[at.wrapping_add(step)];
                let carried =
                    (cap - CAP_DIP * metres, nearness - metres / (pixel.y * CAP_REACH as f32));
                if carried.0 > best.0 && carried.1 > 0.0 { carried } else { best }
            })
        });
    }
    caps.iter()
        .zip(heights)
        .map(|(&(cap, nearness), height)| ((cap - height).max(0.0), nearness))
        .unzip()
}
