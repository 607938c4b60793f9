//! bevy_hanabi, headless, on the same cloud.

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

use crate::scenes::{CHURN_STEPS, CLOUD_DISTANCE, DT, FIELD_OF_VIEW, SIZE, cloud_budget};
use crate::timing::{FrameTime, mean_light};

pub struct Hanabi {
    app: App,
    target: Handle<Image>,
    emitters: Vec<Entity>,
}

/// `cloud.json`, in Hanabi's terms.
fn cloud(alive: u32) -> EffectAsset {
    let writer = ExprWriter::new();
    let center = writer.lit(Vec3::ZERO).expr();
    let (radius, speed) = (writer.lit(30.0).expr(), writer.lit(5.0).expr());
    let (age, lifetime) = (writer.lit(0.0).expr(), writer.lit(1.0).uniform(writer.lit(3.0)).expr());
    let (gravity, drag) = (writer.lit(Vec3::Y * -9.8).expr(), writer.lit(0.5).expr());
    let (rate, capacity) = cloud_budget(alive);
    EffectAsset::new(capacity, SpawnerSettings::rate(rate.into()), writer.finish())
        .with_simulation_condition(SimulationCondition::Always)
        .init(SetPositionSphereModifier { center, radius, dimension: ShapeDimension::Volume })
        .init(SetVelocitySphereModifier { center, speed })
        .init(SetAttributeModifier::new(Attribute::AGE, age))
        .init(SetAttributeModifier::new(Attribute::LIFETIME, lifetime))
        .update(AccelModifier::new(gravity))
        .update(LinearDragModifier::new(drag))
        .render(SetColorModifier::new(Vec4::new(1.0, 1.0, 1.0, 0.1)))
        .render(SetSizeModifier { size: Vec3::splat(0.1).into() })
        .render(OrientModifier::new(OrientMode::ParallelCameraDepthPlane))
}

impl Hanabi {
    /// In steady state, and hidden.
    pub fn new(alive: u32, emitters: u32) -> Self {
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
        app.add_plugins((plugins, HanabiPlugin, RenderDiagnosticsPlugin));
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
            (Msaa::Off, Tonemapping::None, DebandDither::Disabled),
        ));
        let effect = world.resource_mut::<Assets<EffectAsset>>().add(cloud(alive));
        let emitter = |prng_seed| {
            let effect = ParticleEffect {
                prng_seed: Some(prng_seed),
                ..ParticleEffect::new(effect.clone())
            };
            world.spawn((effect, Visibility::Hidden)).id()
        };
        let emitters = (0..emitters).map(emitter).collect();
        let mut hanabi = Self { app, target, emitters };
        hanabi.time(CHURN_STEPS);
        hanabi
    }

    pub fn adapter(&self) -> String {
        self.app.world().resource::<RenderAdapterInfo>().name.clone()
    }

    pub fn time(&mut self, frames: u32) -> FrameTime {
        let device = self.app.world().resource::<RenderDevice>().clone();
        let wait = || _ = device.poll(PollType::wait_indefinitely()).expect("the device was lost");
        FrameTime::measure(frames, || self.app.update(), wait)
    }

    pub fn show(&mut self) {
        for &emitter in &self.emitters {
            self.app.world_mut().entity_mut(emitter).insert(Visibility::Visible);
        }
    }

    /// Hanabi keeps its count on the GPU, so this counts the triangles that it draws: two a particle.
    pub fn alive(&mut self) -> u64 {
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
        self.time(1);
        light.lock().unwrap().expect("Hanabi's picture never arrived")
    }
}
