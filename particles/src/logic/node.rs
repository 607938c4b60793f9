//! The kinds of [`Node`]: `node::Input::new("speed", Input::Velocity)`.

use super::action::{ANY, CONDITION, VALUE};
use super::{Attribute, EditorData, Op};
use crate::description::{Port, Role, Type, tagged};

tagged! {
    /// A node of a graph. A wire is the id of the node that it comes from.
    pub enum Node {
        /// A fixed value.
        Constant = "constant" {
            /// Unique within the graph.
            id: String as Into => role(Role::Name),
            /// The value.
            value: super::Constant as Into,
            /// An editor's own data, such as the node's position.
            editor: Option<EditorData> = None,
        },
        /// Reads an input.
        Input = "input" {
            /// Unique within the graph.
            id: String as Into => role(Role::Name),
            /// The input.
            name: super::Input,
            /// An editor's own data, such as the node's position.
            editor: Option<EditorData> = None,
        },
        /// Reads one of the effect's properties.
        Property = "property" {
            /// Unique within the graph.
            id: String as Into => role(Role::Name),
            /// The property's name.
            name: String as Into => role(Role::Property),
            /// An editor's own data, such as the node's position.
            editor: Option<EditorData> = None,
        },
        /// Reads the local variable of a `let`, for the actions that come after that.
        Variable = "variable" {
            /// Unique within the graph.
            id: String as Into => role(Role::Name),
            /// The variable's name.
            name: String as Into => role(Role::Variable),
            /// An editor's own data, such as the node's position.
            editor: Option<EditorData> = None,
        },
        /// Samples one of the effect's curves.
        Curve = "curve" {
            /// Unique within the graph.
            id: String as Into => role(Role::Name),
            /// The curve's name.
            name: String as Into => role(Role::Curve),
            /// The wire of where to sample it.
            at: String as Into => role(Role::Port(Port::Exactly(Type::SCALAR))),
            /// An editor's own data, such as the node's position.
            editor: Option<EditorData> = None,
        },
        /// Samples a texture as RGBA: bilinear, at its finest level, and clamped to its edges.
        Texture = "texture" {
            /// Unique within the graph.
            id: String as Into => role(Role::Name),
            /// The name of a texture in the host's `Assets`.
            name: String as Into => role(Role::Texture),
            /// The wire of where to sample it, from 0 at the top left to 1.
            at: String as Into => role(Role::Port(Port::Exactly(Type::VEC2))),
            /// An editor's own data, such as the node's position.
            editor: Option<EditorData> = None,
        },
        /// Applies an operation.
        Operation = "operation" {
            /// Unique within the graph.
            id: String as Into => role(Role::Name),
            /// The operation.
            op: Op,
            /// A wire for each argument.
            inputs: Vec<String> => role(Role::Arguments).suggest(r#"["unnamed", "unnamed"]"#),
            /// An editor's own data, such as the node's position.
            editor: Option<EditorData> = None,
        },
        /// Replaces an attribute.
        Set = "set" {
            /// Unique within the graph.
            id: String as Into => role(Role::Name),
            /// What to replace.
            attribute: Attribute => suggest(r#""size""#),
            /// The wire of the value.
            value: String as Into => role(VALUE),
            /// The wire of a condition. Without it, always.
            when: Option<String> = None => role(CONDITION),
            /// An editor's own data, such as the node's position.
            editor: Option<EditorData> = None,
        },
        /// Adds to an attribute, once a step. Multiply by `dt` for a rate.
        Add = "add" {
            /// Unique within the graph.
            id: String as Into => role(Role::Name),
            /// What to add to.
            attribute: Attribute => suggest(r#""size""#),
            /// The wire of the value.
            value: String as Into => role(VALUE),
            /// The wire of a condition. Without it, always.
            when: Option<String> = None => role(CONDITION),
            /// An editor's own data, such as the node's position.
            editor: Option<EditorData> = None,
        },
        /// Keeps a value as a local variable, for the later actions of this graph.
        Let = "let" {
            /// Unique within the graph.
            id: String as Into => role(Role::Name),
            /// Unique among the graph's variables.
            name: String as Into,
            /// The wire of its value, which later actions do not change.
            value: String as Into => role(ANY),
            /// The wire of a condition. Unless it holds, the variable is zero or false.
            when: Option<String> = None => role(CONDITION),
            /// An editor's own data, such as the node's position.
            editor: Option<EditorData> = None,
        },
        /// Ends the particle.
        Kill = "kill" {
            /// Unique within the graph.
            id: String as Into => role(Role::Name),
            /// The wire of a condition. Without it, always.
            when: Option<String> = None => role(CONDITION),
            /// An editor's own data, such as the node's position.
            editor: Option<EditorData> = None,
        },
    }
}

impl Node {
    /// The id by which wires name this node.
    pub fn id(&self) -> &str {
        let (Self::Constant(Constant { id, .. })
        | Self::Input(Input { id, .. })
        | Self::Property(Property { id, .. })
        | Self::Variable(Variable { id, .. })
        | Self::Curve(Curve { id, .. })
        | Self::Texture(Texture { id, .. })
        | Self::Let(Let { id, .. })
        | Self::Operation(Operation { id, .. })
        | Self::Set(Set { id, .. })
        | Self::Add(Add { id, .. })
        | Self::Kill(Kill { id, .. })) = self;
        id
    }
}
