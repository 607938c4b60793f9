//! Taking the live particles of an effect into a changed one.

use wgpu::{ComputePipeline, ShaderStages};

use super::{Memory, Plan};
use crate::codegen::{Residence, migration_shader};
use crate::gpu::{self, Layout, READ, UNIFORM, WRITE};

/// For each layer of the changed effect, the layer that it comes from.
pub(crate) struct Ancestry(Vec<Option<(usize, Residence)>>);

pub(crate) struct Migration {
    layout: Layout,
    /// The earlier layer, the new one, and the kernels between them.
    kernels: Vec<(usize, usize, [ComputePipeline; 2])>,
}

impl Ancestry {
    pub fn new(old: &Plan, new: &Plan) -> Self {
        let with_residence = |index| (index, Residence::of(&old.layout, index));
        Self(
            new.ancestors(&old.effect).into_iter().map(|index| index.map(with_residence)).collect(),
        )
    }

    pub fn compile(&self, device: &wgpu::Device, new: &Plan) -> Migration {
        let layout =
            gpu::layout(device, ShaderStages::COMPUTE, &[READ, READ, WRITE, WRITE, UNIFORM]);
        let kernels = self.0.iter().enumerate().filter_map(|(index, ancestor)| {
            let (earlier, residence) = ancestor.as_ref()?;
            let source = migration_shader(residence, &new.effect, &new.layout, index)?;
            let module = gpu::shader(device, "particle migration", &source);
            Some((
                *earlier,
                index,
                ["migrate", "count_migrants"]
                    .map(|name| gpu::kernel(device, &module, name, &[&layout])),
            ))
        });
        Migration { kernels: kernels.collect(), layout }
    }
}

impl Migration {
    /// `new` is empty, and has no more slots than `old`. Each has a memory for each part.
    pub(super) fn record(
        &self,
        device: &wgpu::Device,
        encoder: &mut wgpu::CommandEncoder,
        old: &[Memory],
        new: &[Memory],
    ) {
        let mut pass = gpu::compute_pass(encoder, "particle migration");
        for &(from, to, ref kernels) in &self.kernels {
            let parts = |all: &[Memory], layer: usize| {
                all.iter().filter(|it| it.layers[layer].capacity > 0).count()
            };
            let (sources, targets) = (parts(old, from), parts(new, to));
            // With as many parts as before, each keeps its own. Otherwise each is dealt to them all.
            let hands = if sources == targets { 1 } else { targets };
            for (source, hand) in (0..sources).flat_map(|it| (0..hands).map(move |hand| (it, hand)))
            {
                let target = (source + hand) % targets;
                let (old, new) = (&old[source], &new[target]);
                let capacity = new.layers[to].capacity;
                let share = [hand, hands, capacity as usize, source, sources, target, targets, 0]
                    .map(|it| it as u32);
                let share = gpu::filled(device, "particle migration", &share);
                let buffers = [
                    &old.state,
                    &old.layers[from].particles,
                    &new.state,
                    &new.layers[to].particles,
                    &share,
                ];
                pass.set_bind_group(0, &self.layout.bind_buffers(&buffers), &[]);
                for (kernel, groups) in
                    kernels.iter().zip([gpu::striding_groups(capacity.into()), 1])
                {
                    pass.set_pipeline(kernel);
                    pass.dispatch_workgroups(groups, 1, new.slots as u32);
                }
            }
        }
    }
}
