//! The triangles of one tile.

use super::HeightIndex;
use super::drift::Drift;
use crate::wire::Bulk;
use crate::{Aabb, GeoFrame, Rigid, ScatterPoint, TileId};
use glam::{DVec2, Mat4};
use serde::{Deserialize, Serialize};
use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering};

/// Names one set of triangles. No other mesh in the process has, or will have, the same id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct MeshId(u64);

impl MeshId {
    pub(super) fn next() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }

    /// The id as a number.
    pub fn get(self) -> u64 {
        self.0
    }
}

/// A tile's triangles, in metres from its centre, with X east, Y up and Z south there.
///
/// The *surface* comes first in every array. The rest are *skirts*, which hang from the edges to hide the gaps between
/// levels: draw them, but do not collide with them or let them cast shadows.
#[derive(Serialize, Deserialize)]
pub struct TileMesh {
    #[serde(skip, default = "MeshId::next")]
    pub(super) id: MeshId,
    pub(super) tile: TileId,
    pub(crate) frame: GeoFrame,
    #[serde(with = "crate::wire::bulk")]
    pub(super) positions: Vec<[f32; 3]>,
    #[serde(with = "crate::wire::bulk")]
    pub(super) normals: Vec<[f32; 3]>,
    #[serde(with = "crate::wire::bulk")]
    pub(super) uvs: Vec<[f32; 2]>,
    #[serde(with = "crate::wire::bulk")]
    pub(super) triangles: Vec<[u32; 3]>,
    pub(super) surface_vertices: usize,
    pub(super) surface_triangles: usize,
    pub(super) error: f32,
    pub(super) bounds: Aabb,
    pub(crate) surface_bounds: Aabb,
    pub(crate) heights: HeightIndex,
    /// The leaves of `heights` that have no triangle, in order.
    #[serde(with = "crate::wire::bulk")]
    pub(super) holes: Vec<u32>,
    pub(crate) drift: Drift,
    /// Around each run of [`CHUNK`](super::intersect::CHUNK) surface triangles, which lie close together.
    pub(super) chunks: Vec<Aabb>,
    /// For each rule.
    pub(crate) scatter: Vec<Bulk<ScatterPoint>>,
    /// The code of the water's depth at each sample that it was made from. Empty if it is dry.
    pub(crate) depths: Bulk<u8>,
}

impl TileMesh {
    /// A key for the host's copy of this mesh.
    pub fn id(&self) -> MeshId {
        self.id
    }

    /// The ground that it covers. Its zoom may be deeper than the source's, which are cut into smaller tiles.
    #[inline]
    pub fn tile(&self) -> TileId {
        self.tile
    }

    /// The zoom of the source's tile that its heights came from.
    #[inline]
    pub fn source_zoom(&self) -> u8 {
        self.heights.source_zoom
    }

    /// The most by which the surface departs from the heights that it was made from, in metres.
    pub fn error(&self) -> f32 {
        self.error
    }

    /// Every vertex's position.
    pub fn positions(&self) -> &[[f32; 3]] {
        &self.positions
    }

    /// Every vertex's unit normal. The tile's normal texture has more detail.
    pub fn normals(&self) -> &[[f32; 3]] {
        &self.normals
    }

    /// Every vertex's coordinates in the tile's normal texture.
    pub fn uvs(&self) -> &[[f32; 2]] {
        &self.uvs
    }

    /// A counter-clockwise triangle list.
    pub fn indices(&self) -> &[u32] {
        self.triangles.as_flattened()
    }

    /// How many of the indices are the surface's.
    pub fn surface_index_count(&self) -> usize {
        3 * self.surface_triangles
    }

    /// The vertices for a collider.
    pub fn surface_positions(&self) -> &[[f32; 3]] {
        &self.positions[..self.surface_vertices]
    }

    /// The triangles for a collider.
    pub fn surface_triangles(&self) -> &[[u32; 3]] {
        &self.triangles[..self.surface_triangles]
    }

    /// The places of the rule with this index in [`SceneSettings::scatter`](crate::SceneSettings::scatter).
    /// A tile that is wider than the rule's reach has none.
    pub fn scatter(&self, rule: usize) -> &[ScatterPoint] {
        self.scatter.get(rule).map_or(&[], |points| points)
    }

    /// Whether any of it is [water](crate::SceneSettings::water). If so, its normal texture has the depth `d` in
    /// alpha, as `0.5 + 0.5 * d / (|d| + 2)`, in metres that are negative on land.
    pub fn has_water(&self) -> bool {
        !self.depths.is_empty()
    }

    /// In metres and negative on land, at a point from 0 to 1 across the tile.
    pub(crate) fn depth_at(&self, within: DVec2) -> f32 {
        let side = self.depths.len().isqrt();
        if side < 2 {
            return f32::NEG_INFINITY;
        }
        let at = within.clamp(DVec2::ZERO, DVec2::ONE).as_vec2() * (side - 1) as f32;
        let cell = at.floor().min(glam::Vec2::splat((side - 2) as f32));
        let (first, share) = (cell.y as usize * side + cell.x as usize, at - cell);
        let row = |at: usize| {
            f32::from(self.depths[at]) * (1.0 - share.x) + f32::from(self.depths[at + 1]) * share.x
        };
        crate::water::decode(row(first) * (1.0 - share.y) + row(first + side) * share.y)
    }

    /// The box around all vertices, in the tile's own axes.
    pub fn bounds(&self) -> Aabb {
        self.bounds
    }

    /// Where the tile stands in a frame.
    pub fn placement(&self, frame: &GeoFrame) -> Rigid {
        self.frame.transform_to(frame)
    }

    /// The placement as a model matrix.
    pub fn world_from_tile(&self, frame: &GeoFrame) -> Mat4 {
        self.placement(frame).to_mat4()
    }

    /// A box around all vertices, in a frame.
    pub fn world_bounds(&self, frame: &GeoFrame) -> Aabb {
        self.bounds.transformed(&self.placement(frame))
    }

    pub(crate) fn bytes(&self) -> usize {
        32 * self.positions.len()
            + size_of_val(&*self.triangles)
            + self.heights.bytes()
            + size_of_val(&*self.holes)
            + self.depths.len()
            + size_of_val(&*self.chunks)
            + self.scatter.iter().map(|points| size_of_val(&**points)).sum::<usize>()
    }
}

impl fmt::Debug for TileMesh {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("TileMesh");
        fields
            .field("id", &self.id)
            .field("tile", &self.tile)
            .field("triangles", &self.triangles.len())
            .finish_non_exhaustive()
    }
}
