//! The kinds of [`Node`]: `node::Input::new("speed", Input::Velocity)`.

use super::{Attribute, EditorData, Op};
use crate::json::tagged;

tagged! {
    /// A node of [`Graph::Nodes`](super::Graph::Nodes). A wire is the id of the node that it comes from.
    pub enum Node {
        /// A fixed value.
        Constant = "constant" {
            /// Unique within the graph.
            id: String as Into,
            /// The value.
            value: super::Constant as Into,
            /// The editor's own data, such as the node's position.
            editor: Option<EditorData> = None,
        },
        /// Reads an input.
        Input = "input" {
            /// Unique within the graph.
            id: String as Into,
            /// The input.
            name: super::Input,
            /// The editor's own data.
            editor: Option<EditorData> = None,
        },
        /// Reads one of the effect's properties.
        Property = "property" {
            /// Unique within the graph.
            id: String as Into,
            /// The property's name.
            name: String as Into,
            /// The editor's own data.
            editor: Option<EditorData> = None,
        },
        /// Applies an operation.
        Operation = "operation" {
            /// Unique within the graph.
            id: String as Into,
            /// The operation.
            op: Op,
            /// A wire for each argument.
            inputs: Vec<String>,
            /// The editor's own data.
            editor: Option<EditorData> = None,
        },
        /// As [`Action::Set`](super::Action::Set).
        Set = "set" {
            /// Unique within the graph.
            id: String as Into,
            /// What to replace.
            attribute: Attribute,
            /// The wire of the value.
            value: String as Into,
            /// The wire of a condition.
            when: Option<String> = None,
            /// The editor's own data.
            editor: Option<EditorData> = None,
        },
        /// As [`Action::Add`](super::Action::Add).
        Add = "add" {
            /// Unique within the graph.
            id: String as Into,
            /// What to add to.
            attribute: Attribute,
            /// The wire of the value.
            value: String as Into,
            /// The wire of a condition.
            when: Option<String> = None,
            /// The editor's own data.
            editor: Option<EditorData> = None,
        },
        /// As [`Action::Kill`](super::Action::Kill).
        Kill = "kill" {
            /// Unique within the graph.
            id: String as Into,
            /// The wire of a condition.
            when: Option<String> = None,
            /// The editor's own data.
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
