//! An app without a window, whose cameras draw into a picture.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use bevy::camera::RenderTarget;
use bevy::prelude::*;
use bevy::render::RenderPlugin;
use bevy::render::gpu_readback::{Readback, ReadbackComplete};
use bevy::render::render_resource::{TextureFormat, TextureUsages};
use bevy::time::TimeUpdateStrategy;
use bevy::window::ExitCondition;

pub const SIDE: u32 = 128;

pub struct Studio {
    pub app: App,
    target: Handle<Image>,
}

impl Studio {
    /// A frame is 1/60 s. Bevy renders on a thread of its own, as it does in a game.
    pub fn new(plugin: impl Plugin, assets: AssetPlugin) -> Self {
        let window = WindowPlugin {
            primary_window: None,
            exit_condition: ExitCondition::DontExit,
            ..default()
        };
        let plugins = (DefaultPlugins.set(window).set(assets))
            .set(RenderPlugin { synchronous_pipeline_compilation: true, ..default() })
            .disable::<bevy::winit::WinitPlugin>()
            .disable::<bevy::app::TerminalCtrlCHandlerPlugin>();
        let mut app = App::new();
        app.add_plugins((plugins, plugin))
            .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs(1) / 60))
            .insert_resource(ClearColor(Color::BLACK));
        app.finish();
        app.cleanup();
        let mut image = Image::new_target_texture(SIDE, SIDE, TextureFormat::Rgba8UnormSrgb, None);
        image.texture_descriptor.usage |= TextureUsages::COPY_SRC;
        let target = app.world_mut().resource_mut::<Assets<Image>>().add(image);
        Self { app, target }
    }

    pub fn world(&mut self) -> &mut World {
        self.app.world_mut()
    }

    pub fn camera(&mut self, parts: impl Bundle) -> Entity {
        let target = RenderTarget::from(self.target.clone());
        self.world().spawn((target, parts)).id()
    }

    pub fn run(&mut self, frames: u32) -> &mut Self {
        (0..frames).for_each(|_| self.app.update());
        self
    }

    #[track_caller]
    pub fn until(&mut self, mut is_done: impl FnMut(&mut World) -> bool) -> &mut Self {
        let started = Instant::now();
        while !is_done(self.world()) {
            assert!(started.elapsed() < Duration::from_secs(300), "it never happened");
            self.app.update();
        }
        self
    }

    /// Of one of the next few frames. If `FOXRAIN_PICTURES` names a folder, it is saved there.
    pub fn picture(&mut self, name: &str) -> Image {
        let (bytes, target) = (Arc::new(Mutex::new(None)), self.target.clone());
        let arrived = bytes.clone();
        let receive = move |event: On<ReadbackComplete>| {
            _ = arrived.lock().unwrap().get_or_insert(event.data.clone())
        };
        let readback = self.run(3).world().spawn(Readback::texture(target)).observe(receive).id();
        self.until(|_| bytes.lock().unwrap().is_some()).world().despawn(readback);
        let mut image = Image::new_target_texture(SIDE, SIDE, TextureFormat::Rgba8UnormSrgb, None);
        image.data = bytes.lock().unwrap().take();
        if let Ok(folder) = std::env::var("FOXRAIN_PICTURES") {
            image.clone().try_into_dynamic().unwrap().save(format!("{folder}/{name}.png")).unwrap();
        }
        image
    }
}

/// In linear light.
pub fn pixel(picture: &Image, x: u32, y: u32) -> Vec3 {
    picture.get_color_at(x, y).unwrap().to_linear().to_vec3()
}

#[track_caller]
pub fn assert_close(found: Vec3, expected: impl Into<Vec3>, tolerance: f32) {
    let expected = expected.into();
    assert!(
        found.abs_diff_eq(expected, tolerance),
        "found {found}, expected {expected} ± {tolerance}"
    );
}
