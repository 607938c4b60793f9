//! What the keyboard does to a graph, and the palette that it opens.

use eframe::egui::{Event, FocusDirection, Key, Modifiers, Pos2, Ui, Vec2, vec2};
use serde_json::Value;

use super::Canvas;
use super::frame::Frame;
use super::pointer::Gesture;
use crate::document::Path;
use crate::graph::model::{Model, accepts};
use crate::graph::{edits, layout, palette};
use crate::inspector::Fields;
use crate::widgets::picker::Picker;

/// How far a duplicate lies from its original.
const DUPLICATE_OFFSET: Vec2 = vec2(30.0, 30.0);

pub(super) struct Palette {
    pub picker: Picker,
    /// On the canvas.
    pub at: Pos2,
    /// The gesture that was dropped there.
    pub wire: Option<Gesture>,
}

impl Canvas {
    pub(super) fn obey_keys(&mut self, ui: &Ui, frame: &mut Frame, path: &Path) {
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
            || pressed(Modifiers::SHIFT, Key::A)
            || frame.background.secondary_clicked()
            || frame.background.double_clicked()
        {
            // Tab must not move the focus too.
            ui.memory_mut(|memory| memory.move_focus(FocusDirection::None));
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

    pub(super) fn duplicate(&mut self, frame: &mut Frame) {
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

    pub(super) fn offer_palette(
        &mut self,
        ui: &Ui,
        frame: &mut Frame,
        effect: &Value,
        fields: &Fields,
    ) {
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
