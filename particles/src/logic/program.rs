//! Checking either form of graph, and lowering it to one typed program.
//!
//! Values are numbered in the order that a depth-first walk meets them, and equal ones are
//! shared. So the program depends on what a graph computes, and not on how it was written.

use std::collections::HashMap;
use std::fmt::Display;

use super::expr::Term;
use super::{Action, Attribute, Constant, Expr, Graph, Input, Node, Op, Type, action, node};
use crate::check::Place;
use crate::effect::Effect;
use crate::error::{Result, invalid, require, unknown};

const MAX_DEPTH: usize = 100;
/// Bounds the nodes of a graph, and the distinct values of all its actions together.
pub(super) const MAX_VALUES: usize = 4096;

pub(crate) struct Program {
    pub statements: Vec<Statement>,
}

/// One action. Its values are computed afresh, since earlier actions may have changed the inputs.
pub(crate) struct Statement {
    pub values: Vec<Typed>,
    pub verb: Verb,
    pub condition: Option<usize>,
}

/// What a statement does, with the index of its value.
#[derive(Clone, Copy)]
pub(crate) enum Verb {
    Set(Attribute, usize),
    Add(Attribute, usize),
    Kill,
}

pub(crate) struct Typed {
    pub source: Source,
    pub kind: Type,
    depth: usize,
}

#[derive(Clone, PartialEq)]
pub(crate) enum Source {
    Constant(Constant),
    Input(Input),
    /// An index into the effect's properties.
    Property(usize),
    Apply(Op, Vec<usize>),
}

/// A [`Source`] that can be hashed.
#[derive(PartialEq, Eq, Hash)]
enum Key {
    Constant(Vec<u32>),
    Input(Input),
    Property(usize),
    Apply(Op, Vec<usize>),
}

impl Source {
    fn key(&self) -> Key {
        match self {
            // Adding zero makes the two zeros one.
            Self::Constant(it) => {
                Key::Constant(it.numbers().iter().map(|it| (it + 0.0).to_bits()).collect())
            }
            Self::Input(input) => Key::Input(*input),
            Self::Property(index) => Key::Property(*index),
            Self::Apply(op, arguments) => Key::Apply(*op, arguments.clone()),
        }
    }
}

impl Statement {
    pub fn written(&self) -> Option<Attribute> {
        match self.verb {
            Verb::Set(attribute, _) | Verb::Add(attribute, _) => Some(attribute),
            Verb::Kill => None,
        }
    }

    pub fn reads(&self, input: Input) -> bool {
        self.values.iter().any(|value| value.source == Source::Input(input))
    }
}

impl Program {
    pub fn new(graph: &Graph, effect: &Effect, place: Place) -> Result<Self> {
        let mut lowering = Lowering { effect, values: Vec::new(), known: HashMap::new(), total: 0 };
        let statements = match graph {
            Graph::Actions(actions) => lowering.actions(actions, place.key("actions")),
            Graph::Nodes { nodes, .. } => lowering.nodes(nodes, place.key("nodes")),
        };
        Ok(Self { statements: statements? })
    }

    /// Its values and actions.
    pub fn size(&self) -> u64 {
        self.statements.iter().map(|statement| 1 + statement.values.len() as u64).sum()
    }
}

struct Lowering<'a> {
    effect: &'a Effect,
    /// Of the statement in hand.
    values: Vec<Typed>,
    known: HashMap<Key, usize>,
    total: usize,
}

