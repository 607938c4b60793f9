//! A winit window with a wgpu surface, for the examples.

use std::error::Error;
use std::sync::Arc;
use std::time::Instant;

use particles::glam::UVec2;
use particles::wgpu::{self, CurrentSurfaceTexture};
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::{Window, WindowId};

pub type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// What a window shows.
pub trait Scene {
    fn frame(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        target: &wgpu::TextureView,
        dt: f32,
    ) -> Result<()>;

    fn event(&mut self, _event: &WindowEvent) {}
}

pub fn size_of(view: &wgpu::TextureView) -> UVec2 {
    UVec2::new(view.texture().width(), view.texture().height())
}

/// A texture to render to, sample and copy.
pub fn attachment(
    device: &wgpu::Device,
    size: UVec2,
    format: wgpu::TextureFormat,
) -> wgpu::TextureView {
    use wgpu::TextureUsages as Usages;
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: Usages::RENDER_ATTACHMENT
            | Usages::TEXTURE_BINDING
            | Usages::COPY_SRC
            | Usages::COPY_DST,
        view_formats: &[],
    });
    texture.create_view(&Default::default())
}

pub fn color_attachment(
    view: &wgpu::TextureView,
    load: wgpu::LoadOp<wgpu::Color>,
) -> Option<wgpu::RenderPassColorAttachment<'_>> {
    let ops = wgpu::Operations { load, store: wgpu::StoreOp::Store };
    Some(wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops })
}

/// Ends a program, with one line if it failed.
pub fn exit(outcome: Result<()>) -> std::process::ExitCode {
    let Err(error) = outcome else { return std::process::ExitCode::SUCCESS };
    eprintln!("error: {error}");
    std::process::ExitCode::FAILURE
}

/// Shows the scene that `create` makes until the window is closed.
pub fn run<S: Scene>(
    title: &str,
    create: impl FnMut(&wgpu::Device, &wgpu::Queue, wgpu::TextureFormat) -> Result<S>,
) -> Result<()> {
    let events = EventLoop::new().map_err(|error| {
        // winit puts the place in its own source before the cause.
        let error = error.to_string();
        format!("cannot open a window: {}", error.split_once(": ").map_or(&*error, |cut| cut.1))
    })?;
    let mut shell = Shell { title, create, open: None, outcome: Ok(()) };
    events.run_app(&mut shell)?;
    shell.outcome
}

struct Shell<'a, S, F> {
    title: &'a str,
    create: F,
    open: Option<(Screen, S)>,
    outcome: Result<()>,
}

struct Screen {
    window: Arc<Window>,
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    device: wgpu::Device,
    queue: wgpu::Queue,
    last_frame: Instant,
}

impl Screen {
    fn open(events: &ActiveEventLoop, title: &str) -> Result<Self> {
        let window =
            Arc::new(events.create_window(Window::default_attributes().with_title(title))?);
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
        let mut screen =
            Self { window, surface, config, device, queue, last_frame: Instant::now() };
        screen.fit();
        Ok(screen)
    }

    fn fit(&mut self) {
        let size = self.window.inner_size();
        (self.config.width, self.config.height) = (size.width.max(1), size.height.max(1));
        self.surface.configure(&self.device, &self.config);
    }

    fn redraw(&mut self, scene: &mut impl Scene) -> Result<()> {
        self.window.request_redraw();
        let frame = match self.surface.get_current_texture() {
            CurrentSurfaceTexture::Success(frame) | CurrentSurfaceTexture::Suboptimal(frame) => {
                frame
            }
            _ => {
                self.fit();
                return Ok(());
            }
        };
        let dt = std::mem::replace(&mut self.last_frame, Instant::now()).elapsed().as_secs_f32();
        let mut encoder = self.device.create_command_encoder(&Default::default());
        scene.frame(&mut encoder, &frame.texture.create_view(&Default::default()), dt.min(0.1))?;
        self.queue.submit([encoder.finish()]);
        self.queue.present(frame);
        Ok(())
    }
}

impl<S: Scene, F> ApplicationHandler for Shell<'_, S, F>
where
    F: FnMut(&wgpu::Device, &wgpu::Queue, wgpu::TextureFormat) -> Result<S>,
{
    fn resumed(&mut self, events: &ActiveEventLoop) {
        self.outcome = Screen::open(events, self.title).and_then(|screen| {
            let scene = (self.create)(&screen.device, &screen.queue, screen.config.format)?;
            self.open = Some((screen, scene));
            Ok(())
        });
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some((screen, scene)) = &mut self.open else { return };
        match event {
            WindowEvent::CloseRequested => events.exit(),
            WindowEvent::Resized(_) => screen.fit(),
            WindowEvent::RedrawRequested => self.outcome = screen.redraw(scene),
            other => scene.event(&other),
        }
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        if self.outcome.is_err() {
            events.exit();
        }
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // The surface must go while the display connection is still open.
        self.open = None;
    }
}
