//! Step 1: how each tile looks from the views, and whether it is near a point of interest.
//!
//! No budget has a say here, so a tighter one selects a part of what a looser one does.

use super::{Input, Selection};
use crate::TileId;
use crate::scene::View;
use crate::scene::metrics::{Cost, Metrics};
use crate::scene::per_node::PerNode;
use crate::scene::tree::{Node, NodeId, siblings};
use crate::scene::volume::Disc;
use std::cmp::Ordering;
use std::ops::{Index, Range};

/// The weight of an error that is out of view. Such tiles keep some detail, for shadows and for a turn of the head.
const OUT_OF_VIEW_WEIGHT: f32 = 0.3;
/// While a view moves, a refined tile stays so until its error is this much smaller, so that a sway swaps nothing.
const HYSTERESIS: f32 = 1.2;
/// For the same reason it counts as in view until it is this many radians outside.
const VIEW_MARGIN: f32 = 0.15;
/// A tile stays near a point until it is this many radii, and then metres, away. A body on the line would
/// otherwise swap it every frame.
const NEAR_RADII: f64 = 1.2;
const NEAR_METRES: f64 = 5.0;
/// The ellipsoid's greatest radius of curvature, which gives the furthest horizon.
const EARTH_RADIUS: f32 = 6.4e6;
/// Ground between the eye and a tile may lie this far below both, and below sea level.
const HORIZON_MARGIN: f32 = 500.0;
/// With that margin, no horizon is nearer than this many metres.
const NEAREST_HORIZON: f32 = 150_000.0;
/// A tile out of view loads as late as one in view that is this many times further away.
const OUT_OF_VIEW_DELAY: f32 = 16.0;
/// The priority of a root that is near a point. Adding any zoom leaves it negative, and so ahead of every distance.
const NEAR_PRIORITY: f32 = -100.0;

/// One bit for each view.
pub(in crate::scene) type ViewMask = u32;

/// A tile's error on the screen over the error that is allowed, in 16 steps for each doubling.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::scene) struct ScreenError(pub u8);

impl ScreenError {
    /// Within the allowed error: the tile is never refined.
    pub const ACCEPTABLE: Self = Self(0);
    /// The least for which a tile is refined, if the budgets allow.
    pub const LEAST_EXCESS: Self = Self(1);
    /// That of a tile near a point of interest, which is refined whatever the budgets.
    pub const FORCED: Self = Self(u8::MAX);

    fn from_ratio(ratio: f32) -> Self {
        if ratio > 1.0 {
            // A float's exponent and the top four bits of its mantissa are a logarithm in sixteenths.
            let steps = (ratio.to_bits() - 1f32.to_bits()) >> 19;
            Self((steps + 1).min(u32::from(Self::FORCED.0) - 1) as u8)
        } else {
            Self::ACCEPTABLE
        }
    }
}

/// What the later steps know of a tile. They do not read the tree, which may not have it yet.
#[derive(Clone, Copy)]
pub(in crate::scene) struct Rating {
    pub tile: TileId,
    /// `None` if its children were not rated.
    first_child: Option<NodeId>,
    pub cost: Cost,
    /// The greatest in any view, and never above its parent's.
    pub screen_error: ScreenError,
    pub visible_in: ViewMask,
    /// Whether it is within reach of a point of interest.
    pub is_near: bool,
    /// At its nearest point, or a metre away, in the view that shows it largest. 0 if none shows it.
    pub pixels_per_metre: f32,
    /// Lower loads sooner.
    pub priority: f32,
}

impl Default for Rating {
    fn default() -> Self {
        Self {
            tile: TileId::new(0, 0, 0),
            first_child: None,
            cost: Cost::default(),
            screen_error: ScreenError::ACCEPTABLE,
            visible_in: 0,
            is_near: false,
            pixels_per_metre: 0.0,
            priority: f32::INFINITY,
        }
    }
}

impl Rating {
    #[inline]
    pub fn children(&self) -> Range<NodeId> {
        siblings(self.first_child)
    }

    #[inline]
    pub fn is_visible(&self) -> bool {
        self.visible_in != 0
    }

