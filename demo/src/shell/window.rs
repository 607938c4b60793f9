//! Running in a window.

use std::io::Write;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use tracing::debug;
use wgpu::CurrentSurfaceTexture;
use winit::application::ApplicationHandler;
use winit::dpi::PhysicalSize;
use winit::event::{StartCause, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::{Window, WindowId};

use super::app::App;
use super::canvas::Canvas;
use super::gpu::Gpu;
use super::input::{Command, Input};
use super::profile::Profile;
use super::visibility::Visibility;
use crate::Flags;

/// A longer frame than this, in seconds, plays in slow motion: physics takes eight steps at most.
const LONGEST_FRAME: f32 = 8.0 / 60.0;
/// How often a hidden window looks whether it is shown again.
const HIDDEN_POLL: Duration = Duration::from_millis(200);

/// The display's events, or `None` where there is no display.
pub fn connect() -> Option<EventLoop<()>> {
    EventLoop::new().inspect_err(|error| debug!("no display: {error}")).ok()
}

pub fn run(event_loop: EventLoop<()>, flags: Flags) -> Result<()> {
    let mut handler = Handler { flags: Some(flags), play: None, outcome: Ok(()) };
    event_loop.run_app(&mut handler).context("the connection to the display failed")?;
    handler.outcome
}

struct Handler {
    flags: Option<Flags>,
    play: Option<Play>,
    outcome: Result<()>,
}

impl ApplicationHandler for Handler {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        match self.flags.take().map(|flags| Play::open(event_loop, flags)) {
            Some(Ok(play)) => self.play = Some(play),
            Some(Err(error)) => {
                self.outcome = Err(error);
                event_loop.exit();
            }
            None => {}
        }
    }

    fn new_events(&mut self, _: &ActiveEventLoop, cause: StartCause) {
        if let (StartCause::ResumeTimeReached { .. }, Some(play)) = (cause, &self.play) {
            play.window.request_redraw();
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        let resting_until = self.play.as_ref().and_then(|play| play.resting_until);
        let ahead = resting_until.map_or(ControlFlow::Wait, ControlFlow::WaitUntil);
        event_loop.set_control_flow(ahead);
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(play) = &mut self.play else { return };
        match play.handle(&event) {
            Ok(Flow::Continue) => return,
            Ok(Flow::Stop) => self.outcome = play.finish(),
            Err(error) => self.outcome = Err(error),
        }
        // The surface has to go while the display is still there.
        self.play = None;
        event_loop.exit();
    }
}

enum Flow {
    Continue,
    Stop,
}

struct Play {
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    /// The surface has to be configured before its next use.
    stale: bool,
    instance: wgpu::Instance,
    window: Arc<Window>,
    visibility: Visibility,
    /// While the window is hidden the game stands still, and looks again at this time.
    resting_until: Option<Instant>,
    app: App,
    input: Input,
    last_frame: Instant,
    frame_seconds: f32,
}

impl Play {
    fn open(event_loop: &ActiveEventLoop, flags: Flags) -> Result<Self> {
        let attributes = Window::default_attributes().with_title("Foxrain").with_visible(false);
        // The first frames can come before the resize to the size that suits the GPU.
        let attributes = attributes.with_inner_size(PhysicalSize::<u32>::from(
            flags.size.unwrap_or([640, 360]).map(|side| side.min(8192)),
        ));
        let window =
            Arc::new(event_loop.create_window(attributes).context("cannot open a window")?);
        let instance = Gpu::instance();
        let surface =
            instance.create_surface(window.clone()).context("cannot draw in the window")?;
        let gpu = Gpu::open(&instance, Some(&surface))?;
        let profile = Profile::choose(&flags, &gpu);
        let [width, height] = profile.size;

        let mut config = surface
            .get_default_config(&gpu.adapter, width, height)
            .context("the GPU cannot draw in the window")?;
        let offered = surface.get_capabilities(&gpu.adapter);
        // egui blends in gamma space, and the renderer encodes sRGB itself.
        let plain = [wgpu::TextureFormat::Bgra8Unorm, wgpu::TextureFormat::Rgba8Unorm];
        config.format =
            plain.into_iter().find(|f| offered.formats.contains(f)).unwrap_or(config.format);
        config.usage |= offered.usages & wgpu::TextureUsages::COPY_DST;
        config.present_mode = wgpu::PresentMode::AutoVsync;

        let app = App::new(gpu, flags, &profile, config.format)?;
        let _ = window.request_inner_size(PhysicalSize::new(width, height));
        window.set_visible(true);
        window.request_redraw();
        let (input, last_frame) = (Input::default(), Instant::now());
        Ok(Self {
            surface,
            config,
            stale: true,
            instance,
            visibility: Visibility::new(&window),
            resting_until: None,
            window,
            app,
            input,
            last_frame,
            frame_seconds: 0.05,
        })
    }

    fn handle(&mut self, event: &WindowEvent) -> Result<Flow> {
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => return Ok(Flow::Stop),
            WindowEvent::Resized(_) => {
                self.stale = true;
                self.window.request_redraw();
            }
            WindowEvent::Occluded(is_covered) => {
                self.visibility.is_covered = *is_covered;
                self.window.request_redraw();
            }
            WindowEvent::RedrawRequested => self.redraw()?,
            _ => match self.input.handle(event, &mut self.app.world.camera.orbit) {
                Some(Command::ToggleLog) => self.app.shows_log ^= true,
                Some(Command::PrintPose) => {
                    if let Some(flags) = self.app.world.pose_flags() {
                        // A closed pipe is no reason to end the game.
                        let _ = writeln!(std::io::stdout(), "{flags}");
                    }
                }
                Some(Command::Reset) => self.app.reset()?,
                Some(Command::Quit) => return Ok(Flow::Stop),
                None => {}
            },
        }
        Ok(if self.app.is_over() { Flow::Stop } else { Flow::Continue })
    }

    fn redraw(&mut self) -> Result<()> {
        if self.visibility.is_hidden(&self.window) {
            self.resting_until = Some(Instant::now() + HIDDEN_POLL);
            return Ok(());
        }
        if self.resting_until.take().is_some() {
            self.last_frame = Instant::now();
        }
        if self.stale {
            let PhysicalSize { width, height } = self.window.inner_size();
            if width == 0 || height == 0 {
                // Minimised. The next resize starts the frames again.
                return Ok(());
            }
            let most = self.app.gpu.device.limits().max_texture_dimension_2d;
            (self.config.width, self.config.height) = (width.min(most), height.min(most));
            self.surface.configure(&self.app.gpu.device, &self.config);
            self.app.resize([self.config.width, self.config.height])?;
            self.stale = false;
        }
        self.window.request_redraw();
        let Some(picture) = self.acquire()? else { return Ok(()) };

        let elapsed =
            std::mem::replace(&mut self.last_frame, Instant::now()).elapsed().as_secs_f32();
        self.frame_seconds += (elapsed - self.frame_seconds) * (2.0 * elapsed).min(1.0);
        self.app.fps = Some(self.frame_seconds.recip());
        let velocity = self.input.velocity(self.app.world.camera.orbit);
        let view = picture.texture.create_view(&Default::default());
        self.app.frame(velocity, elapsed.min(LONGEST_FRAME), Some(&view))?;
        self.window.pre_present_notify();
        self.app.gpu.queue.present(picture);
        self.save_pictures(false)
    }

    fn acquire(&mut self) -> Result<Option<wgpu::SurfaceTexture>> {
        match self.surface.get_current_texture() {
            CurrentSurfaceTexture::Success(picture) => return Ok(Some(picture)),
            CurrentSurfaceTexture::Suboptimal(picture) => {
                self.stale = self.window.inner_size()
                    != PhysicalSize::new(self.config.width, self.config.height);
                return Ok(Some(picture));
            }
            CurrentSurfaceTexture::Timeout => {}
            CurrentSurfaceTexture::Occluded => std::thread::sleep(Duration::from_millis(50)),
            CurrentSurfaceTexture::Outdated => self.stale = true,
            CurrentSurfaceTexture::Lost => {
                self.surface = self
                    .instance
                    .create_surface(self.window.clone())
                    .context("the window's surface was lost")?;
                self.stale = true;
            }
            CurrentSurfaceTexture::Validation => {
                self.app.gpu.check()?;
                bail!("the window's surface cannot be drawn in");
            }
        }
        Ok(None)
    }

    /// A window's own picture cannot be read everywhere, so a saved one is drawn again.
    fn save_pictures(&mut self, last: bool) -> Result<()> {
        let shoots = self.app.screenshot_is_due(last);
        if shoots || (self.app.flags.frames.is_some() && !last) {
            let canvas = Canvas::new(&self.app.gpu, self.app.world.viewport, self.config.format)?;
            self.app.draw_still(&canvas, 1)?;
            self.app.save_frame(&canvas)?;
            if shoots {
                self.app.save_screenshot(&canvas)?;
            }
        }
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        self.save_pictures(true)?;
        self.app.finish()
    }
}
