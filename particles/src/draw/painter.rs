//! What the drawing of all effects shares: the view, the sums, the flattened picture and the layouts.

use std::sync::OnceLock;

use glam::UVec2;
use wgpu::util::DeviceExt;
use wgpu::{BindGroup, BindingResource, BufferUsages, ShaderStages, TextureFormat, TextureView};

use super::bins::Bins;
use super::lease::{Holder, Leased};
use super::light::{self, LIGHTS_BYTES};
use super::lists::{ListKernels, SortKernels};
use super::offscreen::Offscreen;
use super::picture::Picture;
use super::prepare::Sight;
use super::shadow::ShadowBindings;
use super::sums::{SumMemory, Sums};
use super::view::{Rasteriser, ViewUniform};
use super::{DrawCompiler, Target, View, stack};
use crate::error::{Result, require};
use crate::gpu::{self, Layout, READ, Transfers, UNIFORM, WRITE};

/// These two are as in `arguments.wgsl`.
pub(super) const QUADS_IN_INSTANCE: u32 = 64;
pub(super) const MOST_QUADS_IN_INSTANCE: u32 = 256;
const VIEW_BYTES: u64 = size_of::<ViewUniform>() as u64;

pub(crate) struct Painter {
    pub(super) device: wgpu::Device,
    pub(super) target: Target,
    /// The step in which it last prepared a view.
    pub last_used: u64,
    pub compiler: DrawCompiler,
    /// The view alone, for the kernels that have no room for more storage buffers.
    view_layout: Layout,
    pub(super) quad_indices: wgpu::Buffer,
    /// Bound where a layer has no texture, and never read.
    pub(super) no_image: TextureView,
    no_depth: TextureView,
    shadows: ShadowBindings,
    uniforms: Leased<Uniforms>,
    pub(super) sums: Sums,
    pub(super) bins: Bins,
    pub(super) stack: wgpu::Buffer,
    pub(super) offscreen: Offscreen,
    pub(super) picture: Picture,
    /// Compiled at their first use, so that a host that never draws never pays for them.
    lists: OnceLock<ListKernels>,
    sort: OnceLock<SortKernels>,
}

struct Uniforms {
    /// One for each [`Rasteriser`].
    views: wgpu::Buffer,
    lights: wgpu::Buffer,
}

impl Uniforms {
    fn new(device: &wgpu::Device) -> Self {
        let [views, lights] = [VIEW_BYTES * Rasteriser::ALL.len() as u64, LIGHTS_BYTES]
            .map(|bytes| gpu::storage(device, "particle view", bytes, BufferUsages::UNIFORM));
        Self { views, lights }
    }
}

/// Bind group 0 of a view.
pub(super) struct ViewGroups {
    /// For the kernels that have no room for more storage buffers.
    pub alone: BindGroup,
    /// For each of the view's sums.
    pub outputs: Vec<Outputs>,
    /// For each [`Destination`](super::look::Destination).
    pub draw: [BindGroup; 2],
}

/// Bind group 0 of a layer's own kernels. Each takes the offset of a [`Rasteriser`].
pub(super) struct Outputs {
    pub cull: BindGroup,
    /// With the memory for stacking in place of the bins, if the view needs it.
    pub stack: Option<BindGroup>,
}

