//! The forms that a value can have.

use std::fmt;

use super::{Key, help};

/// The form of a key's value.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Kind {
    /// `true` or `false`.
    Bool,
    /// A whole number.
    Integer,
    /// A number.
    Number,
    /// A list of this many numbers.
    Vector(usize),
    /// A number, or a list of 2 to 4.
    Constant,
    /// A string.
    Text,
    /// One number of this kind, or `[min, max]` to draw from.
    Range(Box<Kind>),
    /// One of a few names.
    Choice(Choice),
    /// An object.
    Record(Record),
    /// An object whose `type` says which other keys it has.
    Union(Union),
    /// An object with the keys of one of these records, told apart by their required keys.
    OneOf(Vec<Record>),
    /// A list.
    List(Box<Kind>),
    /// A value, or `null`.
    Optional(Box<Kind>),
    /// A constant, an input's name, `{ "property": name }`, `{ "variable": name }`,
    /// `{ "curve": name, "at": … }`, `{ "texture": name, "at": … }` or `[operation, arguments…]`.
    Expression,
    /// Any JSON.
    Any,
}

impl Kind {
    /// What is inside any lists, ranges and options.
    pub fn innermost(&self) -> &Self {
        match self {
            Self::Range(inner) | Self::List(inner) | Self::Optional(inner) => inner.innermost(),
            other => other,
        }
    }
}

/// An object with fixed keys.
#[derive(Clone)]
#[non_exhaustive]
pub struct Record {
    /// The name of its type in Rust.
    pub name: &'static str,
    /// What it is.
    pub help: String,
    /// A function, since a distance field holds distance fields.
    keys: fn() -> &'static [Key],
}

impl Record {
    pub(crate) fn new(name: &'static str, doc: &str, keys: fn() -> &'static [Key]) -> Self {
        Self { name, help: help(doc), keys }
    }

    /// In the order in which they are saved. Their kinds may lead back to this record.
    pub fn keys(&self) -> &'static [Key] {
        (self.keys)()
    }

    /// The key of this name.
    pub fn key(&self, name: &str) -> Option<&'static Key> {
        self.keys().iter().find(|key| key.name == name)
    }
}

impl fmt::Debug for Record {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let keys: Vec<_> = self.keys().iter().map(|key| key.name).collect();
        f.debug_struct("Record").field("name", &self.name).field("keys", &keys).finish()
    }
}

/// Objects that can stand in one place, such as the modifiers.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Union {
    /// The name of its type in Rust.
    pub name: &'static str,
    /// What they are.
    pub help: String,
    /// Those of one group are together.
    pub variants: Vec<Variant>,
}

impl Union {
    pub(crate) fn new(name: &'static str, doc: &str, variants: Vec<Variant>) -> Self {
        Self { name, help: help(doc), variants }
    }

    /// The variant that a `type` names. As in loading, letter case does not matter.
    pub fn variant(&self, tag: &str) -> Option<&Variant> {
        let is_tag = |name: &&str| name.eq_ignore_ascii_case(tag);
        self.variants.iter().find(|it| is_tag(&it.tag) || it.aliases.iter().any(is_tag))
    }
}

/// One member of a [`Union`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Variant {
    /// Its `type`.
    pub tag: &'static str,
    /// Other names that are read as `tag`, and never saved.
    pub aliases: &'static [&'static str],
    /// A heading to list it under, in a union large enough to need them.
    pub group: Option<&'static str>,
    /// Its help, and its keys beside `type`.
    pub record: Record,
}

/// A set of names.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Choice {
    /// The name of its type in Rust.
    pub name: &'static str,
    /// What is chosen.
    pub help: String,
    /// What can be chosen.
    pub options: Vec<ChoiceOption>,
}

impl Choice {
    /// `options` are names with their doc comments.
    pub(crate) fn new(name: &'static str, doc: &str, options: &[(&'static str, &str)]) -> Self {
        let options = options.iter().map(|&(name, doc)| ChoiceOption { name, help: help(doc) });
        Self { name, help: help(doc), options: options.collect() }
    }
}

/// One name of a [`Choice`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ChoiceOption {
    /// As a file spells it.
    pub name: &'static str,
    /// What it means.
    pub help: String,
}
