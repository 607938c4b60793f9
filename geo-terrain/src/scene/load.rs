//! Turns the load list into requests and jobs, and makes the results resident.

use super::built::{self, Hook};
use super::content::{Content, Draped};
use super::events::Events;
use super::imagery::Imagery;
use super::resident::Resident;
use super::selection::Selection;
use super::settings::Share;
use super::tree::{NodeId, Tree};
use super::{SceneSettings, Snapshot};
use crate::jobs::{MeshJob, Recipe, Runner, Surface};
use crate::lattice::{Gathered, Heights, Patch, Rect, Samples, Surroundings};
use crate::relief;
use crate::scatter::Plot;
use crate::stream::{Lookup, Pool, Store, Work, catch_panic};
use crate::water::{Lake, Waters};
use crate::{Cover, Error, ImagerySource, ScatterRule, TerrainSource, TileId};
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

/// A job with its priority. Lower runs sooner.
pub(super) type Ordered = (f32, Task, Work<Finished>);

/// What may still change the tiles that are wanted.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Activity {
    /// Swaps are due.
    Swapping,
    /// None is, but a view has changed lately.
    Moving,
    Resting,
}

pub(super) struct Loader {
    pub terrain: Store<Heights>,
    pub imagery: Option<Imagery>,
    pub recipe: Arc<Recipe>,
    runner: Runner,
    workers: Pool<Task, Finished>,
    pub hook: Option<Hook>,
    pub events: Events,
    /// How many tiles wait for their ground.
    pub waiting: usize,
    /// Why the latest job of the workers that failed did so, and how many have.
    pub build_fault: Option<Error>,
    pub failed_builds: u64,
}

impl Loader {
    pub fn new(
        terrain: &TerrainSource,
        imagery: Option<ImagerySource>,
        recipe: Arc<Recipe>,
        settings: &SceneSettings,
    ) -> Result<Self, Error> {
        let runner = terrain.feed.runner.clone();
        let imagery = imagery
            .map(|source| Store::new(source.feed.clone(), settings.workers, settings.connections))
            .transpose()?;
        Ok(Self {
            terrain: Store::new(terrain.feed.clone(), settings.workers, settings.connections)?,
            imagery: imagery.map(|store| Imagery::new(store, recipe.info.tiling, runner.clone())),
            workers: Pool::new("terrain-build", &runner, settings.workers)?,
            recipe,
            runner,
            hook: None,
            events: Events::default(),
            waiting: 0,
            build_fault: None,
            failed_builds: 0,
        })
    }

    /// Meshes and textures that are wanted and not yet made.
    pub fn pending(&self) -> usize {
        self.waiting + self.imagery.as_ref().map_or(0, |imagery| imagery.waiting)
    }

    /// Takes in what the workers have finished. Returns whether there was a mesh or a texture.
    pub fn receive(&mut self, tree: &mut Tree, resident: &mut Resident) -> bool {
        self.terrain.receive();
        self.imagery.iter_mut().for_each(|imagery| imagery.store.receive());
        let mut received = false;
        while let Some((Task::Content(tile) | Task::Drape(tile), finished)) =
            self.workers.finished()
        {
            received = true;
            let Finished { product, fault } = finished;
            if let Some(fault) = fault {
                tracing::warn!(%tile, %fault, "a mesh or texture failed");
                (self.build_fault, self.failed_builds) = (Some(fault), self.failed_builds + 1);
            }
            let (node, seen_by_hook) = (tree.find(tile), self.hook.is_some());
            match product {
                Product::Content(content) => {
                    let content = self.events.track(*content, seen_by_hook);
                    if let Some(id) = node {
                        resident.insert(tree, id, content);
                    }
                }
                Product::Drape(drape) => {
                    let drape = self.events.track(*drape, seen_by_hook);
                    if let (Some(_), Some(imagery)) = (node, &mut self.imagery) {
                        imagery.arrived.push_back((tile, drape));
                    }
                }
            }
        }
        received
    }

