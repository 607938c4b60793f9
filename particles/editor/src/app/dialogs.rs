//! What the editor has to ask or say before it goes on.

use eframe::egui::{Grid, Id, Modal, Panel, Ui};
use particles::glam::UVec2;

use super::Editor;
use crate::preview::export::Export;
use crate::{theme, widgets};

const KEYS: [(&str, &[(&str, &str)]); 4] = [
    ("Fields", &[("Drag", "Change a number; with Shift, finely"), ("Click", "Type it")]),
    (
        "Stack",
        &[
            ("Drag a row", "Reorder it, or move it to another layer"),
            ("Shift+A", "Add to the layer"),
            ("Ctrl+D, Delete", "Duplicate, delete"),
        ],
    ),
    (
        "Preview",
        &[
            ("Drag", "Orbit; with Shift or another button, pan"),
            ("Wheel, F, G", "Zoom, frame the effect, show gizmos"),
            ("Space, Home, arrows", "Play or pause, restart, step"),
        ],
    ),
    (
        "Graph",
        &[
            ("Tab or right-click", "Add a node"),
            (
                "Drag from a socket",
                "Make a wire. Let go on the canvas for a new node, or to cut the socket's wire",
            ),
            ("Drag the canvas", "Select; with Ctrl, cut wires; with Alt or another button, pan"),
            ("Wheel, F, L", "Zoom, frame all, lay out"),
            ("Ctrl+C, X, V, D, A", "Copy, cut, paste, duplicate, select all"),
        ],
    ),
];

/// Gives the index of the button that was clicked. Escape is the last.
fn ask(ui: &Ui, title: &str, buttons: &[&str], content: impl FnOnce(&mut Ui)) -> Option<usize> {
    let modal = Modal::new(Id::unique(title)).show(ui.ctx(), |ui| {
        ui.set_max_width(560.0);
        ui.heading(title);
        content(ui);
        ui.add_space(8.0);
        ui.horizontal(|ui| {
            buttons.iter().map(|label| ui.button(*label).clicked()).collect::<Vec<_>>()
        })
        .inner
        .iter()
        .position(|&it| it)
    });
    modal.inner.or(modal.should_close().then_some(buttons.len() - 1))
}

impl Editor {
    pub(super) fn has_dialog(&self) -> bool {
        self.question.is_some()
            || self.complaint.is_some()
            || self.export.is_some()
            || self.shows_keys
    }

    pub(super) fn begin_export(&mut self, is_flipbook: bool) {
        let Some(preview) = self.preview.as_ref().ok().filter(|it| it.player.effect.is_some())
        else {
            return;
        };
        self.export = Some(match is_flipbook {
            true => {
                let seconds = [0.0, preview.clock.length(&preview.player)];
                Export {
                    size: UVec2::splat(256),
                    flipbook: Some((UVec2::splat(8), seconds)),
                    is_transparent: true,
                }
            }
            false => Export { size: UVec2::new(1920, 1080), flipbook: None, is_transparent: false },
        });
    }

    pub(super) fn dialogs(&mut self, ui: &Ui) {
        if let Some(complaint) = &self.complaint {
            if ask(ui, "That did not work", &["OK"], |ui| widgets::help(ui, complaint)).is_some() {
                self.complaint = None;
            }
        } else if let Some(session) = self.session.as_ref().filter(|_| self.question.is_some()) {
            let words = format!("{} has changes that are not saved.", session.document.name);
            let answer = ask(ui, "Save the changes?", &["Save", "Discard", "Cancel"], |ui| {
                drop(ui.label(words))
            });
            match (answer, self.question.take_if(|_| answer.is_some())) {
                (Some(0), departure) => self.begin_save(false, departure),
                (Some(1), Some(departure)) => self.leave(departure),
                _ => {}
            }
        } else if let Some(export) = &mut self.export {
            let title =
                if export.flipbook.is_some() { "Export a flipbook" } else { "Export a picture" };
            let answer = ask(ui, title, &["Export", "Cancel"], |ui| export.edit(ui));
            if let (Some(export), Some(0), Ok(preview)) =
                (self.export.take_if(|_| answer.is_some()), answer, &mut self.preview)
            {
                preview.export = Some(export);
            }
        } else if self.shows_keys {
            let table = |ui: &mut Ui| {
                for (place, rows) in KEYS {
                    for (nth, (keys, action)) in rows.iter().enumerate() {
                        ui.colored_label(theme::ACCENT, if nth == 0 { place } else { "" });
                        ui.strong(*keys);
                        ui.label(*action);
                        ui.end_row();
                    }
                }
            };
            self.shows_keys = ask(ui, "Keys and mouse", &["Close"], |ui| {
                drop(Grid::new("keys").spacing([14.0, 5.0]).show(ui, table))
            })
            .is_none();
        }
    }

    /// Either answer can be undone.
    pub(super) fn offer_outside_change(&mut self, ui: &mut Ui) {
        let Some(session) = self.session.as_mut().filter(|it| it.outside_change.is_some()) else {
            return;
        };
        let answers = Panel::top("outside change").show(ui, |ui| {
            let row = ui.horizontal(|ui| {
                ui.colored_label(
                    theme::ACCENT,
                    format!(
                        "{} has changed outside the editor, and has changes here too.",
                        session.document.name
                    ),
                );
                ["Load the file", "Keep mine"].map(|label| ui.button(label).clicked())
            });
            row.inner
        });
        let [loads, keeps] = answers.inner;
        if let Some(outside) = session.outside_change.take_if(|_| loads || keeps) {
            loads.then(|| session.document.effect = outside.clone());
            session.document.saved = outside;
        }
    }
}
