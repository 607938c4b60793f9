//! Finds the tile of the cut at a place.
//!
//! It is a copy of the cut that takes four levels a step. Every look-up takes the same steps, with no branch on the
//! place, so that a processor can start on the next query while this one waits for memory.

use super::Snapshot;
use super::resident::Resident;
use super::tree::NodeId;
use crate::TileMesh;
use crate::mesh::HeightIndex;
use crate::tiling::Fixed;
use glam::DVec2;
use std::hint::select_unpredictable;

/// Marks a link to a tile. Any other link is the index of a table's first link.
const LEAF: u32 = 1 << 31;
/// A leaf past the end of the tiles.
const NO_GROUND: u32 = u32::MAX;
/// Levels of the tree that one table spans.
const STRIDE: u32 = 4;
/// Links along a table's side.
const SIDE: usize = 1 << STRIDE;

#[derive(Default)]
pub(super) struct Locator {
    /// Tables, in rows. The first has the roots in its north-west corner.
    links: Vec<u32>,
    tiles: Vec<HeightIndex>,
    /// The node of each.
    nodes: Vec<NodeId>,
    /// The zooms of the first table's links and of the deepest table's.
    zooms: [u32; 2],
    /// The scene's revision when the copy was made.
    revision: Option<u64>,
}

impl Locator {
    /// To be called whenever the cut may have changed.
    pub fn refresh(&mut self, scene: Snapshot<'_>, revision: u64) {
        if self.revision.replace(revision) == Some(revision) {
            return;
        }
        let zooms = scene.selection.cut.tiles().iter().map(|&id| scene.tree[id].tile.zoom);
        let deepest = u32::from(zooms.max().unwrap_or(0));
        self.zooms = [deepest % STRIDE, deepest];
        self.tiles.clear();
        self.nodes.clear();
        self.links.clear();
        self.links.resize(SIDE * SIDE, NO_GROUND);
        let width = 1 << self.zooms[0];
        scene.tree.roots().for_each(|root| self.copy(scene, root, root as usize * width, width));
        for index in 0..self.tiles.len() {
            if let Some(overhang) = self.overhang(scene, self.nodes[index]) {
                self.tiles[index].margins.widen_seam(overhang);
            }
        }
    }

    /// How far, in its own widths, a tile may be covered by its neighbour towards the equator, whose edge bows polewards.
    fn overhang(&self, scene: Snapshot<'_>, id: NodeId) -> Option<f64> {
        let tile = scene.tree[id].tile;
        let is_northern = tile.to_map(DVec2::splat(0.5)).y < 0.5;
        let beside = tile.to_map(DVec2::new(0.5, if is_northern { 1.001 } else { -0.001 }));
        let at = [Fixed::new(beside.x, scene.tree.roots().end)?, Fixed::new(beside.y, 1)?];
        let neighbour = self.mesh_at(scene.resident, at)?;
        Some(neighbour.drift.longest_edge * neighbour.tile().span() / tile.span())
    }

    /// Fills the square of links that a node covers, `width` wide from `corner`.
    fn copy(&mut self, scene: Snapshot<'_>, id: NodeId, mut corner: usize, mut width: usize) {
        if scene.selection.cut.is_refined(id) {
            if width == 1 {
                let table = self.links.len();
                self.links.resize(table + SIDE * SIDE, NO_GROUND);
                self.links[corner] = table as u32;
                (corner, width) = (table, SIDE);
            }
            for (child, step) in scene.tree.children(id).zip([0, 1, SIDE, SIDE + 1]) {
                self.copy(scene, child, corner + step * width / 2, width / 2);
            }
        } else if let Some(mesh) = scene.resident.mesh(id) {
            for row in 0..width {
                self.links[corner + row * SIDE..][..width].fill(LEAF | self.tiles.len() as u32);
            }
            self.tiles.push(mesh.heights.clone());
            self.nodes.push(id);
        }
    }

    #[inline(always)]
    pub fn tile_at(&self, at: [Fixed; 2]) -> Option<&HeightIndex> {
        self.tiles.get(self.index_at(at)?)
    }

    pub fn mesh_at<'a>(&self, resident: &'a Resident, at: [Fixed; 2]) -> Option<&'a TileMesh> {
        Some(resident.mesh(*self.nodes.get(self.index_at(at)?)?)?)
    }

    #[inline(always)]
    fn index_at(&self, [x, y]: [Fixed; 2]) -> Option<usize> {
        let cell = |zoom| x.tile(zoom) % SIDE + y.tile(zoom) % SIDE * SIDE;
        let [mut zoom, deepest] = self.zooms;
        let mut link = *self.links.get(cell(zoom))?;
        while zoom < deepest {
            zoom += STRIDE;
            // A leaf points past the links, so it reads the last one and ignores it.
            let below = self.links[(link as usize | cell(zoom)).min(self.links.len() - 1)];
            link = select_unpredictable(link & LEAF == 0, below, link);
        }
        Some((link & !LEAF) as usize)
    }
}
