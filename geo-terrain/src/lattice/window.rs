//! A rectangle of a lattice: which tiles it needs, and its heights.

use super::{Heights, resolve};
use crate::decode::shares_placeholder;
use crate::stream::Lookup;
use crate::wire::Shared;
use crate::{SourceInfo, TileId};
use glam::Vec2;
use serde::{Deserialize, Serialize};

/// Pixels of a lattice. Columns wrap around the Earth; rows beyond the map have no data.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Rect {
    pub x: i64,
    pub y: i64,
    pub width: usize,
    pub height: usize,
}

impl Rect {
    /// A tile's pixels, if it has `size` along a side.
    pub fn of_tile(tile: TileId, size: usize) -> Self {
        let [x, y] = [tile.x, tile.y].map(|index| i64::from(index) * size as i64);
        Self { x, y, width: size, height: size }
    }

    /// With more pixels on every side.
    pub fn grown(self, by: usize) -> Self {
        let Self { x, y, width, height } = self;
        Self { x: x - by as i64, y: y - by as i64, width: width + 2 * by, height: height + 2 * by }
    }

    /// The pixels of the next coarser lattice that these are interpolated from.
    pub fn coarser(self) -> Self {
        let span = |start: i64, length: usize| {
            let first = (start - 1) >> 1;
            (first, (((start + length as i64) >> 1) - first + 1) as usize)
        };
        let ((x, width), (y, height)) = (span(self.x, self.width), span(self.y, self.height));
        Self { x, y, width, height }
    }

    /// Each tile at `zoom` that it touches, with the rectangle counted from that tile's corner.
    fn tiles(self, bits: u8, zoom: u8, roots: u32) -> impl Iterator<Item = (TileId, Self)> {
        let (shift, rows) = (bits - zoom, 1i64 << zoom);
        let along =
            move |start: i64, length: usize| start >> shift..=(start + length as i64 - 1) >> shift;
        along(self.y, self.height).filter(move |y| (0..rows).contains(y)).flat_map(move |y| {
            along(self.x, self.width).map(move |x| {
                let tile =
                    TileId::new(zoom, x.rem_euclid(rows * i64::from(roots)) as u32, y as u32);
                (tile, Self { x: self.x - (x << shift), y: self.y - (y << shift), ..self })
            })
        })
    }

    fn fits(self, from: i64, to: i64) -> bool {
        self.x >= from
            && self.y >= from
            && self.x + self.width as i64 <= to
            && self.y + self.height as i64 <= to
    }
}

/// The heights of a rectangle, NaN where no level has any.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Window {
    #[serde(with = "crate::wire::bulk")]
    pub heights: Vec<f32>,
    /// Rise per metre eastwards and southwards, from the normals of a mesh. Empty for rasters.
    #[serde(with = "crate::wire::bulk")]
    pub slopes: Vec<Vec2>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Level {
    rect: Rect,
    bits: u8,
    /// Each with the rectangle counted from its corner.
    tiles: Vec<(TileId, Rect, Shared<Heights>)>,
}

impl Level {
    /// [`HeightRaster::may_be_blended`](crate::HeightRaster::may_be_blended) for a pixel of the lattice.
    fn may_be_blended(&self, x: i64, y: i64, fine: f32) -> bool {
        self.tiles.iter().any(|(_, local, heights)| {
            let (x, y) = (x - self.rect.x + local.x, y - self.rect.y + local.y);
            matches!(&**heights, Heights::Raster(raster) if raster.may_be_blended(x, y, fine))
        })
    }
}

/// All the tiles that a rectangle's heights come from, finest level first.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Gathered {
    levels: Vec<Level>,
    pub meshes: bool,
}

impl Gathered {
    /// Collects the tiles for `rect` on the lattice of `bits`, from `zoom` towards the root, until they leave no gap.
    /// For rasters, `zoom` is the one whose pixels are that lattice's. `None` while any is pending.
    pub fn new(
        info: &SourceInfo,
        mut rect: Rect,
        mut bits: u8,
        zoom: u8,
        lookup: &mut dyn FnMut(TileId) -> Lookup<Heights>,
    ) -> Option<Self> {
        let mut lookup = |tile| resolve(info, tile, lookup);
        let mut levels = Vec::new();
        for zoom in (info.min_zoom..=zoom).rev() {
            let (mut tiles, mut complete, mut pending) = (Vec::new(), true, false);
            let touched = || rect.tiles(bits, zoom, info.tiling.roots());
            // A raster with a border serves the margin too, so its neighbours are asked for only after it.
            if let Some((tile, local)) =
                touched().find(|(_, local)| local.fits(-1, (1 << (bits - zoom)) + 1))
            {
                match lookup(tile) {
                    Lookup::Ready(heights) if matches!(&*heights, Heights::Raster(r) if r.border > 0 && (r.complete || info.has_exact_voids)) =>
                    {
                        levels.push(Level {
                            rect,
                            bits,
                            tiles: vec![(tile, local, Shared(heights))],
                        });
                        break;
                    }
                    Lookup::Pending if info.bordered => return None,
                    Lookup::Absent if info.has_exact_voids && zoom <= info.max_zoom => break,
                    _ => {}
                }
            }
            for (tile, local) in touched() {
                match lookup(tile) {
                    Lookup::Ready(heights) => {
                        complete &= heights.is_complete();
                        tiles.push((tile, local, Shared(heights)));
                    }
                    Lookup::Absent => complete = false,
                    Lookup::Pending => pending = true,
                }
            }
            if pending {
                return None;
            }
            levels.push(Level { rect, bits, tiles });
            if complete || info.has_exact_voids && zoom <= info.max_zoom {
                break;
            }
            if !info.meshes {
                (rect, bits) = (rect.coarser(), bits - 1);
            }
        }
        Some(Self { levels, meshes: info.meshes })
    }

