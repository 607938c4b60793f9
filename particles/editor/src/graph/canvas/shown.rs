//! A graph in the form that the canvas shows.

use eframe::egui::vec2;
use serde_json::Value;

use crate::document::Path;
use crate::document::format::entries;
use crate::graph::model::Model;
use crate::graph::{edits, from_actions, layout};

/// A graph as nodes with positions. The effect gets it in this form only with the first edit.
pub(super) struct Shown {
    pub path: Path,
    /// The graph in the effect, and the lists that its types depend on.
    pub source: [Value; 3],
    pub nodes: Vec<Value>,
    pub model: Model,
}

impl Shown {
    pub(super) fn new(effect: &Value, path: Path, source: [Value; 3]) -> Self {
        let graph = &source[0];
        let mut nodes = graph
            .get("nodes")
            .map_or_else(|| from_actions::nodes_of(&graph["actions"]), |it| entries(it).to_vec());
        let model = Model::new(effect, &nodes.clone().into());
        if model.boxes().all(|(_, node)| node.position.is_some()) {
            return Self { path, source, nodes, model };
        }
        let placed = model.boxes().filter(|(_, node)| node.position.is_some());
        let floor = placed.map(|(_, node)| node.rect().bottom() + 40.0).fold(0.0, f32::max);
        let places = layout::arrange(&model);
        for (index, _) in model.boxes().filter(|(_, node)| node.position.is_none()) {
            edits::place(&mut nodes[index], places[index] + vec2(0.0, floor));
        }
        Self { model: Model::new(effect, &nodes.clone().into()), path, source, nodes }
    }
}
