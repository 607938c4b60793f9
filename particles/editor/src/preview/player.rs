//! One emitter of the last good effect, which follows the edits.

use std::f32::consts::TAU;

use effect_stage::{Backdrop, Renderer, has_grid, load_assets, load_mesh};
use particles::glam::{Mat4, Quat, UVec2, Vec3};
use particles::{
    Assets, Blend, Effect, EffectHandle, EmitterHandle, Error, Geometry, Heightmap, Initial, Layer,
    Particles, Rebuilt, Render, SdfGrid, View, wgpu,
};

use super::Gpu;
use super::task::Task;
use crate::files::AssetFiles;

/// Cells along the mesh that stands for a distance field's grid, as in the viewer.
const GRID_RESOLUTION: u32 = 64;

/// How the emitter moves. It is a function of time, so that a seek repeats it.
#[derive(Clone, Copy, PartialEq)]
pub struct Motion {
    pub position: Vec3,
    pub circles: bool,
    /// In metres, and metres a second.
    pub radius: f32,
    pub speed: f32,
}

impl Motion {
    /// A circling emitter heads along its +X.
    pub fn pose(&self, time: f64) -> Mat4 {
        if !self.circles {
            return Mat4::from_translation(self.position);
        }
        let turn = Quat::from_rotation_y(
            (time * f64::from(self.speed / self.radius) % f64::from(TAU)) as f32,
        );
        Mat4::from_rotation_translation(turn, self.position + turn * Vec3::Z * self.radius)
    }
}

/// All that an effect's `Assets` depend on.
#[derive(Clone, PartialEq)]
struct Needs {
    names: Vec<String>,
    premultiplied: Vec<String>,
    grid_mesh: Option<String>,
    revision: u64,
}

impl Needs {
    fn of(effect: &Effect, files: &AssetFiles, grid_mesh: &str) -> Self {
        let premultiplied =
            effect.layers.iter().filter(|it| it.render.blend == Blend::Premultiplied);
        Self {
            names: [effect.textures(), effect.meshes(), effect.force_grids()]
                .concat()
                .into_iter()
                .map(Into::into)
                .collect(),
            premultiplied: premultiplied.filter_map(|it| it.render.texture.clone()).collect(),
            grid_mesh: effect.sdf.as_ref().is_some_and(has_grid).then(|| grid_mesh.into()),
            revision: files.revision,
        }
    }
}

enum Work {
    Loading(Needs, Task<Assets>),
    Compiling(Effect, Task<Rebuilt>),
}

pub struct Player {
    pub gpu: Gpu,
    pub particles: Particles,
    pub handle: EffectHandle,
    pub emitter: EmitterHandle,
    /// `None` until the open document has had a good one.
    pub effect: Option<Effect>,
    pub motion: Motion,
    /// The emitter's, in seconds.
    pub time: f64,
    /// Why the latest effect is not the one that plays.
    pub refusal: Option<Box<dyn std::error::Error + Send + Sync>>,
    /// How many changes have needed shaders or buffers.
    pub rebuilds: u32,
    renderer: Renderer,
    wanted: Option<Effect>,
    assets: Option<(Needs, Assets)>,
    work: Option<Work>,
}

impl Player {
    pub fn new(gpu: Gpu) -> Result<Self, Error> {
        let renderer = Renderer::new(&gpu.device, true);
        let mut particles = Particles::new(&gpu.device, renderer.target)?;
        let mut ground = Heightmap::new(UVec2::splat(3), 1e5)?;
        ground.bake(|patch| patch.fill(|_| Some(0.0)));
        particles.set_heightmap(&ground)?;
        // Every real effect arrives as a change to this one, off the window's thread.
        let nothing =
            Layer::new("", 1, Initial::new(1.0)).render(Render::default().geometry(Geometry::None));
        let handle = particles.add_editable_effect(&Effect::new([nothing]), &Assets::default())?;
        let emitter = particles.add_emitter(handle, Mat4::IDENTITY)?;
        let motion = Motion { position: Vec3::ZERO, circles: false, radius: 2.0, speed: 3.0 };
        let (effect, wanted, assets, work) = Default::default();
        Ok(Self {
            gpu,
            particles,
            handle,
            emitter,
            effect,
            motion,
            time: 0.0,
            refusal: None,
            rebuilds: 0,
            renderer,
            wanted,
            assets,
            work,
        })
    }

    /// For another document.
    pub fn clear(&mut self) -> Result<(), Error> {
        (self.effect, self.wanted, self.assets, self.work, self.refusal) = Default::default();
        (self.motion.position, self.motion.circles) = (Vec3::ZERO, false);
        // Nothing that the host set for the last effect carries over.
        self.particles.remove_emitter(self.emitter)?;
        self.emitter = self.particles.add_emitter(self.handle, Mat4::IDENTITY)?;
        self.restart()
    }

