//! The layers and their parts, as a list to select from, add to and reorder.

use std::collections::BTreeSet;

use eframe::egui::collapsing_header::CollapsingState;
use eframe::egui::{
    Align, Button, DragAndDrop, Id, Layout, Response, RichText, ScrollArea, Sense, Ui,
};
use particles::description::{Key, Kind, Record};
use serde_json::{Value, json};

use crate::document::edits::{self, fresh, new_layer, unique_name};
use crate::document::format::{self, DESCRIPTION, Slot, entries, slot_at, text, title};
use crate::document::{Path, Problem};
use crate::theme;
use crate::widgets::picker::{Item, Picker};

/// Whether the stack has rows for this key of the object at `path`. The inspector has the others.
pub fn holds(path: &Path, key: &Key) -> bool {
    match path.0.len() {
        0 => key.name == "layers",
        2 => {
            path.layer_index().is_some()
                && matches!(key.kind.innermost(), Kind::Record(_) | Kind::Union(_) | Kind::OneOf(_))
        }
        _ => false,
    }
}

/// The row, or the node of a graph, whose inspector has the place `path`.
pub fn owner(effect: &Value, path: &Path) -> Path {
    let Some(layer) = path.layer_index().map(Path::layer).filter(|it| it.get(effect).is_some())
    else {
        return Path::default();
    };
    let Some(part) =
        slot_at(effect, &path.prefix(3)).filter(|it| path.0.len() > 2 && holds(&layer, it.key))
    else {
        return layer;
    };
    let is_there = |steps: usize| path.0.len() >= steps && path.prefix(steps).get(effect).is_some();
    let node = (4..path.0.len())
        .find(|&steps| path.prefix(steps).last_key() == Some("nodes") && is_there(steps + 1));
    match (node, part.entry()) {
        (Some(steps), _) => path.prefix(steps + 1),
        (None, Some(_)) if is_there(4) => path.prefix(4),
        (None, None) if is_there(3) || !part.is_graph() => path.prefix(3),
        _ => layer,
    }
}

/// The graph that the object at `path` is, has or lies in.
pub fn graph_of(effect: &Value, path: &Path) -> Option<Path> {
    let mut places = (3..=path.0.len()).map(|steps| path.prefix(steps)).chain([path.key("graph")]);
    places.find(|it| {
        it.get(effect).is_some_and(Value::is_object)
            && slot_at(effect, it).is_some_and(Slot::is_graph)
    })
}

pub fn label(effect: &Value, path: &Path) -> String {
    let value = path.get(effect).unwrap_or(&Value::Null);
    match (path.last_key(), value["type"].as_str()) {
        _ if path.0.is_empty() => "Effect".into(),
        _ if path.0.len() == 2 => text(&value["name"]).into(),
        (Some(key), Some(kind)) => format!("{}: {}", title(key), kind.replace('_', " ")),
        (Some(key), None) => title(key),
        (None, Some(kind)) => title(value["op"].as_str().unwrap_or(kind)),
        (None, None) => {
            format!("{}: {}", title(path.parent().last_key().unwrap_or("")), text(&value["into"]))
        }
    }
}

fn layer_keys() -> impl Iterator<Item = &'static Key> {
    let record = DESCRIPTION
        .file
        .key("layers")
        .and_then(|key| format::record_of(key.kind.innermost(), &json!({})));
    record.map_or(&[][..], Record::keys).iter().filter(|key| holds(&Path::layer(0), key))
}

#[derive(Default)]
pub struct Stack {
    /// Names of layers.
    muted: BTreeSet<String>,
    soloed: BTreeSet<String>,
    /// With the layer that it adds to.
    picker: Option<(Picker, usize)>,
}

enum Change {
    Duplicate(Path),
    Remove(Path),
    Move { from: Path, to: Path },
}

/// One frame of the stack.
struct Rows<'a> {
    effect: &'a Value,
    selected: &'a mut Path,
    problems: &'a [Problem],
    change: Option<Change>,
}

impl Stack {
    pub fn is_shown(&self, layer: &str) -> bool {
        if self.soloed.is_empty() {
            !self.muted.contains(layer)
        } else {
            self.soloed.contains(layer)
        }
    }

    pub fn follow_rename(&mut self, old: &str, new: &str) {
        for names in [&mut self.muted, &mut self.soloed] {
            if names.remove(old) {
                names.insert(new.into());
            }
        }
    }