impl Lowering<'_> {
    fn value(&mut self, source: Source, place: &dyn Display) -> Result<usize> {
        let key = source.key();
        if let Some(&known) = self.known.get(&key) {
            return Ok(known);
        }
        let (kind, depth) = match &source {
            Source::Constant(constant) => (constant.kind(), 1),
            Source::Input(input) => (input.kind(), 1),
            Source::Property(index) => (self.effect.properties[*index].value.kind(), 1),
            Source::Apply(op, arguments) => {
                let needs_sdf = matches!(op, Op::Sdf | Op::SdfGradient);
                let problem = format_args!("`{}` needs the effect to have an `sdf`", op.name());
                require(!needs_sdf || self.effect.sdf.is_some(), place, problem)?;
                let kinds: Vec<_> = arguments.iter().map(|&at| self.values[at].kind).collect();
                let deepest = arguments.iter().map(|&at| self.values[at].depth).max();
                let kind = op.result(&kinds).or_else(|problem| invalid(place, problem))?;
                (kind, 1 + deepest.unwrap_or(0))
            }
        };
        within_depth(depth, place)?;
        self.count(place)?;
        self.known.insert(key, self.values.len());
        self.values.push(Typed { source, kind, depth });
        Ok(self.values.len() - 1)
    }

    fn take_values(&mut self) -> Vec<Typed> {
        self.known = HashMap::new();
        std::mem::take(&mut self.values)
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
        if let Source::Apply(_, arguments) = &mut source {
            for argument in arguments {
                *argument = self.import(graph, *argument, imported, place)?;
            }
        }
        let value = self.value(source, place)?;
        imported.insert(at, value);
        Ok(value)
    }

    fn count(&mut self, place: &dyn Display) -> Result<()> {
        self.total += 1;
        let problem = format_args!("the graph has more than {MAX_VALUES} values and actions");
        require(self.total <= MAX_VALUES, place, problem)
    }

    fn property(&self, name: &str, place: &dyn Display) -> Result<Source> {
        let names = || self.effect.properties.iter().map(|property| &property.name);
        match names().position(|known| known == name) {
            Some(index) => Ok(Source::Property(index)),
            None => unknown(place, "property", name, names()),
        }
    }

    fn statement(
        &mut self,
        verb: Verb,
        condition: Option<usize>,
        place: &dyn Display,
    ) -> Result<Statement> {
        if let Verb::Set(attribute, value) | Verb::Add(attribute, value) = verb {
            let (wanted, given) = (attribute.input().kind(), self.values[value].kind);
            let name = attribute.name();
            let problem = format_args!("`{name}` is a {wanted}, and `value` is a {given}");
            require(wanted == given, place, problem)?;
        }
        if let Some(given) = condition.map(|condition| self.values[condition].kind) {
            let problem = format_args!("`when` must be a condition, and is a {given}");
            require(given == Type::Bool, place, problem)?;
        }
        self.count(place)?;
        Ok(Statement { values: self.take_values(), verb, condition })
    }

    fn actions(&mut self, actions: &[Action], place: Place) -> Result<Vec<Statement>> {
        let lower = |(index, action): (usize, &Action)| {
            let place = place.index(index);
            let (verb, when) = match action {
                Action::Set(action::Set { attribute, value, when }) => {
                    (Verb::Set(*attribute, self.tree(value, place.key("value"))?), when)
                }
                Action::Add(action::Add { attribute, value, when }) => {
                    (Verb::Add(*attribute, self.tree(value, place.key("value"))?), when)
                }
                Action::Kill(action::Kill { when }) => (Verb::Kill, when),
            };
            let condition = when.as_ref().map(|when| self.tree(when, place.key("when")));
            self.statement(verb, condition.transpose()?, &place)
        };
        actions.iter().enumerate().map(lower).collect()
    }

    fn tree(&mut self, expr: &Expr, place: Place) -> Result<usize> {
        let mut stack = Vec::new();
        for term in &expr.terms {
            let source = match term {
                Term::Constant(constant) => Source::Constant(*constant),
                Term::Input(input) => Source::Input(*input),
                Term::Property(name) => self.property(name, &place)?,
                Term::Apply(op, count) => Source::Apply(*op, stack.split_off(stack.len() - count)),
            };
            stack.push(self.value(source, &place)?);
        }
        Ok(stack[0])
    }

    fn nodes(&mut self, nodes: &[Node], place: Place) -> Result<Vec<Statement>> {
        let mut walk = Walk { nodes, place, ids: HashMap::new(), seen: HashMap::new(), depth: 0 };
        for (index, node) in nodes.iter().enumerate() {
            let fresh = walk.ids.insert(node.id(), index).is_none();
            require(fresh, walk.name(index), "an earlier node has the same id")?;
        }

        // Nodes that no action reaches are checked too, so that an editor hears of every fault.
        for (index, node) in nodes.iter().enumerate() {
            if !matches!(node, Node::Set(_) | Node::Add(_) | Node::Kill(_)) {
                walk.wire(self, node.id(), index)?;
            }
        }
        let graph = self.take_values();
        self.total = 0;

        let mut statements = Vec::new();
        for (index, node) in nodes.iter().enumerate() {
            let (name, mut imported) = (walk.name(index), HashMap::new());
            let mut wire = |id: &str| {
                // Every node that has a value has been walked, so this only looks it up.
                let at = walk.wire(self, id, index)?;
                self.import(&graph, at, &mut imported, &name)
            };
            let (verb, when) = match node {
                Node::Set(node::Set { attribute, value, when, .. }) => {
                    (Verb::Set(*attribute, wire(value)?), when)
                }
                Node::Add(node::Add { attribute, value, when, .. }) => {
                    (Verb::Add(*attribute, wire(value)?), when)
                }
                Node::Kill(node::Kill { when, .. }) => (Verb::Kill, when),
                _ => continue,
            };
            let condition = when.as_deref().map(wire).transpose()?;
            statements.push(self.statement(verb, condition, &name)?);
        }
        Ok(statements)
    }
}

fn within_depth(depth: usize, place: &dyn Display) -> Result<()> {
    require(depth <= MAX_DEPTH, place, format_args!("nested more than {MAX_DEPTH} deep"))
}

/// A depth-first walk along wires.
struct Walk<'a> {
    nodes: &'a [Node],
    place: Place<'a>,
    ids: HashMap<&'a str, usize>,
    /// Each visited node's value, or `None` while the walk is still inside it.
    seen: HashMap<usize, Option<usize>>,
    depth: usize,
}

impl Walk<'_> {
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
            Node::Property(node::Property { name: property, .. }) => {
                lowering.property(property, &name)?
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
