//! Step 3: what it takes to get from the present cut to the one that the thresholds call for.
//!
//! A tile is *wanted* if all its ancestors are to be refined. Every wanted tile is loaded, not only the finest, so that
//! detail comes level by level and a merge never has to wait.

use super::budget::Thresholds;
use super::rating::{Ratings, ScreenError};
use super::{Input, TileState};
use crate::scene::cut::{Cut, Place};
use crate::scene::per_node::PerNode;
use crate::scene::tree::NodeId;

#[derive(Default)]
pub(in crate::scene) struct Needs {
    /// The load list, in loading order: tiles that have no content, or a fallback.
    pub load: Vec<NodeId>,
    /// The tiles that must stay resident: wanted, prefetched, or on or above the cut.
    pub keep: Vec<NodeId>,
    /// Tiles of the cut that could be refined or replaced now, in loading order.
    pub(super) ready: Vec<NodeId>,
    /// Refined tiles whose children are no longer wanted.
    pub(super) overrefined: Vec<NodeId>,
}

pub(super) fn find(
    input: &Input<'_>,
    cut: &Cut,
    ratings: &Ratings,
    thresholds: Thresholds,
    mut needs: Needs,
) -> Needs {
    for list in [&mut needs.load, &mut needs.keep, &mut needs.ready, &mut needs.overrefined] {
        list.clear();
    }
    let mut walk = Walk { cut, ratings, states: input.states, thresholds, needs: &mut needs };
    input.tree.roots().for_each(|root| walk.visit_wanted(root));
    for list in [&mut needs.load, &mut needs.ready] {
        list.sort_unstable_by(|&a, &b| ratings.loading_order(a, b));
    }
    needs
}

/// Whether a tile is to be refined, and it and all four of its children have loaded.
pub(super) fn can_refine(
    id: NodeId,
    ratings: &Ratings,
    states: &PerNode<TileState>,
    thresholds: Thresholds,
) -> bool {
    ratings[id].screen_error >= thresholds.refine
        && states[id].is_loaded()
        && ratings[id].children().all(|child| states[child].is_loaded())
}

struct Walk<'a> {
    cut: &'a Cut,
    ratings: &'a Ratings,
    states: &'a PerNode<TileState>,
    thresholds: Thresholds,
    needs: &'a mut Needs,
}

impl Walk<'_> {
    fn visit_wanted(&mut self, id: NodeId) {
        let Self { ratings, states, thresholds, .. } = *self;
        self.require(id);
        let place = self.cut.place(id);
        if place == Place::On
            && (states[id].has_replacement || can_refine(id, ratings, states, thresholds))
        {
            self.needs.ready.push(id);
        }
        let threshold = if place == Place::Above { thresholds.keep } else { thresholds.refine };
        if ratings[id].screen_error >= threshold {
            ratings[id].children().for_each(|child| self.visit_wanted(child));
        } else if place == Place::Above {
            self.needs.overrefined.push(id);
            self.keep_down_to_the_cut(id);
        } else {
            self.prefetch_under(id);
        }
    }

    /// What is drawn stays resident until the merge that ends it.
    fn keep_down_to_the_cut(&mut self, id: NodeId) {
        for child in self.ratings[id].children() {
            self.needs.keep.push(child);
            if self.cut.is_refined(child) {
                self.keep_down_to_the_cut(child);
            }
        }
    }

    /// Loads the children of tiles that miss the threshold by one step, to measure them. Their estimated cost may be
    /// all that kept the threshold from falling.
    fn prefetch_under(&mut self, id: NodeId) {
        let one_step_lower = ScreenError(self.thresholds.refine.0 - 1);
        if self.ratings[id].screen_error < one_step_lower.max(ScreenError::LEAST_EXCESS) {
            return;
        }
        for child in self.ratings[id].children() {
            if !self.ratings[child].cost.is_measured || self.states[child].is_fallback {
                self.require(child);
            }
            self.prefetch_under(child);
        }
    }

    /// Keeps what a tile has, and loads what it lacks.
    #[inline]
    fn require(&mut self, id: NodeId) {
        self.needs.keep.push(id);
        if self.states[id].is_incomplete() {
            self.needs.load.push(id);
        }
    }
}
