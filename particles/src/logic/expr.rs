//! Expression trees.

use std::ops;

use glam::{Vec2, Vec3, Vec4};

use super::{Constant, Input, Op};
use crate::check::{Check, Place};
use crate::description::{Described, Key, Kind, Scope};
use crate::error::Result;

/// A value computed for each particle, built with operators and the functions in
/// [`expr`](crate::expr).
///
/// In a file it is a number, a list of 2 to 4 numbers, an input's name, `{ "property": name }`,
/// `{ "variable": name }`, `{ "curve": name, "at": … }`, `{ "texture": name, "at": … }` or
/// `[operation, arguments…]`.
#[derive(Clone, Debug, PartialEq)]
pub struct Expr {
    /// In postfix order, so that cloning or dropping a deep tree does not recurse.
    pub(super) terms: Vec<Term>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Term {
    Constant(Constant),
    Input(Input),
    Property(String),
    Variable(String),
    /// These two take from the stack where to sample.
    Curve(String),
    Texture(String),
    /// Takes this many values from the stack.
    Apply(Op, usize),
}

impl Expr {
    /// Applies any operation. Types are checked when the effect is validated.
    pub fn apply(op: Op, arguments: impl IntoIterator<Item = Self>) -> Self {
        let mut arguments = arguments.into_iter();
        let (mut terms, mut count) = arguments.next().map_or((vec![], 0), |first| (first.terms, 1));
        for argument in arguments {
            terms.extend(argument.terms);
            count += 1;
        }
        terms.push(Term::Apply(op, count));
        Self { terms }
    }

    /// `term`, after the expression that it takes, if any.
    pub(super) fn of(term: Term, argument: Option<Self>) -> Self {
        let mut terms = argument.map_or_else(Vec::new, |argument| argument.terms);
        terms.push(term);
        Self { terms }
    }

    pub(super) fn textures(&self) -> impl Iterator<Item = &str> {
        self.terms.iter().filter_map(|term| match term {
            Term::Texture(name) => Some(&**name),
            _ => None,
        })
    }
}

impl From<Input> for Expr {
    fn from(input: Input) -> Self {
        Self { terms: vec![Term::Input(input)] }
    }
}

macro_rules! from_constants {
    ($($type:ty),*) => {$(
        impl From<$type> for Expr {
            fn from(value: $type) -> Self {
                Self { terms: vec![Term::Constant(value.into())] }
            }
        }
    )*};
}

from_constants!(Constant, f32, Vec2, Vec3, Vec4);

macro_rules! binary_operators {
    ($($trait:ident $method:ident $op:ident,)*) => {$(
        impl<T: Into<Expr>> ops::$trait<T> for Expr {
            type Output = Self;

            fn $method(self, other: T) -> Self {
                Self::apply(Op::$op, [self, other.into()])
            }
        }
    )*};
}

binary_operators! {
    Add add Add, Sub sub Sub, Mul mul Mul, Div div Div, Rem rem Mod, BitAnd bitand And,
    BitOr bitor Or,
}

impl ops::Neg for Expr {
    type Output = Self;

    fn neg(self) -> Self {
        Self::apply(Op::Neg, [self])
    }
}

impl ops::Not for Expr {
    type Output = Self;

    fn not(self) -> Self {
        Self::apply(Op::Not, [self])
    }
}

impl Described for Expr {
    fn kind() -> Kind {
        Kind::Expression
    }

    fn validate(&self, key: &Key, _: &Scope, place: Place) -> Result<()> {
        self.terms.iter().try_for_each(|term| match term {
            Term::Constant(constant) => constant.check(key.bounds(), place),
            _ => Ok(()),
        })
    }
}