    /// Its triangles that would count against the budget, were it on the cut.
    #[inline]
    pub fn visible_triangles(&self) -> i64 {
        if self.is_visible() { self.cost.triangles.into() } else { 0 }
    }
}

/// The ratings of all tiles that are on or above the cut, proposed, or children of one with too great an error.
#[derive(Default)]
pub(in crate::scene) struct Ratings {
    table: PerNode<Rating>,
    /// The nodes that have one.
    pub visited: Vec<NodeId>,
    /// Those of them that the tree lacks. Attached to it in this order, they get the ids that they have here.
    pub new_nodes: Vec<[Node; 4]>,
}

impl Ratings {
    /// Tiles near a point come first, from coarse to fine, and then the others by distance.
    pub fn loading_order(&self, a: NodeId, b: NodeId) -> Ordering {
        self[a].priority.total_cmp(&self[b].priority).then_with(|| self[a].tile.cmp(&self[b].tile))
    }
}

impl Index<NodeId> for Ratings {
    type Output = Rating;

    #[inline]
    fn index(&self, id: NodeId) -> &Rating {
        &self.table[id]
    }
}

pub(super) fn rate(input: &Input<'_>, previous: &Selection, mut ratings: Ratings) -> Ratings {
    ratings.visited.drain(..).for_each(|id| ratings.table[id] = Rating::default());
    ratings.new_nodes.clear();
    let (mut walk, mut discs) = (Walk { input, previous, ratings }, input.discs.to_vec());
    for root in input.tree.roots() {
        walk.visit(root, &input.tree[root], ScreenError::FORCED, &mut discs);
    }
    walk.ratings
}

struct Walk<'a> {
    input: &'a Input<'a>,
    previous: &'a Selection,
    ratings: Ratings,
}

impl Walk<'_> {
    /// `discs` are those that may reach the node. Passing on only the ones that do keeps many points cheap.
    fn visit(&mut self, id: NodeId, node: &Node, parent_error: ScreenError, discs: &mut [Disc]) {
        let Input { tree, locks, settings, .. } = *self.input;
        let is_refined = self.previous.cut.is_refined(id);
        let leeway = if is_refined && !self.input.is_resting { Leeway::STAY } else { Leeway::NONE };
        let sight = Sight::from_all(self.input.views, &node.metrics, leeway);
        let discs = self.discs_near(id, node.tile, discs);
        let is_near = !discs.is_empty();

        let screen_error = if !node.is_refinable() {
            ScreenError::ACCEPTABLE
        } else if is_near {
            ScreenError::FORCED
        } else if node.metrics.cost.is_measured {
            let for_scatter = leeway.error_factor * node.scatter_reach / sight.distance.max(1.0);
            let ratio = (sight.error / settings.max_screen_error).max(for_scatter);
            ScreenError::from_ratio(ratio).min(parent_error)
        } else {
            ScreenError::ACCEPTABLE
        };
        // The host may accept a proposal after any update, so its tiles need a rating too.
        let rates_children = screen_error > ScreenError::ACCEPTABLE
            || is_refined
            || node.first_child.is_some_and(|child| locks[child].is_proposed);
        let first_child = rates_children.then(|| {
            node.first_child.unwrap_or_else(|| tree.next_id(self.ratings.new_nodes.len()))
        });
        self.ratings.visited.push(id);
        self.ratings.table[id] = Rating {
            tile: node.tile,
            first_child,
            cost: node.metrics.cost,
            screen_error,
            visible_in: sight.visible_in,
            is_near,
            pixels_per_metre: sight.pixels_per_metre,
            priority: if is_near {
                NEAR_PRIORITY + f32::from(node.tile.zoom)
            } else {
                sight.priority
            },
        };

        if node.first_child.is_some() {
            for child in siblings(first_child) {
                self.visit(child, &tree[child], screen_error, discs);
            }
        } else if rates_children {
            self.visit_new_children(id, node, discs);
        }
    }

    #[cold]
    fn visit_new_children(&mut self, id: NodeId, node: &Node, discs: &mut [Disc]) {
        let (rating, children) = (self.ratings[id], node.new_children(id, self.input.recipe));
        self.ratings.new_nodes.push(children);
        for (child, node) in rating.children().zip(&children) {
            self.visit(child, node, rating.screen_error, discs);
        }
    }

    /// The discs that may reach a tile or its descendants, moved to the front. None if the tile is not near a point.
    fn discs_near<'d>(&self, id: NodeId, tile: TileId, discs: &'d mut [Disc]) -> &'d mut [Disc] {
        let (mut is_near, mut within_reach) = (false, 0);
        for index in 0..discs.len() {
            let (apart, radius) = (discs[index].distance(tile), discs[index].radius);
            if apart <= radius * NEAR_RADII + NEAR_METRES {
                is_near = is_near || apart <= radius || self.previous.ratings[id].is_near;
                discs.swap(within_reach, index);
                within_reach += 1;
            }
        }
        &mut discs[..if is_near { within_reach } else { 0 }]
    }
}

