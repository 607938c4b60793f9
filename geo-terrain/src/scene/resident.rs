//! The meshes and textures that are in memory, and their eviction.

use super::content::{Content, Draped};
use super::events::Tracked;
use super::per_node::PerNode;
use super::selection::{Loaded, TileState};
use super::tree::{NodeId, Tree};
use crate::TileMesh;
use crate::jobs::{Recipe, Surface};
use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::sync::Arc;

#[derive(Default)]
struct Slot {
    content: Option<Box<Tracked<Content>>>,
    /// Newer content that has yet to be swapped in.
    replacement: Option<Box<Tracked<Content>>>,
    drape: Option<Box<Tracked<Draped>>>,
    /// Of all three.
    bytes: usize,
    /// The latest update that needed it.
    last_needed: u64,
}

pub(super) struct Resident {
    slots: PerNode<Slot>,
    /// Selection's summary of the slots. [`Self::edit`] keeps it, and the fields below, in step with them.
    states: PerNode<TileState>,
    bytes: usize,
    /// The tiles that have a replacement. There seldom are any.
    replaceable: BTreeSet<NodeId>,
    /// It has the share and the edits that are wanted.
    recipe: Arc<Recipe>,
}

impl Resident {
    pub fn new(recipe: Arc<Recipe>) -> Self {
        let (slots, states, replaceable) = Default::default();
        Self { slots, states, bytes: 0, replaceable, recipe }
    }

    /// Makes all content of another share a fallback, so that it is made again where it is needed.
    pub fn set_share(&mut self, tree: &mut Tree, recipe: Arc<Recipe>) {
        let share = recipe.most_triangles;
        self.recipe = recipe;
        tree.doubt_costs(share, |id| self.states[id].is_loaded());
        let filled = self.slots.iter().filter(|(_, slot)| slot.content.is_some());
        for id in filled.map(|(id, _)| id).collect::<Vec<_>>() {
            self.edit(id, |slot| {
                let current = slot.content.iter().filter(|content| content.share == share);
                current.for_each(|content| tree.set_metrics(id, content.metrics));
            });
        }
    }

    /// The same for the content that an edit has come to or gone from.
    pub fn set_edits(&mut self, recipe: Arc<Recipe>) {
        let changed = recipe.edits.difference(&self.recipe.edits);
        self.recipe = recipe;
        let is_touched =
            |slot: &Slot| slot.content.as_ref().is_some_and(|it| it.is_touched_by(&changed));
        let touched = self.slots.iter().filter(|(_, slot)| is_touched(slot));
        for id in touched.map(|(id, _)| id).collect::<Vec<_>>() {
            self.edit(id, |_| {});
        }
    }

