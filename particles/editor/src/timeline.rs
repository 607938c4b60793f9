//! The transport, and a ruler with the effect's bursts on it.

use eframe::egui::{
    Align2, Color32, ComboBox, DragValue, FontId, Key, Modifiers, Rect, Sense, Shape, Stroke, Ui,
    pos2, remap, remap_clamp, vec2,
};
use particles::Effect;

use crate::document::Path;
use crate::preview::Preview;
use crate::preview::clock::{LONGEST, STEP};
use crate::theme;
use crate::widgets::{self, Icon};

const SPEEDS: [f32; 6] = [0.05, 0.1, 0.25, 0.5, 1.0, 2.0];
const RULER_HEIGHT: f32 = 34.0;
/// The least points between numbers on the ruler.
const LABEL_GAP: f32 = 56.0;
/// More would only blur together.
const MAX_MARKS: usize = 400;

/// Gives the burst whose mark was clicked.
pub fn show(ui: &mut Ui, preview: &mut Preview) -> Option<Path> {
    ui.horizontal_centered(|ui| {
        transport(ui, preview);
        ruler(ui, preview)
    })
    .inner
}

fn transport(ui: &mut Ui, Preview { clock, player, .. }: &mut Preview) {
    // A focused widget has its own uses for these keys.
    let is_free = ui.memory(|it| it.focused().is_none());
    let mut button = |icon: Icon, name: &str, key: Key| {
        let button = icon.large(ui, name);
        button.on_hover_text(format!("{name} ({})", key.name())).clicked()
            | (is_free && ui.input_mut(|it| it.consume_key(Modifiers::NONE, key)))
    };
    if button(Icon::Restart, "Restart", Key::Home) {
        clock.seek(0.0);
    }
    if button(Icon::Back, "Step back", Key::ArrowLeft) {
        clock.step_by(player, -1.0);
    }
    let (icon, name) = if clock.is_playing { (Icon::Pause, "Pause") } else { (Icon::Play, "Play") };
    if button(icon, name, Key::Space) {
        clock.is_playing ^= true;
        let has_ended = clock.end.map_or_else(
            || player.particles.is_finished(player.emitter).unwrap_or(false),
            |end| player.time >= end,
        );
        if clock.is_playing && has_ended {
            clock.seek(0.0);
        }
    }
    if button(Icon::Forward, "Step forward", Key::ArrowRight) {
        clock.step_by(player, 1.0);
    }
    let mut time = clock.time(player);
    let field = DragValue::new(&mut time)
        .speed(STEP)
        .range(0.0..=LONGEST)
        .clamp_existing_to_range(false)
        .update_while_editing(false)
        .fixed_decimals(2)
        .suffix(" s");
    let field = ui.add_sized([58.0, 22.0], field).accessible_name("Time");
    if field.has_focus() || field.dragged() {
        clock.is_playing = false;
    }
    if field.changed() {
        clock.seek(time);
    }
    let speeds = ComboBox::from_id_salt("speed")
        .width(58.0)
        .selected_text(format!("{}×", clock.speed))
        .show_ui(ui, |ui| {
            for speed in SPEEDS {
                ui.selectable_value(&mut clock.speed, speed, format!("{speed}×"));
            }
        });
    speeds.response.accessible_name("Speed").on_hover_text("Slow motion");
    ui.toggle_value(&mut clock.loops, "Loop")
        .on_hover_text("Play again when the effect has finished, or at the end that you set");
    let mut has_end = clock.end.is_some();
    if ui
        .toggle_value(&mut has_end, "End")
        .on_hover_text("Stop or loop at a time of your own")
        .changed()
    {
        clock.end = has_end.then(|| clock.length(player));
    }
    if let Some(end) = &mut clock.end {
        ui.add(DragValue::new(end).speed(0.02).range(STEP..=LONGEST).max_decimals(2).suffix(" s"))
            .accessible_name("End time");
    }
}