/// How far a tile's error is overstated, to keep it refined.
#[derive(Clone, Copy)]
struct Leeway {
    error_factor: f32,
    /// Radians around the view.
    view_margin: Option<f32>,
}

impl Leeway {
    const NONE: Self = Self { error_factor: 1.0, view_margin: None };
    const STAY: Self = Self { error_factor: HYSTERESIS, view_margin: Some(VIEW_MARGIN) };
}

/// A tile as the views see it. Each figure is that of the view which asks most of the tile.
struct Sight {
    /// In pixels.
    error: f32,
    /// In metres.
    distance: f32,
    visible_in: ViewMask,
    pixels_per_metre: f32,
    priority: f32,
}

impl Sight {
    #[inline]
    fn from_all(views: &[Option<View>], metrics: &Metrics, leeway: Leeway) -> Self {
        let mut sight = Self {
            error: 0.0,
            distance: f32::INFINITY,
            visible_in: 0,
            pixels_per_metre: 0.0,
            priority: f32::INFINITY,
        };
        for (index, view) in views.iter().enumerate() {
            if let Some(view) = view {
                sight.add(view, 1 << index, metrics, leeway);
            }
        }
        sight
    }

    /// Inlined, its loads would be hoisted out of a loop that seldom runs twice, and then spilled.
    #[inline(never)]
    fn add(&mut self, view: &View, bit: ViewMask, metrics: &Metrics, leeway: Leeway) {
        let volume = &metrics.volume;
        let offset = volume.offset_from(view.eye);
        let distance = volume.distance(offset);
        self.distance = self.distance.min(distance);
        let mut delay = OUT_OF_VIEW_DELAY;
        if distance <= NEAREST_HORIZON || distance <= horizon_distance(view, metrics) {
            let margin = leeway.view_margin.map_or(0.0, |angle| angle * volume.furthest(offset));
            let [ground_in_view, is_visible] =
                volume.in_frustum(offset, margin, metrics.skirt, view);
            // An orthographic view's scale would hold for the whole Earth around it.
            let outside = if view.is_orthographic() { 0.0 } else { OUT_OF_VIEW_WEIGHT };
            let weight = if ground_in_view { 1.0 } else { outside };
            let error = weight * leeway.error_factor * metrics.geometric_error;
            let pixels_per_metre = view.pixels_per_metre(distance);
            self.error = self.error.max(error * pixels_per_metre);
            if is_visible {
                self.visible_in |= bit;
                self.pixels_per_metre = self.pixels_per_metre.max(pixels_per_metre);
                delay = 1.0;
            }
        }
        // From 1 straight ahead to 3 behind.
        let off_centre = 2.0 - offset.dot(view.forward.into()) / offset.length().max(1.0);
        self.priority = self.priority.min(distance * off_centre * delay);
    }
}

/// The distance beyond which the Earth's curve hides a tile's highest point.
fn horizon_distance(view: &View, metrics: &Metrics) -> f32 {
    let (eye, [lowest, highest]) = (view.place.height as f32, metrics.heights);
    let floor = lowest.min(eye).min(0.0) - HORIZON_MARGIN;
    let horizon = |height: f32| ((height - floor) * (2.0 * EARTH_RADIUS + height - floor)).sqrt();
    horizon(eye) + horizon(highest)
}
