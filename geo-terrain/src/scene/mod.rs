//! The streamed surface: selection, loading, swapping and queries.

mod budget;
mod built;
mod content;
mod drawn;
mod events;
mod forget;
mod imagery;
mod load;
mod locator;
mod query;
mod select;
mod settings;
mod stats;
mod swap;
mod tree;
mod view;
mod volume;

pub use built::Built;
pub use drawn::DrawnTile;
pub use events::{SceneEvent, SurfaceTile};
pub use query::{Grid, Ground, RayHit};
pub use settings::SceneSettings;
pub use stats::SceneStats;
pub use swap::{Proposal, ProposalId};
pub use view::{PointOfInterest, View};

use crate::jobs::{Recipe, Runner};
use crate::lattice::Heights;
use crate::stream::{Pool, Store};
use crate::{Error, ImagerySource, TerrainSource, TileMesh};
use budget::Grant;
use drawn::Drawn;
use events::Events;
use imagery::Imagery;
use load::{Finished, Product, Task};
use locator::Locator;
use select::{REST, Selection};
use settings::Share;
use std::fmt;
use std::sync::Arc;
use swap::{Allowance, Swapper};
use tree::Tree;
use volume::Disc;

/// No budget binds a point of interest, and tiles get narrow towards the poles: 131,072 of them meet at one.
const MOST_TILES_A_POINT: f64 = 4096.0;
/// Points of interest in one update.
const MOST_POINTS: usize = 65_536;

/// One surface that covers the ground without gap or overlap, as fine as the view and the budgets allow.
///
/// Drawing, colliders and every query use the same triangles.
pub struct GeoScene {
    settings: SceneSettings,
    recipe: Arc<Recipe>,
    runner: Runner,
    tree: Tree,
    grant: Grant,
    swapper: Swapper,
    terrain: Store<Heights>,
    imagery: Option<Imagery>,
    workers: Pool<Task, Finished>,
    /// Why the latest job of those workers that failed did so, and how many have.
    build_fault: Option<Error>,
    failed_builds: u64,
    hook: Option<built::Hook>,
    events: Events,
    drawn: Vec<Drawn>,
    locator: Locator,
    /// The latest valid one.
    view: Option<View>,
    /// Updates since it changed, up to [`REST`].
    still_for: u32,
    frame: u64,
    /// Nodes that wait for content.
    waiting: usize,
    node_bytes: usize,
    invalid_inputs: u64,
    input_error: Option<Error>,
}

impl GeoScene {
    /// Starts the workers. Nothing is requested before the first update.
    pub fn new(
        terrain: TerrainSource,
        imagery: Option<ImagerySource>,
        settings: SceneSettings,
    ) -> Result<Self, Error> {
        settings.validate()?;
        let recipe = Arc::new(Recipe::new(
            &terrain,
            settings.palette.as_ref(),
            settings.triangle_budget,
            imagery.is_some(),
        ));
        let runner = terrain.feed.runner.clone();
        let imagery = imagery
            .map(|source| Store::new(source.feed.clone(), settings.workers, settings.connections))
            .transpose()?;
        Ok(Self {
            tree: Tree::new(&recipe.info),
            grant: Grant::ALL,
            swapper: Swapper::default(),
            terrain: Store::new(terrain.feed.clone(), settings.workers, settings.connections)?,
            imagery: imagery.map(|store| Imagery::new(store, recipe.info.tiling, runner.clone())),
            workers: Pool::new("terrain-build", &runner, settings.workers)?,
            runner,
            build_fault: None,
            failed_builds: 0,
            hook: None,
            events: Events::default(),
            drawn: Vec::new(),
            locator: Locator::default(),
            view: None,
            still_for: REST,
            frame: 0,
            waiting: 0,
            node_bytes: 0,
            invalid_inputs: 0,
            input_error: None,
            recipe,
            settings,
        })
    }

