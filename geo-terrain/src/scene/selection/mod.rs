//! Which tiles to draw and which to load: a plain function of the views and the tiles' states.
//!
//! [`select`] changes nothing, and sees no mesh, texture, source or clock. It takes four steps, one in each file:
//! [`rating`], [`budget`], [`needs`] and [`swaps`].

mod budget;
mod needs;
mod rating;
mod state;
mod swaps;

pub(super) use rating::ViewMask;
pub(super) use state::{Loaded, Lock, TileState};

use super::cut::{Cut, Swap};
use super::per_node::PerNode;
use super::tree::{NodeId, Tree};
use super::volume::Disc;
use super::{SceneSettings, View};
use crate::jobs::Recipe;
use budget::Thresholds;
use needs::Needs;
use rating::Ratings;
use std::collections::HashSet;
use std::ops::Range;
use swaps::Counters;

/// All that a selection depends on, besides the one before it.
#[derive(Clone, Copy)]
pub(super) struct Input<'a> {
    /// `None` for one that has never been valid.
    pub views: &'a [Option<View>],
    /// Whether the views have stopped changing, which ends the hysteresis.
    pub is_resting: bool,
    /// The ground around the points of interest.
    pub discs: &'a [Disc],
    pub tree: &'a Tree,
    pub states: &'a PerNode<TileState>,
    pub locks: &'a PerNode<Lock>,
    pub settings: &'a SceneSettings,
    pub recipe: &'a Recipe,
}

/// What one update decides.
#[derive(Default)]
pub(super) struct Selection {
    /// What to draw.
    pub cut: Cut,
    /// How that differs from the cut before.
    pub swaps: Vec<Swap>,
    /// What to load, and what to keep resident.
    pub needs: Needs,
    /// How each tile looks from the views.
    pub ratings: Ratings,
    pub counters: Counters,
    thresholds: Thresholds,
}

/// The selection that follows `previous`. `recycled` gives it memory, and has no other effect.
pub(super) fn select(input: &Input<'_>, previous: &Selection, recycled: Selection) -> Selection {
    let Selection { mut cut, mut swaps, needs, ratings, .. } = recycled;
    let ratings = rating::rate(input, previous, ratings);
    let thresholds = budget::thresholds(input, &ratings, previous.thresholds);
    let needs = needs::find(input, &previous.cut, &ratings, thresholds, needs);
    let counters = swaps::far(input, &previous.cut, &ratings, &needs, &mut swaps);
    cut.copy_from(&previous.cut);
    cut.apply(input.tree, &swaps);
    Selection { cut, swaps, needs, ratings, counters, thresholds }
}

impl Selection {
    /// The one before the first update.
    pub fn of_roots(tree: &Tree) -> Self {
        Self { cut: Cut::of_roots(tree), ..Self::default() }
    }

    /// The swaps near the points of interest that are ready. They are not in [`Self::cut`]: they take the host's consent.
    pub fn near_swaps(&self, states: &PerNode<TileState>, max_new_tiles: usize) -> Vec<Swap> {
        swaps::near(self, states, max_new_tiles)
    }

    /// Calls `visit` with each tile near a point of interest that the cut would have after `swaps`, depth first.
    pub fn walk_near(&self, tree: &Tree, swaps: &HashSet<Swap>, visit: &mut impl FnMut(NodeId)) {
        self.walk_near_under(tree.roots(), swaps, visit);
    }

    fn walk_near_under(
        &self,
        nodes: Range<NodeId>,
        swaps: &HashSet<Swap>,
        visit: &mut impl FnMut(NodeId),
    ) {
        for id in nodes.filter(|&id| self.ratings[id].is_near) {
            if self.cut.is_refined(id) || swaps.contains(&Swap::Refine(id)) {
                self.walk_near_under(self.ratings[id].children(), swaps, visit);
            } else {
                visit(id);
            }
        }
    }
}
