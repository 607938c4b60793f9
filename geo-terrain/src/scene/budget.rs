//! The least urge whose splits the budgets can afford.
//!
//! Granting a lesser urge never costs less, and learning a tile's facts never lowers the least that it can cost. So once
//! the tiles at the limit are known, the answer is the same in whatever order they came.

use super::SceneSettings;
use super::select::FORCED;
use super::settings::Share;
use super::tree::{NodeId, Tree};

/// The part of each budget that new splits may fill while the camera moves. The rest is for the tiles that a sway
/// brings into view, which would otherwise force a merge elsewhere each time.
const MOVING_SHARE: f64 = 0.9;

/// The least urges that are granted. They differ only while the camera moves, or tiles that count are unknown.
#[derive(Clone, Copy)]
pub(super) struct Grant {
    /// For a new split. A tile that is not known is taken to cost what its parent does.
    pub split: u8,
    /// For a split to stay. Such a tile is taken to cost nothing, so that no detail goes for a guess.
    pub keep: u8,
}

#[derive(Clone, Copy, Default)]
struct Cost {
    triangles: u64,
    bytes: u64,
}

impl Grant {
    pub const ALL: Self = Self { split: 1, keep: 1 };

    /// The grant for this update's verdicts. The search starts from the last one, which seldom changes.
    pub fn revised(self, tree: &Tree, settings: &SceneSettings, resting: bool) -> Self {
        let fits = |urge, guess, share: f64| {
            let total = cost(tree, tree.roots(), urge, guess);
            total.triangles as f64 <= share * settings.triangle_budget as f64
                && total.bytes as f64 <= share * settings.bytes_for(Share::Selected) as f64
        };
        let share = if resting { 1.0 } else { MOVING_SHARE };
        let split = least(FORCED, self.split, |urge| fits(urge, true, share));
        Self { split, keep: least(split, self.keep, |urge| fits(urge, false, 1.0)) }
    }
}

/// The least urge that fits, or `most` if none below it does.
fn least(most: u8, hint: u8, fits: impl Fn(u8) -> bool) -> u8 {
    let (mut low, mut high) = (1, most);
    while low < high {
        let likely = [hint, hint - 1].into_iter().find(|urge| (low..high).contains(urge));
        let urge = likely.unwrap_or(low.midpoint(high));
        (low, high) = if fits(urge) { (low, urge) } else { (urge + 1, high) };
    }
    high
}

/// The most that these nodes cost at any stage of making the splits of `urge` and above. A tile may have more triangles
/// than its children in view, and counting the greater lets the splits come in any order.
fn cost(tree: &Tree, nodes: std::ops::Range<NodeId>, urge: u8, guess: bool) -> Cost {
    let mut total = Cost::default();
    for id in nodes {
        let node = &tree[id];
        let below = if node.verdict.urge >= urge {
            cost(tree, tree.children(id), urge, guess)
        } else {
            Cost::default()
        };
        let counts = guess || node.facts.known;
        let own = if counts && node.verdict.visible { node.facts.allotment } else { 0 };
        total.triangles += below.triangles.max(own.into());
        total.bytes += below.bytes + if counts { node.facts.bytes.into() } else { 0 };
    }
    total
}
