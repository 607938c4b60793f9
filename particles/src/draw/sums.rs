//! The compute rasteriser's per-pixel sums, and the draw that blends them. `sums.wgsl` has their form.

use std::sync::OnceLock;

use glam::UVec2;
use wgpu::{BindGroup, Buffer, BufferUsages, ComputePipeline, RenderPipeline, ShaderStages};

use super::frame::{Draw, Vertices};
use super::lease::{Holder, Leased};
use super::{Target, View};
use crate::codegen::{clear_sums_shader, composite_samples_shader, composite_shader};
use crate::gpu::{self, Layout, READ, WRITE};

/// As in `tiles.wgsl`.
const TILE: u32 = 32;
/// For each tile: light in three words a pixel and optical depth in a fourth, and a `SumTile`.
const SUM_BYTES: u64 = 16 * (TILE * TILE) as u64;
const TILE_BYTES: u64 = 8 + 8 * (TILE * TILE) as u64;

/// Across and down.
pub(super) fn tiles(view: &View) -> UVec2 {
    view.size.map(|pixels| pixels.div_ceil(TILE))
}

fn tile_count(tiles: UVec2) -> u64 {
    u64::from(tiles.x) * u64::from(tiles.y)
}

pub(super) struct Sums {
    device: wgpu::Device,
    target: Target,
    pub memory: Leased<SumMemory>,
    view_layout: Layout,
    clear_layout: Layout,
    composite_layout: Layout,
    clear: OnceLock<ComputePipeline>,
    /// One draw, or two for a multisampled target.
    composite: OnceLock<Vec<RenderPipeline>>,
}

#[derive(Clone)]
pub(super) struct SumMemory {
    pub sums: Buffer,
    pub tiles: Buffer,
    /// The tiles of the last view that used it.
    used: UVec2,
}

impl SumMemory {
    fn empty(device: &wgpu::Device) -> Self {
        Self { sums: storage(device, 0), tiles: storage(device, TILE_BYTES), used: UVec2::ZERO }
    }
}

impl Sums {
    pub fn new(device: &wgpu::Device, target: Target, view_layout: &Layout) -> Self {
        Self {
            device: device.clone(),
            target,
            memory: Leased::new(SumMemory::empty(device)),
            view_layout: view_layout.clone(),
            clear_layout: gpu::layout(device, ShaderStages::COMPUTE, &[WRITE; 2]),
            composite_layout: gpu::layout(device, ShaderStages::VERTEX_FRAGMENT, &[READ, READ]),
            clear: OnceLock::new(),
            composite: OnceLock::new(),
        }
    }

    /// Across and down, over all the planes.
    fn tiles(&self, view: &View) -> UVec2 {
        tiles(view) * UVec2::new(1, 1 + u32::from(self.target.is_multisampled()))
    }

    pub fn fits(&self, view: &View) -> bool {
        tile_count(self.tiles(view)).saturating_mul(SUM_BYTES) <= gpu::storage_limit(&self.device)
    }

    /// Takes empty sums for a view that [`Self::fits`].
    pub fn begin(
        &mut self,
        pass: &mut wgpu::ComputePass,
        view: &View,
        holder: &Holder,
    ) -> SumMemory {
        let tiles = self.tiles(view);
        let memory = self.memory.take(holder, || SumMemory::empty(&self.device));
        let count = tile_count(tiles);
        if count * SUM_BYTES > memory.sums.size() {
            let [sums, tiles] =
                [SUM_BYTES, TILE_BYTES].map(|each| storage(&self.device, count * each));
            *memory = SumMemory { sums, tiles, used: UVec2::ZERO };
        }
        let kernel = self.clear.get_or_init(|| {
            let module = gpu::shader(&self.device, "particle sums", &clear_sums_shader());
            gpu::kernel(&self.device, &module, "clear_sums", &[&self.clear_layout])
        });
        let used = std::mem::replace(&mut memory.used, tiles);
        if used != UVec2::ZERO {
            pass.set_pipeline(kernel);
            pass.set_bind_group(
                0,
                &self.clear_layout.bind_buffers(&[&memory.sums, &memory.tiles]),
                &[],
            );
            pass.dispatch_workgroups(used.x, used.y, 1);
        }
        memory.clone()
    }

    /// They blend some sums into the host's target, and leave them as they are.
    pub fn composite(&self, memory: &SumMemory, view: &View, view_group: &BindGroup) -> Vec<Draw> {
        let pipelines = self.composite.get_or_init(|| {
            let sources = match self.target.samples {
                1 => vec![composite_shader()],
                samples => {
                    [false, true].map(|farther| composite_samples_shader(samples, farther)).into()
                }
            };
            let compile = |source: &String| {
                let module = gpu::shader(&self.device, "particle composite", source);
                let groups = [&self.view_layout, &self.composite_layout];
                self.target.pipeline(&self.device, &module, &groups, Default::default())
            };
            sources.iter().map(compile).collect()
        });
        let own = self.composite_layout.bind_buffers(&[&memory.sums, &memory.tiles]);
        let draw = |pipeline: &RenderPipeline| Draw {
            pipeline: pipeline.clone(),
            groups: [view_group.clone(), own.clone()],
            vertices: Vertices::Counted(6 * tiles(view).element_product()),
        };
        pipelines.iter().map(draw).collect()
    }

    /// Frees all that no view holds.
    pub fn release(&mut self) {
        self.memory = Leased::new(SumMemory::empty(&self.device));
    }
}

fn storage(device: &wgpu::Device, bytes: u64) -> Buffer {
    gpu::storage(device, "particle sums", bytes, BufferUsages::empty())
}
