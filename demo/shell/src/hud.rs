//! The text over the picture.

use eframe::egui::{self, Align, Align2, Color32, FontId, Painter, Pos2, Rect, pos2, vec2};
use eframe::egui_wgpu;

use crate::canvas::Canvas;
use crate::gpu::Gpu;

const KEYS: &str = "L network log · P print pose · R reset · Esc quit";
const TEXT: Color32 = Color32::from_rgb(214, 222, 236);
const MARGIN: f32 = 10.0;

/// What the HUD says in a frame.
#[derive(PartialEq)]
pub struct Captions {
    /// Frames a second; with it comes the key help. A headless picture has neither.
    pub fps: Option<u32>,
    pub credits: String,
    pub notices: Vec<String>,
    pub waiting: bool,
    /// The network log's newest lines, when it is open.
    pub log: Option<String>,
}

pub struct Hud {
    /// The help for the game's keys and the shell's.
    keys: String,
    context: egui::Context,
    renderer: egui_wgpu::Renderer,
    /// What the renderer's buffers hold.
    laid_out: Option<Layout>,
}

struct Layout {
    captions: Captions,
    screen: egui_wgpu::ScreenDescriptor,
    shapes: Vec<egui::ClippedPrimitive>,
}

impl Hud {
    pub fn new(gpu: &Gpu, game_keys: &str) -> Self {
        let renderer = egui_wgpu::Renderer::new(&gpu.device, Canvas::FORMAT, Default::default());
        Self {
            keys: format!("{game_keys} · {KEYS}"),
            context: egui::Context::default(),
            renderer,
            laid_out: None,
        }
    }

    pub fn draw(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        target: &wgpu::TextureView,
        captions: Captions,
    ) {
        let size = [target.texture().width(), target.texture().height()];
        let holds = |old: &Layout| old.captions == captions && old.screen.size_in_pixels == size;
        let kept = self.laid_out.take().filter(holds);
        let layout = kept.unwrap_or_else(|| self.lay_out(gpu, encoder, size, captions));
        let pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("HUD"),
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: target,
                depth_slice: None,
                resolve_target: None,
                ops: wgpu::Operations { load: wgpu::LoadOp::Load, store: wgpu::StoreOp::Store },
            })],
            ..Default::default()
        });
        self.renderer.render(&mut pass.forget_lifetime(), &layout.shapes, &layout.screen);
        self.laid_out = Some(layout);
    }

    fn lay_out(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        size_in_pixels: [u32; 2],
        captions: Captions,
    ) -> Layout {
        // Text keeps its share of a large picture, and stays legible in a small one.
        let pixels_per_point = (size_in_pixels[1] as f32 / 200.0).round().max(4.0) / 4.0;
        let points = vec2(size_in_pixels[0] as f32, size_in_pixels[1] as f32) / pixels_per_point;
        let screen = Rect::from_min_size(Pos2::ZERO, points);
        let mut input = egui::RawInput { screen_rect: Some(screen), ..Default::default() };
        input.viewports.entry(input.viewport_id).or_default().native_pixels_per_point =
            Some(pixels_per_point);
        let mut output =
            self.context.run_ui(input, |ui| paint(ui.painter(), screen, &self.keys, &captions));

        let shapes = self.context.tessellate(output.shapes, pixels_per_point);
        for (id, deltas) in output.textures_delta.set.drain() {
            for delta in &deltas {
                self.renderer.update_texture(&gpu.device, &gpu.queue, id, delta);
            }
        }
        let screen = egui_wgpu::ScreenDescriptor { size_in_pixels, pixels_per_point };
        // The command buffers that this returns come from paint callbacks, and there are none.
        self.renderer.update_buffers(&gpu.device, &gpu.queue, encoder, &shapes, &screen);
        // The only texture is the font's, which is never freed.
        output.textures_delta.free.clear();
        Layout { captions, screen, shapes }
    }
}

fn paint(painter: &Painter, screen: Rect, keys: &str, captions: &Captions) {
    let area = screen.shrink(MARGIN);
    let label = |at: Pos2, anchor: Align2, text: &str, font: FontId, shade: u8| {
        let galley = painter.layout(text.to_owned(), font, TEXT, area.width().max(1.0));
        let rect = anchor.anchor_size(at, galley.size());
        painter.rect_filled(rect.expand2(vec2(5.0, 2.0)), 3.0, Color32::from_black_alpha(shade));
        painter.galley(rect.min, galley, TEXT);
        // Where the next label in this corner goes.
        pos2(at.x, if anchor.y() == Align::Min { rect.bottom() + 7.0 } else { rect.top() - 7.0 })
    };
    let small = || FontId::proportional(if screen.height() < 300.0 { 10.0 } else { 12.0 });
    let foot = label(area.right_bottom(), Align2::RIGHT_BOTTOM, &captions.credits, small(), 90);
    let mut next = area.left_top();
    if let Some(fps) = captions.fps {
        next = label(next, Align2::LEFT_TOP, &format!("{fps} FPS · {keys}"), small(), 90);
    }
    for notice in &captions.notices {
        next = label(next, Align2::LEFT_TOP, notice, small(), 90);
    }
    if let Some(log) = &captions.log {
        // The newest lines that fit above the credits.
        let font = FontId::monospace(11.0);
        let height = |text: &str| {
            painter.layout(text.to_owned(), font.clone(), TEXT, area.width().max(1.0)).size().y
        };
        let mut text = log.as_str();
        while let Some((_, rest)) = text.split_once('\n').filter(|_| next.y + height(text) > foot.y)
        {
            text = rest;
        }
        label(next, Align2::LEFT_TOP, text, font, 190);
    }
    if captions.waiting {
        let at = pos2(area.center().x, area.height() * 0.3);
        label(
            at,
            Align2::CENTER_CENTER,
            "Waiting for the world to load…",
            FontId::proportional(22.0),
            130,
        );
    }
}
