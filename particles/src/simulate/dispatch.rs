//! The dispatches of one step of a pool.

use wgpu::BindGroup;

use super::compiled::LayerKernels;
use super::generations::Layers;
use super::{Compiled, Memory, Simulator};
use crate::gpu;

/// Several times what the largest GPU runs at once, and still only microseconds when idle.
const UPDATE_GROUPS: u32 = 4096;
/// In a full layer, until there are [`UPDATE_GROUPS`].
const PARTICLES_A_THREAD: u32 = 2;

/// Each stage finishes for every layer before the next begins, since any may send children to any.
pub(super) fn record_step(
    encoder: &mut wgpu::CommandEncoder,
    simulator: &Simulator,
    compiled: &Compiled,
    memory: &Memory,
    longest_dt: f32,
    timestamps: Option<&wgpu::QuerySet>,
) {
    let slots = memory.slots as u32;
    let close_gaps = |pass: &mut wgpu::ComputePass, groups: &[BindGroup], layers: Layers| {
        for fill in [&simulator.fill_pairs, &simulator.fill_rest] {
            pass.set_pipeline(fill);
            stride_over_layers(pass, compiled, memory, groups, layers);
        }
    };
    let update = |pass: &mut wgpu::ComputePass, index: usize| {
        pass.set_pipeline(&compiled.layers[index].update);
        pass.set_bind_group(1, &simulator.scene.group, &[]);
        bind(pass, &compiled.layers[index], &memory.groups[index]);
        pass.dispatch_workgroups(
            update_groups(compiled.effect.layers[index].capacity, memory.slots),
            1,
            slots,
        );
    };
    let layers = 0..compiled.layers.len();
    if let Some(queries) = timestamps {
        layers.clone().for_each(|index| update(&mut timed_pass(encoder, queries, index), index));
    }
    let pass = &mut gpu::compute_pass(encoder, "particle step");
    match timestamps {
        Some(_) => pass.set_bind_group(1, &simulator.scene.group, &[]),
        None => layers.for_each(|index| update(pass, index)),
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
        let bear = nurseries().filter_map(|it| Some((it.0.bear_children.as_ref()?, it)));
        let catch_up = nurseries().filter(|_| generation.catches_up).map(|it| (&it.0.update, it));
        for (kernel, (kernels, group, workgroups)) in bear.chain(catch_up) {
            pass.set_pipeline(kernel);
            bind(pass, kernels, group);
            pass.dispatch_workgroups(workgroups, 1, slots);
        }
        if !generation.disturbed.is_empty() {
            close_gaps(pass, groups, generation.disturbed);
        }
    }
}

/// It writes the two timestamps of a layer.
pub(crate) fn timed_pass<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    queries: &wgpu::QuerySet,
    layer: usize,
) -> wgpu::ComputePass<'a> {
    encoder.begin_compute_pass(&wgpu::ComputePassDescriptor {
        label: Some("particle layer"),
        timestamp_writes: Some(wgpu::ComputePassTimestampWrites {
            query_set: queries,
            beginning_of_pass_write_index: Some(2 * layer as u32),
            end_of_pass_write_index: Some(2 * layer as u32 + 1),
        }),
    })
}

fn bind(pass: &mut wgpu::ComputePass, kernels: &LayerKernels, own: &BindGroup) {
    pass.set_bind_group(0, own, &[]);
    if let Some(textures) = &kernels.textures {
        pass.set_bind_group(2, textures, &[]);
    }
}

/// Workgroups for each slot. Their threads stride over the live particles, and those with none end
/// at once. That is quicker than an indirect dispatch, which takes one more kernel to size it and
/// another for wgpu to validate it.
fn update_groups(capacity: u32, slots: usize) -> u32 {
    let plenty = capacity.div_ceil(PARTICLES_A_THREAD * gpu::WORKGROUP);
    plenty.min(UPDATE_GROUPS / slots as u32).max(gpu::striding_groups(capacity.into()))
}

pub(super) fn stride_over_layers(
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
