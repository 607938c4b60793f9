//! Where a graph's parts are on the screen.

use std::collections::BTreeSet;

use eframe::egui::emath::TSTransform;
use eframe::egui::{Pos2, Response, Vec2};
use serde_json::Value;

use crate::graph::model::{Model, accepts};
use crate::graph::node_view::NodeView;

/// Points from a socket's middle within which the pointer has it.
pub(super) const REACH: f32 = 9.0;

/// One frame of the canvas.
pub(super) struct Frame<'a> {
    pub model: &'a Model,
    /// To be changed.
    pub nodes: Vec<Value>,
    pub background: Response,
    pub to_screen: TSTransform,
    pub chosen: BTreeSet<usize>,
    /// Of the chosen, while they are dragged.
    pub offset: Vec2,
}

impl Frame<'_> {
    pub(super) fn view(&self, index: usize) -> NodeView<'_> {
        let offset = if self.chosen.contains(&index) { self.offset } else { Vec2::ZERO };
        let rect = self.to_screen * self.model.nodes[index].rect().translate(offset);
        NodeView { model: self.model, index, rect, zoom: self.to_screen.scaling }
    }

    /// Each as its source, and the node and socket that it feeds.
    pub(super) fn wires(&self) -> impl Iterator<Item = (usize, usize, usize)> {
        let ends = self.model.boxes().flat_map(|(index, node)| {
            node.inputs.iter().enumerate().map(move |(nth, it)| (it.source, index, nth))
        });
        ends.filter_map(|(source, index, nth)| {
            Some((source.filter(|&it| !self.model.nodes[it].is_inline)?, index, nth))
        })
    }

    pub(super) fn node_at(&self, point: Pos2) -> Option<usize> {
        self.model
            .boxes()
            .rev()
            .map(|(index, _)| index)
            .find(|&index| self.view(index).rect.expand(REACH).contains(point))
    }

    /// Within a node, the socket nearest to `point` of those that take what `source` gives, or else of all.
    pub(super) fn socket_for(
        &self,
        index: usize,
        source: usize,
        point: Option<Pos2>,
    ) -> Option<usize> {
        let (inputs, given) = (&self.model.nodes[index].inputs, self.model.nodes[source].output);
        let cost = |&nth: &usize| {
            let distance =
                point.map_or(f32::MAX, |point| self.view(index).socket(nth).distance(point));
            let is_aimed = distance <= REACH;
            (!is_aimed, given.is_some_and(|it| !accepts(inputs[nth].port, it)), distance as u32)
        };
        (0..inputs.len()).min_by_key(cost)
    }
}
