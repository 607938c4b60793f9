//! Turns the nodes that lack content into requests and jobs, and takes in the results.

use super::content::{Content, Draped};
use super::events::{Events, Tracked};
use super::tree::{NodeId, Tree};
use crate::jobs::{MeshJob, Recipe, Runner};
use crate::lattice::{Gathered, Heights, Patch};
use crate::stream::{Lookup, Store, Work};
use crate::{Error, TileId};
use std::sync::Arc;

/// Jobs of one kind handed to the workers in one frame. The rest wait for the next.
pub(super) const MOST_JOBS: usize = 32;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Task {
    Content(TileId),
    Drape(TileId),
}

pub(super) enum Product {
    Content(Box<Content>),
    Drape(Box<Draped>),
}

/// The outcome of a job. One that failed still has a product, an empty one, so that nothing waits for it.
pub(super) struct Finished {
    pub product: Product,
    pub fault: Option<Error>,
}

/// A job with its place in the order of loading.
pub(super) type Ordered = (f32, Task, Work<Finished>);

/// Takes in content. Where it would change what is shown, it waits as the node's successor.
pub(super) fn deliver(tree: &mut Tree, id: NodeId, content: Box<Tracked<Content>>) {
    let node = &mut tree[id];
    if node.content.is_none() && node.tile.zoom > 0 {
        node.facts = content.facts;
        node.content = Some(content);
    } else if node.successor.is_none()
        && node.content.as_ref().is_none_or(|old| old.lacking != content.lacking)
    {
        node.successor = Some(content);
    }
}

/// Returns how many of the nodes still wait for content.
pub(super) fn request(
    tree: &mut Tree,
    nodes: &mut [NodeId],
    store: &mut Store<Heights>,
    recipe: &Arc<Recipe>,
    runner: &Runner,
    events: &mut Events,
    jobs: &mut Vec<Ordered>,
) -> usize {
    nodes.sort_unstable_by(|&a, &b| tree.loading_order(a, b));
    let mut waiting = 0;
    for &id in nodes.iter() {
        let (tile, mut lacking) = (tree[id].tile, Vec::new());
        if tree[id].content.as_ref().is_some_and(|content| !store.has_recovered(&content.lacking)) {
            continue;
        }
        waiting += 1;
        if store.is_saturated() || jobs.len() >= MOST_JOBS {
            continue;
        }
        match gather(tile, store, recipe, &mut lacking) {
            None => {}
            Some(None) => {
                deliver(tree, id, events.track(Content::void(recipe, tile, lacking), false))
            }
            Some(Some((size, tiles))) => {
                let (recipe, runner) = (recipe.clone(), runner.clone());
                let work = async move {
                    let job = MeshJob { recipe: recipe.clone(), tile, source_size: size, tiles };
                    let (content, fault) = match runner.mesh(job).await {
                        Ok(Some(surface)) => (Content::of(surface, lacking), None),
                        Ok(None) => (Content::void(&recipe, tile, lacking), None),
                        Err(fault) => (Content::void(&recipe, tile, Vec::new()), Some(fault)),
                    };
                    Finished { product: Product::Content(Box::new(content)), fault }
                };
                jobs.push((tree[id].verdict.order, Task::Content(tile), Box::pin(work)));
            }
        }
    }
    waiting
}

/// The source's tile size and the tiles for a node: `None` while any is pending, `Some(None)` if it has no ground.
fn gather(
    tile: TileId,
    store: &mut Store<Heights>,
    recipe: &Recipe,
    lacking: &mut Vec<TileId>,
) -> Option<Option<(usize, Gathered)>> {
    let info = &recipe.info;
    let Some(size) = store.size else {
        // No tile has arrived yet to tell the size, so this node's own ancestors are all there is to ask for.
        let mut ancestors =
            (info.min_zoom..=tile.zoom.min(info.max_zoom)).rev().map(|zoom| tile.ancestor(zoom));
        return ancestors
            .all(|ancestor| matches!(store.lookup(ancestor, lacking), Lookup::Absent))
            .then_some(None);
    };
    let cells = recipe.cells(tile, size);
    let bits = tile.zoom + cells.ilog2() as u8;
    let zoom = if info.meshes { tile.zoom.min(info.max_zoom) } else { bits - size.ilog2() as u8 };
    let tiles = Gathered::new(info, Patch::rect(tile, cells), bits, zoom, &mut |tile| {
        store.lookup(tile, lacking)
    })?;
    Some(tiles.zoom_under(tile).map(|_| (size, tiles)))
}
