//! The buffers and commands that draw one pool's layers.

use wgpu::{BindGroup, BindingResource, Buffer, BufferUsages};

use super::lists::SortMemory;
use super::painter::{Frame, QUADS_IN_INSTANCE};
use super::{LayerLook, Painter};
use crate::gpu::{self, WORKGROUP};
use crate::simulate::{Compiled, Memory};

/// The size of `Group` in `list.wgsl`.
const GROUP_BYTES: u64 = 40;
/// The offset of `corners` in `arguments.wgsl`.
const DRAW_OFFSET: u64 = 16;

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
        for layer in &self.layers {
            pass.set_bind_group(0, &frame.cull_group, &[]);
            layer.prepare(pass, painter);
        }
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
