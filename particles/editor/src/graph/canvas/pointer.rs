//! What the pointer does to a graph.

use eframe::egui::{Color32, PointerButton, Pos2, Rect, Response, Sense, StrokeKind, Ui, Vec2};

use super::Canvas;
use super::frame::{Frame, REACH};
use super::keys::Palette;
use crate::graph::edits;
use crate::graph::node_view::{NodeView, type_color, wire};
use crate::theme;
use crate::widgets::{self, picker::Picker};

pub(super) enum Gesture {
    /// By so much of the canvas. The effect hears of it at the end.
    Move(Vec2),
    /// From a node's output.
    Wire(usize),
    /// From a node's socket.
    Seek(usize, usize),
    /// From a point of the canvas.
    Select(Pos2),
    /// Through points of the screen.
    Cut(Vec<Pos2>),
}

impl Canvas {
    pub(super) fn obey_node(&mut self, ui: &Ui, body: &Response, frame: &mut Frame, index: usize) {
        let (id, adds) = (
            &frame.model.nodes[index].id,
            ui.input(|it| it.modifiers.shift || it.modifiers.command),
        );
        let is_taken = body.drag_started_by(PointerButton::Primary) || body.secondary_clicked();
        if body.clicked() && adds && self.selected.remove(id) {
            return;
        }
        if body.clicked() || (is_taken && !self.selected.contains(id)) {
            self.selected.retain(|_| adds);
            self.selected.insert(id.clone());
        }
        if body.drag_started_by(PointerButton::Primary) {
            self.gesture = Some(Gesture::Move(Vec2::ZERO));
        }
        body.context_menu(|ui| {
            for (label, later) in [("Run earlier", false), ("Run later", true)]
                .into_iter()
                .filter(|_| frame.model.nodes[index].order.is_some())
            {
                if ui.button(label).clicked() {
                    edits::reorder(&mut frame.nodes, frame.model, index, later);
                }
            }
            if ui.button("Duplicate").clicked() {
                self.duplicate(frame);
            }
            if ui.button("Delete").clicked() {
                edits::remove(&mut frame.nodes, frame.model, &frame.chosen);
            }
        });
    }

    pub(super) fn offer_sockets(&mut self, ui: &Ui, view: &NodeView) {
        let node = &view.model.nodes[view.index];
        let grip = |at: Pos2, label: &str, help: String| {
            let rect = Rect::from_center_size(at, Vec2::splat(2.0 * REACH * view.zoom.min(1.0)));
            let response = ui.interact(rect, ui.scope_id().with((&node.id, label)), Sense::drag());
            widgets::named(response, &format!("{label} of {}", node.id))
                .on_hover_text(help)
                .drag_started()
        };
        for (nth, socket) in node.inputs.iter().enumerate() {
            if grip(view.socket(nth), socket.label, format!("Takes a {}", socket.port)) {
                self.gesture = Some(Gesture::Seek(view.index, nth));
            }
        }
        let gives = node
            .output
            .map_or_else(|| "Its type is unknown".into(), |kind| format!("Gives a {kind}"));
        if node.order.is_none() && grip(view.output(), "Output", gives) {
            self.gesture = Some(Gesture::Wire(view.index));
        }
    }

