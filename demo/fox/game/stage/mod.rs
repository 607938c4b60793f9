//! The world as the GPU sees it: the renderer, the rain and the ripples, in the order of a frame.

mod fox_model;
mod toy_ball;
mod warm_up;
mod weather;

use std::path::Path;

use anyhow::{Context, Result};
use decals::Decals;
use demo::{FootSplash, Rainfall, RippleTrail, TerrainDraws};
use glam::{DAffine3, Mat4, Quat, Vec3};
use particles::{Assets, Counters, Effect, Particles, Precipitation, Viewer};
use render_deferred::{Bender, Camera, Draw, Renderer, Scene, Weather};
use shell::Quality;

use fox_model::FoxModel;

use super::nature::Nature;
use super::side_by_side::side_by_side;
use super::world::{Ball, Fox, World};

/// The width of a ripple at its largest, in metres, and how many there can be.
const RIPPLE_WIDTH: f32 = 0.8;
const RIPPLES: u32 = 32;

/// Metres by which the ball sinks into water.
const DRAUGHT: f32 = 0.3;

// What the renderer knows the moving things by, from frame to frame.
const FOX: u64 = 1;
const BALL: u64 = 2;

/// What is chosen once.
pub struct Setup<'a> {
    /// Whether frames will follow one another, so that none should wait for a shader.
    pub warm_up: bool,
    /// How many are in the air.
    pub drops: u32,
    /// A model in place of the built-in one: its file, and its content if that has been downloaded.
    pub fox: Option<(&'a Path, Option<&'a [u8]>)>,
    /// Local solar time, in place of dusk.
    pub hours: Option<f32>,
    /// Of the sky and the ground. The drops are counted apart.
    pub weather: Weather,
    /// Which plants and how much fur there is.
    pub quality: Quality,
}

/// The stage's part of the report.
pub struct Counts {
    /// The raindrops, whose contacts are with the ground, the ball and whatever the camera sees.
    pub drops: Counters,
    /// Their splashes.
    pub splashes: Counters,
    /// Droplets that the paws have thrown.
    pub foot_splashes: u64,
    /// Ripples left so far.
    pub ripples: u64,
}

