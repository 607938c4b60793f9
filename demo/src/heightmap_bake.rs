//! Terrain and particles: the ground around the camera, as the particles' heightmap.

use anyhow::Result;
use geo_terrain::{GeoFrame, GeoScene, Grid};
use glam::{DVec2, UVec2, Vec3, Vec3Swizzles};
use particles::Heightmap;

const NODES: u32 = 256;
/// Fine enough to follow a crease between two triangles within centimetres; 96 m a side in all.
const CELL: f32 = 0.375;

/// A grid of the drawn ground's world heights, baked again only where it has to be.
pub struct HeightmapBake {
    map: Heightmap,
    frame: Option<GeoFrame>,
    revision: u64,
}

impl HeightmapBake {
    /// A grid of which nothing is known yet.
    pub fn new() -> Result<Self> {
        Ok(Self { map: Heightmap::new(UVec2::splat(NODES), CELL)?, frame: None, revision: 0 })
    }

    /// Scrolls to `center` by whole cells, and bakes the nodes that are new or whose tile has
    /// changed. Returns how many that was.
    pub fn bake(&mut self, scene: &GeoScene, frame: &GeoFrame, center: Vec3) -> Result<usize> {
        self.map.center_on(center.xz())?;
        if self.frame.replace(*frame) == Some(*frame) {
            for changed in scene.changed_since(self.revision, frame) {
                self.map.invalidate(changed.min.xz(), changed.max.xz());
            }
        } else {
            self.map.invalidate_all();
        }
        self.revision = scene.revision();
        let mut failure = None;
        let baked = self.map.bake(|patch| {
            let step = DVec2::splat(CELL.into());
            let grid = Grid {
                origin: patch.origin.as_dvec2(),
                step,
                columns: patch.columns,
                rows: patch.rows,
            };
            failure = scene
                .fill_ground_y(frame, &grid, patch.heights, patch.stride)
                .err()
                .or(failure.take());
        });
        failure.map_or(Ok(baked), |error| Err(error.into()))
    }

    /// The grid as last baked.
    pub fn map(&self) -> &Heightmap {
        &self.map
    }
}
