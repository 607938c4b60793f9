//! The kinds of [`Node`]: `node::Input::new("speed", Input::Velocity)`.

use super::action::{CONDITION, VALUE};
use super::{Attribute, EditorData, Op};
use crate::description::{Role, tagged};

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
        | Self::Operation(Operation { id, .. })
        | Self::Set(Set { id, .. })
        | Self::Add(Add { id, .. })
        | Self::Kill(Kill { id, .. })) = self;
        id
    }
}
