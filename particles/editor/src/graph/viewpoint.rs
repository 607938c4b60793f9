//! Which part of the canvas shows, and how large.

use eframe::egui::{Pos2, Rect, Response, Ui, Vec2, emath::TSTransform};

const ZOOMS: [f32; 2] = [0.005, 2.0];
/// Points of scrolling that double the zoom.
const SCROLL_TO_DOUBLE: f32 = 300.0;
/// Points around a framed graph.
const MARGIN: f32 = 24.0;

#[derive(Clone, Copy)]
pub struct Viewpoint {
    /// The point of the canvas that is in the middle.
    center: Pos2,
    zoom: f32,
}

impl Viewpoint {
    /// It shows all of `content`, no larger than life.
    pub fn around(content: Rect, screen: Rect) -> Self {
        let content = if content.is_finite() { content } else { Rect::ZERO };
        let zoom = ((screen.size() - Vec2::splat(2.0 * MARGIN))
            / content.size().max(Vec2::splat(1.0)))
        .min_elem();
        Self { center: content.center(), zoom: zoom.clamp(ZOOMS[0], 1.0) }
    }

    pub fn to_screen(self, screen: Rect) -> TSTransform {
        TSTransform::new(screen.center().to_vec2() - self.center.to_vec2() * self.zoom, self.zoom)
    }

    pub fn pan(&mut self, points: Vec2) {
        self.center -= points / self.zoom;
    }

    /// About the pointer.
    pub fn zoom_by_wheel(&mut self, ui: &Ui, background: &Response) {
        let Some(pointer) =
            ui.input(|it| it.pointer.hover_pos()).filter(|_| background.contains_pointer())
        else {
            return;
        };
        let factor =
            ui.input(|it| it.zoom_delta() * (it.smooth_scroll_delta.y / SCROLL_TO_DOUBLE).exp2());
        let zoom = (self.zoom * factor).clamp(ZOOMS[0], ZOOMS[1]);
        self.center += (pointer - background.rect.center()) * (1.0 / self.zoom - 1.0 / zoom);
        self.zoom = zoom;
    }
}
