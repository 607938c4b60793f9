//! Lets go of what the scene no longer needs.

use super::GeoScene;
use super::settings::Share;

/// Updates for which an unvisited part of the tree is remembered.
const PRUNE_EVERY: u64 = 64;

impl GeoScene {
    /// Drops the content that has gone unneeded for longest. However large the budget, no more is kept spare than
    /// is in use, which is enough to turn round with, so memory does not grow along a journey.
    pub(super) fn evict(&mut self) {
        let sharp =
            if self.imagery.is_some() { self.settings.bytes_for(Share::SharpImagery) } else { 0 };
        let mut in_use = 0;
        self.node_bytes = 0;
        for node in &self.tree.nodes {
            let bytes = node.bytes();
            self.node_bytes += bytes;
            in_use += if node.needed == self.frame { bytes } else { 0 };
        }
        let budget = (self.settings.bytes_for(Share::Tiles) + sharp).min(2 * in_use);
        if self.node_bytes <= budget {
            return;
        }
        let mut spare: Vec<_> = self
            .tree
            .nodes
            .iter_mut()
            .filter(|node| node.needed < self.frame && node.content.is_some())
            .collect();
        spare.sort_unstable_by_key(|node| (node.needed, std::cmp::Reverse(node.tile)));
        for node in spare {
            if self.node_bytes <= budget {
                break;
            }
            self.node_bytes -= node.bytes();
            (node.content, node.successor, node.drape) = (None, None, None);
        }
    }

    pub(super) fn prune(&mut self) {
        if self.frame.is_multiple_of(PRUNE_EVERY) {
            for root in self.tree.roots() {
                self.tree.prune(root, self.frame - PRUNE_EVERY);
            }
        }
    }
}
