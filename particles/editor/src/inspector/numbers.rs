//! Numbers, vectors and ranges. Each field gives `None`, and shows nothing, for a value of another form.

use std::ops::RangeInclusive;

use eframe::egui::{DragValue, Response, Ui, vec2};
use particles::description::Kind;
use serde_json::Value;

use super::color;
use crate::document::Path;
use crate::document::format::{Slot, number, numbers};
use crate::widgets;

/// A drag of this many points crosses a short range, or doubles a value.
const SWEEP: f64 = 150.0;
const SHORT_RANGE: f64 = 10.0;

pub struct Number<'a> {
    pub slot: Slot,
    pub range: RangeInclusive<f64>,
    pub width: f32,
    pub unit: Option<&'a str>,
}

impl Number<'_> {
    pub fn of(slot: Slot, width: f32) -> Self {
        Self { slot, range: slot.key.range.clone(), width, unit: None }
    }

    /// `value` is a number. It keeps its digits until it is changed.
    pub fn show(self, ui: &mut Ui, value: &mut Value, name: &Path) -> Response {
        let is_whole = matches!(self.slot.kind.innermost(), Kind::Integer);
        let (before, span) = (value.as_f64().unwrap_or(0.0), self.range.end() - self.range.start());
        let speed = match is_whole {
            true => (before.abs() / SWEEP).max(0.05),
            false if span <= SHORT_RANGE => span / SWEEP,
            // A number that can change its sign must get through zero.
            false if before == 0.0 || *self.range.start() < 0.0 => before.abs().max(1.0) / SWEEP,
            false => before.abs().max(0.01) / SWEEP,
        };
        let mut dragged = before;
        let field = DragValue::new(&mut dragged)
            .speed(speed)
            .min_size(vec2(self.width, 0.0))
            .range(self.range)
            .clamp_existing_to_range(false)
            .update_while_editing(false)
            .custom_formatter(|number, _| {
                if is_whole { number.round().to_string() } else { (number as f32).to_string() }
            })
            .custom_parser(|text| {
                text.trim().replace(',', ".").parse().ok().filter(|it: &f64| it.is_finite())
            })
            .suffix(
                self.unit
                    .map_or_else(String::new, |unit| format!(" {}", unit.trim_start_matches('1'))),
            )
            .clip_text(true);
        let response = ui
            .add_sized(vec2(self.width, ui.spacing().interact_size.y), field)
            .accessible_name(name.to_string());
        if dragged as f32 != before as f32 || (is_whole && dragged.round() != before.round()) {
            *value = number(if is_whole { dragged.round() } else { dragged });
        }
        response
    }
}

/// Of each of `count` fields that fill the row.
pub fn share(ui: &Ui, count: usize) -> f32 {
    ((ui.available_width() + ui.spacing().item_spacing.x) / count as f32
        - ui.spacing().item_spacing.x)
        .floor()
        .max(12.0)
}

/// A lone number is a vector of one.
pub fn vector(ui: &mut Ui, slot: Slot, width: usize, value: &mut Value, path: &Path) -> Option<()> {
    numbers(value).filter(|it| it.len() == width && value.is_array() == (width > 1))?;
    let each = share(ui, width);
    match value {
        Value::Array(list) => {
            for (nth, number) in list.iter_mut().enumerate() {
                Number::of(slot, each).show(ui, number, &path.index(nth));
            }
        }
        lone => drop(Number { unit: slot.key.unit, ..Number::of(slot, each) }.show(ui, lone, path)),
    }
    Some(())
}

/// One number, or two ends, which push each other along.
pub fn range(ui: &mut Ui, slot: Slot, value: &mut Value, path: &Path) -> Option<()> {
    let ends = numbers(value).filter(|it| it.len() == 1 + usize::from(value.is_array()))?;
    let (icon, tip) = if ends.len() == 1 {
        (widgets::Icon::One, "One value. Click for a random one between two")
    } else {
        (widgets::Icon::Between, "Random between two. Click for one value")
    };
    let toggles = icon.small(ui, &format!("Range of {path}"), tip).clicked();
    let each = share(ui, ends.len());
    if let Value::Array(both) = value {
        for (nth, other) in [(0, 1), (1, 0)] {
            let changed = Number { unit: slot.key.unit, ..Number::of(slot, each) }
                .show(ui, &mut both[nth], &path.index(nth))
                .changed();
            if changed && both[0].as_f64() > both[1].as_f64() {
                both[other] = both[nth].clone();
            }
        }
    } else {
        vector(ui, slot, 1, value, path);
    }
    if toggles {
        *value = if value.is_array() { value[1].take() } else { vec![value.clone(); 2].into() };
    }
    Some(())
}

/// One to four numbers. Its menu changes how many, and four can be picked as a colour.
pub fn constant(ui: &mut Ui, slot: Slot, value: &mut Value, path: &Path) -> Option<()> {
    let parts = numbers(value)
        .filter(|it| (1..=4).contains(&it.len()) && value.is_array() == (it.len() > 1))?;
    if parts.len() == 4 {
        color::swatch(ui, value, path);
    }
    let (each, mut width) = (share(ui, parts.len()), parts.len());
    for nth in 0..parts.len() {
        let (number, name) = if parts.len() == 1 {
            (&mut *value, path.clone())
        } else {
            (&mut value[nth], path.index(nth))
        };
        Number::of(slot, each)
            .show(ui, number, &name)
            .on_hover_text("Right-click for more or fewer numbers")
            .context_menu(|ui| {
                for (count, label) in
                    (1..).zip(["One number", "Two numbers", "Three numbers", "Four numbers"])
                {
                    ui.selectable_value(&mut width, count, label);
                }
            });
    }
    if width != parts.len() {
        let padded = parts
            .iter()
            .chain(std::iter::repeat(&parts[parts.len() - 1]))
            .take(width)
            .map(|&it| number(it));
        *value = if width == 1 { number(parts[0]) } else { padded.collect() };
    }
    Some(())
}
