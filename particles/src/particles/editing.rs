//! The facade's calls that change an effect while it plays, and that tools use to look into one.

use std::fmt;

use super::{EffectHandle, Particles, Playing};
use crate::assets::Assets;
use crate::budget::EmitterCost;
use crate::draw::{DrawCompiler, EffectDrawing};
use crate::effect::Effect;
use crate::error::{Error, Result, require, within_limit};
use crate::serial::next_serial;
use crate::simulate::{Ancestry, Compiled, Migration, Plan, Pool, StepCompiler};

/// A change of an effect that needs new shaders or buffers. The effect plays on as it was until
/// [`Particles::finish_update`].
#[must_use = "the effect changes only when this has been compiled and given to `finish_update`"]
pub struct Rebuild(Box<Job>);

struct Job {
    effect: EffectHandle,
    revision: u64,
    device: wgpu::Device,
    plan: Plan,
    assets: Assets,
    step: StepCompiler,
    draws: Vec<DrawCompiler>,

    ancestry: Ancestry,
}

/// A [`Rebuild`] that has been compiled.
#[must_use = "the effect changes only when this is given to `finish_update`"]
pub struct Rebuilt {
    effect: EffectHandle,
    revision: u64,
    compiled: Box<Compiled>,
    drawing: EffectDrawing,
    migration: Migration,
}

impl Rebuild {
    /// Compiles the shaders that have changed. That can take a second, so do it on a thread of your
    /// own where there are threads. It fails if the assets cannot serve the effect.
    pub fn compile(self) -> Result<Rebuilt> {
        let Job { effect, revision, device, plan, assets, step, draws, ancestry } = *self.0;
        let drawing = EffectDrawing::new(&draws[0], &plan, &assets)?;
        let compiled = Box::new(step.compile(plan, &assets)?);
        draws.iter().for_each(|draw| drawing.compile_all(draw, &compiled));
        Ok(Rebuilt {
            effect,
            revision,
            migration: ancestry.compile(&device, &compiled),
            compiled,
            drawing,
        })
    }
}

impl Particles {
    /// As [`Self::add_effect`], for an effect whose numbers [`Self::update_effect`] can change at once.
    /// Its shaders read them from a buffer, so it is slower, and its particles may be larger.
    pub fn add_editable_effect(
        &mut self,
        effect: &Effect,
        assets: &Assets,
    ) -> Result<EffectHandle> {
        self.add(effect, assets, true)
    }

    /// Changes an effect while it plays. Its emitters stay, with their time and all that the host has set.
    ///
    /// It gives `None` if the change is done, and shows in the next step or view. So it is for names,
    /// spawning and the first values of properties, and in an editable effect for every other number but a
    /// `capacity`, a trail's `segments` and a lifetime that crosses 256 s. `assets` must then be those of
    /// the last time, or an unchanged clone.
    ///
    /// Any other change gives a [`Rebuild`], which a later call for the same effect makes stale.
    pub fn update_effect(
        &mut self,
        handle: EffectHandle,
        effect: &Effect,
        assets: &Assets,
    ) -> Result<Option<Rebuild>> {
        let Playing { compiled, pools, revision, .. } =
            self.effects.get_mut(&handle).ok_or(Error::StaleEffect(handle))?;
        let (device, draw) = (&self.simulator.device, &self.painters.first().compiler);
        let plan = Plan::new(device, draw.target, effect, assets, compiled.layout.is_editable)?;
        *revision = next_serial();
        if plan.fits_what_serves(compiled)
            && plan.ancestors(&compiled.effect).into_iter().eq((0..effect.layers.len()).map(Some))
        {
            let old = compiled.replace_plan(plan);
            pools.iter_mut().for_each(|pool| pool.adopt(&old, compiled));
            return Ok(None);
        }
        Ok(Some(Rebuild(Box::new(Job {
            effect: handle,
            revision: *revision,
            device: device.clone(),
            assets: assets.clone(),
            step: self.simulator.compiler.clone(),
            draws: self.painters.compilers(),

            ancestry: Ancestry::new(compiled, &plan),
            plan,
        }))))
    }

    /// Records the change to a rebuilt effect.
    ///
    /// A layer keeps the particles of the earlier one with its name, or of the one that it renames, as far
    /// as its capacity goes. One that has become a ribbon starts empty. Counts of contacts start again.
    pub fn finish_update(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        rebuilt: Rebuilt,
    ) -> Result<()> {
        let Rebuilt { effect, revision, compiled, mut drawing, migration } = rebuilt;
        self.settle(encoder);
        self.prepared.note_snapshot();
        let playing = self.effects.get_mut(&effect).ok_or(Error::StaleEffect(effect))?;
        if playing.revision != revision {
            let problem = "the effect has been updated again since this rebuild began; drop it";
            return Err(Error::OutOfOrder { call: "finish_update", problem });
        }
        let slots = playing.pools.iter().map(Pool::needed_slots).max().unwrap_or(0);
        let remedy = "Remove its emitters first, or keep the layers smaller";
        within_limit(
            "a buffer of the changed effect",
            slots as u64,
            compiled.max_slots as u64,
            "emitters",
            remedy,
        )?;
        drawing.check_pools(&self.simulator.device, &compiled, playing.pools.len().max(1))?;
        let cost = EmitterCost::new(&compiled);
        self.budget.admit_change(&cost, playing.reserved, &playing.pools)?;

        for pool in &mut playing.pools {
            pool.adopt(&playing.compiled, &compiled);
            pool.migrate(&self.simulator, &compiled, &migration, encoder, self.steps + 1);
        }
        drawing.adopt(&playing.drawing, &compiled.ancestors(&playing.compiled.effect));
        (playing.compiled, playing.drawing, playing.cost, playing.timestamps) =
            (*compiled, drawing, cost, None);
        self.budget.recount(&playing.cost, &mut playing.reserved, &playing.pools);
        Ok(())
    }

    /// Hides a layer in all of an effect's emitters, or shows it again. It is simulated either way.
    pub fn set_layer_shown(
        &mut self,
        effect: EffectHandle,
        layer: &str,
        is_shown: bool,
    ) -> Result<()> {
        let playing = self.effects.get_mut(&effect).ok_or(Error::StaleEffect(effect))?;
        playing.drawing.set_shown(playing.compiled.effect.find_layer(layer)?, is_shown);
        Ok(())
    }

    /// Has the next step write timestamps `2n` and `2n + 1` around the births, modifiers and deaths of
    /// the effect's layer `n`.
    pub fn time_layers(&mut self, effect: EffectHandle, timestamps: &wgpu::QuerySet) -> Result<()> {
        let playing = self.effects.get_mut(&effect).ok_or(Error::StaleEffect(effect))?;
        let needed = 2 * playing.compiled.effect.layers.len() as u32;
        let fits =
            matches!(timestamps.ty(), wgpu::QueryType::Timestamp) && timestamps.count() >= needed;
        require(fits, "timestamps", format_args!("must hold at least {needed} timestamps"))?;
        playing.timestamps = Some(timestamps.clone());
        Ok(())
    }
}

impl fmt::Debug for Rebuild {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Rebuild").field("effect", &self.0.effect).finish_non_exhaustive()
    }
}

impl fmt::Debug for Rebuilt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Rebuilt").field("effect", &self.effect).finish_non_exhaustive()
    }
}
