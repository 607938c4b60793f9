//! The typed program that either form of graph becomes.
//!
//! Values are numbered in the order that a depth-first walk meets them, and equal ones are
//! shared. So the program depends on what a graph computes, and not on how it was written.

use super::lowering::Lowering;
use super::{Attribute, Constant, Graph, Input, Inputs, Moment, Op, Stage, Type};
use crate::check::Place;
use crate::effect::Effect;
use crate::error::Result;

pub(crate) struct Program {
    pub statements: Vec<Statement>,
}

/// One action. Its values are computed afresh, since earlier actions may have changed the inputs.
pub(crate) struct Statement {
    pub values: Vec<Typed>,
    pub verb: Verb,
    pub condition: Option<usize>,
    pub stage: Stage,
}

/// What a statement does, with the index of its value.
#[derive(Clone, Copy)]
pub(crate) enum Verb {
    Set(Attribute, usize),
    Add(Attribute, usize),
    /// With the variable's number first.
    Let(usize, usize),
    Kill,
}

pub(crate) struct Typed {
    pub source: Source,
    pub kind: Type,
    pub origins: Origins,
    pub(super) depth: usize,
}

/// The inputs that a value comes from, through variables too.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct Origins {
    pub all: Inputs,
    /// Those with which it can grow without bound.
    pub growing: Inputs,
}

#[derive(Clone, PartialEq)]
pub(crate) enum Source {
    Constant(Constant),
    Input(Input),
    /// An index into the effect's properties.
    Property(usize),
    Variable(Variable),
    /// An index into the effect's curves, and the value at which it is sampled.
    Curve(usize, usize),
    Texture(String, usize),
    Apply(Op, Vec<usize>),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Variable {
    /// Its place among the graph's `let`s.
    pub number: usize,
    pub(super) kind: Type,
    pub(super) origins: Origins,
}

impl Source {
    /// The values that it is worked out from.
    pub(super) fn arguments_mut(&mut self) -> &mut [usize] {
        match self {
            Self::Curve(_, at) | Self::Texture(_, at) => std::slice::from_mut(at),
            Self::Apply(_, arguments) => arguments,
            _ => &mut [],
        }
    }
}

impl Statement {
    pub fn written(&self) -> Option<Attribute> {
        match self.verb {
            Verb::Set(attribute, _) | Verb::Add(attribute, _) => Some(attribute),
            Verb::Let(..) | Verb::Kill => None,
        }
    }

    pub fn reads(&self, input: Input) -> bool {
        self.values.iter().any(|value| value.origins.all.has(input))
    }
}

impl Program {
    /// Checks `graph` too.
    pub fn new(graph: &Graph, effect: &Effect, moment: Moment, place: Place) -> Result<Self> {
        Self::lower(Lowering::new(effect, moment), graph, place)
    }

    /// Of a valid graph, with equal constants kept apart unless that makes it too large.
    pub fn editable(graph: &Graph, effect: &Effect, moment: Moment) -> Result<Self> {
        let mut lowering = Lowering::new(effect, moment);
        lowering.shares_constants = false;
        Self::lower(lowering, graph, Place::Top)
            .or_else(|_| Self::new(graph, effect, moment, Place::Top))
    }

    fn lower<'a>(mut lowering: Lowering<'a>, graph: &'a Graph, place: Place) -> Result<Self> {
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
