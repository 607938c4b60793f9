//! Settles, from other tiles, whether a raster's zeros are the sea or a placeholder.
//!
//! The answer depends on the tiles alone, and not on who asks or in which order, so the lattice stays one surface.

use super::Heights;
use crate::decode::{Question, contradicts_sea_level};
use crate::stream::Lookup;
use crate::{HeightRaster, SourceInfo, TileId};
use std::sync::Arc;

/// A coarser level has a say only with this many pixels across the area: those at its rim blend with the shore.
const LEAST_ACROSS: i64 = 3;

type Tiles<'a> = dyn FnMut(TileId) -> Lookup<Heights> + 'a;

enum Reading {
    Found(Lookup<Heights>),
    /// The tile exists, and holds nothing but zeros that stand for no data.
    ZeroFill,
}

/// The tile that `lookup` gives, as it is to be read. It is pending while a tile that has a say in that is.
pub(crate) fn resolve(info: &SourceInfo, tile: TileId, lookup: &mut Tiles<'_>) -> Lookup<Heights> {
    match read(info, tile, lookup) {
        Reading::Found(found) => found,
        Reading::ZeroFill => Lookup::Absent,
    }
}

fn read(info: &SourceInfo, tile: TileId, lookup: &mut Tiles<'_>) -> Reading {
    let found = lookup(tile);
    let Some(raster @ HeightRaster { doubt: Some(doubt), .. }) = raster_of(&found) else {
        return Reading::Found(found);
    };
    let answer = match doubt.question {
        Question::NoGroundBeyond { x, y, if_absent } => {
            let beyond = pixel_beyond(info, tile, raster.size, [x, y], lookup);
            beyond.map(|height| height.map_or(if_absent, |height| height == 0.0 || height.is_nan()))
        }
        Question::GroundUnder { x, y, side } => {
            is_contradicted(info, tile, raster.size, [x, y], side, lookup)
        }
    };
    match (answer, &doubt.alternative) {
        (None, _) => Reading::Found(Lookup::Pending),
        (Some(false), _) => Reading::Found(found),
        (Some(true), None) => Reading::ZeroFill,
        (Some(true), Some(other)) => {
            Reading::Found(Lookup::Ready(Arc::new(Heights::Raster(other.clone()))))
        }
    }
}

fn raster_of(found: &Lookup<Heights>) -> Option<&HeightRaster> {
    let Lookup::Ready(heights) = found else { return None };
    if let Heights::Raster(raster) = &**heights { Some(raster) } else { None }
}

/// A pixel of a neighbour, counted from `tile`'s corner: `None` while that is pending, `Some(None)` if it is absent.
fn pixel_beyond(
    info: &SourceInfo,
    tile: TileId,
    size: usize,
    [x, y]: [i64; 2],
    lookup: &mut Tiles<'_>,
) -> Option<Option<f32>> {
    let (side, rows) = (size as i64, 1i64 << tile.zoom);
    let column =
        (i64::from(tile.x) + x.div_euclid(side)).rem_euclid(rows * i64::from(info.tiling.roots()));
    let row = i64::from(tile.y) + y.div_euclid(side);
    if !(0..rows).contains(&row) {
        return Some(None);
    }
    let found = lookup(TileId::new(tile.zoom, column as u32, row as u32));
    let raster = raster_of(&found).filter(|raster| raster.size == size);
    let height = raster.map(|raster| raster.row(y.rem_euclid(side), x.rem_euclid(side), 1)[0]);
    (!matches!(found, Lookup::Pending)).then_some(height)
}

/// Whether the nearest ancestor has no sea level anywhere in a square of `tile`'s pixels. `None` while that is pending.
fn is_contradicted(
    info: &SourceInfo,
    tile: TileId,
    size: usize,
    [x, y]: [i64; 2],
    side: i64,
    lookup: &mut Tiles<'_>,
) -> Option<bool> {
    for zoom in (info.min_zoom..tile.zoom).rev() {
        let steps = tile.zoom - zoom;
        let wholly_inside = |index: u32, start: i64| {
            let start = i64::from(index % (1 << steps)) * size as i64 + start;
            ((start - 1) >> steps) + 1..(start + side) >> steps
        };
        let (columns, mut rows) = (wholly_inside(tile.x, x), wholly_inside(tile.y, y));
        let width = columns.end - columns.start;
        if width.min(rows.end - rows.start) < LEAST_ACROSS {
            break;
        }
        let found = match read(info, tile.ancestor(zoom), lookup) {
            Reading::ZeroFill => return Some(true),
            Reading::Found(Lookup::Pending) => return None,
            Reading::Found(found) => found,
        };
        if let Some(raster) = raster_of(&found).filter(|raster| raster.size == size) {
            let heights = |row| raster.row(row, columns.start, width as usize).iter();
            return Some(rows.all(|row| heights(row).all(|&height| contradicts_sea_level(height))));
        }
    }
    Some(false)
}
