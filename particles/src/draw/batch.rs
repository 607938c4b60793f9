//! The particles of one layer that are culled and drawn together: one pool's, or if they are
//! sorted, every pool's.

use wgpu::{BindGroup, BindingResource, Buffer, BufferUsages, ComputePass, ComputePipeline};

use super::bins::SURVEY_SPACING;
use super::frame::{Draw, Vertices};
use super::gather::Source;
use super::lease::{Holder, Leased};
use super::lists::{Marks, SortMemory};
use super::look::LayerLook;
use super::painter::{Outputs, ViewGroups};
use super::view::Rasteriser;
use super::{Painter, Seat, View, stack};
use crate::gpu::{self, Transfers, WORKGROUP};
use crate::simulate::{Compiled, Memory, Pool};

// As in `cull.wgsl`.
const MOST_ROUNDS: u64 = 8;
const PARTICLES_FOR_ROUND: u64 = 1 << 19;
/// In a slot. The workgroups stride over any further sections.
const MOST_CULL_GROUPS: u64 = 16384;

/// The most particles for a short list, which one workgroup makes. A slot counts as at least `SHORT_SLOT`.
const SHORT_LIST: u64 = 4096;
const SHORT_SLOT: u32 = 512;

pub(super) struct Batch {
    /// The most particles that it can hold.
    pub room: u64,
    members: Vec<Member>,
    source: Source,
    /// How many slots the view in hand shows.
    shown_slots: u64,
    /// About the most particles that a slot has in the view in hand.
    expected: u32,
    /// `None` for meshes.
    quad_indices: Option<Buffer>,
    marks: Marks,
    cull_group: BindGroup,
    /// The first lies in the source's scratch.
    list: Leased<List>,
    sort: Option<SortMemory>,
}

/// One memory that a batch draws. Its slots follow those of the member before.
struct Member {
    pool: usize,
    slots: usize,
    /// It tells the memory from any that replaces it.
    state: Buffer,
}

/// What one view's hardware draw reads.
struct List {
    arguments: Buffer,
    list_group: BindGroup,
    short_list_group: BindGroup,
    draw_group: BindGroup,
    /// If its sprites may be stacked.
    stack_group: Option<BindGroup>,
}

