//! Lone spikes and small voids.

use super::CLIFF;

/// A larger void is left to a coarser level, which knows more about it than interpolation does.
pub(super) const SMALL_VOID: usize = 64;

pub(super) fn neighbours(index: usize, size: usize) -> impl Iterator<Item = usize> {
    let around = move |at: usize| at.saturating_sub(1)..(at + 2).min(size);
    let (x, y) = (index % size, index / size);
    around(y)
        .flat_map(move |y| around(x).map(move |x| y * size + x))
        .filter(move |&other| other != index)
}

/// Turns into no data each pixel that stands far above or below all its neighbours.
/// A pixel on a cliff or a ridge has a neighbour near its own height, so it stays.
pub(super) fn remove_spikes(heights: &mut [f32], size: usize, pixel: f32) {
    // A summit that falls away at over 63° on every side, by more than any rock needle's 50 m.
    // However wide the pixels, only an ocean island could stand 5 km over level surroundings.
    let least = (2.0 * pixel).clamp(CLIFF, 5000.0);
    let is_spike = |index: usize| {
        let around = neighbours(index, size).map(|other| heights[other]);
        let (low, high) = around
            .fold((f32::INFINITY, f32::NEG_INFINITY), |(low, high), h| (low.min(h), high.max(h)));
        let excess = (heights[index] - high).max(low - heights[index]);
        low <= high && excess > least.max(2.0 * (high - low))
    };
    let mut spikes = Vec::new();
    for (y, row) in heights.chunks_exact(size).enumerate() {
        let close_to_next = |x: usize| (row[x] - row[x ^ 1]).abs() <= least;
        spikes.extend(
            (0..size)
                .filter(|&x| !close_to_next(x))
                .map(|x| y * size + x)
                .filter(|&index| is_spike(index)),
        );
    }
    for &index in &spikes {
        heights[index] = f32::NAN;
    }
}

/// Fills each small void from its shore inwards. Returns whether no void is left.
pub(super) fn close_small_voids(heights: &mut [f32], size: usize) -> bool {
    let (mut seen, mut complete) = (vec![false; heights.len()], true);
    for start in 0..heights.len() {
        if seen[start] || !heights[start].is_nan() {
            continue;
        }
        seen[start] = true;
        let (mut void, mut next) = (vec![start], 0);
        while let Some(&index) = void.get(next) {
            next += 1;
            void.extend(
                neighbours(index, size)
                    .filter(|&n| heights[n].is_nan() && !std::mem::replace(&mut seen[n], true)),
            );
        }
        if void.len() > SMALL_VOID {
            complete = false;
            continue;
        }
        while !void.is_empty() {
            let mean_around = |&index: &usize| {
                let known = neighbours(index, size)
                    .map(|other| heights[other])
                    .filter(|height| !height.is_nan());
                let (sum, count) =
                    known.fold((0.0, 0.0), |(sum, count), height| (sum + height, count + 1.0));
                sum / count
            };
            let means: Vec<f32> = void.iter().map(mean_around).collect();
            void.iter().zip(means).for_each(|(&index, mean)| heights[index] = mean);
            void.retain(|&index| heights[index].is_nan());
        }
    }
    complete
}