    /// The preview leaves out `culling`, so that no result depends on where its camera has been.
    pub fn want(&mut self, effect: Effect) {
        (self.wanted, self.refusal) = (Some(effect.culling(None)), None);
    }

    pub fn is_busy(&self) -> bool {
        self.wanted.is_some() || self.work.is_some()
    }

    /// Takes the wanted effect as far as it can go without waiting. Gives whether the one that plays has changed.
    pub fn pump(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        files: &AssetFiles,
        grid_mesh: &str,
    ) -> bool {
        let finished = self.finish_work(encoder);
        let begun = if self.work.is_none() { self.begin_work(files, grid_mesh) } else { Ok(false) };
        let mut has_changed = false;
        for outcome in [finished, begun] {
            match outcome {
                Ok(changed) => has_changed |= changed,
                // A later edit may have mended it.
                Err(error) => self.refusal = Some(error).filter(|_| !self.is_busy()),
            }
        }
        has_changed
    }

    fn finish_work(&mut self, encoder: &mut wgpu::CommandEncoder) -> effect_stage::Result<bool> {
        match self.work.take() {
            Some(Work::Loading(needs, task)) => match task.outcome() {
                Some(Ok(assets)) => self.assets = Some((needs, assets)),
                Some(Err(error)) => {
                    self.wanted.take_if(|it| {
                        [it.textures(), it.meshes(), it.force_grids()].concat() == needs.names
                    });
                    return Err(error);
                }
                None => self.work = Some(Work::Loading(needs, task)),
            },
            Some(Work::Compiling(effect, task)) => match task.outcome() {
                Some(rebuilt) => {
                    self.particles.finish_update(encoder, rebuilt?)?;
                    self.effect = Some(effect);
                    return Ok(true);
                }
                None => self.work = Some(Work::Compiling(effect, task)),
            },
            None => {}
        }
        Ok(false)
    }

    fn begin_work(&mut self, files: &AssetFiles, grid_mesh: &str) -> effect_stage::Result<bool> {
        let Some(effect) = self.wanted.take() else { return Ok(false) };
        let needs = Needs::of(&effect, files, grid_mesh);
        let Some((_, assets)) = self.assets.as_ref().filter(|it| it.0 == needs) else {
            let (Gpu { device, queue, .. }, files, mesh) =
                (self.gpu.clone(), files.clone(), needs.grid_mesh.clone());
            self.wanted = Some(effect.clone());
            let load = move || {
                let assets = load_assets(&device, &queue, &effect, &files)?;
                let Some(mesh) = mesh else { return Ok(assets) };
                Ok(assets
                    .sdf_grid(SdfGrid::from_mesh(&load_mesh(&files, &mesh)?, GRID_RESOLUTION)?))
            };
            self.work = Some(Work::Loading(needs, Task::start(load)));
            return Ok(false);
        };
        let Some(rebuild) = self.particles.update_effect(self.handle, &effect, assets)? else {
            self.effect = Some(effect);
            return Ok(true);
        };
        self.rebuilds += 1;
        self.work = Some(Work::Compiling(effect, Task::start(|| Ok(rebuild.compile()?))));
        Ok(false)
    }

    pub fn restart(&mut self) -> Result<(), Error> {
        self.time = 0.0;
        let mut emitter = self.particles.emitter_mut(self.emitter)?;
        emitter.reset();
        emitter.set_seed(0);
        emitter.teleport(self.motion.pose(0.0))
    }

    pub fn step(&mut self, encoder: &mut wgpu::CommandEncoder, dt: f32) -> Result<(), Error> {
        self.time += f64::from(dt);
        self.particles.emitter_mut(self.emitter)?.set_transform(self.motion.pose(self.time))?;
        self.particles.simulate(encoder, dt)
    }

    pub fn show_layers(&mut self, is_shown: impl Fn(usize, &str) -> bool) -> Result<(), Error> {
        let mut layers = self.effect.iter().flat_map(|it| &it.layers).enumerate();
        layers.try_for_each(|(index, layer)| {
            self.particles.set_layer_shown(self.handle, &layer.name, is_shown(index, &layer.name))
        })
    }

    pub fn draw(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        view: &View,
        backdrop: Backdrop,
        picture: &wgpu::TextureView,
    ) -> effect_stage::Result<()> {
        self.renderer.draw(encoder, &mut self.particles, view, backdrop, picture)
    }
}