impl Painter {
    /// `index` is its place among the painters, of which each has its own target.
    pub fn new(device: &wgpu::Device, target: Target, index: usize) -> Result<Self> {
        target.check(device)?;
        let depth = gpu::texture_binding(wgpu::TextureSampleType::Depth, target.is_multisampled());
        let image =
            gpu::texture_binding(wgpu::TextureSampleType::Float { filterable: true }, false);
        let view = gpu::view_binding(device);
        let (lights, [shadow_map, shadow_sampler]) = (view, ShadowBindings::TYPES);
        let scene = [view, depth, lights, shadow_map, shadow_sampler];
        let cull_layouts = [
            &[&[gpu::movable(view)], &scene[1..], &[WRITE; 3]].concat()[..],
            &[UNIFORM, READ, image, READ, WRITE],
        ]
        .map(|bindings| gpu::layout(device, ShaderStages::COMPUTE, bindings));
        let draw_layouts = [&scene[..], &[UNIFORM, READ, image, READ, READ, READ]]
            .map(|bindings| gpu::layout(device, ShaderStages::VERTEX_FRAGMENT, bindings));
        let view_layout = gpu::layout(device, ShaderStages::COMPUTE, &[view]);
        let short_list = [UNIFORM, READ, image, READ, WRITE, WRITE, WRITE];
        let short_list_layouts =
            [view_layout.clone(), gpu::layout(device, ShaderStages::COMPUTE, &short_list)];
        let offscreen = scene.map(|binding| (ShaderStages::VERTEX_FRAGMENT, binding));
        let offscreen_layout = gpu::mixed_layout(
            device,
            offscreen.into_iter().chain([(ShaderStages::FRAGMENT, WRITE)]),
        );
        let quads = (0..MOST_QUADS_IN_INSTANCE as u16)
            .flat_map(|quad| [0, 1, 2, 2, 1, 3].map(|at| 4 * quad + at));
        let lone_triangles =
            (0..QUADS_IN_INSTANCE as u16).flat_map(|quad| [0, 1, 2].map(|at| 4 * quad + at));
        Ok(Self {
            device: device.clone(),
            target,
            last_used: 0,
            quad_indices: device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
                label: Some("particle quads"),
                contents: bytemuck::cast_slice(&quads.chain(lone_triangles).collect::<Vec<_>>()),
                usage: BufferUsages::INDEX,
            }),
            no_image: gpu::attachment(device, UVec2::ONE, TextureFormat::Rgba8Unorm, 1),
            no_depth: gpu::attachment(
                device,
                UVec2::ONE,
                TextureFormat::Depth32Float,
                target.samples,
            ),
            shadows: ShadowBindings::new(device),
            uniforms: Leased::new(Uniforms::new(device)),
            sums: Sums::new(device, target, &draw_layouts[0]),
            bins: Bins::new(device),
            stack: stack::memory(device, false),
            offscreen: Offscreen::new(device, &target),
            picture: Picture::new(device, target, [&view_layout, &draw_layouts[0]]),
            view_layout,
            compiler: DrawCompiler {
                device: device.clone(),
                index,
                target,
                cull_layouts,
                short_list_layouts,
                draw_layouts,
                offscreen_layout,
                known_kernels: Default::default(),
                known_draws: Default::default(),
            },
            lists: OnceLock::new(),
            sort: OnceLock::new(),
        })
    }

    pub fn has_depth(&self) -> bool {
        self.target.depth.is_some()
    }

    pub fn check(&self, view: &View, depth: Option<&TextureView>) -> Result<()> {
        view.check()?;
        let end = view.origin.unwrap_or_default().saturating_add(view.size);
        let largest = self.device.limits().max_texture_dimension_2d;
        let problem =
            format_args!("puts the view's far corner at {end}, past the limit of {largest}");
        require(view.origin.is_none() || end.max_element() <= largest, "view.origin", problem)?;
        let Some(depth) = depth.map(TextureView::texture) else { return Ok(()) };
        require(self.target.depth.is_some(), "depth", "is given, and the `Target` has no depth")?;
        let samples = self.target.samples;
        let readable = depth.format().has_depth_aspect()
            && depth.usage().contains(wgpu::TextureUsages::TEXTURE_BINDING)
            && depth.sample_count() == samples;
        let problem =
            format_args!("must be a depth texture with TEXTURE_BINDING and {samples} sample(s)");
        require(readable, "depth", problem)?;
        let size = UVec2::new(depth.width(), depth.height());
        let UVec2 { x: width, y: height } = size;
        if view.origin.is_some() {
            let problem = format_args!("is {width}x{height}, and the view reaches to {end}");
            return require(end.cmple(size).all(), "depth", problem);
        }
        let problem = format_args!(
            "is {width}x{height}, and `view.size` is {}. A view of a part of it needs `view.origin`",
            view.size
        );
        require(size == view.size, "depth", problem)
    }

    /// Whether the compute rasteriser can serve this view.
    pub(super) fn can_splat(&self, view: &View, depth: Option<&TextureView>) -> bool {
        view.compute_raster_limit > 0
            && depth.is_some() == self.target.depth.is_some()
            && self.sums.fits(view)
            && view.size.max_element() <= self.device.limits().max_texture_dimension_2d
    }

    /// Uploads a view, for which the sums and the picture have room if it uses them.
    pub(super) fn bind_view(
        &mut self,
        transfers: &Transfers,
        encoder: &mut wgpu::CommandEncoder,
        Sight { view, depth, chooses_slots }: Sight,
        holder: &Holder,
        sums: &[SumMemory],
        stacks: bool,
    ) -> ViewGroups {
        if stacks && self.stack.size() < stack::MOST_STACKED {
            self.stack = stack::memory(&self.device, true);
        }
        let Uniforms { views, lights } =
            &*self.uniforms.take(holder, || Uniforms::new(&self.device));
        let uniforms = Rasteriser::ALL
            .map(|it| view.uniform(&self.target, depth.is_some(), chooses_slots, it));
        transfers.upload(encoder, views, bytemuck::cast_slice(uniforms.as_flattened()));
        if !view.lights.is_empty() || view.shadow.is_some() {
            transfers.upload(encoder, lights, bytemuck::cast_slice(&light::uniform(view)));
        }
        let (shadow_map, shadow_sampler) = self.shadows.of(view.shadow.as_ref());
        let scene = || {
            let bindings = [
                gpu::window(views, VIEW_BYTES),
                BindingResource::TextureView(depth.unwrap_or(&self.no_depth)),
                lights.as_entire_binding(),
                BindingResource::TextureView(&shadow_map),
                BindingResource::Sampler(shadow_sampler),
            ];
            bindings.into_iter()
        };
        let tiles = &self.picture.memory.tiles;
        let with_outputs = |sums: &SumMemory, last| {
            let outputs = [&sums.sums, &sums.tiles, last].map(wgpu::Buffer::as_entire_binding);
            self.compiler.cull_layouts[0].bind(scene().chain(outputs))
        };
        let outputs = |sums| Outputs {
            cull: with_outputs(sums, &self.bins.buffer),
            stack: stacks.then(|| with_outputs(sums, &self.stack)),
        };
        ViewGroups {
            alone: self.view_layout.bind(scene().take(1)),
            outputs: sums.iter().map(outputs).collect(),
            draw: [
                self.compiler.draw_layouts[0].bind(scene()),
                self.compiler.offscreen_layout.bind(scene().chain([tiles.as_entire_binding()])),
            ],
        }
    }

    /// Frees what only large layers need, once the last has gone.
    pub fn release_bins(&mut self) {
        self.bins.release();
    }

    /// Frees what it holds for each pixel.
    pub fn release_pixels(&mut self) {
        self.sums.release();
        self.bins.release();
        self.picture.release();
        self.offscreen = Offscreen::new(&self.device, &self.target);
    }

    pub(super) fn lists(&self) -> &ListKernels {
        self.lists.get_or_init(|| ListKernels::new(&self.device, &self.view_layout))
    }

    pub(super) fn sort(&self) -> &SortKernels {
        self.sort.get_or_init(|| SortKernels::new(&self.device, self.lists()))
    }
}