    pub(super) fn follow_gesture(&mut self, ui: &Ui, frame: &mut Frame) {
        let (pointer, origin, modifiers) =
            ui.input(|it| (it.pointer.latest_pos(), it.pointer.press_origin(), it.modifiers));
        let (to_canvas, model, zoom) =
            (frame.to_screen.inverse(), frame.model, frame.to_screen.scaling);
        if frame.background.clicked() {
            self.selected.clear();
        }
        if frame.background.drag_started_by(PointerButton::Primary) && !modifiers.alt {
            self.gesture = origin.map(|at| {
                if modifiers.command {
                    Gesture::Cut(vec![at])
                } else {
                    Gesture::Select(to_canvas * at)
                }
            });
        }
        let (Some(pointer), Some(mut gesture)) = (pointer, self.gesture.take()) else { return };
        let is_over = !ui.input(|it| it.pointer.primary_down());
        match &mut gesture {
            Gesture::Move(offset) if is_over => {
                frame.chosen.iter().for_each(|&index| {
                    edits::place(&mut frame.nodes[index], model.nodes[index].rect().min + *offset)
                });
            }
            Gesture::Move(offset) => {
                *offset = origin.map_or(*offset, |origin| (pointer - origin) / zoom)
            }
            Gesture::Select(corner) => {
                let area = Rect::from_two_pos(*corner, to_canvas * pointer);
                ui.painter().rect(
                    frame.to_screen * area,
                    0,
                    theme::ACCENT.gamma_multiply(0.1),
                    (1.0, theme::ACCENT),
                    StrokeKind::Middle,
                );
                self.selected.retain(|_| modifiers.shift);
                self.selected.extend(
                    model
                        .boxes()
                        .filter(|(_, node)| area.intersects(node.rect()))
                        .map(|(_, node)| node.id.clone()),
                );
            }
            Gesture::Cut(stroke) if is_over => cut_wires(frame, stroke),
            Gesture::Cut(stroke) => {
                stroke.push(pointer);
                ui.painter().line(stroke.clone(), (1.5, theme::FAULT));
            }
            Gesture::Wire(index) | Gesture::Seek(index, _) if *index >= model.nodes.len() => return,
            Gesture::Wire(source) if !is_over => {
                ui.painter().add(wire(
                    frame.view(*source).output(),
                    pointer,
                    zoom,
                    type_color(model.nodes[*source].output),
                ));
            }
            Gesture::Seek(index, nth) if !is_over => {
                ui.painter().add(wire(
                    pointer,
                    frame.view(*index).socket(*nth),
                    zoom,
                    Color32::GRAY,
                ));
            }
            _ => return self.drop_wire(frame, gesture, pointer),
        }
        self.gesture = (!is_over).then_some(gesture);
    }

    /// On a node it connects. On the canvas it cuts a wire that the socket had, or else offers a new node.
    fn drop_wire(&mut self, frame: &mut Frame, gesture: Gesture, pointer: Pos2) {
        let model = frame.model;
        let (index, nth, source) = match (&gesture, frame.node_at(pointer)) {
            (&Gesture::Wire(source), Some(index)) if index != source => {
                (index, frame.socket_for(index, source, Some(pointer)), Some(source))
            }
            (&Gesture::Seek(index, nth), Some(source))
                if index != source && model.nodes[source].order.is_none() =>
            {
                (index, Some(nth), Some(source))
            }
            (&Gesture::Seek(index, nth), None)
                if frame.wires().any(|wire| (wire.1, wire.2) == (index, nth)) =>
            {
                (index, Some(nth), None)
            }
            (_, None) => {
                let at = frame.to_screen.inverse() * pointer;
                self.palette =
                    Some(Palette { picker: Picker::at(pointer), at, wire: Some(gesture) });
                return;
            }
            _ => return,
        };
        nth.into_iter().for_each(|nth| edits::connect(&mut frame.nodes, model, index, nth, source));
    }
}

/// Cuts every wire that a stroke of the pointer crosses.
fn cut_wires(frame: &mut Frame, stroke: &[Pos2]) {
    let side = |line: &[Pos2], point: Pos2| (line[1] - line[0]).rot90().dot(point - line[0]) > 0.0;
    let cross =
        |a: &[Pos2], b: &[Pos2]| side(a, b[0]) != side(a, b[1]) && side(b, a[0]) != side(b, a[1]);
    let is_cut = |&(source, index, nth): &(usize, usize, usize)| {
        let curve = wire(
            frame.view(source).output(),
            frame.view(index).socket(nth),
            frame.to_screen.scaling,
            Color32::WHITE,
        )
        .flatten(Some(1.0));
        curve.windows(2).any(|piece| stroke.windows(2).any(|cut| cross(piece, cut)))
    };
    let cut: Vec<_> = frame.wires().filter(is_cut).collect();
    // Cutting only adds nodes, so the model's indices hold.
    cut.into_iter().for_each(|(_, index, nth)| {
        edits::connect(&mut frame.nodes, frame.model, index, nth, None)
    });
}
