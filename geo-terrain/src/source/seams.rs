//! The order of a folder's rows, from its pixels: a tile's edge runs on into the tile that really lies beside it.

use super::folder;
use crate::fetch::files;
use crate::{ImageTile, Limits};
use std::path::Path;

/// Pairs of tiles that are decoded, at most.
const MOST_PAIRS: usize = 8;
/// This many that agree, with none against, end the search.
const ENOUGH: u32 = 2;
/// A seam is no rougher than this many times the ground on either side of it.
const ROUGHER: u64 = 3;

/// Whether the bottom edge of `upper` runs on into the top edge of `lower`, and whether there is any relief to tell by.
struct Seam {
    is_smooth: bool,
    has_relief: bool,
}

impl Seam {
    fn between(upper: &ImageTile, lower: &ImageTile) -> Self {
        let size = upper.size;
        // It rises with the height in both encodings, and with the red of a picture.
        let value = |image: &ImageTile, x: usize, y: usize| {
            let [r, g, b, alpha] = image.pixels()[y * size + x];
            (alpha != 0).then_some(u32::from_be_bytes([0, r, g, b]))
        };
        let steps = |x: usize| {
            let (above, top) = (value(upper, x, size - 2)?, value(upper, x, size - 1)?);
            let (bottom, below) = (value(lower, x, 0)?, value(lower, x, 1)?);
            Some([top.abs_diff(bottom), above.abs_diff(top).max(bottom.abs_diff(below))])
        };
        let sums = (0..size)
            .filter_map(steps)
            .map(|steps| steps.map(u64::from))
            .reduce(|a, b| [a[0] + b[0], a[1] + b[1]]);
        Self {
            is_smooth: sums.is_some_and(|[across, beside]| across <= ROUGHER * beside),
            has_relief: sums.is_some_and(|[_, beside]| beside > 0),
        }
    }

    fn outweighs(&self, other: &Self) -> bool {
        self.is_smooth && self.has_relief && !(other.is_smooth && other.has_relief)
    }
}

/// Whether some tiles join only if rows count from the south, and none only if they count from the north.
pub(super) fn show_rows_from_south(folder: &Path, limits: &Limits) -> bool {
    let decode = |path: &Path| {
        let bytes = files::read(path.to_str()?, None, "a tile", limits).ok()??;
        ImageTile::decode(&bytes, limits).ok()
    };
    let mut votes = 0;
    for [first, next] in folder::successive_rows(folder).take(MOST_PAIRS) {
        let Some((first, next)) = decode(&first).zip(decode(&next)) else { continue };
        if first.size != next.size || first.size < 2 {
            continue;
        }
        let (from_north, from_south) = (Seam::between(&first, &next), Seam::between(&next, &first));
        if from_north.outweighs(&from_south) {
            return false;
        }
        // Level ground is no evidence for a seam, but it is enough to keep the usual order.
        votes += u32::from(from_south.outweighs(&from_north) && !from_north.is_smooth);
        if votes == ENOUGH {
            break;
        }
    }
    votes > 0
}
