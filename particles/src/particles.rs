//! The facade: effects, their emitters, and the three calls of a frame.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering};

use glam::{DAffine3, DMat3, DVec3, Mat4};

use crate::assets::Assets;
use crate::draw::{Frame, LayerLook, Painter, PoolDrawing, Target, View};
use crate::effect::Effect;
use crate::error::{Error, Result, require};
use crate::gpu;
use crate::heightmap::Heightmap;
use crate::json::{Bounds, Field, LARGEST, Place};
use crate::simulate::{Compiled, Counters, Emitter, EmitterMut, Pool, Simulator, Snapshot};

/// Seconds.
const LONGEST_STEP: f32 = 3600.0;

/// An effect in a [`Particles`]. It goes stale when the effect is removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct EffectHandle(u64);

/// An instance of an effect. It goes stale when the emitter or its effect is removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct EmitterHandle {
    effect: EffectHandle,
    pool: usize,
    slot: usize,
    serial: u64,
}

/// Unique in the process, so that no handle fits the wrong [`Particles`].
fn next_serial() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

/// Simulates and draws effects on the host's device. It never submits or waits.
///
/// Every encoder that it records into must be submitted, in the order of recording.
pub struct Particles {
    simulator: Simulator,
    painter: Painter,
    effects: BTreeMap<EffectHandle, Playing>,
    /// The view that `draw` shows.
    frame: Option<Frame>,
    steps: u64,
    next_seed: u32,
}

struct Playing {
    compiled: Compiled,
    looks: Vec<LayerLook>,
    /// There is a second pool only when the first has reached the device's largest buffer.
    pools: Vec<(Pool, Option<PoolDrawing>)>,
}

impl Particles {
    /// Needs no more than WebGPU's default limits and features.
    pub fn new(device: &wgpu::Device, target: Target) -> Result<Self> {
        let limits = device.limits();
        let capable = limits.max_storage_buffers_per_shader_stage >= 8
            && limits.max_compute_invocations_per_workgroup >= gpu::WORKGROUP
            && limits.max_compute_workgroup_size_x >= gpu::WORKGROUP;
        let problem =
            "needs WebGPU's default limits: 8 storage buffers a stage, 256 threads a workgroup";
        require(capable, "device", problem)?;
        Ok(Self {
            painter: Painter::new(device, target)?,
            simulator: Simulator::new(device),
            effects: BTreeMap::new(),
            frame: None,
            steps: 0,
            next_seed: 0,
        })
    }

    /// Validates an effect and compiles its simulation. The next [`Self::prepare_view`] compiles
    /// its drawing. Effects are drawn in the order in which they were added.
    pub fn add_effect(&mut self, effect: &Effect, assets: &Assets) -> Result<EffectHandle> {
        let compiled = Compiled::new(&self.simulator, effect, assets)?;
        let looks = LayerLook::all(&self.simulator.device, effect, assets)?;
        let handle = EffectHandle(next_serial());
        self.effects.insert(handle, Playing { compiled, looks, pools: Vec::new() });
        Ok(handle)
    }

    /// Removes an effect with all its emitters, and frees their memory.
    pub fn remove_effect(&mut self, effect: EffectHandle) -> Result<()> {
        self.effects.remove(&effect).map(drop).ok_or(Error::StaleEffect(effect))
    }

    /// Starts an instance of an effect. All its instances share their dispatches and draws.
    pub fn add_emitter(&mut self, effect: EffectHandle, transform: Mat4) -> Result<EmitterHandle> {
        let Playing { compiled, pools, .. } =
            self.effects.get_mut(&effect).ok_or(Error::StaleEffect(effect))?;
        let serial = next_serial();
        let emitter = Emitter::new(compiled, transform, serial, self.next_seed)?;
        self.next_seed = self.next_seed.wrapping_add(1);
        let pool =
            pools.iter().position(|(pool, _)| pool.has_room(compiled)).unwrap_or_else(|| {
                pools.push(Default::default());
                pools.len() - 1
            });
        Ok(EmitterHandle { effect, pool, slot: pools[pool].0.insert(emitter), serial })
    }

