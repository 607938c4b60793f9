//! The compute rasteriser's per-pixel sums, and the draws that blend them. `sums.wgsl` has their form.

use std::sync::OnceLock;

use wgpu::{BindGroup, Buffer, BufferUsages, ComputePipeline, RenderPipeline, ShaderStages};

use super::frame::{Draw, Vertices};
use super::offscreen::Offscreen;
use super::{Target, View};
use crate::codegen::{SUMS, VIEW};
use crate::gpu::{self, Layout, READ, WORKGROUP, WRITE};

/// Light in three words and optical depth in a fourth.
const SUM_BYTES: u64 = 16;
/// These three are as in `sums.wgsl`.
const BLOCK_PIXELS: u64 = 256;
const BLOCK_BYTES: u64 = 4 + 8 * BLOCK_PIXELS;
const TILE: u32 = 32;

const RESOLVE: &str = include_str!("resolve.wgsl");

pub(super) struct Sums {
    device: wgpu::Device,
    pub sums: Buffer,
    pub carries: Buffer,
    pub tiles: Buffer,
    view_layout: Layout,
    clear_layout: Layout,
    composite_layout: Layout,
    flatten_layout: Layout,
    clear_carries: OnceLock<ComputePipeline>,
    composite: OnceLock<RenderPipeline>,
    flatten: OnceLock<RenderPipeline>,
}

impl Sums {
    pub fn new(device: &wgpu::Device, view_layout: &Layout) -> Self {
        let (vertex, fragment) = (ShaderStages::VERTEX, ShaderStages::FRAGMENT);
        let flatten = [(fragment, WRITE), (fragment, WRITE), (vertex, READ)];
        Self {
            device: device.clone(),
            sums: storage(device, 0),
            carries: storage(device, BLOCK_BYTES),
            tiles: storage(device, 0),
            view_layout: view_layout.clone(),
            clear_layout: gpu::layout(device, ShaderStages::COMPUTE, &[WRITE]),
            composite_layout: gpu::layout(device, fragment, &[READ, READ]),
            flatten_layout: gpu::mixed_layout(device, flatten),
            clear_carries: OnceLock::new(),
            composite: OnceLock::new(),
            flatten: OnceLock::new(),
        }
    }

    pub fn fits(&self, view: &View) -> bool {
        view.pixels().saturating_mul(SUM_BYTES) <= gpu::storage_limit(&self.device)
    }

    /// Makes room for a view that [`Self::fits`].
    pub fn reserve(&mut self, view: &View) {
        let needs = [
            (&mut self.sums, view.pixels() * SUM_BYTES),
            (&mut self.carries, view.pixels().div_ceil(BLOCK_PIXELS) * BLOCK_BYTES),
            (&mut self.tiles, 4 * u64::from(tile_count(view))),
        ];
        for (buffer, bytes) in needs {
            if bytes > buffer.size() {
                *buffer = storage(&self.device, bytes);
            }
        }
    }

    pub fn clear(&self, encoder: &mut wgpu::CommandEncoder, view: &View) {
        encoder.clear_buffer(&self.sums, 0, Some(view.pixels() * SUM_BYTES));
        let kernel = self.clear_carries.get_or_init(|| {
            let source = [SUMS, VIEW, include_str!("carries.wgsl")].concat();
            let module = gpu::shader(&self.device, "particle carries", &source);
            gpu::kernel(&self.device, &module, "clear_carries", &[&self.clear_layout])
        });
        let mut pass = gpu::compute_pass(encoder, "particle carries");
        pass.set_pipeline(kernel);
        pass.set_bind_group(0, &self.clear_layout.bind_buffers(&[&self.carries]), &[]);
        let blocks = view.pixels().div_ceil(BLOCK_PIXELS) as u32;
        pass.dispatch_workgroups(blocks.div_ceil(WORKGROUP), 1, 1);
    }

    pub fn clear_tiles(&self, encoder: &mut wgpu::CommandEncoder) {
        encoder.clear_buffer(&self.tiles, 0, None);
    }

    /// Blends the sums into the host's target, and leaves them as they are.
    pub fn composite(&self, target: &Target, view_group: &BindGroup) -> Draw {
        let pipeline = self.composite.get_or_init(|| {
            let own = [include_str!("screen.wgsl"), include_str!("composite.wgsl")].concat();
            let source = [VIEW, SUMS, RESOLVE, &own].concat();
            let module = gpu::shader(&self.device, "particle composite", &source);
            let groups = [&self.view_layout, &self.composite_layout];
            target.pipeline(&self.device, &module, &groups, Default::default())
        });
        let own = self.composite_layout.bind_buffers(&[&self.sums, &self.carries]);
        Draw {
            pipeline: pipeline.clone(),
            groups: [view_group.clone(), own],
            vertices: Vertices::Counted(3),
        }
    }

    /// Blends the marked tiles into the offscreen picture, and zeroes their sums.
    pub fn flatten(&self, offscreen: &Offscreen, view_group: &BindGroup, view: &View) -> Draw {
        let own = self.flatten_layout.bind_buffers(&[&self.sums, &self.carries, &self.tiles]);
        Draw {
            pipeline: self.flatten_pipeline(offscreen).clone(),
            groups: [view_group.clone(), own],
            vertices: Vertices::Counted(6 * tile_count(view)),
        }
    }

    pub fn flatten_pipeline(&self, offscreen: &Offscreen) -> &RenderPipeline {
        self.flatten.get_or_init(|| {
            let source = [VIEW, SUMS, RESOLVE, include_str!("flatten.wgsl")].concat();
            let groups = [&self.view_layout, &self.flatten_layout];
            offscreen.pipeline("particle flatten", &source, &groups, None)
        })
    }
}

fn storage(device: &wgpu::Device, bytes: u64) -> Buffer {
    gpu::storage(device, "particle sums", bytes, BufferUsages::empty())
}

fn tile_count(view: &View) -> u32 {
    view.size.x.div_ceil(TILE) * view.size.y.div_ceil(TILE)
}
