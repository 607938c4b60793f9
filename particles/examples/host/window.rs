//! A winit window with a wgpu surface. Nothing here is about particles.

use std::sync::Arc;
use std::time::Instant;

use particles::wgpu::{self, CurrentSurfaceTexture};
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::{Window, WindowId};

use crate::{Host, Result};

/// Seconds. After a stall, the scene carries on from where it was.
const LONGEST_FRAME: f32 = 0.1;

/// Shows the host until the window is closed.
pub fn run() -> Result<()> {
    let events = EventLoop::new().map_err(|error| {
        // winit puts the place in its own source before the cause.
        let error = error.to_string();
        format!("cannot open a window: {}", error.split_once(": ").map_or(&*error, |cut| cut.1))
    })?;
    let mut app = App { screen: None, outcome: Ok(()) };
    events.run_app(&mut app)?;
    app.outcome
}

struct App {
    screen: Option<Screen>,
    outcome: Result<()>,
}

struct Screen {
    window: Arc<Window>,
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    host: Host,
    last_frame: Instant,
}

impl Screen {
    fn open(events: &ActiveEventLoop) -> Result<Self> {
        let attributes = Window::default_attributes().with_title("particles in a host's pass");
        let window = Arc::new(events.create_window(attributes)?);
        let instance =
            wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        let surface = instance.create_surface(window.clone())?;
        let options = wgpu::RequestAdapterOptions {
            compatible_surface: Some(&surface),
            ..Default::default()
        };
        let adapter = pollster::block_on(instance.request_adapter(&options))?;
        let wanted =
            wgpu::DeviceDescriptor { required_limits: adapter.limits(), ..Default::default() };
        let (device, queue) = pollster::block_on(adapter.request_device(&wanted))?;
        let mut config = surface
            .get_default_config(&adapter, 1, 1)
            .ok_or("the GPU cannot draw to the window")?;
        let formats = surface.get_capabilities(&adapter).formats;
        config.format =
            formats.into_iter().find(|format| format.is_srgb()).unwrap_or(config.format);
        config.present_mode = wgpu::PresentMode::Fifo;
        let host = Host::new(device, queue, config.format)?;
        let mut screen = Self { window, surface, config, host, last_frame: Instant::now() };
        screen.fit();
        Ok(screen)
    }

    fn fit(&mut self) {
        let size = self.window.inner_size();
        (self.config.width, self.config.height) = (size.width.max(1), size.height.max(1));
        self.surface.configure(&self.host.device, &self.config);
    }

    fn redraw(&mut self) -> Result<()> {
        self.window.request_redraw();
        let (CurrentSurfaceTexture::Success(frame) | CurrentSurfaceTexture::Suboptimal(frame)) =
            self.surface.get_current_texture()
        else {
            self.fit();
            return Ok(());
        };
        let dt = std::mem::replace(&mut self.last_frame, Instant::now()).elapsed().as_secs_f32();
        self.host.frame(&frame.texture.create_view(&Default::default()), dt.min(LONGEST_FRAME))?;
        self.host.queue.present(frame);
        Ok(())
    }
}

impl ApplicationHandler for App {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        self.outcome = Screen::open(events).map(|screen| self.screen = Some(screen));
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(screen) = &mut self.screen else { return };
        match event {
            WindowEvent::CloseRequested => events.exit(),
            WindowEvent::Resized(_) => screen.fit(),
            WindowEvent::RedrawRequested => self.outcome = screen.redraw(),
            _ => {}
        }
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        if self.outcome.is_err() {
            events.exit();
        }
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // The surface must go while the display connection is still open.
        self.screen = None;
    }
}
