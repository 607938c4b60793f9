//! The dispatches of one step of one part of a pool.
//!
//! Threads stride over the live particles, so any number of workgroups gives the right result. The CPU
//! picks one from what it expects to be alive. That is quicker than an indirect dispatch, which takes
//! one more kernel to size it and another for wgpu to validate it.

use wgpu::{BindGroup, ComputePipeline};

use super::generations::Layers;
use super::recording::{Dispatch, Recording};
use super::{Compiled, Memory};
use crate::gpu;

/// Several times what the largest GPU runs at once.
const UPDATE_GROUPS: u32 = 4096;
/// Until there are [`UPDATE_GROUPS`].
const PARTICLES_A_THREAD: u32 = 2;
/// A solitary layer with at most this many in a slot takes one workgroup, which closes its own gaps.
const MOST_FOR_ONE_GROUP: u32 = 2048;

pub(super) struct Step<'a> {
    pub compiled: &'a Compiled,
    pub memory: &'a Memory,
    /// For each layer, about the most particles that a slot of this part has in the step.
    pub expected: &'a [u32],
    /// Of its inputs.
    pub offset: u32,
    pub longest_dt: f32,
    pub timestamps: Option<&'a wgpu::QuerySet>,
}

impl Step<'_> {
    /// Each stage finishes for every layer before the next begins, since any may send children to any.
    pub fn record(&self, recording: &mut Recording) {
        let Self { compiled, memory, .. } = *self;
        let mut with_gaps = Layers::default();
        for index in self.present(Layers::ALL) {
            let groups = self.update_groups(index);
            let mut update =
                self.own(&compiled.layers[index].step.update, &memory.groups, index, groups);
            update.timed = self.timestamps.map(|queries| (queries.clone(), index));
            recording.push(update);
            if groups > 1 || !compiled.layout.layers[index].is_solitary {
                with_gaps.add(index);
            }
        }
        self.close_gaps(recording, &memory.groups, with_gaps);

        for generation in compiled.lineage.generations(self.longest_dt) {
            let bound =
                if generation.catches_up { &memory.catch_up_groups } else { &memory.groups };
            let nurseries = || {
                self.present(generation.born_in).filter_map(|index| {
                    let inbox = compiled.layout.layers[index].inbox.as_ref()?;
                    let children = u64::from(self.expected[index]);
                    let threads = inbox.events.min(children) * u64::from(inbox.lanes);
                    Some((index, gpu::striding_groups(threads)))
                })
            };
            let bear = nurseries()
                .filter_map(|it| Some((compiled.layers[it.0].step.bear_children.as_ref()?, it)));
            let catch_up = nurseries().filter(|_| generation.catches_up);
            let catch_up = catch_up.map(|it| (&compiled.layers[it.0].step.update, it));
            for (kernel, (index, groups)) in bear.chain(catch_up) {
                recording.push(self.own(kernel, bound, index, groups));
            }
            self.close_gaps(recording, bound, generation.disturbed);
        }
    }

    /// Those of `layers` that this part has a share of.
    fn present(&self, layers: Layers) -> impl Iterator<Item = usize> {
        let all = 0..self.memory.layers.len();
        all.filter(move |&index| layers.has(index) && self.memory.layers[index].capacity > 0)
    }

    fn close_gaps(&self, recording: &mut Recording, bound: &[BindGroup], layers: Layers) {
        for fill in [&recording.simulator.fill_pairs, &recording.simulator.fill_rest] {
            for index in self.present(layers) {
                let groups = gpu::striding_groups(self.expected[index].into());
                recording.push(self.shared(fill, bound, index, groups));
            }
        }
    }

    /// Of a kernel that is the same for every layer.
    fn shared(
        &self,
        kernel: &ComputePipeline,
        bound: &[BindGroup],
        layer: usize,
        groups: u32,
    ) -> Dispatch {
        Dispatch {
            kernel: kernel.clone(),
            own: (bound[layer].clone(), self.offset),
            textures: None,
            groups,
            slots: self.memory.slots as u32,
            timed: None,
        }
    }

    /// Of one of the layer's own kernels.
    fn own(
        &self,
        kernel: &ComputePipeline,
        bound: &[BindGroup],
        layer: usize,
        groups: u32,
    ) -> Dispatch {
        let textures = self.compiled.layers[layer].textures.clone();
        Dispatch { textures, ..self.shared(kernel, bound, layer, groups) }
    }

    /// For each slot.
    fn update_groups(&self, layer: usize) -> u32 {
        let expected = self.expected[layer];
        if expected <= MOST_FOR_ONE_GROUP && self.compiled.layout.layers[layer].is_solitary {
            return 1;
        }
        let plenty = expected.div_ceil(PARTICLES_A_THREAD * gpu::WORKGROUP);
        plenty
            .min(UPDATE_GROUPS / self.memory.slots as u32)
            .max(gpu::striding_groups(expected.into()))
    }
}