    pub fn states(&self) -> &PerNode<TileState> {
        &self.states
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    #[inline]
    pub fn content(&self, id: NodeId) -> Option<&Content> {
        Some(self.slots[id].content.as_ref()?)
    }

    #[inline]
    pub fn surface(&self, id: NodeId) -> Option<&Surface> {
        self.content(id)?.surface.as_ref()
    }

    #[inline]
    pub fn mesh(&self, id: NodeId) -> Option<&Arc<TileMesh>> {
        Some(&self.surface(id)?.mesh)
    }

    pub fn replacement_mesh(&self, id: NodeId) -> Option<&Arc<TileMesh>> {
        Some(&self.slots[id].replacement.as_ref()?.surface.as_ref()?.mesh)
    }

    #[inline]
    pub fn drape(&self, id: NodeId) -> Option<&Draped> {
        Some(self.slots[id].drape.as_ref()?)
    }

    /// Takes in content. Where it might change what is drawn, it waits as a replacement. That goes for a root's first
    /// content too, since the roots are on the cut from the start.
    pub fn insert(&mut self, tree: &mut Tree, id: NodeId, content: Box<Tracked<Content>>) {
        self.edit(id, |slot| {
            if slot.content.is_none() && tree[id].parent.is_some() {
                tree.set_metrics(id, content.metrics);
                slot.content = Some(content);
            } else if slot.replacement.is_none()
                && slot.content.as_ref().is_none_or(|old| !old.is_like(&content))
            {
                slot.replacement = Some(content);
            }
        });
    }

    pub fn insert_drape(&mut self, id: NodeId, drape: Box<Tracked<Draped>>) {
        self.edit(id, |slot| slot.drape = Some(drape));
    }

    /// Puts a tile's replacement in the place of its content.
    pub fn replace(&mut self, tree: &mut Tree, id: NodeId) {
        self.edit(id, |slot| {
            if let Some(content) = slot.replacement.take() {
                tree.set_metrics(id, content.metrics);
                slot.content = Some(content);
            }
        });
    }

    /// The same for all tiles with a replacement that `filter` picks.
    pub fn replace_where(&mut self, tree: &mut Tree, filter: impl Fn(NodeId) -> bool) {
        let picked: Vec<_> = self.replaceable.iter().copied().filter(|&id| filter(id)).collect();
        for id in picked {
            self.replace(tree, id);
        }
    }

    /// Saves these tiles from eviction in update `frame`.
    pub fn keep(&mut self, nodes: &[NodeId], frame: u64) {
        nodes.iter().for_each(|&id| self.slots[id].last_needed = frame);
    }

    /// Drops the content that has gone unneeded for longest. However large the budget, no more is kept spare than
    /// is in use, which is enough to turn round with, so memory does not grow along a journey.
    pub fn evict(&mut self, tree: &Tree, budget: usize, frame: u64) {
        let needed = self.slots.iter().filter(|(_, slot)| slot.last_needed == frame);
        let budget = budget.min(2 * needed.map(|(_, slot)| slot.bytes).sum::<usize>());
        if self.bytes <= budget {
            return;
        }
        let is_spare = |slot: &Slot| slot.last_needed < frame && slot.content.is_some();
        let mut spare: Vec<_> =
            self.slots.iter().filter(|(_, slot)| is_spare(slot)).map(|(id, _)| id).collect();
        spare.sort_unstable_by_key(|&id| (self.slots[id].last_needed, Reverse(tree[id].tile)));
        for id in spare {
            if self.bytes <= budget {
                break;
            }
            self.clear(id);
        }
    }

    /// Forgets that a tile has no ground. Returns whether it now holds nothing: a mesh goes only by eviction.
    pub fn release_if_empty(&mut self, id: NodeId) -> bool {
        if self.states[id].loaded == Loaded::Empty {
            self.clear(id);
        }
        !self.states[id].is_loaded()
    }

    fn clear(&mut self, id: NodeId) {
        self.edit(id, |slot| (slot.content, slot.replacement, slot.drape) = (None, None, None));
    }

    fn edit(&mut self, id: NodeId, change: impl FnOnce(&mut Slot)) {
        let slot = &mut self.slots[id];
        change(slot);
        let ground: usize = slot.content.iter().chain(&slot.replacement).map(|c| c.bytes()).sum();
        let bytes = ground + slot.drape.as_ref().map_or(0, |drape| drape.bytes());
        self.bytes = self.bytes - std::mem::replace(&mut slot.bytes, bytes) + bytes;
        if slot.replacement.is_some() {
            self.replaceable.insert(id);
        } else {
            self.replaceable.remove(&id);
        }
        let content = slot.content.as_ref();
        let lacks_edits = content.is_some_and(|content| content.lacks_edits_of(&self.recipe));
        self.states[id] = TileState {
            lacks_edits,
            loaded: match &slot.content {
                None => Loaded::Nothing,
                Some(content) if content.surface.is_none() => Loaded::Empty,
                Some(_) => Loaded::Mesh,
            },
            is_fallback: lacks_edits
                || content.is_some_and(|it| {
                    !it.lacking.is_empty() || it.share != self.recipe.most_triangles
                }),
            has_replacement: slot.replacement.is_some(),
        };
    }
}
