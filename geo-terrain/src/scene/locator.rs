//! Finds the mesh of the cut at a place.

use super::tree::{NodeId, Tree};
use crate::TileMesh;
use crate::tiling::Fixed;
use std::sync::Arc;

/// Marks a link to a mesh. Any other link is the index of the first of four links.
const LEAF: u32 = 1 << 31;
/// A leaf past the end of the meshes.
const NO_GROUND: u32 = u32::MAX;

/// A copy of the cut that is small enough to stay in the processor's cache.
#[derive(Default)]
pub(super) struct Locator {
    /// The roots come first.
    links: Vec<u32>,
    meshes: Vec<Arc<TileMesh>>,
    /// The scene's revision when the copy was made.
    revision: Option<u64>,
    focus: [Fixed; 2],
    /// The links from a root to the tile under the camera. Tiles grow with their distance from there, so any
    /// other tile lies only a level or two below the node at which its own way parts from this one.
    way: Vec<u32>,
}

impl Locator {
    /// A camera beyond the map's edge leaves the focus where it was.
    pub fn look_from(&mut self, place: Option<[Fixed; 2]>) {
        self.focus = place.unwrap_or(self.focus);
    }

    /// To be called whenever the cut or the focus may have changed.
    pub fn refresh(&mut self, tree: &Tree, revision: u64) {
        if self.revision.replace(revision) != Some(revision) {
            self.meshes.clear();
            self.links.clear();
            self.copy(tree, tree.roots());
        }
        let mut link = self.links[self.focus[0].tile(0)];
        self.way.clear();
        self.way.push(link);
        while link & LEAF == 0 {
            link = self.child(link, self.way.len() as u32, self.focus);
            self.way.push(link);
        }
    }

    /// Returns the index of the siblings' first link.
    fn copy(&mut self, tree: &Tree, siblings: std::ops::Range<NodeId>) -> u32 {
        let first = self.links.len();
        self.links.resize(first + siblings.len(), NO_GROUND);
        for (slot, id) in (first..).zip(siblings) {
            if tree[id].split {
                self.links[slot] = self.copy(tree, tree.children(id));
            } else if let Some(mesh) = tree[id].mesh() {
                self.links[slot] = LEAF | self.meshes.len() as u32;
                self.meshes.push(mesh.clone());
            }
        }
        first as u32
    }

    /// The child at `zoom` on the way to a place.
    #[inline(always)]
    fn child(&self, link: u32, zoom: u32, [x, y]: [Fixed; 2]) -> u32 {
        self.links[link as usize + (x.tile(zoom) & 1) + 2 * (y.tile(zoom) & 1)]
    }

    #[inline(always)]
    pub fn mesh_at(&self, place: [Fixed; 2]) -> Option<&TileMesh> {
        let deepest = self.way.len().checked_sub(1)?;
        let (mut link, mut zoom) = match Fixed::common_zoom(place, self.focus) {
            Some(zoom) => (self.way[deepest.min(zoom as usize)], zoom),
            None => (self.links[place[0].tile(0)], 0),
        };
        while link & LEAF == 0 {
            zoom += 1;
            link = self.child(link, zoom, place);
        }
        self.meshes.get((link & !LEAF) as usize).map(|mesh| &**mesh)
    }
}
