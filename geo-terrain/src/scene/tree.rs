//! The quadtree of tiles.
//!
//! Its invariant: the *cut*, the nodes reached from the roots through `split` that are not split themselves, covers the map
//! exactly once. Every node on or above the cut holds its content, so that merging never has to wait.

use super::content::{Content, Draped};
use super::events::Tracked;
use super::volume::Volume;
use crate::{SourceInfo, TileId, TileMesh};
use std::ops::{Index, IndexMut, Range};
use std::sync::Arc;

/// Where the ground may be when nothing is known of it.
const ANY_HEIGHT: [f32; 2] = [-500.0, 9000.0];

pub(super) type NodeId = u32;

/// What selection needs to know of a tile. It outlives the content, so that eviction changes no decision.
#[derive(Clone, Copy)]
pub(super) struct Facts {
    pub volume: Volume,
    pub heights: [f32; 2],
    pub skirt: f32,
    /// Metres; selection projects it onto the screen.
    pub error: f32,
    pub triangles: u32,
    /// What the triangle budget sets aside for it: no fewer, and never a smaller share of a tighter budget.
    pub allotment: u32,
    pub bytes: u32,
    /// Whether these were measured, and not guessed from the parent's.
    pub known: bool,
    /// Whether children could show anything more.
    pub refinable: bool,
}

/// What selection found in the latest update that reached the node.
#[derive(Clone, Copy, Default)]
pub(super) struct Verdict {
    pub frame: u64,
    pub visible: bool,
    /// Within reach of a point of interest.
    pub near: bool,
    /// How badly it wants to be split; 0 for not at all.
    pub urge: u8,
    pub distance: f32,
    /// Lower loads sooner.
    pub order: f32,
}

pub(super) struct Node {
    pub tile: TileId,
    /// The first of four.
    pub children: Option<NodeId>,
    pub split: bool,
    /// The host has a collider for it.
    pub solid: bool,
    /// An open proposal names it.
    pub promised: bool,
    pub verdict: Verdict,
    pub facts: Facts,
    /// The latest update that needed its content.
    pub needed: u64,
    /// The scene's revision when it last joined the cut.
    pub revision: u64,
    pub content: Option<Box<Tracked<Content>>>,
    /// Newer content that has yet to be swapped in.
    pub successor: Option<Box<Tracked<Content>>>,
    pub drape: Option<Box<Tracked<Draped>>>,
}

impl Node {
    fn new(tile: TileId, info: &SourceInfo, parent: Option<&Facts>) -> Self {
        let heights = parent.map_or(ANY_HEIGHT, |parent| parent.heights);
        let facts = Facts {
            volume: Volume::estimate(tile, info.tiling, heights),
            heights,
            skirt: 0.0,
            error: parent.map_or(0.0, |parent| parent.error / 2.0),
            triangles: 0,
            allotment: parent.map_or(0, |parent| parent.allotment),
            bytes: parent.map_or(0, |parent| parent.bytes),
            known: false,
            refinable: info.overlaps(tile),
        };
        Self {
            tile,
            children: None,
            split: false,
            solid: false,
            promised: false,
            verdict: Verdict::default(),
            facts,
            needed: 0,
            revision: 0,
            content: None,
            successor: None,
            drape: None,
        }
    }

    #[inline]
    pub fn mesh(&self) -> Option<&Arc<TileMesh>> {
        Some(&self.content.as_ref()?.surface.as_ref()?.mesh)
    }

    /// Whether its content was made without a source tile that may yet come.
    pub fn is_makeshift(&self) -> bool {
        self.content.as_ref().is_some_and(|content| !content.lacking.is_empty())
    }

    /// Its triangles that count against the budget, were it on the cut.
    pub fn visible_triangles(&self) -> i64 {
        if self.verdict.visible { self.facts.triangles.into() } else { 0 }
    }

