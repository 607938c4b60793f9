//! The streamed surface. `docs/terrain-scene.md` in the repository states its invariant.
//!
//! [`selection`] decides what to draw and load, and changes nothing. [`update`] carries that out on the parts that hold
//! state: the [`tree`], what is [`resident`], the [`colliders`], the [`drawn`] set and the [`load`]er.

mod built;
mod colliders;
mod content;
mod cut;
mod drawn;
mod editing;
mod events;
mod imagery;
mod inputs;
mod load;
mod locator;
mod metrics;
mod per_node;
mod query;
mod resident;
mod selection;
mod settings;
mod stats;
mod tree;
mod update;
mod view;
mod volume;

pub use built::Built;
pub use colliders::{Proposal, ProposalId};
pub use drawn::DrawnTile;
pub use events::{SceneEvent, SurfaceTile};
pub use query::{Grid, Ground, RayHit};
pub use settings::SceneSettings;
pub use stats::SceneStats;
pub use view::{PointOfInterest, View};

use crate::edits::Edits;
use crate::jobs::Recipe;
use crate::{Error, ImagerySource, TerrainSource, TileMesh};
use colliders::Colliders;
use drawn::Drawn;
use inputs::Inputs;
use load::Loader;
use resident::Resident;
use selection::Selection;
use std::fmt;
use std::sync::Arc;
use tree::Tree;

/// One surface that covers the ground without gap or overlap, as fine as the views and the budgets allow.
///
/// Drawing, colliders and every query use the same triangles.
pub struct GeoScene {
    settings: SceneSettings,
    recipe: Arc<Recipe>,
    /// What the next update puts in the place of the recipe's.
    new_edits: Option<Edits>,
    inputs: Inputs,
    tree: Tree,
    /// The latest, with the swaps of the proposals that have been accepted since.
    selection: Selection,
    /// The one before, whose memory the next will use.
    recycled: Selection,
    resident: Resident,
    colliders: Colliders,
    drawn: Drawn,
    loader: Loader,
    /// How many updates there have been.
    frame: u64,
    /// Whether a swap was made, proposed or put off in the latest update, or accepted since.
    is_swapping: bool,
}

/// The tiles as they are now, for the parts of the scene that only read them.
#[derive(Clone, Copy)]
struct Snapshot<'a> {
    tree: &'a Tree,
    selection: &'a Selection,
    resident: &'a Resident,
}

impl GeoScene {
    /// Starts the workers. Nothing is requested before the first update.
    pub fn new(
        terrain: TerrainSource,
        imagery: Option<ImagerySource>,
        settings: SceneSettings,
    ) -> Result<Self, Error> {
        settings.validate()?;
        let recipe = Arc::new(Recipe::new(&terrain, &settings, imagery.is_some()));
        let tree = Tree::new(&recipe);
        Ok(Self {
            loader: Loader::new(&terrain, imagery, recipe.clone(), &settings)?,
            inputs: Inputs::default(),
            selection: Selection::of_roots(&tree),
            recycled: Selection::default(),
            resident: Resident::new(recipe.clone()),
            new_edits: None,
            colliders: Colliders::default(),
            drawn: Drawn::default(),
            frame: 0,
            is_swapping: false,
            tree,
            recipe,
            settings,
        })
    }

    /// Changes [`SceneSettings::triangle_budget`], as a menu of graphics settings does.
    ///
    /// The tiles are meshed again and swapped a few at a time, colliders by proposal, so the ground has no gap.
    /// Until that is done it may exceed a budget that was lowered.
    pub fn set_triangle_budget(&mut self, triangles: usize) -> Result<(), Error> {
        let settings = SceneSettings { triangle_budget: triangles, ..self.settings.clone() };
        settings.validate()?;
        self.settings = settings;
        self.is_swapping = true;
        let share = Recipe::share_of(triangles);
        if share != self.recipe.most_triangles {
            Arc::make_mut(&mut self.recipe).most_triangles = share;
            self.loader.recipe = self.recipe.clone();
            self.resident.set_share(&mut self.tree, self.recipe.clone());
        }
        Ok(())
    }

