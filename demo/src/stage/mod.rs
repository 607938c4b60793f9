//! The world as the GPU sees it: the renderer, the rain and the ripples, in the order of a frame.

mod fox_model;
mod overlay;
mod rain;
mod toy_ball;
mod warm_up;
mod weather;

use std::path::Path;

use anyhow::Result;
use glam::{DAffine3, Mat4, Quat, Vec3};
use particles::Particles;
use render_deferred::{Draw, Material, Mesh, Renderer, Scene, Targets};

use fox_model::FoxModel;
pub(crate) use overlay::overlay;
use rain::Rain;
pub use rain::RainCounts;

use crate::seams::foot_splash::FootSplash;
use crate::seams::ripple_trail::RippleTrail;
use crate::seams::terrain_draws::TerrainDraws;
use crate::side_by_side::side_by_side;
use crate::world::{Camera, World};

// What the renderer knows the moving things by, from frame to frame.
const FOX: u64 = 1;
const BALL: u64 = 2;

/// What is chosen once.
pub struct Setup<'a> {
    /// Whether frames will follow one another, so that none should wait for a shader.
    pub warm_up: bool,
    /// How many are in the air.
    pub drops: u32,
    /// A model in place of the built-in one.
    pub fox: Option<&'a Path>,
    /// Local solar time, in place of dusk.
    pub hours: Option<f32>,
}

/// The stage's part of the report.
pub struct Counts {
    /// What the drops have met.
    pub rain: RainCounts,
    /// Droplets that the paws have thrown.
    pub foot_splashes: u64,
    /// Ripples left so far.
    pub ripples: u64,
}

/// Everything on the GPU.
pub struct Stage {
    /// For its size, history and figures.
    pub renderer: Renderer,
    scene: Scene,
    terrain: TerrainDraws,
    fox: FoxModel,
    ball: (Mesh, Material),
    particles: Particles,
    rain: Rain,
    foot_splash: FootSplash,
    trail: RippleTrail,
    hours: Option<f32>,
    /// Seconds since the last drawn frame.
    undrawn: f32,
}

impl Stage {
    /// Loads the fox and builds the pipelines. The renderer has to be sized afterwards.
    pub fn new(
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        mut renderer: Renderer,
        terrain: TerrainDraws,
        setup: &Setup,
    ) -> Result<Self> {
        let assets = renderer.assets();
        let fox = FoxModel::load(assets, setup.fox)?;
        let ball = toy_ball::upload(assets)?;
        let (effects, warmed) = side_by_side(
            || -> Result<_> {
                let target = particles::Target::new(Targets::HDR_FORMAT)
                    .depth(Targets::DEPTH_FORMAT, particles::DepthDirection::Reversed);
                let mut particles = Particles::new(device, target)?;
                let rain = Rain::new(&mut particles, setup.drops)?;
                let foot_splash = FootSplash::new(&mut particles)?;
                Ok((particles, rain, foot_splash, RippleTrail::new(device, queue)?))
            },
            || setup.warm_up.then(|| warm_up::run(&mut renderer, device, queue)).transpose(),
        );
        let (particles, rain, foot_splash, trail) = warmed.and(effects)?;
        let mut scene = Scene::default();
        weather::set(&mut scene);
        Ok(Self {
            rain,
            foot_splash,
            trail,
            scene,
            terrain,
            hours: setup.hours,
            undrawn: 0.0,
            renderer,
            fox,
            ball,
            particles,
        })
    }

    /// How far ahead of this model's feet its sphere has to sit.
    pub fn nose(&self) -> f32 {
        self.fox.nose
    }

    /// Carries rain, ripples and the picture's history over to another origin.
    pub fn rebase(&mut self, new_from_old: DAffine3) -> Result<()> {
        self.particles.rebase(new_from_old)?;
        self.trail.decals.rebase(new_from_old)?;
        Ok(self.renderer.rebase(new_from_old)?)
    }

    /// Lets `dt` seconds pass, whether or not they are drawn.
    pub fn simulate(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        world: &World,
        dt: f32,
    ) -> Result<()> {
        self.undrawn += dt;
        let Some(cast) = &world.cast else { return Ok(()) };
        let fox = cast.fox.state(&world.physics)?;
        let landed = self.fox.animate(&fox, dt)?;
        self.trail.decals.advance(dt)?;
        self.trail.step(&landed, fox.feet, fox.facing)?;
        self.foot_splash.follow(&mut self.particles, &fox)?;
        self.rain.follow(&mut self.particles, world)?;
        Ok(self.particles.simulate(encoder, dt)?)
    }

    /// Records a whole frame.
    pub fn draw(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        world: &World,
        output: &wgpu::TextureView,
    ) -> Result<()> {
        self.compose(world)?;
        self.renderer.geometry(encoder, &self.scene)?;
        self.trail.light(encoder, &mut self.renderer)?;
        self.renderer.resolve(encoder)?;

        // Rain comes after TAA, which would smear it.
        let (targets, info) = (self.renderer.targets(), self.renderer.frame_info());
        let mut view = particles::View::new(info.view, info.projection, targets.size);
        weather::light_rain(&mut view, &info);
        self.particles.prepare_view(encoder, &view, Some(&targets.depth))?;
        self.particles.draw(&mut overlay(encoder, &targets.resolved, Some(&targets.depth)));
        Ok(self.renderer.present(encoder, output.texture())?)
    }

    fn compose(&mut self, world: &World) -> Result<()> {
        let scene = &mut self.scene;
        scene.delta_time = std::mem::take(&mut self.undrawn);
        scene.camera =
            render_deferred::Camera::looking_at(world.camera.eye, world.camera.target, Vec3::Y);
        scene.camera.fov_y = Camera::FOV_Y;
        weather::follow(scene, world, self.hours);
        self.terrain.refresh(&world.scene, &world.frame, &mut scene.draws)?;
        if let Some(cast) = &world.cast {
            self.fox.append(FOX, &mut scene.draws)?;
            let pose = world.physics.pose(cast.ball.body)?;
            // At the start a star faces the opening view, a little upwards.
            let paint = Quat::from_rotation_y(-(cast.outward + 75.0 * cast.side).to_radians())
                * Quat::from_rotation_x(1.1);
            let transform =
                Mat4::from_rotation_translation(pose.rotation * paint, pose.translation);
            scene.draws.push(Draw::new(&self.ball.0, &self.ball.1, transform).moving(BALL));
        }
        Ok(())
    }

    /// As of the last frame that the GPU has finished.
    pub fn counts(&mut self) -> Result<Counts> {
        Ok(Counts {
            rain: self.rain.counts(&mut self.particles)?,
            foot_splashes: self.foot_splash.thrown(&mut self.particles)?,
            ripples: self.trail.decals.stats().inserted,
        })
    }
}
