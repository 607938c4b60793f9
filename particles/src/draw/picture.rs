//! The picture into which a view's runs are flattened, when it has more than one.
//!
//! Blending any number of layers over a background `x` gives `light + transmittance · x`, so the
//! picture holds those two. A target that clips at 1 does so after each blend, which makes the result
//! `min(ceiling, light + transmittance · x)`. The ceiling is what the layers make of white.

use std::sync::OnceLock;

use glam::UVec2;
use wgpu::{BindGroup, BindingResource, BlendComponent, BlendFactor, BlendOperation, BlendState};
use wgpu::{Buffer, BufferUsages, ComputePipeline, RenderPipeline, ShaderStages};

use super::frame::{Draw, Vertices};
use super::lease::{Holder, Leased};
use super::offscreen::{Offscreen, STORED};
use super::sums::{Sums, tiles};
use super::target::PipelineOptions;
use super::{Target, View};
use crate::codegen::{flatten_shader, picture_shader, wipe_shader};
use crate::gpu::{self, Layout, READ, WRITE};

/// The size of `Tile` in `tiles.wgsl`.
const TILE_BYTES: u64 = 12;
/// Four 16-bit floats, for the light and again for any ceiling.
const PIXEL_BYTES: u64 = 8;

/// Keeps the lesser colour, and leaves alpha as it is.
const LESSER: BlendState = BlendState {
    color: BlendComponent {
        src_factor: BlendFactor::One,
        dst_factor: BlendFactor::One,
        operation: BlendOperation::Min,
    },
    alpha: BlendComponent {
        src_factor: BlendFactor::Zero,
        dst_factor: BlendFactor::One,
        operation: BlendOperation::Add,
    },
};

pub(super) struct Picture {
    device: wgpu::Device,
    target: Target,
    pub memory: Leased<PictureMemory>,
    kernel_view_layout: Layout,
    /// For flattening, and for wiping the offscreen planes.
    kernel_layouts: [Layout; 2],
    draw_layouts: [Layout; 2],
    pipelines: OnceLock<Pipelines>,
}

pub(super) struct PictureMemory {
    pub tiles: Buffer,
    pixels: Buffer,
}

impl PictureMemory {
    fn empty(device: &wgpu::Device) -> Self {
        Self { tiles: storage(device, 0), pixels: storage(device, 0) }
    }
}

struct Pipelines {
    /// Flattening, and wiping.
    kernels: [ComputePipeline; 2],
    /// For the light, and then for any ceiling.
    apply: Vec<RenderPipeline>,
}

/// The dispatches that flatten any run of one view.
pub(super) struct Flatten {
    kernels: [ComputePipeline; 2],
    view: BindGroup,
    groups: [BindGroup; 2],
    tiles: UVec2,
}

impl Picture {
    /// The layouts are those of a view's groups for kernels and for the host's pass.
    pub fn new(device: &wgpu::Device, target: Target, view_layouts: [&Layout; 2]) -> Self {
        let plane =
            gpu::texture_binding(wgpu::TextureSampleType::Float { filterable: false }, false);
        let flatten =
            gpu::layout(device, ShaderStages::COMPUTE, &[WRITE, WRITE, WRITE, WRITE, plane, plane]);
        let [light, ceiling] = STORED.map(|format| wgpu::BindingType::StorageTexture {
            access: wgpu::StorageTextureAccess::WriteOnly,
            format,
            view_dimension: wgpu::TextureViewDimension::D2,
        });
        let wipe = gpu::layout(device, ShaderStages::COMPUTE, &[WRITE, light, ceiling]);
        let draw = gpu::layout(device, ShaderStages::VERTEX_FRAGMENT, &[READ, READ]);
        Self {
            device: device.clone(),
            target,
            memory: Leased::new(PictureMemory::empty(device)),
            kernel_view_layout: view_layouts[0].clone(),
            kernel_layouts: [flatten, wipe],
            draw_layouts: [view_layouts[1].clone(), draw],
            pipelines: OnceLock::new(),
        }
    }

