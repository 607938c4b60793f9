//! Checking the types of values and actions, and making statements of them.

use std::collections::HashMap;
use std::fmt::Display;

use super::expr::Term;
use super::program::{Origins, Typed, Variable};
use super::{Action, Expr, Input, Inputs, Moment, Op, Source, Statement, Type, Verb};
use crate::check::Place;
use crate::effect::Effect;
use crate::error::{Result, invalid, require, unknown};

const MAX_DEPTH: usize = 100;
/// Bounds the nodes of a graph, and the distinct values of all its actions together.
pub(super) const MAX_VALUES: usize = 4096;

/// A [`Source`] that can be hashed.
#[derive(PartialEq, Eq, Hash)]
enum Key {
    Constant(Vec<u32>),
    Input(Input),
    Property(usize),
    Variable(usize),
    Curve(usize, usize),
    Texture(String, usize),
    Apply(Op, Vec<usize>),
}

impl Key {
    fn of(source: &Source) -> Self {
        match source.clone() {
            // Adding zero makes the two zeros one.
            Source::Constant(it) => {
                Self::Constant(it.numbers().iter().map(|it| (it + 0.0).to_bits()).collect())
            }
            Source::Input(input) => Self::Input(input),
            Source::Property(index) => Self::Property(index),
            Source::Variable(variable) => Self::Variable(variable.number),
            Source::Curve(index, at) => Self::Curve(index, at),
            Source::Texture(name, at) => Self::Texture(name, at),
            Source::Apply(op, arguments) => Self::Apply(op, arguments),
        }
    }
}

pub(super) struct Lowering<'a> {
    effect: &'a Effect,
    moment: Moment,
    /// Of the statement in hand.
    values: Vec<Typed>,
    known: HashMap<Key, usize>,
    /// Those that the statements so far have made.
    variables: Vec<(&'a str, Variable)>,
    total: usize,
    pub shares_constants: bool,
}

impl<'a> Lowering<'a> {
    pub fn new(effect: &'a Effect, moment: Moment) -> Self {
        Self {
            effect,
            moment,
            values: Vec::new(),
            known: HashMap::new(),
            variables: Vec::new(),
            total: 0,
            shares_constants: true,
        }
    }

    /// Gives its index in the statement in hand.
    pub fn value(&mut self, mut source: Source, place: &dyn Display) -> Result<usize> {
        let key = Key::of(&source);
        let is_shared = self.shares_constants || !matches!(key, Key::Constant(_));
        if let Some(&known) = self.known.get(&key).filter(|_| is_shared) {
            return Ok(known);
        }
        let kind = self.type_of(&source, place)?;
        let keeps_growth = matches!(source, Source::Apply(op, _) if op.keeps_growth());
        let mut origins = match source {
            Source::Input(input) => {
                Origins { all: Inputs::only(input), growing: Inputs::only(input) }
            }
            Source::Variable(variable) => variable.origins,
            _ => Origins::default(),
        };
        let mut depth = 1;
        for argument in source.arguments_mut().iter().map(|&at| &self.values[at]) {
            depth = depth.max(1 + argument.depth);
            origins.all = origins.all.with(argument.origins.all);
            if keeps_growth {
                origins.growing = origins.growing.with(argument.origins.growing);
            }
        }
        within_depth(depth, place)?;
        self.count(place)?;
        self.known.insert(key, self.values.len());
        self.values.push(Typed { source, kind, origins, depth });
        Ok(self.values.len() - 1)
    }

    fn type_of(&self, source: &Source, place: &dyn Display) -> Result<Type> {
        let sampled = |what: &str, at: usize, wanted: Type, result: Type| {
            let given = self.values[at].kind;
            let problem = format_args!("a {what} is sampled at a {wanted}, and `at` is a {given}");
            require(given == wanted, place, problem).map(|()| result)
        };
        match source {
            Source::Constant(constant) => Ok(constant.kind()),
            Source::Input(input) => match self.moment.lacks(*input) {
                Some(reason) => {
                    invalid(place, format_args!("reads `{}`, and {reason}", input.name()))
                }
                None => Ok(input.kind()),
            },
            Source::Property(index) => Ok(self.effect.properties[*index].value.kind()),
            Source::Variable(variable) => Ok(variable.kind),
            Source::Curve(index, at) => {
                sampled("curve", *at, Type::SCALAR, self.effect.curves[*index].keys[0].value.kind())
            }
            Source::Texture(_, at) => sampled("texture", *at, Type::VEC2, Type::VEC4),
            Source::Apply(op, arguments) => {
                let needs_sdf = matches!(op, Op::Sdf | Op::SdfGradient);
                let problem = format_args!("`{}` needs the effect to have an `sdf`", op.name());
                require(!needs_sdf || self.effect.sdf.is_some(), place, problem)?;
                let kinds: Vec<_> = arguments.iter().map(|&at| self.values[at].kind).collect();
                op.result(&kinds).or_else(|problem| invalid(place, problem))
            }
        }
    }

