//! How nodes and wires look, and the fields on a node.

use eframe::egui::epaint::CubicBezierShape;
use eframe::egui::{
    Align, Align2, Color32, CornerRadius, FontId, Layout, Painter, Pos2, Rect, Stroke, StrokeKind,
    Ui, UiBuilder, Vec2, vec2,
};
use particles::description::{Port, Type};
use serde_json::Value;

use super::model::{LABEL_WIDTH, Model, NUMBER_WIDTH, Node, ROW};
use crate::document::Path;
use crate::document::format::{DESCRIPTION, Slot, text};
use crate::inspector::Fields;
use crate::theme;

/// Below this zoom a node has no fields, and below half of it no text.
pub const READABLE_ZOOM: f32 = 0.55;
const SOCKET_RADIUS: f32 = 4.5;

pub fn type_color(kind: Option<Type>) -> Color32 {
    match kind {
        Some(Type::Bool) => Color32::from_rgb(236, 120, 160),
        Some(Type::SCALAR) => Color32::from_rgb(132, 208, 232),
        Some(Type::VEC2) => Color32::from_rgb(140, 220, 140),
        Some(Type::VEC3) => Color32::from_rgb(240, 214, 110),
        Some(Type::VEC4) => Color32::from_rgb(200, 150, 250),
        _ => Color32::GRAY,
    }
}

pub fn wire(from: Pos2, to: Pos2, zoom: f32, color: Color32) -> CubicBezierShape {
    let bend = vec2(((to.x - from.x).abs() / 2.0).max(20.0 * zoom), 0.0);
    let stroke = Stroke::new((2.0 * zoom).max(1.0), color);
    CubicBezierShape::from_points_stroke(
        [from, from + bend, to - bend, to],
        false,
        Color32::TRANSPARENT,
        stroke,
    )
}

/// In few sizes, since each takes room in the font's atlas.
fn font(zoom: f32) -> FontId {
    FontId::proportional((12.0 * zoom).round().max(1.0))
}

/// A node, on the screen.
pub struct NodeView<'a> {
    pub model: &'a Model,
    pub index: usize,
    pub rect: Rect,
    pub zoom: f32,
}

impl NodeView<'_> {
    fn node(&self) -> &Node {
        &self.model.nodes[self.index]
    }

    pub fn socket(&self, nth: usize) -> Pos2 {
        self.rect.min + self.node().socket_offset(nth) * self.zoom
    }

    pub fn output(&self) -> Pos2 {
        self.rect.min + self.node().output_offset() * self.zoom
    }

    pub fn paint(&self, painter: &Painter, is_selected: bool, fault: Option<&str>) {
        let (node, zoom, rect) = (self.node(), self.zoom, self.rect);
        let radius = (5.0 * zoom) as u8;
        let header = match node.order {
            Some(_) => Color32::from_rgb(128, 66, 32),
            None if node.inputs.is_empty() => Color32::from_rgb(38, 88, 76),
            None => Color32::from_rgb(50, 66, 100),
        };
        painter.rect_filled(rect, radius, theme::RAISED);
        let top = CornerRadius { nw: radius, ne: radius, sw: 0, se: 0 };
        painter.rect_filled(rect.with_max_y(rect.top() + ROW * zoom), top, header);
        if let Some(color) = fault.map(|_| theme::FAULT).or(is_selected.then_some(theme::ACCENT)) {
            painter.rect_stroke(
                rect,
                radius,
                (if is_selected { 2.5 } else { 1.5 }, color),
                StrokeKind::Outside,
            );
        }
        if zoom < READABLE_ZOOM / 2.0 {
            return;
        }
        let label = |at: Pos2, text: &str, color| {
            painter.with_clip_rect(rect).text(
                at + vec2(9.0 * zoom, 0.0),
                Align2::LEFT_CENTER,
                text,
                font(zoom),
                color,
            )
        };
        let title = node
            .order
            .map_or_else(|| node.title.clone(), |order| format!("{order}. {}", node.title));
        label(rect.min + vec2(0.0, ROW * zoom / 2.0), &title, Color32::WHITE);
        for (nth, socket) in node.inputs.iter().enumerate() {
            let given = socket.source.map(|source| &self.model.nodes[source]);
            let wanted = if let Port::Exactly(kind) = socket.port { Some(kind) } else { None };
            let color = type_color(wanted.or(given.and_then(|it| it.output)));
            let fill = if given.is_some_and(|it| !it.is_inline) { color } else { theme::CANVAS };
            painter.circle(self.socket(nth), SOCKET_RADIUS * zoom, fill, (1.5 * zoom, color));
            label(self.socket(nth), socket.label, theme::TEXT);
        }
        if node.order.is_none() {
            painter.circle_filled(
                self.output(),
                (SOCKET_RADIUS + 0.5) * zoom,
                type_color(node.output),
            );
        }
        if let Some(fault) = fault {
            let words = painter.layout(
                fault.replace('`', ""),
                font(zoom),
                theme::FAULT,
                rect.width().max(180.0 * zoom),
            );
            painter.galley(rect.left_bottom() + vec2(0.0, 3.0), words, theme::FAULT);
        }
    }

    /// Its settings, and the constants in its sockets. `list` is the path of `nodes`.
    pub fn fields(&self, ui: &mut Ui, fields: &mut Fields, nodes: &mut [Value], list: &Path) {
        let node = self.node();
        for (row, key) in node.settings.iter().enumerate() {
            let mut value = nodes[self.index][key.name].clone();
            fields.compact(
                &mut self.row(ui, 1 + row, 8.0),
                Slot::of(key),
                &mut value,
                &list.index(self.index).key(key.name),
            );
            if value != nodes[self.index][key.name] {
                nodes[self.index][key.name] = value;
            }
        }
        for (nth, socket) in node.inputs.iter().enumerate() {
            let Some(own) = socket.source.filter(|&it| self.model.nodes[it].is_inline) else {
                continue;
            };
            let key = DESCRIPTION
                .nodes
                .variant(text(&nodes[own]["type"]))
                .and_then(|it| it.record.key("value"));
            if let Some((key, value)) = key.zip(nodes[own].get_mut("value")) {
                let mut row = self.row(ui, 1 + node.settings.len() + nth, LABEL_WIDTH + 6.0);
                fields.compact(&mut row, Slot::of(key), value, &list.index(own).key(key.name));
            }
        }
    }

    /// A `Ui` at the canvas's zoom, which begins at `left` on the canvas.
    fn row(&self, ui: &mut Ui, row: usize, left: f32) -> Ui {
        let (zoom, corner) =
            (self.zoom, self.rect.min + vec2(left, ROW * row as f32 + 2.0) * self.zoom);
        let rect = Rect::from_min_max(
            corner,
            Pos2::new(self.rect.right() - 6.0 * zoom, corner.y + (ROW - 3.0) * zoom),
        );
        let builder =
            UiBuilder::new().scope_id(ui.scope_id().with((&self.node().id, row))).max_rect(rect);
        let mut child = ui.new_child(builder.layout(Layout::left_to_right(Align::Center)));
        let style = child.style_mut();
        style.text_styles.values_mut().for_each(|it| *it = font(zoom));
        style.spacing.interact_size = vec2(NUMBER_WIDTH - 3.0, ROW - 4.0) * zoom;
        (style.spacing.item_spacing, style.spacing.button_padding) =
            (Vec2::splat(3.0 * zoom), vec2(3.0 * zoom, 0.0));
        style.spacing.icon_width *= zoom;
        child
    }
}
