//! The facade: effects, their emitters, and the three calls of a frame.

mod adding;
mod editing;
mod readback;
mod scene;
mod views;

use std::collections::BTreeMap;
use std::fmt;

use glam::{DAffine3, DMat3, DVec3, Mat4};

pub use self::adding::{CompiledEffect, NewEffect};
pub use self::editing::{Rebuild, Rebuilt};
use self::scene::DepthChoice;
use crate::assets::Mesh;
use crate::budget::{Budget, EmitterCost, Usage};
use crate::check::{Bounds, Check, LARGEST, Place};
use crate::draw::{EffectDrawing, Painters, Prepared, Target};

use crate::error::{Error, Result, require, within_limit};
use crate::gpu;
use crate::serial::next_serial;
use crate::simulate::{Compiled, Emitter, EmitterMut, Pool, Recording, Simulator, timed_pass};

/// Seconds.
const LONGEST_STEP: f32 = 3600.0;
/// Bytes of staging memory for the pre-warming that one step runs.
const MAX_PREWARM_UPLOAD: u64 = 1 << 30;

/// An effect in a [`Particles`]. It goes stale when the effect is removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct EffectHandle(u64);

/// An instance of an effect. It goes stale when the emitter or its effect is removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct EmitterHandle {
    effect: EffectHandle,
    pool: usize,
    serial: u64,
    plays_once: bool,
}

/// Simulates and draws effects on the host's device. It never submits or waits.
///
/// Every encoder that it records into must be submitted, in the order of recording.
pub struct Particles {
    serial: u64,
    simulator: Simulator,
    painters: Painters,
    effects: BTreeMap<EffectHandle, Playing>,
    prepared: Prepared,
    budget: Budget,
    depth_choice: DepthChoice,
    steps: u64,
    next_seed: u32,
}

