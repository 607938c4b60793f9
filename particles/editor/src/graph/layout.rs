//! Tidy places for nodes: actions in a column on the right, in their order, and each one's sources to its left.

use eframe::egui::{Pos2, Vec2, pos2, vec2};

use super::model::Model;

const GAP: Vec2 = vec2(40.0, 14.0);
/// As deep as the library allows, and more.
const MAX_COLUMNS: usize = 128;

/// A position for each node.
pub fn arrange(model: &Model) -> Vec<Pos2> {
    let nodes = &model.nodes;
    let sources = |index: usize| {
        nodes[index].inputs.iter().filter_map(|it| it.source).filter(|&it| !nodes[it].is_inline)
    };
    // Each node lies left of all that read it.
    let mut columns = vec![0; nodes.len()];
    for _ in 0..MAX_COLUMNS {
        let before = columns.clone();
        for reader in (0..nodes.len()).rev() {
            sources(reader).for_each(|source| {
                columns[source] = columns[source].max(columns[reader] + 1).min(MAX_COLUMNS)
            });
        }
        if columns == before {
            break;
        }
    }
    let mut widths = [0.0f32; MAX_COLUMNS + 1];
    model.boxes().for_each(|(index, node)| {
        widths[columns[index]] = widths[columns[index]].max(node.size().x + GAP.x)
    });

    let (mut places, mut floors) = (vec![None; nodes.len()], [0.0f32; MAX_COLUMNS + 1]);
    let mut roots: Vec<_> = model.boxes().map(|(index, _)| index).collect();
    roots.sort_by_key(|&index| (nodes[index].order.is_none(), columns[index]));
    for root in roots {
        let mut waiting = vec![(root, floors.iter().copied().fold(0.0, f32::max))];
        while let Some((index, top)) = waiting.pop() {
            if places[index].is_none() {
                let (column, size) = (columns[index], nodes[index].size());
                let top = top.max(floors[column]);
                places[index] = Some(pos2(-widths[..column].iter().sum::<f32>() - size.x, top));
                floors[column] = top + size.y + GAP.y;
                waiting.extend(sources(index).rev().map(|source| (source, top)));
            }
        }
    }
    places.into_iter().map(Option::unwrap_or_default).collect()
}
