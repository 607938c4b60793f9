//! What a list of nodes means: their ports, wires, types and faults.

use std::collections::HashMap;

use eframe::egui::{Pos2, Rect, Vec2, pos2, vec2};
use particles::description::{Key, Operation, Port, Role, Type};
use serde_json::Value;

use crate::document::format::{DESCRIPTION, entries, numbers, text, title};

/// On the canvas, at a zoom of 1.
pub const ROW: f32 = 22.0;
const NARROW: f32 = 128.0;
/// For each number that is shown in a row.
pub const NUMBER_WIDTH: f32 = 44.0;
pub const LABEL_WIDTH: f32 = 52.0;
/// Deeper than the library allows, and shallow enough for a browser's stack.
const MAX_DEPTH: usize = 128;

pub struct Model {
    /// One for each entry of the list.
    pub nodes: Vec<Node>,
}

#[derive(Default)]
pub struct Node {
    pub id: String,
    pub title: String,
    pub help: String,
    pub position: Option<Pos2>,
    /// The keys that are edited on the node.
    pub settings: Vec<&'static Key>,
    pub inputs: Vec<Socket>,
    /// An action's place in the order of running, from 1. It has no output.
    pub order: Option<usize>,
    /// `None` where a fault hides it.
    pub output: Option<Type>,
    /// A constant that is shown in the one socket that it feeds.
    pub is_inline: bool,
    /// The most numbers in one of its rows.
    widest: usize,
    pub fault: Option<String>,
}

/// Where a wire ends.
#[derive(Clone)]
pub struct Socket {
    pub label: &'static str,
    pub port: Port,
    pub key: &'static Key,
    /// Its place in the key's list, for an operation.
    pub argument: Option<usize>,
    pub source: Option<usize>,
}

impl Socket {
    pub fn is_optional(&self) -> bool {
        self.key.default.is_some()
    }

    pub fn wire<'a>(&self, node: &'a Value) -> &'a Value {
        self.argument.map_or(&node[self.key.name], |nth| &node[self.key.name][nth])
    }
}

impl Node {
    pub fn size(&self) -> Vec2 {
        let width = NARROW
            .max(LABEL_WIDTH + 12.0 + NUMBER_WIDTH * self.widest as f32)
            .max(34.0 + 7.0 * self.title.len().min(24) as f32);
        vec2(width, ROW * (1 + self.settings.len() + self.inputs.len()) as f32 + 4.0)
    }

    pub fn rect(&self) -> Rect {
        Rect::from_min_size(self.position.unwrap_or_default(), self.size())
    }

    /// From its corner.
    pub fn socket_offset(&self, nth: usize) -> Vec2 {
        vec2(0.0, ROW * ((1 + self.settings.len() + nth) as f32 + 0.5))
    }

    pub fn output_offset(&self) -> Vec2 {
        vec2(self.size().x, ROW / 2.0)
    }
}

pub fn operation_of(node: &Value) -> Option<&'static Operation> {
    DESCRIPTION.operations.iter().find(|it| node["op"] == it.name)
}

pub fn input_type(name: &Value) -> Option<Type> {
    DESCRIPTION.inputs.iter().find(|it| name == it.name).map(|it| it.value_type)
}

/// Without their sources.
pub fn sockets_of(node: &Value) -> Vec<Socket> {
    let keys =
        DESCRIPTION.nodes.variant(text(&node["type"])).map_or(&[][..], |it| it.record.keys());
    let of_key = |key: &'static Key| match key.role {
        Role::Port(Port::Attribute) => {
            let port = input_type(&node["attribute"]).map_or(Port::Any, Port::Exactly);
            vec![Socket { label: key.name, port, key, argument: None, source: None }]
        }
        Role::Port(port) => {
            vec![Socket { label: key.name, port, key, argument: None, source: None }]
        }
        Role::Arguments => (operation_of(node).iter().flat_map(|it| it.parameters).enumerate())
            .map(|(nth, it)| Socket {
                label: it.name,
                port: it.port,
                key,
                argument: Some(nth),
                source: None,
            })
            .collect(),
        _ => Vec::new(),
    };
    keys.iter().flat_map(of_key).collect()
}

pub fn accepts(port: Port, given: Type) -> bool {
    match (port, given) {
        (Port::Exactly(wanted), _) => wanted == given,
        (Port::Vector(least), Type::Float(width)) => width >= least.max(2),
        (Port::Vector(_) | Port::Numbers, Type::Bool) => false,
        _ => true,
    }
}

impl Model {
    pub fn new(effect: &Value, list: &Value) -> Self {
        let list = entries(list);
        let ids: HashMap<_, _> =
            list.iter().enumerate().rev().map(|(index, node)| (text(&node["id"]), index)).collect();
        let mut nodes: Vec<_> = list.iter().map(|node| describe(node, &ids)).collect();
        let mut readers = vec![0; list.len()];
        nodes
            .iter()
            .flat_map(|node| &node.inputs)
            .filter_map(|it| it.source)
            .for_each(|source| readers[source] += 1);
        let mut actions = 0;
        for (index, node) in nodes.iter_mut().enumerate() {
            node.is_inline =
                list[index]["type"] == "constant" && node.position.is_none() && readers[index] == 1;
            node.order =
                DESCRIPTION.actions.variant(text(&list[index]["type"])).map(|_| actions + 1);
            actions += usize::from(node.order.is_some());
        }
        let width_of =
            |index: usize| numbers(&list[index]["value"]).map_or(0, |it| it.len().min(4));
        for index in 0..nodes.len() {
            let inline = nodes[index]
                .inputs
                .iter()
                .filter_map(|it| it.source)
                .filter(|&it| nodes[it].is_inline);
            nodes[index].widest = inline.map(width_of).fold(width_of(index), usize::max);
        }
        let mut typing = Typing { effect, list, nodes, visits: vec![Visit::NotYet; list.len()] };
        (0..list.len()).for_each(|index| typing.visit(index, 0));
        Self { nodes: typing.nodes }
    }

