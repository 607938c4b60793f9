//! The keys of an object, and the entries of a list.

use eframe::egui::collapsing_header::CollapsingState;
use eframe::egui::{Align, Id, Label, Layout, RichText, Ui, vec2};
use particles::description::{Key, Kind, Role, Union};
use serde_json::{Value, json};

use super::{Fields, curve, texts};
use crate::document::Path;
use crate::document::edits::{fresh, unique_name};
use crate::document::format::{Slot, default_of, record_of, text, title};
use crate::{stack, theme, widgets};

const LABEL_WIDTH: f32 = 108.0;

/// Whether it takes more than a row.
fn is_nested(kind: &Kind) -> bool {
    matches!(kind, Kind::Record(_) | Kind::Union(_) | Kind::OneOf(_) | Kind::List(_))
}

fn explain(ui: &mut Ui, key: &Key) {
    widgets::help(ui, &key.help);
    let bound =
        |name: &str, value: f64| (value.abs() < 1e9).then(|| format!("{name} {}", value as f32));
    let is_numeric = matches!(key.kind.innermost(), Kind::Integer | Kind::Number | Kind::Vector(_));
    let bounds = [bound("at least", *key.range.start()), bound("at most", *key.range.end())]
        .map(|it| it.filter(|_| is_numeric));
    let facts = [
        key.unit.map(|unit| format!("in {unit}")),
        key.default.as_ref().map(|it| format!("by default {it}")),
    ];
    let facts: Vec<_> = [format!("`{}`", key.name)]
        .into_iter()
        .chain(bounds.into_iter().chain(facts).flatten())
        .collect();
    ui.label(widgets::marked_up(ui, &facts.join(", "), theme::FAINT));
}

impl Fields {
    /// Whatever is nested at a slot that is not optional.
    pub(super) fn object(&mut self, ui: &mut Ui, slot: Slot, value: &mut Value, path: &Path) {
        match (slot.kind, slot.entry()) {
            (_, Some(entry)) if value.is_array() => self.list(ui, entry, value, path),
            (Kind::Union(union), _) if value.is_object() => {
                self.variant(ui, slot, union, value, path);
                self.keys(ui, slot.kind, value, path);
            }
            (Kind::OneOf(_), _) if value.get("nodes").is_some() => {
                ui.weak("Its nodes are in the Graph tab.");
                self.keys(ui, slot.kind, value, path);
            }
            _ if record_of(slot.kind, value).is_some() => self.keys(ui, slot.kind, value, path),
            _ => drop(ui.horizontal(|ui| texts::json(ui, value, path))),
        }
    }

    /// A change of type keeps the keys that both have.
    fn variant(&mut self, ui: &mut Ui, slot: Slot, union: &Union, value: &mut Value, path: &Path) {
        let mut tag = value["type"].clone();
        ui.horizontal(|ui| {
            label(ui, "Type", true);
            let options = union.variants.iter().map(|it| (it.tag, title(it.tag), &*it.record.help));
            texts::one_of(ui, options, &mut tag, &path.key("type"));
        });
        self.complain(ui, &path.key("type"), false);
        if let Some(variant) = union.variant(text(&tag)).filter(|_| tag != value["type"]) {
            let old = std::mem::replace(value, fresh(&self.names, slot, Some(variant)));
            let before = record_of(slot.kind, &old);
            let is_alike = |key: &&Key| {
                before
                    .and_then(|it| it.key(key.name))
                    .is_some_and(|it| format!("{:?}", it.kind) == format!("{:?}", key.kind))
            };
            for key in variant.record.keys().iter().filter(is_alike) {
                old.get(key.name).into_iter().for_each(|kept| value[key.name] = kept.clone());
            }
        }
    }

    pub(super) fn keys(
        &mut self,
        ui: &mut Ui,
        kind: &'static Kind,
        object: &mut Value,
        path: &Path,
    ) {
        let Some(record) = record_of(kind, object) else { return };
        for key in record.keys() {
            let is_fixed = key.range.start() == key.range.end()
                && object[key.name].as_f64() == Some(*key.range.start());
            if !is_fixed && !stack::holds(path, key) && key.name != "nodes" {
                ui.push_id(key.name, |ui| self.key(ui, key, object, &path.key(key.name)));
            }
        }
        let Value::Object(entries) = object else { return };
        entries.retain(|name, value| {
            let is_known =
                record.key(name).is_some() || (name == "type" && matches!(kind, Kind::Union(_)));
            is_known || !self.stray_key(ui, value, &path.key(name))
        });
    }

    /// Gives whether it is to be removed.
    fn stray_key(&self, ui: &mut Ui, value: &mut Value, path: &Path) -> bool {
        let row = ui.horizontal(|ui| {
            label(ui, path.last_key().unwrap_or(""), true);
            let removes =
                widgets::Icon::Remove.small(ui, &format!("Remove {path}"), "Remove").clicked();
            texts::json(ui, value, path);
            removes
        });
        self.complain(ui, path, false);
        row.inner
    }

