//! The draw calls of one raster pass, which bind only what has changed.

use glam::{Mat4, Vec3};

use super::culling::{ARGUMENT_BYTES, Batch, INSTANCE_BYTES};
use super::draws::Item;
use super::impostors::{Bake, CELL_COUNT};
use super::pipelines::{INSTANCE_SLOT, Pipelines, Purpose, Variant};
use crate::assets::{Block, MAP_COUNT, Sampling};
use crate::bounds::Frustum;
use crate::{Draw, Material};

pub(super) struct Recorder<'a> {
    pass: wgpu::RenderPass<'a>,
    pipelines: &'a mut Pipelines,
    purpose: Purpose,
    /// Whether the camera's clip plane applies.
    is_clipped: bool,
    variant: Option<Variant>,
    extras: Option<wgpu::BindGroup>,
    sampling: Option<[Sampling; MAP_COUNT]>,
    material: Option<u64>,
    page: Option<u64>,
    pub calls: u32,
    pub triangles: u64,
}

impl<'a> Recorder<'a> {
    pub fn new(
        mut pass: wgpu::RenderPass<'a>,
        view: &wgpu::BindGroup,
        pipelines: &'a mut Pipelines,
        purpose: Purpose,
        is_clipped: bool,
    ) -> Self {
        pass.set_bind_group(0, view, &[]);
        pass.set_bind_group(1, &pipelines.no_extras, &[]);
        let (variant, extras, sampling, material, page) = Default::default();
        Self {
            pass,
            pipelines,
            purpose,
            is_clipped,
            variant,
            extras,
            sampling,
            material,
            page,
            calls: 0,
            triangles: 0,
        }
    }

    /// Draws items whose indices stand in the order buffer from `first` on. Copies of one mesh share a call.
    pub fn items(&mut self, items: &[&Item], mut first: u32, clip_from_relative: &Mat4) {
        let mut ranges = Vec::new();
        for run in items.chunk_by(|a, b| a.shares_call(b)) {
            let Item { draw, variant, model, .. } = *run[0];
            let count = draw.mesh.0.drawn_index_count(self.purpose == Purpose::Shadow);
            if run.len() == 1 {
                draw.mesh.0.ranges_within(
                    &Frustum::new(&(*clip_from_relative * model), Vec3::ZERO),
                    count,
                    &mut ranges,
                );
            } else {
                ranges.push(0..count);
            }
            let instances = first..first + run.len() as u32;
            first = instances.end;
            for range in ranges.drain(..) {
                self.draw(draw, variant, draw.mesh.0.extras.as_ref(), range, instances.clone());
            }
        }
    }

    /// Draws a range of a mesh's indices.
    pub fn draw(
        &mut self,
        draw: &Draw,
        variant: Variant,
        extras: Option<&wgpu::BindGroup>,
        indices: std::ops::Range<u32>,
        instances: std::ops::Range<u32>,
    ) {
        for (block, range) in draw.mesh.0.locate(indices) {
            self.bind(variant, &draw.material, extras, Some(block));
            self.triangles += (range.len() / 3 * instances.len()) as u64;
            self.pass.draw_indexed(range, block.vertices.start as i32, instances.clone());
        }
    }