    /// Calls `hook` with each new mesh and texture, on the worker that made it and before it can appear in
    /// [`Self::tiles`] or a proposal, so that a host can upload it off the frame thread. Set it before the first update.
    ///
    /// The hook may block, which slows loading. Each `Arc` is the one that the scene keeps, and
    /// [`Self::take_events`] tells when to free the host's copy. Some of what is built is never drawn. Dropping the scene
    /// waits for the calls under way, and drops the hook. A panic in it is reported in [`Self::last_fault`].
    pub fn on_built(&mut self, hook: impl Fn(Built<'_>) + Send + Sync + 'static) {
        self.hook = Some(built::Hook::new(hook));
    }

    /// Takes in finished tiles, chooses the surface and requests what it lacks. Call it once a frame; it never waits.
    ///
    /// A view that is not valid, such as that of a minimised window, is counted, and the last valid one is used.
    /// Points past the first 65,536 are ignored and counted. [`Self::input_error`] gives the cause of either.
    pub fn update(&mut self, view: &View, points: &[PointOfInterest]) {
        let _span = tracing::trace_span!("update").entered();
        self.input_error = None;
        let (points, excess) = points.split_at(points.len().min(MOST_POINTS));
        if !excess.is_empty() {
            self.refuse(excess.len(), "points", format_args!("there are over {MOST_POINTS}"));
        }
        let discs: Vec<_> = points.iter().filter_map(|point| self.admit(point)).collect();
        if !view.is_valid() {
            self.refuse(1, "view", format_args!("a value is not finite, or it has no extent"));
        }
        let Some(view) = Some(*view).filter(View::is_valid).or(self.view) else { return };
        let moved = self.view.replace(view).is_some_and(|before| before != view);
        self.still_for = if moved { 0 } else { REST.min(self.still_for + 1) };
        self.frame += 1;
        // What the previous update merged away becomes spare only in this one.
        let stirred = !self.is_idle() | self.receive();

        let (settings, info, frame) = (&self.settings, &self.recipe.info, self.frame);
        let resting = self.still_for == REST;
        Selection {
            info,
            settings,
            view: &view,
            discs: &discs,
            finest: self.recipe.finest,
            frame,
            resting,
        }
        .run(&mut self.tree);
        self.grant = self.grant.revised(&self.tree, settings, resting);
        let triangles = i64::try_from(settings.triangle_budget).unwrap_or(i64::MAX);
        let new_tiles = self.swapper.run(
            &mut self.tree,
            Allowance { frame, grant: self.grant, new_tiles: settings.max_new_tiles, triangles },
        );
        if let Some(imagery) = &mut self.imagery {
            imagery.dress(&mut self.tree, settings.max_new_tiles.saturating_sub(new_tiles).max(1));
        }
        self.request(&view);
        if stirred || !self.is_idle() {
            self.evict();
        }
        self.prune();
        self.collect_drawn();
    }

    /// The width in metres of the finest tiles at a place, if the tiling reaches it. A point of interest costs memory
    /// for each that it touches: they shrink with a finer source, and towards the poles. For an oblong tile, this is
    /// the side of a square of its area.
    pub fn finest_tile_width(&self, lon: f64, lat: f64) -> Option<f64> {
        let size = self.recipe.info.tiling.size(self.recipe.finest.at(lon, lat)?);
        Some(size.element_product().sqrt())
    }

    /// The tiles of the surface, visible or not.
    pub fn tiles(&self) -> impl Iterator<Item = DrawnTile<'_>> {
        self.drawn.iter().filter_map(|drawn| drawn.describe(&self.tree))
    }

    /// What has changed since the last call; the first call describes all that the scene holds. Call it once a frame,
    /// after [`Self::update`] and [`Self::accept`], and apply the events in order: the tiles are then those of
    /// [`Self::tiles`]. A mesh or texture is added before a tile uses it, and removed after the last such tile has gone.
    ///
    /// What comes and goes between two calls is not reported, so a host that never calls this keeps nothing alive.
    /// There is one exception, from the first call on: all that the hook of [`Self::on_built`] was given is reported
    /// as removed when it goes, even if it was never reported as added. Dropping the scene removes everything, with no event.
    pub fn take_events(&mut self) -> Vec<SceneEvent> {
        self.events.take(self.drawn.iter().filter_map(|drawn| drawn.describe(&self.tree)))
    }

    /// The change to the ground near the points of interest that waits for the host, if any.
    pub fn proposal(&self) -> Option<&Proposal> {
        self.swapper.proposal()
    }

    /// Makes the proposal take effect, in [`Self::tiles`] and every query at once. Returns whether `id` named the open one.
    pub fn accept(&mut self, id: ProposalId) -> bool {
        let accepted = self.swapper.accept(&mut self.tree, id);
        self.collect_drawn();
        accepted
    }

    /// The tiles that accepted proposals have added and not removed. All of them are in [`Self::tiles`].
    pub fn colliders(&self) -> impl Iterator<Item = &Arc<TileMesh>> {
        self.swapper.solid.iter().filter_map(|&id| self.tree[id].mesh())
    }

    /// Whether the latest update found nothing to load, swap or propose.
    ///
    /// A moving camera keeps detail a little longer than it needs it. When the view stops changing, the scene takes
    /// 30 updates before it lets that go, and is not idle meanwhile.
    pub fn is_idle(&self) -> bool {
        self.frame > 0
            && !(1..REST).contains(&self.still_for)
            && self.pending() == 0
            && !self.swapper.busy
            && self.proposal().is_none()
    }

