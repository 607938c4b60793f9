//! Which layers use the compute rasteriser, and which of them share its sums.

use std::ops::Range;

/// Flattening a run takes two passes, in which the hardware could draw about this many small sprites.
const SPRITES_FOR_PASSES: u64 = 4096;
/// It also goes over pixels, about this many in the hardware's time for a small sprite.
const PIXELS_FOR_SPRITE: u64 = 256;

/// What decides a layer's path.
#[derive(Clone, Copy)]
pub(super) struct Load {
    /// It commutes with other additive layers.
    pub additive: bool,
    /// The most sprites that it could give the compute rasteriser. Room counts, and not what is
    /// alive, so that no layer changes path from frame to frame.
    pub room: u64,
}

/// Every run that has sprites for the compute rasteriser, with its room.
pub(super) fn all_runs(layers: &[Load]) -> Vec<(Range<usize>, u64)> {
    let mut end = 0;
    let runs = layers.chunk_by(|a, b| a.additive && b.additive).map(|run| {
        end += run.len();
        (end - run.len()..end, run.iter().map(|layer| layer.room).sum())
    });
    runs.filter(|&(_, room)| room > 0).collect()
}

/// The runs that use the compute rasteriser. Unless the effects have only one run between them, even
/// when all are alive, a run must be worth flattening.
pub(super) fn computed_runs(layers: &[Load], pixels: u64, only_one: bool) -> Vec<Range<usize>> {
    let enough = if only_one { 1 } else { SPRITES_FOR_PASSES.max(pixels / PIXELS_FOR_SPRITE) };
    all_runs(layers).into_iter().filter_map(|(run, room)| (room >= enough).then_some(run)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const FULL_HD: u64 = 1920 * 1080;
    const MANY: u64 = 100_000;

    fn runs(layers: &[(bool, u64)], only_one: bool) -> Vec<(usize, usize)> {
        let layers: Vec<_> =
            layers.iter().map(|&(additive, room)| Load { additive, room }).collect();
        computed_runs(&layers, FULL_HD, only_one)
            .into_iter()
            .map(|run| (run.start, run.end))
            .collect()
    }

    #[test]
    fn only_consecutive_additive_layers_share_sums() {
        let layers = [(true, MANY), (true, 0), (true, 1), (false, 0), (true, MANY), (false, MANY)];
        assert_eq!(runs(&layers, false), [(0, 3), (4, 5), (5, 6)]);
    }

    #[test]
    fn small_layers_cost_no_passes_however_many_there_are() {
        let mut layers = [(false, 100); 64];
        layers[9].1 = MANY;
        assert_eq!(runs(&layers, false), [(9, 10)]);
        assert_eq!(runs(&[(false, 100)], false), []);
        assert_eq!(runs(&[(false, 0), (false, 100)], true), [(1, 2)]);
    }
}