    /// Replaces the workers' queues with what the selection and its imagery lack.
    pub fn request(
        &mut self,
        tree: &mut Tree,
        selection: &Selection,
        resident: &mut Resident,
        settings: &SceneSettings,
        activity: Activity,
    ) {
        let source_bytes = settings.bytes_for(Share::Source);
        let mut jobs = self.request_ground(tree, selection, resident);
        self.terrain.dispatch(if self.imagery.is_some() { source_bytes } else { 2 * source_bytes });
        let settled = self.waiting == 0 && activity != Activity::Swapping;
        self.terrain.judge(settled);
        if let Some(imagery) = &mut self.imagery {
            let at_rest = settled && activity == Activity::Resting;
            imagery.request(Snapshot { tree, selection, resident }, settings, at_rest, &mut jobs);
            imagery.store.dispatch(source_bytes);
            imagery.store.judge(settled && imagery.waiting == 0);
        }
        jobs.sort_by(|a, b| a.0.total_cmp(&b.0));
        let announcing = |(_, task, job)| (task, built::announcing(job, self.hook.as_ref()));
        self.workers.assign(jobs.into_iter().map(announcing).collect());
    }

    /// The jobs for those of the load list whose source tiles have come. A tile without ground needs no job.
    fn request_ground(
        &mut self,
        tree: &mut Tree,
        selection: &Selection,
        resident: &mut Resident,
    ) -> Vec<Ordered> {
        let mut jobs = Vec::new();
        self.waiting = 0;
        for &id in &selection.needs.load {
            // A fallback is made again only when something that it lacked has come.
            let is_as_good = |old: &Content| {
                old.share == self.recipe.most_triangles
                    && !resident.states()[id].lacks_edits
                    && !self.terrain.has_recovered(&old.lacking)
            };
            if resident.content(id).is_some_and(is_as_good) {
                continue;
            }
            self.waiting += 1;
            if self.terrain.is_saturated() || jobs.len() >= MOST_JOBS {
                continue;
            }
            let (tile, mut lacking) = (tree[id].tile, Vec::new());
            let lakes = inherited_lakes(tree, id, resident, &self.recipe);
            match gather(tile, &mut self.terrain, &self.recipe, &mut lacking) {
                None => {}
                Some(None) => {
                    let content = Content::empty(&self.recipe, tile, lacking);
                    resident.insert(tree, id, self.events.track(content, false));
                }
                Some(Some(mut job)) => {
                    let Some(lakes) = lakes else { continue };
                    job.waters.iter_mut().for_each(|waters| waters.lakes.clone_from(&lakes));
                    let work = Box::pin(mesh(self.runner.clone(), job, lacking));
                    jobs.push((
                        selection.ratings[id].priority,
                        Task::Content(tile),
                        work as Work<_>,
                    ));
                }
            }
        }
        jobs
    }
}

async fn mesh(runner: Runner, job: MeshJob, lacking: Vec<TileId>) -> Finished {
    let (recipe, tile) = (job.recipe.clone(), job.tile);
    let (content, fault) = match runner.mesh(job).await {
        Ok(Some(mut surface)) => {
            let fault =
                catch_panic("a scatter rule's cover", || thin_by_cover(&mut surface, &recipe))
                    .err();
            (Content::of(&recipe, surface, lacking), fault)
        }
        Ok(None) => (Content::empty(&recipe, tile, lacking), None),
        Err(fault) => (Content::empty(&recipe, tile, Vec::new()), Some(fault)),
    };
    Finished { product: Product::Content(Box::new(content)), fault }
}

