//! A graph of `actions` as nodes that compute the same.

use serde_json::{Map, Value, json};

use super::edits::inline_constant;
use crate::document::format::{entries, text};

/// The nodes have no positions yet.
pub fn nodes_of(actions: &Value) -> Vec<Value> {
    let mut nodes = Vec::new();
    for action in entries(actions) {
        let mut node = action.as_object().cloned().unwrap_or_default();
        for port in ["value", "when"] {
            if let Some(expression) = node.remove(port).filter(|it| !it.is_null()) {
                node.insert(port.into(), add_expression(&expression, &mut nodes).into());
            }
        }
        add(text(&action["type"]), node, &mut nodes);
    }
    nodes
}

/// Gives the id of the node that has its value.
fn add_expression(expression: &Value, nodes: &mut Vec<Value>) -> String {
    let (stem, node) = match expression {
        Value::String(name) => (&**name, json!({ "type": "input", "name": name })),
        Value::Array(parts) if parts.first().is_some_and(Value::is_string) => {
            let inputs: Vec<_> =
                parts[1..].iter().map(|part| add_expression(part, nodes)).collect();
            (text(&parts[0]), json!({ "type": "operation", "op": parts[0], "inputs": inputs }))
        }
        Value::Object(object) => {
            let (kind, name) = object
                .iter()
                .find(|(key, _)| *key != "at")
                .map_or(("", &Value::Null), |(key, it)| (key, it));
            let mut node = json!({ "type": kind, "name": name });
            object
                .get("at")
                .into_iter()
                .for_each(|at| node["at"] = add_expression(at, nodes).into());
            (kind, node)
        }
        constant => ("constant", inline_constant("", constant.clone())),
    };
    add(stem, node.as_object().cloned().unwrap_or_default(), nodes)
}

fn add(stem: &str, mut node: Map<String, Value>, nodes: &mut Vec<Value>) -> String {
    let id = format!("{stem} {}", nodes.len() + 1);
    node.insert("id".into(), id.as_str().into());
    nodes.push(node.into());
    id
}

/// The actions with the constants of `edited`, if that is all in which it differs from `before`, which was made from them.
pub fn with_constants_of(actions: &Value, before: &[Value], edited: &[Value]) -> Option<Value> {
    let is_constant = |node: &Value| node["type"] == "constant";
    let is_alike = |(a, b): (&Value, &Value)| {
        a == b || is_constant(a) && a["id"] == b["id"] && a["editor"] == b["editor"]
    };
    if before.len() != edited.len() || !before.iter().zip(edited).all(is_alike) {
        return None;
    }
    let (mut actions, mut constants) =
        (actions.clone(), edited.iter().filter(|it| is_constant(it)).map(|it| &it["value"]));
    for action in actions.as_array_mut()? {
        for port in ["value", "when"] {
            action
                .get_mut(port)
                .filter(|it| !it.is_null())
                .into_iter()
                .for_each(|it| set_constants(it, &mut constants));
        }
    }
    Some(actions)
}

/// In the order of [`add_expression`].
fn set_constants(expression: &mut Value, constants: &mut dyn Iterator<Item = &Value>) {
    match expression {
        Value::String(_) => {}
        Value::Array(parts) if parts.first().is_some_and(Value::is_string) => {
            parts[1..].iter_mut().for_each(|part| set_constants(part, constants))
        }
        Value::Object(object) => {
            object.get_mut("at").into_iter().for_each(|at| set_constants(at, constants))
        }
        constant => constants.next().into_iter().for_each(|value| constant.clone_from(value)),
    }
}
