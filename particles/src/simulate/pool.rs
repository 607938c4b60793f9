//! The emitters of one effect that share buffers, and so share dispatches.

use std::collections::BTreeSet;

use glam::{Affine3A, Mat4};
use wgpu::BindGroup;

use super::counters::Mailbox;
use super::generations::Layers;
use super::schedule::Inputs;
use super::{Compiled, Counters, Emitter, Memory, Simulator};
use crate::gpu::{self, QUAD_BYTES};

const PREWARM_STEP: f64 = 1.0 / 30.0;
/// Several times what the largest GPU runs at once, and still only microseconds when idle.
const UPDATE_GROUPS: u32 = 4096;
/// In a full layer, until there are [`UPDATE_GROUPS`].
const PARTICLES_A_THREAD: u32 = 2;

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

    /// Whether it is known to hold no particle. Then it takes no GPU work at all.
    pub fn is_idle(&self) -> bool {
        self.mailbox.is_empty_since(self.last_stirred)
    }

    pub fn rebase(&mut self, new_from_old: Affine3A) {
        self.emitters.iter_mut().flatten().for_each(|it| it.rebase(new_from_old));
        self.rebase = Some(new_from_old * self.rebase.unwrap_or(Affine3A::IDENTITY));
    }

    /// Brings the buffers up to date with what the host has added, removed, reset and rebased.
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

        for (slot, emitter) in self.emitters.iter_mut().enumerate() {
            if let Some(emitter) = emitter.as_mut().filter(|it| it.run.first_step.is_none()) {
                emitter.run.first_step = Some(next_step);
                self.vacated.push(slot);
            }
        }
        if !self.vacated.is_empty() {
            self.last_stirred = next_step;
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

    /// Runs any pre-warming, then step number `step`, and asks for its counters. The pool is settled.
    pub fn simulate(
        &mut self,
        simulator: &Simulator,
        compiled: &Compiled,
        encoder: &mut wgpu::CommandEncoder,
        dt: f32,
        step: u64,
    ) {
        while self.emitters.iter().flatten().any(|emitter| emitter.run.prewarm > 0.0) {
            self.step(simulator, compiled, encoder, step, |emitter| {
                let dt = emitter.run.prewarm.min(PREWARM_STEP);
                emitter.run.prewarm -= dt;
                (dt > 0.0).then_some(dt as f32)
            });
        }
        self.step(simulator, compiled, encoder, step, |emitter| {
            if emitter.paused {
                // It must not strew births along the way that it came while paused.
                emitter.forget_path();
            }
            (!emitter.paused).then_some(dt)
        });
        if self.is_idle() {
            self.mailbox.extend_to(step);
        } else if let Some(memory) = &self.memory {
            let words = compiled.layout.state_words;
            self.mailbox.request(&simulator.transfers, encoder, &memory.state, words, step);
        }
    }

    /// `dt_of` gives `None` for an emitter that sits this step out.
    fn step(
        &mut self,
        simulator: &Simulator,
        compiled: &Compiled,
        encoder: &mut wgpu::CommandEncoder,
        step: u64,
        dt_of: impl Fn(&mut Emitter) -> Option<f32>,
    ) {
        let Some(memory) = &mut self.memory else { return };
        let limit = gpu::storage_limit(&simulator.device) / QUAD_BYTES;
        self.inputs.begin(compiled, memory.slots, limit as usize);
        for (slot, emitter) in self.emitters.iter_mut().enumerate() {
            if let Some(emitter) = emitter
                && let Some(dt) = dt_of(emitter)
            {
                self.inputs.advance(compiled, slot, emitter, dt);
            }
        }
        if self.inputs.has_births {
            self.last_stirred = step;
        }
        if self.mailbox.is_empty_since(self.last_stirred) {
            return;
        }
        let bytes: &[u8] = bytemuck::cast_slice(&self.inputs.quads);
        memory.reserve_inputs(simulator, compiled, bytes.len() as u64);
        simulator.transfers.upload(encoder, &memory.inputs, bytes);
        let mut pass = gpu::compute_pass(encoder, "particle step");
        record_step(&mut pass, simulator, compiled, memory, self.inputs.longest_dt);
    }
}

/// Each stage finishes for every layer before the next begins, since any may send children to any.
fn record_step(
    pass: &mut wgpu::ComputePass,
    simulator: &Simulator,
    compiled: &Compiled,
    memory: &Memory,
    longest_dt: f32,
) {
    let slots = memory.slots as u32;
    let close_gaps = |pass: &mut wgpu::ComputePass, groups: &[BindGroup], layers: Layers| {
        for fill in [&simulator.fill_pairs, &simulator.fill_rest] {
            pass.set_pipeline(fill);
            stride_over_layers(pass, compiled, memory, groups, layers);
        }
    };
    pass.set_bind_group(1, &simulator.ground.group, &[]);
    for (index, layer) in compiled.effect.layers.iter().enumerate() {
        pass.set_pipeline(&compiled.layers[index].update);
        pass.set_bind_group(0, &memory.groups[index], &[]);
        pass.dispatch_workgroups(update_groups(layer.capacity, memory.slots), 1, slots);
    }
    close_gaps(pass, &memory.groups, Layers::ALL);

    for generation in compiled.lineage.generations(longest_dt) {
        let groups = if generation.catches_up { &memory.catch_up_groups } else { &memory.groups };
        let nurseries = || {
            let born_in = (0..compiled.layers.len()).filter(|&it| generation.born_in.has(it));
            born_in.filter_map(|index| {
                let (kernels, inbox) =
                    (&compiled.layers[index], &compiled.layout.layers[index].inbox);
                let threads = inbox.as_ref().map(|it| it.events * u64::from(it.lanes))?;
                Some((kernels, &groups[index], gpu::striding_groups(threads)))
            })
        };
        let bear = nurseries()
            .filter_map(|(it, group, size)| Some((it.bear_children.as_ref()?, group, size)));
        let catch_up = nurseries()
            .filter(|_| generation.catches_up)
            .map(|(it, group, size)| (&it.update, group, size));
        for (kernel, group, workgroups) in bear.chain(catch_up) {
            pass.set_pipeline(kernel);
            pass.set_bind_group(0, group, &[]);
            pass.dispatch_workgroups(workgroups, 1, slots);
        }
        if !generation.disturbed.is_empty() {
            close_gaps(pass, groups, generation.disturbed);
        }
    }
}

/// Workgroups for each slot. Their threads stride over the live particles, and those with none end
/// at once. That is quicker than an indirect dispatch, which takes one more kernel to size it and
/// another for wgpu to validate it.
fn update_groups(capacity: u32, slots: usize) -> u32 {
    let plenty = capacity.div_ceil(PARTICLES_A_THREAD * gpu::WORKGROUP);
    plenty.min(UPDATE_GROUPS / slots as u32).max(gpu::striding_groups(capacity.into()))
}

fn stride_over_layers(
    pass: &mut wgpu::ComputePass,
    compiled: &Compiled,
    memory: &Memory,
    groups: &[BindGroup],
    layers: Layers,
) {
    for (index, layer) in compiled.effect.layers.iter().enumerate() {
        if layers.has(index) {
            pass.set_bind_group(0, &groups[index], &[]);
            pass.dispatch_workgroups(
                gpu::striding_groups(layer.capacity.into()),
                1,
                memory.slots as u32,
            );
        }
    }
}