    pub fn bytes(&self) -> usize {
        let content: usize =
            self.content.iter().chain(&self.successor).map(|content| content.bytes()).sum();
        content + self.drape.as_ref().map_or(0, |drape| drape.bytes())
    }
}

pub(super) struct Tree {
    pub nodes: Vec<Node>,
    roots: NodeId,
    /// The first nodes of unused blocks of four.
    free: Vec<NodeId>,
}

impl Tree {
    pub fn new(info: &SourceInfo) -> Self {
        let roots = info.tiling.roots();
        Self {
            nodes: (0..roots).map(|x| Node::new(TileId::new(0, x, 0), info, None)).collect(),
            roots,
            free: Vec::new(),
        }
    }

    #[inline]
    pub fn roots(&self) -> Range<NodeId> {
        0..self.roots
    }

    /// Empty if it has none.
    #[inline]
    pub fn children(&self, id: NodeId) -> Range<NodeId> {
        self[id].children.map_or(0..0, |first| first..first + 4)
    }

    pub fn loading_order(&self, a: NodeId, b: NodeId) -> std::cmp::Ordering {
        let (a, b) = (&self[a], &self[b]);
        a.verdict.order.total_cmp(&b.verdict.order).then(a.tile.cmp(&b.tile))
    }

    pub fn grow(&mut self, id: NodeId, info: &SourceInfo) {
        let (tile, facts) = (self[id].tile, self[id].facts);
        let children =
            [0, 1, 2, 3].map(|quadrant| Node::new(tile.child(quadrant), info, Some(&facts)));
        let first = self.free.pop().unwrap_or(self.nodes.len() as NodeId);
        self.nodes.splice(first as usize..(first as usize + 4).min(self.nodes.len()), children);
        self[id].children = Some(first);
    }

    pub fn find(&self, tile: TileId) -> Option<NodeId> {
        let descend = |id: NodeId, shift: u8| {
            Some(self[id].children? + (tile.x >> shift & 1) + 2 * (tile.y >> shift & 1))
        };
        (0..tile.zoom).rev().try_fold(tile.ancestor(0).x, descend)
    }

    /// Calls `visit` with each node of the cut, skipping the subtrees that `enter` refuses.
    pub fn walk_cut<'a>(
        &'a self,
        within: Range<NodeId>,
        enter: &impl Fn(&Node) -> bool,
        visit: &mut impl FnMut(NodeId, &'a Node),
    ) {
        for id in within.filter(|&id| enter(&self[id])) {
            if self[id].split {
                self.walk_cut(self.children(id), enter, visit)
            } else {
                visit(id, &self[id])
            }
        }
    }

    /// Forgets the subtrees that hold nothing and that selection has not reached since update `before`.
    /// Returns whether `id` itself is such a one.
    pub fn prune(&mut self, id: NodeId, before: u64) -> bool {
        if self.children(id).filter(|&child| self.prune(child, before)).count() == 4 {
            let first = self[id].children.take();
            self.free.extend(first);
        }
        let node = &mut self[id];
        let stale = node.verdict.frame < before && node.needed < before;
        if stale && node.mesh().is_none() {
            (node.content, node.successor, node.drape) = (None, None, None);
        }
        stale && node.content.is_none() && node.children.is_none()
    }
}

impl Index<NodeId> for Tree {
    type Output = Node;

    #[inline]
    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id as usize]
    }
}

impl IndexMut<NodeId> for Tree {
    #[inline]
    fn index_mut(&mut self, id: NodeId) -> &mut Node {
        &mut self.nodes[id as usize]
    }
}

impl Facts {
    /// Those of a tile without ground.
    pub fn void(tile: TileId, info: &SourceInfo, error: f32) -> Self {
        let volume = Volume::estimate(tile, info.tiling, ANY_HEIGHT);
        Self {
            volume,
            heights: ANY_HEIGHT,
            skirt: 0.0,
            error,
            triangles: 0,
            allotment: 0,
            bytes: 0,
            known: true,
            refinable: info.overlaps(tile),
        }
    }
}
