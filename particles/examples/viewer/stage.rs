//! One emitter of an effect, over flat ground.

use std::path::PathBuf;

use effect_stage::{Backdrop, Camera, Floor, Renderer, has_grid, in_file, load_mesh, size_of};
use particles::glam::{Mat4, UVec2, Vec3};
use particles::{Assets, Effect, EmitterHandle, Heightmap, Particle, Particles, SdfGrid, wgpu};

use crate::Result;
use crate::arguments::Scene;

/// The most particles of one moment that a camera is fitted to.
const SAMPLE: usize = 1 << 16;

pub struct Stage {
    pub particles: Particles,
    pub effect: Effect,
    pub emitter: EmitterHandle,
    velocity: Vec3,
    /// Seconds since the emitter left the origin.
    time: f64,
    renderer: Renderer,
    backdrop: Backdrop,
    device: wgpu::Device,
    queue: wgpu::Queue,
}

impl Stage {
    pub fn load(device: &wgpu::Device, queue: &wgpu::Queue, scene: &Scene) -> Result<Self> {
        let effect = Effect::load(&scene.effect)?;
        let assets = load_assets(device, queue, &effect, scene)?;
        let renderer = Renderer::new(device, scene.bloom);
        let backdrop = Backdrop {
            sky: Backdrop::NIGHT,
            floor: if scene.ground { Floor::Plain } else { Floor::None },
        };
        let mut particles = Particles::new(device, renderer.target)?;
        let id = in_file(&scene.effect, particles.add_effect(&effect, &assets))?;
        let emitter = in_file(&scene.effect, particles.add_emitter(id, Mat4::IDENTITY))?;
        let mut ground = Heightmap::new(UVec2::splat(3), 1e5)?;
        ground.bake(|patch| patch.fill(|_| Some(0.0)));
        particles.set_heightmap(&ground)?;
        let (device, queue, velocity) = (device.clone(), queue.clone(), scene.emitter_velocity);
        Ok(Self {
            particles,
            effect,
            emitter,
            velocity,
            time: 0.0,
            renderer,
            backdrop,
            device,
            queue,
        })
    }

    fn emitter_position(&self) -> Vec3 {
        (self.velocity.as_dvec3() * self.time).as_vec3()
    }

    /// Whether it has run, and nothing more will be seen of it.
    pub fn has_ended(&self) -> Result<bool> {
        Ok(self.particles.is_finished(self.emitter)?)
    }

    /// Starts the effect again, from the origin.
    pub fn restart(&mut self) -> Result<()> {
        self.time = 0.0;
        let mut emitter = self.particles.emitter_mut(self.emitter)?;
        emitter.reset();
        Ok(emitter.teleport(Mat4::IDENTITY)?)
    }

    /// Moves the emitter to where it is at the step's end, and records the step.
    pub fn step(&mut self, encoder: &mut wgpu::CommandEncoder, dt: f32) -> Result<()> {
        // `simulate` names the fault in any other step.
        if dt.is_finite() && self.velocity != Vec3::ZERO {
            self.time += f64::from(dt);
            let transform = Mat4::from_translation(self.emitter_position());
            let moved = self.particles.emitter_mut(self.emitter)?.set_transform(transform);
            moved.map_err(|error| format!("--emitter-velocity goes too far: {error}"))?;
        }
        Ok(self.particles.simulate(encoder, dt)?)
    }

    /// Records, submits and waits.
    pub fn run<T>(
        &mut self,
        record: impl FnOnce(&mut Self, &mut wgpu::CommandEncoder) -> Result<T>,
    ) -> Result<T> {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let result = record(self, &mut encoder)?;
        self.queue.submit([encoder.finish()]);
        self.device.poll(wgpu::PollType::wait_indefinitely())?;
        Ok(result)
    }

    pub fn advance(&mut self, steps: u32, dt: f32) -> Result<()> {
        (0..steps).try_for_each(|_| self.run(|stage, encoder| stage.step(encoder, dt)))
    }

    /// Each layer's particles.
    pub fn read(&mut self) -> Result<Vec<Vec<Particle>>> {
        let layers = 0..self.effect.layers.len();
        let read = |layer: usize| {
            let snapshot = self.run(|stage, encoder| {
                let name = &stage.effect.layers[layer].name;
                Ok(stage.particles.snapshot(encoder, stage.emitter, name)?)
            });
            Ok(snapshot?.particles().ok_or("the particles could not be read back")?)
        };
        layers.map(read).collect()
    }

    /// Takes each of these numbers of steps in turn, and gives a camera that shows where the
    /// particles were after them.
    pub fn rehearse(&mut self, stretches: &[u32], dt: f32) -> Result<Camera> {
        let mut seen = Vec::new();
        for &steps in stretches {
            self.advance(steps, dt)?;
            let all = self.read()?.concat();
            for mut particle in all.iter().copied().step_by(all.len() / SAMPLE + 1) {
                particle.position -= self.emitter_position();
                seen.push(particle);
            }
        }
        Ok(Camera::around(&seen))
    }

    pub fn draw(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        picture: &wgpu::TextureView,
        camera: Camera,
    ) -> Result<()> {
        let view = camera.view(self.emitter_position(), size_of(picture.texture()));
        self.renderer.draw(encoder, &mut self.particles, &view, self.backdrop, picture)
    }
}

fn load_assets(
    device: &wgpu::Device,
    queue: &wgpu::Queue,
    effect: &Effect,
    scene: &Scene,
) -> Result<Assets> {
    let beside = scene.effect.with_file_name("");
    let assets = in_file(&scene.effect, effect_stage::load_assets(device, queue, effect, &beside))?;
    match (&scene.sdf_mesh, effect.sdf.as_ref().is_some_and(has_grid)) {
        (None, false) => Ok(assets),
        (Some(file), true) => {
            let mesh = load_mesh(&PathBuf::new(), &file.to_string_lossy())?;
            Ok(assets.sdf_grid(in_file(file, SdfGrid::from_mesh(&mesh, scene.sdf_resolution))?))
        }
        (None, true) => in_file(&scene.effect, Err("its `sdf` has a `grid`: give --sdf-mesh FILE")),
        (Some(_), false) => in_file(&scene.effect, Err("has no `grid` in an `sdf` for --sdf-mesh")),
    }
}