    /// Calls `hook` with each new mesh and texture, on the worker that made it and before it can appear in
    /// [`Self::tiles`] or a proposal, so that a host can upload it off the frame thread. Set it before the first update.
    ///
    /// The hook may block, which slows loading. Each `Arc` is the one that the scene keeps, and
    /// [`Self::take_events`] tells when to free the host's copy. Some of what is built is never drawn. Dropping the scene
    /// waits for the calls under way, and drops the hook. A panic in it is reported in [`Self::last_fault`].
    pub fn on_built(&mut self, hook: impl Fn(Built<'_>) + Send + Sync + 'static) {
        self.loader.hook = Some(built::Hook::new(hook));
    }

    /// Takes in finished tiles, chooses the surface and requests what it lacks. Call it once a frame; it never waits.
    ///
    /// A view that is not valid, such as that of a minimised window, is counted, and the last valid one is used.
    /// Points past the first 65,536 are ignored and counted. [`Self::input_error`] gives the cause of either.
    pub fn update(&mut self, view: &View, points: &[PointOfInterest]) {
        self.update_views(std::slice::from_ref(view), points);
    }

    /// [`Self::update`] for several views at once, such as the halves of a split screen, or a game and its minimap.
    /// Call it once a frame with all of them, in the same order each time.
    ///
    /// There is still one surface, within one set of budgets: each tile is as fine as the most demanding view asks.
    /// [`DrawnTile::is_visible_in`] tells which views show it. With no view, as on a server, only the points of interest
    /// refine the ground. Views past the first 32 are ignored and counted.
    ///
    /// ```
    /// use geo_terrain::glam::Vec3;
    /// use geo_terrain::{GeoFrame, GeoScene, View};
    ///
    /// fn stream(scene: &mut GeoScene, frame: &GeoFrame, eye: Vec3, forward: Vec3) {
    ///     let player = View::new(frame, eye, forward, Vec3::Y, 1.0, [1920, 1080]);
    ///     let above = eye + Vec3::Y * 5000.0;
    ///     let minimap = View::new(frame, above, Vec3::NEG_Y, Vec3::NEG_Z, 0.4, [256, 256]);
    ///     scene.update_views(&[player, minimap], &[]);
    ///     for tile in scene.tiles().filter(|tile| tile.is_visible_in(1)) {
    ///         // Draw it in the minimap.
    ///     }
    /// }
    /// ```
    pub fn update_views(&mut self, views: &[View], points: &[PointOfInterest]) {
        let _span = tracing::trace_span!("update").entered();
        self.inputs.read(views, points, &self.recipe);
        if self.inputs.has_begun() {
            self.advance();
        }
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
        self.drawn.tiles(self.snapshot())
    }

    /// What has changed since the last call; the first call describes all that the scene holds. Call it once a frame,
    /// after [`Self::update`] and [`Self::accept`], and apply the events in order: the tiles are then those of
    /// [`Self::tiles`]. A mesh or texture is added before a tile uses it, and removed after the last such tile has gone.
    ///
    /// What comes and goes between two calls is not reported, so a host that never calls this keeps nothing alive.
    /// There is one exception, from the first call on: all that the hook of [`Self::on_built`] was given is reported
    /// as removed when it goes, even if it was never reported as added. Dropping the scene removes everything, with no event.
    pub fn take_events(&mut self) -> Vec<SceneEvent> {
        let Self { ref tree, ref selection, ref resident, .. } = *self;
        self.loader.events.take(self.drawn.tiles(Snapshot { tree, selection, resident }))
    }

    /// The change to the ground near the points of interest that waits for the host, if any.
    pub fn proposal(&self) -> Option<&Proposal> {
        self.colliders.proposal()
    }

    /// Makes the proposal take effect, in [`Self::tiles`] and every query at once. Returns whether `id` named the open one.
    pub fn accept(&mut self, id: ProposalId) -> bool {
        let Some(swaps) = self.colliders.accept(id) else { return false };
        self.is_swapping = true;
        self.apply_near_swaps(&swaps);
        self.refresh_drawn();
        true
    }

    /// The tiles that accepted proposals have added and not removed. All of them are in [`Self::tiles`].
    pub fn colliders(&self) -> impl Iterator<Item = &Arc<TileMesh>> {
        self.colliders.tiles().iter().filter_map(|&id| self.resident.mesh(id))
    }

    /// Whether the latest update found nothing to load, swap or propose.
    ///
    /// A moving camera keeps detail a little longer than it needs it. When the view stops changing, the scene takes
    /// 30 updates before it lets that go, and is not idle meanwhile.
    pub fn is_idle(&self) -> bool {
        self.frame > 0
            && !self.inputs.is_coming_to_rest()
            && self.loader.pending() == 0
            && !self.is_swapping
            && self.proposal().is_none()
    }

    /// Why the terrain source as a whole is of no use: a rejected key, a wrong encoding, not one tile, or not one
    /// that could be meshed.
    /// A source that has given nothing but faults for its [`Retry::patience`](crate::Retry::patience) is named here until it answers.
    pub fn error(&self) -> Option<&Error> {
        let Loader { terrain, build_fault, waiting, .. } = &self.loader;
        let has_no_ground =
            self.drawn.nodes().next().is_none() && *waiting == 0 && !self.is_swapping;
        terrain.error.as_ref().or(build_fault.as_ref().filter(|_| has_no_ground))
    }

    /// The same for the imagery. The ground is then coloured from height and slope.
    pub fn imagery_error(&self) -> Option<&Error> {
        self.loader.imagery.as_ref()?.store.error.as_ref()
    }

    /// The cause of a failure that [`SceneStats::failed`] counts: the latest on a worker that meshes and textures or,
    /// if there was none, the latest of a terrain tile, or else of imagery.
    /// Failing that, why a source has not answered for its [`Retry::patience`](crate::Retry::patience).
    pub fn last_fault(&self) -> Option<&Error> {
        let imagery = self.loader.imagery.as_ref().map(|imagery| &imagery.store);
        (self.loader.build_fault.as_ref())
            .or(self.loader.terrain.last_fault.as_ref())
            .or_else(|| imagery?.last_fault.as_ref())
            .or_else(|| self.loader.terrain.stall())
            .or_else(|| imagery?.stall())
    }

    /// Why the latest update ignored a view or a point of interest, if it did.
    pub fn input_error(&self) -> Option<&Error> {
        self.inputs.error.as_ref()
    }

    fn snapshot(&self) -> Snapshot<'_> {
        Snapshot { tree: &self.tree, selection: &self.selection, resident: &self.resident }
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
