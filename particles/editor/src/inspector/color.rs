//! Linear colours that may be brighter than white.

use eframe::egui::color_picker::{Alpha, color_picker_hsva_2d, show_color_at};
use eframe::egui::{
    Color32, Popup, PopupCloseBehavior, Rgba, Sense, Slider, StrokeKind, Ui, Vec2, ecolor::Hsva,
};
use serde_json::Value;

use super::numbers;
use crate::document::Path;
use crate::document::format::{self, Slot, number};
use crate::widgets;

const BRIGHTEST: f32 = 200.0;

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
        ui.spacing_mut().slider_width = 220.0;
        let mut changed = color_picker_hsva_2d(ui, &mut picked, Alpha::OnlyBlend);
        ui.spacing_mut().slider_width = 110.0;
        changed |= ui
            .add(Slider::new(&mut intensity, 1.0..=BRIGHTEST).logarithmic(true).text("Intensity"))
            .changed();
        if changed {
            let [r, g, b] = picked.to_rgb().map(|it| it * intensity);
            *value = [r, g, b, picked.a]
                .map(|it| number((f64::from(it) * 1e4).round() / 1e4))
                .into_iter()
                .collect();
        }
        ui.data_mut(|data| data.insert_temp(button.id, (value.clone(), picked, intensity)));
    });
}

fn split(color: &[f64]) -> (Hsva, f32) {
    let [r, g, b, a] = [0, 1, 2, 3].map(|nth| color[nth].max(0.0) as f32);
    let intensity = r.max(g).max(b).max(1.0);
    (Hsva { a: a.min(1.0), ..Hsva::from_rgb([r, g, b].map(|it| it / intensity)) }, intensity)
}
