//! An effect's file, whether or not the effect is valid.
//!
//! No line's end depends on a value, and no line depends on whether a later key is there. So a change
//! of one value changes one line.

use particles::description::{Kind, Record};
use particles::{Effect, Error};
use serde_json::{Map, Value};

use super::format::{FILE, default_of, record_of, visit};

/// It refuses only what could not be saved again without loss.
pub fn read(bytes: &[u8]) -> Result<Value, String> {
    match Effect::from_bytes(bytes) {
        Err(error @ Error::Syntax { .. }) => return Err(error.to_string()),
        Err(error @ Error::OverLimit { unit: "bytes", .. }) => return Err(error.to_string()),
        Err(error) if encoding_rs::UTF_8.decode(bytes).2 => return Err(error.to_string()),
        _ => {}
    }
    let mut effect: Value =
        serde_json::from_str(&encoding_rs::UTF_8.decode(bytes).0).map_err(|it| it.to_string())?;
    normalise(&mut effect);
    match (&effect.get("version"), &effect.get("layers")) {
        (Some(version), _) if version.as_f64() != Some(1.0) => {
            Err(format!("has version {version}; this release reads version 1"))
        }
        (_, Some(Value::Array(_))) => Ok(effect),
        _ => Err("is not an effect: it has no list of `layers`".into()),
    }
}

/// Spells keys, types and choices as the description does. The library reads them in any letter case.
pub fn normalise(effect: &mut Value) {
    respell_keys(&FILE, effect);
    visit(&FILE, effect, &mut |slot, value| match (slot.given().kind, value) {
        (Kind::Choice(_), Value::String(name)) => name.make_ascii_lowercase(),
        (Kind::Expression, expression) => respell_expression(expression),
        (kind, value) => respell_keys(kind, value),
    });
}

fn respell_keys(kind: &'static Kind, value: &mut Value) {
    let Value::Object(object) = value else { return };
    if !matches!(kind, Kind::Record(_) | Kind::Union(_) | Kind::OneOf(_)) {
        return;
    }
    lower_keys(object);
    if let (Kind::Union(union), Some(Value::String(tag))) = (kind, object.get_mut("type"))
        && let Some(variant) = union.variant(tag)
    {
        variant.tag.clone_into(tag);
    }
}

/// A key that is there in both spellings stays as it is, for the library to report.
fn lower_keys(object: &mut Map<String, Value>) {
    let odd: Vec<_> = object
        .keys()
        .filter(|key| key.bytes().any(|it| it.is_ascii_uppercase()))
        .cloned()
        .collect();
    for key in odd {
        if !object.contains_key(&key.to_ascii_lowercase()) {
            let value = object.remove(&key).unwrap_or_default();
            object.insert(key.to_ascii_lowercase(), value);
        }
    }
}

fn respell_expression(expression: &mut Value) {
    match expression {
        Value::String(name) => name.make_ascii_lowercase(),
        Value::Array(parts) => parts.iter_mut().for_each(respell_expression),
        Value::Object(object) => {
            lower_keys(object);
            object.get_mut("at").into_iter().for_each(respell_expression);
        }
        _ => {}
    }
}

/// The text of an effect's file.
pub fn write(effect: &Value) -> String {
    let mut out = String::new();
    write_value(&mut out, Some(&FILE), effect, 0);
    out + "\n"
}

/// `kind` is `None` for what the format does not describe. The value's line is indented by `depth` steps.
fn write_value(out: &mut String, kind: Option<&'static Kind>, value: &Value, depth: usize) {
    let record = kind.and_then(|kind| record_of(kind, value));
    match value {
        Value::Array(list) => {
            let entry = kind.and_then(|kind| match kind {
                Kind::List(entry) => Some(&**entry),
                _ => None,
            });
            let is_tall = entry.is_some() && list.iter().any(Value::is_object);
            write_items(out, ["[", "]"], "", is_tall, depth, list, |out, item, depth| {
                write_value(out, entry, item, depth)
            });
        }
        Value::Object(object) => {
            let is_tall = record.is_some_and(|record| ["Effect", "Layer"].contains(&record.name));
            let entries = in_order(record, object, is_tall);
            write_items(
                out,
                ["{", "}"],
                " ",
                is_tall,
                depth,
                &entries,
                |out, (name, value), depth| {
                    *out += &format!("{}: ", Value::from(*name));
                    write_value(
                        out,
                        record.and_then(|it| it.key(name)).map(|key| &key.kind),
                        value,
                        depth,
                    );
                },
            );
        }
        plain => *out += &plain.to_string(),
    }
}

/// The `type`, the keys that the format lacks, and then its own. A tall object always ends with the same key.
fn in_order<'a>(
    record: Option<&Record>,
    object: &'a Map<String, Value>,
    is_tall: bool,
) -> Vec<(&'a str, Value)> {
    let keys = record.map_or(&[][..], Record::keys);
    let rank = |name: &str| match name {
        "type" | "version" => 0,
        "layers" => usize::MAX,
        _ => keys.iter().position(|key| key.name == name).map_or(1, |at| at + 2),
    };
    let mut entries: Vec<_> = object.iter().map(|(name, value)| (&**name, value.clone())).collect();
    let last = keys
        .iter()
        .max_by_key(|key| rank(key.name))
        .filter(|key| is_tall && !object.contains_key(key.name));
    entries.extend(last.and_then(|key| Some((key.name, default_of(key)?))));
    entries.sort_by_key(|entry| rank(entry.0));
    entries
}

fn write_items<T>(
    out: &mut String,
    [open, close]: [&str; 2],
    padding: &str,
    is_tall: bool,
    depth: usize,
    items: &[T],
    write_item: impl Fn(&mut String, &T, usize),
) {
    let line = |depth: usize| format!("\n{}", "  ".repeat(depth));
    let [before, between, after] = match is_tall {
        _ if items.is_empty() => Default::default(),
        true => [line(depth + 1), format!(",{}", line(depth + 1)), line(depth)],
        false => [padding.into(), ", ".into(), padding.into()],
    };
    *out += open;
    for (nth, item) in items.iter().enumerate() {
        *out += if nth == 0 { &before } else { &between };
        write_item(out, item, depth + usize::from(is_tall));
    }
    out.extend([&*after, close]);
}
