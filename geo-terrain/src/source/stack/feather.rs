//! Bends a lower layer to meet the edge of an upper one, which stays as it is.
//!
//! It is the delta surface fill of Grohman, Kroenung and Strebeck, "Filling SRTM Voids" (2006), on a pyramid: each level
//! spreads, a few pixels beyond the edge, what the coarser levels have left of the difference between the two layers.

use crate::lattice::Rect;

/// Pixels that one level's correction reaches beyond the edge.
const REACH: usize = 3;
/// Pixels at the sides of a level whose correction depends on what lies beyond it.
pub(super) const MARGIN: usize = REACH + 1;

/// Both layers over a rectangle of one level. NaN is no data.
pub(super) struct Pair {
    pub rect: Rect,
    pub upper: Vec<f32>,
    pub lower: Vec<f32>,
}

/// The rectangle that the next coarser level needs.
pub(super) fn coarser(rect: Rect) -> Rect {
    rect.coarser().grown(MARGIN)
}

/// The heights of the first level without its margin. Each further level has the [`coarser`] rectangle.
pub(super) fn join(levels: &[Pair]) -> Vec<f32> {
    let (Pair { rect, upper, lower }, correction) = (&levels[0], correction(levels));
    let inner = |length: usize| MARGIN..length - MARGIN;
    let pixels =
        inner(rect.height).flat_map(|y| inner(rect.width).map(move |x| y * rect.width + x));
    pixels
        .map(|at| if upper[at].is_nan() { lower[at] + correction[at] } else { upper[at] })
        .collect()
}

fn correction(levels: &[Pair]) -> Vec<f32> {
    let Pair { rect, upper, lower } = &levels[0];
    let (width, height) = (rect.width, rect.height);
    let mut own = match levels.get(1) {
        Some(next) => upsample(&correction(&levels[1..]), next.rect, *rect),
        None => vec![0.0; upper.len()],
    };
    // For each pixel of a void: the weighted sum of what is left at the edge, the weights, and the nearest edge's weight.
    let mut sums = vec![[0.0f32; 3]; upper.len()];
    for (x, y) in (1..height - 1).flat_map(|y| (1..width - 1).map(move |x| (x, y))) {
        let at = y * width + x;
        let difference = upper[at] - lower[at];
        if difference.is_nan() {
            continue;
        }
        let left = difference - std::mem::replace(&mut own[at], difference);
        if ![at - 1, at + 1, at - width, at + width].iter().any(|&other| upper[other].is_nan()) {
            continue;
        }
        let around =
            |at: usize, length: usize| at.saturating_sub(REACH)..length.min(at + REACH + 1);
        for (u, v) in around(y, height).flat_map(|v| around(x, width).map(move |u| (u, v))) {
            if upper[v * width + u].is_nan() {
                let weight = ((u.abs_diff(x).pow(2) + v.abs_diff(y).pow(2)) as f32).powi(-2);
                let [sum, total, nearest] = &mut sums[v * width + u];
                (*sum, *total, *nearest) =
                    (*sum + weight * left, *total + weight, nearest.max(weight));
            }
        }
    }
    for (own, [sum, total, nearest]) in own.iter_mut().zip(sums).filter(|(_, sums)| sums[1] > 0.0) {
        // The edge lies half a pixel from its last sample.
        let near = (1.0 - (nearest.powf(-0.25) - 0.5) / (REACH as f32 + 0.5)).max(0.0);
        *own += sum / total * near * near * (3.0 - 2.0 * near);
    }
    own
}

/// Bilinear.
fn upsample(coarse: &[f32], from: Rect, to: Rect) -> Vec<f32> {
    let taps = |at: i64, origin: i64| {
        [at >> 1, (at >> 1) + (at & 1) * 2 - 1].map(|tap| (tap - origin) as usize)
    };
    let pixels =
        (to.y..).take(to.height).flat_map(|y| (to.x..).take(to.width).map(move |x| (x, y)));
    let value = |(x, y)| {
        let [near, far] = taps(x, from.x);
        let [near_row, far_row] = taps(y, from.y)
            .map(|row| 3.0 * coarse[row * from.width + near] + coarse[row * from.width + far]);
        (3.0 * near_row + far_row) / 16.0
    };
    pixels.map(value).collect()
}
