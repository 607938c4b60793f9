//! When a layer's bursts fire. It is a function of the emitter's time alone, so steps of any length
//! fire the same ones.

use std::ops::Range as Span;

use crate::effect::{Burst, Effect, Layer, Range};

/// Repeats that one layer fires in a step. Those beyond are dropped and counted.
const MAX_REPEATS: u64 = 1 << 16;

pub(super) struct Timetable {
    /// In the order of their times.
    bursts: Vec<Burst>,
    /// Those with several cycles, by their place in `bursts`, and how many fit the duration.
    repeating: Vec<(usize, u64)>,
    /// Seconds in a lap, if the effect loops.
    lap: Option<f64>,
}

pub(super) struct Firing {
    pub time: f64,
    pub count: u32,
}

impl Timetable {
    pub fn new(effect: &Effect, layer: &Layer) -> Self {
        let mut bursts = layer.spawn.bursts.clone();
        bursts.sort_by(|a, b| a.time.total_cmp(&b.time));
        let duration = effect.duration.map_or(f64::INFINITY, f64::from);
        let repeating =
            bursts.iter().enumerate().filter(|(_, it)| it.cycles > 1).map(|(index, burst)| {
                // A cycle that falls on the end, but for rounding, belongs to the next lap.
                let fitting = ((duration * (1.0 - 1e-6) - f64::from(burst.time))
                    / f64::from(burst.interval))
                .ceil();
                (index, (fitting as u64).clamp(1, burst.cycles.into()))
            });
        Self { repeating: repeating.collect(), bursts, lap: effect.r#loop.then_some(duration) }
    }

    /// A time just after the first lap's last firing.
    pub fn end(&self) -> f64 {
        let repeats =
            self.repeating.iter().map(|&(index, cycles)| time_of(&self.bursts[index], cycles - 1));
        let last = repeats.chain(self.bursts.last().map(|it| time_of(it, 0))).reduce(f64::max);
        last.map_or(0.0, |time| time * (1.0 + 1e-9) + 1e-9)
    }

    /// Replaces `firings` with those of `span`, in order. Gives the births of any that were too many to
    /// list, at their mean counts.
    pub fn fire(&self, span: Span<f64>, seed: u32, firings: &mut Vec<Firing>) -> u64 {
        firings.clear();
        if self.bursts.is_empty() || span.is_empty() {
            return 0;
        }
        let (mut room, mut unlisted) = (MAX_REPEATS, 0.0);
        let period = self.lap.unwrap_or(0.0);
        // One more each way, against rounding.
        let [mut lap, last_lap] = match self.lap {
            Some(_) => {
                [((span.start / period) as u64).saturating_sub(1), (span.end / period) as u64 + 1]
            }
            None => [0; 2],
        };
        while lap <= last_lap {
            let start = lap as f64 * period;
            let before = unlisted;
            let was_full = room == 0;
            for (index, cycles) in self.cycles_within(span.start - start..span.end - start) {
                let (burst, due) = (&self.bursts[index], cycles.end - cycles.start);
                let is_first = lap == 0 && cycles.start == 0;
                let listed = if is_first { due } else { due.min(room) };
                room -= if is_first { 0 } else { listed };
                unlisted += (due - listed) as f64
                    * (f64::from(burst.count.min) + f64::from(burst.count.max))
                    / 2.0;
                firings.extend(cycles.take(listed as usize).map(|cycle| Firing {
                    time: start + time_of(burst, cycle),
                    count: draw_count(burst.count, seed, index, (lap << 30) ^ cycle),
                }));
            }
            // Once the list is full, every whole lap is like this one.
            let alike =
                if was_full && start >= span.start { last_lap.saturating_sub(lap + 3) } else { 0 };
            unlisted += alike as f64 * (unlisted - before);
            lap += 1 + alike;
        }
        firings.sort_by(|a, b| a.time.total_cmp(&b.time));
        unlisted as u64
    }

    /// Each burst's first cycle, and then their later ones, that lie in a `span` of one lap.
    fn cycles_within(&self, span: Span<f64>) -> impl Iterator<Item = (usize, Span<u64>)> {
        let ends = [span.start, span.end];
        let [first, end] = ends.map(|end| self.bursts.partition_point(|it| time_of(it, 0) < end));
        let repeats = self.repeating.iter().map(move |&(index, cycles)| {
            let burst = &self.bursts[index];
            let before = |end: f64| {
                (((end - time_of(burst, 0)) / f64::from(burst.interval)).ceil() as u64)
                    .clamp(1, cycles)
            };
            (index, before(ends[0])..before(ends[1]))
        });
        (first..end).map(|index| (index, 0..1)).chain(repeats)
    }
}

fn time_of(burst: &Burst, cycle: u64) -> f64 {
    f64::from(burst.time) + cycle as f64 * f64::from(burst.interval)
}

/// The same for the same seed, burst and repeat. It is SplitMix64 (Steele et al., 2014).
fn draw_count(count: Range<u32>, seed: u32, burst: usize, repeat: u64) -> u32 {
    let advance = repeat.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let mut bits = (u64::from(seed) << 32 | burst as u64).wrapping_add(advance);
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    count.min + ((bits ^ (bits >> 31)) % (u64::from(count.max - count.min) + 1)) as u32
}