    fn key(&mut self, ui: &mut Ui, key: &'static Key, object: &mut Value, path: &Path) {
        let (slot, default) = (Slot::of(key), default_of(key));
        let before = object.get(key.name).or(default.as_ref()).cloned().unwrap_or_default();
        let (mut value, mut resets) = (before.clone(), false);
        let is_given = object.get(key.name).is_some() && default.as_ref() != Some(&before);
        let is_nested = is_nested(slot.given().kind);

        let row = ui.horizontal(|ui| {
            label(ui, &title(key.name), is_given).on_hover_ui(|ui| explain(ui, key));
            // The reset button is square.
            let height = ui.spacing().interact_size.y;
            let room =
                vec2(ui.available_width() - height - ui.spacing().item_spacing.x - 1.0, height);
            ui.allocate_ui(room, |ui| {
                ui.take_available_width();
                if let Kind::Optional(_) = slot.kind {
                    let mut is_on = !value.is_null();
                    if ui.checkbox(&mut is_on, "").accessible_name(format!("Use {path}")).changed()
                    {
                        value = if is_on { self.first_value(slot) } else { Value::Null };
                    }
                }
                match slot.entry() {
                    Some(entry) => self.offer_entry(ui, entry, &mut value, path),
                    None if is_nested || (value.is_null() && default.is_some()) => {}
                    None => self.compact(ui, slot.given(), &mut value, path),
                }
            });
            if default.is_some() && is_given {
                resets = widgets::Icon::Reset
                    .small(ui, &format!("Reset {path}"), "Back to the default")
                    .clicked();
            }
        });
        if self.revealed.as_ref().is_some_and(|it| it == path || (!is_nested && it.is_within(path)))
        {
            row.response.scroll_to_me(Some(Align::Center));
        }
        self.complain(ui, path, is_nested);
        if is_nested && !value.is_null() && value != json!([]) {
            ui.indent("nested", |ui| self.object(ui, slot.given(), &mut value, path));
        }
        match object.as_object_mut() {
            Some(object) if resets || (value != before && default.as_ref() == Some(&value)) => {
                drop(object.remove(key.name))
            }
            Some(object) if value != before => drop(object.insert(key.name.into(), value)),
            _ => {}
        }
    }

    fn first_value(&self, slot: Slot) -> Value {
        let asset = match slot.key.role {
            Role::Texture => self.textures.first(),
            Role::ForceGrid => self.force_grids.first(),
            _ => None,
        };
        asset.map_or_else(|| fresh(&self.names, slot, None), |name| name.as_str().into())
    }

    fn offer_entry(&self, ui: &mut Ui, entry: Slot, list: &mut Value, path: &Path) {
        let Value::Array(list) = list else { return };
        let has_room = entry.key.max_entries.is_none_or(|most| list.len() < most);
        if !has_room || !ui.small_button("Add").accessible_name(format!("Add to {path}")).clicked()
        {
            return;
        }
        let mut new = fresh(&self.names, entry, None);
        if curve::add_key(entry, list, &new) {
            return;
        }
        for key in record_of(entry.kind, &new)
            .iter()
            .flat_map(|it| it.keys())
            .filter(|key| key.role == Role::Name)
        {
            new[key.name] = unique_name(text(&new[key.name]), |name| {
                list.iter().any(|it| it[key.name] == name)
            })
            .into();
        }
        list.push(new);
    }

    fn list(&mut self, ui: &mut Ui, entry: Slot, value: &mut Value, path: &Path) {
        let Value::Array(list) = value else { return };
        if let Some(keys) = curve::keys_of(entry) {
            return self.curve(ui, keys, entry.key.max_entries, list, path);
        }
        let (mut removed, mut raised) = (None, None);
        for (index, item) in list.iter_mut().enumerate() {
            let own = path.index(index);
            let mut buttons = |ui: &mut Ui| {
                if widgets::Icon::Remove.small(ui, &format!("Remove {own}"), "Remove").clicked() {
                    removed = Some(index);
                }
                if index > 0
                    && widgets::Icon::Raise.small(ui, &format!("Raise {own}"), "Move up").clicked()
                {
                    raised = Some(index);
                }
            };
            if !is_nested(entry.kind) {
                ui.horizontal(|ui| (buttons(ui), self.compact(ui, entry, item, &own)));
                continue;
            }
            let mut fold =
                CollapsingState::load_with_default_open(ui.ctx(), Id::unique(&own), true);
            if self.revealed.as_ref().is_some_and(|it| it.is_within(&own)) {
                fold.set_open(true);
            }
            let name =
                item["name"].as_str().map_or_else(|| title(text(&item["type"])), str::to_owned);
            let header = fold.show_header(ui, |ui| {
                ui.label(name);
                ui.with_layout(Layout::right_to_left(Align::Center), buttons);
            });
            header.body(|ui| {
                self.complain(ui, &own, true);
                self.object(ui, entry, item, &own);
            });
        }
        raised.into_iter().for_each(|index| list.swap(index - 1, index));
        removed.into_iter().for_each(|index| drop(list.remove(index)));
    }
}

fn label(ui: &mut Ui, text: &str, is_given: bool) -> eframe::egui::Response {
    let width = LABEL_WIDTH.min(0.4 * ui.available_width());
    let text = RichText::new(text).color(if is_given { theme::TEXT } else { theme::FAINT });
    let cell = ui.allocate_ui(vec2(width, ui.spacing().interact_size.y), |ui| {
        ui.set_min_width(width);
        ui.add(Label::new(text).truncate().show_tooltip_when_elided(false))
    });
    cell.inner
}