    /// Those with a box of their own.
    pub fn boxes(&self) -> impl DoubleEndedIterator<Item = (usize, &Node)> {
        self.nodes.iter().enumerate().filter(|(_, node)| !node.is_inline)
    }
}

fn describe(node: &Value, ids: &HashMap<&str, usize>) -> Node {
    let (kind, place) =
        (text(&node["type"]), |axis| node["editor"][axis].as_f64().map(|it| it as f32));
    let mut described = Node {
        id: text(&node["id"]).into(),
        title: title(kind),
        position: place("x")
            .zip(place("y"))
            .map(|(x, y)| pos2(x, y).clamp(pos2(-1e6, -1e6), pos2(1e6, 1e6))),
        inputs: sockets_of(node),
        ..Node::default()
    };
    let Some(variant) = DESCRIPTION.nodes.variant(kind) else {
        return Node { fault: Some(format!("`{kind}` is no type of node")), ..described };
    };
    described.help.clone_from(&variant.record.help);
    let is_setting = |key: &&Key| {
        !matches!(key.role, Role::Name | Role::Port(_) | Role::Arguments) && key.name != "editor"
    };
    described.settings = variant.record.keys().iter().filter(is_setting).collect();
    let input = DESCRIPTION
        .inputs
        .iter()
        .find(|it| kind == "input" && node["name"] == it.name)
        .map(|it| (it.name, it.help));
    if let Some((name, help)) = operation_of(node).map(|it| (it.name, it.help)).or(input) {
        (described.title, described.help, described.settings) =
            (title(name), help.into(), Vec::new());
    }
    for socket in &mut described.inputs {
        socket.source = socket.wire(node).as_str().and_then(|id| ids.get(id)).copied();
        if socket.source.is_none() && !(socket.is_optional() && socket.wire(node).is_null()) {
            described.fault = Some(format!("`{}` needs a wire", socket.label));
        }
    }
    described
}

#[derive(Clone, Copy, PartialEq)]
enum Visit {
    NotYet,
    Inside,
    Done,
}

/// A depth-first walk along the wires.
struct Typing<'a> {
    effect: &'a Value,
    list: &'a [Value],
    nodes: Vec<Node>,
    visits: Vec<Visit>,
}

impl Typing<'_> {
    fn visit(&mut self, index: usize, depth: usize) {
        match self.visits[index] {
            Visit::Inside => self.nodes[index].fault = Some("is part of a loop".into()),
            Visit::NotYet if depth < MAX_DEPTH => {
                self.visits[index] = Visit::Inside;
                match self.type_of(index, depth + 1) {
                    Ok(output) => self.nodes[index].output = output,
                    Err(fault) => drop(self.nodes[index].fault.get_or_insert(fault)),
                }
                self.visits[index] = Visit::Done;
            }
            _ => {}
        }
    }

    fn type_of(&mut self, index: usize, depth: usize) -> Result<Option<Type>, String> {
        let mut given = Vec::new();
        for Socket { label, port, source, .. } in self.nodes[index].inputs.clone() {
            source.into_iter().for_each(|source| self.visit(source, depth));
            let kind = source.and_then(|source| self.nodes[source].output);
            if let Some(kind) = kind.filter(|&kind| !accepts(port, kind)) {
                return Err(format!("`{label}` takes a {port}, and is given a {kind}"));
            }
            given.push(kind);
        }
        let (effect, node) = (self.effect, &self.list[index]);
        let width = |value: &Value| numbers(value).map(|it| Type::Float(it.len()));
        let named = |list: &str| {
            let found = entries(&effect[list]).iter().find(|it| it["name"] == node["name"]);
            found.ok_or_else(|| {
                format!("the effect has none named {} among its `{list}`", node["name"])
            })
        };
        Ok(match text(&node["type"]) {
            "constant" => width(&node["value"]),
            "input" => input_type(&node["name"]),
            "property" => width(&named("properties")?["value"]),
            "curve" => width(&named("curves")?["keys"][0]["value"]),
            "texture" => Some(Type::VEC4),
            "variable" => {
                let definition = self
                    .list
                    .iter()
                    .position(|it| it["type"] == "let" && it["name"] == node["name"]);
                let definition =
                    definition.ok_or_else(|| format!("no `let` is named {}", node["name"]))?;
                self.visit(definition, depth);
                self.nodes[definition].inputs[0].source.and_then(|source| self.nodes[source].output)
            }
            _ => match operation_of(node).zip(given.into_iter().collect::<Option<Vec<_>>>()) {
                Some((operation, given)) => {
                    Some(operation.result_type(&given).ok_or_else(|| {
                        let kinds: Vec<_> = given.iter().map(Type::to_string).collect();
                        format!("takes vectors of one width, and is given {}", kinds.join(", "))
                    })?)
                }
                None => None,
            },
        })
    }
}
