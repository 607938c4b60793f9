//! A pool's steps, and asking for its counters.

use std::sync::atomic::Ordering;

use super::{Inputs, PREWARM_STEP, Pool};
use crate::gpu::Download;
use crate::simulate::dealing::deal;
use crate::simulate::dispatch::Step;
use crate::simulate::schedule::Turn;
use crate::simulate::{Compiled, Emitter, Recording, Simulator};

/// A software GPU is ready for children to fill one part in so many of their layer at once.
const SUDDEN_SHARE: u64 = 32;

impl Pool {
    /// Runs any catching up and pre-warming, then step number `step`. The pool is settled.
    pub fn simulate(
        &mut self,
        recording: &mut Recording,
        compiled: &Compiled,
        dt: f32,
        step: u64,
        timestamps: Option<&wgpu::QuerySet>,
    ) {
        let (mut is_behind, mut prewarms) = (false, false);
        self.is_asleep = true;
        for emitter in self.emitters.iter_mut().flatten() {
            emitter.begin_step(compiled, &recording.simulator.watchers, dt);
            is_behind |= emitter.run.catch_up.0 > 0;
            prewarms |= emitter.run.prewarm > 0.0;
            self.is_asleep &= emitter.run.sleep.is_asleep || emitter.is_hidden;
        }
        while std::mem::take(&mut is_behind) {
            self.step(recording, compiled, step, None, |emitter| {
                let (steps @ 1.., seconds) = emitter.run.catch_up else { return Turn::SitOut };
                emitter.run.catch_up.0 -= 1;
                is_behind |= steps > 1;
                Turn::Step {
                    dt: seconds,
                    to: emitter.earlier((steps - 1) as f32 * seconds + dt),
                    is_present: false,
                }
            });
        }
        self.emitters.iter_mut().flatten().for_each(Emitter::reach_present);
        while std::mem::take(&mut prewarms) {
            self.step(recording, compiled, step, None, |emitter| {
                let dt = emitter.run.prewarm.min(PREWARM_STEP);
                emitter.run.prewarm -= dt;
                prewarms |= emitter.run.prewarm > 0.0;
                if dt > 0.0 {
                    Turn::Step { dt: dt as f32, to: emitter.transform, is_present: true }
                } else {
                    Turn::SitOut
                }
            });
        }
        self.step(recording, compiled, step, timestamps, |emitter| match emitter {
            _ if emitter.paused => Turn::Carry,
            _ if emitter.run.sleep.is_asleep => Turn::SitOut,
            _ => Turn::Step { dt, to: emitter.transform, is_present: true },
        });
        if self.mailbox.has_heard_of(self.last_changed)
            || self.mailbox.is_empty_since(self.last_stirred)
        {
            self.mailbox.extend_to(step);
            self.last_asked = step;
        }
    }

    /// If its counters are yet to be asked for after `step`, the last step after which they were.
    pub fn waits_for_counters(&self, step: u64) -> Option<u64> {
        (self.last_asked < step && !self.memories.is_empty()).then_some(self.last_asked)
    }

    /// The host wants its counters, so the next step asks for them whoever else waits.
    pub fn note_reading(&self) {
        self.was_read.store(true, Ordering::Relaxed);
    }

    pub fn was_read(&self) -> bool {
        self.was_read.load(Ordering::Relaxed)
    }

    pub fn ask_for_counters(&mut self, compiled: &Compiled, step: u64) -> Download {
        (self.last_asked, self.was_read) = (step, false.into());
        let states = self.memories.iter().map(|memory| memory.state.clone()).collect();
        self.mailbox.request(states, compiled.layout.state_words, step, self.births.clone())
    }

    pub(super) fn expect(&mut self, simulator: &Simulator, compiled: &Compiled) {
        let layers = compiled.layout.layers.iter().zip(&self.births).enumerate();
        let expected = layers.map(|(index, (layer, &births))| {
            let capacity = u64::from(layer.capacity_in(0));
            let known = self.mailbox.most_alive(index, births).div_ceil(layer.parts.into());
            let expected = match (&layer.inbox, simulator.is_software) {
                (None, _) => known,
                // Only the GPU knows of children. A card's idle threads cost next to nothing.
                (Some(_), false) => capacity,
                (Some(_), true) => (known + known / 4).max(capacity / SUDDEN_SHARE),
            };
            expected.min(capacity) as u32
        });
        self.expected.clear();
        self.expected.extend(expected);
    }

    fn step(
        &mut self,
        recording: &mut Recording,
        compiled: &Compiled,
        step: u64,
        timestamps: Option<&wgpu::QuerySet>,
        mut turn_of: impl FnMut(&mut Emitter) -> Turn,
    ) {
        let simulator = recording.simulator;
        self.inputs.begin(compiled, self.used_slots(), simulator.most_input_quads);
        for (slot, emitter) in self.emitters.iter_mut().enumerate() {
            let Some(emitter) = emitter else { continue };
            let turn = turn_of(emitter);
            if self.inputs.write(compiled, &simulator.scene.depth.parameters, slot, emitter, turn) {
                (self.last_stirred, emitter.run.last_birth) = (step, step);
            }
        }
        if !self.inputs.has_work || self.mailbox.is_empty_since(self.last_stirred) {
            return;
        }
        self.last_changed = step;
        for (sum, &births) in self.births.iter_mut().zip(&self.inputs.most_births) {
            *sum += u64::from(births);
        }
        self.expect(simulator, compiled);
        let Inputs { quads, longest_dt, .. } = &self.inputs;
        let ordered =
            self.emitters.iter().flatten().flat_map(|it| &it.run.layers).map(|it| it.ordered);
        let hands = (self.memories.len() > 1).then(|| deal(&compiled.layout, quads, ordered));
        for (part, memory) in self.memories.iter_mut().enumerate() {
            let bytes: &[u8] = bytemuck::cast_slice(hands.as_ref().map_or(quads, |it| &it[part]));
            memory.reserve_inputs(simulator, compiled, bytes.len() as u64);
            let offset = recording.upload(memory.inputs.as_ref(), bytes);
            let (expected, longest_dt) = (&self.expected, *longest_dt);
            Step { compiled, memory, expected, offset, longest_dt, timestamps }.record(recording);
        }
    }
}
