//! The effect, playing.

pub mod clock;
pub mod export;
mod framing;
mod gizmos;
pub mod meter;
pub mod player;
mod readback;
mod settings;
mod task;
mod viewport;

use std::sync::Arc;

use effect_stage::{Camera, FORMAT, new_texture, size_of};
use eframe::egui::{TextureId, mutex::RwLock};
use eframe::egui_wgpu::{self, RenderState, WgpuConfiguration, WgpuSetupCreateNew};
use particles::glam::{UVec2, Vec3};
use particles::{View, wgpu};

use self::clock::Clock;
use self::export::{Developing, Export};
use self::framing::Framing;
use self::meter::Meter;
use self::player::Player;
use self::settings::Settings;
use crate::session::Session;

const FIRST_CAMERA: Camera =
    Camera { target: Vec3::Y, distance: 7.0, yaw: 0.2, pitch: 0.2, follows: false };

/// The device on which the window is drawn.
#[derive(Clone)]
pub struct Gpu {
    /// It runs the effect too.
    pub device: wgpu::Device,
    /// Its queue.
    pub queue: wgpu::Queue,
    /// What shows the effect's picture.
    pub renderer: Arc<RwLock<egui_wgpu::Renderer>>,
}

impl From<&RenderState> for Gpu {
    fn from(state: &RenderState) -> Self {
        Self {
            device: state.device.clone(),
            queue: state.queue.clone(),
            renderer: state.renderer.clone(),
        }
    }
}

/// A fast GPU is told of as done a frame or two late.
const MOST_IN_FLIGHT: usize = 3;

/// For a device on which the largest layers fit, and can be timed.
pub fn wgpu_options() -> WgpuConfiguration {
    let device_descriptor = Arc::new(|adapter: &wgpu::Adapter| wgpu::DeviceDescriptor {
        required_features: adapter.features() & wgpu::Features::TIMESTAMP_QUERY,
        required_limits: adapter.limits(),
        ..Default::default()
    });
    WgpuConfiguration {
        wgpu_setup: WgpuSetupCreateNew {
            device_descriptor,
            ..WgpuSetupCreateNew::without_display_handle()
        }
        .into(),
        ..Default::default()
    }
}

pub struct Preview {
    pub player: Player,
    pub clock: Clock,
    pub meter: Meter,
    /// Whether the layers are timed, which draws the picture twice more in some frames.
    pub is_timed: bool,
    /// What went wrong in the last frame.
    pub fault: Option<String>,
    /// To be recorded in the next frame.
    pub export: Option<Export>,
    developing: Option<Developing>,
    settings: Settings,
    camera: Camera,
    /// Whether the camera is to find the effect, and its search.
    wants_framing: bool,
    framing: Option<Framing>,
    /// With egui's name for it.
    picture: Option<(wgpu::TextureView, TextureId)>,
    /// Each frame that the GPU has yet to finish holds a clone.
    in_flight: Arc<()>,
    /// Seconds of the frames that were left out.
    skipped: f32,
}

impl Preview {
    pub fn new(gpu: Gpu) -> Result<Self, particles::Error> {
        Ok(Self {
            player: Player::new(gpu)?,
            clock: Clock::new(),
            meter: Meter::default(),
            is_timed: false,
            fault: None,
            export: None,
            developing: None,
            settings: Settings::new(),
            camera: FIRST_CAMERA,
            wants_framing: true,
            framing: None,
            picture: None,
            in_flight: Arc::default(),
            skipped: 0.0,
        })
    }

    /// For another document.
    pub fn clear(&mut self) {
        self.fault = self.player.clear().err().map(|it| it.to_string());
        (self.clock, self.camera, self.wants_framing, self.framing) =
            (Clock::new(), FIRST_CAMERA, true, None);
        self.settings.properties.clear();
        self.meter.reset();
    }

    /// Whether the picture has yet to catch up with what was asked.
    pub fn is_busy(&self) -> bool {
        let has_effect = self.player.effect.is_some();
        self.player.is_busy()
            || self.export.is_some()
            || self.developing.is_some()
            || (has_effect
                && (self.clock.is_seeking() || self.wants_framing || self.framing.is_some()))
    }

    /// The file of an export, once it is ready.
    pub fn take_export(&mut self) -> Option<effect_stage::Result<Vec<u8>>> {
        self.developing.as_ref()?.png().inspect(|_| self.developing = None)
    }

    fn view(&self, size: UVec2) -> View {
        let mut view = self.camera.view(Vec3::ZERO, size);
        self.settings.light(&mut view);
        view
    }