/// A host's function cannot cross to where a job runs, so it comes after.
fn thin_by_cover(surface: &mut Surface, recipe: &Recipe) {
    let places = std::mem::take(&mut surface.scattered_at);
    let mesh = Arc::get_mut(&mut surface.mesh).expect("nothing else has seen the mesh");
    for ((points, places), rule) in mesh.scatter.iter_mut().zip(places).zip(&recipe.scatter) {
        if let Some(Cover(share)) = &rule.cover {
            let mut shares = places.iter().map(|place| share(place.x, place.y));
            points
                .0
                .retain(|point| shares.next().is_some_and(|share| point.random(u32::MAX) < share));
        }
        points.0.shrink_to_fit();
    }
}

/// The lakes that a node's ancestors found near it. `None` until all that look for any have loaded.
fn inherited_lakes(
    tree: &Tree,
    id: NodeId,
    resident: &Resident,
    recipe: &Recipe,
) -> Option<Vec<Lake>> {
    let mut lakes = Vec::new();
    for ancestor in std::iter::successors(tree[id].parent, |&id| tree[id].parent) {
        if recipe.has_water && Waters::are_sought_in(tree[ancestor].tile, &recipe.info) {
            let found =
                resident.content(ancestor)?.surface.iter().flat_map(|surface| &surface.lakes);
            lakes.extend(found.filter(|lake| lake.is_near(tree[id].tile)));
        }
    }
    Some(lakes)
}

/// The job for a node: `None` while any of its source tiles is pending, `Some(None)` if it has no ground.
fn gather(
    tile: TileId,
    store: &mut Store<Heights>,
    recipe: &Arc<Recipe>,
    lacking: &mut Vec<TileId>,
) -> Option<Option<MeshJob>> {
    let info = &recipe.info;
    let Some(size) = store.size else {
        // No tile has arrived yet to tell the size, so this node's own ancestors are all there is to ask for.
        let mut ancestors =
            (info.min_zoom..=tile.zoom.min(info.max_zoom)).rev().map(|zoom| tile.ancestor(zoom));
        return ancestors
            .all(|ancestor| matches!(store.lookup(ancestor, lacking), Lookup::Absent))
            .then_some(None);
    };
    let own_bits = |level: TileId| level.zoom + recipe.cells(level, size).ilog2() as u8;
    // The pixels of a rectangle on a lattice, for the tile `level`.
    let mut heights = |level: TileId, bits: u8, rect| {
        let zoom =
            if info.meshes { level.zoom.min(info.max_zoom) } else { bits - size.ilog2() as u8 };
        Gathered::new(info, rect, bits, zoom, &mut |tile| store.lookup(tile, lacking))
    };
    let tiles = heights(tile, own_bits(tile), Patch::rect(tile, recipe.cells(tile, size)))?;
    if tiles.zoom_under(tile).is_none() {
        return Some(None);
    }
    let plot = |(index, rule): (usize, &ScatterRule)| {
        let Some(home) = rule.home(tile, info.tiling, recipe.finest) else { return Some(None) };
        let pixels = recipe.cells(home, size);
        let rect = Plot::rect(tile, home, pixels);
        Some(Some(Plot::new(
            (index, rule),
            (home, pixels),
            rect,
            Samples::Tiles(heights(home, own_bits(home), rect)?),
        )))
    };
    let plots = recipe.scatter.iter().enumerate().map(plot).collect::<Option<_>>()?;
    let waters = recipe.has_water.then(|| Waters::new(tile, info));
    let guide = recipe.guide_bits(tile, size);
    let surroundings = match waters
        .as_ref()
        .and_then(Waters::margin)
        .max(guide.map(|_| relief::MARGIN))
    {
        Some(margin) => {
            let bits = guide.unwrap_or(
                own_bits(tile).min(Surroundings::finest_bits(info.tiling).max(tile.zoom)),
            );
            let rect = Rect::of_tile(tile, 1 << (bits - tile.zoom)).grown(margin);
            Some(Surroundings { rect, bits, samples: Samples::Tiles(heights(tile, bits, rect)?) })
        }
        None => None,
    };
    Some(Some(MeshJob {
        recipe: recipe.clone(),
        tile,
        source_size: size,
        tiles,
        plots,
        surroundings,
        waters,
    }))
}
