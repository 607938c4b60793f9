//! The nodes that can be added.

use serde_json::{Value, json};

use crate::document::format::{DESCRIPTION, names, text, title};
use crate::widgets::picker::Item;

/// Each as a node without an id or wires.
pub fn items(effect: &Value, nodes: &[Value], textures: &[String]) -> Vec<Item<Value>> {
    let mut items = Vec::new();
    let mut add = |group: &str, name: String, help: &str, node| {
        items.push(Item::new(group, name, help, node))
    };
    let help = |kind: &str| DESCRIPTION.nodes.variant(kind).map_or("", |it| &it.record.help);
    for (name, value) in
        [("Number", json!(1)), ("Vector", json!([0, 1, 0])), ("Color", json!([1, 1, 1, 1]))]
    {
        add("Values", name.into(), help("constant"), json!({ "type": "constant", "value": value }));
    }
    for input in DESCRIPTION.inputs {
        add(
            "Inputs",
            title(input.name),
            input.help,
            json!({ "type": "input", "name": input.name }),
        );
    }
    let variables = Vec::from_iter(
        nodes.iter().filter(|it| it["type"] == "let").map(|it| text(&it["name"]).to_owned()),
    );
    let named = [
        ("property", names(&effect["properties"])),
        ("curve", names(&effect["curves"])),
        ("variable", variables),
        ("texture", textures.to_vec()),
    ];
    for (kind, names) in named {
        for name in names {
            add(
                "Of this effect",
                format!("{} {name}", title(kind)),
                help(kind),
                json!({ "type": kind, "name": name }),
            );
        }
    }
    for operation in DESCRIPTION.operations {
        let node = json!({ "type": "operation", "op": operation.name, "inputs": [] });
        add(operation.group, title(operation.name), operation.help, node);
    }
    for action in &DESCRIPTION.actions.variants {
        if action.record.key("attribute").is_none() {
            add("Actions", title(action.tag), help(action.tag), json!({ "type": action.tag }));
            continue;
        }
        for attribute in DESCRIPTION.inputs.iter().filter(|it| it.writable) {
            let name = title(&format!(
                "{} {}{}",
                action.tag,
                if action.tag == "add" { "to " } else { "" },
                attribute.name
            ));
            add(
                "Actions",
                name,
                help(action.tag),
                json!({ "type": action.tag, "attribute": attribute.name }),
            );
        }
    }
    items
}
