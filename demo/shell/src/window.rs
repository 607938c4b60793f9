//! Running in a window. The game draws into a canvas, as it does headless, and eframe shows that.

use std::io::Write;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};
use eframe::egui::{self, ViewportCommand};
use eframe::egui_wgpu::{RenderState, SurfaceConfig, WgpuSetupCreateNew};
use tracing::debug;

use crate::app::App;
use crate::canvas::Canvas;
use crate::input::{Command, Input};
use crate::visibility::Visibility;
use crate::{Flags, Game, Gpu, Profile};

/// A longer frame than this, in seconds, plays in slow motion: physics takes eight steps at most.
const LONGEST_FRAME: f32 = 8.0 / 60.0;
/// How often a hidden window looks whether it is shown again. The game stands still meanwhile.
const HIDDEN_POLL: Duration = Duration::from_millis(200);

/// Plays until the window closes. `None` where there is no display.
pub fn run<G: Game>(flags: &Flags, own_flags: &G::Flags) -> Option<Result<()>> {
    let (mut outcome, mut has_display) = (Ok(()), false);
    let ended = eframe::run_native(
        G::TITLE,
        options(flags),
        Box::new(|creation| {
            has_display = true;
            Ok(Box::new(Window::<G>::open(creation, flags, own_flags, &mut outcome)?))
        }),
    );
    Some(match ended {
        Ok(()) => outcome,
        Err(eframe::Error::WinitEventLoop(error)) if !has_display => {
            debug!("no display: {error}");
            return None;
        }
        Err(eframe::Error::AppCreation(error)) => Err(anyhow::Error::from_boxed(error)),
        Err(eframe::Error::Wgpu(error)) => Err(anyhow!("{error}").context(Gpu::NO_ADAPTER)),
        Err(error) => Err(anyhow!("the window failed: {error}")),
    })
}

fn options(flags: &Flags) -> eframe::NativeOptions {
    let mut options = eframe::NativeOptions { dithering: false, ..Default::default() };
    // The size that suits the GPU follows, once there is one.
    let size = flags.size.unwrap_or([640, 360]).map(|side| side.min(8192) as f32);
    options.viewport = options.viewport.with_inner_size(size);
    options.wgpu_options.surface = SurfaceConfig::HIGH_THROUGHPUT;
    options.wgpu_options.wgpu_setup = WgpuSetupCreateNew {
        instance_descriptor: Gpu::instance_descriptor(),
        power_preference: Gpu::POWER,
        device_descriptor: Arc::new(Gpu::device_descriptor),
        ..WgpuSetupCreateNew::without_display_handle()
    }
    .into();
    options
}

struct Window<'a, G> {
    app: App<G>,
    /// How the run ends. After an error nothing more is played or written.
    outcome: &'a mut Result<()>,
    egui: RenderState,
    canvas: Canvas,
    /// The canvas, to egui.
    picture: egui::TextureId,
    /// Asked of the window in its first frame, when its scale is known.
    first_size: Option<[u32; 2]>,
    visibility: Visibility,
    input: Input,
    last_frame: Instant,
    frame_seconds: f32,
    is_over: bool,
}

impl<'a, G: Game> Window<'a, G> {
    fn open(
        creation: &eframe::CreationContext,
        flags: &Flags,
        own_flags: &G::Flags,
        outcome: &'a mut Result<()>,
    ) -> Result<Self> {
        let egui = creation.wgpu_render_state.clone().context("eframe opened no GPU")?;
        let gpu = Gpu::adopt(egui.adapter.clone(), egui.device.clone(), egui.queue.clone());
        let profile = Profile::choose(flags, &gpu);
        let canvas = Canvas::new(&gpu, profile.size)?;
        let filter = wgpu::FilterMode::Nearest;
        let picture =
            egui.renderer.write().register_native_texture(&gpu.device, &canvas.view, filter);
        Ok(Self {
            app: App::new(gpu, flags.clone(), own_flags, &profile)?,
            outcome,
            egui,
            canvas,
            picture,
            first_size: Some(profile.size),
            visibility: Visibility::new(creation),
            input: Input::default(),
            last_frame: Instant::now(),
            frame_seconds: 0.05,
            is_over: false,
        })
    }

