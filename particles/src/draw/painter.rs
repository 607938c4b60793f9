//! What the drawing of all effects shares: the view, the sums, and the layouts.

use std::sync::OnceLock;

use wgpu::util::DeviceExt;
use wgpu::{BindGroup, BindingResource, BindingType, BufferUsages, ShaderStages, TextureView};

use super::lists::{ListKernels, SortKernels};
use super::view::ViewUniform;
use super::{Target, View};
use crate::codegen::VIEW;
use crate::error::{Result, require};
use crate::gpu::{self, Layout, READ, Transfers, UNIFORM, WRITE};

/// Light in three words and optical depth in a fourth.
const SUM_BYTES: u64 = 16;
/// As in `arguments.wgsl`.
pub(super) const QUADS_IN_INSTANCE: u32 = 64;

pub(crate) struct Painter {
    pub(super) device: wgpu::Device,
    pub(super) target: Target,
    pub(super) cull_layouts: [Layout; 2],
    pub(super) draw_layouts: [Layout; 2],
    quad_indices: wgpu::Buffer,
    pub(super) sampler: wgpu::Sampler,
    /// Bound where a layer has no texture, and never read.
    pub(super) no_image: TextureView,
    no_depth: TextureView,
    uniform: wgpu::Buffer,
    sums: wgpu::Buffer,
    /// Compiled at their first use, so that a host that never draws never pays for them.
    lists: OnceLock<ListKernels>,
    sort: OnceLock<SortKernels>,
    composite: OnceLock<wgpu::RenderPipeline>,
}

/// A view that has been prepared.
pub(crate) struct Frame {
    pub(super) cull_group: BindGroup,
    draw_group: BindGroup,
    splats: bool,
}

impl Painter {
    pub fn new(device: &wgpu::Device, target: Target) -> Result<Self> {
        target.check(device)?;
        let texture = |sample_type, multisampled| BindingType::Texture {
            sample_type,
            view_dimension: wgpu::TextureViewDimension::D2,
            multisampled,
        };
        let depth = texture(wgpu::TextureSampleType::Depth, target.samples > 1);
        let image = texture(wgpu::TextureSampleType::Float { filterable: true }, false);
        let sampler = BindingType::Sampler(wgpu::SamplerBindingType::Filtering);
        let view = gpu::view_binding(device);
        let layouts = |stages, output| {
            [
                gpu::layout(device, stages, &[view, depth, output]),
                gpu::layout(device, stages, &[UNIFORM, READ, image, sampler, READ, output]),
            ]
        };
        let quads =
            (0..QUADS_IN_INSTANCE as u16).map(|quad| [0, 1, 2, 2, 1, 3].map(|at| 4 * quad + at));
        let uniform_bytes = size_of::<ViewUniform>() as u64;
        Ok(Self {
            device: device.clone(),
            target,
            quad_indices: device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
                label: Some("particle quads"),
                contents: bytemuck::cast_slice(&quads.collect::<Vec<_>>()),
                usage: BufferUsages::INDEX,
            }),
            cull_layouts: layouts(ShaderStages::COMPUTE, WRITE),
            draw_layouts: layouts(ShaderStages::VERTEX_FRAGMENT, READ),
            sampler: device.create_sampler(&wgpu::SamplerDescriptor {
                mag_filter: wgpu::FilterMode::Linear,
                min_filter: wgpu::FilterMode::Linear,
                mipmap_filter: wgpu::MipmapFilterMode::Linear,
                ..Default::default()
            }),
            no_image: placeholder(device, wgpu::TextureFormat::Rgba8Unorm, 1),
            no_depth: placeholder(device, wgpu::TextureFormat::Depth32Float, target.samples),
            uniform: gpu::storage(device, "particle view", uniform_bytes, BufferUsages::UNIFORM),
            sums: gpu::storage(device, "particle sums", 0, BufferUsages::empty()),
            lists: OnceLock::new(),
            sort: OnceLock::new(),
            composite: OnceLock::new(),
        })
    }

    pub fn check(&self, view: &View, depth: Option<&TextureView>) -> Result<()> {
        view.check()?;
        let Some(depth) = depth.map(TextureView::texture) else { return Ok(()) };
        require(self.target.depth.is_some(), "depth", "is given, and the `Target` has no depth")?;
        let samples = self.target.samples;
        let readable = depth.format().has_depth_aspect()
            && depth.usage().contains(wgpu::TextureUsages::TEXTURE_BINDING)
            && depth.sample_count() == samples;
        let problem =
            format_args!("must be a depth texture with TEXTURE_BINDING and {samples} sample(s)");
        require(readable, "depth", problem)?;
        let (width, height) = (depth.width(), depth.height());
        let problem = format_args!("is {width}x{height}, and `view.size` is {}", view.size);
        require([width, height] == view.size.to_array(), "depth", problem)
    }

    /// Uploads a view that has passed [`Self::check`], and clears the sums if any layer `may_splat`.
    pub fn begin(
        &mut self,
        transfers: &Transfers,
        encoder: &mut wgpu::CommandEncoder,
        view: &View,
        depth: Option<&TextureView>,
        may_splat: bool,
    ) -> Frame {
        let bytes = (u64::from(view.size.x) * u64::from(view.size.y)).saturating_mul(SUM_BYTES);
        let splats = may_splat
            && view.compute_raster_limit > 0
            && self.target.samples == 1
            && depth.is_some() == self.target.depth.is_some()
            && bytes <= gpu::storage_limit(&self.device);
        if splats {
            if bytes > self.sums.size() {
                self.sums =
                    gpu::storage(&self.device, "particle sums", bytes, BufferUsages::empty());
            }
            encoder.clear_buffer(&self.sums, 0, Some(bytes));
        }
        let uniform = view.uniform(&self.target, depth.is_some(), splats);
        transfers.upload(encoder, &self.uniform, bytemuck::cast_slice(&uniform));
        let resources = [
            self.uniform.as_entire_binding(),
            BindingResource::TextureView(depth.unwrap_or(&self.no_depth)),
            self.sums.as_entire_binding(),
        ];
        Frame {
            cull_group: self.cull_layouts[0].bind(resources.clone()),
            draw_group: self.draw_layouts[0].bind(resources),
            splats,
        }
    }

    /// Binds the view for the layers that follow, and blends the sums.
    pub fn start_drawing(&self, pass: &mut wgpu::RenderPass, frame: &Frame) {
        pass.set_bind_group(0, &frame.draw_group, &[]);
        pass.set_index_buffer(self.quad_indices.slice(..), wgpu::IndexFormat::Uint16);
        if frame.splats {
            pass.set_pipeline(self.composite.get_or_init(|| {
                let source = [VIEW, include_str!("composite.wgsl")].concat();
                let module = gpu::shader(&self.device, "particle composite", &source);
                self.target.pipeline(&self.device, &module, &[&self.draw_layouts[0]], false, None)
            }));
            pass.draw(0..3, 0..1);
        }
    }

    pub(super) fn lists(&self) -> &ListKernels {
        self.lists.get_or_init(|| ListKernels::new(&self.device, &self.cull_layouts[0]))
    }

    pub(super) fn sort(&self) -> &SortKernels {
        self.sort.get_or_init(|| SortKernels::new(&self.device, &self.uniform, self.lists()))
    }
}

fn placeholder(device: &wgpu::Device, format: wgpu::TextureFormat, samples: u32) -> TextureView {
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: Some("particle placeholder"),
        size: wgpu::Extent3d::default(),
        mip_level_count: 1,
        sample_count: samples,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::RENDER_ATTACHMENT,
        view_formats: &[],
    });
    texture.create_view(&Default::default())
}
