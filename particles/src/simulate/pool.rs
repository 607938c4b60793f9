//! The emitters of one effect that share buffers, and so share dispatches.

use std::collections::BTreeSet;

use glam::{Affine3A, Mat4};

use super::counters::Mailbox;
use super::dispatch::{record_step, stride_over_layers};
use super::generations::Layers;
use super::schedule::{Inputs, Turn};
use super::{Compiled, Counters, Emitter, Memory, Migration, Plan, Simulator};
use crate::gpu::{self, QUAD_BYTES};

const PREWARM_STEP: f64 = 1.0 / 30.0;

#[derive(Default)]
pub(crate) struct Pool {
    /// `None` until the first emitter's first use, and again once the last has gone.
    pub memory: Option<Memory>,
    emitters: Vec<Option<Emitter>>,
    free: BTreeSet<usize>,
    /// Slots whose emitter has gone, and whose particles have yet to.
    vacated: Vec<usize>,
    /// What the particles have yet to be moved by.
    rebase: Option<Affine3A>,
    inputs: Inputs,
    mailbox: Mailbox,
    /// The last step with births, or with a change of emitters before it.
    last_stirred: u64,
    /// The last step that may have changed a counter.
    last_changed: u64,
    /// Whether all its emitters slept through the last step.
    is_asleep: bool,
    /// Whether the effect's numbers have changed since its memory had them.
    has_stale_numbers: bool,
}

impl Pool {
    pub fn has_room(&self, compiled: &Compiled) -> bool {
        !self.free.is_empty() || self.emitters.len() < compiled.max_slots
    }

    pub fn emitters(&self) -> usize {
        self.emitters.len() - self.free.len()
    }

    /// The slots that its memory has, or must have once it is settled.
    pub fn reserved_slots(&self) -> usize {
        self.emitters.len().max(self.memory.as_ref().map_or(0, |memory| memory.slots))
    }

    /// What the pre-warming that is waiting would upload: every slot's record, for each step.
    pub fn prewarm_bytes(&self, compiled: &Compiled) -> u64 {
        let longest = self.emitters.iter().flatten().map(|it| it.run.prewarm).fold(0.0, f64::max);
        let step_quads = self.reserved_slots() * compiled.layout.record_quads;
        (longest / PREWARM_STEP).ceil() as u64 * step_quads as u64 * QUAD_BYTES
    }

    /// Gives the emitter's slot.
    pub fn insert(&mut self, emitter: Emitter) -> usize {
        let slot = self.free.pop_first().unwrap_or_else(|| {
            self.emitters.push(None);
            self.emitters.len() - 1
        });
        self.emitters[slot] = Some(emitter);
        slot
    }

    pub fn remove(&mut self, slot: usize) {
        self.emitters[slot] = None;
        self.free.insert(slot);
        self.vacated.push(slot);
        if self.free.len() == self.emitters.len() {
            *self = Self::default();
        }
    }

    pub fn emitter(&self, slot: usize) -> Option<&Emitter> {
        self.emitters.get(slot)?.as_ref()
    }

    pub fn emitter_mut(&mut self, slot: usize) -> Option<&mut Emitter> {
        self.emitters.get_mut(slot)?.as_mut()
    }

    pub fn counters(&self, compiled: &Compiled, slot: usize, layer: usize) -> Counters {
        let first_step = self.emitter(slot).and_then(|emitter| emitter.run.first_step);
        self.mailbox.read(&compiled.layout, slot, layer, first_step)
    }

    /// Whether it is known to have no particle to draw. Then it takes no GPU work at all.
    pub fn is_idle(&self) -> bool {
        self.is_asleep || self.mailbox.is_empty_since(self.last_stirred)
    }

    /// Whether the emitter's spawning has ended, and nothing is known to be left of its particles.
    pub fn is_finished(&self, compiled: &Compiled, slot: usize) -> bool {
        self.emitter(slot).is_some_and(|Emitter { run, .. }| {
            let is_empty = |first: u64| {
                self.mailbox.slot_is_empty_since(&compiled.layout, slot, first.max(run.last_birth))
            };
            run.has_ended() && run.first_step.is_some_and(is_empty)
        })
    }

    /// Removes the emitters that have played once and finished. Gives whether there were any.
    pub fn remove_finished(&mut self, compiled: &Compiled) -> bool {
        let is_done = |&slot: &usize| {
            self.emitter(slot).is_some_and(|it| it.plays_once) && self.is_finished(compiled, slot)
        };
        let done: Vec<_> = (0..self.emitters.len()).filter(is_done).collect();
        done.iter().for_each(|&slot| self.remove(slot));
        !done.is_empty()
    }

    pub fn rebase(&mut self, new_from_old: Affine3A) {
        self.emitters.iter_mut().flatten().for_each(|it| it.rebase(new_from_old));
        self.rebase = Some(new_from_old * self.rebase.unwrap_or(Affine3A::IDENTITY));
    }

    /// The slots up to its last emitter's.
    pub fn needed_slots(&self) -> usize {
        self.emitters.len()
    }

    /// Makes its emitters those of a changed effect.
    pub fn adopt(&mut self, old: &Plan, new: &Plan) {
        let ancestors = new.ancestors(&old.effect);
        self.emitters.iter_mut().flatten().for_each(|emitter| emitter.adopt(old, new, &ancestors));
        self.has_stale_numbers = true;
    }