    pub fn show(
        &mut self,
        ui: &mut Ui,
        effect: &mut Value,
        selected: &mut Path,
        problems: &[Problem],
    ) {
        let (layers, names) = (Path::default().key("layers"), format::names(&effect["layers"]));
        self.soloed.retain(|name| names.contains(name));
        let (mut rows, mut adds_layer) = (Rows { effect, selected, problems, change: None }, false);
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            rows.row(ui, &Path::default(), false);
            for (index, name) in names.iter().enumerate() {
                ui.separator();
                self.layer(ui, &mut rows, index, name);
            }
            ui.separator();
            adds_layer = ui.button("Add layer").clicked();
        });
        match rows.change {
            Some(Change::Duplicate(path)) => {
                *selected = edits::duplicate(effect, &path).unwrap_or(path)
            }
            Some(Change::Remove(path)) => drop(path.remove(effect)),
            Some(Change::Move { from, to }) => {
                *selected = edits::relocate(effect, &from, &to).unwrap_or(from)
            }
            None if adds_layer => {
                *selected = edits::insert(effect, &layers, None, new_layer("layer"))
            }
            None => {}
        }
        if let Some((picker, layer)) = &mut self.picker
            && let Some(choice) = picker.show(ui, additions(effect, *layer))
        {
            choice
                .into_iter()
                .for_each(|(key, value)| *selected = add_part(effect, *layer, key, value));
            self.picker = None;
        }
    }

    /// Opens the list of what can be added to a layer.
    pub fn offer_additions(&mut self, layer: usize, corner: eframe::egui::Pos2) {
        self.picker = Some((Picker::at(corner), layer));
    }

    fn layer(&mut self, ui: &mut Ui, rows: &mut Rows, index: usize, name: &str) {
        let (path, is_shown) = (Path::layer(index), self.is_shown(name));
        // Two layers of one name are a problem, and must still fold apart.
        let is_first =
            entries(&rows.effect["layers"]).iter().position(|it| it["name"] == name) == Some(index);
        let mut fold = CollapsingState::load_with_default_open(
            ui.ctx(),
            Id::unique(("layer", name, (!is_first).then_some(index))),
            index < 2,
        );
        if rows.selected.is_within(&path) && *rows.selected != path {
            fold.set_open(true);
        }
        let was_open = fold.is_open();
        let header = fold.show_header(ui, |ui| {
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                for (names, letter, verb, tip) in [
                    (&mut self.soloed, "S", "Solo", "Draw only the soloed layers"),
                    (&mut self.muted, "M", "Mute", "Simulate it, and do not draw it"),
                ] {
                    let button = ui.add(Button::new(letter).small().selected(names.contains(name)));
                    if button
                        .accessible_name(format!("{verb} {name}"))
                        .on_hover_text(format!("{verb}. {tip}"))
                        .clicked()
                        && !names.remove(name)
                    {
                        names.insert(name.into());
                    }
                }
                ui.multiply_opacity(if is_shown { 1.0 } else { 0.45 });
                ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                    rows.row(ui, &path, true)
                });
            });
        });
        if was_open && !header.is_open() && rows.selected.is_within(&path) {
            rows.selected.clone_from(&path);
        }
        header.body(|ui| {
            ui.spacing_mut().item_spacing.y = 1.0;
            for key in layer_keys() {
                let (own, slot) = (path.key(key.name), Slot::of(key));
                match (own.get(rows.effect), slot.entry()) {
                    (Some(Value::Array(list)), Some(_)) => {
                        (0..list.len()).for_each(|nth| rows.row(ui, &own.index(nth), true))
                    }
                    (None | Some(Value::Null), _) if slot.is_graph() || slot.entry().is_some() => {}
                    _ => rows.row(ui, &own, false),
                }
            }
            let add = ui.add(
                Button::new(RichText::new("+ Add").color(theme::ACCENT)).frame_when_inactive(false),
            );
            let add = add
                .accessible_name(format!("Add to {name}"))
                .on_hover_text("A force, a look, a collider, logic or children (Shift+A)");
            if add.clicked() {
                self.offer_additions(index, add.rect.left_bottom());
            }
            // It takes what is dropped on it as the last of its list.
            let dropped = add.dnd_release_payload::<Path>().filter(|from| from.0.len() == 4);
            if let Some(from) = dropped {
                let list = path.key(from.parent().last_key().unwrap_or(""));
                let to = list.index(list.get(rows.effect).map_or(0, |it| entries(it).len()));
                rows.change = Some(Change::Move { from: Path::clone(&from), to });
            }
        });
    }
}