    fn play(&mut self, ui: &egui::Ui) -> Result<()> {
        let (controls, commands) = ui.input(|state| self.input.read(state));
        commands.into_iter().try_for_each(|command| self.obey(command))?;
        match self.first_size.take() {
            Some(size) => {
                let points = egui::Vec2::from(size.map(|side| side as f32)) / ui.pixels_per_point();
                ui.send_viewport_cmd(ViewportCommand::InnerSize(points));
            }
            None => self.fit_canvas(ui.max_rect().size() * ui.pixels_per_point())?,
        }

        // More than a second is a pause, and says nothing of the frame rate.
        let elapsed = std::mem::replace(&mut self.last_frame, Instant::now()).elapsed();
        let elapsed = elapsed.as_secs_f32().min(1.0);
        self.frame_seconds += (elapsed - self.frame_seconds) * (2.0 * elapsed).min(1.0);
        self.app.fps = Some(self.frame_seconds.recip());
        self.app.frame(&controls, elapsed.min(LONGEST_FRAME), Some(&self.canvas))?;
        self.app.save_frame(&self.canvas)?;
        self.is_over |= self.app.is_over();
        self.shoot_if_due(false)
    }

    fn obey(&mut self, command: Command) -> Result<()> {
        match command {
            Command::ToggleLog => self.app.shows_log ^= true,
            Command::PrintPose => {
                if let Some(flags) = self.app.game.pose_flags() {
                    // A closed pipe is no reason to end the game.
                    let _ = writeln!(std::io::stdout(), "{flags}");
                }
            }
            Command::Reset => self.app.reset()?,
            Command::Quit => self.is_over = true,
        }
        Ok(())
    }

    fn fit_canvas(&mut self, pixels: egui::Vec2) -> Result<()> {
        let Gpu { device, .. } = &self.app.gpu;
        let most = device.limits().max_texture_dimension_2d;
        let size = [pixels.x, pixels.y].map(|side| (side.round() as u32).clamp(1, most));
        if size != self.canvas.size() {
            self.canvas = Canvas::new(&self.app.gpu, size)?;
            self.egui.renderer.write().update_egui_texture_from_wgpu_texture(
                device,
                &self.canvas.view,
                wgpu::FilterMode::Nearest,
                self.picture,
            );
            self.app.resize(size)?;
        }
        Ok(())
    }

    fn shoot_if_due(&mut self, is_last: bool) -> Result<()> {
        if self.app.screenshot_is_due(is_last) {
            self.app.save_screenshot(&self.canvas)?;
        }
        Ok(())
    }
}

impl<G: Game> eframe::App for Window<'_, G> {
    /// This alone is called while eframe knows the window to be covered or minimised.
    fn logic(&mut self, context: &egui::Context, _: &mut eframe::Frame) {
        context.request_repaint_after(HIDDEN_POLL);
    }

    fn ui(&mut self, ui: &mut egui::Ui, _: &mut eframe::Frame) {
        if !self.is_over && !self.visibility.is_unmapped() {
            *self.outcome = self.play(ui);
            self.is_over |= self.outcome.is_err();
            ui.request_repaint();
        }
        if self.is_over {
            ui.send_viewport_cmd(ViewportCommand::Close);
        }
        let whole = egui::Rect::from_min_max(egui::Pos2::ZERO, egui::pos2(1.0, 1.0));
        ui.painter().image(self.picture, ui.max_rect(), whole, egui::Color32::WHITE);
    }

    fn on_exit(&mut self) {
        if self.outcome.is_ok() {
            *self.outcome = self.shoot_if_due(true).and_then(|()| self.app.finish());
        }
    }
}
