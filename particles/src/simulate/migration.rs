//! Taking the live particles of an effect into a changed one.

use wgpu::{ComputePipeline, ShaderStages};

use super::{Memory, Plan};
use crate::codegen::{Residence, migration_shader};
use crate::gpu::{self, Layout, READ, WRITE};

/// For each layer of the changed effect, the layer that it comes from.
pub(crate) struct Ancestry(Vec<Option<(usize, Residence)>>);

pub(crate) struct Migration {
    layout: Layout,
    /// The earlier layer, the new one, and the kernel between them.
    kernels: Vec<(usize, usize, ComputePipeline)>,
}

impl Ancestry {
    pub fn new(old: &Plan, new: &Plan) -> Self {
        let with_residence = |index| (index, Residence::of(&old.effect, &old.layout, index));
        Self(
            new.ancestors(&old.effect).into_iter().map(|index| index.map(with_residence)).collect(),
        )
    }

    pub fn compile(&self, device: &wgpu::Device, new: &Plan) -> Migration {
        let layout = gpu::layout(device, ShaderStages::COMPUTE, &[READ, READ, WRITE, WRITE]);
        let kernels = self.0.iter().enumerate().filter_map(|(index, ancestor)| {
            let (earlier, residence) = ancestor.as_ref()?;
            let source = migration_shader(residence, &new.effect, &new.layout, index)?;
            let module = gpu::shader(device, "particle migration", &source);
            Some((*earlier, index, gpu::kernel(device, &module, "migrate", &[&layout])))
        });
        Migration { kernels: kernels.collect(), layout }
    }
}

impl Migration {
    /// `new` is empty, and has no more slots than `old`.
    pub(super) fn record(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        plan: &Plan,
        old: &Memory,
        new: &Memory,
    ) {
        let mut pass = gpu::compute_pass(encoder, "particle migration");
        for (from, to, kernel) in &self.kernels {
            let buffers =
                [&old.state, &old.layers[*from].particles, &new.state, &new.layers[*to].particles];
            pass.set_pipeline(kernel);
            pass.set_bind_group(0, &self.layout.bind_buffers(&buffers), &[]);
            pass.dispatch_workgroups(
                gpu::striding_groups(plan.effect.layers[*to].capacity.into()),
                1,
                new.slots as u32,
            );
        }
    }
}