    /// Ends the statement in hand.
    fn take_values(&mut self) -> Vec<Typed> {
        self.known = HashMap::new();
        std::mem::take(&mut self.values)
    }

    /// Takes the values so far, and counts afresh.
    pub fn take_all(&mut self) -> Vec<Typed> {
        self.total = 0;
        self.take_values()
    }

    fn count(&mut self, place: &dyn Display) -> Result<()> {
        self.total += 1;
        let problem = format_args!("the graph has more than {MAX_VALUES} values and actions");
        require(self.total <= MAX_VALUES, place, problem)
    }

    pub fn property(&self, name: &str, place: &dyn Display) -> Result<Source> {
        let names = self.effect.properties.iter().map(|property| &*property.name);
        find(names, "property", name, place).map(Source::Property)
    }

    pub fn curve(&self, name: &str, at: usize, place: &dyn Display) -> Result<Source> {
        let names = self.effect.curves.iter().map(|curve| &*curve.name);
        find(names, "curve", name, place).map(|index| Source::Curve(index, at))
    }

    /// The variable that the `let` of this number makes from values in hand.
    pub fn variable(&self, number: usize, value: usize, condition: Option<usize>) -> Variable {
        let Typed { kind, mut origins, .. } = self.values[value];
        origins.all =
            condition.iter().fold(origins.all, |all, &at| all.with(self.values[at].origins.all));
        Variable { number, kind, origins }
    }

    /// How many variables the statements so far have made.
    pub fn defined(&self) -> usize {
        self.variables.len()
    }

    pub fn define(
        &mut self,
        name: &'a str,
        value: usize,
        condition: Option<usize>,
        place: &dyn Display,
    ) -> Result<Verb> {
        let is_new = self.variables.iter().all(|(known, _)| *known != name);
        require(
            is_new,
            place,
            format_args!("`{name}` is already the name of an earlier variable"),
        )?;
        let number = self.defined();
        self.variables.push((name, self.variable(number, value, condition)));
        Ok(Verb::Let(number, value))
    }

    pub fn statement(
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
        Ok(Statement { values: self.take_values(), verb, condition, stage: self.moment.stage })
    }

    pub fn actions(&mut self, actions: &'a [Action], place: Place) -> Result<Vec<Statement>> {
        let lower = |(index, action): (usize, &'a Action)| {
            let place = place.index(index);
            let (value, when) = action.expressions();
            let value = value.map_or(Ok(0), |value| self.tree(value, place.key("value")))?;
            let condition = when.map(|when| self.tree(when, place.key("when"))).transpose()?;
            let verb = match action {
                Action::Set(set) => Verb::Set(set.attribute, value),
                Action::Add(add) => Verb::Add(add.attribute, value),
                Action::Let(it) => self.define(&it.name, value, condition, &place.key("name"))?,
                Action::Kill(_) => Verb::Kill,
            };
            self.statement(verb, condition, &place)
        };
        actions.iter().enumerate().map(lower).collect()
    }

    fn tree(&mut self, expr: &Expr, place: Place) -> Result<usize> {
        let mut stack = Vec::new();
        for term in &expr.terms {
            let mut take = |count: usize| stack.split_off(stack.len() - count);
            let source = match term {
                Term::Constant(constant) => Source::Constant(*constant),
                Term::Input(input) => Source::Input(*input),
                Term::Property(name) => self.property(name, &place)?,
                Term::Variable(name) => {
                    let names = self.variables.iter().map(|variable| variable.0);
                    Source::Variable(self.variables[find(names, "variable", name, &place)?].1)
                }
                Term::Curve(name) => self.curve(name, take(1)[0], &place)?,
                Term::Texture(name) => Source::Texture(name.clone(), take(1)[0]),
                Term::Apply(op, count) => Source::Apply(*op, take(*count)),
            };
            stack.push(self.value(source, &place)?);
        }
        Ok(stack[0])
    }
}

/// The position of `name` among the `names` of a `kind` of thing.
pub(super) fn find<'a>(
    names: impl Iterator<Item = &'a str> + Clone,
    kind: &str,
    name: &str,
    place: &dyn Display,
) -> Result<usize> {
    names
        .clone()
        .position(|known| known == name)
        .map_or_else(|| unknown(place, kind, name, names), Ok)
}

pub(super) fn within_depth(depth: usize, place: &dyn Display) -> Result<()> {
    require(depth <= MAX_DEPTH, place, format_args!("nested more than {MAX_DEPTH} deep"))
}
