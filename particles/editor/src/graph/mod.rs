//! Logic as nodes on a canvas.

mod canvas;
mod edits;
mod from_actions;
mod layout;
mod model;
mod node_view;
mod palette;
mod viewpoint;

use serde_json::Value;

pub use self::canvas::Canvas;
use self::model::Model;
use crate::document::{Path, Problem};

/// Those of the graph of nodes at `path`.
pub fn problems(effect: &Value, path: &Path) -> Vec<Problem> {
    let nodes = path.key("nodes");
    let model = Model::new(effect, nodes.get(effect).unwrap_or(&Value::Null));
    let faults =
        model.nodes.into_iter().enumerate().filter_map(|(index, node)| Some((index, node.fault?)));
    faults.map(|(index, message)| Problem { path: nodes.index(index), message }).collect()
}