    /// Moves its particles into memory for an effect that it has adopted. It was settled before that.
    pub fn migrate(
        &mut self,
        simulator: &Simulator,
        compiled: &Compiled,
        migration: &Migration,
        encoder: &mut wgpu::CommandEncoder,
        next_step: u64,
    ) {
        let Some(old) = &self.memory else { return };
        let new = Memory::new(simulator, compiled, self.emitters.len());
        migration.record(encoder, compiled, old, &new);
        (self.memory, self.mailbox) = (Some(new), Mailbox::default());
        (self.last_stirred, self.last_changed) = (next_step, next_step);
    }

    /// Brings the buffers up to date with what the host has added, removed, changed, reset and rebased.
    /// They grow by at most `spare_slots` ahead of need.
    pub fn settle(
        &mut self,
        simulator: &Simulator,
        compiled: &Compiled,
        encoder: &mut wgpu::CommandEncoder,
        next_step: u64,
        spare_slots: usize,
    ) {
        let used_slots = self.memory.as_ref().map_or(0, |memory| memory.slots);
        if self.emitters.len() > used_slots {
            let most = compiled.max_slots.min(self.emitters.len().saturating_add(spare_slots));
            let slots = self.emitters.len().max(used_slots * 3 / 2).min(most);
            let grown = Memory::new(simulator, compiled, slots);
            self.memory.iter().for_each(|old| grown.copy_from(encoder, old));
            self.memory = Some(grown);
        }
        let rebase = self.rebase.take();
        let Some(memory) = &self.memory else { return };
        if std::mem::take(&mut self.has_stale_numbers) {
            memory.upload_numbers(simulator, compiled, encoder);
        }

        for (slot, emitter) in self.emitters.iter_mut().enumerate() {
            if let Some(emitter) = emitter.as_mut().filter(|it| it.run.first_step.is_none()) {
                emitter.run.first_step = Some(next_step);
                self.vacated.push(slot);
            }
        }
        if !self.vacated.is_empty() {
            (self.last_stirred, self.last_changed) = (next_step, next_step);
        }
        for slot in self.vacated.drain(..).filter(|&slot| slot < used_slots) {
            memory.clear_slot(encoder, compiled, slot);
        }

        if let Some(rebase) = rebase {
            let matrix = Mat4::from(rebase);
            simulator.transfers.upload(
                encoder,
                &simulator.rebase_matrix,
                bytemuck::bytes_of(&matrix),
            );
            let mut pass = gpu::compute_pass(encoder, "particle rebase");
            pass.set_pipeline(&simulator.rebase);
            pass.set_bind_group(1, &simulator.rebase_group, &[]);
            stride_over_layers(&mut pass, compiled, memory, &memory.groups, Layers::ALL);
        }
    }

    /// Runs any catching up and pre-warming, then step number `step`, and asks for its counters. The pool is settled.
    pub fn simulate(
        &mut self,
        simulator: &Simulator,
        compiled: &Compiled,
        encoder: &mut wgpu::CommandEncoder,
        dt: f32,
        step: u64,
        timestamps: Option<&wgpu::QuerySet>,
    ) {
        let (mut is_behind, mut prewarms) = (false, false);
        self.is_asleep = true;
        for emitter in self.emitters.iter_mut().flatten() {
            emitter.begin_step(compiled, &simulator.watchers, dt);
            is_behind |= emitter.run.catch_up.0 > 0;
            prewarms |= emitter.run.prewarm > 0.0;
            self.is_asleep &= emitter.run.sleep.is_asleep;
        }
        while std::mem::take(&mut is_behind) {
            self.step(simulator, compiled, encoder, step, None, |emitter| {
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
            self.step(simulator, compiled, encoder, step, None, |emitter| {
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
        self.step(simulator, compiled, encoder, step, timestamps, |emitter| match emitter {
            _ if emitter.paused => Turn::Carry,
            _ if emitter.run.sleep.is_asleep => Turn::SitOut,
            _ => Turn::Step { dt, to: emitter.transform, is_present: true },
        });
        if self.mailbox.has_heard_of(self.last_changed)
            || self.mailbox.is_empty_since(self.last_stirred)
        {
            self.mailbox.extend_to(step);
        } else if let Some(memory) = &self.memory {
            let words = compiled.layout.state_words;
            self.mailbox.request(&simulator.transfers, encoder, &memory.state, words, step);
        }
    }

    fn step(
        &mut self,
        simulator: &Simulator,
        compiled: &Compiled,
        encoder: &mut wgpu::CommandEncoder,
        step: u64,
        timestamps: Option<&wgpu::QuerySet>,
        mut turn_of: impl FnMut(&mut Emitter) -> Turn,
    ) {
        let Some(memory) = &mut self.memory else { return };
        let limit = gpu::storage_limit(&simulator.device) / QUAD_BYTES;
        self.inputs.begin(compiled, memory.slots, limit as usize);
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
        let bytes: &[u8] = bytemuck::cast_slice(&self.inputs.quads);
        memory.reserve_inputs(simulator, compiled, bytes.len() as u64);
        simulator.transfers.upload(encoder, &memory.inputs, bytes);
        record_step(encoder, simulator, compiled, memory, self.inputs.longest_dt, timestamps);
    }
}