impl Rows<'_> {
    fn row(&mut self, ui: &mut Ui, path: &Path, is_entry: bool) {
        let (effect, is_heading) = (self.effect, path.0.len() <= 2);
        let has_fault = self.problems.iter().any(|it| {
            if path.0.is_empty() {
                it.path.layer_index().is_none()
            } else {
                it.path.is_within(path)
            }
        });
        let color = match (has_fault, is_heading || is_entry) {
            (true, _) => theme::FAULT,
            _ if is_heading => eframe::egui::Color32::WHITE,
            (_, true) => theme::TEXT,
            _ => theme::ACCENT.lerp_to_gamma(theme::TEXT, 0.65),
        };
        let is_selected = self.selected == path || (!is_heading && self.selected.is_within(path));
        let button =
            Button::selectable(is_selected, RichText::new(label(effect, path)).color(color))
                .right_text("")
                .truncate();
        let button = button.min_size([ui.available_width(), 0.0].into()).sense(if is_entry {
            Sense::click_and_drag()
        } else {
            Sense::click()
        });
        let row = ui.add(button).accessible_name(format!("Select {path}"));
        if row.clicked() || row.secondary_clicked() {
            self.selected.clone_from(path);
        }
        if is_entry {
            self.drag_and_drop(ui, &row, path);
        }
        if is_entry || slot_at(effect, path).is_some_and(Slot::is_graph) {
            row.context_menu(|ui| {
                if is_entry && ui.add(Button::new("Duplicate").shortcut_text("Ctrl+D")).clicked() {
                    self.change = Some(Change::Duplicate(path.clone()));
                }
                if ui.add(Button::new("Delete").shortcut_text("Del")).clicked() {
                    self.change = Some(Change::Remove(path.clone()));
                }
            });
        }
    }

    fn drag_and_drop(&mut self, ui: &Ui, row: &Response, path: &Path) {
        row.dnd_set_drag_payload(path.clone());
        let is_alike = |from: &Path| from.parent().last_key() == path.parent().last_key();
        let Some(from) = row.dnd_hover_payload::<Path>().filter(|from| is_alike(from)) else {
            return;
        };
        let is_after =
            ui.input(|it| it.pointer.interact_pos()).is_some_and(|it| it.y > row.rect.center().y);
        ui.painter().hline(
            row.rect.x_range(),
            if is_after { row.rect.bottom() } else { row.rect.top() },
            (2.0, theme::ACCENT),
        );
        if ui.input(|it| it.pointer.any_released()) {
            DragAndDrop::clear_payload(ui.ctx());
            let to = path.parent().index(path.last_index().unwrap_or(0) + usize::from(is_after));
            self.change = Some(Change::Move { from: Path::clone(&from), to });
        }
    }
}

fn additions(effect: &Value, layer: usize) -> Vec<Item<(&'static Key, Value)>> {
    let (mut items, mut others) = (Vec::new(), Vec::new());
    for key in layer_keys() {
        let slot = Slot::of(key);
        match slot.entry().map(|entry| (entry, entry.kind)) {
            Some((entry, Kind::Union(union))) => items.extend(union.variants.iter().map(|it| {
                Item::new(
                    it.group.unwrap_or(""),
                    title(it.tag),
                    &it.record.help,
                    (key, fresh(effect, entry, Some(it))),
                )
            })),
            Some((entry, _)) => others.push(Item::new(
                "Children",
                title(key.name),
                &key.help,
                (key, fresh(effect, entry, None)),
            )),
            None if slot.is_graph() && effect["layers"][layer][key.name].is_null() => {
                items.push(Item::new(
                    "Logic",
                    title(key.name),
                    &key.help,
                    (key, fresh(effect, slot, None)),
                ));
            }
            None => {}
        }
    }
    // Each group once.
    items.sort_by_key(|item| item.group() == "Logic");
    items.into_iter().chain(others).collect()
}

/// Gives its path. A rule for children gets a layer of its own for them.
fn add_part(effect: &mut Value, layer: usize, key: &'static Key, mut value: Value) -> Path {
    let path = Path::layer(layer).key(key.name);
    if Slot::of(key).entry().is_none() {
        path.set(effect, value);
        return path;
    }
    if value.get("into").is_some() {
        let names = format::names(&effect["layers"]);
        let name = unique_name("children", |name| names.iter().any(|it| it == name));
        let mut children = new_layer(&name);
        (children["spawn"], value["into"]) = (json!({}), name.into());
        edits::insert(effect, &Path::default().key("layers"), None, children);
        // Without either, a rule along the path would bear nothing.
        let rate =
            Slot::of(key).entry().and_then(|it| format::record_of(it.kind, &value)?.key("rate"));
        rate.into_iter().for_each(|rate| value[rate.name] = format::parse(&rate.example()));
    }
    edits::insert(effect, &path, None, value)
}
