//! Physics and particles: the fox's paws throw up water.

use anyhow::Result;
use glam::Mat4;
use particles::{Assets, Effect, EmitterHandle, Particles};
use physics_bridge::CharacterState;

/// Below this speed, in m/s, the fox is only settling on its feet.
const REST: f32 = 0.2;

/// An emitter with no colliders that follows the fox's feet.
pub struct FootSplash {
    emitter: EmitterHandle,
}

impl FootSplash {
    /// Adds the effect, switched off.
    pub fn new(particles: &mut Particles) -> Result<Self> {
        let effect = Effect::from_json(include_str!("../../assets/foot-splash.json"))?;
        let effect = particles.add_effect(&effect, &Assets::default())?;
        let emitter = particles.add_emitter(effect, Mat4::IDENTITY)?;
        particles.emitter_mut(emitter)?.set_rate_scale(0.0)?;
        Ok(Self { emitter })
    }

    /// The effect's rate is for each metre a second of the fox's speed.
    pub fn follow(&self, particles: &mut Particles, fox: &CharacterState) -> Result<()> {
        let mut emitter = particles.emitter_mut(self.emitter)?;
        emitter.set_transform(Mat4::from_translation(fox.feet))?;
        emitter.set_rate_scale(if fox.grounded && fox.speed > REST { fox.speed } else { 0.0 })?;
        Ok(())
    }

    /// The droplets thrown so far, as of a few frames ago.
    pub fn thrown(&self, particles: &mut Particles) -> Result<u64> {
        Ok(particles.counters(self.emitter, "droplets")?.born)
    }
}
