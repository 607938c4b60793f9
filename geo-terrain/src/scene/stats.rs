//! What a scene counts.

use super::GeoScene;

/// A scene's counters. Those of source tiles add up terrain and imagery.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct SceneStats {
    /// Source tiles loaded so far.
    pub loaded: u64,
    /// Source tiles found to be absent so far.
    pub absent: u64,
    /// Source tiles given up on so far, and meshes and textures whose making or hook failed.
    pub failed: u64,
    /// Passing faults so far after which a tile was asked for again.
    pub retries: u64,
    /// Meshes and textures that are wanted and not yet made.
    pub pending: usize,
    /// Visible tiles.
    pub drawn: usize,
    /// Their triangles, skirts included.
    pub triangles: usize,
    /// The deepest source zoom in the surface.
    pub max_zoom: u8,
    /// Bytes held in tiles, meshes and textures.
    pub memory_bytes: usize,
    /// Views and points of interest ignored so far, for a value that is not finite or out of range.
    /// [`GeoScene::input_error`] gives the cause.
    pub invalid_inputs: u64,
}

impl GeoScene {
    /// The counters.
    pub fn stats(&self) -> SceneStats {
        let imagery = self.imagery.as_ref().map(|imagery| &imagery.store);
        let mut stats = SceneStats {
            pending: self.pending(),
            memory_bytes: self.node_bytes
                + size_of_val(&*self.tree.nodes)
                + self.terrain.bytes
                + imagery.map_or(0, |store| store.bytes),
            failed: self.failed_builds,
            invalid_inputs: self.invalid_inputs,
            ..SceneStats::default()
        };
        for counts in [self.terrain.counts, imagery.map(|store| store.counts).unwrap_or_default()] {
            stats.loaded += counts.loaded;
            stats.absent += counts.absent;
            stats.failed += counts.failed;
            stats.retries += counts.retries;
        }
        for node in self.drawn.iter().map(|drawn| &self.tree[drawn.node]) {
            stats.drawn += usize::from(node.verdict.visible);
            stats.triangles += node.visible_triangles() as usize;
            stats.max_zoom = stats.max_zoom.max(node.mesh().map_or(0, |mesh| mesh.source_zoom()));
        }
        stats
    }
}
