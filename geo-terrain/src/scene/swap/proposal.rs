//! Swaps near the points of interest, which wait for the host's consent.

use super::{Allowance, Swap, Swapper, can_split, meshes_under};
use crate::scene::tree::{NodeId, Tree};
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

pub(super) struct Pending {
    proposal: Proposal,
    swaps: Vec<Swap>,
    solid: Vec<NodeId>,
    pub promised: Vec<NodeId>,
}

impl Swapper {
    pub fn proposal(&self) -> Option<&Proposal> {
        self.pending.as_ref().map(|pending| &pending.proposal)
    }

    pub(super) fn propose(&mut self, tree: &mut Tree, ripe: &[NodeId], allowance: Allowance) {
        // Splits are tried out on the tree, several levels deep where the tiles are there, and then undone.
        let (mut queue, mut swaps, mut promised, mut count) =
            (ripe.to_vec(), Vec::new(), Vec::new(), 0);
        let mut next = 0;
        while let Some(&id) = queue.get(next) {
            next += 1;
            if tree[id].successor.is_some() {
                // All at once, so that neighbours keep their common edges.
                swaps.push(Swap::Renew(id));
                promised.push(id);
                continue;
            }
            let grown =
                (count + meshes_under(tree, id)).saturating_sub(usize::from(next > ripe.len()));
            if grown <= allowance.new_tiles {
                count = grown;
                tree[id].split = true;
                swaps.push(Swap::Split(id));
                promised.extend(tree.children(id).chain([id]));
                queue.extend(tree.children(id).filter(|&child| {
                    tree[child].verdict.near && can_split(tree, child, allowance.grant.split)
                }));
            }
        }
        let (mut solid, mut meshes) = (Vec::new(), Vec::new());
        let renewal = |swap: &Swap| if let Swap::Renew(id) = *swap { Some(id) } else { None };
        let renewals: HashSet<_> = swaps.iter().filter_map(renewal).collect();
        tree.walk_cut(tree.roots(), &|node| node.verdict.near, &mut |id, node| {
            let renewed = renewals.contains(&id);
            if let Some(surface) = if renewed { &node.successor } else { &node.content }
                .as_ref()
                .and_then(|c| c.surface.as_ref())
            {
                solid.push(id);
                meshes.push((&surface.mesh, node.solid && !renewed));
            }
        });
        let add: Vec<_> =
            meshes.iter().filter(|(_, kept)| !kept).map(|&(mesh, _)| mesh.clone()).collect();
        let old = self.solid.iter().filter_map(|&id| tree[id].mesh()).map(|mesh| mesh.id());
        let new: HashSet<_> = meshes.iter().map(|(mesh, _)| mesh.id()).collect();
        let remove: Vec<_> = old.filter(|id| !new.contains(id)).collect();
        for swap in &swaps {
            if let Swap::Split(id) = *swap {
                tree[id].split = false;
            }
        }

        self.busy |= !swaps.is_empty();
        if add.is_empty() && remove.is_empty() {
            return swaps.into_iter().for_each(|swap| self.apply(tree, swap));
        }
        promised.extend(&solid);
        promised.iter().for_each(|&id| tree[id].promised = true);
        self.proposals += 1;
        self.pending = Some(Pending {
            proposal: Proposal { id: ProposalId(self.proposals), remove, add },
            swaps,
            solid,
            promised,
        });
    }

    pub fn accept(&mut self, tree: &mut Tree, id: ProposalId) -> bool {
        let Some(pending) = self.pending.take_if(|pending| pending.proposal.id == id) else {
            return false;
        };
        pending.swaps.into_iter().for_each(|swap| self.apply(tree, swap));
        pending.promised.iter().for_each(|&id| tree[id].promised = false);
        self.solid.iter().for_each(|&id| tree[id].solid = false);
        self.solid = pending.solid;
        self.solid.iter().for_each(|&id| tree[id].solid = true);
        self.busy = true;
        true
    }
}
