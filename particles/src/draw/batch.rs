//! The particles of one layer that are culled and drawn together: one pool's, or if they are
//! sorted, every pool's.

use wgpu::{BindGroup, BindingResource, Buffer, BufferUsages};

use super::Painter;
use super::frame::{Draw, Vertices};
use super::gather::Source;
use super::lists::SortMemory;
use super::look::LayerLook;
use super::painter::QUADS_IN_INSTANCE;
use crate::gpu::{self, WORKGROUP};
use crate::simulate::{Compiled, Memory, Pool};

/// The size of `Group` in `list.wgsl`.
const GROUP_BYTES: u64 = 40;

pub(super) struct Batch {
    /// The most particles that it can hold.
    pub room: u64,
    /// Each pool's index, and a buffer that tells its memory from any that replaces it.
    pools: Vec<(usize, Buffer)>,
    source: Source,
    cull: wgpu::ComputePipeline,
    /// `None` for meshes.
    quad_indices: Option<Buffer>,
    arguments: Buffer,
    groups: Buffer,
    list_group: BindGroup,
    cull_group: BindGroup,
    draw_group: BindGroup,
    sort: Option<SortMemory>,
}

impl Batch {
    pub fn new(
        painter: &Painter,
        compiled: &Compiled,
        look: &LayerLook,
        pools: &[(usize, &Memory)],
    ) -> Self {
        let device = &painter.device;
        let memories: Vec<_> = pools.iter().map(|&(_, memory)| memory).collect();
        let source = Source::new(device, compiled, look.index, &memories);
        let Source { slots, uniform, state, particles, scratch, .. } = &source;
        let capacity = compiled.effect.layers[look.index].capacity;
        let room = slots * u64::from(capacity);
        let group_bytes = slots * u64::from(capacity.div_ceil(WORKGROUP)) * GROUP_BYTES;
        let groups = gpu::storage(device, "particle marks", group_bytes, BufferUsages::empty());
        let (corners, in_instance) = match &look.mesh {
            Some(mesh) => (mesh.corners, 1),
            None => (6 * QUADS_IN_INSTANCE, QUADS_IN_INSTANCE),
        };
        let arguments = [0, 0, 0, 0, corners, 0, 0, 0, 0, in_instance, look.sprite_lanes, 0];
        let arguments = gpu::filled(device, "particle draw", &arguments);
        let sort = look.needs_sorting().then(|| painter.sort().memory(device, room));

        let shading = |layout: &gpu::Layout, last: &[&Buffer]| {
            let first = [
                uniform.as_entire_binding(),
                particles.as_entire_binding(),
                BindingResource::TextureView(look.texture.as_ref().unwrap_or(&painter.no_image)),
            ];
            layout.bind(first.into_iter().chain(last.iter().map(|it| it.as_entire_binding())))
        };
        let (geometry, order) = match &look.mesh {
            Some(mesh) => (&mesh.vertices, &mesh.orders),
            None => (&arguments, &arguments),
        };
        let listing = [uniform, state, particles, &groups, scratch, &arguments];
        Self {
            room,
            pools: pools.iter().map(|&(index, memory)| (index, memory.state.clone())).collect(),
            cull: look.cull_kernel(painter, compiled).clone(),
            quad_indices: look.mesh.is_none().then(|| painter.quad_indices.clone()),
            list_group: painter.lists().layout.bind_buffers(&listing),
            cull_group: shading(&painter.cull_layouts[1], &[state, &groups]),
            draw_group: shading(&painter.draw_layouts[1], &[scratch, geometry, order]),
            sort,
            source,
            arguments,
            groups,
        }
    }

    pub fn pools(&self) -> impl Iterator<Item = usize> {
        self.pools.iter().map(|&(index, _)| index)
    }

    /// Whether its pools still have the memory that it was made for.
    pub fn is_current(&self, pools: &[Pool]) -> bool {
        self.pools.iter().all(|(index, state)| {
            let memory = pools.get(*index).and_then(|pool| pool.memory.as_ref());
            memory.is_some_and(|memory| memory.state == *state)
        })
    }

    pub fn gather(&self, encoder: &mut wgpu::CommandEncoder) {
        self.source.gather(encoder);
    }

    /// Culls, rasterises what `view` allows, and lists the rest.
    pub fn cull(&self, pass: &mut wgpu::ComputePass, painter: &Painter, view: &BindGroup) {
        let lists = painter.lists();
        pass.set_pipeline(&lists.plan);
        pass.set_bind_group(0, &lists.view, &[]);
        pass.set_bind_group(1, &self.list_group, &[]);
        pass.dispatch_workgroups(1, 1, 1);

        pass.set_pipeline(&self.cull);
        pass.set_bind_group(0, view, &[]);
        pass.set_bind_group(1, &self.cull_group, &[]);
        pass.dispatch_workgroups_indirect(&self.arguments, 0);

        pass.set_pipeline(&lists.scan);
        pass.set_bind_group(0, &lists.view, &[]);
        pass.set_bind_group(1, &self.list_group, &[]);
        pass.dispatch_workgroups(1, 1, 1);
        pass.set_pipeline(&lists.expand);
        let groups = (self.groups.size() / GROUP_BYTES) as u32;
        pass.dispatch_workgroups(groups.div_ceil(WORKGROUP).min(256), 1, 1);
        if let Some(memory) = &self.sort {
            painter.sort().record(pass, memory);
        }
    }

    /// The hardware's draw of the list.
    pub fn draw(&self, pipeline: &wgpu::RenderPipeline, view: &BindGroup) -> Draw {
        let arguments = self.arguments.clone();
        Draw {
            pipeline: pipeline.clone(),
            groups: [view.clone(), self.draw_group.clone()],
            vertices: match self.quad_indices.clone() {
                Some(indices) => Vertices::Quads { arguments, indices },
                None => Vertices::Meshes(arguments),
            },
        }
    }

    pub fn buffers(&self) -> impl Iterator<Item = &Buffer> {
        let sort = self.sort.iter().flat_map(|sort| &sort.buffers);
        [&self.arguments, &self.groups].into_iter().chain(sort).chain(self.source.own_buffers())
    }
}