    /// The zoom of the finest tile that lies under or within `tile`. `None` if there is none.
    pub fn zoom_under(&self, tile: TileId) -> Option<u8> {
        let mut tiles = self.levels.iter().flat_map(|level| &level.tiles).map(|entry| entry.0);
        tiles.find(|&other| tile.ancestor(other.zoom) == other).map(|other| other.zoom)
    }

    /// `None` if no tile was gathered.
    pub fn window(&self) -> Option<Window> {
        let used = self.levels.iter().rposition(|level| !level.tiles.is_empty())?;
        let levels = &self.levels[..=used];
        if !self.meshes {
            return Some(Window { heights: raster_heights(levels), slopes: Vec::new() });
        }
        let count = levels[0].rect.width * levels[0].rect.height;
        let mut window = Window { heights: vec![f32::NAN; count], slopes: vec![Vec2::ZERO; count] };
        for level in levels {
            for (tile, local, heights) in &level.tiles {
                if let Heights::Tin(tin) = &**heights {
                    tin.rasterise(
                        *local,
                        (1u64 << (level.bits - tile.zoom)) as f64,
                        &mut window.heights,
                        &mut window.slopes,
                    );
                }
            }
        }
        Some(window)
    }
}

fn raster_heights(levels: &[Level]) -> Vec<f32> {
    let Level { rect, tiles, .. } = &levels[0];
    let mut out = vec![f32::NAN; rect.width * rect.height];
    for (_, local, heights) in tiles {
        let Heights::Raster(raster) = &**heights else { continue };
        let border = if tiles.len() == 1 { raster.border as i64 } else { 0 };
        let clip = |start: i64, length: usize| {
            start.max(-border)..(start + length as i64).min(raster.size as i64 + border)
        };
        let columns = clip(local.x, rect.width);
        let length = (columns.end - columns.start) as usize;
        for y in clip(local.y, rect.height) {
            let start = (y - local.y) as usize * rect.width + (columns.start - local.x) as usize;
            out[start..][..length].copy_from_slice(raster.row(y, columns.start, length));
        }
    }
    if let Some(next) = levels.get(1) {
        fill_from_coarser(&mut out, *rect, &raster_heights(&levels[1..]), next);
    }
    out
}

/// Bilinear interpolation. A pixel has data only if the coarser pixel that holds it has.
/// A placeholder stays one if the coarser level has the same gap beside it.
fn fill_from_coarser(out: &mut [f32], rect: Rect, coarse: &[f32], level: &Level) {
    let coarse_rect = level.rect;
    let taps = |at: i64, origin: i64| {
        [at >> 1, (at >> 1) + (at & 1) * 2 - 1].map(|tap| (tap - origin) as usize)
    };
    for (row, y) in out.chunks_exact_mut(rect.width).zip(rect.y..) {
        let [near_row, far_row] =
            taps(y, coarse_rect.y).map(|tap| &coarse[tap * coarse_rect.width..]);
        for (height, x) in row.iter_mut().zip(rect.x..).filter(|(height, _)| height.is_nan()) {
            let [near, far] = taps(x, coarse_rect.x);
            let own = near_row[near];
            let around = [own, near_row[far], far_row[near], far_row[far]];
            if around.iter().any(|&coarse| shares_placeholder(*height, coarse))
                || level.may_be_blended(x >> 1, y >> 1, *height)
            {
                continue;
            }
            if own.is_nan() {
                // Which NaN it is says whether it was a placeholder.
                *height = own;
                continue;
            }
            let rise = |other: f32| if other.is_nan() { 0.0 } else { other - own };
            *height = own
                + (3.0 * (rise(near_row[far]) + rise(far_row[near])) + rise(far_row[far])) / 16.0;
        }
    }
}
