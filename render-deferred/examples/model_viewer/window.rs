//! The window, its surface and its input.

use std::sync::Arc;
use std::time::Instant;

use render_deferred::glam::Vec2;
use render_deferred::{Quality, wgpu};
use winit::application::ApplicationHandler;
use winit::event::{MouseScrollDelta, WindowEvent};
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::keyboard::{KeyCode, PhysicalKey};
use winit::window::{Window, WindowId};

use crate::viewer::Viewer;
use crate::{Options, Outcome};

pub fn run(options: Options) -> Outcome {
    let events = EventLoop::new().map_err(|_| "cannot open a window; try --screenshot FILE")?;
    let mut app = App { options, shown: None, outcome: Ok(()) };
    events.run_app(&mut app)?;
    app.outcome
}

struct App {
    options: Options,
    shown: Option<Shown>,
    outcome: Outcome,
}

impl App {
    fn stop_on_error(&mut self, events: &ActiveEventLoop, outcome: Outcome) {
        if outcome.is_err() {
            self.outcome = outcome;
            events.exit();
        }
    }
}

impl ApplicationHandler for App {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        let opened = Shown::open(events, &self.options).map(|shown| self.shown = Some(shown));
        self.stop_on_error(events, opened);
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        if event == WindowEvent::CloseRequested {
            events.exit();
        } else if let Some(shown) = &mut self.shown {
            let handled = shown.handle(event);
            self.stop_on_error(events, handled);
        }
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // The surface has to go before the display does.
        self.shown = None;
    }
}

struct Shown {
    window: Arc<Window>,
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    device: wgpu::Device,
    queue: wgpu::Queue,
    viewer: Viewer,
    last_frame: Instant,
    cursor: Vec2,
    is_dragging: bool,
}

impl Shown {
    fn open(events: &ActiveEventLoop, options: &Options) -> Outcome<Self> {
        let window = Arc::new(
            events.create_window(Window::default_attributes().with_title("model_viewer"))?,
        );
        let instance =
            wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        let surface = instance.create_surface(window.clone())?;
        let wanted = wgpu::RequestAdapterOptions {
            compatible_surface: Some(&surface),
            ..Default::default()
        };
        let adapter = pollster::block_on(instance.request_adapter(&wanted))?;
        let (device, queue) = pollster::block_on(adapter.request_device(&Default::default()))?;
        let is_software = adapter.get_info().device_type == wgpu::DeviceType::Cpu;
        let quality = if is_software { Quality::Low } else { Quality::High };
        let mut shown = Self {
            config: surface.get_default_config(&adapter, 1, 1).ok_or("the GPU cannot present")?,
            viewer: Viewer::new(&device, &queue, options, quality)?,
            last_frame: Instant::now(),
            cursor: Vec2::ZERO,
            is_dragging: false,
            window,
            surface,
            device,
            queue,
        };
        shown.configure();
        Ok(shown)
    }

    fn configure(&mut self) {
        let size = self.window.inner_size();
        (self.config.width, self.config.height) = (size.width.max(1), size.height.max(1));
        self.surface.configure(&self.device, &self.config);
    }

    fn handle(&mut self, event: WindowEvent) -> Outcome {
        match event {
            WindowEvent::Resized(_) => self.configure(),
            WindowEvent::RedrawRequested => self.redraw()?,
            WindowEvent::MouseInput { state, .. } => self.is_dragging = state.is_pressed(),
            WindowEvent::CursorMoved { position, .. } => {
                let cursor = Vec2::new(position.x as f32, position.y as f32);
                let moved = cursor - std::mem::replace(&mut self.cursor, cursor);
                if self.is_dragging {
                    self.viewer.turn(moved * 0.006);
                }
            }
            WindowEvent::MouseWheel { delta, .. } => self.viewer.zoom(match delta {
                MouseScrollDelta::LineDelta(_, lines) => lines,
                MouseScrollDelta::PixelDelta(pixels) => pixels.y as f32 / 40.0,
            }),
            WindowEvent::KeyboardInput { event, .. } if event.state.is_pressed() => {
                match event.physical_key {
                    PhysicalKey::Code(KeyCode::Space) => self.viewer.next_clip()?,
                    PhysicalKey::Code(KeyCode::KeyV) => self.viewer.next_debug_view()?,
                    PhysicalKey::Code(KeyCode::ArrowLeft) => self.viewer.hours -= 0.1,
                    PhysicalKey::Code(KeyCode::ArrowRight) => self.viewer.hours += 0.1,
                    _ => {}
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn redraw(&mut self) -> Outcome {
        self.window.request_redraw();
        let wgpu::CurrentSurfaceTexture::Success(frame) = self.surface.get_current_texture() else {
            self.configure();
            return Ok(());
        };
        let seconds = std::mem::replace(&mut self.last_frame, Instant::now()).elapsed();
        let mut encoder = self.device.create_command_encoder(&Default::default());
        self.viewer.draw(&mut encoder, &frame.texture, seconds.as_secs_f32())?;
        self.queue.submit([encoder.finish()]);
        self.queue.present(frame);
        Ok(())
    }
}