impl List {
    /// `indices` has a word for each particle.
    fn new(
        painter: &Painter,
        look: &LayerLook,
        source: &Source,
        marks: &Marks,
        indices: &Buffer,
    ) -> Self {
        let (corners, in_instance) = look.instance();
        let arguments = [corners, 0, 0, 0, 0, in_instance, look.may_be_triangles().into(), 0, 0];
        let arguments = gpu::filled(&painter.device, "particle draw", &arguments);
        let (geometry, order) = match &look.mesh {
            Some(mesh) => (&mesh.vertices, &mesh.orders),
            None => (&arguments, &arguments),
        };
        let Source { uniform, state, particles, .. } = source;
        let listing = [uniform, state, particles, &marks.buffer, indices, &arguments];
        let drawn = [indices, geometry, order];
        Self {
            list_group: painter.lists().layout.bind_buffers(&listing),
            short_list_group: painter.compiler.short_list_layouts[1].bind(shading(
                painter,
                look,
                source,
                &[state, &marks.buffer, indices, &arguments],
            )),
            draw_group: painter.compiler.draw_layouts[1]
                .bind(shading(painter, look, source, &drawn)),
            stack_group: look.puff_size.map(|_| {
                painter.compiler.cull_layouts[1].bind(shading(
                    painter,
                    look,
                    source,
                    &[indices, &arguments],
                ))
            }),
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
        let Source { slots, capacity, state, scratch, .. } = &source;
        let room = slots * u64::from(*capacity);
        let marks = Marks::new(device, *slots, *capacity);
        let sort = look.needs_sorting().then(|| painter.sort().memory(device, room));
        let cull_group = painter.compiler.cull_layouts[1].bind(shading(
            painter,
            look,
            &source,
            &[state, &marks.buffer],
        ));
        Self {
            room,
            members: Vec::from_iter(pools.iter().map(|&(pool, memory)| Member {
                pool,
                slots: memory.slots,
                state: memory.state.clone(),
            })),
            shown_slots: *slots,
            expected: 0,
            quad_indices: look.mesh.is_none().then(|| painter.quad_indices.clone()),
            list: Leased::new(List::new(painter, look, &source, &marks, scratch)),
            cull_group,
            sort,
            source,
            marks,
        }
    }

    pub fn pools(&self) -> impl Iterator<Item = usize> {
        self.members.iter().map(|member| member.pool)
    }

    pub fn begins_with(&self, memory: &Memory) -> bool {
        self.members[0].state == memory.state
    }

    /// About the most particles that it has in the view in hand.
    pub fn expected(&self) -> u64 {
        u64::from(self.expected) * self.shown_slots
    }

    /// The most that it can have there.
    pub fn shown_room(&self) -> u64 {
        u64::from(self.source.capacity) * self.shown_slots
    }

    /// Makes the view in hand show these emitters, or all. Gives whether it has any of them.
    pub fn choose(
        &mut self,
        transfers: &Transfers,
        encoder: &mut wgpu::CommandEncoder,
        chosen: Option<&[Seat]>,
    ) -> bool {
        self.shown_slots = self.source.slots;
        let Some(chosen) = chosen else { return true };
        let (mut slots, mut before) = (Vec::new(), 0);
        for member in &self.members {
            let own = chosen.iter().filter(|seat| seat.pool == member.pool);
            slots.extend(own.map(|seat| (before + seat.slot) as u32));
            before += member.slots;
        }
        self.shown_slots = slots.len() as u64;
        if !slots.is_empty() {
            let Marks { buffer, chosen_slots, .. } = &self.marks;
            transfers.upload_at(encoder, buffer, *chosen_slots, bytemuck::cast_slice(&slots));
        }
        !slots.is_empty()
    }

    /// Whether its pools still have the memory that it was made for.
    pub fn is_current(&self, pools: &[Pool]) -> bool {
        self.members.iter().all(|Member { pool, state, .. }| {
            pools.get(*pool).is_some_and(|pool| pool.memories.iter().any(|it| it.state == *state))
        })
    }

    /// Takes a list for a view, and records the copies that gather a sorted layer from its pools.
    pub fn begin_view(
        &mut self,
        painter: &Painter,
        look: &LayerLook,
        pools: &[Pool],
        encoder: &mut wgpu::CommandEncoder,
        holder: &Holder,
    ) {
        self.expected =
            self.pools().map(|pool| pools[pool].expected(look.index)).max().unwrap_or(0);
        self.list.take(holder, || {
            let indices = gpu::storage(
                &painter.device,
                "particle list",
                4 * self.room,
                BufferUsages::empty(),
            );
            List::new(painter, look, &self.source, &self.marks, &indices)
        });
        self.source.gather(encoder);
    }

    /// Culls with the layer's `kernel`, does what `rasteriser` says, and marks what is left.
    pub fn cull(
        &self,
        pass: &mut ComputePass,
        kernel: &ComputePipeline,
        groups: &Outputs,
        rasteriser: Rasteriser,
    ) {
        let spacing = if rasteriser == Rasteriser::Survey { SURVEY_SPACING } else { 1 };
        let (taken, slots) = (u64::from(self.expected.div_ceil(spacing)), self.shown_slots);
        let rounds = (1 + taken * slots / PARTICLES_FOR_ROUND).min(MOST_ROUNDS);
        let sections = taken.div_ceil(rounds * u64::from(WORKGROUP)).clamp(1, MOST_CULL_GROUPS);
        pass.set_pipeline(kernel);
        pass.set_bind_group(0, &groups.cull, &[rasteriser.offset()]);
        pass.set_bind_group(1, &self.cull_group, &[]);
        pass.dispatch_workgroups(sections as u32, 1, slots as u32);
    }

    /// Turns the marks into the list, sorted if the layer is.
    pub fn make_list(&self, pass: &mut ComputePass, painter: &Painter, groups: &ViewGroups) {
        pass.set_pipeline(&painter.lists().make_list);
        pass.set_bind_group(0, &groups.alone, &[]);
        pass.set_bind_group(1, &self.list.list_group, &[]);
        pass.dispatch_workgroups(self.marks.shares, 1, 1);
        self.sort(pass, painter);
    }

    /// Whether it has so few particles in the view in hand that [`Self::make_short_list`] is quicker.
    pub fn is_short(&self) -> bool {
        u64::from(self.expected.max(SHORT_SLOT)) * self.shown_slots <= SHORT_LIST
    }

    /// With the layer's `kernel`, does all of [`Self::cull`] without a rasteriser, and of [`Self::make_list`].
    pub fn make_short_list(
        &self,
        pass: &mut ComputePass,
        kernel: &ComputePipeline,
        painter: &Painter,
        groups: &ViewGroups,
    ) {
        pass.set_pipeline(kernel);
        pass.set_bind_group(0, &groups.alone, &[]);
        pass.set_bind_group(1, &self.list.short_list_group, &[]);
        pass.dispatch_workgroups(1, 1, self.shown_slots as u32);
        self.sort(pass, painter);
    }

    /// The view is bound.
    fn sort(&self, pass: &mut ComputePass, painter: &Painter) {
        if let Some(memory) = &self.sort {
            pass.set_bind_group(1, &self.list.list_group, &[]);
            painter.sort().record(pass, memory, self.expected().min(self.room));
        }
    }

    /// Blends the list with the layer's two `kernels`, and empties its draw, if the GPU finds that worth it.
    pub fn stack(
        &self,
        pass: &mut ComputePass,
        kernels: &[ComputePipeline],
        groups: &Outputs,
        view: &View,
    ) {
        let sprites = self.room.min(stack::MOST_STACKED) as u32;
        let blocks = view.size.map(|pixels| pixels.div_ceil(stack::BLOCK));
        pass.set_bind_group(0, groups.stack.as_ref(), &[Rasteriser::Off.offset()]);
        pass.set_bind_group(1, self.list.stack_group.as_ref(), &[]);
        for (kernel, [x, y]) in
            kernels.iter().zip([[sprites.div_ceil(WORKGROUP), 1], blocks.into()])
        {
            pass.set_pipeline(kernel);
            pass.dispatch_workgroups(x, y, 1);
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
        [&self.list.first().arguments, &self.marks.buffer]
            .into_iter()
            .chain(sort)
            .chain(self.source.own_buffers())
    }
}
