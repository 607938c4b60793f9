//! What relief needs to know of the ground around each place.

use crate::lattice::{Area, Tap};
use crate::noise::smoothstep;

/// Second differences over one pixel, as a share of those over three. It is a ninth for ground that was upsampled,
/// however steep or curved, and over a fifth for measured ground, which is rough at every scale.
const ROUGHNESS: [f32; 2] = [0.17, 0.24];
/// Metres of second difference that rounding alone can give.
const ROUNDING: f32 = 0.04;
/// Pixels each way over which those are averaged.
const AVERAGING: usize = 5;

/// The gradient under which ground is a plateau, and that with which its cap rock is carried on over a shoulder.
const PLATEAU: f32 = 0.25;
const CAP_DIP: f32 = 0.02;
/// Pixels for which it is carried on, and over which it is then smoothed.
const CAP_REACH: usize = 9;
const CAP_SMOOTHING: usize = 2;
/// A shoulder has a rim only if the ground within that reach gets this steep.
const DROP: [f32; 2] = [0.38, 0.5];
/// The cap breaks off where the data lies about this many metres below it.
const RIM_HEIGHT: f32 = 6.5;
/// Its top is level, in slabs of this thickness.
const SLAB: f32 = 1.6;

/// Fields of an [`Area`].
pub(super) struct Guide {
    /// 1 where the data has no detail of its own at this scale, and 0 where it has.
    pub lack: Vec<f32>,
    pub gradients: Vec<f32>,
    /// The least of a pixel's and its four neighbours'.
    pub least_gradients: Vec<f32>,
    /// 1 where the ground falls east or west, and 0 where north or south.
    pub eastness: Vec<f32>,
    /// Metres under the cap of a nearby plateau, and how much that counts, from 0 to 1. Empty in a coarse guide.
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
            // `max` makes it 0 near a void, and the blur lets relief fade out towards that.
            lack: area.blurred(
                &fine.iter().zip(&broad).map(|pair| lack(pair).max(0.0)).collect::<Vec<_>>(),
                3,
            ),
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

    /// Metres that ground may rise before it stands over a nearby plateau.
    #[inline]
    pub fn headroom(&self, tap: Tap) -> f32 {
        if self.under_cap.is_empty() { f32::INFINITY } else { tap.of(&self.under_cap) + 0.4 * SLAB }
    }

    /// The offset that turns a rounded shoulder into a level top, and how much it counts: beyond the top's edge, not at all.
    /// `height` is the data's, and `jut` moves the edge by that many metres of height.
    #[inline]
    pub fn rim(&self, tap: Tap, height: f32, jut: f32, cell: f32) -> (f32, f32) {
        if self.under_cap.is_empty() {
            return (0.0, 0.0);
        }
        let (under, nearness) = (tap.of(&self.under_cap), tap.of(&self.nearness));
        let (edge, width) = ((RIM_HEIGHT + jut).clamp(3.5, 10.0), 0.3 * cell);

        let level = (height + under) / SLAB;
        let to_slab =
            (smoothstep(0.4, 0.6, level - level.floor()) - (level - level.floor())) * SLAB;
        let top = under + to_slab * smoothstep(0.0, 0.3, under);
        (
            top,
            nearness * smoothstep(edge + width, edge - width, under) * smoothstep(0.0, 0.1, under),
        )
    }
}

/// Carries the nearest plateau on, a pixel at a time, over the ground that falls away from it.
fn caps(area: &Area, gradients: &[f32]) -> (Vec<f32>, Vec<f32>) {
    #[derive(Clone, Copy, Default)]
    struct Cap {
        height: f32,
        /// From 1 on the plateau to 0 at the end of its reach.
        nearness: f32,
        steepest: f32,
    }
    let heights = &area.heights;
    let mut caps = area.field(0, Cap::default(), |at, _| {
        // What no cap reaches counts as far below one.
        let (height, nearness) = if gradients[at] < PLATEAU {
            (heights[at], 1.0)
        } else {
            (heights[at] + 4.0 * RIM_HEIGHT, 0.0)
        };
        Cap { height, nearness, steepest: gradients[at] }
    });
    for _ in 0..CAP_REACH {
        caps = area.field(1, Cap::default(), |at, pixel| {
            area.steps(pixel).iter().fold(caps[at], |best, &(step, metres)| {
                let other = caps[at.wrapping_add(step)];
                let (nearness, steepest) = (
                    other.nearness - metres / (pixel.y * CAP_REACH as f32),
                    best.steepest.max(other.steepest),
                );
                if nearness > best.nearness {
                    Cap { height: other.height - CAP_DIP * metres, nearness, steepest }
                } else {
                    Cap { steepest, ..best }
                }
            })
        });
    }
    let smoothed = |value: fn(&Cap) -> f32| {
        area.blurred(&caps.iter().map(value).collect::<Vec<_>>(), CAP_SMOOTHING)
    };
    let under = smoothed(|cap| cap.height)
        .iter()
        .zip(heights)
        .map(|(cap, height)| (cap - height).max(0.0))
        .collect();
    (
        under,
        smoothed(|cap| {
            smoothstep(0.0, 0.2, cap.nearness) * smoothstep(DROP[0], DROP[1], cap.steepest)
        }),
    )
}