    /// Why the terrain source as a whole is of no use: a rejected key, a wrong encoding, not one tile, or not one
    /// that could be meshed.
    /// A source that has given nothing but faults for its [`Retry::patience`](crate::Retry::patience) is named here until it answers.
    pub fn error(&self) -> Option<&Error> {
        let has_no_ground = self.drawn.is_empty() && self.waiting == 0 && !self.swapper.busy;
        self.terrain.error.as_ref().or(self.build_fault.as_ref().filter(|_| has_no_ground))
    }

    /// The same for the imagery. The ground is then coloured from height and slope.
    pub fn imagery_error(&self) -> Option<&Error> {
        self.imagery.as_ref()?.store.error.as_ref()
    }

    /// The cause of a failure that [`SceneStats::failed`] counts: the latest on a worker that meshes and textures or,
    /// if there was none, the latest of a terrain tile, or else of imagery.
    /// Failing that, why a source has not answered for its [`Retry::patience`](crate::Retry::patience).
    pub fn last_fault(&self) -> Option<&Error> {
        let imagery = self.imagery.as_ref().map(|imagery| &imagery.store);
        (self.build_fault.as_ref())
            .or(self.terrain.last_fault.as_ref())
            .or_else(|| imagery?.last_fault.as_ref())
            .or_else(|| self.terrain.stall())
            .or_else(|| imagery?.stall())
    }

    /// Why the latest update ignored its view or a point of interest, if it did.
    pub fn input_error(&self) -> Option<&Error> {
        self.input_error.as_ref()
    }

    fn refuse(&mut self, count: usize, field: &str, cause: fmt::Arguments<'_>) {
        self.invalid_inputs += count as u64;
        self.input_error.get_or_insert_with(|| Error::invalid(field, cause));
    }

    /// The ground that a point forces, if the tiling reaches it. One that is out of range is refused.
    fn admit(&mut self, point: &PointOfInterest) -> Option<Disc> {
        const FIELD: &str = "point of interest";
        let PointOfInterest { place, radius } = *point;
        let circle = format_args!("{radius} m around {}, {}", place.lon, place.lat);
        if !point.is_valid() {
            let cause = format_args!("{circle} is not a radius of up to 5000 m around a place");
            self.refuse(1, FIELD, cause);
            return None;
        }
        let disc = Disc::new(self.recipe.info.tiling, place.lon, place.lat, radius)?;
        if disc.tiles(self.recipe.finest.at(place.lon, place.lat)?.zoom) > MOST_TILES_A_POINT {
            self.refuse(1, FIELD, format_args!("{circle} takes over {MOST_TILES_A_POINT} tiles"));
            return None;
        }
        Some(disc)
    }

    fn pending(&self) -> usize {
        self.waiting + self.imagery.as_ref().map_or(0, |imagery| imagery.waiting)
    }

    /// Returns whether a worker had finished anything.
    fn receive(&mut self) -> bool {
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
            let (node, seen_by_hook) = (self.tree.find(tile), self.hook.is_some());
            match product {
                Product::Content(content) => {
                    let content = self.events.track(*content, seen_by_hook);
                    if let Some(id) = node {
                        load::deliver(&mut self.tree, id, content);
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

    fn request(&mut self, view: &View) {
        let (mut jobs, source_bytes) = (Vec::new(), self.settings.bytes_for(Share::Source));
        self.waiting = load::request(
            &mut self.tree,
            &mut self.swapper.unfinished,
            &mut self.terrain,
            &self.recipe,
            &self.runner,
            &mut self.events,
            &mut jobs,
        );
        self.terrain.dispatch(if self.imagery.is_some() { source_bytes } else { 2 * source_bytes });
        let settled = self.waiting == 0 && !self.swapper.busy;
        self.terrain.judge(settled);
        if let Some(imagery) = &mut self.imagery {
            let at_rest = settled && self.still_for == REST;
            imagery.request(&self.tree, view, &self.settings, at_rest, &mut jobs);
            imagery.store.dispatch(source_bytes);
            imagery.store.judge(settled && imagery.waiting == 0);
        }
        jobs.sort_by(|a, b| a.0.total_cmp(&b.0));
        let announcing = |(_, task, job)| (task, built::announcing(job, self.hook.as_ref()));
        self.workers.assign(jobs.into_iter().map(announcing).collect());
    }

    fn collect_drawn(&mut self) {
        self.locator.refresh(&self.tree, self.swapper.revision);
        self.drawn.clear();
        self.tree.roots().for_each(|root| drawn::collect(&self.tree, root, None, &mut self.drawn));
    }
}

impl fmt::Debug for GeoScene {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("GeoScene")
            .field("terrain", &self.recipe.info.name)
            .field("stats", &self.stats())
            .finish_non_exhaustive()
    }
}
