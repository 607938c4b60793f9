//! Lists of keys, as a gradient or as a graph whose points can be dragged.

use eframe::egui::{
    Align2, Color32, FontId, Pos2, Rangef, Rect, Sense, Ui, Vec2, pos2, remap, vec2,
};
use particles::description::{Key, Kind, Role};
use serde_json::Value;

use super::numbers::Number;
use super::{Fields, color};
use crate::document::Path;
use crate::document::format::{Slot, number, numbers};
use crate::{theme, widgets};

const GRAPH_HEIGHT: f32 = 84.0;
const GRADIENT_HEIGHT: f32 = 30.0;
const GRIP: f32 = 6.0;

/// The keys of an entry that say where it is and what it holds, if it is a point of a curve.
pub fn keys_of(entry: Slot) -> Option<[&'static Key; 2]> {
    let Kind::Record(record) = entry.kind else { return None };
    let [at, value] = record.keys() else { return None };
    (at.role == Role::CurvePosition).then_some([at, value])
}

/// Adds a point in the widest gap, or starts a curve with two like `example`. Gives whether it is a curve.
pub fn add_key(entry: Slot, list: &mut Vec<Value>, example: &Value) -> bool {
    let Some(keys) = keys_of(entry) else { return false };
    match Curve::read(keys, list) {
        Some(curve) if !list.is_empty() => {
            let places: Vec<_> = [curve.span()[0]]
                .into_iter()
                .chain(curve.points.iter().map(|it| it.0))
                .chain([curve.span()[1]])
                .collect();
            let widest = places.windows(2).max_by(|a, b| (a[1] - a[0]).total_cmp(&(b[1] - b[0])));
            curve.insert(list, widest.map_or(0.0, |gap| gap[0].midpoint(gap[1])));
        }
        _ => list.extend([0, 1].map(|at| {
            Value::from_iter([
                (keys[0].name, at.into()),
                (keys[1].name, example[keys[1].name].clone()),
            ])
        })),
    }
    true
}

