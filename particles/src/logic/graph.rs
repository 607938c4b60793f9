//! The two forms in which logic is written.

use super::{Attribute, Constant, Expr, Input, Op};
use crate::error::{Result, invalid};
use crate::json::{Bounds, Field, Object, Place, Value, tagged};

/// The logic of an `expression` modifier. Equal logic in either form gives the same shader.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Graph {
    /// Trees, for writing by hand. They run in order, each seeing what the earlier ones wrote.
    Actions(Vec<Action>),
    /// A flat list with ids and wires, as a visual editor saves it.
    Nodes {
        /// Those that set, add or kill run in list order. The order of the others is free.
        nodes: Vec<Node>,
        /// Whatever the editor keeps about the whole graph.
        editor: Option<EditorData>,
    },
}

tagged! {
    /// One thing that an expression does to a particle.
    pub enum Action {
        /// Replaces an attribute.
        Set = "set" {
            /// What to replace.
            attribute: Attribute,
            /// Of the attribute's type.
            value: Expr,
            /// A condition; always, without one.
            when: Option<Expr> = None,
        },
        /// Adds to an attribute, once a step. Multiply by `dt` for a rate.
        Add = "add" {
            /// What to add to.
            attribute: Attribute,
            /// Of the attribute's type.
            value: Expr,
            /// A condition; always, without one.
            when: Option<Expr> = None,
        },
        /// Ends the particle.
        Kill = "kill" {
            /// A condition; always, without one.
            when: Option<Expr> = None,
        },
    }
}

impl Action {
    /// Always replaces `attribute` with `value`.
    pub fn set(attribute: Attribute, value: impl Into<Expr>) -> Self {
        Self::Set { attribute, value: value.into(), when: None }
    }

    /// Always adds `value` to `attribute`.
    pub fn add(attribute: Attribute, value: impl Into<Expr>) -> Self {
        Self::Add { attribute, value: value.into(), when: None }
    }

    /// Always ends the particle.
    pub fn kill() -> Self {
        Self::Kill { when: None }
    }

    /// The same action, only when `condition` holds.
    #[must_use]
    pub fn when(mut self, condition: Expr) -> Self {
        let (Self::Set { when, .. } | Self::Add { when, .. } | Self::Kill { when }) = &mut self;
        *when = Some(condition);
        self
    }
}

tagged! {
    /// A node of [`Graph::Nodes`]. A wire is the id of the node that it comes from.
    pub enum Node {
        /// A fixed value.
        Constant = "constant" {
            /// Unique within the graph.
            id: String,
            /// The value.
            value: Constant,
            /// The editor's own data, such as the node's position.
            editor: Option<EditorData> = None,
        },
        /// Reads an input.
        Input = "input" {
            /// Unique within the graph.
            id: String,
            /// The input.
            name: Input,
            /// The editor's own data.
            editor: Option<EditorData> = None,
        },
        /// Reads one of the effect's properties.
        Property = "property" {
            /// Unique within the graph.
            id: String,
            /// The property's name.
            name: String,
            /// The editor's own data.
            editor: Option<EditorData> = None,
        },
        /// Applies an operation.
        Operation = "operation" {
            /// Unique within the graph.
            id: String,
            /// The operation.
            op: Op,
            /// A wire for each argument.
            inputs: Vec<String>,
            /// The editor's own data.
            editor: Option<EditorData> = None,
        },
        /// As [`Action::Set`].
        Set = "set" {
            /// Unique within the graph.
            id: String,
            /// What to replace.
            attribute: Attribute,
            /// The wire of the value.
            value: String,
            /// The wire of a condition.
            when: Option<String> = None,
            /// The editor's own data.
            editor: Option<EditorData> = None,
        },
        /// As [`Action::Add`].
        Add = "add" {
            /// Unique within the graph.
            id: String,
            /// What to add to.
            attribute: Attribute,
            /// The wire of the value.
            value: String,
            /// The wire of a condition.
            when: Option<String> = None,
            /// The editor's own data.
            editor: Option<EditorData> = None,
        },
        /// As [`Action::Kill`].
        Kill = "kill" {
            /// Unique within the graph.
            id: String,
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
        let (Self::Constant { id, .. }
        | Self::Input { id, .. }
        | Self::Property { id, .. }
        | Self::Operation { id, .. }
        | Self::Set { id, .. }
        | Self::Add { id, .. }
        | Self::Kill { id, .. }) = self;
        id
    }
}

/// Any JSON value. It survives loading and saving, and has no effect on the particles.
#[derive(Clone, Debug, PartialEq)]
pub struct EditorData(Value);

impl EditorData {
    /// From JSON text.
    pub fn from_json(text: &str) -> Result<Self> {
        Value::parse(text).map(Self)
    }

    /// As JSON text.
    pub fn to_json(&self) -> String {
        self.0.to_string()
    }
}

impl Field for EditorData {
    fn read(value: &Value, _: Place) -> Result<Self> {
        Ok(Self(value.clone()))
    }

    fn write(&self) -> Value {
        self.0.clone()
    }
}

impl Field for Graph {
    fn read(value: &Value, place: Place) -> Result<Self> {
        let object = Object::new(value, place)?;
        object.allow(&["actions", "nodes", "editor"])?;
        match (object.get("actions")?, object.get("nodes")?) {
            (Some(actions), None) => object.allow(&["actions"]).map(|()| Self::Actions(actions)),
            (None, Some(nodes)) => {
                Ok(Self::Nodes { nodes, editor: object.get("editor")?.flatten() })
            }
            _ => invalid(place, "needs either `actions` or `nodes`"),
        }
    }

    fn write(&self) -> Value {
        Value::Object(match self {
            Self::Actions(actions) => vec![("actions".into(), actions.write())],
            Self::Nodes { nodes, editor } => {
                let editor = editor.as_ref().map(|data| ("editor".into(), data.write()));
                [("nodes".into(), nodes.write())].into_iter().chain(editor).collect()
            }
        })
    }

    fn check(&self, bounds: Bounds, place: Place) -> Result<()> {
        match self {
            Self::Actions(actions) => actions.check(bounds, place.key("actions")),
            Self::Nodes { nodes, .. } => nodes.check(bounds, place.key("nodes")),
        }
    }
}
