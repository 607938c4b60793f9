//! Terrain, renderer and physics: what stands on the places that a scene scatters.

use geo_terrain::{DrawnTile, ScatterPoint, ScatterRule, Swatch, TileMesh};
use glam::Vec3;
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
    /// The share of its places that it takes where the ground has imagery of this colour. Colliders do not follow it.
    pub habitat: Option<fn(Swatch) -> f32>,
    /// Whether it stays away where there is no imagery. Otherwise it takes all its places there.
    pub needs_imagery: bool,
    /// Metres that it keeps from the [clearing](crate::TerrainDraws::set_clearing). Nor do they follow this.
    pub clearance: f32,
}

impl Species {
    /// One that stands on all of its places, and that bodies pass through.
    pub fn new(
        rule: ScatterRule,
        prototype: Prototype,
        place: fn(&ScatterPoint) -> Instance,
    ) -> Self {
        Self {
            rule,
            prototype,
            place,
            collider: None,
            habitat: None,
            needs_imagery: false,
            clearance: 0.0,
        }
    }

    /// Whether it takes one of its places. `clearing` is in the tile's axes.
    pub(crate) fn takes(
        &self,
        point: &ScatterPoint,
        tile: &DrawnTile,
        clearing: Option<Vec3>,
    ) -> bool {
        /// Of the place's random numbers, one that `place` is unlikely to use.
        const CHANCE: u32 = u32::MAX - 1;
        let share = self.habitat.and_then(|share| tile.swatch(point.position).map(share));
        share.map_or(!self.needs_imagery, |share| point.random(CHANCE) < share)
            && clearing.is_none_or(|center| {
                center.distance_squared(point.position) >= self.clearance.powi(2)
            })
    }

    /// Those on a tile, in its axes. `rule` is its place in the list.
    pub(crate) fn on(&self, tile: &TileMesh, rule: usize) -> impl Iterator<Item = Instance> {
        tile.scatter(rule).iter().map(self.place)
    }
}
