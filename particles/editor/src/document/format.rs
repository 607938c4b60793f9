//! What the library's description says of each place in an effect.

use std::sync::LazyLock;

use particles::Effect;
use particles::description::{Description, Key, Kind, Record, Role};
use serde_json::Value;

use super::{Path, Step};

pub static DESCRIPTION: LazyLock<Description> = LazyLock::new(Effect::description);
pub static FILE: LazyLock<Kind> = LazyLock::new(|| Kind::Record(DESCRIPTION.file.clone()));

/// A place's kind, and the key that it is or is an entry of.
#[derive(Clone, Copy)]
pub struct Slot {
    pub key: &'static Key,
    pub kind: &'static Kind,
}

impl Slot {
    pub fn of(key: &'static Key) -> Self {
        Self { key, kind: &key.kind }
    }

    /// The same, without any `Optional`.
    pub fn given(self) -> Self {
        Self { kind: given(self.kind), ..self }
    }

    /// Of its entries, if it is a list.
    pub fn entry(self) -> Option<Self> {
        match given(self.kind) {
            Kind::List(kind) => Some(Self { kind, ..self }),
            _ => None,
        }
    }

    /// A graph of logic is the one thing that has several forms.
    pub fn is_graph(self) -> bool {
        matches!(given(self.kind), Kind::OneOf(_))
    }
}

fn given(kind: &Kind) -> &Kind {
    match kind {
        Kind::Optional(inner) => inner,
        other => other,
    }
}

/// The keys that `value` can have, if it is an object of this kind.
pub fn record_of(kind: &'static Kind, value: &Value) -> Option<&'static Record> {
    let has_its_keys = |record: &&Record| {
        record.keys().iter().all(|key| key.default.is_some() || value.get(key.name).is_some())
    };
    match given(kind) {
        _ if !value.is_object() => None,
        Kind::Record(record) => Some(record),
        Kind::Union(union) => union.variant(value.get("type")?.as_str()?).map(|it| &it.record),
        Kind::OneOf(records) => records.iter().find(has_its_keys),
        _ => None,
    }
}

/// The last key of `path` may be absent from the effect.
pub fn slot_at(root: &Value, path: &Path) -> Option<Slot> {
    let (mut kind, mut value, mut slot): (&Kind, _, Option<Slot>) = (&FILE, Some(root), None);
    for step in &path.0 {
        (slot, value) = match step {
            Step::Key(name) => {
                (Some(Slot::of(record_of(kind, value?)?.key(name)?)), value?.get(name))
            }
            Step::Index(index) => (Some(slot?.entry()?), value?.get(index)),
        };
        kind = slot?.kind;
    }
    slot
}

/// The library's own JSON text.
pub fn parse(json: &str) -> Value {
    serde_json::from_str(json).unwrap_or_default()
}

pub fn default_of(key: &Key) -> Option<Value> {
    key.default.as_deref().map(parse)
}

/// Calls `act` for every described value within an object, outer ones first.
pub fn visit(kind: &'static Kind, object: &mut Value, act: &mut impl FnMut(Slot, &mut Value)) {
    fn visit_slot(slot: Slot, value: &mut Value, act: &mut impl FnMut(Slot, &mut Value)) {
        act(slot, value);
        match (slot.entry(), value) {
            (Some(entry), Value::Array(list)) => {
                list.iter_mut().for_each(|it| visit_slot(entry, it, act))
            }
            (_, value) => visit(slot.kind, value, act),
        }
    }
    for key in record_of(kind, object).map_or(&[][..], Record::keys) {
        if let Some(value) = object.get_mut(key.name) {
            visit_slot(Slot::of(key), value, act);
        }
    }
}

/// The list at the top of an effect whose entries' names have this role.
pub fn list_named_by(role: Role) -> Option<&'static str> {
    NAMED_LISTS.iter().find(|it| it.0 == role).map(|it| it.1)
}

pub const NAMED_LISTS: [(Role, &str); 3] =
    [(Role::Layer, "layers"), (Role::Property, "properties"), (Role::Curve, "curves")];

pub fn entries(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or("")
}

/// The `name` of each entry of a list.
pub fn names(list: &Value) -> Vec<String> {
    entries(list).iter().map(|entry| text(&entry["name"]).to_owned()).collect()
}

/// With the fewest digits that the library reads as the same `f32`.
pub fn number(value: f64) -> Value {
    match value.fract() == 0.0 && value.abs() < 1e15 {
        true => (value as i64).into(),
        false => parse(&(value as f32).to_string()),
    }
}

/// A lone number is a list of one.
pub fn numbers(value: &Value) -> Option<Vec<f64>> {
    match value {
        Value::Array(list) => list.iter().map(Value::as_f64).collect(),
        lone => lone.as_f64().map(|it| vec![it]),
    }
}

/// `drag_coefficient` as `Drag coefficient`.
pub fn title(name: &str) -> String {
    let mut letters =
        name.trim_start_matches('$').chars().map(|it| if it == '_' { ' ' } else { it });
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
