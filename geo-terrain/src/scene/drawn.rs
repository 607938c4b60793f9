//! The drawn set: the cut's tiles that have ground.

use super::tree::{NodeId, Tree};
use crate::{Texture, TileMesh, UvTransform};
use glam::{DVec2, Vec2};
use std::sync::Arc;

/// One tile of the surface, ready to draw.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct DrawnTile<'a> {
    /// Its triangles.
    pub mesh: &'a Arc<TileMesh>,
    /// Whether it is in the view. One that is not may still cast a shadow into it.
    pub visible: bool,
    /// sRGB: imagery, or colour from height and slope. Several tiles may share it.
    pub color: &'a Arc<Texture>,
    /// From the mesh's uvs to those of `color`.
    pub color_uv: UvTransform,
    /// Linear: `xyz * 0.5 + 0.5` in the mesh's own axes. It is sampled with the mesh's uvs as they are.
    pub normals: &'a Arc<Texture>,
}

#[derive(Clone, Copy)]
pub(super) struct Drawn {
    pub node: NodeId,
    /// The node, or the ancestor, with the sharpest imagery.
    imagery: Option<NodeId>,
}

/// Appends the drawn tiles under `id`. `best` is the sharpest imagery above it, with its zoom.
pub(super) fn collect(
    tree: &Tree,
    id: NodeId,
    mut best: Option<(u8, NodeId)>,
    drawn: &mut Vec<Drawn>,
) {
    let node = &tree[id];
    if let Some(drape) = node.drape.as_ref().filter(|drape| drape.texture.is_some()) {
        let zoom = node.tile.zoom + drape.sharpness;
        best = best.filter(|best| best.0 > zoom).or(Some((zoom, id)));
    }
    if node.split {
        tree.children(id).for_each(|child| collect(tree, child, best, drawn));
    } else if node.facts.triangles > 0 {
        drawn.push(Drawn { node: id, imagery: best.map(|best| best.1) });
    }
}

impl Drawn {
    pub fn describe(self, tree: &Tree) -> Option<DrawnTile<'_>> {
        let node = &tree[self.node];
        let surface = node.content.as_ref()?.surface.as_ref()?;
        let imagery = self
            .imagery
            .and_then(|id| Some((tree[id].tile, tree[id].drape.as_ref()?.texture.as_ref()?)));
        // Where the tile's north-west corner lies in the colour texture, and how much of it the tile spans.
        let (color, corner, span) = match imagery {
            Some((owner, texture)) => (
                texture,
                owner.within(node.tile.to_map(DVec2::ZERO)).as_vec2(),
                (node.tile.span() / owner.span()) as f32,
            ),
            None => {
                let texel = 1.0 / surface.painted.width() as f32;
                (&surface.painted, Vec2::splat(texel / 2.0), 1.0 - texel)
            }
        };
        // The mesh's uvs start and end in the middle of the normal texture's edge texels.
        let texel = 1.0 / surface.normals.width() as f32;
        let scale = Vec2::splat(span / (1.0 - texel));
        let color_uv = UvTransform { scale, offset: corner - scale * texel / 2.0 };
        Some(DrawnTile {
            mesh: &surface.mesh,
            visible: node.verdict.visible,
            color,
            color_uv,
            normals: &surface.normals,
        })
    }
}
