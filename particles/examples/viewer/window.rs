//! The effect in a window, reloaded whenever its file changes.

use std::path::Path;
use std::time::SystemTime;

use particles::glam::Vec2;
use particles::wgpu;
use winit::event::{MouseScrollDelta, WindowEvent};
use winit::keyboard::{KeyCode, PhysicalKey};

use crate::shell::{self, Result};
use crate::stage::{Orbit, Stage};

struct Viewer<'a> {
    path: &'a Path,
    loaded: Option<(SystemTime, u64)>,
    device: wgpu::Device,
    queue: wgpu::Queue,
    stage: Stage,
    orbit: Orbit,
    cursor: Vec2,
    dragging: bool,
    paused: bool,
    restart: bool,
}

pub fn run(path: &Path) -> Result<()> {
    shell::run(&path.display().to_string(), |device, queue, format| {
        let loaded = stamp(path);
        let mut stage = Stage::load(device, queue, format, path)?;
        // A short rehearsal shows how much room the effect takes.
        let mut seen = Vec::new();
        for steps in [5, 15, 40] {
            stage.advance(steps, 0.05)?;
            seen.extend(stage.read()?.concat());
        }
        Ok(Viewer {
            path,
            loaded,
            device: device.clone(),
            queue: queue.clone(),
            stage,
            orbit: Orbit::around(&seen),
            cursor: Vec2::ZERO,
            dragging: false,
            paused: false,
            restart: true,
        })
    })
}

fn stamp(path: &Path) -> Option<(SystemTime, u64)> {
    let metadata = path.metadata().ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}

impl shell::Scene for Viewer<'_> {
    fn frame(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        target: &wgpu::TextureView,
        dt: f32,
    ) -> Result<()> {
        let now = stamp(self.path);
        if std::mem::replace(&mut self.loaded, now) != now {
            match Stage::load(&self.device, &self.queue, target.texture().format(), self.path) {
                Ok(stage) => {
                    eprintln!("reloaded {}", self.path.display());
                    (self.stage, self.paused) = (stage, false);
                }
                Err(error) => eprintln!("error: {error}; still showing the last good version"),
            }
        }
        let mut emitter = self.stage.particles.emitter_mut(self.stage.emitter)?;
        emitter.set_paused(self.paused);
        if std::mem::take(&mut self.restart) {
            emitter.reset();
        }
        self.stage.particles.simulate(encoder, dt)?;
        self.stage.draw(encoder, target, self.orbit)
    }

    fn event(&mut self, event: &WindowEvent) {
        match event {
            WindowEvent::MouseInput { state, .. } => self.dragging = state.is_pressed(),
            WindowEvent::CursorMoved { position, .. } => {
                let now = Vec2::new(position.x as f32, position.y as f32);
                let turn = (now - std::mem::replace(&mut self.cursor, now)) * 0.005;
                if self.dragging {
                    self.orbit.yaw -= turn.x;
                    self.orbit.pitch = (self.orbit.pitch + turn.y).clamp(-1.5, 1.5);
                }
            }
            WindowEvent::MouseWheel { delta, .. } => {
                let lines = match delta {
                    MouseScrollDelta::LineDelta(_, lines) => *lines,
                    MouseScrollDelta::PixelDelta(pixels) => pixels.y as f32 / 40.0,
                };
                self.orbit.distance = (self.orbit.distance * 0.9f32.powf(lines)).clamp(0.01, 1e6);
            }
            WindowEvent::KeyboardInput { event, .. }
                if event.state.is_pressed() && !event.repeat =>
            {
                self.paused ^= event.physical_key == PhysicalKey::Code(KeyCode::Space);
                self.restart |= event.physical_key == PhysicalKey::Code(KeyCode::KeyR);
            }
            _ => {}
        }
    }
}
