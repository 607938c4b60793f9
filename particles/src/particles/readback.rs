//! The facade's calls that read counters and particles back.

use super::{EmitterHandle, Particles, Playing, find};
use crate::error::Result;
use crate::simulate::{Counters, Snapshot};

/// The most pools whose counters a step fetches unasked. Each takes a copy, which costs more than a small
/// effect's step.
const MOST_COUNTED: usize = 32;

impl Particles {
    /// The newest counters of a layer that have arrived. They arrive when the host polls its
    /// device or submits, after the GPU has finished their step. A step fetches those of every effect whose
    /// counters have been read since they were last fetched, and of the 32 others that have waited longest.
    pub fn counters(&self, emitter: EmitterHandle, layer: &str) -> Result<Counters> {
        let (Playing { compiled, pools, .. }, slot) = find(&self.effects, emitter)?;
        let layer = compiled.effect.find_layer(layer)?;
        pools[emitter.pool].note_reading();
        Ok(pools[emitter.pool].counters(compiled, slot, layer))
    }

    /// Records a copy of a layer's particles for the CPU. It is meant for tests and tools: it takes
    /// 160 bytes for each particle of the capacity while it travels.
    pub fn snapshot(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        emitter: EmitterHandle,
        layer: &str,
    ) -> Result<Snapshot> {
        let layer = find(&self.effects, emitter)?.0.compiled.effect.find_layer(layer)?;
        self.settle(encoder);
        self.prepared.note_snapshot();
        let (Playing { compiled, pools, .. }, slot) = find(&self.effects, emitter)?;
        let memories = &pools[emitter.pool].memories;
        Ok(Snapshot::request(&self.simulator, compiled, memories, encoder, slot, layer))
    }

    pub(super) fn ask_for_counters(&mut self, encoder: &mut wgpu::CommandEncoder) {
        let step = self.steps;
        let pools = self.effects.values_mut().flat_map(|Playing { compiled, pools, .. }| {
            let compiled = &*compiled;
            pools
                .iter_mut()
                .filter_map(move |pool| Some((pool.waits_for_counters(step)?, compiled, pool)))
        });
        let (read, mut waiting): (Vec<_>, Vec<_>) = pools.partition(|it| it.2.was_read());
        if waiting.len() > MOST_COUNTED {
            waiting.select_nth_unstable_by_key(MOST_COUNTED, |it| it.0);
        }
        let asked = read.into_iter().chain(waiting.into_iter().take(MOST_COUNTED));
        let downloads = asked.map(|(_, compiled, pool)| pool.ask_for_counters(compiled, step));
        self.simulator.transfers.download(encoder, downloads.collect());
    }
}