    /// Removes an emitter and its particles. Its memory goes to the effect's next emitter, and is
    /// freed with the effect's last.
    pub fn remove_emitter(&mut self, emitter: EmitterHandle) -> Result<()> {
        let (pool, drawing) = &mut find_mut(&mut self.effects, emitter)?.pools[emitter.pool];
        pool.remove(emitter.slot);
        drawing.take_if(|_| pool.memory.is_none());
        Ok(())
    }

    /// Controls an emitter.
    pub fn emitter_mut(&mut self, handle: EmitterHandle) -> Result<EmitterMut<'_>> {
        let Playing { compiled, pools, .. } = find_mut(&mut self.effects, handle)?;
        let emitter =
            pools[handle.pool].0.emitter_mut(handle.slot).ok_or(Error::StaleEmitter(handle))?;
        Ok(EmitterMut { emitter, compiled })
    }

    /// Copies the ground that every `heightmap_collision` meets from the next step on.
    pub fn set_heightmap(&mut self, heightmap: &Heightmap) -> Result<()> {
        self.simulator.ground.set(&self.simulator.device, heightmap)
    }

    /// Takes the ground away.
    pub fn clear_heightmap(&mut self) {
        self.simulator.ground.clear();
    }

    /// Moves and turns the live particles, the emitters and their dynamic spheres when the host's
    /// origin shifts. The heightmap, properties and an effect's own world positions stay as they are.
    pub fn rebase(&mut self, new_from_old: DAffine3) -> Result<()> {
        let axes = new_from_old.matrix3;
        let rigid = new_from_old.translation.abs().cmple(DVec3::splat(LARGEST)).all()
            && (axes.transpose() * axes).abs_diff_eq(DMat3::IDENTITY, 1e-3)
            && axes.determinant() > 0.0;
        let problem = "must be a finite rotation and translation, with no scale or mirror";
        require(rigid, "new_from_old", problem)?;
        let transform = new_from_old.as_affine3a();
        for Playing { compiled, pools, .. } in self.effects.values_mut() {
            pools.iter_mut().for_each(|(pool, _)| pool.rebase(compiled, transform));
        }
        Ok(())
    }

    /// Records one step of `dt` seconds for every emitter. Call it any number of times a submit,
    /// whether or not the result is drawn.
    pub fn simulate(&mut self, encoder: &mut wgpu::CommandEncoder, dt: f32) -> Result<()> {
        dt.check(Bounds::of(0.0..=LONGEST_STEP), Place::argument("dt"))?;
        self.settle(encoder);
        self.frame = None;
        self.steps += 1;
        self.simulator.ground.upload(&self.simulator.transfers, encoder);
        for Playing { compiled, pools, .. } in self.effects.values_mut() {
            for (pool, _) in pools {
                pool.simulate(&self.simulator, compiled, encoder, dt, self.steps);
            }
        }
        Ok(())
    }

    /// Records the culling, sorting and compute rasterising for one view, after the host's opaque
    /// depth is complete. For several views, prepare and draw each in turn.
    ///
    /// `depth` is a depth-only view of the target's depth. If the target has depth and this is
    /// `None`, every sprite takes the hardware path and none has soft edges.
    pub fn prepare_view(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        view: &View,
        depth: Option<&wgpu::TextureView>,
    ) -> Result<()> {
        self.painter.check(view, depth)?;
        self.settle(encoder);
        let may_splat = self.effects.values().any(|effect| {
            effect.looks.iter().any(LayerLook::may_splat)
                && effect.pools.iter().any(|(pool, _)| pool.memory.is_some() && !pool.is_idle())
        });
        let frame = self.painter.begin(&self.simulator.transfers, encoder, view, depth, may_splat);
        let mut pass = gpu::compute_pass(encoder, "particle view");
        for Playing { compiled, looks, pools } in self.effects.values_mut() {
            // Also without emitters, so that the first one does not stall its frame.
            for look in looks.iter() {
                look.pipelines(&self.painter, compiled);
            }
            for (pool, drawing) in pools {
                if let Some(memory) = &pool.memory {
                    let new = || PoolDrawing::new(&self.painter, compiled, looks, memory);
                    let drawing = drawing.get_or_insert_with(new);
                    drawing.prepared = !pool.is_idle();
                    if drawing.prepared {
                        drawing.prepare(&mut pass, &self.painter, &frame);
                    }
                }
            }
        }
        self.frame = Some(frame);
        Ok(())
    }

    /// Blends the prepared view into the host's pass, whose attachments are the [`Target`]'s. A
    /// depth that was given to [`Self::prepare_view`] must be attached read-only.
    ///
    /// It draws nothing unless a view has been prepared since the last step. It changes the pass's
    /// pipeline, its index buffer and its bind groups 0 and 1.
    pub fn draw(&self, pass: &mut wgpu::RenderPass<'_>) {
        let Some(frame) = &self.frame else {
            return tracing::warn!("no particles are drawn: call `prepare_view` after `simulate`");
        };
        self.painter.start_drawing(pass, frame);
        for Playing { looks, pools, .. } in self.effects.values() {
            for layer in 0..looks.len() {
                pools
                    .iter()
                    .flat_map(|(_, drawing)| drawing)
                    .filter(|it| it.prepared)
                    .for_each(|it| it.draw(pass, layer));
            }
        }
    }

    /// The newest counters of a layer that have arrived. They arrive when the host polls its
    /// device or submits, after the GPU has finished their step.
    pub fn counters(&self, emitter: EmitterHandle, layer: &str) -> Result<Counters> {
        let Playing { compiled, pools, .. } = find(&self.effects, emitter)?;
        let layer = compiled.effect.find_layer(layer)?;
        Ok(pools[emitter.pool].0.counters(compiled, emitter.slot, layer))
    }

    /// Records a copy of a layer's particles for the CPU. It is meant for tests and tools: it takes
    /// 128 bytes for each particle of the capacity while it travels.
    pub fn snapshot(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        emitter: EmitterHandle,
        layer: &str,
    ) -> Result<Snapshot> {
        let layer = find(&self.effects, emitter)?.compiled.effect.find_layer(layer)?;
        self.settle(encoder);
        let Playing { compiled, pools, .. } = find(&self.effects, emitter)?;
        let memory = pools[emitter.pool].0.memory.as_ref().ok_or(Error::StaleEmitter(emitter))?;
        Ok(Snapshot::request(&self.simulator, compiled, memory, encoder, emitter.slot, layer))
    }

    /// The bytes of every GPU buffer that the emitters of all effects hold. Assets, the heightmap
    /// and the compute rasteriser's 16 bytes a pixel are apart from it.
    pub fn emitter_memory(&self) -> u64 {
        let pools = self.effects.values().flat_map(|effect| &effect.pools);
        let buffers = pools.flat_map(|(pool, drawing)| {
            let simulation = pool.memory.iter().flat_map(|memory| memory.buffers());
            simulation.chain(drawing.iter().flat_map(PoolDrawing::buffers))
        });
        buffers.map(wgpu::Buffer::size).sum()
    }

    fn settle(&mut self, encoder: &mut wgpu::CommandEncoder) {
        for Playing { compiled, pools, .. } in self.effects.values_mut() {
            for (pool, drawing) in pools {
                pool.settle(&self.simulator, compiled, encoder, self.steps + 1);
                drawing.take_if(|it| {
                    pool.memory.as_ref().is_none_or(|memory| memory.slots != it.slots)
                });
            }
        }
    }
}

impl fmt::Debug for Particles {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Particles");
        fields.field("effects", &self.effects.len()).field("steps", &self.steps);
        fields.finish_non_exhaustive()
    }
}

impl Playing {
    fn holds(&self, handle: EmitterHandle) -> bool {
        let emitter = self.pools.get(handle.pool).and_then(|(pool, _)| pool.emitter(handle.slot));
        emitter.is_some_and(|emitter| emitter.serial == handle.serial)
    }
}

fn find(effects: &BTreeMap<EffectHandle, Playing>, handle: EmitterHandle) -> Result<&Playing> {
    effects
        .get(&handle.effect)
        .filter(|effect| effect.holds(handle))
        .ok_or(Error::StaleEmitter(handle))
}

fn find_mut(
    effects: &mut BTreeMap<EffectHandle, Playing>,
    handle: EmitterHandle,
) -> Result<&mut Playing> {
    effects
        .get_mut(&handle.effect)
        .filter(|effect| effect.holds(handle))
        .ok_or(Error::StaleEmitter(handle))
}
