//! The compute rasteriser's per-pixel sums, and the draw that blends them. `sums.wgsl` has their form.

use std::sync::OnceLock;

use wgpu::{BindGroup, Buffer, BufferUsages, ComputePipeline, RenderPipeline, ShaderStages};

use super::frame::{Draw, Vertices};
use super::lease::{Holder, Leased};
use super::{Target, View};
use crate::codegen::{carries_shader, composite_shader};
use crate::gpu::{self, Layout, READ, WORKGROUP, WRITE};

/// Light in three words and optical depth in a fourth.
const SUM_BYTES: u64 = 16;
/// These two are as in `sums.wgsl`.
const BLOCK_PIXELS: u64 = 256;
const BLOCK_BYTES: u64 = 4 + 8 * BLOCK_PIXELS;

pub(super) struct Sums {
    device: wgpu::Device,
    pub memory: Leased<SumMemory>,
    view_layout: Layout,
    clear_layout: Layout,
    composite_layout: Layout,
    clear_carries: OnceLock<ComputePipeline>,
    composite: OnceLock<RenderPipeline>,
}

pub(super) struct SumMemory {
    pub sums: Buffer,
    pub carries: Buffer,
}

impl SumMemory {
    fn empty(device: &wgpu::Device) -> Self {
        Self { sums: storage(device, 0), carries: storage(device, BLOCK_BYTES) }
    }
}

impl Sums {
    pub fn new(device: &wgpu::Device, view_layout: &Layout) -> Self {
        Self {
            device: device.clone(),
            memory: Leased::new(SumMemory::empty(device)),
            view_layout: view_layout.clone(),
            clear_layout: gpu::layout(device, ShaderStages::COMPUTE, &[WRITE]),
            composite_layout: gpu::layout(device, ShaderStages::FRAGMENT, &[READ, READ]),
            clear_carries: OnceLock::new(),
            composite: OnceLock::new(),
        }
    }

    pub fn fits(&self, view: &View) -> bool {
        view.pixels().saturating_mul(SUM_BYTES) <= gpu::storage_limit(&self.device)
    }

    /// Makes room for a view that [`Self::fits`].
    pub fn reserve(&mut self, view: &View, holder: &Holder) {
        let memory = self.memory.take(holder, || SumMemory::empty(&self.device));
        let needs = [
            (&mut memory.sums, view.pixels() * SUM_BYTES),
            (&mut memory.carries, view.pixels().div_ceil(BLOCK_PIXELS) * BLOCK_BYTES),
        ];
        for (buffer, bytes) in needs {
            if bytes > buffer.size() {
                *buffer = storage(&self.device, bytes);
            }
        }
    }

    pub fn clear(&self, encoder: &mut wgpu::CommandEncoder, view: &View) {
        encoder.clear_buffer(&self.memory.sums, 0, Some(view.pixels() * SUM_BYTES));
        let kernel = self.clear_carries.get_or_init(|| {
            let module = gpu::shader(&self.device, "particle carries", &carries_shader());
            gpu::kernel(&self.device, &module, "clear_carries", &[&self.clear_layout])
        });
        let mut pass = gpu::compute_pass(encoder, "particle carries");
        pass.set_pipeline(kernel);
        pass.set_bind_group(0, &self.clear_layout.bind_buffers(&[&self.memory.carries]), &[]);
        let blocks = view.pixels().div_ceil(BLOCK_PIXELS) as u32;
        pass.dispatch_workgroups(blocks.div_ceil(WORKGROUP), 1, 1);
    }

    /// Blends the sums into the host's target, and leaves them as they are.
    pub fn composite(&self, target: &Target, view_group: &BindGroup) -> Draw {
        let pipeline = self.composite.get_or_init(|| {
            let module = gpu::shader(&self.device, "particle composite", &composite_shader());
            let groups = [&self.view_layout, &self.composite_layout];
            target.pipeline(&self.device, &module, &groups, Default::default())
        });
        let own = self.composite_layout.bind_buffers(&[&self.memory.sums, &self.memory.carries]);
        Draw {
            pipeline: pipeline.clone(),
            groups: [view_group.clone(), own],
            vertices: Vertices::Counted(3),
        }
    }
}

fn storage(device: &wgpu::Device, bytes: u64) -> Buffer {
    gpu::storage(device, "particle sums", bytes, BufferUsages::empty())
}
