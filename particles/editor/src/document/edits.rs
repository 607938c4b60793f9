//! The edits that reach beyond one value.

use effect_stage::CUBE;
use particles::description::{Kind, Role, Variant};
use serde_json::{Value, json};

use super::Path;
use super::format::{
    self, FILE, NAMED_LISTS, Slot, entries, list_named_by, names, parse, slot_at, text, visit,
};

/// `wanted`, or else that with the first number that makes it none of the `taken`.
pub fn unique_name(wanted: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let stem = wanted.trim_end_matches(|it: char| it.is_ascii_digit()).trim_end();
    let numbered = (2..).map(|number| format!("{stem} {number}"));
    [wanted.to_owned()].into_iter().chain(numbered).find(|name| !is_taken(name)).unwrap_or_default()
}

/// A layer that shows something at once.
pub fn new_layer(name: &str) -> Value {
    json!({
        "name": name,
        "capacity": 2000,
        "spawn": { "rate": 200 },
        "shape": { "type": "cone", "radius": 0.1, "angle": 0.3 },
        "initial": { "lifetime": [1, 2], "speed": [1, 2], "size": 0.08 },
        "modifiers": [{ "type": "alpha_over_lifetime", "start": 1, "end": 0 }],
        "render": { "profile": "soft" },
    })
}

pub fn new_effect() -> Value {
    json!({ "version": 1, "layers": [new_layer("particles")] })
}

/// A value to start from, whose names refer to what the `effect` has. `variant` picks one of a union.
pub fn fresh(effect: &Value, slot: Slot, variant: Option<&Variant>) -> Value {
    let mut value = match (variant, slot.given().kind) {
        (Some(variant), _) => parse(&variant.example()),
        _ if slot.is_graph() => return json!({ "nodes": [] }),
        _ if std::ptr::eq(slot.kind, &slot.key.kind) => parse(&slot.key.example()),
        _ => parse(&slot.key.example())[0].take(),
    };
    let mut fill =
        |slot: Slot, value: &mut Value| match (slot.key.role, list_named_by(slot.key.role)) {
            _ if slot.is_graph() => *value = json!({ "nodes": [] }),
            (Role::Mesh, _) => *value = CUBE.into(),
            (_, Some(list)) => {
                names(&effect[list]).pop().into_iter().for_each(|name| *value = name.into())
            }
            _ => {}
        };
    fill(slot, &mut value);
    visit(slot.kind, &mut value, &mut fill);
    value
}

/// Adds an entry to the list at `path`, at `index` or else last, under a name of its own. Gives its path.
pub fn insert(effect: &mut Value, path: &Path, index: Option<usize>, mut entry: Value) -> Path {
    let mut list = path.get(effect).map_or(&[][..], entries).to_vec();
    let record = slot_at(effect, path)
        .and_then(Slot::entry)
        .and_then(|it| format::record_of(it.kind, &entry));
    for key in record.iter().flat_map(|it| it.keys()).filter(|key| key.role == Role::Name) {
        entry[key.name] =
            unique_name(text(&entry[key.name]), |name| list.iter().any(|it| it[key.name] == name))
                .into();
    }
    let index = index.unwrap_or(list.len()).min(list.len());
    list.insert(index, entry);
    path.set(effect, list.into());
    path.index(index)
}

pub fn duplicate(effect: &mut Value, path: &Path) -> Option<Path> {
    let entry = path.get(effect)?.clone();
    Some(insert(effect, &path.parent(), Some(path.last_index()? + 1), entry))
}

/// Moves an entry to stand before the one at `to`, which is in its list or in one of the same kind.
pub fn relocate(effect: &mut Value, from: &Path, to: &Path) -> Option<Path> {
    let (index, is_same_list) = (to.last_index()?, from.parent() == to.parent());
    let entry = from.remove(effect)?;
    Some(insert(
        effect,
        &to.parent(),
        Some(index - usize::from(is_same_list && from.last_index()? < index)),
        entry,
    ))
}

/// Changes the name at `path`, and all that refers to it.
pub fn rename(effect: &mut Value, path: &Path, wanted: &str) {
    let (Some(key), Some(old)) = (path.last_key(), path.get(effect).map(|it| text(it).to_owned()))
    else {
        return;
    };
    let list = path.parent().parent();
    let others = list.get(effect).map_or(&[][..], entries).iter().filter(|it| it[key] != *old);
    let new = unique_name(wanted, |name| others.clone().any(|it| it[key] == name));
    path.set(effect, new.as_str().into());

    let named = NAMED_LISTS.iter().find(|it| list == Path::default().key(it.1));
    let (scope, role) = match named {
        Some(&(role, _)) => (Path::default(), role),
        None if key == "id" => (list.parent(), Role::Arguments),
        None => (list.parent(), Role::Variable),
    };
    let kind = slot_at(effect, &scope).map_or(&*FILE, |slot| slot.kind);
    let Some(scope) = scope.get_mut(effect) else { return };
    visit(kind, scope, &mut |slot, value| {
        let is_wire = role == Role::Arguments && matches!(slot.key.role, Role::Port(_));
        match slot.given().kind {
            Kind::Text if (slot.key.role == role || is_wire) && *value == *old => {
                *value = new.as_str().into()
            }
            Kind::Expression => rename_in_expression(value, role, &old, &new),
            _ => {}
        }
    });
}

fn rename_in_expression(expression: &mut Value, role: Role, old: &str, new: &str) {
    let key = match role {
        Role::Property => "property",
        Role::Curve => "curve",
        Role::Variable => "variable",
        _ => return,
    };
    match expression {
        Value::Array(parts) => {
            parts.iter_mut().for_each(|part| rename_in_expression(part, role, old, new))
        }
        Value::Object(object) => {
            object
                .get_mut(key)
                .into_iter()
                .filter(|name| **name == old)
                .for_each(|name| *name = new.into());
            object
                .get_mut("at")
                .into_iter()
                .for_each(|at| rename_in_expression(at, role, old, new));
        }
        _ => {}
    }
}
