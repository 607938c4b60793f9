//! The menu bar, and the keys that work everywhere.

use eframe::egui::{Align, Button, Key, KeyboardShortcut, Layout, MenuBar, Modifiers, Ui};

use super::{Command, Editor};
use crate::theme;

const COMMAND: Modifiers = Modifiers::COMMAND;
const COMMAND_SHIFT: Modifiers = Modifiers::COMMAND.plus(Modifiers::SHIFT);

/// One with Shift comes before the same without, which would match it too.
fn shortcuts() -> [(Command, Modifiers, Key); 13] {
    [
        (Command::SaveAs, COMMAND_SHIFT, Key::S),
        (Command::Save, COMMAND, Key::S),
        (Command::New, COMMAND, Key::N),
        (Command::PickFiles, COMMAND, Key::O),
        (Command::Export { flipbook: false }, COMMAND, Key::E),
        (Command::Quit, COMMAND, Key::Q),
        (Command::ShowKeys, Modifiers::NONE, Key::F1),
        (Command::Redo, COMMAND_SHIFT, Key::Z),
        (Command::Redo, COMMAND, Key::Y),
        (Command::Undo, COMMAND, Key::Z),
        (Command::Duplicate, COMMAND, Key::D),
        (Command::Delete, Modifiers::NONE, Key::Delete),
        (Command::AddPart, Modifiers::SHIFT, Key::A),
    ]
}

/// The command of a key that no panel has taken. Those that `edit` mean something else in a text field.
pub fn pressed(ui: &Ui, edit: bool) -> Option<Command> {
    let is_edit = |it: &Command| {
        matches!(
            it,
            Command::Undo | Command::Redo | Command::Duplicate | Command::Delete | Command::AddPart
        )
    };
    let mut candidates = shortcuts().into_iter().filter(|it| is_edit(&it.0) == edit);
    candidates
        .find(|&(_, modifiers, key)| ui.input_mut(|it| it.consume_key(modifiers, key)))
        .map(|it| it.0)
}

impl Editor {
    pub(super) fn menu_bar(&self, ui: &mut Ui) -> Option<Command> {
        let (session, has_paths) =
            (self.session.as_ref().filter(|_| !self.shows_start), self.system.has_paths());
        let (is_open, history) = (session.is_some(), session.map(|it| &it.document.history));
        let is_row = session
            .is_some_and(|it| it.selected.last_index().is_some() && it.selected.0.len() <= 4);
        let can_export =
            is_open && self.preview.as_ref().is_ok_and(|it| it.player.effect.is_some());
        let mut chosen = None;
        let mut item = |ui: &mut Ui, label: &str, is_enabled: bool, command: Command| {
            // A browser keeps these for its own windows.
            let shortcut = shortcuts()
                .into_iter()
                .find(|it| it.0 == command && (has_paths || command != Command::New));
            let keys = shortcut.map_or_else(String::new, |(_, modifiers, key)| {
                ui.format_shortcut(&KeyboardShortcut::new(modifiers, key))
            });
            if ui
                .add_enabled(is_enabled, Button::new(label).shortcut_text(keys))
                .accessible_name(label)
                .clicked()
            {
                chosen = Some(command);
            }
        };
        MenuBar::new().ui(ui, |ui| {
            ui.menu_button("File", |ui| {
                item(ui, "New", true, Command::New);
                item(ui, "Gallery", true, Command::ShowStart(true));
                item(ui, if has_paths { "Open…" } else { "Upload…" }, true, Command::PickFiles);
                ui.separator();
                item(ui, if has_paths { "Save" } else { "Download" }, is_open, Command::Save);
                if has_paths {
                    item(ui, "Save as…", is_open, Command::SaveAs);
                } else {
                    item(ui, "Download assets", is_open, Command::DownloadAssets);
                }
                if self.system.address().is_some() {
                    item(ui, "Copy link", is_open, Command::CopyLink);
                }
                ui.separator();
                item(ui, "Export picture…", can_export, Command::Export { flipbook: false });
                item(ui, "Export flipbook…", can_export, Command::Export { flipbook: true });
                if has_paths {
                    ui.separator();
                    item(ui, "Quit", true, Command::Quit);
                }
            });
            ui.menu_button("Edit", |ui| {
                item(ui, "Undo", history.is_some_and(|it| it.can_undo()), Command::Undo);
                item(ui, "Redo", history.is_some_and(|it| it.can_redo()), Command::Redo);
                ui.separator();
                item(
                    ui,
                    "Add to the layer…",
                    session.is_some_and(|it| it.selected.layer_index().is_some()),
                    Command::AddPart,
                );
                item(ui, "Duplicate", is_row, Command::Duplicate);
                item(ui, "Delete", is_row, Command::Delete);
            });
            ui.menu_button("Help", |ui| item(ui, "Keys and mouse", true, Command::ShowKeys));
            if let Some(session) = session {
                ui.separator();
                ui.label(&session.document.name);
                session.document.is_changed().then(|| ui.colored_label(theme::ACCENT, "not saved"));
            }
            if let Some((words, _)) = &self.notice {
                ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                    ui.add(eframe::egui::Label::new(words).truncate())
                });
            }
        });
        chosen
    }
}
