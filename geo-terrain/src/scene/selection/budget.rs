//! Step 2: the least screen error that the budgets can afford to refine.
//!
//! A lower threshold never costs less, and measuring a tile never lowers the least that it can cost. So once the tiles
//! at the limit are measured, the answer is the same in whatever order they came.

use super::Input;
use super::rating::{Ratings, ScreenError};
use crate::scene::settings::Share;
use crate::scene::tree::NodeId;
use std::ops::Range;

/// The part of each budget that new refinement may fill while a view moves. The rest is for the tiles that a sway
/// brings into view, which would otherwise force a merge elsewhere each time.
const MOVING_SHARE: f64 = 0.9;

/// The two differ only while a view moves, or while tiles that count are not yet measured.
#[derive(Clone, Copy)]
pub(super) struct Thresholds {
    /// The least screen error for which a tile is refined.
    pub refine: ScreenError,
    /// The least for which it stays so.
    pub keep: ScreenError,
}

impl Default for Thresholds {
    /// Those of budgets that do not bind.
    fn default() -> Self {
        Self { refine: ScreenError::LEAST_EXCESS, keep: ScreenError::LEAST_EXCESS }
    }
}

/// What a tile that has never loaded is taken to cost.
#[derive(Clone, Copy, PartialEq)]
enum Unmeasured {
    /// As much as its parent, so that new detail does not overrun a budget.
    Estimated,
    /// Nothing, so that no detail is given up for an estimate.
    Free,
}

#[derive(Clone, Copy, Default)]
struct Total {
    triangles: u64,
    bytes: u64,
}

/// The search starts from `previous`, since thresholds seldom change. The result does not depend on it.
pub(super) fn thresholds(input: &Input<'_>, ratings: &Ratings, previous: Thresholds) -> Thresholds {
    let fits = |threshold, unmeasured, share: f64| {
        let total = total(ratings, input.tree.roots(), threshold, unmeasured);
        total.triangles as f64 <= share * input.settings.triangle_budget as f64
            && total.bytes as f64 <= share * input.settings.bytes_for(Share::Selected) as f64
    };
    let share = if input.is_resting { 1.0 } else { MOVING_SHARE };
    let refine =
        least(ScreenError::FORCED, previous.refine, |at| fits(at, Unmeasured::Estimated, share));
    let keep = least(refine, previous.keep, |at| fits(at, Unmeasured::Free, 1.0));
    Thresholds { refine, keep }
}

/// The least threshold that fits, or `most` if none below it does. It is a binary search that tries `hint` first.
fn least(most: ScreenError, hint: ScreenError, fits: impl Fn(ScreenError) -> bool) -> ScreenError {
    let (mut low, mut high) = (ScreenError::LEAST_EXCESS.0, most.0);
    while low < high {
        let likely = [hint.0, hint.0 - 1].into_iter().find(|step| (low..high).contains(step));
        let step = likely.unwrap_or(low.midpoint(high));
        (low, high) = if fits(ScreenError(step)) { (low, step) } else { (step + 1, high) };
    }
    ScreenError(high)
}

/// The most that these nodes cost at any stage of refining down to `threshold`. A tile may have more triangles than
/// its children in view, and counting the greater lets the swaps come in any order.
fn total(
    ratings: &Ratings,
    nodes: Range<NodeId>,
    threshold: ScreenError,
    unmeasured: Unmeasured,
) -> Total {
    let mut sum = Total::default();
    for id in nodes {
        let rating = &ratings[id];
        let below = if rating.screen_error >= threshold {
            total(ratings, rating.children(), threshold, unmeasured)
        } else {
            Total::default()
        };
        let counts = rating.cost.is_measured || unmeasured == Unmeasured::Estimated;
        let own = if counts && rating.is_visible() { rating.cost.budgeted_triangles } else { 0 };
        sum.triangles += below.triangles.max(own.into());
        sum.bytes += below.bytes + if counts { rating.cost.bytes.into() } else { 0 };
    }
    sum
}
