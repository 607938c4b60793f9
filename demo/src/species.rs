//! Terrain, renderer and physics: what stands on the places that a scene scatters.

use geo_terrain::{ScatterPoint, ScatterRule, TileMesh};
use physics_bridge::Volume;
use render_deferred::{Instance, Prototype};

/// One kind of plant or rock. A list of them is in the order of the scene's scatter rules.
#[derive(Clone)]
pub struct Species {
    /// Where it grows.
    pub rule: ScatterRule,
    /// What it looks like.
    pub prototype: Prototype,
    /// Its size, turn and tint at a place.
    pub place: fn(&ScatterPoint) -> Instance,
    /// What bodies bump into, if anything.
    pub collider: Option<fn(&Instance) -> Volume>,
}

impl Species {
    /// Those on a tile, in its axes. `rule` is its place in the list.
    pub(crate) fn on(&self, tile: &TileMesh, rule: usize) -> impl Iterator<Item = Instance> {
        tile.scatter(rule).iter().map(self.place)
    }
}
