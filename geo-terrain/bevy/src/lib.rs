//! Streamed real-world terrain for Bevy. The README has a whole program.
//!
//! In `PreUpdate` each [`GeoTerrain`] streams for the cameras, and its tiles come and go as child entities. In
//! `PostUpdate`, before transforms are propagated, the origin moves and entities take their places.

mod colliders;
mod origin;
mod place;
mod query;
mod stream;
mod tasks;
mod terrain;
mod tiles;

use bevy::prelude::*;
pub use geo_terrain;

pub use self::colliders::{ColliderArea, CollidersChanged, TileCollider};
pub use self::origin::{FloatingOrigin, GeoOrigin, OriginShifted, Unshifted};
pub use self::place::{Altitude, GeoPlace};
pub use self::query::Terrain;
pub use self::stream::IgnoresTerrain;
pub use self::terrain::{GeoTerrain, TerrainScene, TerrainStatus};
pub use self::tiles::TerrainTile;

/// What most games need.
pub mod prelude {
    pub use crate::{
        Altitude, ColliderArea, CollidersChanged, FloatingOrigin, GeoOrigin, GeoPlace, GeoTerrain,
        GeoTerrainPlugin, GeoTerrainSystems, IgnoresTerrain, OriginShifted, Terrain, TerrainScene,
        TerrainStatus, TerrainTile, Unshifted,
    };
}

/// Streams every [`GeoTerrain`]. Add it after `DefaultPlugins` or, for heights and colliders with no tiles, `MinimalPlugins`.
#[derive(Default)]
pub struct GeoTerrainPlugin;

/// The plugin's systems.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum GeoTerrainSystems {
    /// In `PreUpdate`: tiles and colliders come and go.
    Stream,
    /// In `PostUpdate`: the origin moves, and then each [`GeoPlace`] moves its entity.
    Place,
}

impl Plugin for GeoTerrainPlugin {
    fn build(&self, app: &mut App) {
        let stream =
            (origin::check, terrain::open, stream::update, colliders::announce, tiles::follow)
                .chain();
        let place = (origin::check, origin::choose, origin::follow, origin::shift);
        let place = (place.chain(), place::put_in_place, place::level_terrains).chain();
        app.init_resource::<origin::AppliedOrigin>()
            .add_message::<CollidersChanged>()
            .add_message::<OriginShifted>()
            .register_type::<GeoTerrain>()
            .register_type::<TerrainStatus>()
            .register_type::<GeoOrigin>()
            .register_type::<GeoPlace>()
            .register_type::<ColliderArea>()
            .register_type::<FloatingOrigin>()
            .register_type::<Unshifted>()
            .register_type::<IgnoresTerrain>()
            .add_observer(terrain::close)
            .add_observer(colliders::withdraw)
            .add_observer(tiles::despawn_all)
            .add_systems(PreUpdate, stream.in_set(GeoTerrainSystems::Stream))
            .add_systems(
                PostUpdate,
                place.in_set(GeoTerrainSystems::Place).before(TransformSystems::Propagate),
            );
    }
}

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