    /// Draws what culling has put in `chosen` and counted in `arguments`. In the G-buffer the finest levels go
    /// first, since they hide the most. Otherwise calls go by pipeline.
    pub fn batches(&mut self, batches: &[Batch], chosen: &wgpu::Buffer, arguments: &wgpu::Buffer) {
        let is_shadow = self.purpose == Purpose::Shadow;
        let mut calls = Vec::with_capacity(2 * batches.len());
        batches.iter().for_each(|batch| list_calls(batch, is_shadow, &mut calls));
        calls.sort_by_cached_key(|call| {
            let level = if is_shadow { 0 } else { call.batch.level };
            (level, call.variant.for_purpose(self.purpose, self.is_clipped))
        });
        let mut bound = None;
        for IndirectCall { batch, variant, material, mesh, offset } in calls {
            if bound.replace(&batch.outputs) != Some(&batch.outputs) {
                let [start, end] = [batch.outputs.start, batch.outputs.end]
                    .map(|instances| u64::from(instances) * INSTANCE_BYTES);
                self.pass.set_vertex_buffer(INSTANCE_SLOT, chosen.slice(start..end));
            }
            let (extras, block) = mesh.unzip();
            self.bind(variant, material, extras, block);
            match mesh {
                Some(_) => self.pass.draw_indexed_indirect(arguments, offset),
                None => self.pass.draw_indirect(arguments, offset),
            }
        }
    }

    pub fn impostor_cells(&mut self, bake: &Bake) {
        self.pass.set_vertex_buffer(INSTANCE_SLOT, bake.instances.slice(..));
        for (draw, extras) in &bake.prototype.levels[0] {
            self.draw(
                draw,
                Variant::of_instances(draw),
                Some(extras),
                0..draw.mesh.0.drawn_index_count(false),
                0..CELL_COUNT,
            );
        }
    }

    /// Readies one call.
    fn bind(
        &mut self,
        variant: Variant,
        Material(material): &Material,
        extras: Option<&wgpu::BindGroup>,
        block: Option<&Block>,
    ) {
        self.calls += 1;
        let wanted = variant.for_purpose(self.purpose, self.is_clipped);
        if self.variant.replace(wanted) != Some(wanted) {
            self.pass.set_pipeline(&self.pipelines.get(self.purpose, wanted));
        }
        if let Some(extras) = extras.filter(|&extras| self.extras.as_ref() != Some(extras)) {
            self.pass.set_bind_group(1, &*self.extras.insert(extras.clone()), &[]);
        }
        let needs_material = self.purpose != Purpose::Shadow || wanted.material.cutout;
        if needs_material
            && self.material.replace(material.allocation.id) != Some(material.allocation.id)
        {
            if self.sampling.replace(material.sampling) != Some(material.sampling) {
                self.pass.set_bind_group(2, self.pipelines.samplers(material.sampling), &[]);
            }
            self.pass.set_bind_group(3, &material.group, &[]);
        }
        if let Some(block) =
            block.filter(|block| self.page.replace(block.page.id) != Some(block.page.id))
        {
            block.page.bind(&mut self.pass);
        }
    }
}

/// One of a batch's calls.
struct IndirectCall<'a> {
    batch: &'a Batch<'a>,
    variant: Variant,
    material: &'a Material,
    /// Its place in the prototype, and its triangles. `None` for an impostor.
    mesh: Option<(&'a wgpu::BindGroup, &'a Block)>,
    /// Of its arguments.
    offset: u64,
}

fn list_calls<'a>(batch: &'a Batch<'a>, is_shadow: bool, calls: &mut Vec<IndirectCall<'a>>) {
    let Batch { prototype, level, first_arguments, .. } = *batch;
    let mut offset = u64::from(first_arguments) * ARGUMENT_BYTES;
    if let Some(impostor) = prototype.impostor.as_ref().filter(|_| level == prototype.levels.len())
    {
        let (variant, material) = (Variant::of_impostor(&impostor.material), &impostor.material);
        calls.push(IndirectCall { batch, variant, material, mesh: None, offset });
    }
    for (draw, extras) in prototype.levels.get(level).into_iter().flatten() {
        let (variant, material) = (Variant::of_instances(draw), &draw.material);
        for (block, _) in draw.mesh.0.locate(0..draw.mesh.0.drawn_index_count(is_shadow)) {
            if draw.casts_shadow || !is_shadow {
                let mesh = Some((extras, block));
                calls.push(IndirectCall { batch, variant, material, mesh, offset });
            }
            offset += ARGUMENT_BYTES;
        }
    }
}
