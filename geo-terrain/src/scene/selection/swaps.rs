//! Step 4: which of the possible swaps happen now. Only a few meshes may join the cut at a time.
//!
//! Far from the points of interest a swap happens at once. Near one it goes into a proposal.

use super::needs::{Needs, can_refine};
use super::rating::Ratings;
use super::{Input, Loaded, Selection, TileState};
use crate::scene::cut::{Cut, Place, Swap};
use crate::scene::per_node::PerNode;
use crate::scene::tree::NodeId;
use std::collections::VecDeque;

#[derive(Clone, Copy, Default)]
pub(in crate::scene) struct Counters {
    /// Meshes that joined the cut.
    pub new_meshes: usize,
    /// Swaps that were made, or put off for a later update.
    pub due_swaps: usize,
}

/// Fills `swaps` with those that need no consent.
pub(super) fn far(
    input: &Input<'_>,
    cut: &Cut,
    ratings: &Ratings,
    needs: &Needs,
    swaps: &mut Vec<Swap>,
) -> Counters {
    swaps.clear();
    if needs.overrefined.is_empty() && needs.ready.is_empty() {
        return Counters::default();
    }
    let mut planner = Planner {
        input,
        ratings,
        triangles: cut.tiles().iter().map(|&id| ratings[id].visible_triangles()).sum(),
        triangle_budget: i64::try_from(input.settings.triangle_budget).unwrap_or(i64::MAX),
        swaps,
        counters: Counters::default(),
    };
    // Merges come first, since they make room.
    for &id in needs.overrefined.iter().rev() {
        planner.consider_merge(id, cut);
    }
    for &id in needs.ready.iter().filter(|&&id| !ratings[id].is_near) {
        planner.consider_ready(id);
    }
    planner.counters
}

/// The swaps for a proposal, several levels deep where the tiles have loaded. Parents come before their children.
pub(super) fn near(
    selection: &Selection,
    states: &PerNode<TileState>,
    max_new_tiles: usize,
) -> Vec<Swap> {
    let Selection { ref cut, ref ratings, ref needs, thresholds, .. } = *selection;
    let is_near = |id: &NodeId| ratings[*id].is_near;
    let mut queue: VecDeque<_> = needs.ready.iter().copied().filter(is_near).collect();
    let awaits_edits =
        |&id: &NodeId| is_near(&id) && states[id].lacks_edits && cut.place(id) == Place::On;
    // An edit across a border must come to both sides together.
    if needs.load.iter().any(awaits_edits) {
        return Vec::new();
    }
    let (mut swaps, mut new_meshes) = (Vec::new(), 0);
    while let Some(id) = queue.pop_front() {
        if states[id].has_replacement {
            // All at once, whatever the limit, so that neighbours keep their common edges.
            swaps.push(Swap::Replace(id));
            continue;
        }
        // A tile that this proposal both adds and refines is never drawn.
        let never_drawn = usize::from(cut.place(id) == Place::Below);
        let total = (new_meshes + meshes_under(id, ratings, states)).saturating_sub(never_drawn);
        if total <= max_new_tiles {
            new_meshes = total;
            swaps.push(Swap::Refine(id));
            let near_children = ratings[id].children().filter(is_near);
            queue.extend(near_children.filter(|&id| can_refine(id, ratings, states, thresholds)));
        }
    }
    swaps
}

fn meshes_under(id: NodeId, ratings: &Ratings, states: &PerNode<TileState>) -> usize {
    ratings[id].children().filter(|&child| states[child].loaded == Loaded::Mesh).count()
}

struct Planner<'a> {
    input: &'a Input<'a>,
    ratings: &'a Ratings,
    /// In the visible tiles of the cut, after the swaps so far.
    triangles: i64,
    triangle_budget: i64,
    swaps: &'a mut Vec<Swap>,
    counters: Counters,
}

impl Planner<'_> {
    /// Merges take at most half of an update's new meshes, unless the triangle budget is overrun. A tile with colliders
    /// under it waits until a proposal has taken those away.
    fn consider_merge(&mut self, id: NodeId, cut: &Cut) {
        let Input { tree, states, locks, settings, .. } = *self.input;
        let (mut is_locked, mut added_triangles) = (false, self.ratings[id].visible_triangles());
        cut.walk(tree, tree.children(id), &|_| true, &mut |leaf| {
            is_locked |= locks[leaf].is_locked();
            added_triangles -= self.ratings[leaf].visible_triangles();
        });
        self.counters.due_swaps += 1;
        let has_room = self.counters.new_meshes < settings.max_new_tiles / 2;
        let relieves_budget = self.triangles > self.triangle_budget && added_triangles < 0;
        if !is_locked && (has_room || relieves_budget) {
            let meshes = usize::from(states[id].loaded == Loaded::Mesh);
            self.make(Swap::Merge(id), meshes, added_triangles);
        }
    }

    fn consider_ready(&mut self, id: NodeId) {
        let (Input { states, locks, settings, .. }, ratings) = (*self.input, self.ratings);
        let (swap, meshes, added_triangles) = if states[id].has_replacement {
            (Swap::Replace(id), 1, 0)
        } else {
            let finer: i64 = ratings[id].children().map(|id| ratings[id].visible_triangles()).sum();
            let added = finer - ratings[id].visible_triangles();
            (Swap::Refine(id), meshes_under(id, ratings, states), added)
        };
        if added_triangles > 0 && self.triangles + added_triangles > self.triangle_budget {
            return;
        }
        self.counters.due_swaps += 1;
        let room = settings.max_new_tiles.saturating_sub(self.counters.new_meshes);
        if meshes <= room && !locks[id].is_locked() {
            self.make(swap, meshes, added_triangles);
        }
    }

    fn make(&mut self, swap: Swap, meshes: usize, added_triangles: i64) {
        self.swaps.push(swap);
        self.counters.new_meshes += meshes;
        self.triangles += added_triangles;
    }
}
