//! Buttons with a drawn symbol, since the built-in font has none.

use std::f32::consts::TAU;

use eframe::egui::{Response, Sense, Shape, Stroke, Ui, Vec2, vec2};

#[derive(Clone, Copy)]
pub enum Icon {
    Remove,
    Reset,
    Raise,
    One,
    Between,
    Restart,
    Back,
    Play,
    Pause,
    Forward,
}

/// From -1 to 1, with Y down.
type Outline = &'static [[f32; 2]];

const LEFT_BAR: Outline = &[[-1.0, -1.0], [-0.6, -1.0], [-0.6, 1.0], [-1.0, 1.0]];

impl Icon {
    /// Its lines, and its convex areas.
    fn outlines(self) -> [&'static [Outline]; 2] {
        match self {
            Self::Remove => [&[&[[-0.8, -0.8], [0.8, 0.8]], &[[-0.8, 0.8], [0.8, -0.8]]], &[]],
            Self::Reset => [&[], &[&[[-1.2, -1.1], [-0.2, -0.2], [-1.2, -0.1]]]],
            Self::Raise => [&[&[[-0.9, 0.5], [0.0, -0.5], [0.9, 0.5]]], &[]],
            Self::One => [&[], &[&[[0.0, -0.6], [0.6, 0.0], [0.0, 0.6], [-0.6, 0.0]]]],
            Self::Between => [
                &[
                    &[[-1.0, 0.0], [1.0, 0.0]],
                    &[[-1.0, -0.8], [-1.0, 0.8]],
                    &[[1.0, -0.8], [1.0, 0.8]],
                ],
                &[],
            ],
            Self::Restart => [&[], &[LEFT_BAR, &[[1.0, -1.0], [1.0, 1.0], [-0.5, 0.0]]]],
            Self::Back => [&[&[[0.4, -0.9], [-0.5, 0.0], [0.4, 0.9]]], &[]],
            Self::Play => [&[], &[&[[-0.7, -1.0], [1.0, 0.0], [-0.7, 1.0]]]],
            Self::Pause => [
                &[],
                &[
                    &[[-0.8, -1.0], [-0.2, -1.0], [-0.2, 1.0], [-0.8, 1.0]],
                    &[[0.2, -1.0], [0.8, -1.0], [0.8, 1.0], [0.2, 1.0]],
                ],
            ],
            Self::Forward => [&[&[[-0.4, -0.9], [0.5, 0.0], [-0.4, 0.9]]], &[]],
        }
    }

    /// As high as a row, and with no frame until the pointer is on it.
    pub fn small(self, ui: &mut Ui, name: &str, tip: &str) -> Response {
        self.show(ui, Vec2::splat(ui.spacing().interact_size.y), false, name).on_hover_text(tip)
    }

    pub fn large(self, ui: &mut Ui, name: &str) -> Response {
        self.show(ui, vec2(26.0, 22.0), true, name)
    }

    fn show(self, ui: &mut Ui, size: Vec2, is_framed: bool, name: &str) -> Response {
        let (rect, response) = ui.allocate_exact_size(size, Sense::click());
        let (visuals, painter) = (ui.style().interact(&response), ui.painter());
        if is_framed || response.hovered() || response.has_focus() {
            painter.rect_filled(rect, visuals.corner_radius, visuals.weak_bg_fill);
        }
        let (color, place) =
            (visuals.text_color(), |point: Vec2| rect.center() + point * 0.24 * size.y);
        let ([lines, areas], points) = (self.outlines(), |outline: Outline| {
            outline.iter().map(|&it| place(it.into())).collect()
        });
        painter.extend(lines.iter().map(|it| Shape::line(points(it), (1.4, color))));
        painter
            .extend(areas.iter().map(|it| Shape::convex_polygon(points(it), color, Stroke::NONE)));
        if let Self::Reset = self {
            painter.line(
                (0..=12).map(|nth| place(Vec2::angled(TAU * (0.6 + nth as f32 / 15.0)))).collect(),
                (1.4, color),
            );
        }
        super::named(response, name)
    }
}