/// Everything on the GPU.
pub struct Stage {
    /// For its size, history and figures.
    pub renderer: Renderer,
    /// It follows the terrain in every frame, drawn or not.
    pub terrain: TerrainDraws,
    scene: Scene,
    fox: FoxModel,
    /// Dry, and wet.
    ball: [Draw; 2],
    nature: Nature,
    water: Water,
    /// Local solar time, in place of dusk.
    pub hours: Option<f32>,
    /// Of the sky and the ground.
    pub weather: Weather,
    /// Seconds played, for gusts and lightning.
    seconds: f64,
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
        nature: Nature,
        setup: &Setup,
    ) -> Result<Self> {
        let assets = renderer.assets();
        let fox = FoxModel::load(assets, setup.fox)?;
        let ball = toy_ball::upload(assets, if setup.quality == Quality::Low { 32 } else { 80 })?;
        let (water, warmed) = side_by_side(
            || Water::new(device, queue, setup.drops),
            |_| {
                setup
                    .warm_up
                    .then(|| {
                        warm_up::run(&mut renderer, device, queue, &nature.ground(setup.quality))
                    })
                    .transpose()
            },
        );
        let water = warmed.and(water)?;
        let mut scene = Scene::default();
        weather::set(&mut scene);

        let Setup { hours, weather, quality, .. } = *setup;
        let mut stage = Self {
            renderer,
            scene,
            terrain,
            fox,
            ball,
            nature,
            water,
            hours,
            weather,
            seconds: 0.0,
            undrawn: 0.0,
        };
        stage.set_quality(quality);
        Ok(stage)
    }

    /// Shows the ground, the plants and the fur of a quality.
    pub fn set_quality(&mut self, quality: Quality) {
        self.terrain.show_species(self.nature.count_at(quality));
        self.scene.ground = self.nature.ground(quality);
        self.fox.has_fur = quality != Quality::Low;
    }

    /// The plants and the rocks in the camera's view.
    pub fn scatter_in_view(&self, world: &World) -> [usize; 2] {
        let [width, height] = world.viewport.map(|side| side.max(1) as f32);
        self.nature.totals(&self.terrain.count_in_view(
            &world.land.scene,
            &world.land.frame,
            &camera(world),
            width / height,
        ))
    }

    /// How far ahead of this model's feet its sphere has to sit.
    pub fn nose(&self) -> f32 {
        self.fox.nose
    }

    /// Starts the rain afresh, unless it has that many drops. If they are too many, it stays as it was.
    pub fn set_drops(&mut self, drops: u32) -> Result<()> {
        let water = &mut self.water;
        if drops != water.drops {
            let other = precipitation(&mut water.particles, drops)?;
            water.rain.replace(&mut water.particles, other)?;
            water.drops = drops;
        }
        Ok(())
    }

    /// Carries rain, ripples and the picture's history over to another origin.
    pub fn rebase(&mut self, new_from_old: DAffine3) -> Result<()> {
        self.water.particles.rebase(new_from_old)?;
        self.water.decals.rebase(new_from_old)?;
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
        self.seconds += f64::from(dt);
        let Some(cast) = &world.cast else { return Ok(()) };
        let (physics, camera) = (&world.land.physics, &world.camera);
        let fox = cast.fox.state(physics)?;
        let ball = physics.pose(cast.ball.body)?.translation;
        let landed = self.fox.animate(&fox, &world.land, ball, dt)?;
        let is_wet = self.weather.rain() > 0.0 || world.land.water_depth(fox.feet) > 0.0;
        let Water { particles, rain, foot_splash, decals, trail, .. } = &mut self.water;
        decals.advance(dt)?;
        if is_wet {
            trail.step(decals, &landed, fox.feet, fox.facing)?;
            foot_splash.follow(particles, &fox)?;
        } else {
            particles.emitter_mut(foot_splash.emitter())?.set_rate_scale(0.0)?;
        }
        rain.follow(
            particles,
            &world.land,
            &Viewer::new(camera.eye(), camera.target(), fox.velocity),
        )?;
        let mut drops = particles.emitter_mut(rain.emitter())?;
        drops.set_sphere(0, ball, Ball::RADIUS)?;
        drops.set_property("wind", weather::wind(self.weather, self.seconds))?;
        Ok(particles.simulate(encoder, dt)?)
    }

    /// Begins a frame with its shadow maps and G-buffer.
    pub fn draw_geometry(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        world: &mut World,
    ) -> Result<()> {
        self.compose(world)?;
        Ok(self.renderer.geometry(encoder, &self.scene)?)
    }

    /// Records the rest of that frame.
    pub fn draw_rest(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        output: &wgpu::Texture,
    ) -> Result<()> {
        demo::light_with_decals(encoder, &mut self.renderer, &mut self.water.decals)?;
        self.renderer.resolve(encoder)?;
        let view = weather::light_rain(demo::particle_view(&self.renderer));
        demo::draw_particles(encoder, &self.renderer, &mut self.water.particles, &view)?;
        Ok(self.renderer.present(encoder, output)?)
    }

    fn compose(&mut self, world: &mut World) -> Result<()> {
        let scene = &mut self.scene;
        scene.delta_time = std::mem::take(&mut self.undrawn);
        scene.camera = camera(world);
        weather::follow(scene, world, self.hours, self.weather, self.seconds);
        world.cast.iter().for_each(|cast| self.terrain.set_clearing(cast.ball.home));
        if self.renderer.settings().taa {
            self.terrain.blend(scene.delta_time);
        }
        self.terrain.refresh(&mut world.land.scene, &world.land.frame, &mut scene.draws)?;
        self.terrain.instances().clone_into(&mut scene.instances);
        if let Some(cast) = &world.cast {
            self.fox.append(FOX, self.weather.rain() > 0.0, &mut scene.draws)?;
            let pose = world.land.physics.pose(cast.ball.body)?;
            // At the start a star faces the opening view, a little upwards.
            let paint = Quat::from_rotation_y(-(cast.outward + 75.0 * cast.side).to_radians())
                * Quat::from_rotation_x(1.1);
            let sunk = world.land.water_depth(pose.translation).min(DRAUGHT);
            let transform = Mat4::from_rotation_translation(
                pose.rotation * paint,
                pose.translation - Vec3::Y * sunk,
            );
            scene
                .draws
                .push(self.ball[usize::from(self.weather.rain() > 0.0)].at(transform).moving(BALL));
            let fox = cast.fox.state(&world.land.physics)?;
            let [chest, hips] = [0.3, -0.2].map(|ahead| {
                Bender::new(fox.feet + fox.facing * ahead + Vec3::Y * 0.2, 0.6 * Fox::RADIUS)
            });
            scene.benders = vec![chest, hips, Bender::new(pose.translation, Ball::RADIUS)];
        }
        Ok(())
    }

    /// As of the last frame that the GPU has finished.
    pub fn counts(&self) -> Result<Counts> {
        let Water { particles, rain, foot_splash, decals, .. } = &self.water;
        Ok(Counts {
            drops: particles.counters(rain.emitter(), "rain")?,
            splashes: particles.counters(rain.emitter(), "splash")?,
            foot_splashes: particles.counters(foot_splash.emitter(), "droplets")?.born,
            ripples: decals.stats().inserted,
        })
    }
}

fn camera(world: &World) -> Camera {
    let mut camera = Camera::looking_at(world.camera.eye(), world.camera.target(), Vec3::Y);
    camera.fov_y = world.fov_y();
    camera
}

/// The rain, the splashes and the ripples.
struct Water {
    particles: Particles,
    rain: Rainfall,
    drops: u32,
    foot_splash: FootSplash,
    decals: Decals,
    trail: RippleTrail,
}

impl Water {
    fn new(device: &wgpu::Device, queue: &wgpu::Queue, drops: u32) -> Result<Self> {
        let mut particles = Particles::new(device, demo::particle_target())?;
        let rain = Rainfall::new(precipitation(&mut particles, drops)?)?;
        let splash = Effect::from_json(include_str!("../../../assets/foot-splash.json"))?;
        let splash = particles.add_effect(&splash, &Assets::default())?;
        let foot_splash = FootSplash::new(&mut particles, splash)?;

        let mut settings = decals::Settings::default();
        settings.capacity = RIPPLES;
        let mut decals = Decals::new(device, queue, demo::decal_host(), settings)?;
        let trail = RippleTrail::new(&mut decals, RIPPLE_WIDTH)?;
        Ok(Self { particles, rain, drops, foot_splash, decals, trail })
    }
}

fn precipitation(particles: &mut Particles, drops: u32) -> Result<Precipitation> {
    let rain = Effect::from_json(include_str!("../../../assets/rain.json"))?;
    Precipitation::new(particles, &rain, &Assets::default(), drops)
        .with_context(|| format!("--rain {drops} is more than this GPU can hold"))
}