struct Playing {
    compiled: Compiled,
    drawing: EffectDrawing,
    /// There is a second pool only when the first has reached the device's largest buffer.
    pools: Vec<Pool>,
    cost: EmitterCost,
    reserved: Usage,
    /// Of the latest change that was asked for.
    revision: u64,
    /// For the next step to write.
    timestamps: Option<wgpu::QuerySet>,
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
            serial: next_serial(),
            painters: Painters::new(device, target)?,
            simulator: Simulator::new(device),
            effects: BTreeMap::new(),
            prepared: Prepared::default(),
            budget: Budget::new(device),
            depth_choice: DepthChoice::NextView,
            steps: 0,
            next_seed: 0,
        })
    }

    /// Removes an effect with all its emitters, and frees their memory.
    pub fn remove_effect(&mut self, effect: EffectHandle) -> Result<()> {
        let mut gone = self.effects.remove(&effect).ok_or(Error::StaleEffect(effect))?;
        self.budget.recount(&gone.cost, &mut gone.reserved, &[]);
        Ok(())
    }

    /// Starts an instance of an effect. All its instances share their dispatches and draws.
    ///
    /// It fails with [`Error::OverLimit`] past 1,048,576 emitters, or past the
    /// [memory limit](Self::set_memory_limit).
    pub fn add_emitter(&mut self, effect: EffectHandle, transform: Mat4) -> Result<EmitterHandle> {
        self.start(effect, transform, false)
    }

    /// As [`Self::add_emitter`], for one that is removed when it has [finished](Self::is_finished).
    /// An effect that loops plays one lap. One with a spawn rate must have a `duration`.
    pub fn play_once(&mut self, effect: EffectHandle, transform: Mat4) -> Result<EmitterHandle> {
        self.start(effect, transform, true)
    }

    /// Whether an emitter's spawning has ended or been [stopped](EmitterMut::stop), and its last
    /// particle and trail have gone. It learns that as the [counters](Self::counters) arrive. One from
    /// [`Self::play_once`] that has been removed has finished.
    pub fn is_finished(&self, emitter: EmitterHandle) -> Result<bool> {
        match find(&self.effects, emitter) {
            Ok((Playing { compiled, pools, .. }, slot)) => {
                pools[emitter.pool].note_reading();
                Ok(pools[emitter.pool].is_finished(compiled, slot))
            }
            Err(_) if emitter.plays_once => Ok(true),
            Err(stale) => Err(stale),
        }
    }

    /// Replaces the mesh that an effect's `mesh` shapes know by `name`, for all its emitters and from
    /// the next step on. It must have as many triangles as before.
    pub fn set_shape_mesh(&mut self, effect: EffectHandle, name: &str, mesh: &Mesh) -> Result<()> {
        let playing = self.effects.get_mut(&effect).ok_or(Error::StaleEffect(effect))?;
        playing.compiled.tables.set_mesh(name, mesh)
    }

    fn start(
        &mut self,
        effect: EffectHandle,
        transform: Mat4,
        plays_once: bool,
    ) -> Result<EmitterHandle> {
        let Playing { compiled, drawing, pools, cost, reserved, .. } =
            self.effects.get_mut(&effect).ok_or(Error::StaleEffect(effect))?;
        let problem = "has a spawn rate and no `duration`, so it would never finish";
        require(!plays_once || compiled.lap_end.is_finite(), "effect", problem)?;
        let serial = next_serial();
        let emitter = Emitter::new(compiled, transform, serial, self.next_seed, plays_once)?;
        let roomy = pools.iter().position(|pool| pool.has_room(compiled));
        self.budget.admit(cost, *reserved, pools, roomy.unwrap_or(pools.len()))?;
        let pool = match roomy {
            Some(pool) => pool,
            None => {
                drawing.check_pools(&self.simulator.device, compiled, pools.len() + 1)?;
                pools.push(Pool::default());
                pools.len() - 1
            }
        };
        self.next_seed = self.next_seed.wrapping_add(1);
        pools[pool].insert(emitter);
        self.budget.recount(cost, reserved, pools);
        Ok(EmitterHandle { effect, pool, serial, plays_once })
    }

    /// Sets the most GPU memory that emitters may take, as [`Self::emitter_memory`] counts it, apart
    /// from a kilobyte or so for each layer. Emitters that exist stay.
    ///
    /// It starts at 2 GiB or, on a card whose limits were raised, at four of the largest buffer.
    pub fn set_memory_limit(&mut self, bytes: u64) {
        self.budget.limit = bytes;
    }

    /// Removes an emitter and its particles. Its memory goes to the effect's next emitter. It is freed
    /// with the effect's last, or in a step that finds three quarters of that memory unused.
    pub fn remove_emitter(&mut self, emitter: EmitterHandle) -> Result<()> {
        let (Playing { drawing, pools, cost, reserved, .. }, slot) =
            find_mut(&mut self.effects, emitter)?;
        pools[emitter.pool].remove(slot);
        self.budget.recount(cost, reserved, pools);
        if pools[emitter.pool].memories.is_empty() {
            drawing.release_stale(pools);
        }
        Ok(())
    }

    /// Controls an emitter.
    pub fn emitter_mut(&mut self, handle: EmitterHandle) -> Result<EmitterMut<'_>> {
        let (Playing { compiled, pools, .. }, slot) = find_mut(&mut self.effects, handle)?;
        let emitter = pools[handle.pool].emitter_mut(slot).ok_or(Error::StaleEmitter(handle))?;
        Ok(EmitterMut { emitter, compiled })
    }

    /// Moves and turns the live particles, the emitters and their dynamic colliders when the host's
    /// origin shifts. The heightmap, properties and an effect's own world positions stay as they are.
    pub fn rebase(&mut self, new_from_old: DAffine3) -> Result<()> {
        let axes = new_from_old.matrix3;
        let rigid = new_from_old.translation.abs().cmple(DVec3::splat(LARGEST)).all()
            && (axes.transpose() * axes).abs_diff_eq(DMat3::IDENTITY, 1e-3)
            && axes.determinant() > 0.0;
        let problem = "must be a finite rotation and translation, with no scale or mirror";
        require(rigid, "new_from_old", problem)?;
        let transform = new_from_old.as_affine3a();
        let pools = self.effects.values_mut().flat_map(|effect| &mut effect.pools);
        pools.for_each(|pool| pool.rebase(transform));
        self.simulator.scene.depth.rebase(new_from_old.into());
        self.simulator.watchers.rebase(new_from_old.into());
        self.prepared.note_rebase();
        Ok(())
    }

    /// Records one step of `dt` seconds for every emitter. Call it any number of times a submit,
    /// whether or not the result is drawn.
    pub fn simulate(&mut self, encoder: &mut wgpu::CommandEncoder, dt: f32) -> Result<()> {
        dt.check(Bounds::of(0.0..=LONGEST_STEP), Place::argument("dt"))?;
        let uploads = self.effects.values().flat_map(|Playing { compiled, pools, .. }| {
            pools.iter().map(|pool| pool.prewarm_bytes(compiled))
        });
        let remedy = "Reset the emitters, and pre-warm them for less time, or over several steps";
        within_limit(
            "the upload for pre-warming",
            uploads.sum(),
            MAX_PREWARM_UPLOAD,
            "bytes",
            remedy,
        )?;
        self.remove_finished();
        self.settle(encoder);
        self.shrink(encoder);
        self.prepared.note_step();
        self.steps += 1;
        self.painters.note_step(self.steps);
        self.update_scene(encoder);
        let mut recording = Recording::new(&self.simulator, encoder);
        for Playing { compiled, pools, timestamps, .. } in self.effects.values_mut() {
            compiled.tables.upload(&self.simulator.transfers, recording.encoder);
            let timestamps = timestamps.take();
            // So that they are written even if there is nothing to do.
            if let Some(queries) = &timestamps {
                (0..compiled.shaders.len())
                    .for_each(|layer| drop(timed_pass(recording.encoder, queries, layer)));
            }
            for pool in pools {
                pool.simulate(&mut recording, compiled, dt, self.steps, timestamps.as_ref());
            }
        }
        recording.flush();
        self.ask_for_counters(encoder);
        Ok(())
    }

    /// The bytes of every GPU buffer that the emitters of all effects hold. Assets, the heightmap
    /// and what a view takes for each pixel are apart from it.
    pub fn emitter_memory(&self) -> u64 {
        let buffers = self.effects.values().flat_map(|Playing { drawing, pools, .. }| {
            let memories = pools.iter().flat_map(|pool| &pool.memories);
            memories.flat_map(|memory| memory.buffers()).chain(drawing.buffers())
        });
        buffers.map(wgpu::Buffer::size).sum()
    }

    fn remove_finished(&mut self) {
        for Playing { compiled, pools, cost, reserved, .. } in self.effects.values_mut() {
            if pools.iter_mut().fold(false, |any, pool| pool.remove_finished(compiled) | any) {
                self.budget.recount(cost, reserved, pools);
            }
        }
    }

    fn shrink(&mut self, encoder: &mut wgpu::CommandEncoder) {
        for Playing { compiled, drawing, pools, cost, reserved, .. } in self.effects.values_mut() {
            let shrink = |any, pool: &mut Pool| {
                pool.shrink(&self.simulator, compiled, encoder, self.steps + 1) | any
            };
            if pools.iter_mut().fold(false, shrink) {
                self.budget.recount(cost, reserved, pools);
                drawing.release_stale(pools);
            }
        }
    }

    fn settle(&mut self, encoder: &mut wgpu::CommandEncoder) {
        for Playing { compiled, drawing, pools, cost, reserved, .. } in self.effects.values_mut() {
            for pool in 0..pools.len() {
                let (slots, spare) = (pools[pool].reserved_slots(), self.budget.spare_slots(cost));
                pools[pool].settle(&self.simulator, compiled, encoder, self.steps + 1, spare);
                if pools[pool].reserved_slots() != slots {
                    self.budget.recount(cost, reserved, pools);
                }
            }
            drawing.release_stale(pools);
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
    fn slot_of(&self, handle: EmitterHandle) -> Option<usize> {
        self.pools.get(handle.pool)?.slot_of(handle.serial)
    }
}

/// An emitter's effect, and its slot in its pool.
fn find(
    effects: &BTreeMap<EffectHandle, Playing>,
    handle: EmitterHandle,
) -> Result<(&Playing, usize)> {
    let found =
        effects.get(&handle.effect).and_then(|it| it.slot_of(handle).map(|slot| (it, slot)));
    found.ok_or(Error::StaleEmitter(handle))
}

fn find_mut(
    effects: &mut BTreeMap<EffectHandle, Playing>,
    handle: EmitterHandle,
) -> Result<(&mut Playing, usize)> {
    let found =
        effects.get_mut(&handle.effect).and_then(|it| it.slot_of(handle).map(|slot| (it, slot)));
    found.ok_or(Error::StaleEmitter(handle))
}
