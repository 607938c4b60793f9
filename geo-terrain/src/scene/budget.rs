//! The least urge whose splits the budgets can afford.
//!
//! Granting a lesser urge never costs less, and learning a tile's facts never lowers the least that it can cost. So once
//! the tiles at the limit are known, the answer is the same in whatever order they came.

use super::SceneSettings;
use super::select::FORCED;
use super::settings::Share;
use super::tree::{NodeId, Tree};

/// The least urges that are granted. They differ only while tiles that count are unknown.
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
    pub fn new(tree: &Tree, settings: &SceneSettings) -> Self {
        let least = |most: u8, guess: bool| {
            let fits = |urge| {
                let total = cost(tree, tree.roots(), urge, guess);
                total.triangles <= settings.triangle_budget as u64
                    && total.bytes <= settings.bytes_for(Share::Selected) as u64
            };
            // Most often all fits, or the guesses made no difference, and the first try settles it.
            let (mut low, mut high) = (1, most);
            let mut urge = if guess { low } else { high - 1 };
            while low < high {
                (low, high) = if fits(urge) { (low, urge) } else { (urge + 1, high) };
                urge = low.midpoint(high);
            }
            high
        };
        let split = least(FORCED, true);
        Self { split, keep: least(split, false) }
    }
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
