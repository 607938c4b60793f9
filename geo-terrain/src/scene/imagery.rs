//! Which imagery each tile should wear. It follows the cut, and has no say in it.

use super::content::Draped;
use super::events::Tracked;
use super::load::{Finished, MOST_JOBS, Ordered, Product, Task};
use super::settings::Share;
use super::tree::{NodeId, Tree};
use super::{SceneSettings, View};
use crate::jobs::{DrapeJob, Runner};
use crate::stream::Store;
use crate::texture::Drape;
use crate::{ImageTile, TileId, Tiling};
use std::collections::VecDeque;

/// Texels across a plain texture.
const PLAIN: usize = 256;
/// The sharpest texture is this many levels beyond a plain one.
const MOST_SHARPNESS: u8 = 2;

pub(super) struct Imagery {
    pub store: Store<ImageTile>,
    /// Finished, and waiting for room in an update.
    pub arrived: VecDeque<(TileId, Box<Tracked<Draped>>)>,
    /// How many tiles wait for a texture.
    pub waiting: usize,
    ground_tiling: Tiling,
    runner: Runner,
    wishes: Vec<(NodeId, u8)>,
    /// Whether sharp textures are dealt out afresh, nearest first, and do not stay with the tiles that had them first.
    redealing: bool,
}

fn extra_bytes(sharpness: u8) -> usize {
    ((PLAIN << sharpness).pow(2) - PLAIN.pow(2)) * 16 / 3
}

impl Imagery {
    pub fn new(store: Store<ImageTile>, ground_tiling: Tiling, runner: Runner) -> Self {
        Self {
            store,
            arrived: VecDeque::new(),
            waiting: 0,
            ground_tiling,
            runner,
            wishes: Vec::new(),
            redealing: false,
        }
    }

    /// Puts up to `room` finished textures on their tiles.
    pub fn dress(&mut self, tree: &mut Tree, room: usize) {
        let mut used = 0;
        while used < room
            && let Some((tile, drape)) = self.arrived.pop_front()
        {
            if let Some(id) = tree.find(tile).filter(|&id| tree[id].content.is_some()) {
                used += if tree[id].split || drape.texture.is_none() {
                    0
                } else {
                    1 << drape.sharpness
                };
                tree[id].drape = Some(drape);
            }
        }
    }

    /// The zoom whose pixels are as wide as the texels of a tile's plain texture. It may be negative.
    fn plain_zoom(&self, tile: TileId) -> i32 {
        let log2 = |number: usize| number.ilog2() as i32;
        let ground = i32::from(tile.zoom) + log2(self.ground_tiling.roots() as usize * PLAIN);
        ground
            - log2(
                self.store.info().tiling.roots() as usize
                    * self.store.size.unwrap_or(PLAIN).clamp(64, 1024),
            )
    }

    /// `at_rest` says that neither the view nor the cut is changing. The textures then end up the same whatever came before.
    pub fn request(
        &mut self,
        tree: &Tree,
        view: &View,
        settings: &SceneSettings,
        at_rest: bool,
        jobs: &mut Vec<Ordered>,
    ) {
        self.redealing &= at_rest;
        self.deal(tree, view, settings, jobs);
        if at_rest && self.waiting == 0 && !std::mem::replace(&mut self.redealing, true) {
            self.deal(tree, view, settings, jobs);
        }
    }

