//! The emitters of one effect that share buffers, and so share dispatches.

mod resizing;
mod stepping;

use std::collections::{BTreeSet, HashMap};
use std::sync::atomic::AtomicBool;

use glam::{Affine3A, Vec3};

use super::counters::Mailbox;

use super::schedule::Inputs;
use super::{Compiled, Counters, Emitter, Memory, Plan};
use crate::gpu::QUAD_BYTES;

const PREWARM_STEP: f64 = 1.0 / 30.0;

#[derive(Default)]
pub(crate) struct Pool {
    /// One for each part. There are none until the first emitter's first use, nor once the last has gone.
    pub memories: Vec<Memory>,
    emitters: Vec<Option<Emitter>>,
    /// By the emitter's serial.
    slots: HashMap<u64, usize>,
    free: BTreeSet<usize>,
    /// Slots whose emitter has gone, and whose particles have yet to.
    vacated: Vec<usize>,
    /// What the particles have yet to be moved by.
    rebase: Option<Affine3A>,
    inputs: Inputs,

    mailbox: Mailbox,
    /// For each layer, the sum over all steps of the most births that a slot was asked for.
    births: Vec<u64>,
    /// For each layer, as [`Self::expected`] gives it.
    expected: Vec<u32>,
    /// The last step after which its counters were asked for.
    last_asked: u64,
    /// Whether the host has read them since.
    was_read: AtomicBool,
    /// The last step with births, or with a change of emitters before it.
    last_stirred: u64,
    /// The last step that may have changed a counter.
    last_changed: u64,
    /// Whether all its emitters were asleep or hidden in the last step.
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
        self.emitters.len().max(self.used_slots())
    }

    fn used_slots(&self) -> usize {
        self.memories.first().map_or(0, |memory| memory.slots)
    }

    /// About the most particles that a slot has in one part of a layer. It sizes dispatches, and no
    /// result depends on it.
    pub fn expected(&self, layer: usize) -> u32 {
        self.expected.get(layer).copied().unwrap_or(0)
    }

    /// Where its emitters are.
    pub fn places(&self) -> impl Iterator<Item = Vec3> {
        self.emitters.iter().flatten().map(|it| it.transform.translation.into())
    }

    /// Where the one in a slot is.
    pub fn place(&self, slot: usize) -> Option<Vec3> {
        self.emitter(slot).map(|it| it.transform.translation.into())
    }

    /// An emitter's, which changes when the pool shrinks.
    pub fn slot_of(&self, serial: u64) -> Option<usize> {
        self.slots.get(&serial).copied()
    }

    /// What the pre-warming that is waiting would upload: every slot's record, for each step.
    pub fn prewarm_bytes(&self, compiled: &Compiled) -> u64 {
        let longest = self.emitters.iter().flatten().map(|it| it.run.prewarm).fold(0.0, f64::max);
        let step_quads = self.reserved_slots() * compiled.layout.record_quads;
        (longest / PREWARM_STEP).ceil() as u64 * step_quads as u64 * QUAD_BYTES
    }

    pub fn insert(&mut self, emitter: Emitter) {
        let slot = self.free.pop_first().unwrap_or_else(|| {
            self.emitters.push(None);
            self.emitters.len() - 1
        });
        self.slots.insert(emitter.serial, slot);
        self.emitters[slot] = Some(emitter);
    }

    pub fn remove(&mut self, slot: usize) {
        self.emitters[slot].take().and_then(|gone| self.slots.remove(&gone.serial));
        self.free.insert(slot);
        self.vacated.push(slot);
        if self.free.len() == self.emitters.len() {
            *self = Self::default();
        }
    }

    fn emitter(&self, slot: usize) -> Option<&Emitter> {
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
}
