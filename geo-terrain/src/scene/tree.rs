//! The part of the quadtree that selection has looked at lately. It holds no meshes, and does not know what is drawn.

use super::metrics::Metrics;
use crate::TileId;
use crate::jobs::Recipe;
use std::ops::{Index, Range};

/// A node's place in the tree, and in every [`PerNode`](super::per_node::PerNode). Siblings are consecutive.
pub(super) type NodeId = u32;

#[derive(Clone, Copy)]
pub(super) struct Node {
    pub tile: TileId,
    pub parent: Option<NodeId>,
    pub first_child: Option<NodeId>,
    pub metrics: Metrics,
    /// Within this many metres of a view it is refined, so that its descendants bring their scatter.
    pub scatter_reach: f32,
    /// Whether refinement ends with it.
    is_finest: bool,
    /// The latest update whose selection looked at it.
    last_visited: u64,
}

impl Node {
    fn new(tile: TileId, parent: Option<(NodeId, &Self)>, recipe: &Recipe) -> Self {
        Self {
            tile,
            parent: parent.map(|(id, _)| id),
            first_child: None,
            metrics: Metrics::estimate(tile, &recipe.info, parent.map(|(_, node)| &node.metrics)),
            scatter_reach: recipe.lacking_reach(tile),
            is_finest: recipe.finest.includes(tile),
            last_visited: 0,
        }
    }

    /// Whether its children could show more than it does.
    #[inline]
    pub fn is_refinable(&self) -> bool {
        self.metrics.may_have_ground && !self.is_finest
    }

    /// Children for this node, whose own id is `id`, with estimated metrics.
    pub fn new_children(&self, id: NodeId, recipe: &Recipe) -> [Self; 4] {
        [0, 1, 2, 3].map(|quadrant| Self::new(self.tile.child(quadrant), Some((id, self)), recipe))
    }
}

/// The four siblings that begin at `first`, or none.
#[inline]
pub(super) fn siblings(first: Option<NodeId>) -> Range<NodeId> {
    first.map_or(0..0, |first| first..first + 4)
}

pub(super) struct Tree {
    nodes: Vec<Node>,
    roots: NodeId,
    /// The first nodes of unused blocks of four.
    free: Vec<NodeId>,
}

impl Tree {
    pub fn new(recipe: &Recipe) -> Self {
        let roots = recipe.info.tiling.roots();
        let nodes = (0..roots).map(|x| Node::new(TileId::new(0, x, 0), None, recipe)).collect();
        Self { nodes, roots, free: Vec::new() }
    }

    #[inline]
    pub fn roots(&self) -> Range<NodeId> {
        0..self.roots
    }

    /// Empty if it has none.
    #[inline]
    pub fn children(&self, id: NodeId) -> Range<NodeId> {
        siblings(self[id].first_child)
    }

    pub fn find(&self, tile: TileId) -> Option<NodeId> {
        let descend = |id: NodeId, shift: u8| {
            Some(self[id].first_child? + (tile.x >> shift & 1) + 2 * (tile.y >> shift & 1))
        };
        (0..tile.zoom).rev().try_fold(tile.ancestor(0).x, descend)
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.nodes)
    }

    pub fn set_metrics(&mut self, id: NodeId, metrics: Metrics) {
        self.nodes[id as usize].metrics = metrics;
    }

    /// Prepares for meshes with another share of triangles. A tile that is not loaded is to be measured again.
    pub fn doubt_costs(&mut self, share: usize, is_loaded: impl Fn(NodeId) -> bool) {
        for (id, Node { metrics: Metrics { cost, .. }, .. }) in (0..).zip(&mut self.nodes) {
            cost.budgeted_triangles = cost.budgeted_triangles.min(share as u32);
            cost.is_measured &= is_loaded(id);
        }
    }

    /// The id that [`Self::attach`] will give the first of its four nodes, after `earlier` other calls.
    pub fn next_id(&self, earlier: usize) -> NodeId {
        let past_the_end = || (self.nodes.len() + 4 * (earlier - self.free.len())) as NodeId;
        self.free.iter().rev().nth(earlier).copied().unwrap_or_else(past_the_end)
    }

    /// Adds the result of [`Node::new_children`] under its parent.
    pub fn attach(&mut self, children: &[Node; 4]) {
        let first = self.next_id(0);
        match self.free.pop() {
            Some(_) => self.nodes[first as usize..][..4].copy_from_slice(children),
            None => self.nodes.extend(children),
        }
        if let Some(parent) = children[0].parent {
            self.nodes[parent as usize].first_child = Some(first);
        }
    }

    pub fn mark_visited(&mut self, nodes: &[NodeId], frame: u64) {
        nodes.iter().for_each(|&id| self.nodes[id as usize].last_visited = frame);
    }

    /// Forgets the subtrees that selection has not visited since update `before`, if `release` lets each node go.
    pub fn prune(&mut self, before: u64, mut release: impl FnMut(NodeId) -> bool) {
        for root in self.roots() {
            self.prune_under(root, before, &mut release);
        }
    }

    /// Returns whether `id` itself can go.
    fn prune_under(
        &mut self,
        id: NodeId,
        before: u64,
        release: &mut impl FnMut(NodeId) -> bool,
    ) -> bool {
        let unused = self.children(id).filter(|&child| self.prune_under(child, before, release));
        if unused.count() == 4 {
            self.free.extend(self.nodes[id as usize].first_child.take());
        }
        self[id].last_visited < before && release(id) && self[id].first_child.is_none()
    }
}

impl Index<NodeId> for Tree {
    type Output = Node;

    #[inline]
    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id as usize]
    }
}
