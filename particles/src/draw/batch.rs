//! The particles of one layer that are culled and drawn together: one pool's, or if they are
//! sorted, every pool's.

use wgpu::{BindGroup, BindingResource, Buffer, BufferUsages};

use super::Painter;
use super::frame::{Draw, Vertices};
use super::gather::Source;
use super::lease::{Holder, Leased};
use super::lists::SortMemory;
use super::look::LayerLook;
use super::painter::ViewGroups;
use super::view::Rasteriser;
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
    groups: Buffer,
    cull_group: BindGroup,
    /// The first lies in the source's scratch.
    list: Leased<List>,
    sort: Option<SortMemory>,
}

/// What one view's hardware draw reads.
struct List {
    arguments: Buffer,
    list_group: BindGroup,
    draw_group: BindGroup,
}

impl List {
    /// `indices` has a word for each particle, and `groups` holds the marks that culling leaves.
    fn new(
        painter: &Painter,
        look: &LayerLook,
        source: &Source,
        groups: &Buffer,
        indices: &Buffer,
    ) -> Self {
        let (corners, in_instance) = look.instance();
        let arguments = [0, 0, 0, 0, corners, 0, 0, 0, 0, in_instance, look.sprite_lanes, 0];
        let arguments = gpu::filled(&painter.device, "particle draw", &arguments);
        let (geometry, order) = match &look.mesh {
            Some(mesh) => (&mesh.vertices, &mesh.orders),
            None => (&arguments, &arguments),
        };
        let Source { uniform, state, particles, .. } = source;
        let listing = [uniform, state, particles, groups, indices, &arguments];
        let drawn = [indices, geometry, order];
        Self {
            list_group: painter.lists().layout.bind_buffers(&listing),
            draw_group: painter.compiler.draw_layouts[1]
                .bind(shading(painter, look, source, &drawn)),
            arguments,
        }
    }
}

/// Bind group 1 of a shader that includes `shade.wgsl`, and has its own buffers `last`.
fn shading<'a>(
    painter: &'a Painter,
    look: &'a LayerLook,
    source: &'a Source,
    last: &'a [&Buffer],
) -> impl Iterator<Item = BindingResource<'a>> {
    let first = [
        source.uniform.as_entire_binding(),
        source.particles.as_entire_binding(),
        BindingResource::TextureView(look.texture.as_ref().unwrap_or(&painter.no_image)),
    ];
    first.into_iter().chain(last.iter().map(|it| it.as_entire_binding()))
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
        let Source { slots, state, scratch, .. } = &source;
        let capacity = compiled.effect.layers[look.index].capacity;
        let room = slots * u64::from(capacity);
        let group_bytes = slots * u64::from(capacity.div_ceil(WORKGROUP)) * GROUP_BYTES;
        let groups = gpu::storage(device, "particle marks", group_bytes, BufferUsages::empty());
        let sort = look.needs_sorting().then(|| painter.sort().memory(device, room));
        let cull_group = painter.compiler.cull_layouts[1].bind(shading(
            painter,
            look,
            &source,
            &[state, &groups],
        ));
        Self {
            room,
            pools: pools.iter().map(|&(index, memory)| (index, memory.state.clone())).collect(),
            cull: look.cull_kernel(&painter.compiler, compiled).clone(),
            quad_indices: look.mesh.is_none().then(|| painter.quad_indices.clone()),
            list: Leased::new(List::new(painter, look, &source, &groups, scratch)),
            cull_group,
            sort,
            source,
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

    /// Takes a list for a view, and records the copies that gather a sorted layer from its pools.
    pub fn begin_view(
        &mut self,
        painter: &Painter,
        look: &LayerLook,
        encoder: &mut wgpu::CommandEncoder,
        holder: &Holder,
    ) {
        self.list.take(holder, || {
            let indices = gpu::storage(
                &painter.device,
                "particle list",
                4 * self.room,
                BufferUsages::empty(),
            );
            List::new(painter, look, &self.source, &self.groups, &indices)
        });
        self.source.gather(encoder);
    }

    /// Culls, rasterises what `rasteriser` allows, and lists the rest.
    pub fn cull(
        &self,
        pass: &mut wgpu::ComputePass,
        painter: &Painter,
        view: &ViewGroups,
        rasteriser: Rasteriser,
    ) {
        let lists = painter.lists();
        pass.set_pipeline(&lists.plan);
        pass.set_bind_group(0, &view.alone, &[]);
        pass.set_bind_group(1, &self.list.list_group, &[]);
        pass.dispatch_workgroups(1, 1, 1);

        pass.set_pipeline(&self.cull);
        pass.set_bind_group(0, &view.cull[rasteriser as usize], &[]);
        pass.set_bind_group(1, &self.cull_group, &[]);
        pass.dispatch_workgroups_indirect(&self.list.arguments, 0);

        pass.set_pipeline(&lists.scan);
        pass.set_bind_group(0, &view.alone, &[]);
        pass.set_bind_group(1, &self.list.list_group, &[]);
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
        let arguments = self.list.arguments.clone();
        Draw {
            pipeline: pipeline.clone(),
            groups: [view.clone(), self.list.draw_group.clone()],
            vertices: match self.quad_indices.clone() {
                Some(indices) => Vertices::Quads { arguments, indices },
                None => Vertices::Meshes(arguments),
            },
        }
    }

    /// Without the lists of further views.
    pub fn buffers(&self) -> impl Iterator<Item = &Buffer> {
        let sort = self.sort.iter().flat_map(|sort| &sort.buffers);
        [&self.list.first().arguments, &self.groups]
            .into_iter()
            .chain(sort)
            .chain(self.source.own_buffers())
    }
}