    fn deal(
        &mut self,
        tree: &Tree,
        view: &View,
        settings: &SceneSettings,
        jobs: &mut Vec<Ordered>,
    ) {
        let mut wishes = std::mem::take(&mut self.wishes);
        let mut sharp_bytes = 0;
        for root in tree.roots() {
            self.survey(
                tree,
                root,
                view.focal_length / settings.max_texel_size,
                &mut wishes,
                &mut sharp_bytes,
            );
        }
        wishes.sort_unstable_by(|a, b| tree.loading_order(a.0, b.0));
        let (budget, most_jobs) = (settings.bytes_for(Share::SharpImagery), jobs.len() + MOST_JOBS);
        if self.redealing {
            let mut left = budget;
            for (_, wish) in &mut wishes {
                *wish = (0..=*wish).rfind(|&level| extra_bytes(level) <= left).unwrap_or(0);
                left -= extra_bytes(*wish);
            }
        }
        let crowded = self.redealing || sharp_bytes > budget / 4 * 3;
        self.waiting = self.arrived.len();
        for (id, wish) in wishes.drain(..) {
            let node = &tree[id];
            let held = node.drape.as_ref().map(|drape| drape.sharpness);
            let spent = extra_bytes(held.unwrap_or(0));
            let sharpness = match held {
                Some(held) if wish < held && !crowded => held,
                _ => (0..=wish)
                    .rev()
                    .find(|&level| {
                        Some(level) <= held || sharp_bytes - spent + extra_bytes(level) <= budget
                    })
                    .unwrap_or(0),
            };
            sharp_bytes += extra_bytes(sharpness).saturating_sub(spent);
            let mut is_current = |drape: &Draped| {
                drape.sharpness == sharpness && !self.store.has_recovered(&drape.lacking)
            };
            if node.drape.as_ref().is_some_and(|drape| is_current(drape))
                || self.arrived.iter().any(|(tile, _)| *tile == node.tile)
            {
                continue;
            }
            self.waiting += 1;
            if !self.store.is_saturated() && jobs.len() < most_jobs {
                jobs.extend(self.job(tree, id, sharpness));
            }
        }
        self.wishes = wishes;
    }

    /// Lists the nodes on and above the cut whose imagery may have to change, each with the sharpness it would like.
    fn survey(
        &self,
        tree: &Tree,
        id: NodeId,
        texels_per_radian: f32,
        wishes: &mut Vec<(NodeId, u8)>,
        sharp_bytes: &mut usize,
    ) {
        let node = &tree[id];
        // Tiles deeper than the imagery wear a part of their ancestor's texture.
        let spare_levels = i32::from(self.store.info().max_zoom) - self.plain_zoom(node.tile);
        if spare_levels < 0 && node.tile.zoom > 0 {
            return;
        }
        if let Some(mesh) = node.mesh() {
            let mut wish = 0;
            if node.verdict.visible && !node.split {
                let texels = 2.0 * mesh.surface_bounds.half_size().x * texels_per_radian
                    / node.verdict.distance;
                while texels > (PLAIN << wish) as f32
                    && wish < MOST_SHARPNESS
                    && i32::from(wish) < spare_levels
                {
                    wish += 1;
                }
            }
            *sharp_bytes += node.drape.as_ref().map_or(0, |drape| extra_bytes(drape.sharpness));
            if wish > 0 && self.redealing
                || node
                    .drape
                    .as_ref()
                    .is_none_or(|drape| drape.sharpness != wish || !drape.lacking.is_empty())
            {
                wishes.push((id, wish));
            }
        }
        if node.split {
            tree.children(id)
                .for_each(|child| self.survey(tree, child, texels_per_radian, wishes, sharp_bytes));
        }
    }

    fn job(&mut self, tree: &Tree, id: NodeId, sharpness: u8) -> Option<Ordered> {
        let (node, mut lacking, feed) = (&tree[id], Vec::new(), self.store.shared_feed());
        let zoom = (self.plain_zoom(node.tile) + i32::from(sharpness))
            .clamp(0, feed.info.max_zoom.into()) as u8;
        let drape = Drape::gather(node.tile, self.ground_tiling, &feed.info, zoom, &mut |tile| {
            self.store.lookup(tile, &mut lacking)
        })?;
        let painted = node.content.as_ref()?.surface.as_ref()?.painted.clone();
        let runner = self.runner.clone();
        let work = async move {
            let made = runner.drape(DrapeJob { drape, size: PLAIN << sharpness, painted }).await;
            let fault = made.as_ref().err().cloned();
            let draped = Draped { texture: made.unwrap_or_default(), sharpness, lacking };
            Finished { product: Product::Drape(Box::new(draped)), fault }
        };
        // The ground itself comes first, and what is hidden under finer tiles last.
        let order = node.verdict.order.max(0.0) * if node.split { 4.0 } else { 1.5 };
        Some((order, Task::Drape(node.tile), Box::pin(work)))
    }
}
