//! What the pointer and the keyboard do to a graph.

use std::collections::{BTreeSet, HashMap};

use eframe::egui::emath::TSTransform;
use eframe::egui::{
    self, Align2, Color32, Event, FontId, Key, Modifiers, PointerButton, Pos2, Rect, Response,
    Sense, StrokeKind, Ui, Vec2, vec2,
};
use serde_json::{Value, json};

use super::model::{Model, accepts};
use super::node_view::{NodeView, READABLE_ZOOM, type_color, wire};
use super::viewpoint::Viewpoint;
use super::{edits, from_actions, layout, palette};
use crate::document::format::entries;
use crate::document::{Path, Problem};
use crate::inspector::Fields;
use crate::theme;
use crate::widgets::{self, picker::Picker};

/// Points from a socket's middle within which the pointer has it.
const REACH: f32 = 9.0;
/// How far a duplicate lies from its original.
const DUPLICATE_OFFSET: Vec2 = vec2(30.0, 30.0);
const HINT: &str =
    "Right-click or press Tab to add a node. An action, such as Set size, changes the particle.";

#[derive(Default)]
pub struct Canvas {
    viewpoints: HashMap<Path, Viewpoint>,
    shown: Option<Shown>,
    /// Ids.
    selected: BTreeSet<String>,
    gesture: Option<Gesture>,
    palette: Option<Palette>,
}

/// A graph as nodes with positions. The effect gets it in this form only with the first edit.
struct Shown {
    path: Path,
    /// The graph in the effect, and the lists that its types depend on.
    source: [Value; 3],
    nodes: Vec<Value>,
    model: Model,
}

enum Gesture {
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

struct Palette {
    picker: Picker,
    /// On the canvas.
    at: Pos2,
    /// The gesture that was dropped there.
    wire: Option<Gesture>,
}

impl Shown {
    fn new(effect: &Value, path: Path, source: [Value; 3]) -> Self {
        let graph = &source[0];
        let mut nodes = graph
            .get("nodes")
            .map_or_else(|| from_actions::nodes_of(&graph["actions"]), |it| entries(it).to_vec());
        let model = Model::new(effect, &nodes.clone().into());
        if model.boxes().all(|(_, node)| node.position.is_some()) {
            return Self { path, source, nodes, model };
        }
        let placed = model.boxes().filter(|(_, node)| node.position.is_some());
        let floor = placed.map(|(_, node)| node.rect().bottom() + 40.0).fold(0.0, f32::max);
        let places = layout::arrange(&model);
        for (index, _) in model.boxes().filter(|(_, node)| node.position.is_none()) {
            edits::place(&mut nodes[index], places[index] + vec2(0.0, floor));
        }
        Self { model: Model::new(effect, &nodes.clone().into()), path, source, nodes }
    }
}

/// One frame of the canvas.
struct Frame<'a> {
    model: &'a Model,
    /// To be changed.
    nodes: Vec<Value>,
    background: Response,
    to_screen: TSTransform,
    chosen: BTreeSet<usize>,
    /// Of the chosen, while they are dragged.
    offset: Vec2,
}

impl Frame<'_> {
    fn view(&self, index: usize) -> NodeView<'_> {
        let offset = if self.chosen.contains(&index) { self.offset } else { Vec2::ZERO };
        let rect = self.to_screen * self.model.nodes[index].rect().translate(offset);
        NodeView { model: self.model, index, rect, zoom: self.to_screen.scaling }
    }

    /// Each as its source, and the node and socket that it feeds.
    fn wires(&self) -> impl Iterator<Item = (usize, usize, usize)> {
        let ends = self.model.boxes().flat_map(|(index, node)| {
            node.inputs.iter().enumerate().map(move |(nth, it)| (it.source, index, nth))
        });
        ends.filter_map(|(source, index, nth)| {
            Some((source.filter(|&it| !self.model.nodes[it].is_inline)?, index, nth))
        })
    }

    fn node_at(&self, point: Pos2) -> Option<usize> {
        self.model
            .boxes()
            .rev()
            .map(|(index, _)| index)
            .find(|&index| self.view(index).rect.expand(REACH).contains(point))
    }

    /// Within a node, the socket nearest to `point` of those that take what `source` gives, or else of all.
    fn socket_for(&self, index: usize, source: usize, point: Option<Pos2>) -> Option<usize> {
        let (inputs, given) = (&self.model.nodes[index].inputs, self.model.nodes[source].output);
        let cost = |&nth: &usize| {
            let distance =
                point.map_or(f32::MAX, |point| self.view(index).socket(nth).distance(point));
            let is_aimed = distance <= REACH;
            (!is_aimed, given.is_some_and(|it| !accepts(inputs[nth].port, it)), distance as u32)
        };
        (0..inputs.len()).min_by_key(cost)
    }
}

