//! Moves the cut towards the selection, one whole swap at a time.
//!
//! Far from the points of interest a swap happens at once. Near one it goes into a proposal.

mod proposal;

pub use proposal::{Proposal, ProposalId};

use super::budget::Grant;
use super::tree::{Node, NodeId, Tree};
use proposal::Pending;

#[derive(Clone, Copy)]
enum Swap {
    Split(NodeId),
    /// The node's successor takes the place of its content.
    Renew(NodeId),
}

/// What one update may do.
#[derive(Clone, Copy)]
pub(super) struct Allowance {
    pub frame: u64,
    pub grant: Grant,
    pub new_tiles: usize,
    pub triangles: i64,
}

#[derive(Default)]
pub(super) struct Swapper {
    pending: Option<Pending>,
    proposals: u64,
    /// The nodes that the host has colliders for.
    pub solid: Vec<NodeId>,
    pub revision: u64,
    /// The nodes that the selection needs, and that lack content or were built without a tile that had failed.
    pub unfinished: Vec<NodeId>,
    /// Whether the latest update swapped something, or put a swap off.
    pub busy: bool,
    merges: Vec<NodeId>,
    /// Nodes of the cut that could be split or renewed now.
    ripe: Vec<NodeId>,
    triangles: i64,
}

fn meshes_under(tree: &Tree, id: NodeId) -> usize {
    tree.children(id).filter(|&child| tree[child].mesh().is_some()).count()
}

fn can_split(tree: &Tree, id: NodeId, least_urge: u8) -> bool {
    tree[id].verdict.urge >= least_urge
        && tree[id].content.is_some()
        && tree.children(id).all(|child| tree[child].content.is_some())
}

fn is_bound(node: &Node) -> bool {
    node.solid || node.promised
}

impl Swapper {
    /// Returns how many meshes joined the cut.
    pub fn run(&mut self, tree: &mut Tree, allowance: Allowance) -> usize {
        self.unfinished.clear();
        self.triangles = 0;
        for root in tree.roots() {
            self.survey(tree, root, true, true, allowance);
        }
        for &id in self.pending.iter().flat_map(|pending| &pending.promised) {
            tree[id].needed = allowance.frame;
        }
        self.busy = !self.merges.is_empty();
        let mut ripe = std::mem::take(&mut self.ripe);
        ripe.sort_unstable_by(|&a, &b| tree.loading_order(a, b));
        let (near, far) = ripe.split_at(ripe.partition_point(|&id| tree[id].verdict.near));

        let mut new_tiles = self.merge(tree, allowance);
        new_tiles +=
            self.refine(tree, far, allowance, allowance.new_tiles.saturating_sub(new_tiles));
        if self.pending.is_none() {
            self.propose(tree, near, allowance);
        }
        ripe.clear();
        self.ripe = ripe;
        new_tiles
    }

    /// Visits the nodes that are `selected`, or `shown`: on or above the cut.
    fn survey(
        &mut self,
        tree: &mut Tree,
        id: NodeId,
        selected: bool,
        shown: bool,
        allowance: Allowance,
    ) {
        let node = &mut tree[id];
        let on_cut = shown && !node.split;
        self.need(id, node, selected, on_cut, allowance.frame);
        let Grant { split: for_new, keep } = allowance.grant;
        let (split, urge) = (node.split, node.verdict.urge);
        let wants_split = selected && urge >= if split { keep } else { for_new };
        if on_cut {
            self.triangles += node.visible_triangles();
            if selected
                && (node.successor.is_some()
                    || wants_split && can_split(tree, id, allowance.grant.split))
            {
                self.ripe.push(id);
            }
        } else if split && selected && !wants_split {
            self.merges.push(id);
        }
        if split || wants_split {
            for child in tree.children(id) {
                self.survey(tree, child, wants_split, split, allowance);
            }
        } else if selected {
            self.scout(tree, id, allowance);
        }
    }

    /// Loads the tiles of the first urge that was refused, for their facts: only a guess may have ruled them out.
    fn scout(&mut self, tree: &mut Tree, id: NodeId, allowance: Allowance) {
        if tree[id].verdict.urge < (allowance.grant.split - 1).max(1) {
            return;
        }
        for child in tree.children(id) {
            let node = &mut tree[child];
            if !node.facts.known || node.is_makeshift() {
                self.need(child, node, true, false, allowance.frame);
            }
            self.scout(tree, child, allowance);
        }
    }

    /// Keeps a node's content for this update and, if it is `wanted`, asks for what that lacks.
    fn need(&mut self, id: NodeId, node: &mut Node, wanted: bool, on_cut: bool, frame: u64) {
        node.needed = frame;
        if node.successor.is_some() && !on_cut && !node.promised {
            renew(node);
        }
        if wanted && node.successor.is_none() && (node.content.is_none() || node.is_makeshift()) {
            self.unfinished.push(id);
        }
    }

    /// Tiles with colliders under them wait until a proposal has taken those away.
    fn merge(&mut self, tree: &mut Tree, allowance: Allowance) -> usize {
        let mut count = 0;
        while let Some(id) = self.merges.pop() {
            let (mut bound, mut triangles) = (false, 0);
            tree.walk_cut(tree.children(id), &|_| true, &mut |_, leaf| {
                bound |= is_bound(leaf);
                triangles += leaf.visible_triangles();
            });
            let relieves_budget =
                self.triangles > allowance.triangles && triangles > tree[id].visible_triangles();
            if !bound && (count < allowance.new_tiles / 2 || relieves_budget) {
                self.triangles += tree[id].visible_triangles() - triangles;
                count += usize::from(tree[id].mesh().is_some());
                unsplit(tree, id);
                self.revision += 1;
                tree[id].revision = self.revision;
            }
        }
        count
    }

    fn refine(
        &mut self,
        tree: &mut Tree,
        ripe: &[NodeId],
        allowance: Allowance,
        room: usize,
    ) -> usize {
        let mut count = 0;
        for &id in ripe {
            let (swap, meshes, triangles) = if tree[id].successor.is_some() {
                (Swap::Renew(id), 1, 0)
            } else {
                let triangles: i64 =
                    tree.children(id).map(|child| tree[child].visible_triangles()).sum();
                (Swap::Split(id), meshes_under(tree, id), triangles - tree[id].visible_triangles())
            };
            if triangles > 0 && self.triangles + triangles > allowance.triangles {
                continue;
            }
            self.busy = true;
            if count + meshes <= room && !is_bound(&tree[id]) {
                (count, self.triangles) = (count + meshes, self.triangles + triangles);
                self.apply(tree, swap);
            }
        }
        count
    }

    fn apply(&mut self, tree: &mut Tree, swap: Swap) {
        self.revision += 1;
        match swap {
            Swap::Split(id) => {
                tree[id].split = true;
                tree.children(id).for_each(|child| tree[child].revision = self.revision);
            }
            Swap::Renew(id) => {
                renew(&mut tree[id]);
                tree[id].revision = self.revision;
            }
        }
    }
}

fn renew(node: &mut Node) {
    if let Some(content) = node.successor.take() {
        node.facts = content.facts;
        node.content = Some(content);
    }
}

fn unsplit(tree: &mut Tree, id: NodeId) {
    if std::mem::take(&mut tree[id].split) {
        tree.children(id).for_each(|child| unsplit(tree, child));
    }
}
