//! All that a height query needs of a tile, laid out so that it reads two lines of memory.

use super::drift::Margins;
use super::split_tree::SplitTree;
use crate::GeoFrame;
use crate::geodesy::{Meridian, Parallel};
use crate::tiling::Fixed;
use glam::{DVec3, Vec4};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// Clones share their tables.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct HeightIndex {
    tree: SplitTree,
    /// For each leaf of the tree: its upward unit normal along ECEF's axes, and its plane's distance from `origin`.
    /// NaN for a hole, and for a triangle with a corner at a pole.
    #[serde(with = "crate::wire::bulk")]
    planes: Arc<[Vec4]>,
    /// The tile's centre, in ECEF.
    #[serde(with = "crate::wire::plain")]
    origin: DVec3,
    pub margins: Margins,
    pub zoom: u8,
    pub source_zoom: u8,
}

/// Where the ellipsoid's normal at a place meets a triangle.
pub(crate) struct Footing {
    /// Metres above the ellipsoid.
    pub height: f64,
    /// The cosine of the triangle's slope.
    pub level: f64,
}

impl HeightIndex {
    /// `leaves` has the corners of each of the tree's leaves in `frame`, or `None` for a hole.
    pub(super) fn new(
        tree: SplitTree,
        leaves: impl Iterator<Item = Option<[DVec3; 3]>>,
        frame: &GeoFrame,
        margins: Margins,
        [zoom, source_zoom]: [u8; 2],
    ) -> Self {
        let plane = |[a, b, c]: [DVec3; 3]| {
            let normal = (*frame.axes() * (b - a).cross(c - a)).normalize().as_vec3();
            // Taking the distance along the rounded normal keeps the plane on the triangle.
            normal.extend(normal.as_dvec3().dot(*frame.axes() * a) as f32)
        };
        let planes = leaves.map(|leaf| leaf.map_or(Vec4::NAN, plane)).collect();
        Self { tree, planes, origin: frame.world_to_ecef(DVec3::ZERO), margins, zoom, source_zoom }
    }

    pub(super) fn bytes(&self) -> usize {
        self.tree.bytes() + size_of_val(&*self.planes)
    }

    /// The leaf that the map shows at a place in the tile.
    #[inline(always)]
    pub(super) fn leaf(&self, at: [Fixed; 2]) -> usize {
        self.tree.locate(at.map(|at| at.within(self.zoom)))
    }

    /// Whether another triangle than that leaf's may lie over the place.
    #[inline(always)]
    pub fn is_near_an_edge(&self, at: [Fixed; 2]) -> bool {
        self.margins.hold(at.map(|at| at.within(self.zoom)), self.tree.bits)
    }

    /// Whether a triangle of another tile may.
    pub fn is_near_a_seam(&self, at: [Fixed; 2]) -> bool {
        self.margins.seam_holds(at[1].within(self.zoom))
    }

    /// That leaf's plane at a place, given both on the map and on the ellipsoid. `None` where there is no plane.
    #[inline(always)]
    pub fn footing(
        &self,
        at: [Fixed; 2],
        meridian: Meridian,
        parallel: Parallel,
    ) -> Option<Footing> {
        let plane = self.planes[self.leaf(at)];
        let normal = plane.truncate().as_dvec3();
        let rise = normal.dot(parallel.up(meridian));
        let gap = f64::from(plane.w) - normal.dot(parallel.point(meridian, 0.0) - self.origin);
        // One Newton step undoes the rounding of the normal's length, which would tilt level ground by 0.02°.
        let level = rise * (1.5 - 0.5 * normal.length_squared());
        (!plane.w.is_nan()).then_some(Footing { height: gap / rise, level })
    }
}
