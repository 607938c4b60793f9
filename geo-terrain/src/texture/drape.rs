//! Imagery resampled onto a terrain tile, whatever the tiling of either.

use super::Texture;
use crate::stream::Lookup;
use crate::wire::Shared;
use crate::{ImageTile, SourceInfo, TileId, Tiling};
use glam::{DVec2, Vec4};
use serde::{Deserialize, Serialize};

/// The imagery tiles that one texture is made from, finest first.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Drape {
    pub tile: TileId,
    ground_tiling: Tiling,
    imagery_tiling: Tiling,
    images: Vec<(TileId, Shared<ImageTile>)>,
}

/// Where a point of a terrain tile lies on the imagery's map.
fn project(tile: TileId, from: Tiling, to: Tiling, within: DVec2) -> DVec2 {
    let map = tile.to_map(within);
    let y = if from == to { map.y } else { to.y(from.lat(map.y)) };
    DVec2::new(map.x * f64::from(to.roots()) / f64::from(from.roots()), y)
}

impl Drape {
    /// Collects the imagery at `zoom`, and ancestors for what that lacks. `None` while any is pending.
    pub fn gather(
        tile: TileId,
        ground_tiling: Tiling,
        info: &SourceInfo,
        zoom: u8,
        lookup: &mut dyn FnMut(TileId) -> Lookup<ImageTile>,
    ) -> Option<Self> {
        let rows = f64::from(1u32 << zoom);
        let [low, high] = [DVec2::ZERO, DVec2::ONE]
            .map(|corner| project(tile, ground_tiling, info.tiling, corner) * rows);
        let range = |low: f64, high: f64, count: f64| {
            low.clamp(0.0, count) as u32..high.clamp(0.0, count).ceil() as u32
        };
        let columns = range(low.x, high.x, rows * f64::from(info.tiling.roots()));
        let mut wanted: Vec<_> = range(low.y, high.y, rows)
            .flat_map(|y| columns.clone().map(move |x| TileId::new(zoom, x, y)))
            .collect();
        let (mut images, mut pending) = (Vec::new(), false);
        while !wanted.is_empty() {
            let mut parents = Vec::new();
            for tile in wanted {
                let covered = match lookup(tile) {
                    Lookup::Ready(image) => images.push_mut((tile, Shared(image))).1.opaque,
                    Lookup::Absent => false,
                    Lookup::Pending => {
                        pending = true;
                        true
                    }
                };
                if !covered
                    && !info.has_exact_voids
                    && tile.zoom > info.min_zoom
                    && !parents.contains(&tile.ancestor(tile.zoom - 1))
                {
                    parents.push(tile.ancestor(tile.zoom - 1));
                }
            }
            wanted = parents;
        }
        (!pending).then_some(Self { tile, ground_tiling, imagery_tiling: info.tiling, images })
    }

    /// A texture of `size²` texels that fill the tile. `painted` shows where there is no imagery.
    /// `None` if there is none at all.
    pub fn compose(&self, size: usize, painted: &Texture) -> Option<Texture> {
        if self.images.is_empty() {
            return None;
        }
        let mut pixels = vec![[0; 4]; size * size];
        self.paint(&mut pixels, size);
        let centre = |index: usize| (index as f64 + 0.5) / size as f64;
        let side = painted.width() as usize;
        let taps: Vec<_> = (0..size)
            .map(|index| Tap::new(index, centre(index) * (side - 1) as f64, side))
            .collect();
        fill(&mut pixels, size, painted.pixels(), side, &taps, &taps);
        Some(Texture::new(size, pixels, true))
    }

    /// Fills those of `size²` pixels over the tile that are clear and have imagery.
    pub fn paint(&self, pixels: &mut [[u8; 4]], size: usize) {
        let centre = |index: usize| (index as f64 + 0.5) / size as f64;
        let on_map: Vec<_> = (0..size)
            .map(|i| {
                project(self.tile, self.ground_tiling, self.imagery_tiling, DVec2::splat(centre(i)))
            })
            .collect();
        for (tile, image) in &self.images {
            let taps = |axis: usize| -> Vec<_> {
                let inside = on_map
                    .iter()
                    .map(|&map| tile.within(map)[axis])
                    .enumerate()
                    .filter(|(_, at)| (0.0..1.0).contains(at));
                inside
                    .map(|(index, at)| Tap::new(index, at * image.size as f64 - 0.5, image.size))
                    .collect()
            };
            fill(pixels, size, image.pixels(), image.size, &taps(0), &taps(1));
        }
    }
}

/// The two source texels that a column or row of the result lies between.
struct Tap {
    target: usize,
    sources: [usize; 2],
    weight: f32,
}

impl Tap {
    fn new(target: usize, at: f64, size: usize) -> Self {
        let at = at.clamp(0.0, (size - 1) as f64);
        Self { target, sources: [at as usize, at.ceil() as usize], weight: at.fract() as f32 }
    }
}

/// Fills the texels that are still clear, from those of the source that are not.
fn fill(
    pixels: &mut [[u8; 4]],
    size: usize,
    source: &[[u8; 4]],
    source_size: usize,
    columns: &[Tap],
    rows: &[Tap],
) {
    for row in rows {
        let [above, below] = row.sources.map(|y| &source[y * source_size..][..source_size]);
        for column in columns {
            let pixel = &mut pixels[row.target * size + column.target];
            if pixel[3] != 0 {
                continue;
            }
            let [r, g, b, alpha] = if row.weight == 0.0 && column.weight == 0.0 {
                above[column.sources[0]]
            } else {
                // Weighting by alpha keeps the colour of clear texels out of their neighbours.
                let weighted = |[r, g, b, alpha]: [u8; 4]| {
                    Vec4::new(r.into(), g.into(), b.into(), 1.0) * f32::from(alpha)
                };
                let across = |line: &[[u8; 4]]| {
                    weighted(line[column.sources[0]])
                        .lerp(weighted(line[column.sources[1]]), column.weight)
                };
                let sum = across(above).lerp(across(below), row.weight);
                ((sum / sum.w).with_w(sum.w) + 0.5).to_array().map(|channel| channel as u8)
            };
            if alpha >= 128 {
                *pixel = [r, g, b, 255];
            }
        }
    }
}
