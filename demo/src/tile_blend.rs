//! Terrain and renderer: one level of detail is dithered into the next, so that it does not pop.
//!
//! A tile shows in the part of the dither from how far it has left to how far it has come. Both grow at one rate, and
//! a tile starts to leave as its successors start to come, so the tiles over any place share the dither out between them.

use std::collections::HashMap;

use geo_terrain::{MeshId, TileId};
use render_deferred::Draw;

/// The length of a blend.
const SECONDS: f32 = 0.45;

/// A tile of the surface.
#[derive(Clone)]
pub struct Shown {
    pub mesh: MeshId,
    pub tile: TileId,
    /// Near a point of interest, ground is drawn only as bodies feel it.
    pub is_near: bool,
    pub draw: Draw,
}

#[derive(Default)]
pub struct TileBlend {
    present: Vec<Shown>,
    leaving: Vec<Shown>,
    is_blending: bool,
}

impl TileBlend {
    /// Takes the surface as it now is.
    pub fn show(&mut self, mut tiles: Vec<Shown>) {
        let mut before: HashMap<_, _> = self.present.drain(..).map(|it| (it.mesh, it)).collect();
        let mut new = Vec::new();
        for (index, it) in tiles.iter_mut().enumerate() {
            match before.remove(&it.mesh) {
                Some(old) => it.draw.dither = old.draw.dither,
                None => new.push(index),
            }
        }
        let near: Vec<_> = tiles.iter().filter(|it| it.is_near).map(|it| it.tile).collect();
        let may_blend =
            |old: &Shown| !old.is_near && !near.iter().any(|near| near.overlaps(old.tile));
        for index in new {
            let tile = tiles[index].tile;
            let mut replaced = before.values().filter(|old| old.tile.overlaps(tile)).peekable();
            if replaced.peek().is_some() && replaced.all(may_blend) {
                (tiles[index].draw.dither, self.is_blending) = (0.0..0.0, true);
            }
        }
        // A tile that is drawn whole needs nothing under it.
        self.leaving.extend(before.into_values());
        self.leaving.retain(|old| {
            tiles.iter().any(|it| it.draw.dither.end < 1.0 && it.tile.overlaps(old.tile))
        });
        self.leaving.iter_mut().for_each(|old| old.draw.casts_shadow = false);
        self.present = tiles;
    }

    /// Moves the blends on. Returns whether any draw has changed.
    pub fn advance(&mut self, seconds: f32) -> bool {
        let was_blending = self.is_blending;
        if was_blending {
            let grown = |share: f32| (share + seconds / SECONDS).min(1.0);
            self.leaving
                .iter_mut()
                .for_each(|it| it.draw.dither.start = grown(it.draw.dither.start));
            self.leaving.retain(|it| it.draw.dither.start < 1.0);
            self.present
                .iter_mut()
                .chain(&mut self.leaving)
                .for_each(|it| it.draw.dither.end = grown(it.draw.dither.end));
            self.is_blending = self.present.iter().any(|it| it.draw.dither.end < 1.0);
        }
        was_blending
    }

    /// Drops the tiles that are leaving, which lie in an old frame.
    pub fn finish(&mut self) {
        self.advance(SECONDS);
    }

    pub fn draws(&self) -> impl Iterator<Item = &Draw> {
        self.present.iter().chain(&self.leaving).map(|it| &it.draw)
    }
}
