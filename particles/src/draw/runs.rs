//! Which layers use the compute rasteriser, and which of them share its sums.

use std::cmp::Reverse;
use std::ops::Range;

/// Flattening a run takes two passes, in which the hardware could draw about this many small sprites.
const SPRITES_FOR_PASSES: u64 = 4096;
/// It also goes over pixels, about this many in the hardware's time for a small sprite.
const PIXELS_FOR_SPRITE: u64 = 256;

/// Layers take turns with the sums, and a turn lasts as long as the hardware takes for about this many
/// small sprites. That counts in a run of over `MANY_TURNS` layers.
const SPRITES_FOR_TURN: u64 = 2048;
const MANY_TURNS: usize = 16;

/// A stack takes the hardware at least as long as this many small sprites.
const SPRITES_FOR_STACK: u64 = 1 << 18;

/// What decides a layer's path.
#[derive(Clone, Copy)]
pub(super) struct Load {
    /// It commutes with other additive layers.
    pub additive: bool,
    /// The most sprites that it could give the compute rasteriser. Room counts, and not what is
    /// alive, so that no layer changes path from frame to frame.
    pub room: u64,
    /// Whether its large sprites may be blended in compute. That leaves its picture as it is.
    pub stacks: bool,
}

/// Consecutive layers that share the sums.
#[derive(Debug, PartialEq)]
pub(super) struct Run {
    pub layers: Range<usize>,
    /// Whether its small sprites go to the sums. Otherwise only stacks do.
    pub splats: bool,
    /// A layer with less room leaves its own to the hardware all the same.
    least_room: u64,
}

impl Run {
    /// Whether the small sprites of one of its layers go to the sums.
    pub fn splats_layer(&self, layer: Load) -> bool {
        self.splats && layer.room >= self.least_room
    }
}

/// Those that use the sums, if a run needs room for `enough` small sprites, and each of a long run's
/// layers for `enough_in_long_run`.
fn runs_of(layers: &[Load], enough: u64, enough_in_long_run: u64) -> Vec<Run> {
    let mut end = 0;
    let runs = layers.chunk_by(|a, b| a.additive && b.additive).filter_map(|run| {
        end += run.len();
        let least_room = if run.len() > MANY_TURNS { enough_in_long_run } else { 1 };
        let rooms = run.iter().map(|layer| layer.room).filter(|&room| room >= least_room);
        let splats = rooms.sum::<u64>() >= enough;
        let is_used = splats || run.iter().any(|layer| layer.stacks);
        is_used.then(|| Run { layers: end - run.len()..end, splats, least_room })
    });
    runs.collect()
}

/// Every run that could use the sums.
pub(super) fn all_runs(layers: &[Load]) -> Vec<Run> {
    runs_of(layers, 1, 1)
}

/// The runs that do. Unless the effects have only one run of small sprites between them, even when all
/// are alive, a run must be worth flattening.
pub(super) fn computed_runs(layers: &[Load], pixels: u64, only_one: bool) -> Vec<Run> {
    let enough = if only_one { 1 } else { SPRITES_FOR_PASSES.max(pixels / PIXELS_FOR_SPRITE) };
    runs_of(layers, enough, SPRITES_FOR_TURN)
}

/// Keeps the `most` runs that have the most to gain, in their order.
pub(super) fn keep_largest(runs: &mut Vec<Run>, layers: &[Load], most: usize) {
    let gain = |layer: &Load| layer.room + u64::from(layer.stacks) * SPRITES_FOR_STACK;
    runs.sort_by_key(|run| Reverse(layers[run.layers.clone()].iter().map(gain).sum::<u64>()));
    runs.truncate(most);
    runs.sort_by_key(|run| run.layers.start);
}

#[cfg(test)]
mod tests {
    use super::*;

    const FULL_HD: u64 = 1920 * 1080;
    const MANY: u64 = 100_000;

    fn runs(layers: &[(bool, u64)], only_one: bool) -> Vec<(usize, usize)> {
        let layers: Vec<_> =
            layers.iter().map(|&(additive, room)| Load { additive, room, stacks: false }).collect();
        computed_runs(&layers, FULL_HD, only_one)
            .into_iter()
            .map(|run| (run.layers.start, run.layers.end))
            .collect()
    }

    #[test]
    fn only_consecutive_additive_layers_share_sums() {
        let layers = [(true, MANY), (true, 0), (true, 1), (false, 0), (true, MANY), (false, MANY)];
        assert_eq!(runs(&layers, false), [(0, 3), (4, 5), (5, 6)]);
    }

    #[test]
    fn a_small_layer_that_stacks_has_a_run_and_leaves_its_small_sprites_to_the_hardware() {
        let layers = [false, true].map(|stacks| Load { additive: false, room: 100, stacks });
        let run = Run { layers: 1..2, splats: false, least_room: 1 };
        assert_eq!(computed_runs(&layers, FULL_HD, false), [run]);
    }

    #[test]
    fn the_small_layers_of_a_long_run_go_to_the_hardware() {
        let [small, large] = [1000, MANY].map(|room| Load { additive: true, room, stacks: false });
        assert_eq!(computed_runs(&[small; 100], FULL_HD, true), []);
        for (others, is_splatted) in [(3, true), (100, false)] {
            let layers = [vec![small; others], vec![large]].concat();
            let [run] = &computed_runs(&layers, FULL_HD, true)[..] else { panic!() };
            assert_eq!([small, large].map(|it| run.splats_layer(it)), [is_splatted, true]);
        }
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
