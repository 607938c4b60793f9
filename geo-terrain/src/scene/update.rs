//! One update: select, and then carry the selection out.

use super::cut::{Place, Swap};
use super::load::Activity;
use super::selection::{Input, select};
use super::settings::Share;
use super::{GeoScene, Snapshot};

/// Updates for which an unvisited part of the tree is remembered.
const PRUNE_EVERY: u64 = 64;

impl GeoScene {
    pub(super) fn advance(&mut self) {
        self.frame += 1;
        let was_idle = self.is_idle();
        self.take_in_edits();
        let has_received = self.loader.receive(&mut self.tree, &mut self.resident);
        self.replace_unseen_content();
        self.select();
        if self.colliders.proposal().is_none() {
            self.propose();
        }
        self.attach_imagery();
        self.request();
        // What the previous update merged away becomes spare only in this one.
        if !was_idle || has_received || !self.is_idle() {
            self.evict();
        }
        if self.frame.is_multiple_of(PRUNE_EVERY) {
            self.tree.prune(self.frame - PRUNE_EVERY, |id| self.resident.release_if_empty(id));
        }
        self.refresh_drawn();
    }

    /// Content that is neither drawn nor proposed needs no swap to give way to its replacement.
    fn replace_unseen_content(&mut self) {
        let (cut, locks) = (&self.selection.cut, self.colliders.locks());
        let is_unseen = |id| cut.place(id) != Place::On && !locks[id].is_proposed;
        self.resident.replace_where(&mut self.tree, is_unseen);
    }

    fn select(&mut self) {
        let input = Input {
            views: &self.inputs.views,
            is_resting: self.inputs.is_resting(),
            discs: &self.inputs.discs,
            tree: &self.tree,
            states: self.resident.states(),
            locks: self.colliders.locks(),
            settings: &self.settings,
            recipe: &self.recipe,
        };
        let next = select(&input, &self.selection, std::mem::take(&mut self.recycled));

        next.ratings.new_nodes.iter().for_each(|children| self.tree.attach(children));
        self.tree.mark_visited(&next.ratings.visited, self.frame);
        self.resident.keep(&next.needs.keep, self.frame);
        self.resident.keep(self.colliders.proposed(), self.frame);
        self.follow_swaps(&next.swaps);
        self.is_swapping = next.counters.due_swaps > 0;
        self.recycled = std::mem::replace(&mut self.selection, next);
    }

    /// Asks the host for the changes near the points of interest. Those that touch no collider happen at once.
    fn propose(&mut self) {
        let swaps = self.selection.near_swaps(self.resident.states(), self.settings.max_new_tiles);
        self.is_swapping |= !swaps.is_empty();
        match self.colliders.plan(self.snapshot(), swaps) {
            Some(plan) if plan.changes_colliders() => self.colliders.open(plan),
            Some(plan) => self.apply_near_swaps(&plan.swaps),
            None => {}
        }
    }

    pub(super) fn apply_near_swaps(&mut self, swaps: &[Swap]) {
        self.selection.cut.apply(&self.tree, swaps);
        self.follow_swaps(swaps);
    }

    /// Brings content and revisions in line with swaps that the cut has made.
    fn follow_swaps(&mut self, swaps: &[Swap]) {
        for &swap in swaps {
            if let Swap::Replace(id) = swap {
                self.resident.replace(&mut self.tree, id);
            }
            self.drawn.note_swap(&self.tree, swap);
        }
    }

    /// Textures get the room that new meshes have left in this update, and always a little.
    fn attach_imagery(&mut self) {
        let room = self.settings.max_new_tiles.saturating_sub(self.selection.counters.new_meshes);
        if let Some(imagery) = &mut self.loader.imagery
            && imagery.attach(&self.tree, &self.selection.cut, &mut self.resident, room.max(1))
        {
            self.drawn.note_new_imagery();
        }
    }

    fn request(&mut self) {
        let activity = if self.is_swapping {
            Activity::Swapping
        } else if self.inputs.is_resting() {
            Activity::Resting
        } else {
            Activity::Moving
        };
        let Self { tree, selection, resident, settings, loader, .. } = self;
        loader.request(tree, selection, resident, settings, activity);
    }

    fn evict(&mut self) {
        let mut budget = self.settings.bytes_for(Share::Tiles);
        if self.loader.imagery.is_some() {
            budget += self.settings.bytes_for(Share::SharpImagery);
        }
        self.resident.evict(&self.tree, budget, self.frame);
    }

    pub(super) fn refresh_drawn(&mut self) {
        let Self { ref tree, ref selection, ref resident, .. } = *self;
        self.drawn.refresh(Snapshot { tree, selection, resident });
    }
}
