//! The drawn set: the cut's tiles that have ground, each with its imagery, and a record of when they changed.

use super::Snapshot;
use super::content::Draped;
use super::cut::Swap;
use super::locator::Locator;
use super::per_node::PerNode;
use super::selection::{Loaded, ViewMask};
use super::tree::{NodeId, Tree};
use crate::{Swatch, Texture, TileMesh, UvTransform};
use glam::{DVec2, Vec2, Vec3, Vec3Swizzles};
use std::sync::Arc;

/// One tile of the surface, ready to draw.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct DrawnTile<'a> {
    /// Its triangles.
    pub mesh: &'a Arc<TileMesh>,
    /// Whether it is in the view, or in any of several. One that is not may still cast a shadow into it.
    pub visible: bool,
    /// sRGB: imagery, or colour from height and slope. Several tiles may share it.
    pub color: &'a Arc<Texture>,
    /// From the mesh's uvs to those of `color`.
    pub color_uv: UvTransform,
    /// Linear: `xyz * 0.5 + 0.5` in the mesh's own axes. It is sampled with the mesh's uvs as they are.
    pub normals: &'a Arc<Texture>,
    /// Whether it is within reach of a point of interest. Other tiles may be blended into view, and these must not be.
    pub is_near: bool,
    visible_in: ViewMask,
    /// The tile's extent in metres, if its colour is imagery.
    imagery_size: Option<Vec2>,
}

impl DrawnTile<'_> {
    /// The imagery over some 8 m around a point in the mesh's own axes, such as a [`ScatterPoint`](crate::ScatterPoint)'s.
    /// `None` if the tile has no imagery. It may change as sharper imagery comes.
    pub fn swatch(&self, position: Vec3) -> Option<Swatch> {
        const BLUR: f32 = 8.0;
        let (size, UvTransform { scale, offset }) = (self.imagery_size?, self.color_uv);
        let texel = 1.0 / self.normals.width() as f32;
        let uv =
            (position.xz() / size + 0.5).clamp(Vec2::ZERO, Vec2::ONE) * (1.0 - texel) + texel / 2.0;
        let [red, green, blue, _] = self.color.texel(uv * scale + offset, size.y / scale.y / BLUR);
        Some(Swatch::new([red, green, blue]))
    }

    /// Whether it is in the view that had this index in [`GeoScene::update_views`](crate::GeoScene::update_views).
    /// No tile is in a view that was not given.
    pub fn is_visible_in(&self, view: usize) -> bool {
        view < ViewMask::BITS as usize && self.visible_in >> view & 1 == 1
    }
}

#[derive(Clone, Copy)]
struct Entry {
    node: NodeId,
    /// The node, or the ancestor, with the sharpest imagery.
    imagery: Option<NodeId>,
}

#[derive(Default)]
pub(super) struct Drawn {
    entries: Vec<Entry>,
    pub locator: Locator,
    /// How many swaps there have been.
    revision: u64,
    /// The revision at which each node last joined the cut, or changed on it.
    changed_at: PerNode<u64>,
    /// Whether `entries` lags behind the cut or the imagery.
    is_stale: bool,
    has_imagery: bool,
}

impl Drawn {
    pub fn nodes(&self) -> impl Iterator<Item = NodeId> {
        self.entries.iter().map(|entry| entry.node)
    }

    pub fn tiles<'a>(&'a self, scene: Snapshot<'a>) -> impl Iterator<Item = DrawnTile<'a>> + Clone {
        self.entries.iter().filter_map(move |entry| entry.describe(scene))
    }

    pub fn revision(&self) -> u64 {
        self.revision
    }

    pub fn has_changed_since(&self, id: NodeId, revision: u64) -> bool {
        self.changed_at[id] > revision
    }

    pub fn note_swap(&mut self, tree: &Tree, swap: Swap) {
        let changed = match swap {
            Swap::Refine(id) => tree.children(id),
            Swap::Merge(id) | Swap::Replace(id) => id..id + 1,
        };
        self.revision += 1;
        changed.for_each(|id| self.changed_at[id] = self.revision);
        self.is_stale = true;
    }

    pub fn note_new_imagery(&mut self) {
        (self.is_stale, self.has_imagery) = (true, true);
    }

    /// Catches up with what has been noted.
    pub fn refresh(&mut self, scene: Snapshot<'_>) {
        if !std::mem::take(&mut self.is_stale) {
            return;
        }
        self.locator.refresh(scene, self.revision);
        self.entries.clear();
        for &node in scene.selection.cut.tiles() {
            if scene.resident.states()[node].loaded == Loaded::Mesh {
                let imagery = if self.has_imagery { sharpest(scene, node) } else { None };
                self.entries.push(Entry { node, imagery });
            }
        }
    }
}

/// Of a node and its ancestors, the one whose imagery has the finest texels. Of equals, the deepest.
fn sharpest(scene: Snapshot<'_>, node: NodeId) -> Option<NodeId> {
    let mut best: Option<(u8, NodeId)> = None;
    for id in std::iter::successors(Some(node), |&id| scene.tree[id].parent) {
        let zoom = scene.tree[id].tile.zoom;
        let beats_best = |sharpness| best.is_none_or(|best| zoom + sharpness > best.0);
        if !beats_best(Draped::MOST_SHARPNESS) {
            break;
        }
        if let Some(drape) = scene.resident.drape(id)
            && drape.texture.is_some()
            && beats_best(drape.sharpness)
        {
            best = Some((zoom + drape.sharpness, id));
        }
    }
    best.map(|(_, id)| id)
}

impl Entry {
    fn describe(self, scene: Snapshot<'_>) -> Option<DrawnTile<'_>> {
        let Snapshot { tree, selection, resident } = scene;
        let (tile, surface) = (tree[self.node].tile, resident.surface(self.node)?);
        let imagery = self
            .imagery
            .and_then(|id| Some((tree[id].tile, resident.drape(id)?.texture.as_ref()?)));
        // Where the tile's north-west corner lies in the colour texture, and how much of it the tile spans.
        let (color, corner, span) = match imagery {
            Some((owner, texture)) => (
                texture,
                owner.within(tile.to_map(DVec2::ZERO)).as_vec2(),
                (tile.span() / owner.span()) as f32,
            ),
            None => {
                let texel = 1.0 / surface.painted.width() as f32;
                (&surface.painted, Vec2::splat(texel / 2.0), 1.0 - texel)
            }
        };
        // The mesh's uvs start and end in the middle of the normal texture's edge texels.
        let texel = 1.0 / surface.normals.width() as f32;
        let scale = Vec2::splat(span / (1.0 - texel));
        let rating = &selection.ratings[self.node];
        Some(DrawnTile {
            mesh: &surface.mesh,
            visible: rating.is_visible(),
            color,
            color_uv: UvTransform { scale, offset: corner - scale * texel / 2.0 },
            normals: &surface.normals,
            visible_in: rating.visible_in,
            is_near: rating.is_near,
            imagery_size: imagery.map(|_| surface.size.into()),
        })
    }
}
