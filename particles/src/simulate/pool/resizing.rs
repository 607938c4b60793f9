//! Keeping a pool's buffers in step with its emitters and its effect.

use std::collections::BTreeSet;

use glam::Mat4;

use super::{Inputs, Mailbox, Pool};
use crate::gpu;
use crate::simulate::{Compiled, Memory, Migration, Simulator};

/// A pool shrinks once it has so many slots for each emitter.
const SPARSEST: usize = 4;

impl Pool {
    /// Moves its particles into memory for an effect that it has adopted. It was settled before that.
    pub fn migrate(
        &mut self,
        simulator: &Simulator,
        compiled: &Compiled,
        migration: &Migration,
        encoder: &mut wgpu::CommandEncoder,
        next_step: u64,
    ) {
        if self.memories.is_empty() {
            return;
        }
        let new = Memory::all(simulator, compiled, self.emitters.len());
        migration.record(&simulator.device, encoder, &self.memories, &new);
        (self.memories, self.mailbox) = (new, Mailbox::default());
        // Until the counters come, any layer may be full.
        self.births = compiled.effect.layers.iter().map(|it| it.capacity.into()).collect();
        self.expect(simulator, compiled);
        (self.last_stirred, self.last_changed) = (next_step, next_step);
    }

    /// If most of its slots are free, moves its emitters into a smaller memory, in their order. Gives
    /// whether it did. The pool is settled.
    pub fn shrink(
        &mut self,
        simulator: &Simulator,
        compiled: &Compiled,
        encoder: &mut wgpu::CommandEncoder,
        next_step: u64,
    ) -> bool {
        let [old] = &self.memories[..] else { return false };
        if old.slots < SPARSEST * self.emitters() {
            return false;
        }
        let kept =
            Vec::from_iter((0..self.emitters.len()).filter(|&it| self.emitter(it).is_some()));
        let new = Memory::all(simulator, compiled, kept.len() * 3 / 2);
        for (to, &from) in kept.iter().enumerate() {
            new[0].copy_slot(encoder, compiled, (old, from), to);
        }
        self.mailbox = self.mailbox.renumbered(&compiled.layout, &kept, new[0].slots);
        self.emitters.retain(Option::is_some);
        self.emitters.shrink_to_fit();
        self.slots = self.emitters.iter().flatten().map(|it| it.serial).zip(0..).collect();
        (self.memories, self.free, self.vacated, self.inputs) =
            (new, BTreeSet::new(), Vec::new(), Inputs::default());
        self.last_changed = next_step;
        true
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
        let used_slots = self.used_slots();
        if self.emitters.len() > used_slots {
            let most = compiled.max_slots.min(self.emitters.len().saturating_add(spare_slots));
            let slots = self.emitters.len().max(used_slots * 3 / 2).min(most);
            let grown = Memory::all(simulator, compiled, slots);
            grown.iter().zip(&self.memories).for_each(|(new, old)| new.copy_from(encoder, old));
            self.memories = grown;
            self.births.resize(compiled.layers.len(), 0);
        }
        let rebase = self.rebase.take();
        if std::mem::take(&mut self.has_stale_numbers) {
            self.memories.iter().for_each(|it| it.upload_numbers(simulator, compiled, encoder));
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
            self.memories.iter().for_each(|it| it.clear_slot(encoder, compiled, slot));
        }

        if let Some(rebase) = rebase.filter(|_| !self.memories.is_empty()) {
            let matrix = Mat4::from(rebase);
            simulator.transfers.upload(
                encoder,
                &simulator.rebase_matrix,
                bytemuck::bytes_of(&matrix),
            );
            let mut pass = gpu::compute_pass(encoder, "particle rebase");
            pass.set_pipeline(&simulator.rebase);
            pass.set_bind_group(1, &simulator.rebase_group, &[]);
            for memory in &self.memories {
                for (layer, group) in memory.layers.iter().zip(&memory.groups) {
                    pass.set_bind_group(0, group, &[0]);
                    pass.dispatch_workgroups(
                        gpu::striding_groups(layer.capacity.into()),
                        1,
                        memory.slots as u32,
                    );
                }
            }
        }
    }
}
