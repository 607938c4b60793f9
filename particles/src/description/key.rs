//! One row of the table.

use std::ops::RangeInclusive;

use super::{Kind, Port, help};
use crate::check::LARGEST;

/// A key of an object in an effect file, and the field of the same name in Rust.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Key {
    /// As a file spells it.
    pub name: &'static str,
    /// What it does, in Markdown with no markup but `code`. It states any rule that ties the key
    /// to another.
    pub help: String,
    /// The form of its value.
    pub kind: Kind,
    /// What the value stands for, where its form does not say.
    pub role: Role,
    /// The symbol of its numbers' unit, such as `m/s²` or `rad`.
    pub unit: Option<&'static str>,
    /// What each of its numbers may be.
    pub range: RangeInclusive<f64>,
    /// The fewest entries, if it is a list.
    pub min_entries: usize,
    /// The most entries, if it is a list with a limit.
    pub max_entries: Option<usize>,
    /// The value of an absent key, as JSON text. A key without one is required.
    pub default: Option<String>,
    pub(super) suggestion: Option<&'static str>,
}

/// What a value stands for. It picks an editor's widget, and some add a rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Role {
    /// Nothing but what its kind says.
    Plain,
    /// A point.
    Position,
    /// A vector of any length but zero.
    Direction,
    /// Linear RGBA. RGB may exceed 1, and alpha may not.
    Color,
    /// Factors for RGBA, all of which may exceed 1.
    Tint,
    /// Where a key of a curve is. It must not fall from one entry of the list to the next.
    CurvePosition,
    /// A name that no other entry of the list has.
    Name,
    /// The name of one of the effect's layers.
    Layer,
    /// The name of one of the effect's properties.
    Property,
    /// The name of one of the effect's curves.
    Curve,
    /// The name that an earlier `let` of the graph gave.
    Variable,
    /// The name of a force grid that the host supplies.
    ForceGrid,
    /// The name of a texture that the host supplies.
    Texture,
    /// The name of a mesh that the host supplies.
    Mesh,
    /// What an action takes: an expression, or in a node the id of the node that gives the value.
    Port(Port),
    /// The ids of the nodes that give an operation its arguments, one for each parameter.
    Arguments,
}

/// What a declaration may say of its key, after `=>`.
impl Key {
    pub(crate) fn new(name: &'static str, kind: Kind, doc: &str) -> Self {
        let least = if matches!(kind.innermost(), Kind::Integer) { 0.0 } else { -LARGEST };
        Self {
            name,
            help: help(doc),
            kind,
            role: Role::Plain,
            unit: None,
            range: least..=LARGEST,
            min_entries: 0,
            max_entries: None,
            default: None,
            suggestion: None,
        }
    }

    /// For a name that cannot be a Rust field's.
    pub(crate) fn named(self, name: &'static str) -> Self {
        Self { name, ..self }
    }

    pub(crate) fn role(self, role: Role) -> Self {
        Self { role, ..self }
    }

    pub(crate) fn within<T: Into<f64>>(self, range: RangeInclusive<T>) -> Self {
        let (least, most) = range.into_inner();
        Self { range: least.into()..=most.into(), ..self }
    }

    pub(crate) fn not_empty(self) -> Self {
        Self { min_entries: 1, ..self }
    }

    pub(crate) fn at_most(self, entries: usize) -> Self {
        Self { max_entries: Some(entries), ..self }
    }

    /// The JSON text for [`Self::example`], where the plainest value would be invalid or dull.
    pub(crate) fn suggest(self, json: &'static str) -> Self {
        Self { suggestion: Some(json), ..self }
    }
}
