//! What an effect can hold, as data: each key's type, unit, range, default and help, and the
//! signature of each operation, input and action.
//!
//! Loading and validation follow this table, and the JSON Schema and the manual are made from it.
//! A tool that builds its interface from [`Effect::description`](crate::Effect::description) needs
//! no change when the format gains a key. Values are JSON text, as a file holds them.
//!
//! ```
//! use particles::Effect;
//! use particles::description::{Kind, Type};
//!
//! let description = Effect::description();
//! let layers = description.file.key("layers").unwrap();
//! let Kind::Record(layer) = layers.kind.innermost() else { unreachable!() };
//! let Kind::Union(modifiers) = layer.key("modifiers").unwrap().kind.innermost() else { unreachable!() };
//!
//! let wind = modifiers.variant("wind").unwrap();
//! let turbulence = wind.record.key("turbulence").unwrap();
//! assert_eq!((turbulence.default.as_deref(), turbulence.range.clone()), (Some("0"), 0.0..=1.0));
//! assert_eq!(wind.example(), r#"{ "type": "wind", "direction": [0, 1, 0], "strength": 1 }"#);
//!
//! let mul = description.operations.iter().find(|it| it.name == "mul").unwrap();
//! assert_eq!(mul.result_type(&[Type::VEC3, Type::SCALAR]), Some(Type::VEC3));
//! assert_eq!(mul.result_type(&[Type::VEC3, Type::VEC4]), None);
//! ```

pub(crate) mod declare;
mod example;
mod key;
mod kind;
mod rules;
mod schema;
mod signature;

pub(crate) use declare::{Declared, choice, record, tagged};
pub use key::{Key, Role};
pub use kind::{Choice, ChoiceOption, Kind, Record, Union, Variant};
pub(crate) use rules::{Described, Mark, Scope};
pub use signature::{Input, Operation, Parameter, Port, Type};

/// The whole format of effect files.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Description {
    /// The object at the top of a file. Every other key is reached through the kinds of its keys.
    pub file: Record,
    /// What an expression can compute.
    pub operations: &'static [Operation],
    /// What an expression can read, and which of those an action can write.
    pub inputs: &'static [Input],
    /// What a graph of `actions` holds. Keys whose role is [`Role::Port`] are an action's signature.
    pub actions: Union,
    /// What a graph of `nodes` holds.
    pub nodes: Union,
}

/// A doc comment as help: one line for each paragraph.
fn help(doc: &str) -> String {
    let join = |paragraph: &str| paragraph.lines().map(str::trim).collect::<Vec<_>>().join(" ");
    doc.split("\n\n").map(join).collect::<Vec<_>>().join("\n\n")
}
