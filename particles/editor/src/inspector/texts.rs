//! Names, choices and raw JSON.

use effect_stage::CUBE;
use eframe::egui::{ComboBox, Id, Key, TextEdit, TextStyle, Ui};
use particles::description::{Choice, Role};
use serde_json::Value;

use super::Fields;
use crate::document::Path;
use crate::document::format::{self, Slot, list_named_by, title};
use crate::{theme, widgets};

/// Each option is its value, its label and its help.
pub fn one_of<'a>(
    ui: &mut Ui,
    options: impl Iterator<Item = (&'a str, String, &'a str)> + Clone,
    value: &mut Value,
    path: &Path,
) {
    let current = options.clone().find(|it| *value == it.0).map(|it| it.1);
    let current =
        current.unwrap_or_else(|| value.as_str().map_or_else(|| value.to_string(), str::to_owned));
    let list = ComboBox::from_id_salt(path)
        .selected_text(current)
        .width(ui.available_width())
        .height(320.0)
        .truncate()
        .show_ui(ui, |ui| {
            for (name, label, help) in options {
                let row = ui.selectable_label(*value == name, label);
                if row.clicked() {
                    *value = name.into();
                }
                if !help.is_empty() {
                    row.on_hover_ui(|ui| widgets::help(ui, help));
                }
            }
        });
    list.response.accessible_name(path.to_string());
}

pub fn choice(ui: &mut Ui, choice: &Choice, value: &mut Value, path: &Path) {
    one_of(ui, choice.options.iter().map(|it| (it.name, title(it.name), &*it.help)), value, path);
}

/// Gives what was typed, once the field is left other than by Escape.
fn typed(
    ui: &mut Ui,
    shown: &str,
    path: &Path,
    style: TextStyle,
    is_sound: impl Fn(&str) -> bool,
) -> Option<String> {
    let id = ui.scope_id().with(Id::unique(path));
    // A text from before the last frame was typed for something else that had this path.
    let (pass, kept) =
        (ui.cumulative_pass_nr(), ui.data(|data| data.get_temp::<(u64, String)>(id)));
    let mut text = kept.filter(|it| it.0 + 1 >= pass).map_or_else(|| shown.into(), |it| it.1);
    let color = if is_sound(&text) { theme::TEXT } else { theme::FAULT };
    let field = TextEdit::singleline(&mut text)
        .id(id)
        .font(style)
        .text_color(color)
        .desired_width(ui.available_width());
    let has_focus = ui.add(field).accessible_name(path.to_string()).has_focus();
    let is_dropped = ui.input(|it| it.key_pressed(Key::Escape));
    // What is not sound stays in the field, to be mended.
    if text != shown && !is_dropped && (has_focus || !is_sound(&text)) {
        ui.data_mut(|data| data.insert_temp(id, (pass, text)));
        return None;
    }
    ui.data_mut(|data| data.remove::<(u64, String)>(id));
    (text != shown && !is_dropped).then_some(text)
}

pub fn json(ui: &mut Ui, value: &mut Value, path: &Path) {
    let read = |text: &str| serde_json::from_str::<Value>(text).ok();
    if let Some(new) =
        typed(ui, &value.to_string(), path, TextStyle::Monospace, |text| read(text).is_some())
    {
        *value = read(&new).unwrap_or_default();
    }
}

impl Fields {
    pub(super) fn text(
        &mut self,
        ui: &mut Ui,
        slot: Slot,
        value: &mut Value,
        path: &Path,
    ) -> Option<()> {
        let shown = value.as_str()?;
        let known = match (slot.key.role, list_named_by(slot.key.role)) {
            (_, Some(list)) => format::names(&self.names[list]),
            (Role::Variable, _) => self.variables.clone(),
            (Role::Port(_) | Role::Arguments, _) => self.ids.clone(),
            (Role::Texture, _) => self.textures.clone(),
            (Role::Mesh, _) => [CUBE.to_owned()].into_iter().chain(self.meshes.clone()).collect(),
            (Role::ForceGrid, _) => self.force_grids.clone(),
            (role, _) => {
                match typed(ui, shown, path, TextStyle::Body, |_| true) {
                    Some(name) if role == Role::Name || slot.key.name == "name" => {
                        self.renamed = Some((path.clone(), name))
                    }
                    Some(text) => *value = text.into(),
                    None => {}
                }
                return Some(());
            }
        };
        let is_file = matches!(slot.key.role, Role::Texture | Role::Mesh | Role::ForceGrid);
        let help = if is_file { "Drop a file on the window to add it to this list." } else { "" };
        one_of(ui, known.iter().map(|name| (&**name, name.clone(), help)), value, path);
        Some(())
    }
}
