//! A Bevy app without a window, which has Hanabi and our plugin.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use bevy::camera::RenderTarget;
use bevy::core_pipeline::tonemapping::{DebandDither, Tonemapping};
use bevy::diagnostic::DiagnosticsStore;
use bevy::prelude::*;
use bevy::render::RenderPlugin;
use bevy::render::diagnostic::RenderDiagnosticsPlugin;
use bevy::render::gpu_readback::{Readback, ReadbackComplete};
use bevy::render::pipelined_rendering::PipelinedRenderingPlugin;
use bevy::render::render_resource::{PollType, TextureFormat, TextureUsages};
use bevy::render::renderer::{RenderAdapterInfo, RenderDevice};
use bevy::time::TimeUpdateStrategy;
use bevy_hanabi::prelude::*;
use particles_bevy::{EmitterCounters, EmitterStatus, ParticleEmitter, ParticlesPlugin};

use crate::hanabi::puff;
use crate::scenes::{self, CHURN_STEPS, CLOUD_DISTANCE, DT, FIELD_OF_VIEW, SIZE};
use crate::timing::{FrameTime, mean_light};

pub struct Stage {
    app: App,
    target: Handle<Image>,
    emitters: Vec<Entity>,
    /// The steps so far, if the emitters orbit.
    orbited: Option<u32>,
}

impl Stage {
    /// With a camera, and nothing to show.
    pub fn new(msaa: Msaa) -> Self {
        let mut app = App::new();
        let plugins = DefaultPlugins
            .set(WindowPlugin {
                primary_window: None,
                exit_condition: bevy::window::ExitCondition::DontExit,
                ..default()
            })
            .set(RenderPlugin { synchronous_pipeline_compilation: true, ..default() })
            .disable::<bevy::winit::WinitPlugin>()
            .disable::<bevy::log::LogPlugin>()
            .disable::<bevy::app::TerminalCtrlCHandlerPlugin>()
            // So that a frame has been submitted when `update` returns.
            .disable::<PipelinedRenderingPlugin>();
        app.add_plugins((plugins, HanabiPlugin, ParticlesPlugin, RenderDiagnosticsPlugin));
        app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f32(DT)));
        app.insert_resource(ClearColor(Color::BLACK));
        app.finish();
        app.cleanup();

        let world = app.world_mut();
        let mut image =
            Image::new_target_texture(SIZE.x, SIZE.y, TextureFormat::Rgba8UnormSrgb, None);
        image.texture_descriptor.usage |= TextureUsages::COPY_SRC;
        let target = world.resource_mut::<Assets<Image>>().add(image);
        world.spawn((
            Camera3d::default(),
            Projection::Perspective(PerspectiveProjection { fov: FIELD_OF_VIEW, ..default() }),
            RenderTarget::from(target.clone()),
            Transform::from_xyz(0.0, 0.0, CLOUD_DISTANCE),
            (msaa, Tonemapping::None, DebandDither::Disabled),
        ));
        Self { app, target, emitters: Vec::new(), orbited: None }
    }

    /// Has Hanabi play so many `emitters` of each effect, hidden, until they are in steady state.
    pub fn play_in_hanabi(&mut self, effects: Vec<EffectAsset>, emitters: u32) {
        let world = self.app.world_mut();
        let puff = world.resource_mut::<Assets<Image>>().add(puff());
        self.orbited = effects[0].particle_layout().contains(Attribute::RIBBON_ID).then_some(0);
        // Many effects make for slow frames, so they get only what a steady state needs: the longest life.
        let steps = if effects.len() > 1 { (3.0 / DT) as u32 } else { CHURN_STEPS };
        let mut entities = Vec::new();
        for effect in effects {
            let is_textured = !effect.texture_layout().layout.is_empty();
            let effect = world.resource_mut::<Assets<EffectAsset>>().add(effect);
            for _ in 0..emitters {
                let prng_seed = Some(entities.len() as u32);
                let effect = ParticleEffect { prng_seed, ..ParticleEffect::new(effect.clone()) };
                let mut entity = world.spawn((effect, Visibility::Hidden));
                if is_textured {
                    entity.insert(EffectMaterial { images: vec![puff.clone()] });
                }
                entities.push(entity.id());
            }
        }
        self.emitters = entities;
        self.time(steps);
    }

    /// The same for one emitter of our plugin's.
    pub fn play_in_plugin(&mut self, effect: particles::Effect) {
        let world = self.app.world_mut();
        let effect = world.resource_mut::<Assets<particles_bevy::ParticleEffect>>().add(effect);
        let emitter = world
            .spawn((ParticleEmitter::new(effect), EmitterCounters::default(), Visibility::Hidden))
            .id();
        self.emitters = vec![emitter];
        while let Some(status) =
            self.app.world().get::<EmitterStatus>(emitter).filter(|it| !it.started)
        {
            assert_eq!(status.error, None);
            self.time(1);
        }
        self.time(CHURN_STEPS);
    }

    /// Despawns all emitters.
    pub fn clear(&mut self) {
        self.emitters.drain(..).for_each(|emitter| _ = self.app.world_mut().despawn(emitter));
        self.time(1);
    }

    pub fn adapter(&self) -> String {
        self.app.world().resource::<RenderAdapterInfo>().name.clone()
    }

    pub fn time(&mut self, frames: u32) -> FrameTime {
        let device = self.app.world().resource::<RenderDevice>().clone();
        let wait = || _ = device.poll(PollType::wait_indefinitely()).expect("the device was lost");
        FrameTime::measure(frames, || self.update(), wait)
    }

    fn update(&mut self) {
        if let Some(steps) = &mut self.orbited {
            *steps += 1;
            for (nth, &emitter) in self.emitters.iter().enumerate() {
                let mut transform = self.app.world_mut().get_mut::<Transform>(emitter).unwrap();
                transform.translation = scenes::orbit(nth, *steps);
            }
        }
        self.app.update();
    }

    pub fn show(&mut self) {
        for &emitter in &self.emitters {
            self.app.world_mut().entity_mut(emitter).insert(Visibility::Visible);
        }
    }

    /// Hanabi keeps its count on the GPU, so this counts the triangles that it draws: two a particle.
    pub fn alive(&mut self) -> u64 {
        if let Some(counters) = self.app.world().get::<EmitterCounters>(self.emitters[0]) {
            return counters.alive();
        }
        self.show();
        self.time(1);
        let path = "render/main_transparent_pass_3d/clipper_invocations";
        let store = self.app.world().resource::<DiagnosticsStore>();
        let triangles =
            store.iter().find(|it| it.path().as_str() == path).and_then(|it| it.value());
        triangles.expect("counting Hanabi's particles needs pipeline statistics queries") as u64 / 2
    }

    pub fn mean_light(&mut self) -> f64 {
        let light = Arc::new(Mutex::new(None));
        let arrived = light.clone();
        let mut readback = self.app.world_mut().spawn(Readback::texture(self.target.clone()));
        readback.observe(move |event: On<ReadbackComplete>| {
            arrived.lock().unwrap().get_or_insert_with(|| mean_light(&event.data));
        });
        let readback = readback.id();
        self.time(1);
        self.app.world_mut().despawn(readback);
        light.lock().unwrap().expect("the picture never arrived")
    }
}
