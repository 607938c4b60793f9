//! The window and its input.

use eframe::egui::{self, Key};
use render_deferred::glam::Vec2;

use crate::support::{self, Canvas};
use crate::viewer::Viewer;
use crate::{Options, Outcome};

/// Radians of orbit for each point dragged.
const DRAG: f32 = 0.006;
/// Points of scrolling to a step of zoom.
const NOTCH: f32 = 40.0;

pub fn run(options: Options) -> Outcome {
    let mut outcome = Ok(());
    let ended = eframe::run_native(
        "model_viewer",
        Default::default(),
        Box::new(|creation| {
            let gpu = creation.wgpu_render_state.as_ref().ok_or("eframe opened no GPU")?;
            let viewer = Viewer::new(&gpu.device, &gpu.queue, &options, support::quality(gpu))?;
            Ok(Box::new(Window { viewer, canvas: Canvas::new(gpu), outcome: &mut outcome }))
        }),
    );
    match ended {
        Ok(()) => outcome,
        Err(eframe::Error::AppCreation(error)) => Err(error),
        Err(error) => Err(format!("cannot open a window; try --screenshot FILE ({error})").into()),
    }
}

struct Window<'a> {
    viewer: Viewer,
    canvas: Canvas,
    outcome: &'a mut Outcome,
}

impl Window<'_> {
    fn obey(&mut self, input: &egui::InputState) -> Outcome {
        if input.pointer.any_down() {
            self.viewer.turn(Vec2::from(<[f32; 2]>::from(input.pointer.delta())) * DRAG);
        }
        self.viewer.zoom(input.smooth_scroll_delta.y / NOTCH);
        let presses = |key| input.num_presses(key) as f32;
        self.viewer.hours += 0.1 * (presses(Key::ArrowRight) - presses(Key::ArrowLeft));
        if input.key_pressed(Key::Space) {
            self.viewer.next_clip()?;
        }
        if input.key_pressed(Key::V) {
            self.viewer.next_debug_view()?;
        }
        Ok(())
    }

    fn frame(&mut self, ui: &mut egui::Ui) -> Outcome {
        let seconds = ui.input(|input| self.obey(input).map(|()| input.stable_dt))?;
        self.canvas.show(ui, |encoder, output| self.viewer.draw(encoder, output, seconds))
    }
}

impl eframe::App for Window<'_> {
    fn ui(&mut self, ui: &mut egui::Ui, _: &mut eframe::Frame) {
        if let Err(error) = self.frame(ui) {
            *self.outcome = Err(error);
            ui.send_viewport_cmd(egui::ViewportCommand::Close);
        }
    }
}
