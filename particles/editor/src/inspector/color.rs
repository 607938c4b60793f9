//! Linear colours that may be brighter than white.

use eframe::egui::color_picker::show_color_at;
use eframe::egui::{
    Color32, Mesh, Popup, PopupCloseBehavior, Rgba, Sense, Slider, SliderClamping, StrokeKind, Ui,
    Vec2, ecolor::Hsva, vec2,
};
use serde_json::Value;

use super::numbers;
use crate::document::Path;
use crate::document::format::{self, Slot, number};
use crate::widgets;

const BRIGHTEST: f32 = 200.0;
const PICKER_WIDTH: f32 = 232.0;
/// Cells along each side of a pad.
const PAD_CELLS: u32 = 18;
/// A pad is even to the eye, and the colour is linear.
const GAMMA: f32 = 2.2;

/// As a screen can show it, with its hue kept.
pub fn displayed(color: &[f64]) -> Color32 {
    let [r, g, b, a] = [0, 1, 2, 3].map(|nth| color.get(nth).map_or(1.0, |&it| it.max(0.0) as f32));
    let intensity = r.max(g).max(b).max(1.0);
    Rgba::from_rgba_unmultiplied(r / intensity, g / intensity, b / intensity, a.min(1.0)).into()
}

pub fn field(ui: &mut Ui, slot: Slot, value: &mut Value, path: &Path) -> Option<()> {
    format::numbers(value).filter(|it| it.len() == 4)?;
    swatch(ui, value, path);
    numbers::vector(ui, slot, 4, value, path)
}

/// It opens a picker for the hue, with the intensity apart. `value` has four numbers.
pub fn swatch(ui: &mut Ui, value: &mut Value, path: &Path) {
    let color = format::numbers(value).unwrap_or_default();
    let (rect, button) =
        ui.allocate_exact_size(Vec2::splat(ui.spacing().interact_size.y), Sense::click());
    let button = widgets::named(button, &format!("Pick {path}"));
    show_color_at(ui.painter(), displayed(&color), rect);
    ui.painter().rect_stroke(rect, 1, ui.style().interact(&button).fg_stroke, StrokeKind::Inside);
    let popup = Popup::from_toggle_button_response(&button)
        .close_behavior(PopupCloseBehavior::CloseOnClickOutside);
    popup.show(|ui| {
        // A grey has no hue and a dim colour no intensity, so what was picked is kept while it gives the value.
        let kept = ui
            .data(|data| data.get_temp::<(Value, Hsva, f32)>(button.id))
            .filter(|it| it.0 == *value);
        let (mut picked, mut intensity) = kept.map_or_else(|| split(&color), |it| (it.1, it.2));
        let mut shade = vec2(picked.s, 1.0 - picked.v);
        let mut hue = vec2(picked.h, 0.5);
        let mut changed =
            pad(ui, "Shade", 150.0, &mut shade, |at| Hsva::new(picked.h, at.x, 1.0 - at.y, 1.0));
        changed |= pad(ui, "Hue", 16.0, &mut hue, |at| Hsva::new(at.x, 1.0, 1.0, 1.0));
        (picked.h, picked.s, picked.v) = (hue.x.min(0.9999), shade.x, 1.0 - shade.y);
        ui.spacing_mut().slider_width = 120.0;
        changed |= ui
            .add(
                Slider::new(&mut picked.a, 0.0..=1.0).clamping(SliderClamping::Edits).text("Alpha"),
            )
            .changed();
        changed |= ui
            .add(
                Slider::new(&mut intensity, 1.0..=BRIGHTEST)
                    .clamping(SliderClamping::Edits)
                    .logarithmic(true)
                    .text("Intensity"),
            )
            .changed();
        if changed {
            let [r, g, b] = picked.to_rgb().map(|it| it.powf(GAMMA) * intensity);
            *value = [r, g, b, picked.a]
                .map(|it| number((f64::from(it) * 1e4).round() / 1e4))
                .into_iter()
                .collect();
        }
        ui.data_mut(|data| data.insert_temp(button.id, (value.clone(), picked, intensity)));
    });
}

/// A rectangle of colours, with a mark `at` a place from 0 to 1. Gives whether that was moved.
fn pad(
    ui: &mut Ui,
    name: &str,
    height: f32,
    at: &mut Vec2,
    color_at: impl Fn(Vec2) -> Hsva,
) -> bool {
    let (rect, area) = ui.allocate_exact_size(vec2(PICKER_WIDTH, height), Sense::click_and_drag());
    let pointer = widgets::named(area, name).interact_pointer_pos();
    *at = pointer.map_or(*at, |pointer| (rect.clamp(pointer) - rect.min) / rect.size());
    let (mut mesh, side) = (Mesh::default(), PAD_CELLS + 1);
    for corner in 0..side * side {
        let place = vec2((corner % side) as f32, (corner / side) as f32) / PAD_CELLS as f32;
        let [r, g, b] = color_at(place).to_rgb().map(|it| (255.0 * it) as u8);
        mesh.colored_vertex(rect.lerp_inside(place), Color32::from_rgb(r, g, b));
        if place.max_elem() < 1.0 {
            mesh.add_triangle(corner, corner + 1, corner + side);
            mesh.add_triangle(corner + 1, corner + side, corner + side + 1);
        }
    }
    ui.painter().add(mesh);
    for (radius, color) in [(5.0, Color32::WHITE), (6.5, Color32::BLACK)] {
        ui.painter().circle_stroke(rect.lerp_inside(*at), radius, (1.5, color));
    }
    pointer.is_some()
}

fn split(color: &[f64]) -> (Hsva, f32) {
    let [r, g, b, a] = [0, 1, 2, 3].map(|nth| color[nth].max(0.0) as f32);
    let intensity = r.max(g).max(b).max(1.0);
    (
        Hsva {
            a: a.min(1.0),
            ..Hsva::from_rgb([r, g, b].map(|it| (it / intensity).powf(1.0 / GAMMA)))
        },
        intensity,
    )
}
