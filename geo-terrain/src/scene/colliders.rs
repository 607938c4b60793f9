//! The tiles that the host has colliders for, and the proposals that change them.

use super::Snapshot;
use super::cut::Swap;
use super::per_node::PerNode;
use super::selection::Lock;
use super::tree::{NodeId, Tree};
use crate::{MeshId, TileMesh};
use std::collections::HashSet;
use std::sync::Arc;

/// Names one [`Proposal`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ProposalId(u64);

/// A change to the ground near the points of interest. It waits, unchanged, until the host has built colliders for it
/// and calls [`GeoScene::accept`](crate::GeoScene::accept).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Proposal {
    /// What to accept.
    pub id: ProposalId,
    /// The colliders that go: replaced, or left behind by the points.
    pub remove: Vec<MeshId>,
    /// The tiles whose colliders come.
    pub add: Vec<Arc<TileMesh>>,
}

/// A proposal, with what accepting it does to the scene.
pub(super) struct Plan {
    proposal: Proposal,
    pub swaps: Vec<Swap>,
    /// All tiles that have a collider afterwards.
    colliders: Vec<NodeId>,
    /// Those and the tiles that the swaps name. They must stay as they are while the plan is open.
    involved: Vec<NodeId>,
}

impl Plan {
    /// Whether there is anything to ask the host.
    pub fn changes_colliders(&self) -> bool {
        !(self.proposal.add.is_empty() && self.proposal.remove.is_empty())
    }
}

#[derive(Default)]
pub(super) struct Colliders {
    /// In the order of the cut.
    tiles: Vec<NodeId>,
    locks: PerNode<Lock>,
    open: Option<Plan>,
    /// How many plans have been opened.
    proposals: u64,
}

impl Colliders {
    pub fn tiles(&self) -> &[NodeId] {
        &self.tiles
    }

    pub fn locks(&self) -> &PerNode<Lock> {
        &self.locks
    }

    pub fn proposal(&self) -> Option<&Proposal> {
        self.open.as_ref().map(|plan| &plan.proposal)
    }

    /// The tiles that the open proposal counts on.
    pub fn proposed(&self) -> &[NodeId] {
        self.open.as_ref().map_or(&[], |plan| &plan.involved)
    }

    /// The plan to make `swaps`, and then give a collider to each tile near a point of interest and to no other.
    /// `None` if that would change nothing.
    pub fn plan(&self, scene: Snapshot<'_>, swaps: Vec<Swap>) -> Option<Plan> {
        let Snapshot { tree, selection, resident } = scene;
        if swaps.is_empty() && self.matches_near_tiles(scene) {
            return None;
        }
        let planned: HashSet<_> = swaps.iter().copied().collect();
        let (mut colliders, mut add, mut kept) = (Vec::new(), Vec::new(), HashSet::new());
        selection.walk_near(tree, &planned, &mut |id| {
            let is_replaced = planned.contains(&Swap::Replace(id));
            let mesh = if is_replaced { resident.replacement_mesh(id) } else { resident.mesh(id) };
            let Some(mesh) = mesh else { return };
            colliders.push(id);
            if self.locks[id].has_collider && !is_replaced {
                kept.insert(id);
            } else {
                add.push(mesh.clone());
            }
        });
        let gone = self.tiles.iter().filter(|id| !kept.contains(id));
        let remove = gone.filter_map(|&id| Some(resident.mesh(id)?.id())).collect();
        let involved = swaps.iter().flat_map(|&swap| tiles_of(swap, tree));
        Some(Plan {
            proposal: Proposal { id: ProposalId(self.proposals + 1), remove, add },
            involved: involved.chain(colliders.iter().copied()).collect(),
            swaps,
            colliders,
        })
    }

    /// Whether the ground near the points of interest has colliders, and no other has.
    fn matches_near_tiles(&self, scene: Snapshot<'_>) -> bool {
        let (mut colliders, mut matches) = (self.tiles.iter(), true);
        scene.selection.walk_near(scene.tree, &HashSet::new(), &mut |id| {
            matches &= scene.resident.mesh(id).is_none() || colliders.next() == Some(&id);
        });
        matches && colliders.next().is_none()
    }

    /// Puts a plan to the host.
    pub fn open(&mut self, plan: Plan) {
        plan.involved.iter().for_each(|&id| self.locks[id].is_proposed = true);
        self.proposals += 1;
        self.open = Some(plan);
    }

    /// If `id` names the open proposal, takes on its colliders and returns the swaps that go with them.
    pub fn accept(&mut self, id: ProposalId) -> Option<Vec<Swap>> {
        let plan = self.open.take_if(|plan| plan.proposal.id == id)?;
        plan.involved.iter().chain(&self.tiles).for_each(|&id| self.locks[id] = Lock::default());
        self.tiles = plan.colliders;
        self.tiles.iter().for_each(|&id| self.locks[id].has_collider = true);
        Some(plan.swaps)
    }
}

/// The tile that a swap names, and any children that it brings in.
fn tiles_of(swap: Swap, tree: &Tree) -> impl Iterator<Item = NodeId> {
    let (id, children) = match swap {
        Swap::Refine(id) => (id, tree.children(id)),
        Swap::Merge(id) | Swap::Replace(id) => (id, 0..0),
    };
    children.chain([id])
}
