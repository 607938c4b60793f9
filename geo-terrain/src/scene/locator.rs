//! Finds the tile of the cut at a place.

use super::tree::{Node, NodeId, Tree};
use glam::DVec2;

/// Map coordinates become fixed-point numbers, whose bits spell the way down the tree.
const BITS: u32 = 32;

/// The way from a root to the tile under the camera. Tiles grow with their distance from there, so any
/// other tile lies only a level or two below the node at which its own way parts from this one.
#[derive(Default)]
pub(super) struct Locator {
    focus: [i64; 2],
    way: Vec<NodeId>,
}

#[inline]
fn fixed(tree: &Tree, map: DVec2) -> [i64; 2] {
    let fixed = |at: f64, roots: u32| {
        ((at * (1u64 << BITS) as f64) as i64).clamp(0, (i64::from(roots) << BITS) - 1)
    };
    [fixed(map.x, tree.roots().end), fixed(map.y, 1)]
}

/// The child on the way to a place, if the node is split.
#[inline]
fn step(node: &Node, [x, y]: [i64; 2]) -> Option<NodeId> {
    let bit = BITS - 1 - u32::from(node.tile.zoom);
    node.children
        .filter(|_| node.split)
        .map(|first| first + ((x >> bit & 1) + 2 * (y >> bit & 1)) as NodeId)
}

impl Locator {
    pub fn look_from(&mut self, tree: &Tree, map: DVec2) {
        self.focus = fixed(tree, map);
    }

    /// To be called whenever the cut has changed.
    pub fn refresh(&mut self, tree: &Tree) {
        self.way.clear();
        self.way.extend(std::iter::successors(Some((self.focus[0] >> BITS) as NodeId), |&id| {
            step(&tree[id], self.focus)
        }));
    }

    #[inline]
    pub fn leaf_at<'a>(&self, tree: &'a Tree, map: DVec2) -> Option<&'a Node> {
        if !(map.x >= 0.0 && (0.0..=1.0).contains(&map.y)) {
            return None;
        }
        let place = fixed(tree, map);
        let differing = (place[0] ^ self.focus[0]) | (place[1] ^ self.focus[1]);
        let mut id = match differing.leading_zeros().checked_sub(64 - BITS) {
            Some(shared) => *self.way.get(shared as usize).or(self.way.last())?,
            None => (place[0] >> BITS) as NodeId,
        };
        while let Some(child) = step(&tree[id], place) {
            id = child;
        }
        Some(&tree[id])
    }
}
