//! What draws one effect, kept in step with the memory of its pools.

use wgpu::Buffer;

use super::batch::Batch;
use super::look::LayerLook;
use super::{DrawCompiler, Painter, Phase, gather};
use crate::assets::Assets;

use crate::error::Result;
use crate::simulate::{Compiled, Memory, Plan, Pool};

pub(crate) struct EffectDrawing {
    /// The layers that are drawn, each with its batches in the order of their pools.
    layers: Vec<(LayerLook, Vec<Batch>)>,
    /// A view shows it if they have a bit in common.
    pub groups: u32,
}

impl EffectDrawing {
    pub fn new(compiler: &DrawCompiler, plan: &Plan, assets: &Assets) -> Result<Self> {
        let looks = LayerLook::all(compiler, plan, assets)?;
        Ok(Self { layers: looks.into_iter().map(|look| (look, Vec::new())).collect(), groups: 1 })
    }

    /// So that no view has to.
    pub fn compile_all(&self, compiler: &DrawCompiler, plan: &Plan) {
        self.looks().for_each(|look| look.compile_all(compiler, plan));
    }

    /// Takes over what the host has set. `ancestors` has the earlier index of each layer.
    pub fn adopt(&mut self, earlier: &Self, ancestors: &[Option<usize>]) {
        self.groups = earlier.groups;
        for (look, _) in &mut self.layers {
            look.is_shown =
                !earlier.looks().any(|it| Some(it.index) == ancestors[look.index] && !it.is_shown);
        }
    }

    pub fn set_shown(&mut self, layer: usize, is_shown: bool) {
        self.layers
            .iter_mut()
            .filter(|it| it.0.index == layer)
            .for_each(|it| it.0.is_shown = is_shown);
    }

    pub fn has_layers(&self, phase: Phase) -> bool {
        self.looks().any(|look| look.phase == phase)
    }

    /// Fails if a sorted layer could not be kept in order over so many pools.
    pub fn check_pools(
        &self,
        device: &wgpu::Device,
        compiled: &Compiled,
        pools: usize,
    ) -> Result<()> {
        let mut sorted = self.looks().filter(|look| look.spans_pools());
        sorted.try_for_each(|look| gather::check_room(device, compiled, look.index, pools))
    }

    /// Frees what drew memory that has since been replaced or freed.
    pub fn release_stale(&mut self, pools: &[Pool]) {
        for (look, batches) in &mut self.layers {
            batches.retain(|batch| {
                batch.is_current(pools)
                    && (!look.spans_pools()
                        || batch.pools().count() == memories(pools, look.index).count())
            });
        }
    }

    pub fn buffers(&self) -> impl Iterator<Item = &Buffer> {
        self.layers.iter().flat_map(|(_, batches)| batches).flat_map(Batch::buffers)
    }

    /// The most particles that any of its batches can hold.
    pub fn most_room(&self) -> u64 {
        self.layers.iter().flat_map(|(_, batches)| batches).map(|it| it.room).max().unwrap_or(0)
    }

    /// Gives every pool's memory its batches. Stale ones have been released.
    pub(super) fn update(&mut self, painter: &Painter, compiled: &Compiled, pools: &[Pool]) {
        for (look, batches) in &mut self.layers {
            let memories: Vec<_> = memories(pools, look.index).collect();
            let together = if look.spans_pools() { usize::MAX } else { 1 };
            for (at, sources) in memories.chunks(together).enumerate() {
                if batches.get(at).is_none_or(|it| !it.begins_with(sources[0].1)) {
                    batches.insert(at, Batch::new(painter, compiled, look, sources));
                }
            }
        }
    }

    pub(super) fn looks(&self) -> impl Iterator<Item = &LayerLook> {
        self.layers.iter().map(|(look, _)| look)
    }

    pub(super) fn layers_mut(&mut self) -> &mut [(LayerLook, Vec<Batch>)] {
        &mut self.layers
    }
}

/// Those that have some of a layer, each with its pool's index.
fn memories(pools: &[Pool], layer: usize) -> impl Iterator<Item = (usize, &Memory)> {
    let all = pools
        .iter()
        .enumerate()
        .flat_map(|(index, pool)| pool.memories.iter().map(move |it| (index, it)));
    all.filter(move |(_, memory)| memory.layers[layer].capacity > 0)
}