impl Canvas {
    /// Selects the node at `index` of the list, and shows the whole graph.
    pub fn reveal(&mut self, effect: &Value, node: &Path) {
        self.selected = node
            .get(effect)
            .and_then(|it| it["id"].as_str())
            .map(str::to_owned)
            .into_iter()
            .collect();
        self.viewpoints.remove(&node.parent().parent());
    }

    /// Gives the node that has just become the only one selected, if the effect has it as a node.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        effect: &mut Value,
        path: &Path,
        fields: &mut Fields,
        problems: &[Problem],
    ) -> Option<Path> {
        let source = [path.get(effect)?, &effect["properties"], &effect["curves"]];
        let mut shown = self.shown.take();
        if shown.as_ref().is_none_or(|it| it.path != *path || it.source.each_ref() != source) {
            if shown.is_none_or(|it| it.path != *path) {
                (self.gesture, self.palette) = (None, None);
            }
            shown = Some(Shown::new(effect, path.clone(), source.map(Value::clone)));
        }
        let shown = shown?;
        let selected_before = self.selected.clone();

        let background = ui
            .allocate_response(ui.available_size(), Sense::click_and_drag())
            .accessible_name("Graph canvas");
        let everything =
            || shown.model.boxes().fold(Rect::NOTHING, |all, (_, node)| all.union(node.rect()));
        let viewpoint = self
            .viewpoints
            .entry(path.clone())
            .or_insert_with(|| Viewpoint::around(everything(), background.rect));
        viewpoint.zoom_by_wheel(ui, &background);
        let pans = [PointerButton::Middle, PointerButton::Secondary]
            .into_iter()
            .any(|it| background.dragged_by(it));
        if pans || (background.dragged() && ui.input(|it| it.modifiers.alt)) {
            viewpoint.pan(background.drag_delta());
        }
        let mut frame = Frame {
            model: &shown.model,
            nodes: shown.nodes.clone(),
            to_screen: viewpoint.to_screen(background.rect),
            chosen: shown
                .model
                .boxes()
                .filter(|(_, node)| self.selected.contains(&node.id))
                .map(|(index, _)| index)
                .collect(),
            offset: if let Some(Gesture::Move(offset)) = self.gesture {
                offset
            } else {
                Vec2::ZERO
            },
            background,
        };
        let mut canvas = ui.new_child(
            egui::UiBuilder::new().scope_id(egui::Id::unique(path)).max_rect(frame.background.rect),
        );
        canvas.shrink_clip_rect(frame.background.rect);
        self.draw(&mut canvas, &mut frame, fields, &path.key("nodes"), problems);
        self.follow_gesture(&canvas, &mut frame);
        self.obey_keys(&canvas, &mut frame, path);
        self.offer_palette(&canvas, &mut frame, effect, fields);

        if frame.nodes != shown.nodes {
            let mut graph = shown.source[0].as_object().cloned().unwrap_or_default();
            graph.remove("actions");
            graph.insert("nodes".into(), frame.nodes.into());
            path.set(effect, json!(graph));
        }
        self.shown = Some(shown);
        let only = self
            .selected
            .first()
            .filter(|_| self.selected.len() == 1 && self.selected != selected_before);
        let index = only.and_then(|id| {
            entries(path.key("nodes").get(effect)?).iter().position(|node| node["id"] == **id)
        });
        (self.selected != selected_before)
            .then(|| index.map_or(path.clone(), |index| path.key("nodes").index(index)))
    }

    fn draw(
        &mut self,
        ui: &mut Ui,
        frame: &mut Frame,
        fields: &mut Fields,
        list: &Path,
        problems: &[Problem],
    ) {
        let (screen, zoom, model) = (frame.background.rect, frame.to_screen.scaling, frame.model);
        ui.painter().rect_filled(screen, 0, theme::CANVAS);
        if model.nodes.is_empty() {
            ui.painter().text(
                screen.center(),
                Align2::CENTER_CENTER,
                HINT,
                FontId::proportional(13.0),
                theme::FAINT,
            );
        }
        for (source, index, nth) in frame.wires() {
            let shape = wire(
                frame.view(source).output(),
                frame.view(index).socket(nth),
                zoom,
                type_color(model.nodes[source].output),
            );
            if screen.intersects(shape.visual_bounding_rect()) {
                ui.painter().add(shape);
            }
        }
        for (index, node) in model.boxes() {
            let view = NodeView { model, index, rect: frame.view(index).rect, zoom };
            if !screen.intersects(view.rect.expand(REACH)) {
                continue;
            }
            let own = list.index(index);
            let reported =
                || problems.iter().find(|it| it.path.is_within(&own)).map(|it| &*it.message);
            view.paint(
                ui.painter(),
                frame.chosen.contains(&index),
                node.fault.as_deref().or_else(reported),
            );
            let body =
                ui.interact(view.rect, ui.scope_id().with(&node.id), Sense::click_and_drag());
            let body = widgets::named(body, &format!("Node {}", node.id))
                .on_hover_ui(|ui| widgets::help(ui, &node.help));
            self.obey_node(ui, &body, frame, index);
            if zoom >= READABLE_ZOOM {
                let before = frame.nodes[index].clone();
                view.fields(ui, fields, &mut frame.nodes, list);
                if frame.nodes[index] != before {
                    edits::refit(&mut frame.nodes, model, index);
                }
            }
            self.offer_sockets(ui, &view);
        }
    }

    fn obey_node(&mut self, ui: &Ui, body: &Response, frame: &mut Frame, index: usize) {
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

    fn offer_sockets(&mut self, ui: &Ui, view: &NodeView) {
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

    fn follow_gesture(&mut self, ui: &Ui, frame: &mut Frame) {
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

    fn obey_keys(&mut self, ui: &Ui, frame: &mut Frame, path: &Path) {
        let pointer =
            ui.input(|it| it.pointer.hover_pos()).filter(|_| frame.background.contains_pointer());
        let Some(pointer) = pointer.filter(|_| {
            !ui.text_edit_focused() && self.palette.is_none() && self.gesture.is_none()
        }) else {
            return;
        };
        let (at, model) = (frame.to_screen.inverse() * pointer, frame.model);
        let pressed = |modifiers, key| ui.input_mut(|it| it.consume_key(modifiers, key));
        if pressed(Modifiers::NONE, Key::Tab)
            || frame.background.secondary_clicked()
            || frame.background.double_clicked()
        {
            self.palette = Some(Palette { picker: Picker::at(pointer), at, wire: None });
        }
        if pressed(Modifiers::COMMAND, Key::A) {
            self.selected = model.boxes().map(|(_, node)| node.id.clone()).collect();
        }
        if pressed(Modifiers::NONE, Key::L) {
            let places = layout::arrange(model);
            model
                .boxes()
                .for_each(|(index, _)| edits::place(&mut frame.nodes[index], places[index]));
            self.viewpoints.remove(path);
        }
        if pressed(Modifiers::NONE, Key::F) {
            self.viewpoints.remove(path);
        }
        if pressed(Modifiers::COMMAND, Key::D) {
            return self.duplicate(frame);
        }
        let mut removes =
            pressed(Modifiers::NONE, Key::Delete) | pressed(Modifiers::NONE, Key::Backspace);
        for event in ui.input(|it| it.events.clone()) {
            match event {
                Event::Copy | Event::Cut if !frame.chosen.is_empty() => {
                    ui.copy_text(edits::copy(&frame.nodes, model, &frame.chosen));
                    removes |= event == Event::Cut;
                }
                Event::Paste(text) => {
                    self.selected = edits::paste(&mut frame.nodes, &text, at).into_iter().collect()
                }
                _ => {}
            }
        }
        if removes {
            edits::remove(&mut frame.nodes, model, &frame.chosen);
            self.selected.clear();
        }
    }

    fn duplicate(&mut self, frame: &mut Frame) {
        let corner = frame
            .chosen
            .iter()
            .map(|&index| frame.model.nodes[index].rect().min)
            .reduce(Pos2::min)
            .unwrap_or_default();
        let copied = edits::copy(&frame.nodes, frame.model, &frame.chosen);
        self.selected = edits::paste(&mut frame.nodes, &copied, corner + DUPLICATE_OFFSET)
            .into_iter()
            .collect();
    }

    fn offer_palette(&mut self, ui: &Ui, frame: &mut Frame, effect: &Value, fields: &Fields) {
        let Some(Palette { picker, at, wire }) = &mut self.palette else { return };
        let Some(choice) = picker.show(ui, palette::items(effect, &frame.nodes, &fields.textures))
        else {
            return;
        };
        if let Some(node) = choice {
            let (new, at) = (
                frame.nodes.len(),
                if matches!(wire, Some(Gesture::Seek(..))) { *at - vec2(128.0, 0.0) } else { *at },
            );
            self.selected = [edits::add(&mut frame.nodes, node, at)].into();
            let model = Model::new(effect, &frame.nodes.clone().into());
            let ends = match *wire {
                Some(Gesture::Wire(source)) => {
                    let given = model.nodes[source].output;
                    let fitting = model.nodes[new]
                        .inputs
                        .iter()
                        .position(|it| given.is_none_or(|kind| accepts(it.port, kind)));
                    fitting.map(|nth| (new, nth, source))
                }
                Some(Gesture::Seek(index, nth)) if model.nodes[new].order.is_none() => {
                    Some((index, nth, new))
                }
                _ => None,
            };
            ends.into_iter().for_each(|(index, nth, source)| {
                edits::connect(&mut frame.nodes, &model, index, nth, Some(source))
            });
        }
        self.palette = None;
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
