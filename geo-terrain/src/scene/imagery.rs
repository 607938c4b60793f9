//! Which imagery each tile should have. It follows the cut, and has no say in it.
//!
//! Every tile on or above the cut gets a *plain* texture. A visible tile whose texels would then be too large on the
//! screen gets a *sharp* one, while the memory for those lasts.

use super::content::Draped;
use super::cut::Cut;
use super::events::Tracked;
use super::load::{Finished, MOST_JOBS, Ordered, Product, Task};
use super::resident::Resident;
use super::settings::Share;
use super::tree::{NodeId, Tree};
use super::{SceneSettings, Snapshot};
use crate::jobs::{DrapeJob, Runner};
use crate::stream::Store;
use crate::texture::Drape;
use crate::{ImageTile, TileId, Tiling};
use std::collections::VecDeque;

/// Texels across a plain texture.
const PLAIN: usize = 256;
/// A texture loads as late as a mesh this many times further away, so that the ground itself comes first.
const DELAY: f32 = 1.5;
/// The same for the texture of a refined tile, which finer tiles hide.
const REFINED_DELAY: f32 = 4.0;

pub(super) struct Imagery {
    pub store: Store<ImageTile>,
    /// Finished, and waiting for room in an update.
    pub arrived: VecDeque<(TileId, Box<Tracked<Draped>>)>,
    /// How many tiles wait for a texture.
    pub waiting: usize,
    ground_tiling: Tiling,
    runner: Runner,
    /// Kept for its memory.
    demand: Demand,
    /// Whether the memory for sharp textures goes to the nearest tiles, and does not stay with those that had it first.
    is_rebalancing: bool,
}

#[derive(Default)]
struct Demand {
    /// The tiles whose texture may have to change, each with the sharpness that the views call for.
    tiles: Vec<(NodeId, u8)>,
    /// What the sharp textures on and above the cut take now, beyond plain ones.
    sharp_bytes: usize,
}

/// What a texture takes beyond a plain one, at four bytes a texel and a third more for its mips.
fn extra_bytes(sharpness: u8) -> usize {
    ((PLAIN << sharpness).pow(2) - PLAIN.pow(2)) * 16 / 3
}

/// The greatest sharpness up to `wanted` that `fits`, or else a plain texture's.
fn sharpest(wanted: u8, fits: impl Fn(u8) -> bool) -> u8 {
    (0..=wanted).rfind(|&sharpness| fits(sharpness)).unwrap_or(0)
}

impl Imagery {
    pub fn new(store: Store<ImageTile>, ground_tiling: Tiling, runner: Runner) -> Self {
        Self {
            store,
            arrived: VecDeque::new(),
            waiting: 0,
            ground_tiling,
            runner,
            demand: Demand::default(),
            is_rebalancing: false,
        }
    }

    /// Puts finished textures on their tiles, until `room` of them have come into sight. A sharp one counts as several.
    /// Returns whether there were any.
    pub fn attach(&mut self, tree: &Tree, cut: &Cut, resident: &mut Resident, room: usize) -> bool {
        let (mut used, any) = (0, !self.arrived.is_empty());
        while used < room
            && let Some((tile, drape)) = self.arrived.pop_front()
        {
            if let Some(id) = tree.find(tile).filter(|&id| resident.content(id).is_some()) {
                if !cut.is_refined(id) && drape.texture.is_some() {
                    used += 1 << drape.sharpness;
                }
                resident.insert_drape(id, drape);
            }
        }
        any
    }

    /// Adds jobs for the textures that are missing or of the wrong sharpness.
    ///
    /// `at_rest` says that neither the views nor the cut are changing. The textures then end up the same whatever came before.
    pub fn request(
        &mut self,
        scene: Snapshot<'_>,
        settings: &SceneSettings,
        at_rest: bool,
        jobs: &mut Vec<Ordered>,
    ) {
        self.is_rebalancing &= at_rest;
        self.request_changes(scene, settings, jobs);
        if at_rest && self.waiting == 0 && !self.is_rebalancing {
            self.is_rebalancing = true;
            self.request_changes(scene, settings, jobs);
        }
    }

    fn request_changes(
        &mut self,
        scene: Snapshot<'_>,
        settings: &SceneSettings,
        jobs: &mut Vec<Ordered>,
    ) {
        let (budget, most_jobs) = (settings.bytes_for(Share::SharpImagery), jobs.len() + MOST_JOBS);
        let Demand { mut tiles, mut sharp_bytes } = self.take_demand(scene, settings);
        // Until memory runs short, a texture that is sharper than it need be stays.
        let is_short = self.is_rebalancing || sharp_bytes > budget / 4 * 3;
        self.waiting = self.arrived.len();
        for (id, wanted) in tiles.drain(..) {
            let drape = scene.resident.drape(id);
            let held = drape.map_or(0, |drape| drape.sharpness);
            let left = budget.saturating_sub(sharp_bytes - extra_bytes(held));
            let sharpness = if wanted < held && !is_short {
                held
            } else {
                sharpest(wanted, |sharpness| sharpness <= held || extra_bytes(sharpness) <= left)
            };
            sharp_bytes += extra_bytes(sharpness).saturating_sub(extra_bytes(held));
            let is_current = drape.is_some_and(|drape| {
                drape.sharpness == sharpness && !self.store.has_recovered(&drape.lacking)
            });
            if is_current || self.arrived.iter().any(|(tile, _)| *tile == scene.tree[id].tile) {
                continue;
            }
            self.waiting += 1;
            if !self.store.is_saturated() && jobs.len() < most_jobs {
                jobs.extend(self.job(scene, id, sharpness));
            }
        }
        self.demand.tiles = tiles;
    }

