//! The types of expressions, and what operations take and give.

use std::fmt;

/// The type of a value in an expression.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Type {
    /// A condition.
    Bool,
    /// This many numbers: a scalar, or a vector of 2 to 4.
    Float(usize),
}

impl Type {
    /// One number.
    pub const SCALAR: Self = Self::Float(1);
    /// Two numbers.
    pub const VEC2: Self = Self::Float(2);
    /// Three numbers.
    pub const VEC3: Self = Self::Float(3);
    /// Four numbers.
    pub const VEC4: Self = Self::Float(4);
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool => f.write_str("condition"),
            Self::Float(1) => f.write_str("scalar"),
            Self::Float(width) => write!(f, "vec{width}"),
        }
    }
}

/// The types that an argument or a result can have.
///
/// The vectors at an operation's `Numbers` and `Vector` ports must all have one width. A result of
/// either sort has that width, or is a scalar if there is no vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Port {
    /// This type alone.
    Exactly(Type),
    /// A scalar or a vector. Beside a vector, a scalar stands for each component.
    Numbers,
    /// A vector of at least this width.
    Vector(usize),
    /// The type of the `attribute` that the action writes.
    Attribute,
    /// Any type.
    Any,
}

impl fmt::Display for Port {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Exactly(only) => only.fmt(f),
            Self::Numbers => f.write_str("scalar or vector"),
            Self::Vector(..=2) => f.write_str("vector"),
            Self::Vector(least) => write!(f, "vector of {least} or more"),
            Self::Attribute => f.write_str("the attribute's type"),
            Self::Any => f.write_str("value of any type"),
        }
    }
}

/// Something that an expression can read.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Input {
    /// As a file spells it.
    pub name: &'static str,
    /// What it is.
    pub help: &'static str,
    /// Its type.
    pub value_type: Type,
    /// The symbol of its unit.
    pub unit: Option<&'static str>,
    /// Whether it is an attribute, which an action can write.
    pub writable: bool,
}

/// Something that an expression can compute.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Operation {
    /// As a file spells it.
    pub name: &'static str,
    /// What it gives, in terms of its parameters' names.
    pub help: &'static str,
    /// A heading to list it under.
    pub group: &'static str,
    /// What it takes, in order.
    pub parameters: &'static [Parameter],
    /// What it gives.
    pub result: Port,
}

/// One of the things that an [`Operation`] takes.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Parameter {
    /// A label. Files give arguments by position.
    pub name: &'static str,
    /// What it accepts.
    pub port: Port,
}

impl Operation {
    /// The type of the result for arguments of these types, or `None` if loading would refuse them.
    pub fn result_type(&self, arguments: &[Type]) -> Option<Type> {
        if arguments.len() != self.parameters.len() {
            return None;
        }
        let mut vector = None;
        for (parameter, &given) in self.parameters.iter().zip(arguments) {
            let mut agrees = || *vector.get_or_insert(given) == given;
            let fits = match (parameter.port, given) {
                (Port::Exactly(wanted), _) => given == wanted,
                (Port::Numbers, Type::SCALAR) => true,
                (Port::Numbers, Type::Float(2..=4)) => agrees(),
                (Port::Vector(least), Type::Float(width @ 2..=4)) => width >= least && agrees(),
                _ => false,
            };
            if !fits {
                return None;
            }
        }
        match self.result {
            Port::Exactly(result) => Some(result),
            _ => vector.or(Some(Type::SCALAR)),
        }
    }
}
