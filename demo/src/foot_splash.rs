//! Physics and particles: a character's feet throw up water or dust.

use anyhow::Result;
use glam::Mat4;
use particles::{EffectHandle, EmitterHandle, Particles};
use physics_bridge::CharacterState;

/// Below this speed, in m/s, a character is only settling on its feet.
const REST: f32 = 0.2;

/// An emitter with no colliders that follows a character's feet.
pub struct FootSplash {
    emitter: EmitterHandle,
}

impl FootSplash {
    /// Adds an emitter of the effect, switched off.
    pub fn new(particles: &mut Particles, effect: EffectHandle) -> Result<Self> {
        let emitter = particles.add_emitter(effect, Mat4::IDENTITY)?;
        particles.emitter_mut(emitter)?.set_rate_scale(0.0)?;
        Ok(Self { emitter })
    }

    /// The effect's rate is for each metre a second of the character's speed.
    pub fn follow(&self, particles: &mut Particles, walker: &CharacterState) -> Result<()> {
        let mut emitter = particles.emitter_mut(self.emitter)?;
        emitter.set_transform(Mat4::from_translation(walker.feet))?;
        emitter.set_rate_scale(if walker.grounded && walker.speed > REST {
            walker.speed
        } else {
            0.0
        })?;
        Ok(())
    }

    /// For its counters.
    pub fn emitter(&self) -> EmitterHandle {
        self.emitter
    }
}
