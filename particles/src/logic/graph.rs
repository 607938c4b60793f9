//! The two forms in which logic is written.

use std::sync::LazyLock;

use super::lowering::MAX_VALUES;
use super::{Action, EditorData, Expr, Node};
use crate::check::Place;
use crate::description::{Described, Key, Kind, Record, Scope};
use crate::error::Result;

/// The logic of an `expression` modifier, of `on_spawn` or of `before_death`. Equal logic in either form gives the same shader.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Graph {
    /// Trees, for writing by hand. They run in order, each seeing what the earlier ones wrote.
    Actions(Vec<Action>),
    /// A flat list with ids and wires, as a visual editor saves it.
    Nodes {
        /// The actions among them run in list order. The order of the others is free.
        nodes: Vec<Node>,
        /// Whatever the editor keeps about the whole graph.
        editor: Option<EditorData>,
    },
}

impl Graph {
    /// The names of the textures that it samples.
    pub(crate) fn textures(&self) -> Vec<&str> {
        match self {
            Self::Actions(actions) => (actions.iter().map(Action::expressions))
                .flat_map(|(value, when)| value.into_iter().chain(when))
                .flat_map(Expr::textures)
                .collect(),
            Self::Nodes { nodes, .. } => (nodes.iter())
                .filter_map(|node| match node {
                    Node::Texture(texture) => Some(&*texture.name),
                    _ => None,
                })
                .collect(),
        }
    }
}

/// The keys of [`Graph::Actions`].
pub(super) static ACTION_KEYS: LazyLock<[Key; 1]> = LazyLock::new(|| {
    let help = "They run in order, each seeing what the earlier ones wrote.";
    [Key::new("actions", Vec::<Action>::kind(), help)]
});

/// The keys of [`Graph::Nodes`].
pub(super) static NODE_KEYS: LazyLock<[Key; 2]> = LazyLock::new(|| {
    let nodes = "The actions among them run in list order. The order of the others is free.";
    let editor = "An editor's own data about the whole graph. It survives loading and saving.";
    [
        Key::new("nodes", Vec::<Node>::kind(), nodes).at_most(MAX_VALUES),
        Key::new("editor", Option::<EditorData>::kind(), editor).default(None::<EditorData>),
    ]
});

impl Described for Graph {
    fn kind() -> Kind {
        Kind::OneOf(vec![
            Record::new("ActionGraph", "Logic as trees, for writing by hand.", || &*ACTION_KEYS),
            Record::new("NodeGraph", "Logic as a flat list with ids and wires.", || &*NODE_KEYS),
        ])
    }

    fn validate(&self, _: &Key, scope: &Scope, place: Place) -> Result<()> {
        let ([actions_key], [nodes_key, _]) = (&*ACTION_KEYS, &*NODE_KEYS);
        match self {
            Self::Actions(actions) => {
                actions.validate(actions_key, scope, place.key(actions_key.name))
            }
            Self::Nodes { nodes, .. } => {
                nodes.validate(nodes_key, scope, place.key(nodes_key.name))
            }
        }
    }
}

impl Described for EditorData {
    fn kind() -> Kind {
        Kind::Any
    }
}
