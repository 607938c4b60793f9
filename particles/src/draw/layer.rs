//! Drawing one layer: its pipelines, and its buffers in each pool.

use std::sync::OnceLock;

use wgpu::{BindGroup, BindingResource, Buffer, BufferUsages};

use super::Painter;
use super::lists::SortMemory;
use super::painter::{Frame, QUADS_IN_INSTANCE};
use crate::assets::{Assets, Mesh};
use crate::codegen::{DrawStage, draw_shader};
use crate::effect::{Effect, Facing, Geometry, Render};
use crate::error::{Result, require};
use crate::gpu::{self, WORKGROUP};
use crate::json::Place;
use crate::simulate::{Compiled, Memory};

/// The size of `Group` in `list.wgsl`.
const GROUP_BYTES: u64 = 40;
/// The offset of `corners` in `arguments.wgsl`.
const DRAW_OFFSET: u64 = 16;

/// How one layer of an effect looks.
pub(crate) struct LayerLook {
    index: usize,
    geometry: Geometry,
    sorted: bool,
    /// Threads that rasterise one sprite: 1 or 4.
    sprite_lanes: u32,
    texture: Option<wgpu::TextureView>,
    mesh: Option<GpuMesh>,
    pipelines: OnceLock<(wgpu::ComputePipeline, wgpu::RenderPipeline)>,
}

struct GpuMesh {
    vertices: Buffer,
    count: u32,
    radius: f32,
}

impl LayerLook {
    /// One for each layer that is drawn.
    pub fn all(device: &wgpu::Device, effect: &Effect, assets: &Assets) -> Result<Vec<Self>> {
        let layers = effect.layers.iter().map(|layer| &layer.render).enumerate();
        let drawn = layers.filter(|(_, render)| render.geometry != Geometry::None);
        let looks = drawn.map(|(index, render)| {
            let layer = const { &Place::argument("layers") }.index(index);
            let place = layer.key("render");
            let texture = |name| checked_texture(device, assets, name, place.key("texture"));
            let mesh =
                |name| GpuMesh::new(device, assets.find_mesh(name, place.key("mesh"))?, name);
            Ok(Self {
                index,
                geometry: render.geometry,
                sorted: render.sort || render.geometry == Geometry::Ribbon,
                sprite_lanes: sprite_lanes(device, render),
                texture: render.texture.as_deref().map(texture).transpose()?,
                mesh: render.mesh.as_deref().map(mesh).transpose()?,
                pipelines: OnceLock::new(),
            })
        });
        looks.collect()
    }

    pub fn may_splat(&self) -> bool {
        self.geometry == Geometry::Sprite && !self.sorted
    }

    /// Compiles the pipelines, unless that has been done.
    pub fn pipelines(
        &self,
        painter: &Painter,
        compiled: &Compiled,
    ) -> &(wgpu::ComputePipeline, wgpu::RenderPipeline) {
        self.pipelines.get_or_init(|| {
            let (device, target) = (&painter.device, &painter.target);
            let (layer, layout) =
                (&compiled.effect.layers[self.index], &compiled.layout.layers[self.index]);
            let mesh_radius = self.mesh.as_ref().map_or(0.0, |mesh| mesh.radius);
            let [cull, hardware] = [
                DrawStage::Cull { mesh_radius, sprite_lanes: self.sprite_lanes },
                DrawStage::Hardware,
            ]
            .map(|stage| {
                gpu::shader(
                    device,
                    &layer.name,
                    &draw_shader(layer, layout, stage, target.samples > 1),
                )
            });
            let hidden_face = self.mesh.as_ref().map(|_| wgpu::Face::Back);
            (
                gpu::kernel(device, &cull, "cull", &painter.cull_layouts.each_ref()),
                target.pipeline(
                    device,
                    &hardware,
                    &painter.draw_layouts.each_ref(),
                    true,
                    hidden_face,
                ),
            )
        })
    }
}

/// Four threads each add to one of a pixel's words, which memory serves as one request, but they
/// repeat the arithmetic. That pays for compact sprites, and not for streaks or on a software GPU.
fn sprite_lanes(device: &wgpu::Device, render: &Render) -> u32 {
    let compact =
        render.geometry == Geometry::Sprite && render.facing == Facing::Camera && !render.sort;
    if compact && device.adapter_info().device_type != wgpu::DeviceType::Cpu { 4 } else { 1 }
}

fn checked_texture(
    device: &wgpu::Device,
    assets: &Assets,
    name: &str,
    place: Place,
) -> Result<wgpu::TextureView> {
    let view = assets.find_texture(name, place)?;
    let texture = view.texture();
    let kind = texture.format().sample_type(None, Some(device.features()));
    let usable = kind == Some(wgpu::TextureSampleType::Float { filterable: true })
        && texture.dimension() == wgpu::TextureDimension::D2
        && texture.sample_count() == 1
        && texture.usage().contains(wgpu::TextureUsages::TEXTURE_BINDING);
    let problem = format_args!("`{name}` must be a filterable 2D texture with TEXTURE_BINDING");
    require(usable, place, problem).map(|()| view.clone())
}

impl GpuMesh {
    fn new(device: &wgpu::Device, mesh: &Mesh, name: &str) -> Result<Self> {
        let corners = mesh.corners.iter();
        let quads: Vec<_> = corners
            .flat_map(|it| [it.position.extend(it.uv.x), it.normal.extend(it.uv.y)])
            .collect();
        gpu::check_fits(device, size_of_val(&*quads) as u64, format_args!("the mesh `{name}`"))?;
        let vertices = gpu::filled(device, "particle mesh", &quads);
        Ok(Self { vertices, count: mesh.corners.len() as u32, radius: mesh.radius() })
    }
}

