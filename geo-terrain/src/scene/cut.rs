//! The *cut*: the tiles of the quadtree that make up the surface.
//!
//! It starts as the roots, and changes only by a [`Swap`]. Each puts tiles in the place of others that cover the same
//! ground, so the cut always covers the map exactly once.

use super::per_node::PerNode;
use super::tree::{NodeId, Tree};
use std::ops::Range;

/// One step from a cut to the next.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Swap {
    /// A tile of the cut gives way to its four children.
    Refine(NodeId),
    /// A tile takes the place of all its descendants.
    Merge(NodeId),
    /// A tile of the cut stays, and shows its newer content.
    Replace(NodeId),
}

/// Where a node lies.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Place {
    /// It is refined: its descendants stand for it.
    Above,
    On,
    /// An ancestor stands for it.
    #[default]
    Below,
}

#[derive(Default)]
pub(super) struct Cut {
    places: PerNode<Place>,
    tiles: Vec<NodeId>,
}

impl Cut {
    pub fn of_roots(tree: &Tree) -> Self {
        let mut cut = Self { places: PerNode::default(), tiles: tree.roots().collect() };
        tree.roots().for_each(|root| cut.places[root] = Place::On);
        cut
    }

    /// The draw list, depth first. It includes tiles that are out of view, and tiles without ground.
    pub fn tiles(&self) -> &[NodeId] {
        &self.tiles
    }

    #[inline]
    pub fn place(&self, id: NodeId) -> Place {
        self.places[id]
    }

    #[inline]
    pub fn is_refined(&self, id: NodeId) -> bool {
        self.places[id] == Place::Above
    }

    /// Calls `visit` with each tile of the cut at or under `nodes`, skipping the subtrees that `enter` refuses.
    pub fn walk(
        &self,
        tree: &Tree,
        nodes: Range<NodeId>,
        enter: &impl Fn(NodeId) -> bool,
        visit: &mut impl FnMut(NodeId),
    ) {
        for id in nodes.filter(|&id| enter(id)) {
            if self.is_refined(id) {
                self.walk(tree, tree.children(id), enter, visit);
            } else {
                visit(id);
            }
        }
    }

    /// Becomes equal to `other`, in the memory that it has.
    pub fn copy_from(&mut self, other: &Self) {
        self.places.copy_from(&other.places);
        self.tiles.clone_from(&other.tiles);
    }

    pub fn apply(&mut self, tree: &Tree, swaps: &[Swap]) {
        if swaps.is_empty() {
            return;
        }
        for &swap in swaps {
            match swap {
                Swap::Refine(id) => {
                    self.places[id] = Place::Above;
                    tree.children(id).for_each(|child| self.places[child] = Place::On);
                }
                Swap::Merge(id) => self.collapse(tree, id, Place::On),
                Swap::Replace(_) => {}
            }
        }
        let mut tiles = std::mem::take(&mut self.tiles);
        tiles.clear();
        self.walk(tree, tree.roots(), &|_| true, &mut |id| tiles.push(id));
        self.tiles = tiles;
    }

    /// Moves a node to `place`, and all its descendants below the cut.
    fn collapse(&mut self, tree: &Tree, id: NodeId, place: Place) {
        if std::mem::replace(&mut self.places[id], place) == Place::Above {
            tree.children(id).for_each(|child| self.collapse(tree, child, Place::Below));
        }
    }
}