    /// The demand, in loading order.
    fn take_demand(&mut self, scene: Snapshot<'_>, settings: &SceneSettings) -> Demand {
        let mut demand = std::mem::take(&mut self.demand);
        scene.tree.roots().for_each(|root| self.add_demand(scene, root, settings, &mut demand));
        demand.tiles.sort_unstable_by(|a, b| scene.selection.ratings.loading_order(a.0, b.0));
        if self.is_rebalancing {
            let mut left = settings.bytes_for(Share::SharpImagery);
            for (_, wanted) in &mut demand.tiles {
                *wanted = sharpest(*wanted, |sharpness| extra_bytes(sharpness) <= left);
                left -= extra_bytes(*wanted);
            }
        }
        demand
    }

    /// Adds that of a node, and of its descendants down to the cut.
    fn add_demand(
        &self,
        scene: Snapshot<'_>,
        id: NodeId,
        settings: &SceneSettings,
        demand: &mut Demand,
    ) {
        let Snapshot { tree, selection, resident } = scene;
        // Tiles deeper than the imagery show a part of their ancestor's texture.
        let spare_levels = i32::from(self.store.info().max_zoom) - self.plain_zoom(tree[id].tile);
        if spare_levels < 0 && tree[id].parent.is_some() {
            return;
        }
        let is_refined = selection.cut.is_refined(id);
        if let Some(mesh) = resident.mesh(id) {
            let mut wanted = 0;
            if !is_refined {
                let width = 2.0 * mesh.surface_bounds.half_size().x;
                let texels =
                    width * selection.ratings[id].pixels_per_metre / settings.max_texel_size;
                while texels > (PLAIN << wanted) as f32
                    && wanted < Draped::MOST_SHARPNESS
                    && i32::from(wanted) < spare_levels
                {
                    wanted += 1;
                }
            }
            let drape = resident.drape(id);
            demand.sharp_bytes += drape.map_or(0, |drape| extra_bytes(drape.sharpness));
            let is_final =
                drape.is_some_and(|drape| drape.sharpness == wanted && drape.lacking.is_empty());
            if !is_final || (wanted > 0 && self.is_rebalancing) {
                demand.tiles.push((id, wanted));
            }
        }
        if is_refined {
            tree.children(id).for_each(|child| self.add_demand(scene, child, settings, demand));
        }
    }

    /// The zoom whose pixels are as wide as the texels of a tile's plain texture. It may be negative.
    fn plain_zoom(&self, tile: TileId) -> i32 {
        let log2 = |number: usize| number.ilog2() as i32;
        let ground = i32::from(tile.zoom) + log2(self.ground_tiling.roots() as usize * PLAIN);
        let source_size = self.store.size.unwrap_or(PLAIN).clamp(64, 1024);
        ground - log2(self.store.info().tiling.roots() as usize * source_size)
    }

    /// `None` while a source tile is pending.
    fn job(&mut self, scene: Snapshot<'_>, id: NodeId, sharpness: u8) -> Option<Ordered> {
        let (tile, mut lacking, feed) = (scene.tree[id].tile, Vec::new(), self.store.shared_feed());
        let zoom = (self.plain_zoom(tile) + i32::from(sharpness))
            .clamp(0, feed.info.max_zoom.into()) as u8;
        let drape = Drape::gather(tile, self.ground_tiling, &feed.info, zoom, &mut |tile| {
            self.store.lookup(tile, &mut lacking)
        })?;
        let painted = scene.resident.surface(id)?.painted.clone();
        let runner = self.runner.clone();
        let work = async move {
            let made = runner.drape(DrapeJob { drape, size: PLAIN << sharpness, painted }).await;
            let fault = made.as_ref().err().cloned();
            let draped = Draped { texture: made.unwrap_or_default(), sharpness, lacking };
            Finished { product: Product::Drape(Box::new(draped)), fault }
        };
        let delay = if scene.selection.cut.is_refined(id) { REFINED_DELAY } else { DELAY };
        let priority = scene.selection.ratings[id].priority.max(0.0) * delay;
        Some((priority, Task::Drape(tile), Box::pin(work)))
    }
}