/// What draws the particles in one pool's memory.
pub(crate) struct PoolDrawing {
    /// The memory's slots, which change whenever it is replaced.
    pub slots: usize,
    /// Whether the view in hand was prepared for it. An idle pool is left out.
    pub prepared: bool,
    layers: Vec<LayerDrawing>,
}

struct LayerDrawing {
    cull: wgpu::ComputePipeline,
    draw: wgpu::RenderPipeline,
    indexed: bool,
    arguments: Buffer,
    groups: Buffer,
    list_group: BindGroup,
    cull_group: BindGroup,
    draw_group: BindGroup,
    sort: Option<SortMemory>,
}

impl PoolDrawing {
    pub fn new(
        painter: &Painter,
        compiled: &Compiled,
        looks: &[LayerLook],
        memory: &Memory,
    ) -> Self {
        let layers = looks.iter().map(|look| LayerDrawing::new(painter, compiled, look, memory));
        Self { slots: memory.slots, prepared: false, layers: layers.collect() }
    }

    pub fn prepare(&self, pass: &mut wgpu::ComputePass, painter: &Painter, frame: &Frame) {
        pass.set_bind_group(0, &frame.cull_group, &[]);
        self.layers.iter().for_each(|layer| layer.prepare(pass, painter));
    }

    /// Draws the `nth` of the layers that are drawn.
    pub fn draw(&self, pass: &mut wgpu::RenderPass, nth: usize) {
        let layer = &self.layers[nth];
        pass.set_pipeline(&layer.draw);
        pass.set_bind_group(1, &layer.draw_group, &[]);
        match layer.indexed {
            true => pass.draw_indexed_indirect(&layer.arguments, DRAW_OFFSET),
            false => pass.draw_indirect(&layer.arguments, DRAW_OFFSET),
        }
    }

    pub fn buffers(&self) -> impl Iterator<Item = &Buffer> {
        self.layers.iter().flat_map(|layer| {
            let sort = layer.sort.iter().flat_map(|sort| &sort.buffers);
            [&layer.arguments, &layer.groups].into_iter().chain(sort)
        })
    }
}

impl LayerDrawing {
    fn new(painter: &Painter, compiled: &Compiled, look: &LayerLook, memory: &Memory) -> Self {
        let (device, own) = (&painter.device, &memory.layers[look.index]);
        let (slots, capacity) = (memory.slots as u64, compiled.effect.layers[look.index].capacity);
        let group_bytes = slots * u64::from(capacity.div_ceil(WORKGROUP)) * GROUP_BYTES;
        let groups = gpu::storage(device, "particle marks", group_bytes, BufferUsages::empty());
        let (corners, in_instance) = match &look.mesh {
            Some(mesh) => (mesh.count, 1),
            None => (6 * QUADS_IN_INSTANCE, QUADS_IN_INSTANCE),
        };
        let arguments = [0, 0, 0, 0, corners, 0, 0, 0, 0, in_instance, look.sprite_lanes, 0];
        let arguments = gpu::filled(device, "particle draw", &arguments);
        let shading = |last: [_; 2]| {
            let first = [
                own.uniform.as_entire_binding(),
                own.particles.as_entire_binding(),
                BindingResource::TextureView(look.texture.as_ref().unwrap_or(&painter.no_image)),
                BindingResource::Sampler(&painter.sampler),
            ];
            first.into_iter().chain(last.map(Buffer::as_entire_binding))
        };
        let geometry = look.mesh.as_ref().map_or(&arguments, |mesh| &mesh.vertices);
        let listing =
            [&own.uniform, &memory.state, &own.particles, &groups, &own.scratch, &arguments];
        let (cull, draw) = look.pipelines(painter, compiled).clone();
        Self {
            cull,
            draw,
            indexed: look.mesh.is_none(),
            list_group: painter.lists().layout.bind_buffers(&listing),
            cull_group: painter.cull_layouts[1].bind(shading([&memory.state, &groups])),
            draw_group: painter.draw_layouts[1].bind(shading([&own.scratch, geometry])),
            sort: look.sorted.then(|| painter.sort().memory(device, slots * u64::from(capacity))),
            arguments,
            groups,
        }
    }

    fn prepare(&self, pass: &mut wgpu::ComputePass, painter: &Painter) {
        let lists = painter.lists();
        pass.set_pipeline(&lists.plan);
        pass.set_bind_group(1, &self.list_group, &[]);
        pass.dispatch_workgroups(1, 1, 1);

        pass.set_pipeline(&self.cull);
        pass.set_bind_group(1, &self.cull_group, &[]);
        pass.dispatch_workgroups_indirect(&self.arguments, 0);

        pass.set_pipeline(&lists.scan);
        pass.set_bind_group(1, &self.list_group, &[]);
        pass.dispatch_workgroups(1, 1, 1);
        pass.set_pipeline(&lists.expand);
        let groups = (self.groups.size() / GROUP_BYTES) as u32;
        pass.dispatch_workgroups(groups.div_ceil(WORKGROUP).min(256), 1, 1);
        if let Some(memory) = &self.sort {
            painter.sort().record(pass, memory);
        }
    }
}