/// Each firing within `length`, and its burst.
fn bursts(effect: &Effect, length: f32) -> impl Iterator<Item = (f32, usize, usize)> {
    let lap = effect.duration.unwrap_or(f32::INFINITY);
    let laps = if effect.r#loop { (length / lap).ceil() as u32 } else { 1 };
    let all = effect.layers.iter().enumerate().flat_map(|(layer, it)| {
        it.spawn.bursts.iter().enumerate().map(move |(index, burst)| (layer, index, burst))
    });
    let firings = all.flat_map(move |(layer, index, burst)| {
        let cycles = move || {
            (0..burst.cycles)
                .map(|cycle| burst.time + cycle as f32 * burst.interval)
                .take_while(move |&it| it < lap.min(length))
        };
        (0..laps).flat_map(move |nth| {
            cycles().map(move |time| {
                (if nth == 0 { time } else { time + nth as f32 * lap }, layer, index)
            })
        })
    });
    firings.take(MAX_MARKS).filter(move |it| it.0 <= length)
}

fn ruler(ui: &mut Ui, Preview { clock, player, .. }: &mut Preview) -> Option<Path> {
    let (frame, area) =
        ui.allocate_exact_size(vec2(ui.available_width(), RULER_HEIGHT), Sense::click_and_drag());
    let (area, rect, painter) =
        (widgets::named(area, "Timeline"), frame.shrink2(vec2(8.0, 0.0)), ui.painter_at(frame));
    // The scale stands still under the pointer.
    let length = ui
        .data(|it| it.get_temp(area.id))
        .filter(|_| area.is_pointer_button_down_on())
        .unwrap_or(clock.length(player) as f32);
    ui.data_mut(|it| it.insert_temp(area.id, length));
    let x_of = |time: f32| remap(time, 0.0..=length, rect.x_range());
    painter.rect_filled(frame, 3, theme::CANVAS);
    if let Some(duration) = player.effect.as_ref().and_then(|it| it.duration) {
        painter.rect_filled(rect.with_max_x(x_of(duration.min(length))), 0, theme::RAISED);
    }
    let least = length * LABEL_GAP / rect.width().max(1.0);
    let decade = 10f32.powf(least.log10().floor());
    let gap = [1.0, 2.0, 5.0]
        .map(|it| it * decade)
        .into_iter()
        .find(|&it| it >= least)
        .unwrap_or(10.0 * decade);
    for time in (0..=(length / gap) as u32).map(|nth| nth as f32 * gap) {
        painter.vline(x_of(time), rect.y_range(), (1.0, Color32::from_white_alpha(14)));
        painter.text(
            pos2(x_of(time) + 3.0, rect.top() + 1.0),
            Align2::LEFT_TOP,
            (time * 1e3).round() / 1e3,
            FontId::proportional(10.0),
            theme::FAINT,
        );
    }

    let mut clicked = None;
    for (nth, (time, layer, index)) in
        player.effect.iter().flat_map(|it| bursts(it, length)).enumerate()
    {
        let (center, path) = (
            pos2(x_of(time), rect.bottom() - 9.0),
            Path::layer(layer).key("spawn").key("bursts").index(index),
        );
        let corners = [vec2(0.0, -5.0), vec2(5.0, 0.0), vec2(0.0, 5.0), vec2(-5.0, 0.0)]
            .map(|it| center + it);
        painter.add(Shape::convex_polygon(
            corners.into(),
            theme::ACCENT,
            Stroke::new(1.0, theme::CANVAS),
        ));
        let mark = ui.interact(
            Rect::from_center_size(center, vec2(10.0, 10.0)),
            area.id.with(nth),
            Sense::click(),
        );
        let name = player.effect.as_ref().map_or("", |it| &it.layers[layer].name);
        let words = format!("Burst of {name} at {time:.2} s");
        clicked =
            clicked.or(widgets::named(mark, &words).on_hover_text(words).clicked().then_some(path));
    }
    if let Some(pointer) = area.interact_pointer_pos() {
        clock.is_playing = false;
        clock.seek(remap_clamp(pointer.x, rect.x_range(), 0.0..=length).into());
    }
    painter.vline(x_of(clock.time(player) as f32), rect.y_range(), (2.0, Color32::WHITE));
    clicked
}
