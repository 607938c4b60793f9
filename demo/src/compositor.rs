//! Renderer, decals and particles: the three GPU libraries, in the order of a frame.

use anyhow::Result;
use decals::Decals;
use glam::{DAffine3, Mat4};
use particles::{Effect, EmitterHandle, Particles};
use render_deferred::{Renderer, Scene};

/// One of each, made to fit the others.
pub struct Compositor {
    /// The main view.
    pub renderer: Renderer,
    /// Lit ones go on its G-buffer.
    pub decals: Decals,
    /// They go on its resolved picture.
    pub particles: Particles,
}

impl Compositor {
    /// With no decals or emitters yet.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, renderer: Renderer) -> Result<Self> {
        let decals = Decals::new(device, queue, crate::decal_host(), Default::default())?;
        Ok(Self { renderer, decals, particles: Particles::new(device, crate::particle_target())? })
    }

    /// An emitter of an effect file that names no assets.
    pub fn add_emitter(&mut self, json: &str) -> Result<EmitterHandle> {
        let effect = self.particles.add_effect(&Effect::from_json(json)?, &Default::default())?;
        Ok(self.particles.add_emitter(effect, Mat4::IDENTITY)?)
    }

    /// Lets `dt` seconds pass, whether or not they are drawn.
    pub fn simulate(&mut self, encoder: &mut wgpu::CommandEncoder, dt: f32) -> Result<()> {
        self.decals.advance(dt)?;
        Ok(self.particles.simulate(encoder, dt)?)
    }

    /// Records a whole frame.
    pub fn draw(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        scene: &Scene,
        output: &wgpu::Texture,
    ) -> Result<()> {
        self.renderer.geometry(encoder, scene)?;
        crate::light_with_decals(encoder, &mut self.renderer, &mut self.decals)?;
        self.renderer.resolve(encoder)?;
        let view = crate::particle_view(&self.renderer);
        crate::draw_particles(encoder, &self.renderer, &mut self.particles, &view)?;
        Ok(self.renderer.present(encoder, output)?)
    }

    /// Carries all three over to another origin.
    pub fn rebase(&mut self, new_from_old: DAffine3) -> Result<()> {
        self.particles.rebase(new_from_old)?;
        self.decals.rebase(new_from_old)?;
        Ok(self.renderer.rebase(new_from_old)?)
    }
}
