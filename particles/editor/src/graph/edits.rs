//! Changes to a list of nodes. Each takes the model of the list as it is before.

use std::collections::{BTreeSet, HashMap};

use eframe::egui::Pos2;
use particles::description::{Port, Type};
use serde_json::{Value, json};

use super::model::{Model, Socket, accepts, operation_of, sockets_of};
use crate::document::edits::unique_name;
use crate::document::format::{entries, number, numbers, text};

/// The id in a socket that needs a wire and has none.
const LOOSE: &str = "";

/// It has no position, and so shows in the socket that it feeds.
pub fn inline_constant(id: &str, value: Value) -> Value {
    json!({ "type": "constant", "id": id, "value": value })
}

/// Keeps whatever else is in the node's `editor`.
pub fn place(node: &mut Value, at: Pos2) {
    if !node.is_object() {
        return;
    }
    if !node["editor"].is_object() {
        let other = node["editor"].take();
        node["editor"] = if other.is_null() { json!({}) } else { json!({ "other": other }) };
    }
    (node["editor"]["x"], node["editor"]["y"]) =
        (number(at.x.round().into()), number(at.y.round().into()));
}

fn free_id(nodes: &[Value], stem: &str) -> String {
    let taken: BTreeSet<_> = nodes.iter().map(|node| text(&node["id"])).collect();
    unique_name(stem, |id| taken.contains(id))
}

fn set_wire(node: &mut Value, socket: &Socket, id: Option<&str>) {
    let name = socket.key.name;
    match (socket.argument, node.as_object_mut()) {
        (Some(nth), Some(_)) => {
            let mut wires = entries(&node[name]).to_vec();
            wires.resize(sockets_of(node).len(), LOOSE.into());
            wires[nth] = id.unwrap_or(LOOSE).into();
            node[name] = wires.into();
        }
        (None, Some(object)) if id.is_none() && socket.is_optional() => drop(object.remove(name)),
        (None, Some(object)) => drop(object.insert(name.into(), id.unwrap_or(LOOSE).into())),
        (_, None) => {}
    }
}

/// Gives a socket a constant of its own, or nothing if it takes no numbers.
fn fill(nodes: &mut Vec<Value>, index: usize, socket: &Socket) {
    let value = match socket.port {
        Port::Exactly(Type::Bool) => return set_wire(&mut nodes[index], socket, None),
        Port::Exactly(Type::Float(width @ 2..)) => json!(vec![1; width]),
        Port::Vector(least) => json!(vec![1; least.max(3)]),
        _ => json!(1),
    };
    let id = free_id(nodes, "constant");
    set_wire(&mut nodes[index], socket, Some(&id));
    nodes.push(inline_constant(&id, value));
}

/// Gives its id.
pub fn add(nodes: &mut Vec<Value>, mut node: Value, at: Pos2) -> String {
    let stem = [&node["op"], &node["name"], &node["type"]]
        .into_iter()
        .find_map(Value::as_str)
        .unwrap_or("node");
    let (id, index) = (free_id(nodes, stem), nodes.len());
    if node["type"] == "let" {
        node["name"] = unique_name("value", |name| {
            nodes.iter().any(|it| it["type"] == "let" && it["name"] == name)
        })
        .into();
    }
    node["id"] = id.as_str().into();
    place(&mut node, at);
    let sockets = sockets_of(&node);
    nodes.push(node);
    sockets.iter().for_each(|socket| fill(nodes, index, socket));
    id
}

/// Wires `source` to a socket, or with `None` cuts its wire.
pub fn connect(
    nodes: &mut Vec<Value>,
    model: &Model,
    index: usize,
    nth: usize,
    source: Option<usize>,
) {
    let socket = &model.nodes[index].inputs[nth];
    match source {
        Some(source) => set_wire(&mut nodes[index], socket, Some(&model.nodes[source].id)),
        None => fill(nodes, index, socket),
    }
    if let (Some(source), Port::Exactly(Type::Float(width @ 2..))) = (source, socket.port) {
        widen(nodes, model, source, width);
    }
    if let Some(unused) = socket.source.filter(|&it| model.nodes[it].is_inline) {
        nodes.remove(unused);
    }
}

/// Makes a node give a vector of this width, if its own constants can decide that. So a new `mix`
/// that is wired to a colour mixes colours.
fn widen(nodes: &mut [Value], model: &Model, index: usize, width: usize) {
    let node = &model.nodes[index];
    let follows_arguments =
        operation_of(&nodes[index]).is_some_and(|it| it.result == Port::Numbers);
    let own = node
        .inputs
        .iter()
        .filter(|it| follows_arguments && it.port == Port::Numbers)
        .filter_map(|it| it.source);
    let constants = own.filter(|&it| model.nodes[it].is_inline).take(2).chain([index]);
    for constant in
        constants.filter(|_| matches!(node.output, Some(Type::Float(given)) if given != width))
    {
        let Some(value) = nodes[constant].get_mut("value") else { continue };
        if let Some(mut parts) = numbers(value).filter(|it| !it.is_empty()) {
            parts.resize(width, if let [only] = parts[..] { only } else { 1.0 });
            *value = parts.into_iter().map(number).collect();
        }
    }
}

