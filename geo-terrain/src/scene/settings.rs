//! How much detail a scene shows, and at what cost.

use crate::{Error, Palette, ScatterRule};

/// The settings of a [`GeoScene`](crate::GeoScene).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SceneSettings {
    /// The most triangles in the visible tiles, skirts included. Only points of interest can force more.
    /// A smaller budget makes lighter meshes of the same tiles, or of fewer. Several views share it, and a tile that
    /// more than one shows counts once. Default: 500,000.
    pub triangle_budget: usize,
    /// A tile is refined while its error covers more pixels than this, and the budgets allow. That is its error
    /// with a full mesh: a tight `triangle_budget` adds to it. Default: 1.5.
    pub max_screen_error: f32,
    /// Imagery is refined while one of its texels covers more pixels than this. Default: 2.
    pub max_texel_size: f32,
    /// The bytes of tiles, meshes and textures to keep. Only points of interest can force more. Default: 512 MiB.
    pub memory_budget: usize,
    /// About how many meshes and imagery textures may join the drawn set in one update or proposal; at least 4. Default: 8.
    pub max_new_tiles: usize,
    /// Threads that mesh and texture. With 0, no thread is started, and `update` does a share of all work itself,
    /// loading included, in a repeatable order. Default: one fewer than the cores, from 2 to 6.
    pub workers: usize,
    /// Requests in flight at once to each remote source. Default: 12.
    pub connections: usize,
    /// The colours of ground without imagery. Default: the source's.
    pub palette: Option<Palette>,
    /// Where plants and rocks stand. Each tile has its places in [`TileMesh::scatter`](crate::TileMesh::scatter). Default: none.
    pub scatter: Vec<ScatterRule>,
    /// The strength of made-up ledges, cliff bands, gullies and rims where the data is too coarse to have any, from 0 to 1.
    /// Ground under 15° stays within 1 m of the data, and the rest within 15 m. Default: 0.
    pub relief: f32,
    /// Whether seas and lakes are found. The surface is then the water's, with [its depth](crate::GeoScene::water_depth_at). Default: false.
    pub water: bool,
}

impl Default for SceneSettings {
    fn default() -> Self {
        Self {
            triangle_budget: 500_000,
            max_screen_error: 1.5,
            max_texel_size: 2.0,
            memory_budget: 512 << 20,
            max_new_tiles: 8,
            workers: std::thread::available_parallelism()
                .map_or(2, |cores| (cores.get() - 1).clamp(2, 6)),
            connections: 12,
            palette: None,
            scatter: Vec::new(),
            relief: 0.0,
            water: false,
        }
    }
}

impl SceneSettings {
    pub(super) fn validate(&self) -> Result<(), Error> {
        ScatterRule::validate_all(&self.scatter)?;
        let checks = [
            ("triangle_budget", self.triangle_budget >= 1000, "at least 1,000"),
            ("max_screen_error", self.max_screen_error >= 0.01, "at least 0.01"),
            ("max_texel_size", self.max_texel_size >= 0.01, "at least 0.01"),
            ("memory_budget", self.memory_budget >= 1 << 20, "at least 1 MiB"),
            ("max_new_tiles", self.max_new_tiles >= 4, "at least 4, the children of one tile"),
            ("relief", (0.0..=1.0).contains(&self.relief), "from 0 to 1"),
            ("workers", self.workers <= 256, "at most 256"),
            ("connections", (1..=256).contains(&self.connections), "from 1 to 256"),
        ];
        checks.iter().find(|check| !check.1).map_or(Ok(()), |(field, _, rule)| {
            Err(Error::invalid(field, format!("it must be {rule}")))
        })
    }

    /// The part of the memory budget for one use.
    pub(super) fn bytes_for(&self, share: Share) -> usize {
        self.memory_budget / 100 * share as usize
    }
}

/// Percentages of the memory budget.
#[derive(Clone, Copy)]
pub(super) enum Share {
    /// The tiles that selection asks for. It is a part of `Tiles`.
    Selected = 60,
    /// Those, and the ones kept in case the camera comes back.
    Tiles = 70,
    /// Imagery beyond one plain texture a tile.
    SharpImagery = 14,
    /// Decoded source tiles, for terrain and for imagery each.
    Source = 8,
}