    /// The picture, made afresh if it has another size.
    fn fit_picture(&mut self, size: UVec2) -> TextureId {
        let Gpu { device, renderer, .. } = &self.player.gpu;
        if let Some((_, id)) = self.picture.take_if(|it| size_of(it.0.texture()) != size) {
            renderer.write().free_texture(&id);
        }
        let (_, id) = self.picture.get_or_insert_with(|| {
            let picture = new_texture(device, FORMAT, size);
            // egui takes the sRGB codes as they are.
            let codes = picture.texture().create_view(&wgpu::TextureViewDescriptor {
                format: Some(FORMAT.remove_srgb_suffix()),
                ..Default::default()
            });
            (
                picture,
                renderer.write().register_native_texture(device, &codes, wgpu::FilterMode::Linear),
            )
        });
        *id
    }

    /// Takes the effect through a frame of `dt` seconds, and draws it. It comes after the frame's edits.
    /// While it plays or is busy, it asks for another frame.
    pub fn render(&mut self, context: &eframe::egui::Context, session: &Session, dt: f32) {
        // A browser queues work for the GPU without limit, so on a slow one the editor would answer ever later.
        if cfg!(target_family = "wasm") && Arc::strong_count(&self.in_flight) > MOST_IN_FLIGHT {
            self.skipped += dt;
            return context.request_repaint_after_secs(0.05);
        }
        let dt = dt + std::mem::take(&mut self.skipped);
        let Gpu { device, queue, .. } = self.player.gpu.clone();
        drop(device.poll(wgpu::PollType::Poll));
        let mut encoder = device.create_command_encoder(&Default::default());
        self.fault = self.record(&mut encoder, session, dt).err().map(|it| it.to_string());
        queue.submit([encoder.finish()]);
        let frame = self.in_flight.clone();
        queue.on_submitted_work_done(|| drop(frame));
        if self.clock.is_playing || self.is_busy() {
            context.request_repaint();
        }
    }

    fn record(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        session: &Session,
        dt: f32,
    ) -> effect_stage::Result<()> {
        if self.player.pump(encoder, &session.files, &self.settings.grid_mesh) {
            self.meter.reset();
            self.clock.invalidate(&self.player);
        }
        let Some(picture) = self.picture.as_ref().map(|it| it.0.clone()) else { return Ok(()) };
        let (mut is_timed, backdrop) = (false, self.settings.backdrop());
        if let Some(effect) = &self.player.effect {
            let mut emitter = self.player.particles.emitter_mut(self.player.emitter)?;
            effect
                .properties
                .iter()
                .try_for_each(|it| emitter.set_property(&it.name, self.settings.value_of(it)))?;
            self.meter.read(&self.player);
            self.follow_framing(encoder)?;
            let steps = self.clock.is_playing && !self.clock.is_seeking();
            is_timed = self.is_timed && steps && self.meter.time_step(&mut self.player);
            let before = self.player.time;
            self.clock.advance(&mut self.player, encoder, dt)?;
            is_timed &= self.player.time > before;
        }
        let view = self.view(size_of(picture.texture()));
        if is_timed {
            self.meter.time_drawing(&mut self.player, encoder, |player, encoder| {
                player.draw(encoder, &view, backdrop, &picture)
            })?;
        }
        self.player.show_layers(|_, name| session.stack.is_shown(name))?;
        // The moments on the way to a seek's end are not shown.
        if self.clock.is_seeking() && self.player.effect.is_some() {
            return Ok(());
        }
        self.player.draw(encoder, &view, backdrop, &picture)?;
        if let Some(export) = self.export.take() {
            let (time, view) = (self.player.time, self.view(export.size));
            self.developing = Some(export.record(&mut self.player, encoder, &view, backdrop)?);
            if export.flipbook.is_some() {
                self.return_to(time);
            }
        }
        Ok(())
    }

    fn follow_framing(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
    ) -> Result<(), particles::Error> {
        if std::mem::take(&mut self.wants_framing) {
            let time = self.clock.time(&self.player);
            self.framing = Some(Framing::rehearse(&mut self.player, encoder)?);
            self.return_to(time);
        }
        if let Some(found) = self.framing.as_ref().and_then(Framing::camera) {
            let Camera { yaw, pitch, .. } = self.camera;
            (self.camera, self.framing) =
                (Camera { yaw, pitch, ..found.unwrap_or(self.camera) }, None);
        }
        Ok(())
    }

    /// After the player has been used for something else.
    fn return_to(&mut self, time: f64) {
        self.clock.invalidate(&self.player);
        self.clock.seek(time);
    }
}