/// After a node's setting has changed, gives its own constants the widths that it now takes.
pub fn refit(nodes: &mut [Value], model: &Model, index: usize) {
    for (socket, before) in sockets_of(&nodes[index]).iter().zip(&model.nodes[index].inputs) {
        let Some(own) = before.source else { continue };
        if !model.nodes[own].is_inline {
            if let Port::Exactly(Type::Float(width @ 2..)) = socket.port
                && socket.port != before.port
            {
                widen(nodes, model, own, width);
            }
            continue;
        }
        let old = numbers(&nodes[own]["value"]).unwrap_or_default();
        if let Port::Exactly(Type::Float(width)) = socket.port
            && !accepts(socket.port, Type::Float(old.len()))
        {
            let first = number(old.first().copied().unwrap_or(1.0));
            nodes[own]["value"] = if width == 1 { first } else { vec![first; width].into() };
        }
    }
}

/// With the constants in their sockets.
fn with_own_constants(model: &Model, chosen: &BTreeSet<usize>) -> BTreeSet<usize> {
    let sources =
        chosen.iter().flat_map(|&index| &model.nodes[index].inputs).filter_map(|it| it.source);
    sources.filter(|&it| model.nodes[it].is_inline).chain(chosen.iter().copied()).collect()
}

pub fn remove(nodes: &mut Vec<Value>, model: &Model, chosen: &BTreeSet<usize>) {
    let gone = with_own_constants(model, chosen);
    for (index, node) in model.boxes().filter(|(index, _)| !gone.contains(index)) {
        let cut =
            node.inputs.iter().filter(|it| it.source.is_some_and(|source| gone.contains(&source)));
        cut.for_each(|socket| fill(nodes, index, socket));
    }
    gone.iter().rev().for_each(|&index| drop(nodes.remove(index)));
}

/// Makes an action run before the one before it, or after the next.
pub fn reorder(nodes: &mut [Value], model: &Model, index: usize, later: bool) {
    let wanted = model.nodes[index].order.map(|order| if later { order + 1 } else { order - 1 });
    if let Some(other) =
        model.nodes.iter().position(|node| node.order.is_some() && node.order == wanted)
    {
        nodes.swap(index, other);
    }
}

/// As text for the clipboard.
pub fn copy(nodes: &[Value], model: &Model, chosen: &BTreeSet<usize>) -> String {
    json!({ "nodes": Vec::from_iter(with_own_constants(model, chosen).iter().map(|&index| &nodes[index])) }).to_string()
}

/// Adds copied nodes with their corner `at` a place, and gives their ids. A wire from a node that was not
/// copied stays if the graph has that node.
pub fn paste(nodes: &mut Vec<Value>, copied: &str, at: Pos2) -> Vec<String> {
    let copied = serde_json::from_str::<Value>(copied).unwrap_or_default();
    let copied =
        Value::from_iter(entries(&copied["nodes"]).iter().filter(|node| node.is_object()).cloned());
    let model = Model::new(&Value::Null, &copied);
    let corner =
        model.nodes.iter().filter_map(|node| node.position).reduce(Pos2::min).unwrap_or(at);
    let (first, mut new_ids) = (nodes.len(), HashMap::new());
    for (node, described) in entries(&copied).iter().zip(&model.nodes) {
        let (mut node, id) = (node.clone(), free_id(nodes, &described.id));
        node["id"] = id.as_str().into();
        described.position.into_iter().for_each(|old| place(&mut node, at + (old - corner)));
        new_ids.insert(&*described.id, id);
        nodes.push(node);
    }
    for (index, described) in (first..).zip(&model.nodes) {
        for socket in &described.inputs {
            let old = text(socket.wire(&nodes[index])).to_owned();
            match new_ids.get(&*old) {
                Some(id) => set_wire(&mut nodes[index], socket, Some(id)),
                None if nodes[..first].iter().any(|node| node["id"] == *old) => {}
                None => fill(nodes, index, socket),
            }
        }
    }
    rename_pasted_variables(nodes, first);
    new_ids.into_values().collect()
}

/// Gives each `let` from `first` on a name that is free, and the nodes from there on that read it the same.
fn rename_pasted_variables(nodes: &mut [Value], first: usize) {
    let defines = |node: &Value, name: &str| node["type"] == "let" && node["name"] == name;
    for index in first..nodes.len() {
        let old = text(&nodes[index]["name"]).to_owned();
        if defines(&nodes[index], &old) && nodes[..first].iter().any(|it| defines(it, &old)) {
            let new = unique_name(&old, |name| nodes.iter().any(|it| defines(it, name)));
            let names_it = |it: &&mut Value| {
                matches!(text(&it["type"]), "let" | "variable") && it["name"] == *old
            };
            nodes[first..]
                .iter_mut()
                .filter(names_it)
                .for_each(|it| it["name"] = new.as_str().into());
        }
    }
}
