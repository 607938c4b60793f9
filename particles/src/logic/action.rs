//! The kinds of [`Action`].

use super::{Attribute, Expr};
use crate::description::{Port, Role, Type, tagged};

pub(super) const VALUE: Role = Role::Port(Port::Attribute);
pub(super) const ANY: Role = Role::Port(Port::Any);
pub(super) const CONDITION: Role = Role::Port(Port::Exactly(Type::Bool));

tagged! {
    /// One thing that an expression does to a particle.
    pub enum Action {
        /// Replaces an attribute.
        Set = "set" {
            /// What to replace.
            attribute: Attribute => suggest(r#""size""#),
            /// Its new value.
            value: Expr as Into => role(VALUE),
            /// Only while this holds. Without it, always.
            when: Option<Expr> = None => role(CONDITION).suggest(r#""stuck""#),
        },
        /// Adds to an attribute, once a step. Multiply by `dt` for a rate.
        Add = "add" {
            /// What to add to.
            attribute: Attribute => suggest(r#""size""#),
            /// What to add.
            value: Expr as Into => role(VALUE),
            /// Only while this holds. Without it, always.
            when: Option<Expr> = None => role(CONDITION).suggest(r#""stuck""#),
        },
        /// Keeps a value as a local variable, for the later actions of this graph.
        Let = "let" {
            /// Unique within the graph.
            name: String as Into => role(Role::Name),
            /// Its value, which later actions do not change.
            value: Expr as Into => role(ANY),
            /// Unless this holds, the variable is zero or false.
            when: Option<Expr> = None => role(CONDITION).suggest(r#""stuck""#),
        },
        /// Ends the particle.
        Kill = "kill" {
            /// Only while this holds. Without it, always.
            when: Option<Expr> = None => role(CONDITION).suggest(r#""stuck""#),
        },
    }
}

impl Action {
    /// Always replaces `attribute` with `value`.
    pub fn set(attribute: Attribute, value: impl Into<Expr>) -> Self {
        Set::new(attribute, value).into()
    }

    /// Always adds `value` to `attribute`.
    pub fn add(attribute: Attribute, value: impl Into<Expr>) -> Self {
        Add::new(attribute, value).into()
    }

    /// A `let`: keeps `value` for [`expr::variable`](crate::expr::variable) to read.
    pub fn define(name: impl Into<String>, value: impl Into<Expr>) -> Self {
        Let::new(name, value).into()
    }

    /// Always ends the particle.
    pub fn kill() -> Self {
        Kill::new().into()
    }

    /// The same action, only when `condition` holds.
    #[must_use]
    pub fn when(mut self, condition: Expr) -> Self {
        let (Self::Set(Set { when, .. })
        | Self::Add(Add { when, .. })
        | Self::Let(Let { when, .. })
        | Self::Kill(Kill { when })) = &mut self;
        *when = Some(condition);
        self
    }

    /// Its value, if it has one, and its condition.
    pub(super) fn expressions(&self) -> (Option<&Expr>, Option<&Expr>) {
        match self {
            Self::Set(Set { value, when, .. })
            | Self::Add(Add { value, when, .. })
            | Self::Let(Let { value, when, .. }) => (Some(value), when.as_ref()),
            Self::Kill(Kill { when }) => (None, when.as_ref()),
        }
    }
}
