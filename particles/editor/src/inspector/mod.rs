//! Fields for any key, made from the library's description of it.

mod color;
mod curve;
mod numbers;
mod objects;
mod texts;

use eframe::egui::{ScrollArea, Ui};
use particles::description::{Kind, Role};
use serde_json::Value;

use crate::document::format::{self, FILE, Slot, default_of, record_of, slot_at};
use crate::document::{Path, Problem};
use crate::{stack, theme, widgets};

/// What fields need beside their own values, and what they ask for.
#[derive(Default)]
pub struct Fields {
    /// The lists of the effect whose names can be referred to, with their names alone.
    names: Value,
    /// The ids and the variables of the graph in hand.
    ids: Vec<String>,
    variables: Vec<String>,
    pub textures: Vec<String>,
    pub meshes: Vec<String>,
    pub force_grids: Vec<String>,
    pub problems: Vec<Problem>,
    /// A field to unfold and scroll to, in this frame.
    pub revealed: Option<Path>,
    /// A name that has been typed. Others refer to it, so it is for `edits::rename`.
    pub renamed: Option<(Path, String)>,
}

impl Fields {
    /// Looks up the names that the effect, and the `graph` that is open, give.
    pub fn learn_names(&mut self, effect: &Value, graph: Option<&Value>) {
        let named = |list| {
            Value::from_iter(
                format::names(&effect[list])
                    .into_iter()
                    .map(|name| serde_json::json!({ "name": name })),
            )
        };
        self.names = Value::from_iter(format::NAMED_LISTS.map(|(_, list)| (list, named(list))));
        let parts = graph.iter().flat_map(|graph| {
            format::entries(&graph["nodes"]).iter().chain(format::entries(&graph["actions"]))
        });
        self.ids = parts.clone().filter_map(|it| it["id"].as_str()).map(str::to_owned).collect();
        self.variables = parts
            .filter(|it| it["type"] == "let")
            .map(|it| format::text(&it["name"]).to_owned())
            .collect();
    }

    /// The panel for the object at `path`.
    pub fn show(&mut self, ui: &mut Ui, effect: &mut Value, path: &Path) {
        let slot = slot_at(effect, path);
        let absent = slot.and_then(|slot| default_of(slot.key)).unwrap_or_default();
        let shallow = |value: &Value| match path.0.is_empty() {
            // The layers are in the stack, and are most of an effect.
            true => Value::from_iter(
                value
                    .as_object()
                    .into_iter()
                    .flatten()
                    .filter(|it| it.0 != "layers")
                    .map(|(k, v)| (k.clone(), v.clone())),
            ),
            false => value.clone(),
        };
        let before = shallow(path.get(effect).unwrap_or(&absent));
        let mut value = before.clone();
        let kind = slot.map_or(&*FILE, |slot| slot.kind);
        ui.heading(stack::label(effect, path));
        if let Some(record) = record_of(kind, &value) {
            ui.label(widgets::marked_up(
                ui,
                record.help.lines().next().unwrap_or(""),
                theme::FAINT,
            ));
        }
        ui.separator();
        ScrollArea::vertical().id_salt(path).auto_shrink(false).show(ui, |ui| {
            self.complain(ui, path, true);
            match slot {
                Some(slot) => self.object(ui, slot.given(), &mut value, path),
                None => self.keys(ui, &FILE, &mut value, path),
            }
        });
        if value != before {
            if path.0.is_empty() {
                value["layers"] = effect["layers"].take();
            }
            path.set(effect, value);
        }
    }

    /// A field that fits one row, with no label.
    pub fn compact(&mut self, ui: &mut Ui, slot: Slot, value: &mut Value, path: &Path) {
        let is_color = matches!(slot.key.role, Role::Color | Role::Tint);
        let shown = match slot.kind {
            Kind::Bool => value.as_bool().map(|mut flag| {
                ui.checkbox(&mut flag, "").accessible_name(path.to_string());
                *value = flag.into();
            }),
            Kind::Integer | Kind::Number => numbers::vector(ui, slot, 1, value, path),
            Kind::Vector(4) if is_color => color::field(ui, slot, value, path),
            Kind::Vector(width) => numbers::vector(ui, slot, *width, value, path),
            Kind::Constant => numbers::constant(ui, slot, value, path),
            Kind::Range(_) => numbers::range(ui, slot, value, path),
            Kind::Choice(choice) => {
                texts::choice(ui, choice, value, path);
                Some(())
            }
            Kind::Text => self.text(ui, slot, value, path),
            _ => None,
        };
        // So that nothing is beyond repair, whatever a file holds.
        shown.unwrap_or_else(|| texts::json(ui, value, path));
    }

    /// Shows the problems at `path`, and unless it is `exact`, those within it.
    fn complain(&self, ui: &mut Ui, path: &Path, exact: bool) {
        for problem in self
            .problems
            .iter()
            .filter(|it| it.path == *path || (!exact && it.path.is_within(path)))
        {
            ui.label(widgets::marked_up(ui, &problem.message, theme::FAULT));
        }
    }
}
