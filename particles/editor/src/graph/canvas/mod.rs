//! The canvas: it draws a graph, and writes what is done to it back to the effect.

mod frame;
mod keys;
mod pointer;
mod shown;

use std::collections::{BTreeSet, HashMap};

use eframe::egui::{self, Align2, FontId, PointerButton, Rect, Sense, Ui, Vec2};
use serde_json::{Value, json};

use self::frame::{Frame, REACH};
use self::keys::Palette;
use self::pointer::Gesture;
use self::shown::Shown;
use super::node_view::{NodeView, READABLE_ZOOM, type_color, wire};
use super::viewpoint::Viewpoint;
use super::{edits, from_actions};
use crate::document::format::entries;
use crate::document::{Path, Problem};
use crate::inspector::Fields;
use crate::{theme, widgets};

const HINT: &str =
    "Right-click or press Tab to add a node. An action, such as Set size, changes the particle.";

#[derive(Default)]
pub struct Canvas {
    viewpoints: HashMap<Path, Viewpoint>,
    shown: Option<Shown>,
    /// Ids.
    selected: BTreeSet<String>,
    /// Where the only one of them was in the list.
    selected_index: Option<usize>,
    gesture: Option<Gesture>,
    palette: Option<Palette>,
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
                (self.gesture, self.palette, self.selected_index) = (None, None, None);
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
            // A graph stays in the form that its author wrote for as long as that can hold it.
            let actions = graph.remove("actions").filter(|_| !graph.contains_key("nodes"));
            match actions
                .and_then(|it| from_actions::with_constants_of(&it, &shown.nodes, &frame.nodes))
            {
                Some(actions) => graph.insert("actions".into(), actions),
                None => graph.insert("nodes".into(), frame.nodes.into()),
            };
            path.set(effect, json!(graph));
        }
        self.shown = Some(shown);
        let only = self.selected.first().filter(|_| self.selected.len() == 1);
        let index = only.and_then(|id| {
            entries(path.key("nodes").get(effect)?).iter().position(|node| node["id"] == **id)
        });
        // An edit moves the nodes after it along the list.
        let has_moved = std::mem::replace(&mut self.selected_index, index)
            .zip(index)
            .is_some_and(|(a, b)| a != b);
        (self.selected != selected_before || has_moved)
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
}
