//! User logic, for the `expression` modifier, `on_spawn` and `before_death`: its two forms, and the typed program that both become.

pub mod action;
mod expr;
mod file;
mod graph;
mod input;
mod lowering;
pub mod node;
mod op;
mod program;
pub mod shorthand;
mod value;
mod wiring;

pub use action::Action;
pub use expr::Expr;
pub use file::EditorData;
pub use graph::Graph;
pub use input::{Attribute, Input};
pub(crate) use input::{INPUTS, Inputs, Moment, Stage};
pub use node::Node;
pub(crate) use op::OPERATIONS;
pub use op::Op;
pub(crate) use program::{Program, Source, Statement, Typed, Verb};
pub use value::Constant;

pub(crate) use crate::description::Type;
