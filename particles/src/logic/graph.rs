//! The two forms in which logic is written.

use super::{Action, Node};
use crate::error::{Result, invalid};
use crate::json::{Bounds, Field, Object, Place, Value};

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
