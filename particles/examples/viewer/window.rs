//! The effect in a window, reloaded whenever its file changes.

use std::path::Path;
use std::sync::Arc;
use std::time::SystemTime;

use effect_stage::{Camera, FORMAT, new_texture, size_of};
use eframe::egui::{self, Key};
use eframe::egui_wgpu::{RenderState, WgpuSetupCreateNew};
use particles::glam::UVec2;
use particles::wgpu;

use crate::Result;
use crate::arguments::{Arguments, Scene};
use crate::stage::Stage;

/// Radians of orbit for each point dragged.
const DRAG: f32 = 0.005;
/// Points of scrolling that bring the camera a tenth nearer.
const NOTCH: f32 = 40.0;
/// Seconds. After a stall, the effect carries on from where it was.
const LONGEST_FRAME: f32 = 0.1;

pub fn run(arguments: &Arguments) -> Result<()> {
    let mut options = eframe::NativeOptions::default();
    options.viewport.inner_size = arguments.size.map(|it| it.as_vec2().to_array().into());
    options.wgpu_options.wgpu_setup = WgpuSetupCreateNew {
        // So that the largest layers fit.
        device_descriptor: Arc::new(|adapter| wgpu::DeviceDescriptor {
            required_limits: adapter.limits(),
            ..Default::default()
        }),
        ..WgpuSetupCreateNew::without_display_handle()
    }
    .into();
    let mut outcome = Ok(());
    let ended = eframe::run_native(
        &arguments.scene.effect.display().to_string(),
        options,
        Box::new(|creation| {
            let gpu = creation.wgpu_render_state.clone().ok_or("eframe opened no GPU")?;
            Ok(Box::new(Viewer::new(gpu, arguments, &mut outcome)?))
        }),
    );
    let cause = match ended {
        Ok(()) => return outcome,
        Err(eframe::Error::AppCreation(error)) => return Err(error),
        Err(eframe::Error::WinitEventLoop(error)) => {
            // winit puts the place in its own source before the cause.
            let error = error.to_string();
            error.split_once(": ").map_or(&*error, |cut| cut.1).to_owned()
        }
        Err(error) => error.to_string(),
    };
    Err(format!("cannot open a window; try --headless ({cause})").into())
}

struct Viewer<'a> {
    scene: &'a Scene,
    loaded: Option<(SystemTime, u64)>,
    gpu: RenderState,
    stage: Stage,
    /// What the stage is drawn to, and egui's name for it.
    picture: Option<(wgpu::TextureView, egui::TextureId)>,
    camera: Camera,
    paused: bool,
    restart: bool,
    outcome: &'a mut Result<()>,
}

fn stamp(path: &Path) -> Option<(SystemTime, u64)> {
    let metadata = path.metadata().ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}

impl<'a> Viewer<'a> {
    fn new(
        gpu: RenderState,
        arguments: &'a Arguments,
        outcome: &'a mut Result<()>,
    ) -> Result<Self> {
        let scene = &arguments.scene;
        let loaded = stamp(&scene.effect);
        let mut stage = Stage::load(&gpu.device, &gpu.queue, scene)?;
        // A short rehearsal shows how much room the effect takes.
        let camera = arguments.camera.map_or_else(|| stage.rehearse(&[1, 4, 15, 40], 0.05), Ok)?;
        Ok(Self {
            scene,
            loaded,
            gpu,
            stage,
            picture: None,
            camera,
            paused: false,
            restart: true,
            outcome,
        })
    }

    fn orbit(&mut self, input: &egui::InputState) {
        let camera = &mut self.camera;
        if input.pointer.any_down() {
            let turn = input.pointer.delta() * DRAG;
            camera.yaw -= turn.x;
            camera.pitch = (camera.pitch + turn.y).clamp(-1.5, 1.5);
        }
        let zoom = 0.9f32.powf(input.smooth_scroll_delta.y / NOTCH);
        camera.distance = (camera.distance * zoom).clamp(0.01, 1e6);
    }

    fn obey(&mut self, input: &egui::InputState) {
        if self.camera.follows {
            self.orbit(input);
        }
        for event in &input.events {
            if let egui::Event::Key { key, pressed: true, repeat: false, .. } = event {
                self.paused ^= *key == Key::Space;
                self.restart |= *key == Key::R;
            }
        }
    }

    fn reload_if_changed(&mut self) {
        let now = stamp(&self.scene.effect);
        if std::mem::replace(&mut self.loaded, now) == now {
            return;
        }
        match Stage::load(&self.gpu.device, &self.gpu.queue, self.scene) {
            Ok(stage) => {
                eprintln!("reloaded {}", self.scene.effect.display());
                (self.stage, self.paused) = (stage, false);
            }
            Err(error) => eprintln!("error: {error}; still showing the last good version"),
        }
    }

    /// The picture, made afresh if it has another size.
    fn picture(&mut self, size: UVec2) -> (wgpu::TextureView, egui::TextureId) {
        let RenderState { device, renderer, .. } = &self.gpu;
        if let Some((_, id)) = self.picture.take_if(|it| size_of(it.0.texture()) != size) {
            renderer.write().free_texture(&id);
        }
        let create = || {
            let picture = new_texture(device, FORMAT, size);
            // egui takes the sRGB codes as they are.
            let format = Some(FORMAT.remove_srgb_suffix());
            let view = picture
                .texture()
                .create_view(&wgpu::TextureViewDescriptor { format, ..Default::default() });
            let id =
                renderer.write().register_native_texture(device, &view, wgpu::FilterMode::Nearest);
            (picture, id)
        };
        self.picture.get_or_insert_with(create).clone()
    }

    fn frame(&mut self, ui: &mut egui::Ui) -> Result<()> {
        ui.input(|input| self.obey(input));
        self.reload_if_changed();
        if std::mem::take(&mut self.restart) || self.stage.has_ended()? {
            self.stage.restart()?;
        }

        let points = ui.available_size();
        let pixels = <[f32; 2]>::from(points * ui.pixels_per_point());
        let (picture, id) = self.picture(pixels.map(|side| (side.round() as u32).max(1)).into());
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        let dt = ui.input(|input| input.stable_dt).min(LONGEST_FRAME);
        if !self.paused {
            self.stage.step(&mut encoder, dt)?;
        }
        self.stage.draw(&mut encoder, &picture, self.camera)?;
        self.gpu.queue.submit([encoder.finish()]);
        ui.image((id, points));
        ui.request_repaint();
        Ok(())
    }
}

impl eframe::App for Viewer<'_> {
    fn ui(&mut self, ui: &mut egui::Ui, _: &mut eframe::Frame) {
        if let Err(error) = self.frame(ui) {
            *self.outcome = Err(error);
            ui.send_viewport_cmd(egui::ViewportCommand::Close);
        }
    }
}
