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
    /// Visible tiles. One that several views show counts once.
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
        let imagery = self.loader.imagery.as_ref().map(|imagery| &imagery.store);
        let mut stats = SceneStats {
            pending: self.loader.pending(),
            memory_bytes: self.resident.bytes()
                + self.tree.bytes()
                + self.loader.terrain.bytes
                + imagery.map_or(0, |store| store.bytes),
            failed: self.loader.failed_builds,
            invalid_inputs: self.inputs.refused,
            ..SceneStats::default()
        };
        for counts in
            [self.loader.terrain.counts, imagery.map(|store| store.counts).unwrap_or_default()]
        {
            stats.loaded += counts.loaded;
            stats.absent += counts.absent;
            stats.failed += counts.failed;
            stats.retries += counts.retries;
        }
        for id in self.drawn.nodes() {
            let Some(mesh) = self.resident.mesh(id) else { continue };
            if self.selection.ratings[id].is_visible() {
                stats.drawn += 1;
                stats.triangles += self.tree[id].metrics.cost.triangles as usize;
            }
            stats.max_zoom = stats.max_zoom.max(mesh.source_zoom());
        }
        stats
    }
}
