//! The kinds of [`Action`].

use super::{Attribute, Expr};
use crate::description::{Port, Role, Type, tagged};

pub(super) const VALUE: Role = Role::Port(Port::Attribute);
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

    /// Always ends the particle.
    pub fn kill() -> Self {
        Kill::new().into()
    }

    /// The same action, only when `condition` holds.
    #[must_use]
    pub fn when(mut self, condition: Expr) -> Self {
        let (Self::Set(Set { when, .. }) | Self::Add(Add { when, .. }) | Self::Kill(Kill { when })) =
            &mut self;
        *when = Some(condition);
        self
    }
}
