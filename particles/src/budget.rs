//! The limits on emitters, and on the GPU memory that they take.
//!
//! wgpu reports a failed allocation to the host's error handler, which panics by default, and long
//! after the call that asked for too much. So room is reserved when an emitter is added.

use crate::codegen::{EffectLayout, LayerLayout};
use crate::effect::{Effect, Geometry, Layer};
use crate::error::{Result, within_limit};
use crate::gpu::{self, QUAD_BYTES};
use crate::simulate::{Plan, Pool};

const MAX_EMITTERS: u64 = 1 << 20;
const DEFAULT_BYTES: u64 = 2 << 30;
/// A host that has asked a card for larger buffers gets room for this many of the largest.
const LARGEST_BUFFERS: u64 = 4;

/// What the emitters of one effect, or of all, have reserved.
#[derive(Clone, Copy, Default)]
pub(crate) struct Usage {
    emitters: u64,
    bytes: u64,
}

pub(crate) struct Budget {
    pub limit: u64,
    used: Usage,
}

/// The bytes that one emitter of an effect takes.
pub(crate) struct EmitterCost {
    own: u64,
    /// Once the effect has several pools, drawing keeps a copy of its sorted layers.
    gathered: u64,
    /// It has such a copy from its first emitter, if that has several parts.
    is_split: bool,
}

impl EmitterCost {
    pub fn new(Plan { effect, layout, .. }: &Plan) -> Self {
        let state = (4 * layout.state_words * layout.layers.len()) as u64;
        let layers = effect.layers.iter().zip(&layout.layers);
        let sorted = layers.clone().filter(|(layer, _)| layer.render.sort);
        Self {
            own: (2 * state + layout.record_quads as u64 * QUAD_BYTES) * u64::from(layout.parts())
                + layers.map(layer_bytes).sum::<u64>(),
            is_split: layout.parts() > 1,
            gathered: sorted.map(|layer| particle_bytes(layer) + state).sum(),
        }
    }

    /// Of `pools`, with `more` slots in the pool numbered `grown`, which may be a new one.
    fn usage(&self, pools: &[Pool], grown: usize, more: usize) -> u64 {
        let slots = pools.iter().map(Pool::reserved_slots).sum::<usize>() + more;
        let others = pools.iter().enumerate().filter(|(at, _)| *at != grown);
        let in_use = others.filter(|(_, pool)| pool.reserved_slots() > 0).count() + more.min(1);
        slots as u64 * (self.own + if in_use > 1 || self.is_split { self.gathered } else { 0 })
    }
}

fn particle_bytes((layer, layout): (&Layer, &LayerLayout)) -> u64 {
    u64::from(layer.capacity) * (u64::from(layout.particle_quads) * QUAD_BYTES + 4)
}

fn layer_bytes((layer, layout): (&Layer, &LayerLayout)) -> u64 {
    let capacity = u64::from(layer.capacity);
    let marks = 4 * (capacity.div_ceil(32) + u64::from(layout.parts));
    let sorts = layer.render.sort || layer.render.geometry == Geometry::Ribbon;
    // Two lists of keys and indices, and the histograms.
    let sorting = if sorts { 16 * capacity + capacity.div_ceil(2) } else { 0 };
    let events = layout
        .inbox
        .as_ref()
        .map_or(0, |inbox| inbox.quads() * QUAD_BYTES * u64::from(layout.parts));
    particle_bytes((layer, layout)) + marks + sorting + events
}

impl Effect {
    /// The bytes of GPU memory that each layer takes in one emitter, unless the effect is added as editable.
    pub fn layer_memory(&self) -> Result<Vec<u64>> {
        Ok(self
            .layers
            .iter()
            .zip(&EffectLayout::new(self, false)?.layers)
            .map(layer_bytes)
            .collect())
    }
}

impl Budget {
    pub fn new(device: &wgpu::Device) -> Self {
        let limit = match device.adapter_info().device_type {
            wgpu::DeviceType::Cpu => DEFAULT_BYTES,
            _ => DEFAULT_BYTES.max(LARGEST_BUFFERS * gpu::storage_limit(device)),
        };
        Self { limit, used: Usage::default() }
    }

    /// Fails unless one more emitter fits in the pool numbered `pool`, which may be a new one.
    /// `held` is what its effect has reserved.
    pub fn admit(
        &self,
        cost: &EmitterCost,
        held: Usage,
        pools: &[Pool],
        pool: usize,
    ) -> Result<()> {
        within_limit("`Particles`", self.used.emitters + 1, MAX_EMITTERS, "emitters", "")?;
        if pools.get(pool).is_some_and(|pool| pool.emitters() < pool.reserved_slots()) {
            return Ok(());
        }
        let needed = self.used.bytes - held.bytes + cost.usage(pools, pool, 1);
        self.check(needed)
    }

    /// Fails unless the emitters in `pools`, for which `held` is reserved, fit at a new `cost`.
    pub fn admit_change(&self, cost: &EmitterCost, held: Usage, pools: &[Pool]) -> Result<()> {
        let needed = cost.usage(pools, usize::MAX, 0);
        if needed <= held.bytes {
            Ok(())
        } else {
            self.check(self.used.bytes - held.bytes + needed)
        }
    }

    fn check(&self, needed: u64) -> Result<()> {
        let remedy = "Lower the layers' `capacity`, or call `Particles::set_memory_limit`";
        within_limit("the emitters' GPU memory", needed, self.limit, "bytes", remedy)
    }

    /// The slots by which a pool may grow ahead of need. It leaves half the room to others.
    pub fn spare_slots(&self, cost: &EmitterCost) -> usize {
        let slots = self.limit.saturating_sub(self.used.bytes) / 2 / (cost.own + cost.gathered);
        // The host may set any limit, and WebAssembly's `usize` has 32 bits.
        slots.try_into().unwrap_or(usize::MAX)
    }

    /// Brings `held`, and the total, up to date with an effect's `pools`.
    pub fn recount(&mut self, cost: &EmitterCost, held: &mut Usage, pools: &[Pool]) {
        let emitters = pools.iter().map(Pool::emitters).sum::<usize>() as u64;
        let now = Usage { emitters, bytes: cost.usage(pools, usize::MAX, 0) };
        self.used.emitters = self.used.emitters - held.emitters + now.emitters;
        self.used.bytes = self.used.bytes - held.bytes + now.bytes;
        *held = now;
    }
}
