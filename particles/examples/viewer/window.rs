//! The effect in a window, reloaded whenever its file changes.

use std::path::Path;
use std::sync::Arc;
use std::time::SystemTime;

use eframe::egui::{self, Key};
use eframe::egui_wgpu::{RenderState, WgpuSetupCreateNew};
use particles::glam::UVec2;
use particles::wgpu;

use crate::Result;
use crate::stage::{self, FORMAT, Orbit, Stage};

/// Radians of orbit for each point dragged.
const DRAG: f32 = 0.005;
/// Points of scrolling that bring the camera a tenth nearer.
const NOTCH: f32 = 40.0;
/// Seconds. After a stall, the effect carries on from where it was.
const LONGEST_FRAME: f32 = 0.1;

pub fn run(path: &Path) -> Result<()> {
    let mut options = eframe::NativeOptions::default();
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
        &path.display().to_string(),
        options,
        Box::new(|creation| {
            let gpu = creation.wgpu_render_state.clone().ok_or("eframe opened no GPU")?;
            Ok(Box::new(Viewer::new(gpu, path, &mut outcome)?))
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
    path: &'a Path,
    loaded: Option<(SystemTime, u64)>,
    gpu: RenderState,
    stage: Stage,
    /// What the stage is drawn to, and egui's name for it.
    picture: Option<(wgpu::Texture, egui::TextureId)>,
    orbit: Orbit,
    paused: bool,
    restart: bool,
    outcome: &'a mut Result<()>,
}

fn stamp(path: &Path) -> Option<(SystemTime, u64)> {
    let metadata = path.metadata().ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}

impl<'a> Viewer<'a> {
    fn new(gpu: RenderState, path: &'a Path, outcome: &'a mut Result<()>) -> Result<Self> {
        let loaded = stamp(path);
        let mut stage = Stage::load(&gpu.device, &gpu.queue, path)?;
        // A short rehearsal shows how much room the effect takes.
        let mut seen = Vec::new();
        for steps in [5, 15, 40] {
            stage.advance(steps, 0.05)?;
            seen.extend(stage.read()?.concat());
        }
        let orbit = Orbit::around(&seen);
        Ok(Self {
            path,
            loaded,
            gpu,
            stage,
            picture: None,
            orbit,
            paused: false,
            restart: true,
            outcome,
        })
    }

    fn obey(&mut self, input: &egui::InputState) {
        if input.pointer.any_down() {
            let turn = input.pointer.delta() * DRAG;
            self.orbit.yaw -= turn.x;
            self.orbit.pitch = (self.orbit.pitch + turn.y).clamp(-1.5, 1.5);
        }
        let zoom = 0.9f32.powf(input.smooth_scroll_delta.y / NOTCH);
        self.orbit.distance = (self.orbit.distance * zoom).clamp(0.01, 1e6);
        for event in &input.events {
            if let egui::Event::Key { key, pressed: true, repeat: false, .. } = event {
                self.paused ^= *key == Key::Space;
                self.restart |= *key == Key::R;
            }
        }
    }

    fn reload_if_changed(&mut self) {
        let now = stamp(self.path);
        if std::mem::replace(&mut self.loaded, now) == now {
            return;
        }
        match Stage::load(&self.gpu.device, &self.gpu.queue, self.path) {
            Ok(stage) => {
                eprintln!("reloaded {}", self.path.display());
                (self.stage, self.paused) = (stage, false);
            }
            Err(error) => eprintln!("error: {error}; still showing the last good version"),
        }
    }

    /// The picture, made afresh if it has another size.
    fn picture(&mut self, size: UVec2) -> (wgpu::Texture, egui::TextureId) {
        let RenderState { device, renderer, .. } = &self.gpu;
        if let Some((_, id)) = self.picture.take_if(|(texture, _)| stage::size_of(texture) != size)
        {
            renderer.write().free_texture(&id);
        }
        let create = || {
            let texture = stage::new_texture(device, size);
            // egui takes the sRGB codes as they are.
            let format = Some(FORMAT.remove_srgb_suffix());
            let view =
                texture.create_view(&wgpu::TextureViewDescriptor { format, ..Default::default() });
            let id =
                renderer.write().register_native_texture(device, &view, wgpu::FilterMode::Nearest);
            (texture, id)
        };
        self.picture.get_or_insert_with(create).clone()
    }

    fn frame(&mut self, ui: &mut egui::Ui) -> Result<()> {
        ui.input(|input| self.obey(input));
        self.reload_if_changed();
        let mut emitter = self.stage.particles.emitter_mut(self.stage.emitter)?;
        emitter.set_paused(self.paused);
        if std::mem::take(&mut self.restart) {
            emitter.reset();
        }

        let points = ui.available_size();
        let pixels = <[f32; 2]>::from(points * ui.pixels_per_point());
        let (texture, id) = self.picture(pixels.map(|side| (side.round() as u32).max(1)).into());
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        let dt = ui.input(|input| input.stable_dt).min(LONGEST_FRAME);
        self.stage.particles.simulate(&mut encoder, dt)?;
        self.stage.draw(&mut encoder, &texture, self.orbit)?;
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
