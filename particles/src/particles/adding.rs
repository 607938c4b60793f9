//! The facade's calls that add an effect, at once or by way of another thread.

use std::fmt;

use super::{EffectHandle, Particles, Playing};
use crate::assets::Assets;
use crate::budget::{EmitterCost, Usage};
use crate::draw::{DrawCompiler, EffectDrawing};
use crate::effect::Effect;
use crate::error::{Result, require};
use crate::serial::next_serial;
use crate::simulate::{Compiled, Plan, StepCompiler};

/// An effect that has been validated, and whose shaders are yet to be compiled.
#[must_use = "the effect is added only when this has been compiled and given to `add_compiled_effect`"]
pub struct NewEffect {
    owner: u64,
    handle: EffectHandle,
    plan: Box<Plan>,
    assets: Assets,
    step: StepCompiler,
    draws: Vec<DrawCompiler>,
}

/// A [`NewEffect`] that has been compiled.
#[must_use = "the effect is added only when this is given to `add_compiled_effect`"]
pub struct CompiledEffect {
    owner: u64,
    handle: EffectHandle,
    compiled: Box<Compiled>,
    drawing: EffectDrawing,
}

impl NewEffect {
    /// Compiles its simulation, and its drawing for every target that was known when it was made. That can take
    /// a second, so do it on a thread of your own. It fails if the assets cannot serve the effect.
    pub fn compile(self) -> Result<CompiledEffect> {
        let draws = self.draws.clone();
        let effect = self.compile_steps()?;
        draws.iter().for_each(|draw| effect.drawing.compile_all(draw, &effect.compiled));
        Ok(effect)
    }

    fn compile_steps(self) -> Result<CompiledEffect> {
        let Self { owner, handle, plan, assets, step, draws } = self;
        let drawing = EffectDrawing::new(&draws[0], &plan, &assets)?;
        Ok(CompiledEffect {
            owner,
            handle,
            compiled: Box::new(step.compile(*plan, &assets)?),
            drawing,
        })
    }
}

impl Particles {
    /// Validates an effect and compiles its simulation. The next [`Self::prepare_view`] compiles
    /// its drawing. Effects are drawn in the order in which they were added.
    pub fn add_effect(&mut self, effect: &Effect, assets: &Assets) -> Result<EffectHandle> {
        self.add(effect, assets, false)
    }

    /// Begins to add an effect without holding up a frame. It takes its place in the order of drawing now.
    pub fn new_effect(&self, effect: &Effect, assets: &Assets) -> Result<NewEffect> {
        self.plan(effect, assets, false)
    }

    /// Ends what [`Self::new_effect`] began.
    pub fn add_compiled_effect(&mut self, effect: CompiledEffect) -> Result<EffectHandle> {
        let CompiledEffect { owner, handle, compiled, drawing } = effect;
        require(owner == self.serial, "effect", "was begun by another `Particles`")?;
        let playing = Playing {
            cost: EmitterCost::new(&compiled),
            compiled: *compiled,
            drawing,
            pools: Vec::new(),
            reserved: Usage::default(),
            revision: 0,
            timestamps: None,
        };
        self.effects.insert(handle, playing);
        Ok(handle)
    }

    pub(super) fn add(
        &mut self,
        effect: &Effect,
        assets: &Assets,
        is_editable: bool,
    ) -> Result<EffectHandle> {
        self.add_compiled_effect(self.plan(effect, assets, is_editable)?.compile_steps()?)
    }

    fn plan(&self, effect: &Effect, assets: &Assets, is_editable: bool) -> Result<NewEffect> {
        let target = self.painters.first().compiler.target;
        Ok(NewEffect {
            owner: self.serial,
            plan: Box::new(Plan::new(&self.simulator.device, target, effect, assets, is_editable)?),
            handle: EffectHandle(next_serial()),
            assets: assets.clone(),
            step: self.simulator.compiler.clone(),
            draws: self.painters.compilers(),
        })
    }
}

impl fmt::Debug for NewEffect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("NewEffect").field("effect", &self.handle).finish_non_exhaustive()
    }
}

impl fmt::Debug for CompiledEffect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("CompiledEffect").field("effect", &self.handle).finish_non_exhaustive()
    }
}
