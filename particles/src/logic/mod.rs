//! User logic for the `expression` modifier: its two forms, and the typed program that both become.

pub mod action;
mod expr;
mod file;
mod graph;
mod input;
pub mod node;
mod op;
mod program;
pub mod shorthand;
mod value;

pub use action::Action;
pub use expr::Expr;
pub use file::EditorData;
pub use graph::Graph;
pub(crate) use input::INPUTS;
pub use input::{Attribute, Input};
pub use node::Node;
pub(crate) use op::OPERATIONS;
pub use op::Op;
pub(crate) use program::{Program, Source, Statement, Verb};
pub use value::Constant;

pub(crate) use crate::description::Type;