    /// Makes room for a view whose sums fit, and empties the picture.
    pub fn begin(&mut self, encoder: &mut wgpu::CommandEncoder, view: &View, holder: &Holder) {
        let memory = self.memory.take(holder, || PictureMemory::empty(&self.device));
        let planes = 1 + u64::from(self.target.clips());
        let needs = [
            (&mut memory.pixels, view.pixels() * PIXEL_BYTES * planes),
            (&mut memory.tiles, u64::from(tiles(view).element_product()) * TILE_BYTES),
        ];
        for (buffer, bytes) in needs {
            if bytes > buffer.size() {
                *buffer = storage(&self.device, bytes);
            }
        }
        encoder.clear_buffer(&memory.tiles, 0, None);
    }

    /// Frees all that no view holds.
    pub fn release(&mut self) {
        self.memory = Leased::new(PictureMemory::empty(&self.device));
    }

    pub fn flatten(
        &self,
        view: &View,
        view_group: &BindGroup,
        sums: &Sums,
        offscreen: &Offscreen,
    ) -> Flatten {
        let (sums, own) = (&sums.memory, &self.memory);
        let buffers =
            [&sums.sums, &sums.tiles, &own.tiles, &own.pixels].map(Buffer::as_entire_binding);
        let drawn = offscreen.planes.iter().map(|it| BindingResource::TextureView(&it.drawn));
        let stored = offscreen.planes.iter().map(|it| BindingResource::TextureView(&it.stored));
        let [flatten, wipe] = &self.kernel_layouts;
        Flatten {
            kernels: self.pipelines().kernels.clone(),
            view: view_group.clone(),
            groups: [
                flatten.bind(buffers.into_iter().chain(drawn)),
                wipe.bind([own.tiles.as_entire_binding()].into_iter().chain(stored)),
            ],
            tiles: tiles(view),
        }
    }

    /// Those that apply the picture to the host's target.
    pub fn draws(&self, view: &View, view_group: &BindGroup) -> Vec<Draw> {
        let own = self.draw_layouts[1].bind_buffers(&[&self.memory.tiles, &self.memory.pixels]);
        let draw = |pipeline: &RenderPipeline| Draw {
            pipeline: pipeline.clone(),
            groups: [view_group.clone(), own.clone()],
            vertices: Vertices::Counted(6 * tiles(view).element_product()),
        };
        self.pipelines().apply.iter().map(draw).collect()
    }

    /// Compiles the pipelines, unless that has been done.
    pub fn compile(&self) {
        self.pipelines();
    }

    fn pipelines(&self) -> &Pipelines {
        self.pipelines.get_or_init(|| {
            let (device, clips) = (&self.device, self.target.clips());
            let kernel = |name, source: String, layout| {
                let module = gpu::shader(device, "particle flatten", &source);
                gpu::kernel(device, &module, name, &[&self.kernel_view_layout, layout])
            };
            let apply = |ceiling: bool| {
                let module = gpu::shader(device, "particle picture", &picture_shader(ceiling));
                let blend = if ceiling { LESSER } else { BlendState::PREMULTIPLIED_ALPHA_BLENDING };
                let options = PipelineOptions { blend, ..Default::default() };
                self.target.pipeline(device, &module, &self.draw_layouts.each_ref(), options)
            };
            Pipelines {
                kernels: [
                    kernel("flatten", flatten_shader(clips), &self.kernel_layouts[0]),
                    kernel("wipe", wipe_shader(clips), &self.kernel_layouts[1]),
                ],
                apply: [apply(false)].into_iter().chain(clips.then(|| apply(true))).collect(),
            }
        })
    }
}

impl Flatten {
    pub fn record(&self, pass: &mut wgpu::ComputePass) {
        pass.set_bind_group(0, &self.view, &[]);
        for (kernel, group) in self.kernels.iter().zip(&self.groups) {
            pass.set_pipeline(kernel);
            pass.set_bind_group(1, group, &[]);
            pass.dispatch_workgroups(self.tiles.x, self.tiles.y, 1);
        }
    }
}

fn storage(device: &wgpu::Device, bytes: u64) -> Buffer {
    gpu::storage(device, "particle picture", bytes, BufferUsages::empty())
}
