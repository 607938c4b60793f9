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
