//! Following the wires of a graph of nodes.

use std::collections::HashMap;
use std::fmt::Display;

use super::lowering::{Lowering, find, within_depth};
use super::program::Typed;
use super::{Node, Source, Statement, Verb, node};
use crate::check::Place;
use crate::error::{Result, invalid, require};

impl<'a> Lowering<'a> {
    pub fn nodes(&mut self, nodes: &'a [Node], place: Place) -> Result<Vec<Statement>> {
        let mut walk = Walk::new(nodes, place)?;
        // Nodes that no action reaches are checked too, so that an editor hears of every fault. In
        // list order, a variable finds its `let` walked already, however long a chain of them is.
        for (index, node) in nodes.iter().enumerate() {
            if let Node::Let(definition) = node {
                walk.wire(self, &definition.value, index)?;
            }
        }
        for (index, node) in nodes.iter().enumerate() {
            if !matches!(node, Node::Set(_) | Node::Add(_) | Node::Let(_) | Node::Kill(_)) {
                walk.wire(self, node.id(), index)?;
            }
        }
        let graph = self.take_all();

        let mut statements = Vec::new();
        for (index, node) in nodes.iter().enumerate() {
            let (value, when) = match node {
                Node::Set(node::Set { value, when, .. })
                | Node::Add(node::Add { value, when, .. })
                | Node::Let(node::Let { value, when, .. }) => (Some(&**value), when),
                Node::Kill(node::Kill { when, .. }) => (None, when),
                _ => continue,
            };
            let (name, mut imported) = (walk.name(index), HashMap::new());
            let mut wire = |id: &str| {
                // Every node that has a value has been walked, so this only looks it up.
                let at = walk.wire(self, id, index)?;
                self.import(&graph, at, &mut imported, &name)
            };
            let value = value.map_or(Ok(0), &mut wire)?;
            let condition = when.as_deref().map(wire).transpose()?;
            let verb = match node {
                Node::Set(set) => Verb::Set(set.attribute, value),
                Node::Add(add) => Verb::Add(add.attribute, value),
                Node::Let(it) => self.define(&it.name, value, condition, &name)?,
                _ => Verb::Kill,
            };
            statements.push(self.statement(verb, condition, &name)?);
        }
        Ok(statements)
    }

    /// Brings the value `at` of a whole graph, and all that it needs, into the statement in hand.
    fn import(
        &mut self,
        graph: &[Typed],
        at: usize,
        imported: &mut HashMap<usize, usize>,
        place: &dyn Display,
    ) -> Result<usize> {
        if let Some(&value) = imported.get(&at) {
            return Ok(value);
        }
        let mut source = graph[at].source.clone();
        let too_soon = matches!(source, Source::Variable(it) if it.number >= self.defined());
        require(!too_soon, place, "reads a variable whose `let` comes later in the list")?;
        for argument in source.arguments_mut() {
            *argument = self.import(graph, *argument, imported, place)?;
        }
        let value = self.value(source, place)?;
        imported.insert(at, value);
        Ok(value)
    }
}

/// A depth-first walk along wires.
struct Walk<'a> {
    nodes: &'a [Node],
    place: Place<'a>,
    ids: HashMap<&'a str, usize>,
    /// Each with its index.
    lets: Vec<(usize, &'a node::Let)>,
    /// Each visited node's value, or `None` while the walk is still inside it.
    seen: HashMap<usize, Option<usize>>,
    depth: usize,
}

impl<'a> Walk<'a> {
    fn new(nodes: &'a [Node], place: Place<'a>) -> Result<Self> {
        let mut walk = Self {
            nodes,
            place,
            ids: HashMap::new(),
            lets: Vec::new(),
            seen: HashMap::new(),
            depth: 0,
        };
        for (index, node) in nodes.iter().enumerate() {
            let fresh = walk.ids.insert(node.id(), index).is_none();
            require(fresh, walk.name(index), "an earlier node has the same id")?;
            if let Node::Let(definition) = node {
                walk.lets.push((index, definition));
            }
        }
        Ok(walk)
    }

    fn name(&self, index: usize) -> String {
        format!("{} (node `{}`)", self.place.index(index), self.nodes[index].id())
    }

    /// The value on the wire from the node `id` to the node at index `to`.
    fn wire(&mut self, lowering: &mut Lowering, id: &str, to: usize) -> Result<usize> {
        let Some(&index) = self.ids.get(id) else {
            return invalid(
                self.name(to),
                format_args!("is wired to `{id}`, and no node has that id"),
            );
        };
        match self.seen.insert(index, None) {
            None => {}
            Some(None) => return invalid(self.name(index), "is part of a cycle"),
            Some(Some(value)) => {
                self.seen.insert(index, Some(value));
                return Ok(value);
            }
        }
        let name = self.name(index);
        self.depth += 1;
        within_depth(self.depth, &name)?;
        let source = match &self.nodes[index] {
            Node::Constant(node::Constant { value, .. }) => Source::Constant(*value),
            Node::Input(node::Input { name, .. }) => Source::Input(*name),
            Node::Property(property) => lowering.property(&property.name, &name)?,
            Node::Variable(variable) => {
                let names = self.lets.iter().map(|(_, definition)| &*definition.name);
                let number = find(names, "variable", &variable.name, &name)?;
                let (at, node::Let { value, when, .. }) = self.lets[number];
                let value = self.wire(lowering, value, at)?;
                let condition =
                    when.as_ref().map(|when| self.wire(lowering, when, at)).transpose()?;
                Source::Variable(lowering.variable(number, value, condition))
            }
            Node::Curve(curve) => {
                let at = self.wire(lowering, &curve.at, index)?;
                lowering.curve(&curve.name, at, &name)?
            }
            Node::Texture(texture) => {
                Source::Texture(texture.name.clone(), self.wire(lowering, &texture.at, index)?)
            }
            Node::Operation(node::Operation { op, inputs, .. }) => {
                let arguments = inputs.iter().map(|input| self.wire(lowering, input, index));
                Source::Apply(*op, arguments.collect::<Result<_>>()?)
            }
            _ => {
                let problem = format_args!("is wired to `{id}`, an action, which has no value");
                return invalid(self.name(to), problem);
            }
        };
        self.depth -= 1;
        let value = lowering.value(source, &name)?;
        self.seen.insert(index, Some(value));
        Ok(value)
    }
}