struct Curve {
    keys: [&'static Key; 2],
    points: Vec<(f64, Vec<f64>)>,
}

fn rounded(value: f64) -> Value {
    number((value * 1e3).round() / 1e3)
}

impl Curve {
    /// `None` unless all its values have one width.
    fn read(keys: [&'static Key; 2], list: &[Value]) -> Option<Self> {
        let points = list
            .iter()
            .map(|it| it[keys[0].name].as_f64().zip(numbers(&it[keys[1].name])))
            .collect::<Option<Vec<_>>>()?;
        points
            .iter()
            .all(|it| it.1.len() == points[0].1.len() && !it.1.is_empty())
            .then_some(Self { keys, points })
    }

    fn span(&self) -> [f64; 2] {
        self.points.iter().fold([0.0, 1.0], |[low, high], it| [it.0.min(low), it.0.max(high)])
    }

    fn sample(&self, at: f64) -> Vec<f64> {
        self.points.windows(2).fold(self.points[0].1.clone(), |value, pair| {
            let share = ((at - pair[0].0) / (pair[1].0 - pair[0].0).max(1e-9)).clamp(0.0, 1.0);
            value.iter().zip(&pair[1].1).map(|(from, to)| from + (to - from) * share).collect()
        })
    }

    /// A point that changes nothing.
    fn insert(&self, list: &mut Vec<Value>, at: f64) {
        let mut value: Vec<_> = self.sample(at).into_iter().map(rounded).collect();
        let value = if value.len() == 1 { value.remove(0) } else { value.into() };
        let point =
            Value::from_iter([(self.keys[0].name, rounded(at)), (self.keys[1].name, value)]);
        list.insert(self.points.partition_point(|it| it.0 <= at), point);
    }

    /// Between its neighbours.
    fn room_of(&self, index: usize) -> [f64; 2] {
        let (range, at) =
            (&self.keys[0].range, |index: Option<usize>| self.points.get(index?).map(|it| it.0));
        let low = at(index.checked_sub(1)).unwrap_or(*range.start());
        [low, at(Some(index + 1)).unwrap_or(*range.end()).max(low)]
    }

    fn show(&self, ui: &mut Ui, list: &mut Vec<Value>, path: &Path, has_room: bool) {
        let is_gradient = self.points[0].1.len() == 4;
        let size = vec2(
            ui.available_width() - GRIP,
            if is_gradient { GRADIENT_HEIGHT } else { GRAPH_HEIGHT },
        );
        let (frame, area) = ui.allocate_exact_size(size, Sense::click());
        let area = widgets::named(area, &format!("Curve {path}")).on_hover_text(
            "Drag a point. Double-click to add one, and right-click one to remove it.",
        );
        let rect = frame.shrink(GRIP);
        let values = self
            .points
            .iter()
            .flat_map(|it| &it.1)
            .fold([0.0f64, 1.0], |[low, high], &it| [it.min(low), it.max(high)]);
        // The scales stand still while a point is dragged.
        let kept =
            ui.data(|data| data.get_temp(area.id)).filter(|_| ui.input(|it| it.pointer.any_down()));
        let scales: [Rangef; 2] = kept.unwrap_or(
            [self.span(), values].map(|[low, high]| Rangef::new(low as f32, high as f32)),
        );
        ui.data_mut(|data| data.insert_temp(area.id, scales));
        let to_screen = |at: f64, value: f64| {
            pos2(
                remap(at as f32, scales[0], rect.x_range()),
                remap(value as f32, scales[1], rect.y_range().flipped()),
            )
        };
        let from_screen = |point: Pos2| {
            [
                remap(point.x, rect.x_range(), scales[0]),
                remap(point.y, rect.y_range().flipped(), scales[1]),
            ]
            .map(f64::from)
        };

        let painter = ui.painter_at(frame);
        painter.rect_filled(frame, 3, theme::CANVAS);
        let channels = if is_gradient { 0 } else { self.points[0].1.len() };
        let tint =
            |channel: usize| if channels > 1 { theme::AXES[channel % 3] } else { theme::ACCENT };
        if is_gradient {
            for x in (0..rect.width() as u32).step_by(2).map(|it| rect.left() + it as f32) {
                let color = self.sample(from_screen(pos2(x, 0.0))[0]);
                let [opaque, alpha] =
                    [rect.top()..=rect.center().y, rect.center().y..=rect.bottom()]
                        .map(|it| Rect::from_x_y_ranges(x..=x + 2.5, it));
                painter.rect_filled(opaque, 0, color::displayed(&color[..3]));
                painter.rect_filled(alpha, 0, Color32::from_gray((255.0 * color[3]) as u8));
            }
        } else {
            painter.text(
                rect.left_top(),
                Align2::LEFT_TOP,
                scales[1].max,
                FontId::proportional(10.0),
                theme::FAINT,
            );
            painter.hline(rect.x_range(), to_screen(0.0, 0.0).y, (1.0, theme::RAISED));
        }
        for channel in 0..channels {
            let places = [self.span()[0]]
                .into_iter()
                .chain(self.points.iter().map(|it| it.0))
                .chain([self.span()[1]]);
            painter.line(
                places.map(|at| to_screen(at, self.sample(at)[channel])).collect(),
                (1.5, tint(channel)),
            );
        }

        let mut removed = None;
        for (index, (at, value)) in self.points.iter().enumerate() {
            for channel in 0..channels.max(1) {
                let center = if is_gradient {
                    pos2(to_screen(*at, 0.0).x, rect.center().y)
                } else {
                    to_screen(*at, value[channel])
                };
                let grip = ui.interact(
                    Rect::from_center_size(center, Vec2::splat(2.0 * GRIP)),
                    area.id.with((index, channel)),
                    Sense::click_and_drag(),
                );
                let grip = widgets::named(grip, &format!("Point {}", path.index(index)));
                let fill = if is_gradient { color::displayed(&value[..3]) } else { tint(channel) };
                painter.circle_filled(center, GRIP + 0.5, theme::CANVAS);
                painter.circle(
                    center,
                    if grip.hovered() { GRIP - 1.0 } else { GRIP - 2.0 },
                    fill,
                    (1.5, Color32::WHITE),
                );
                removed = removed.or(grip.secondary_clicked().then_some(index));
                let Some([x, y]) =
                    grip.interact_pointer_pos().filter(|_| grip.dragged()).map(from_screen)
                else {
                    continue;
                };
                let ([low, high], [at_key, value_key]) = (self.room_of(index), self.keys);
                list[index][at_key.name] = number(((x * 1e3).round() / 1e3).clamp(low, high));
                let height = rounded(y.clamp(*value_key.range.start(), *value_key.range.end()));
                match &mut list[index][value_key.name] {
                    _ if is_gradient => {}
                    Value::Array(parts) => parts[channel] = height,
                    lone => *lone = height,
                }
            }
        }
        if let Some(point) =
            area.interact_pointer_pos().filter(|_| area.double_clicked() && has_room)
        {
            self.insert(list, from_screen(rect.clamp(point))[0]);
        }
        removed.into_iter().for_each(|index| drop(list.remove(index)));
    }
}

impl Fields {
    /// The picture, and then a row for each point.
    pub(super) fn curve(
        &mut self,
        ui: &mut Ui,
        keys: [&'static Key; 2],
        most: Option<usize>,
        list: &mut Vec<Value>,
        path: &Path,
    ) {
        if let Some(curve) = Curve::read(keys, list).filter(|it| !it.points.is_empty()) {
            curve.show(ui, list, path, most.is_none_or(|most| curve.points.len() < most));
        }
        let (curve, mut removed) = (Curve::read(keys, list), None);
        for (index, point) in list.iter_mut().enumerate() {
            let own = path.index(index);
            ui.horizontal(|ui| {
                removed = removed.or(widgets::Icon::Remove
                    .small(ui, &format!("Remove {own}"), "Remove")
                    .clicked()
                    .then_some(index));
                if !point[keys[0].name].is_number()
                    || point.get(keys[1].name).is_none()
                    || point.as_object().is_some_and(|it| it.len() > 2)
                {
                    return super::texts::json(ui, point, &own);
                }
                let [low, high] =
                    curve.as_ref().map_or([f64::MIN, f64::MAX], |it| it.room_of(index));
                Number { range: low..=high, ..Number::of(Slot::of(keys[0]), 42.0) }.show(
                    ui,
                    &mut point[keys[0].name],
                    &own.key(keys[0].name),
                );
                self.compact(
                    ui,
                    Slot::of(keys[1]),
                    &mut point[keys[1].name],
                    &own.key(keys[1].name),
                );
            });
            self.complain(ui, &own, false);
        }
        removed.into_iter().for_each(|index| drop(list.remove(index)));
    }
}
